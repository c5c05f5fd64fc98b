CREATE TEMP VIEW t AS VALUES (2025, 'a', 1, 10), (2025, 'b', 2, NULL), (2026, 'a', 3, 30), (2026, NULL, 4, 40) AS t(y, c, n, v);
SELECT * FROM (SELECT y, c, n FROM t) PIVOT (count(n) FOR c IN ('a', 'b' AS bee, NULL));
--> 2025	1	1	NULL
--> 2026	1	NULL	1
SELECT a_total, b_total, a_names FROM t PIVOT (sum(n) + max(v) AS total, collect_list(y) AS names FOR c IN ('a', 'b'));
--> 34	NULL	[2025,2026]
SELECT * FROM (SELECT y, c, n FROM t) PIVOT (sum(n) FOR (y, c) IN ((2025, 'a'), (2026, 'b')));
--> 1	NULL
SELECT * FROM t UNPIVOT (amount FOR kind IN (n, v AS value));
--> 2025	a	n	1
--> 2025	a	value	10
--> 2025	b	n	2
--> 2026	NULL	n	4
--> 2026	NULL	value	40
--> 2026	a	n	3
--> 2026	a	value	30
SELECT u.kind, p, q FROM t UNPIVOT INCLUDE NULLS ((p, q) FOR kind IN ((n, v), (v, v) AS twice)) u WHERE y = 2025;
--> n_v	1	10
--> n_v	2	NULL
--> twice	10	10
--> twice	NULL	NULL
SELECT * FROM t PIVOT (abs(n) FOR c IN ('a'));
--! _LEGACY_ERROR_TEMP_1006
SELECT * FROM t UNPIVOT (x FOR kind IN (n, c));
--! UNPIVOT_VALUE_DATA_TYPE_MISMATCH
SELECT * FROM (SELECT * FROM range(0, 20, 1, 1)) TABLESAMPLE (30 PERCENT) REPEATABLE (7);
--> 0
--> 11
--> 13
--> 6
--> 8
SELECT count(*) FROM t TABLESAMPLE (3 ROWS);
--> 3
SELECT count(*) FROM t TABLESAMPLE (BUCKET 2 OUT OF 2) s;
--> 4
SELECT /*+ REPARTITION(3, y), BROADCAST(t) */ n FROM t;
--> 1
--> 2
--> 3
--> 4
SELECT n FROM t DISTRIBUTE BY y SORT BY v;
--> 1
--> 2
--> 3
--> 4
SELECT n FROM t CLUSTER BY c;
--> 1
--> 2
--> 3
--> 4
FROM t |> WHERE n > 1 |> EXTEND n * 2 AS d |> SET y = y + 1 |> DROP v |> AGGREGATE sum(d) AS s GROUP BY y |> ORDER BY s DESC |> LIMIT 1;
--> 2027	14
TABLE t |> AS l |> JOIN t AS r USING (y) |> SELECT DISTINCT l.c |> UNION ALL SELECT 'z';
--> NULL
--> a
--> b
--> z
FROM t |> SELECT sum(n);
--! PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION
