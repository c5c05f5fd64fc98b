-- Full sorts. A LIMIT that keeps every row would let a sort be dropped, so each skips to the end with OFFSET.
-- bigint_key
SELECT l_partkey FROM lineitem ORDER BY l_partkey OFFSET 6001212
-- double_key
SELECT v FROM (SELECT CAST(l_extendedprice AS DOUBLE) * l_suppkey AS v FROM lineitem) ORDER BY v DESC OFFSET 6001212
-- decimal_and_date
SELECT l_shipdate, l_extendedprice FROM lineitem ORDER BY l_shipdate, l_extendedprice OFFSET 6001212
-- wide_decimal_key
SELECT v FROM (SELECT CAST(o_totalprice AS DECIMAL(38, 18)) AS v FROM orders) ORDER BY v OFFSET 1499998
-- few_strings_first
SELECT l_shipmode, l_returnflag, l_partkey FROM lineitem ORDER BY l_shipmode, l_returnflag DESC, l_partkey OFFSET 6001212
-- free_text
SELECT o_comment FROM orders ORDER BY o_comment OFFSET 1499998
-- common_prefix
SELECT v FROM (SELECT concat('https://shop.example/orders/', o_custkey, '/', o_orderkey) AS v FROM orders) ORDER BY v OFFSET 1499998
-- with_nulls
SELECT v, l_suppkey FROM (SELECT nullif(l_partkey % 1000, 7) AS v, l_suppkey FROM lineitem) ORDER BY v NULLS LAST, l_suppkey OFFSET 6001212
-- presorted
SELECT l_orderkey, l_linenumber FROM lineitem ORDER BY l_orderkey, l_linenumber OFFSET 6001212
-- reversed
SELECT l_orderkey FROM lineitem ORDER BY l_orderkey DESC OFFSET 6001212
-- skewed_key
SELECT k FROM (SELECT CASE WHEN l_suppkey % 10 > 0 THEN 5 ELSE l_partkey END AS k FROM lineitem) ORDER BY k OFFSET 6001212
-- wide_rows
SELECT * FROM orders ORDER BY o_custkey, o_orderkey OFFSET 1499998
-- array_key
SELECT o_orderkey FROM orders ORDER BY array(o_custkey % 100, o_custkey, o_orderkey) OFFSET 1499998
-- duckdb
SELECT o_orderkey FROM orders ORDER BY [o_custkey % 100, o_custkey, o_orderkey] OFFSET 1499998
-- struct_key
SELECT o_orderkey FROM orders ORDER BY named_struct('d', o_orderdate, 'k', o_orderkey) OFFSET 1499998
-- duckdb
SELECT o_orderkey FROM orders ORDER BY {'d': o_orderdate, 'k': o_orderkey} OFFSET 1499998
