-- setup
CREATE TEMP VIEW t AS VALUES (1, 'a', 10), (1, 'b', 20), (2, 'a', 30), (NULL, 'a', NULL) AS t(k, s, v);

-- case: NULL keys form a group, with DISTINCT and FILTER aggregates
SELECT k, count(*), sum(v), count(DISTINCT s), max(v) FILTER (WHERE s = 'a') FROM t GROUP BY k;
--> 1	2	30	2	10
--> 2	1	30	1	30
--> NULL	1	NULL	1	NULL

-- case: a grouping expression matches with its operands swapped
SELECT 1 + k AS n, sum(v) FROM t GROUP BY k + 1 HAVING n > 2;
--> 3	30

-- case: GROUP BY and HAVING read an alias
SELECT k AS key, count(*) FROM t GROUP BY key HAVING key > 1;
--> 2	1

-- case: GROUP BY and ORDER BY take positions
SELECT s, k, sum(v) FROM t GROUP BY 2, 1 ORDER BY 3 DESC NULLS FIRST;
--> a	NULL	NULL
--> a	2	30
--> b	1	20
--> a	1	10

-- case: GROUP BY ALL and ORDER BY ALL
SELECT upper(s), sum(v) FROM t GROUP BY ALL ORDER BY ALL;
--> A	40
--> B	20

-- case: ORDER BY an aggregate that is not selected
SELECT s FROM t GROUP BY s ORDER BY sum(v);
--> b
--> a

-- case: a global aggregate of no rows gives one row
SELECT count(*), sum(v) FROM t WHERE false;
--> 0	NULL

-- case: an aggregate's alias is read by a later column, and HAVING casts to boolean
SELECT sum(v) AS total, total * 2 FROM t HAVING count(*);
--> 60	120

-- case: maps group regardless of the order of their entries
SELECT count(*) FROM VALUES (map(1, 2, 3, 4)), (map(3, 4, 1, 2)), (map(1, 2)) AS m(m) GROUP BY m;
--> 1
--> 2

-- case: ROLLUP tells a NULL key from a subtotal
SELECT k, s, sum(v), grouping(k), grouping_id() FROM t GROUP BY ROLLUP (k, s);
--> 1	NULL	30	0	1
--> 1	a	10	0	0
--> 1	b	20	0	0
--> 2	NULL	30	0	1
--> 2	a	30	0	0
--> NULL	NULL	60	1	3
--> NULL	NULL	NULL	0	1
--> NULL	a	NULL	0	0

-- case: CUBE aggregates its own keys, and HAVING reads grouping
SELECT k, s, sum(k), grouping__id FROM t GROUP BY k, s WITH CUBE HAVING grouping(s) = 1;
--> 1	NULL	2	1
--> 2	NULL	2	1
--> NULL	NULL	4	3
--> NULL	NULL	NULL	1

-- case: duplicate grouping sets give duplicate rows
SELECT k, s, count(*) FROM t GROUP BY GROUPING SETS ((k), (k), (), ROLLUP (s));
--> 1	NULL	2
--> 1	NULL	2
--> 2	NULL	1
--> 2	NULL	1
--> NULL	NULL	1
--> NULL	NULL	1
--> NULL	NULL	4
--> NULL	NULL	4
--> NULL	a	3
--> NULL	b	1

-- case: DISTINCT and FILTER aggregates under CUBE
SELECT k, count(DISTINCT s), min(s), count(v) FILTER (WHERE v > 10) FROM t GROUP BY CUBE (k);
--> 1	2	a	1
--> 2	1	a	1
--> NULL	1	a	0
--> NULL	2	a	2

-- case: ROLLUP of no rows gives no row
SELECT count(*) FROM t WHERE false GROUP BY ROLLUP (k);

-- case: percentiles and mode WITHIN GROUP honour the direction
SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY v DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY v), mode() WITHIN GROUP (ORDER BY v DESC) FROM t;
--> 25.0	20.0	30

-- case: listagg WITHIN GROUP orders its values
SELECT listagg(s, '-') WITHIN GROUP (ORDER BY v DESC NULLS FIRST), listagg(DISTINCT s) WITHIN GROUP (ORDER BY s DESC) FROM t;
--> a-a-b-a	ba

-- case: a column that is not grouped is refused
SELECT s FROM t GROUP BY k;
--! MISSING_AGGREGATION

-- case: a column beside an aggregate needs GROUP BY
SELECT k, sum(v) FROM t;
--! MISSING_GROUP_BY

-- case: a position beyond the select list is refused
SELECT k FROM t GROUP BY 2;
--! GROUP_BY_POS_OUT_OF_RANGE

-- case: an aggregate may not stand in WHERE
SELECT k FROM t WHERE sum(v) > 1;
--! INVALID_WHERE_CONDITION

-- case: aggregates may not nest
SELECT sum(count(*)) FROM t;
--! NESTED_AGGREGATE_FUNCTION

-- case: grouping needs grouping sets
SELECT grouping(k) FROM t GROUP BY k;
--! UNSUPPORTED_GROUPING_EXPRESSION

-- case: grouping takes only a grouping column
SELECT grouping(s) FROM t GROUP BY ROLLUP (k);
--! GROUPING_COLUMN_MISMATCH

-- case: percentile_cont needs WITHIN GROUP
SELECT percentile_cont(0.5) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING

-- case: a key that cannot be NULL becomes nullable under ROLLUP
SELECT coalesce(k, 0) AS c, c IS NULL, lag(coalesce(k, 0), 0, 7) OVER (ORDER BY count(*)) IS NULL FROM VALUES (1) AS t(k) GROUP BY ROLLUP (coalesce(k, 0)) ORDER BY c NULLS LAST;
--> 1	false	false
--> NULL	true	true
