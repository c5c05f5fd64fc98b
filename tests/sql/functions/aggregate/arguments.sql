-- setup
CREATE TEMP VIEW t AS VALUES (1, 2.0D, 3L, 1.5), (2, 5.0D, 1L, -2.5), (4, 6.0D, 0L, 0.5), (NULL, 1.0D, 2L, NULL) AS t(i, d, n, m);

-- case: regressions skip rows in which either value is NULL
SELECT round(covar_pop(d, i), 9), round(regr_sxx(d, i), 9), round(regr_sxy(d, i), 9), round(regr_intercept(d, i), 9), round(corr(d, i), 9) FROM t;
--> 1.888888889	4.666666667	5.666666667	1.5	0.891042111

-- case: corr of a constant divides by zero
SELECT corr(1, i) FROM t;
--! DIVIDE_BY_ZERO

-- case: percentile weighs values by their frequencies
SELECT percentile(d, array(0, 0.5, 0.9), n) FROM t;
--> [1.0,2.0,3.5]

-- case: a percentage must be between 0 and 1
SELECT percentile(d, 1.5) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE
SELECT percentile_approx(d, array(0.5, -1)) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: a percentage may not be NULL
SELECT percentile(d, NULL) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_NULL

-- case: an accuracy must be positive
SELECT percentile_approx(d, 0.5, 0) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: min_by and max_by take keys of every width
SELECT min_by(i, n), max_by(i, n), min_by(i, m), max_by(i, CAST(m AS DECIMAL(30, 2))), min_by(i, smallint(n)), max_by(i, float(d)), min_by(i, tinyint(n)), max_by(i, n = 1) FROM t;
--> 4	1	2	1	4	4	4	2

-- case: narrow integers are summed as BIGINT
SELECT sum(tinyint(100 + n)), sum(smallint(30000 + n)), avg(tinyint(n)) FROM t;
--> 406	120006	1.5

-- case: a sum of intervals raises an error on overflow
SELECT sum(x) FROM VALUES (INTERVAL 2147483647 MONTH), (INTERVAL 1 MONTH) v(x);
--! INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION

-- case: sum refuses a date
SELECT sum(DATE '2020-01-01');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: collect_set refuses maps
SELECT collect_set(map(i, d)) FROM t;
--! DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE

-- case: a histogram needs at least two bins
SELECT histogram_numeric(d, 1) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: a bitmap refuses a position beyond its size
SELECT bitmap_construct_agg(32768);
--! INVALID_BITMAP_POSITION
