-- Windows, by the shape of their partitions and the kind of their frames.
-- tiny_partitions
SELECT sum(n * l_linenumber) FROM (SELECT l_linenumber, row_number() OVER (PARTITION BY l_orderkey ORDER BY l_extendedprice, l_linenumber) AS n FROM lineitem)
-- middling_partitions
SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY l_suppkey ORDER BY l_shipdate) AS r FROM lineitem)
-- three_partitions
SELECT sum(r) FROM (SELECT dense_rank() OVER (PARTITION BY l_returnflag ORDER BY l_extendedprice) AS r FROM lineitem)
-- one_partition_rank
SELECT sum(r) FROM (SELECT rank() OVER (ORDER BY l_extendedprice) AS r FROM lineitem)
-- one_partition_tiles
SELECT sum(t * (l_orderkey % 3)) FROM (SELECT l_orderkey, ntile(100) OVER (ORDER BY l_partkey, l_orderkey) AS t FROM lineitem)
-- one_partition_running
SELECT max(s), min(s) FROM (SELECT sum(o_totalprice) OVER (ORDER BY o_orderdate, o_orderkey) AS s FROM orders)
-- one_partition_lag
SELECT sum(abs(o_totalprice - p)) FROM (SELECT o_totalprice, lag(o_totalprice) OVER (ORDER BY o_custkey, o_orderkey) AS p FROM orders)
-- one_partition_moving
SELECT round(max(a), 2) FROM (SELECT avg(o_totalprice) OVER (ORDER BY o_orderkey ROWS BETWEEN 50 PRECEDING AND 50 FOLLOWING) AS a FROM orders)
-- share_of_total
SELECT count(*) FROM (SELECT l_extendedprice, avg(l_extendedprice) OVER () AS a FROM lineitem) WHERE l_extendedprice > a
-- share_of_group
SELECT count(*) FROM (SELECT l_quantity, avg(l_quantity) OVER (PARTITION BY l_partkey) AS a FROM lineitem) WHERE l_quantity > a
-- share_of_few_groups
SELECT count(*) FROM (SELECT l_extendedprice, max(l_extendedprice) OVER (PARTITION BY l_shipmode) AS m FROM lineitem) WHERE l_extendedprice * 2 > m
-- running_sum
SELECT max(s) FROM (SELECT sum(l_quantity) OVER (PARTITION BY l_suppkey ORDER BY l_shipdate) AS s FROM lineitem)
-- sliding_extremes
SELECT sum(high - low) FROM (SELECT max(o_totalprice) OVER w AS high, min(o_totalprice) OVER w AS low FROM orders WINDOW w AS (PARTITION BY o_clerk ORDER BY o_orderkey ROWS 100 PRECEDING))
-- sliding_text
SELECT sum(length(m)) FROM (SELECT max(o_comment) OVER (PARTITION BY o_clerk ORDER BY o_orderkey ROWS BETWEEN 5 PRECEDING AND 5 FOLLOWING) AS m FROM orders)
-- range_of_days
SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY o_clerk ORDER BY o_orderdate RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND CURRENT ROW) AS n FROM orders)
-- rest_of_partition
SELECT max(s) FROM (SELECT sum(o_totalprice) OVER (PARTITION BY o_clerk ORDER BY o_orderkey ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS s FROM orders)
-- fill_forward
SELECT sum(v) FROM (SELECT last_value(CASE WHEN o_orderkey % 5 = 0 THEN o_custkey END) IGNORE NULLS OVER (PARTITION BY o_clerk ORDER BY o_orderkey) AS v FROM orders)
-- duckdb
SELECT sum(v) FROM (SELECT last_value(CASE WHEN o_orderkey % 5 = 0 THEN o_custkey END IGNORE NULLS) OVER (PARTITION BY o_clerk ORDER BY o_orderkey) AS v FROM orders)
-- several_windows
SELECT sum(a + b + c) FROM (SELECT rank() OVER (PARTITION BY o_custkey ORDER BY o_orderdate) AS a, rank() OVER (PARTITION BY o_custkey ORDER BY o_totalprice) AS b, count(*) OVER (PARTITION BY o_clerk) AS c FROM orders)
-- latest_wide_row
SELECT count(*), max(o_comment), max(o_clerk), max(o_orderpriority) FROM (SELECT *, row_number() OVER (PARTITION BY o_custkey ORDER BY o_orderkey DESC) AS n FROM orders) WHERE n = 1
-- running_distinct
SELECT sum(size(s)) FROM (SELECT collect_set(o_orderpriority) OVER (PARTITION BY o_custkey ORDER BY o_orderkey) AS s FROM orders)
-- duckdb
SELECT sum(len(s)) FROM (SELECT list(DISTINCT o_orderpriority) OVER (PARTITION BY o_custkey ORDER BY o_orderkey) AS s FROM orders)
