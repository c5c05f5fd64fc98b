-- Reading Parquet: what footers answer, top-N, and selective filters.
-- footer_totals
SELECT count(*), count(l_comment), min(l_shipdate), max(l_extendedprice), max(l_shipmode) FROM lineitem
-- footer_totals_of_range
SELECT count(*), min(l_partkey), max(l_receiptdate) FROM lineitem WHERE l_orderkey BETWEEN 500000 AND 5000000
-- top_unsorted
SELECT * FROM lineitem ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 50
-- top_many_ties
SELECT l_orderkey, l_linenumber, l_comment FROM lineitem ORDER BY l_shipmode, l_shipdate DESC, l_orderkey, l_linenumber LIMIT 10
-- top_strings
SELECT o_orderkey, o_totalprice, o_comment FROM orders ORDER BY o_clerk DESC, o_orderkey LIMIT 10 OFFSET 500
-- top_filtered
SELECT * FROM lineitem WHERE l_shipmode = 'RAIL' AND l_quantity < 3 ORDER BY l_shipdate DESC, l_orderkey, l_linenumber LIMIT 10
-- top_computed
SELECT l_orderkey, l_linenumber, l_comment FROM lineitem ORDER BY l_extendedprice * (1 - l_discount) DESC, l_orderkey LIMIT 10
-- top_joined
SELECT l_orderkey, l_linenumber, l_comment, s_name FROM lineitem JOIN supplier ON l_suppkey = s_suppkey ORDER BY l_orderkey DESC, l_linenumber LIMIT 10
-- top_thousands
SELECT sum(length(l_comment)) FROM (SELECT * FROM lineitem ORDER BY l_partkey, l_orderkey, l_linenumber LIMIT 50000) t
-- first_rows
SELECT * FROM lineitem LIMIT 5
-- one_order
SELECT * FROM lineitem WHERE l_orderkey = 3000003 ORDER BY l_linenumber
-- one_part
SELECT l_orderkey, l_comment FROM lineitem WHERE l_partkey = 77777 ORDER BY l_orderkey
-- listed_days
SELECT count(*), sum(l_quantity) FROM lineitem WHERE l_shipdate IN (DATE '1995-03-15', DATE '1996-07-01') OR month(l_shipdate) = 2
