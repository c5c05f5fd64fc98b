-- Joins, subqueries and set operations.
-- string_keys
SELECT count(*), sum(o_totalprice) FROM orders JOIN customer ON concat('Customer#', lpad(CAST(o_custkey AS STRING), 9, '0')) = c_name
-- long_string_keys
SELECT count(*), max(b.o_orderdate) FROM orders a JOIN orders b ON a.o_comment = b.o_comment
-- two_keys
SELECT count(*), sum(ps_availqty) FROM lineitem JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey
-- three_keys
SELECT count(*), sum(b.l_quantity) FROM lineitem a JOIN lineitem b ON a.l_partkey = b.l_partkey AND a.l_suppkey = b.l_suppkey AND a.l_shipdate = b.l_receiptdate
-- sparse_keys
SELECT count(*), max(o_orderdate) FROM lineitem JOIN orders ON l_orderkey * 1000003 = o_orderkey * 1000003
-- decimal_keys
SELECT count(*), max(o_orderdate) FROM lineitem JOIN orders ON l_extendedprice = o_totalprice
-- double_keys
SELECT count(*), max(p_size) FROM lineitem JOIN part ON CAST(l_partkey AS DOUBLE) = CAST(p_partkey AS DOUBLE)
-- null_safe_keys
SELECT count(*), max(c_acctbal) FROM orders JOIN customer ON o_custkey IS NOT DISTINCT FROM c_custkey
-- wide_rows
SELECT max(l_comment), max(o_comment), max(o_clerk), sum(l_tax), sum(o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey
-- many_to_many
SELECT count(*), sum(ps_availqty + l_linenumber) FROM lineitem JOIN partsupp ON l_partkey = ps_partkey
-- full_outer
SELECT count(*), count(l_tax), max(o_totalprice) FROM (SELECT * FROM lineitem WHERE l_quantity < 30) FULL JOIN (SELECT * FROM orders WHERE o_orderstatus = 'F') ON l_orderkey = o_orderkey
-- small_side_kept
SELECT count(*), max(p_name), sum(l_quantity * p_size) FROM part LEFT JOIN lineitem ON p_partkey = l_partkey AND l_discount > 0.01
-- large_side_filtered_first
SELECT count(*), max(l_comment) FROM (SELECT * FROM orders WHERE o_totalprice > 500000) LEFT JOIN lineitem ON o_orderkey = l_orderkey
-- not_in
SELECT count(*) FROM orders WHERE o_orderkey NOT IN (SELECT l_orderkey FROM lineitem WHERE l_quantity > 10)
-- exists_or
SELECT count(*) FROM customer WHERE c_acctbal < 0 OR EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey AND o_totalprice > c_acctbal * 30)
-- intersect_numbers
SELECT count(*) FROM (SELECT l_partkey, l_linenumber FROM lineitem INTERSECT SELECT ps_partkey, ps_suppkey % 7 FROM partsupp)
-- except_rows
SELECT count(*) FROM (SELECT * FROM orders EXCEPT SELECT * FROM orders WHERE o_custkey % 3 = 0)
-- except_all
SELECT count(*) FROM (SELECT l_partkey FROM lineitem EXCEPT ALL SELECT ps_partkey FROM partsupp)
-- intersect_all
SELECT count(*) FROM (SELECT l_orderkey, l_linestatus FROM lineitem INTERSECT ALL SELECT o_orderkey, o_orderstatus FROM orders)
-- totals_by_name
SELECT max(total) FROM (SELECT s_name, s_address, sum(l_extendedprice) AS total FROM lineitem JOIN supplier ON l_suppkey = s_suppkey GROUP BY s_name, s_address)
-- top_after_join
SELECT o_orderkey, o_comment, c_name, c_address, c_comment FROM orders JOIN customer ON o_custkey = c_custkey ORDER BY o_totalprice DESC, o_orderkey LIMIT 10
-- above_own_average
SELECT count(*) FROM orders a WHERE o_totalprice > (SELECT 2 * avg(o_totalprice) FROM orders b WHERE b.o_custkey = a.o_custkey)
-- several_totals
SELECT (SELECT count(*) FROM lineitem WHERE l_tax > 0.04), (SELECT max(l_extendedprice) FROM lineitem WHERE l_tax < 0.02), (SELECT sum(l_quantity) FROM lineitem WHERE l_tax = 0.03)
-- latest_of_each
SELECT count(*), max(o_clerk) FROM orders JOIN (SELECT o_custkey AS customer, max(o_orderdate) AS latest FROM orders GROUP BY o_custkey) ON o_custkey = customer AND o_orderdate = latest
