-- The three dearest items of each of 7 ship modes, 10,000 suppliers and 1,500,000 orders.
SELECT count(*), sum(l_extendedprice)
FROM (SELECT l_extendedprice, rank() OVER (PARTITION BY l_shipmode ORDER BY l_extendedprice DESC) AS place FROM lineitem)
WHERE place <= 3;

SELECT count(*), sum(l_extendedprice)
FROM (SELECT l_extendedprice, row_number() OVER (PARTITION BY l_suppkey ORDER BY l_extendedprice DESC) AS place FROM lineitem)
WHERE place <= 3;

SELECT count(*), sum(l_extendedprice)
FROM (SELECT l_extendedprice, row_number() OVER (PARTITION BY l_orderkey ORDER BY l_extendedprice DESC) AS place FROM lineitem)
WHERE place <= 3;
