-- setup
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
  (1, 'a', 1, 1.5D, 10.25BD, DATE'2024-01-01', 'pear'), (2, 'a', 1, 0.1D, NULL, DATE'2024-01-31', NULL),
  (3, 'a', 3, 0.2D, -4.00BD, DATE'2024-02-29', 'a rather long apple'), (4, 'a', NULL, NULL, 7.10BD, NULL, 'fig'),
  (5, 'b', 2147483647, double('NaN'), 1.00BD, DATE'2024-03-01', NULL), (6, 'b', -5, 0.7D, 1.00BD, DATE'2024-03-02', 'fig'),
  (7, NULL, 4, -0.0D, 2.50BD, DATE'1999-12-31', 'kiwi'), (8, NULL, NULL, 0.0D, NULL, NULL, NULL) AS t(id, g, n, x, d, day, s);

-- case: ranking functions with ties and NULLs
SELECT id, row_number() OVER v, ntile(3) OVER v, ntile(9) OVER v, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w
FROM t WINDOW w AS (PARTITION BY g ORDER BY n DESC), v AS (PARTITION BY g ORDER BY n NULLS LAST, id);
--> 7	1	1	1	1	1	0.0	0.5
--> 8	2	2	2	2	2	1.0	1.0
--> 3	3	2	3	1	1	0.0	0.25
--> 1	1	1	1	2	2	0.3333333333333333	0.75
--> 2	2	1	2	2	2	0.3333333333333333	0.75
--> 4	4	3	4	4	3	1.0	1.0
--> 5	2	2	2	1	1	0.0	0.5
--> 6	1	1	1	2	2	1.0	1.0

-- case: NaN, zeros and nested values as window keys
SELECT id, rank() OVER (ORDER BY x), dense_rank() OVER (ORDER BY array(n % 2), struct(g)), count(*) OVER (PARTITION BY x), count(*) OVER () FROM t;
--> 4	1	2	1	8
--> 8	2	1	2	8
--> 7	2	4	2	8
--> 2	4	5	1	8
--> 3	5	5	1	8
--> 6	6	3	1	8
--> 1	7	5	1	8
--> 5	8	6	1	8

-- case: lag and lead take offsets and defaults
SELECT id, lag(s) OVER w, lead(s, 2, 'none') OVER w, lag(n, -1, id) OVER w, lead(d, 0) OVER w, lag(d, 1, 0) OVER w, lead(array(id), 1, array()) OVER w, lag(7) OVER w
FROM t WINDOW w AS (PARTITION BY g ORDER BY id);
--> 7	NULL	none	NULL	2.50	0.00	[8]	NULL
--> 8	kiwi	none	8	NULL	2.50	[]	7
--> 1	NULL	a rather long apple	1	10.25	0.00	[2]	NULL
--> 2	pear	fig	3	NULL	10.25	[3]	7
--> 3	NULL	none	NULL	-4.00	NULL	[4]	7
--> 4	a rather long apple	none	4	7.10	-4.00	[]	7
--> 5	NULL	none	-5	1.00	0.00	[6]	NULL
--> 6	NULL	none	6	1.00	1.00	[]	7

-- case: lag and lead IGNORE NULLS
SELECT id, lag(s) IGNORE NULLS OVER w, lead(s, 2, 'none') IGNORE NULLS OVER w, lead(s, 0) IGNORE NULLS OVER w, lag(s, -1) IGNORE NULLS OVER w, lag(s, 2147483647) OVER w
FROM t WINDOW w AS (ORDER BY id);
--> 1	NULL	fig	pear	a rather long apple	NULL
--> 2	pear	fig	NULL	a rather long apple	NULL
--> 3	pear	fig	a rather long apple	fig	NULL
--> 4	a rather long apple	kiwi	fig	fig	NULL
--> 5	fig	kiwi	NULL	fig	NULL
--> 6	fig	none	fig	kiwi	NULL
--> 7	fig	none	kiwi	NULL	NULL
--> 8	kiwi	none	NULL	NULL	NULL

-- case: first, last and nth_value in a sliding frame
SELECT id, first(s) OVER w, first(s, true) OVER w, last(s) OVER w, last_value(s) IGNORE NULLS OVER w, nth_value(s, 2) OVER w, nth_value(s, 2) IGNORE NULLS OVER w, any_value(d) OVER w
FROM t WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING);
--> 1	pear	pear	NULL	pear	NULL	NULL	10.25
--> 2	pear	pear	a rather long apple	a rather long apple	NULL	a rather long apple	10.25
--> 3	NULL	a rather long apple	fig	fig	a rather long apple	fig	NULL
--> 4	a rather long apple	a rather long apple	NULL	fig	fig	fig	-4.00
--> 5	fig	fig	fig	fig	NULL	fig	7.10
--> 6	NULL	fig	kiwi	kiwi	fig	kiwi	1.00
--> 7	fig	fig	NULL	kiwi	kiwi	kiwi	1.00
--> 8	kiwi	kiwi	NULL	kiwi	NULL	NULL	2.50

-- case: collections and extremes in a growing frame
SELECT id, collect_list(s) OVER w, sort_array(collect_set(s) OVER w), min_by(id, n) OVER w, max_by(s, d) OVER w, max(struct(s, id)) OVER w, bool_and(n > 0) OVER w
FROM t WINDOW w AS (ORDER BY id);
--> 1	["pear"]	["pear"]	1	pear	{"s":"pear","id":1}	true
--> 2	["pear"]	["pear"]	2	pear	{"s":"pear","id":1}	true
--> 3	["pear","a rather long apple"]	["a rather long apple","pear"]	2	pear	{"s":"pear","id":1}	true
--> 4	["pear","a rather long apple","fig"]	["a rather long apple","fig","pear"]	2	pear	{"s":"pear","id":1}	true
--> 5	["pear","a rather long apple","fig"]	["a rather long apple","fig","pear"]	2	pear	{"s":"pear","id":1}	true
--> 6	["pear","a rather long apple","fig","fig"]	["a rather long apple","fig","pear"]	6	pear	{"s":"pear","id":1}	false
--> 7	["pear","a rather long apple","fig","fig","kiwi"]	["a rather long apple","fig","kiwi","pear"]	6	pear	{"s":"pear","id":1}	false
--> 8	["pear","a rather long apple","fig","fig","kiwi"]	["a rather long apple","fig","kiwi","pear"]	6	pear	{"s":"pear","id":1}	false

-- case: numeric and approximate aggregates in a growing frame
SELECT id, sum(x) OVER w, avg(d) OVER w, avg(n) OVER w, round(stddev(id) OVER w, 9), max(x) OVER w, percentile_approx(id, 0.5) OVER w, approx_count_distinct(s) OVER w
FROM t WINDOW w AS (PARTITION BY g ORDER BY id);
--> 7	0.0	2.500000	4.0	NULL	-0.0	7	1
--> 8	0.0	2.500000	4.0	0.707106781	-0.0	7	1
--> 1	1.5	10.250000	1.0	NULL	1.5	1	1
--> 2	1.6	10.250000	1.0	0.707106781	1.5	1	1
--> 3	1.8	3.125000	1.6666666666666667	1.0	1.5	2	2
--> 4	1.8	4.450000	1.6666666666666667	1.290994449	1.5	2	3
--> 5	NaN	1.000000	2.147483647E9	NULL	NaN	5	0
--> 6	NaN	1.000000	1.073741821E9	0.707106781	NaN	5	1

-- case: windows run over the results of aggregates
SELECT g, sum(sum(d)) OVER (ORDER BY g), rank() OVER (ORDER BY count(*) DESC) FROM t GROUP BY g;
--> a	15.85	1
--> NULL	2.50	2
--> b	17.85	2

-- case: a window over no rows gives no rows
SELECT rank() OVER (ORDER BY id), sum(n) OVER () FROM t WHERE id > 8;

-- case: a filter on dense_rank keeps ties
SELECT id FROM (SELECT id, dense_rank() OVER (ORDER BY d) AS place FROM t) WHERE place <= 3;
--> 2
--> 8
--> 3
--> 5
--> 6

-- case: a running sum raises an error on overflow
SELECT sum(9223372036854775807L) OVER (ORDER BY id) FROM t;
--! ARITHMETIC_OVERFLOW

-- case: ntile refuses zero buckets
SELECT ntile(0) OVER (ORDER BY id) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: nth_value refuses the position zero
SELECT nth_value(s, 0) OVER (ORDER BY id) FROM t;
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: the offset of lag must be constant
SELECT lag(s, id) OVER (ORDER BY id) FROM t;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- case: the default of lag and lead is cast to the value's type
SELECT id, lag(id, 1, '9') OVER (ORDER BY id), lead(id, 1, 2.7) OVER (ORDER BY id), lead(s, 1, 0) OVER (ORDER BY id) FROM t;
--> 1	9	2	NULL
--> 2	1	3	a rather long apple
--> 3	2	4	fig
--> 4	3	5	NULL
--> 5	4	6	fig
--> 6	5	7	kiwi
--> 7	6	8	NULL
--> 8	7	2	0
