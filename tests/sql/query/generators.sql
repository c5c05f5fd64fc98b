-- setup
CREATE TEMP VIEW t AS VALUES (1, array(1, 2), map('a', 1)), (2, array(), map()), (3, NULL, NULL) AS t(k, a, m);

-- case: LATERAL VIEW drops rows with empty and NULL arrays
SELECT k, e.x FROM t LATERAL VIEW explode(a) e AS x;
--> 1	1
--> 1	2

-- case: LATERAL VIEW OUTER keeps rows with empty and NULL collections
SELECT k, p, x, key FROM t LATERAL VIEW OUTER posexplode(a) e AS p, x LATERAL VIEW OUTER explode(m) f;
--> 1	0	1	a
--> 1	1	2	a
--> 2	NULL	NULL	NULL
--> 3	NULL	NULL	NULL

-- case: a generator in SELECT beside a lateral alias and a window
SELECT k, explode(a) AS x, x * 10, row_number() OVER (ORDER BY k) > 0 FROM t;
--> 1	1	10	true
--> 1	2	20	true

-- case: explode_outer of a map takes two aliases
SELECT explode_outer(m) AS (p, q) FROM t;
--> NULL	NULL
--> NULL	NULL
--> a	1

-- case: a generator over an aggregate
SELECT explode(collect_list(k)), count(*) FROM t;
--> 1	3
--> 2	3
--> 3	3

-- case: two generators give their product
SELECT explode(array(1, 2)), explode(array('a', 'b'));
--> 1	a
--> 1	b
--> 2	a
--> 2	b

-- case: inline makes columns of an array of structs
SELECT k, inline(array(struct(k, 'x'), struct(k, NULL))) FROM t WHERE k = 1;
--> 1	1	NULL
--> 1	1	x

-- case: stack pads its last row with NULL
SELECT * FROM stack(2, 1, 'a', 2) AS s(n, c);
--> 1	a
--> 2	NULL

-- case: a generator may not be part of an expression
SELECT 1 + explode(a) FROM t;
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS

-- case: explode refuses a number
SELECT explode(k) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: the aliases must match the generator's columns in number
SELECT posexplode(a) AS x FROM t;
--! UDTF_ALIAS_NUMBER_MISMATCH

-- case: a generator may not stand in WHERE
SELECT k FROM t WHERE explode(array(true));
--! UNSUPPORTED_GENERATOR.OUTSIDE_SELECT

-- case: lambdas read indexes and the columns of their row
SELECT transform(a, (x, i) -> x * k + i), filter(a, x -> x > k), aggregate(a, 0, (s, x) -> s + x, s -> s * 10) FROM t;
--> NULL	NULL	NULL
--> [1,3]	[2]	30
--> []	[]	0

-- case: lambda variables nest and hide columns
SELECT transform(a, k -> transform(a, x -> x * k)), map_filter(m, (k, v) -> v > 0), exists(a, x -> x = 2) FROM t;
--> NULL	NULL	NULL
--> [[1,2],[2,4]]	{"a":1}	true
--> []	{}	false

-- case: array_sort takes a comparator and zip_with pads with NULL
SELECT array_sort(array(1, 3, 2), (x, y) -> y - x), zip_with(array(1), array(2, 3), (x, y) -> coalesce(x, 0) + y);
--> [3,2,1]	[3,3]

-- case: a lambda with too many arguments is refused
SELECT transform(a, (x, y, z) -> x) FROM t;
--! INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH

-- case: a lambda is refused in an ordinary function
SELECT abs(x -> x);
--! INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION
