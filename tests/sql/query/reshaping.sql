-- setup
CREATE TEMP VIEW t AS VALUES (2025, 'a', 1, 10), (2025, 'b', 2, NULL), (2026, 'a', 3, 30), (2026, NULL, 4, 40) AS t(y, c, n, v);

-- case: PIVOT takes aliases and NULL as values
SELECT * FROM (SELECT y, c, n FROM t) PIVOT (count(n) FOR c IN ('a', 'b' AS bee, NULL));
--> 2025	1	1	NULL
--> 2026	1	NULL	1

-- case: PIVOT names a column for each value and aggregate
SELECT a_total, b_total, a_names FROM t PIVOT (sum(n) + max(v) AS total, collect_list(y) AS names FOR c IN ('a', 'b'));
--> 34	NULL	[2025,2026]

-- case: PIVOT on two columns
SELECT * FROM (SELECT y, c, n FROM t) PIVOT (sum(n) FOR (y, c) IN ((2025, 'a'), (2026, 'b')));
--> 1	NULL

-- case: UNPIVOT drops NULL values
SELECT * FROM t UNPIVOT (amount FOR kind IN (n, v AS value));
--> 2025	a	n	1
--> 2025	a	value	10
--> 2025	b	n	2
--> 2026	NULL	n	4
--> 2026	NULL	value	40
--> 2026	a	n	3
--> 2026	a	value	30

-- case: UNPIVOT INCLUDE NULLS of two value columns
SELECT u.kind, p, q FROM t UNPIVOT INCLUDE NULLS ((p, q) FOR kind IN ((n, v), (v, v) AS twice)) u WHERE y = 2025;
--> n_v	1	10
--> n_v	2	NULL
--> twice	10	10
--> twice	NULL	NULL

-- case: PIVOT needs an aggregate
SELECT * FROM t PIVOT (abs(n) FOR c IN ('a'));
--! _LEGACY_ERROR_TEMP_1006

-- case: UNPIVOT needs columns with a common type
SELECT * FROM t UNPIVOT (x FOR kind IN (n, c));
--! UNPIVOT_VALUE_DATA_TYPE_MISMATCH

-- case: a repeatable TABLESAMPLE picks Spark's rows
SELECT * FROM (SELECT * FROM range(0, 20, 1, 1)) TABLESAMPLE (30 PERCENT) REPEATABLE (7);
--> 0
--> 11
--> 13
--> 6
--> 8

-- case: TABLESAMPLE ROWS is a limit
SELECT count(*) FROM t TABLESAMPLE (3 ROWS);
--> 3

-- case: TABLESAMPLE of all buckets keeps every row
SELECT count(*) FROM t TABLESAMPLE (BUCKET 2 OUT OF 2) s;
--> 4

-- case: hints keep every row
SELECT /*+ REPARTITION(3, y), BROADCAST(t) */ n FROM t;
--> 1
--> 2
--> 3
--> 4

-- case: DISTRIBUTE BY and SORT BY keep every row
SELECT n FROM t DISTRIBUTE BY y SORT BY v;
--> 1
--> 2
--> 3
--> 4

-- case: CLUSTER BY keeps every row
SELECT n FROM t CLUSTER BY c;
--> 1
--> 2
--> 3
--> 4

-- case: pipe operators filter, extend, assign, drop, aggregate and sort
FROM t |> WHERE n > 1 |> EXTEND n * 2 AS d |> SET y = y + 1 |> DROP v |> AGGREGATE sum(d) AS s GROUP BY y |> ORDER BY s DESC |> LIMIT 1;
--> 2027	14

-- case: pipe operators alias, join and unite
TABLE t |> AS l |> JOIN t AS r USING (y) |> SELECT DISTINCT l.c |> UNION ALL SELECT 'z';
--> NULL
--> a
--> b
--> z

-- case: a pipe SELECT may not aggregate
FROM t |> SELECT sum(n);
--! PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION
