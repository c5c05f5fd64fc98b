-- Groups by integer keys of low, middling and high cardinality.
SELECT l_linenumber, count(*), sum(l_quantity) FROM lineitem GROUP BY l_linenumber ORDER BY 1;
SELECT count(*), max(total), sum(lines) FROM (SELECT l_partkey, sum(l_extendedprice) total, count(*) lines FROM lineitem GROUP BY l_partkey) t;
SELECT count(*), max(total) FROM (SELECT l_partkey, l_orderkey, sum(l_quantity) total FROM lineitem GROUP BY l_partkey, l_orderkey) t;
