-- Sixteen grouping sets.
SELECT l_returnflag, l_shipmode, l_shipinstruct, year(l_shipdate) AS shipped, count(*), sum(l_extendedprice), avg(l_quantity)
FROM lineitem
GROUP BY CUBE (l_returnflag, l_shipmode, l_shipinstruct, year(l_shipdate))
ORDER BY 1, 2, 3, 4;
