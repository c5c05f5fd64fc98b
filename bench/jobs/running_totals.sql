-- Running totals within 3 return flags, within 200,000 parts, and over the whole table.
SELECT sum(total)
FROM (SELECT sum(l_quantity) OVER (PARTITION BY l_returnflag ORDER BY l_shipdate, l_orderkey, l_linenumber
                                   ROWS UNBOUNDED PRECEDING) AS total FROM lineitem);

SELECT sum(total) FROM (SELECT sum(l_extendedprice) OVER (PARTITION BY l_partkey ORDER BY l_shipdate) AS total FROM lineitem);

SELECT sum(total) FROM (SELECT sum(l_quantity) OVER (ORDER BY l_extendedprice) AS total FROM lineitem);
