-- setup
CREATE TEMP VIEW t AS VALUES ('a', 1, 10, DATE'2026-01-01'), ('a', 2, NULL, DATE'2026-01-03'), ('a', 4, 30, DATE'2026-02-01'), ('b', 1, 5, DATE'2026-01-01') AS t(g, k, v, d);

-- case: several functions share a named window
SELECT g, k, sum(v) OVER w, lag(v) IGNORE NULLS OVER w, row_number() OVER w + 1 FROM t WINDOW w AS (PARTITION BY g ORDER BY k);
--> a	1	10	NULL	2
--> a	2	10	10	3
--> a	4	40	10	4
--> b	1	5	NULL	2

-- case: RANGE frames over numbers and dates, in both directions
SELECT g, k, count(*) OVER (ORDER BY k DESC RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY d DESC RANGE 2 PRECEDING) FROM t;
--> a	4	1	4	1
--> a	2	3	3	1
--> a	1	3	2	3
--> b	1	3	2	3

-- case: a RANGE bound may exceed the precision of a decimal key
SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM VALUES (9.9), (9.0), (1.0) AS d(x);
--> 1.0	1
--> 9.0	2
--> 9.9	1

-- case: windows run over the results of aggregates
SELECT g, sum(v), sum(sum(v)) OVER (), rank() OVER (ORDER BY max(k)) FROM t GROUP BY g;
--> b	5	45	1
--> a	40	45	2

-- case: HAVING applies before a window
SELECT g, sum(v) AS total, count(*) OVER () FROM t GROUP BY g HAVING total > 5;
--> a	40	1

-- case: a window is partitioned by grouping under ROLLUP
SELECT g, k, rank() OVER (PARTITION BY grouping(k) ORDER BY sum(v) DESC) AS place FROM t GROUP BY ROLLUP (g, k);
--> a	4	1
--> a	1	2
--> b	1	3
--> a	2	4
--> NULL	NULL	1
--> a	NULL	2
--> b	NULL	3

-- case: DISTINCT and ORDER BY apply after a window
SELECT DISTINCT g, max(k) OVER (PARTITION BY g) AS top FROM t ORDER BY top;
--> b	1
--> a	4

-- case: a window function is the argument of another
SELECT k, sum(rank() OVER (ORDER BY k)) OVER () FROM t;
--> 1	9
--> 1	9
--> 2	9
--> 4	9

-- case: a window function may not stand in WHERE
SELECT k FROM t WHERE rank() OVER (ORDER BY k) = 1;
--! _LEGACY_ERROR_TEMP_1034

-- case: rank needs OVER
SELECT rank() FROM t;
--! WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE

-- case: rank needs ORDER BY
SELECT rank() OVER () FROM t;
--! _LEGACY_ERROR_TEMP_1037

-- case: a named window must be defined
SELECT sum(v) OVER w FROM t;
--! MISSING_WINDOW_SPECIFICATION

-- case: a scalar function may not have OVER
SELECT abs(v) OVER () FROM t;
--! UNSUPPORTED_EXPR_FOR_WINDOW

-- case: DISTINCT is refused in a window
SELECT count(DISTINCT v) OVER () FROM t;
--! DISTINCT_WINDOW_FUNCTION_UNSUPPORTED

-- case: a RANGE offset needs a single sort key
SELECT sum(v) OVER (ORDER BY g, k RANGE 1 PRECEDING) FROM t;
--! DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER

-- case: a frame may not end before it starts
SELECT sum(v) OVER (ORDER BY k ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING) FROM t;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON

-- case: a window may not read a lateral alias
SELECT k + 1 AS n, sum(n) OVER () FROM t;
--! UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW
