-- Ranks, neighbours and moving aggregates of every line item, within its supplier's shipments.
SELECT max(position), sum(gap), sum(recent), sum(dearest)
FROM (
  SELECT row_number() OVER history AS position,
         l_quantity - lag(l_quantity) OVER history AS gap,
         sum(l_extendedprice) OVER (PARTITION BY l_suppkey ORDER BY l_shipdate, l_orderkey, l_linenumber
                                    ROWS BETWEEN 30 PRECEDING AND CURRENT ROW) AS recent,
         max(l_extendedprice) OVER (PARTITION BY l_suppkey) AS dearest
  FROM lineitem
  WINDOW history AS (PARTITION BY l_suppkey ORDER BY l_shipdate, l_orderkey, l_linenumber)
);
