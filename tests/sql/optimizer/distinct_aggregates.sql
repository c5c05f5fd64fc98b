-- DISTINCT aggregates of few groups and many rows, which are spread over the threads.

-- setup
CREATE TEMPORARY VIEW t AS SELECT id, nullif(id % 3, 0) AS k, nullif(id % 1001, 5) AS a, CAST(id % 777 AS STRING) AS b FROM range(120000);

-- case: several DISTINCT aggregates beside plain ones
SELECT count(DISTINCT a), sum(DISTINCT a), count(DISTINCT b), count(*), max(id) FROM t;
--> 1000	500495	777	120000	119999

-- case: DISTINCT counts of no rows are zero
SELECT count(DISTINCT a), count(DISTINCT b) FROM t WHERE id < 0 OR id % 7 = 9;
--> 0	0

-- case: DISTINCT aggregates with groups, a NULL key and a FILTER
SELECT k > 1, avg(DISTINCT a), count(DISTINCT b), count(DISTINCT a) FILTER (WHERE id < 10), sum(CASE WHEN a < 3 THEN id END) FROM t GROUP BY k > 1;
--> NULL	500.495	259	4	7147260
--> false	500.495	259	3	7147260
--> true	500.495	259	2	7147260

-- case: one DISTINCT count of few values
SELECT count(DISTINCT id % 10) FROM range(200000);
--> 10
