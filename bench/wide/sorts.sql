-- Full sorts. Each drops its first row, which no engine can do without sorting, and reduces the others.
-- bigint_key
SELECT max(l_partkey) FROM (SELECT l_partkey FROM lineitem ORDER BY l_partkey OFFSET 1)
-- double_key
SELECT max(v) FROM (SELECT v FROM (SELECT CAST(l_extendedprice AS DOUBLE) * l_suppkey AS v FROM lineitem) ORDER BY v DESC OFFSET 1)
-- decimal_and_date
SELECT max(l_shipdate), max(l_extendedprice) FROM (SELECT l_shipdate, l_extendedprice FROM lineitem ORDER BY l_shipdate, l_extendedprice OFFSET 1)
-- wide_decimal_key
SELECT max(v) FROM (SELECT v FROM (SELECT CAST(o_totalprice AS DECIMAL(38, 18)) AS v FROM orders) ORDER BY v OFFSET 1)
-- few_strings_first
SELECT max(l_shipmode), max(l_returnflag), max(l_partkey) FROM (SELECT l_shipmode, l_returnflag, l_partkey FROM lineitem ORDER BY l_shipmode, l_returnflag DESC, l_partkey OFFSET 1)
-- free_text
SELECT max(o_comment) FROM (SELECT o_comment FROM orders ORDER BY o_comment OFFSET 1)
-- common_prefix
SELECT max(v) FROM (SELECT v FROM (SELECT concat('https://shop.example/orders/', o_custkey, '/', o_orderkey) AS v FROM orders) ORDER BY v OFFSET 1)
-- with_nulls
SELECT max(v), max(l_suppkey) FROM (SELECT v, l_suppkey FROM (SELECT nullif(l_partkey % 1000, 7) AS v, l_suppkey FROM lineitem) ORDER BY v NULLS LAST, l_suppkey OFFSET 1)
-- presorted
SELECT max(l_orderkey), max(l_linenumber) FROM (SELECT l_orderkey, l_linenumber FROM lineitem ORDER BY l_orderkey, l_linenumber OFFSET 1)
-- reversed
SELECT max(l_orderkey) FROM (SELECT l_orderkey FROM lineitem ORDER BY l_orderkey DESC OFFSET 1)
-- skewed_key
SELECT max(k) FROM (SELECT k FROM (SELECT CASE WHEN l_suppkey % 10 > 0 THEN 5 ELSE l_partkey END AS k FROM lineitem) ORDER BY k OFFSET 1)
-- wide_rows
SELECT max(o_orderkey), max(o_custkey), max(o_orderstatus), max(o_totalprice), max(o_orderdate), max(o_orderpriority), max(o_clerk), max(o_shippriority), max(o_comment) FROM (SELECT * FROM orders ORDER BY o_custkey, o_orderkey OFFSET 1)
-- array_key
SELECT max(o_orderkey) FROM (SELECT o_orderkey FROM orders ORDER BY array(o_custkey % 100, o_custkey, o_orderkey) OFFSET 1)
-- duckdb
SELECT max(o_orderkey) FROM (SELECT o_orderkey FROM orders ORDER BY [o_custkey % 100, o_custkey, o_orderkey] OFFSET 1)
-- struct_key
SELECT max(o_orderkey) FROM (SELECT o_orderkey FROM orders ORDER BY named_struct('d', o_orderdate, 'k', o_orderkey) OFFSET 1)
-- duckdb
SELECT max(o_orderkey) FROM (SELECT o_orderkey FROM orders ORDER BY {'d': o_orderdate, 'k': o_orderkey} OFFSET 1)
-- deep_page
SELECT * FROM orders ORDER BY o_custkey, o_orderkey LIMIT 3 OFFSET 1000000
