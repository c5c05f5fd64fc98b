-- setup
CREATE TEMP VIEW t AS VALUES (1, 'a', 10), (1, 'b', 20), (2, 'a', 30) AS t(k, s, v);

-- case: FILTER may not hold an aggregate
SELECT count(*) FILTER (WHERE max(v) > 1) FROM t;
--! INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE

-- case: FILTER must be boolean
SELECT count(*) FILTER (WHERE v) FROM t;
--! INVALID_AGGREGATE_FILTER.NOT_BOOLEAN

-- case: FILTER needs an aggregate function
SELECT abs(v) FILTER (WHERE v > 1) FROM t;
--! INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX

-- case: count needs an argument
SELECT count() FROM t;
--! WRONG_NUM_ARGS.WITH_SUGGESTION

-- case: count takes no qualified star
SELECT count(t.*) FROM t;
--! _LEGACY_ERROR_TEMP_1021

-- case: an aggregate of a random value is refused
SELECT sum(rand()) FROM t;
--! AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION

-- case: an aggregate is not a grouping key
SELECT count(*) FROM t GROUP BY sum(v);
--! GROUP_BY_AGGREGATE

-- case: a position in GROUP BY may not name an aggregate
SELECT sum(v) FROM t GROUP BY 1;
--! GROUP_BY_POS_AGGREGATE

-- case: positions in GROUP BY do not combine with a star
SELECT * FROM t GROUP BY 1, 2, 3;
--! STAR_GROUP_BY_POS

-- case: GROUP BY ALL cannot infer a key inside an aggregate's expression
SELECT k + sum(v) FROM t GROUP BY ALL;
--! UNRESOLVED_ALL_IN_GROUP_BY

-- case: GROUP BY may not read a lateral alias through another
SELECT k AS a, a + 1 AS b, count(*) FROM t GROUP BY k, b;
--! UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY

-- case: a window may not be the argument of an aggregate
SELECT sum(rank() OVER (ORDER BY v)) FROM t;
--! _LEGACY_ERROR_TEMP_1031

-- case: a percentile WITHIN GROUP takes one ordering
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY k, v) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS

-- case: a percentile WITHIN GROUP takes no DISTINCT
SELECT percentile_cont(DISTINCT 0.5) WITHIN GROUP (ORDER BY v) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED

-- case: listagg DISTINCT is ordered only by its argument
SELECT listagg(DISTINCT s) WITHIN GROUP (ORDER BY v) FROM t;
--! INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT

-- case: a pivot value must be constant
SELECT * FROM t PIVOT (sum(v) FOR k IN (k));
--! NON_LITERAL_PIVOT_VALUES

-- case: a pivot value must fit its column
SELECT * FROM t PIVOT (sum(v) FOR k IN (array(1)));
--! PIVOT_VALUE_DATA_TYPE_MISMATCH

-- case: a pivot column must have an order
SELECT * FROM (SELECT map(k, s) AS m, v FROM t) PIVOT (sum(v) FOR m IN (map(1, 'a')));
--! INCOMPARABLE_PIVOT_COLUMN
