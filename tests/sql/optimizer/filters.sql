-- Conditions give the same rows wherever they are moved to, and whatever is inferred from them.

-- setup
CREATE TEMPORARY VIEW a AS SELECT * FROM VALUES (1, 10, 'x'), (2, 20, 'y'), (2, NULL, 'y'), (3, 30, NULL), (NULL, 40, 'z'), (5, 50, 'x') AS t(k, v, s);
CREATE TEMPORARY VIEW b AS SELECT * FROM VALUES (1, 5, 'x'), (1, 15, 'y'), (2, 20, 'y'), (3, NULL, 'z'), (NULL, 7, 'x'), (4, 4, NULL) AS t(k, v, s);
CREATE TEMPORARY VIEW c AS SELECT * FROM VALUES (1, 1), (2, 2), (2, 3), (6, NULL) AS t(k, v);

-- case: ON of a left join does not filter the left side
SELECT * FROM a LEFT JOIN b ON a.k = b.k AND a.v = 10;
--> 1	10	x	1	15	y
--> 1	10	x	1	5	x
--> 2	20	y	NULL	NULL	NULL
--> 2	NULL	y	NULL	NULL	NULL
--> 3	30	NULL	NULL	NULL	NULL
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL

-- case: a constant key in ON of a left join does not filter the left side
SELECT * FROM a LEFT JOIN b ON a.k = b.k AND b.k = 1;
--> 1	10	x	1	15	y
--> 1	10	x	1	5	x
--> 2	20	y	NULL	NULL	NULL
--> 2	NULL	y	NULL	NULL	NULL
--> 3	30	NULL	NULL	NULL	NULL
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL

-- case: WHERE on the key of a left join keeps unmatched rows
SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE a.k IN (2, 5);
--> 2	20	y	2	20	y
--> 2	NULL	y	2	20	y
--> 5	50	x	NULL	NULL	NULL

-- case: IS NULL above a left join sees the padded rows
SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.v IS NULL;
--> 3	30	NULL	3	NULL	z
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL

-- case: a condition that accepts NULL keeps a left join outer
SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE coalesce(b.v, 0) < 10;
--> 1	10	x	1	5	x
--> 3	30	NULL	3	NULL	z
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL

-- case: a constant key in ON of a right join does not filter the right side
SELECT * FROM a RIGHT JOIN b ON a.k = b.k AND a.k = 1 WHERE b.k > 0;
--> 1	10	x	1	15	y
--> 1	10	x	1	5	x
--> NULL	NULL	NULL	2	20	y
--> NULL	NULL	NULL	3	NULL	z
--> NULL	NULL	NULL	4	4	NULL

-- case: WHERE on one side of a full join keeps that side's unmatched rows
SELECT * FROM a FULL JOIN b ON a.k = b.k WHERE a.v > 20;
--> 3	30	NULL	3	NULL	z
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL

-- case: an OR over both sides keeps a full join full
SELECT * FROM a FULL JOIN b ON a.k = b.k WHERE a.v > 20 OR b.v < 6;
--> 1	10	x	1	5	x
--> 3	30	NULL	3	NULL	z
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL
--> NULL	NULL	NULL	4	4	NULL

-- case: ON of a full join filters neither side
SELECT * FROM a FULL JOIN b ON a.k = b.k AND a.k = 2;
--> 1	10	x	NULL	NULL	NULL
--> 2	20	y	2	20	y
--> 2	NULL	y	2	20	y
--> 3	30	NULL	NULL	NULL	NULL
--> 5	50	x	NULL	NULL	NULL
--> NULL	40	z	NULL	NULL	NULL
--> NULL	NULL	NULL	1	15	y
--> NULL	NULL	NULL	1	5	x
--> NULL	NULL	NULL	3	NULL	z
--> NULL	NULL	NULL	4	4	NULL
--> NULL	NULL	NULL	NULL	7	x

-- case: ON of an anti join does not filter the left side
SELECT * FROM a LEFT ANTI JOIN b ON a.k = b.k AND a.k = 1;
--> 2	20	y
--> 2	NULL	y
--> 3	30	NULL
--> 5	50	x
--> NULL	40	z

-- case: ON of a semi join filters through the key
SELECT * FROM a LEFT SEMI JOIN b ON a.k = b.k AND b.k >= 2;
--> 2	20	y
--> 2	NULL	y
--> 3	30	NULL

-- case: an equality that every OR branch has becomes the join key
SELECT * FROM a, b WHERE (a.k = b.k AND a.v = 10 AND b.v = 5) OR (a.k = b.k AND a.s = 'y');
--> 1	10	x	1	5	x
--> 2	20	y	2	20	y
--> 2	NULL	y	2	20	y

-- case: an inner join on the padded side drops padded rows
SELECT * FROM a LEFT JOIN b ON a.k = b.k JOIN c ON b.k = c.k;
--> 1	10	x	1	15	y	1	1
--> 1	10	x	1	5	x	1	1
--> 2	20	y	2	20	y	2	2
--> 2	20	y	2	20	y	2	3
--> 2	NULL	y	2	20	y	2	2
--> 2	NULL	y	2	20	y	2	3

-- case: an inner join on a key that accepts NULL keeps padded rows
SELECT * FROM a LEFT JOIN b ON a.k = b.k JOIN c ON coalesce(b.k, 6) = c.k;
--> 1	10	x	1	15	y	1	1
--> 1	10	x	1	5	x	1	1
--> 2	20	y	2	20	y	2	2
--> 2	20	y	2	20	y	2	3
--> 2	NULL	y	2	20	y	2	2
--> 2	NULL	y	2	20	y	2	3
--> 5	50	x	NULL	NULL	NULL	6	NULL
--> NULL	40	z	NULL	NULL	NULL	6	NULL

-- case: equalities carry through an inner join into a left join
SELECT * FROM a JOIN c ON a.k = c.k AND a.k = c.v LEFT JOIN b ON b.k = c.v AND b.s = a.s WHERE b.v IS NULL OR b.v > c.v;
--> 1	10	x	1	1	1	5	x
--> 2	20	y	2	2	2	20	y
--> 2	NULL	y	2	2	2	20	y

-- case: a false filter above a global aggregate gives no row
SELECT * FROM (SELECT count(*) n FROM a) WHERE 1 = 0;

-- case: an untyped NULL is not a condition
SELECT count(*), sum(v) FROM a WHERE NULL;
--! DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN

-- case: a filter above an aggregate tests keys and results
SELECT * FROM (SELECT k, sum(v) t FROM a GROUP BY k) WHERE k < 3 AND t > 10;
--> 2	20

-- case: only conditions on partition keys pass below a window
SELECT * FROM (SELECT k, v, count(*) OVER (PARTITION BY k) n FROM a) WHERE k = 2 AND v = 20;
--> 2	20	2

-- case: a filter does not pass below a LIMIT
SELECT * FROM (SELECT * FROM a ORDER BY v DESC LIMIT 2) WHERE v < 50;
--> NULL	40	z

-- case: a filter on a constant column chooses a branch of a union
SELECT * FROM (SELECT k, 'a' origin FROM a UNION ALL SELECT k, 'b' FROM b) WHERE origin = 'b' AND k > 2;
--> 3	b
--> 4	b

-- case: an inner filter still guards the outer one
SELECT k FROM (SELECT * FROM a WHERE k <> 2) WHERE 10 / (k - 2) > 0;
--> 3
--> 5

-- case: comparisons with constants beyond the column's type
SELECT k FROM a WHERE k < 3000000000 AND CAST(v AS BIGINT) IN (10, 20, 3000000000) AND k > 1.5;
--> 2

-- case: INTERSECT ALL keeps the smaller count
SELECT k FROM a INTERSECT ALL SELECT k FROM c;
--> 1
--> 2
--> 2

-- case: EXCEPT ALL subtracts counts
SELECT k FROM a EXCEPT ALL SELECT k FROM b;
--> 2
--> 5

-- case: INTERSECT compares whole rows
SELECT k, s FROM a INTERSECT SELECT k, s FROM b;
--> 1	x
--> 2	y

-- case: EXCEPT keeps a NULL that the right side lacks
SELECT k FROM a EXCEPT SELECT k FROM c;
--> 3
--> 5
--> NULL

-- case: a CTE that is used three times takes no filter from one use
WITH t AS (SELECT s, sum(v) n FROM a GROUP BY s) SELECT x.s, y.s FROM t x, t y WHERE x.n > y.n AND x.n < (SELECT max(n) FROM t);
--> NULL	y
--> z	NULL
--> z	y
