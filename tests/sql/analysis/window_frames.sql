-- setup
CREATE TEMP VIEW t AS VALUES (1, 'a', 10), (2, 'b', 20), (4, 'a', 30) AS t(k, s, v);

-- case: a bound must be constant
SELECT sum(v) OVER (ORDER BY k ROWS k PRECEDING) FROM t;
--! _LEGACY_ERROR_TEMP_0064

-- case: a ROWS bound must be an integer
SELECT sum(v) OVER (ORDER BY k ROWS 1.5 PRECEDING) FROM t;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE

-- case: a RANGE offset needs ORDER BY
SELECT sum(v) OVER (RANGE 1 PRECEDING) FROM t;
--! DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER

-- case: a RANGE offset needs a key that it can be added to
SELECT sum(v) OVER (ORDER BY s RANGE 1 PRECEDING) FROM t;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE

-- case: a frame may not start at UNBOUNDED FOLLOWING
SELECT sum(v) OVER (ORDER BY k ROWS BETWEEN UNBOUNDED FOLLOWING AND CURRENT ROW) FROM t;
--! DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND

-- case: rank takes no frame of another shape
SELECT rank() OVER (ORDER BY k ROWS 1 PRECEDING) FROM t;
--! _LEGACY_ERROR_TEMP_1036

-- case: a map is not a partition key
SELECT sum(v) OVER (PARTITION BY map(k, s)) FROM t;
--! EXPRESSION_TYPE_IS_NOT_ORDERABLE

-- case: an aggregate in a window takes no FILTER
SELECT sum(v) FILTER (WHERE k > 1) OVER () FROM t;
--! _LEGACY_ERROR_TEMP_1030

-- case: median takes no window ordering
SELECT median(v) OVER (ORDER BY k) FROM t;
--! INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC

-- case: a window function may not stand in HAVING
SELECT s FROM t GROUP BY s HAVING rank() OVER (ORDER BY s) = 1;
--! _LEGACY_ERROR_TEMP_1034

-- case: ORDER BY may not hold a window aggregate that is not selected
SELECT k FROM t ORDER BY sum(v) OVER (PARTITION BY s), k DESC;
--! UNSUPPORTED_EXPR_FOR_OPERATOR
