-- Several COUNT DISTINCTs at once: of everything, for a few groups, and for many.
SELECT count(DISTINCT l_orderkey), count(DISTINCT l_partkey), count(DISTINCT l_comment) FROM lineitem;
SELECT l_returnflag, count(DISTINCT l_partkey), count(DISTINCT l_orderkey), count(*) FROM lineitem GROUP BY l_returnflag ORDER BY 1;
SELECT sum(parts), sum(dates) FROM (SELECT count(DISTINCT l_partkey) parts, count(DISTINCT l_shipdate) dates FROM lineitem GROUP BY l_suppkey) t;
