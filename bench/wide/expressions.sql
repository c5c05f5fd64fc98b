-- Conditional expressions, lambdas and generators.
-- case_of_ranges
SELECT sum(CASE WHEN l_quantity < 10 THEN 1 WHEN l_quantity < 20 THEN 5 WHEN l_quantity < 30 THEN l_linenumber WHEN l_quantity < 40 THEN l_suppkey ELSE 0 END) FROM lineitem
-- case_of_codes
SELECT max(CASE l_suppkey % 12 WHEN 0 THEN 'jan' WHEN 1 THEN 'feb' WHEN 2 THEN 'mar' WHEN 3 THEN 'apr' WHEN 4 THEN 'may' WHEN 5 THEN 'jun' WHEN 6 THEN 'jul' WHEN 7 THEN 'aug' ELSE 'late' END) FROM lineitem
-- conditional_sums
SELECT sum(if(l_linenumber = 1, l_quantity, 0)), sum(if(l_linenumber = 2, l_quantity, 0)), sum(if(l_linenumber = 3, l_quantity, NULL)), sum(if(l_tax > 0.04, l_extendedprice * l_tax, l_extendedprice)) FROM lineitem
-- first_not_null
SELECT sum(coalesce(nullif(l_linenumber, 1), nullif(l_suppkey % 3, 0), l_partkey)) FROM lineitem
-- short_and_long_lists
SELECT count(*) FROM lineitem WHERE l_linenumber + l_suppkey IN (3, 50, 700) OR l_partkey + 1 IN (5, 77, 1234, 20000, 31000, 42000, 53000, 64000, 75000, 86000, 97000, 108000)
-- many_alternatives
SELECT count(*) FROM lineitem WHERE (l_quantity < 5 AND l_tax > 0.02) OR (l_discount > 0.08 AND l_linenumber = 2) OR (l_shipdate > l_commitdate AND l_suppkey < 100)
-- scaled_items
SELECT sum(array_max(transform(a, x -> x * 100 div array_max(a)))) FROM (SELECT sequence(1, 10 + o_custkey % 20) AS a FROM orders WHERE o_orderkey < 2000000)
-- duckdb
SELECT sum(list_max(list_transform(a, lambda x: x * 100 // list_max(a)))) FROM (SELECT generate_series(1, 10 + o_custkey % 20) AS a FROM orders WHERE o_orderkey < 2000000)
-- explode_beside_text
SELECT sum(x), max(o_comment) FROM (SELECT o_comment, explode(sequence(1, 1 + o_custkey % 10)) AS x FROM orders)
-- duckdb
SELECT sum(x), max(o_comment) FROM (SELECT o_comment, unnest(generate_series(1, 1 + o_custkey % 10)) AS x FROM orders)
-- words_with_positions
SELECT sum(pos * length(col)) FROM (SELECT posexplode(split(o_comment, ' ')) FROM orders)
-- duckdb
SELECT sum((pos - 1) * length(col)) FROM (SELECT unnest(w) AS col, generate_subscripts(w, 1) AS pos FROM (SELECT string_split(o_comment, ' ') AS w FROM orders))
-- stacked_columns
SELECT k, sum(v) FROM (SELECT stack(3, 'part', l_partkey, 'order', l_orderkey, 'supplier', l_suppkey) AS (k, v) FROM lineitem) GROUP BY k ORDER BY k
-- duckdb
SELECT k, sum(v) FROM (SELECT unnest(['part', 'order', 'supplier']) AS k, unnest([l_partkey, l_orderkey, l_suppkey]) AS v FROM lineitem) GROUP BY k ORDER BY k
-- unpivoted_columns
SELECT k, sum(v) FROM (SELECT l_tax, l_discount, l_quantity FROM lineitem) UNPIVOT (v FOR k IN (l_tax, l_discount, l_quantity)) GROUP BY k ORDER BY k
