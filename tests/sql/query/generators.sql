CREATE TEMP VIEW t AS VALUES (1, array(1, 2), map('a', 1)), (2, array(), map()), (3, NULL, NULL) AS t(k, a, m);
SELECT k, e.x FROM t LATERAL VIEW explode(a) e AS x;
--> 1	1
--> 1	2
SELECT k, p, x, key FROM t LATERAL VIEW OUTER posexplode(a) e AS p, x LATERAL VIEW OUTER explode(m) f;
--> 1	0	1	a
--> 1	1	2	a
--> 2	NULL	NULL	NULL
--> 3	NULL	NULL	NULL
SELECT k, explode(a) AS x, x * 10, row_number() OVER (ORDER BY k) > 0 FROM t;
--> 1	1	10	true
--> 1	2	20	true
SELECT explode_outer(m) AS (p, q) FROM t;
--> NULL	NULL
--> NULL	NULL
--> a	1
SELECT explode(collect_list(k)), count(*) FROM t;
--> 1	3
--> 2	3
--> 3	3
SELECT explode(array(1, 2)), explode(array('a', 'b'));
--> 1	a
--> 1	b
--> 2	a
--> 2	b
SELECT k, inline(array(struct(k, 'x'), struct(k, NULL))) FROM t WHERE k = 1;
--> 1	1	NULL
--> 1	1	x
SELECT * FROM stack(2, 1, 'a', 2) AS s(n, c);
--> 1	a
--> 2	NULL
SELECT 1 + explode(a) FROM t;
--! UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS
SELECT explode(k) FROM t;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT posexplode(a) AS x FROM t;
--! UDTF_ALIAS_NUMBER_MISMATCH
SELECT k FROM t WHERE explode(array(true));
--! UNSUPPORTED_GENERATOR.OUTSIDE_SELECT
SELECT transform(a, (x, i) -> x * k + i), filter(a, x -> x > k), aggregate(a, 0, (s, x) -> s + x, s -> s * 10) FROM t;
--> NULL	NULL	NULL
--> [1,3]	[2]	30
--> []	[]	0
SELECT transform(a, k -> transform(a, x -> x * k)), map_filter(m, (k, v) -> v > 0), exists(a, x -> x = 2) FROM t;
--> NULL	NULL	NULL
--> [[1,2],[2,4]]	{"a":1}	true
--> []	{}	false
SELECT array_sort(array(1, 3, 2), (x, y) -> y - x), zip_with(array(1), array(2, 3), (x, y) -> coalesce(x, 0) + y);
--> [3,2,1]	[3,3]
SELECT transform(a, (x, y, z) -> x) FROM t;
--! INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH
SELECT abs(x -> x);
--! INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION
