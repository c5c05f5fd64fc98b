-- A left join whose right side nobody reads still repeats the rows that have several matches.

-- setup
CREATE TEMPORARY VIEW a AS SELECT * FROM VALUES (1, 10), (1, 10), (2, 20), (NULL, 40) AS t(k, v);
CREATE TEMPORARY VIEW b AS SELECT k, j, count(*) n FROM VALUES (1, 1), (1, 1), (1, 10), (NULL, 1), (NULL, 2) AS t(k, j) GROUP BY k, j;

-- case: every key of the aggregate is matched
SELECT count(*), sum(v) FROM a LEFT JOIN b ON a.k = b.k AND b.j = v AND n > 0;
--> 4	80

-- case: only one of its keys is matched
SELECT count(*), sum(v) FROM a LEFT JOIN b ON a.k = b.k;
--> 6	100

-- case: its keys are compared with each other
SELECT count(*) FROM a LEFT JOIN (SELECT id k, id + 0 j FROM range(3) GROUP BY 1, 2) c ON c.k = c.j;
--> 12

-- case: a key is matched after a cast that loses digits
SELECT count(*) FROM a LEFT JOIN (SELECT DISTINCT id / 2 h FROM range(4)) c ON a.k = CAST(h AS INT);
--> 6

-- case: grouping sets repeat a key
SELECT count(*) FROM a LEFT JOIN (SELECT k FROM b GROUP BY GROUPING SETS ((k), (k, j))) c ON a.k = c.k;
--> 8
