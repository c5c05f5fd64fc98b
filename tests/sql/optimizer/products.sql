-- Joins with no equality, on enough rows for their comparisons to be screened in tiles.

-- setup
CREATE TEMPORARY VIEW p AS SELECT CAST(id AS INT) AS i, id * 4000000000000007 AS huge, CAST(id % 50 AS STRING) AS s,
  CASE id % 97 WHEN 0 THEN NULL WHEN 1 THEN double('NaN') WHEN 2 THEN double('Infinity') ELSE id * 37 % 101 / 4D END AS x,
  IF(id % 89 = 0, NULL, CAST(id * 53 % 103 AS DOUBLE)) AS y, date_add(DATE '2024-01-01', CAST(id AS INT)) AS d,
  CAST(id / 8 AS DECIMAL(9, 3)) AS m FROM range(0, 700, 1, 1);

-- case: a squared distance, with NULL, NaN and infinity
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE (a.x - b.x) * (a.x - b.x) + pow(a.y - b.y, 2) < 100;
--> 42267	-14770482

-- case: a square root that can be NaN
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE sqrt(a.x * b.x + a.y * b.y - 50) >= 60;
--> 154718	-54178729

-- case: an OR of a double and an integer comparison
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE abs(a.x - b.x) + abs(a.y - b.y) <= 3 OR a.i + b.i = 600;
--> 3923	-1342015

-- case: two inequalities, one with a division
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE a.x < b.x AND a.y / 2 > b.y;
--> 59278	-20624227

-- case: a date range beside a string comparison
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE a.d BETWEEN b.d AND date_add(b.d, 3) AND upper(a.s) <> b.s;
--> 2094	-725574

-- case: a decimal comparison beside an OR with LIKE
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE a.m > b.m AND (a.y < b.y OR a.s LIKE concat(b.s, '%'));
--> 121727	258135

-- case: BIGINT values that a double cannot hold exactly
SELECT count(*), sum(a.i - 2 * b.i) FROM p a, p b WHERE a.huge < b.huge + 1;
--> 245350	-171499650

-- case: an overflow in the condition raises an error
SELECT count(*) FROM p a, p b WHERE a.i * b.i * 10000 < 0;
--! ARITHMETIC_OVERFLOW
