-- A nightly job over TPC-H: join four tables once, cache the result, and overwrite four tables from the cache.
CREATE DATABASE mart;

CREATE TABLE mart.shipments (
  order_id BIGINT, part_id BIGINT, buyer_id BIGINT, country STRING, market STRING, carrier STRING,
  shipped DATE, net DECIMAL(18, 4), remark STRING, yr INT
) USING parquet PARTITIONED BY (yr);
CREATE TABLE mart.buyer_years (buyer_id BIGINT, yr INT, items BIGINT, net DECIMAL(28, 4), latest DATE) USING parquet;
CREATE TABLE mart.part_markets (part_id BIGINT, countries BIGINT, net DECIMAL(28, 4)) USING parquet;
CREATE TABLE mart.country_days (shipped DATE, country STRING, net DECIMAL(28, 4)) USING parquet;

CACHE TABLE shipped_items AS
SELECT l_orderkey order_id, l_partkey part_id, c_custkey buyer_id, n_name country, c_mktsegment market,
       l_shipmode carrier, l_shipdate shipped, CAST(l_extendedprice * (1 - l_discount) AS DECIMAL(18, 4)) net,
       l_comment remark, year(l_shipdate) yr
FROM lineitem, orders, customer, nation
WHERE l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = n_nationkey;

INSERT OVERWRITE mart.shipments PARTITION (yr) SELECT * FROM shipped_items;

INSERT OVERWRITE mart.buyer_years
SELECT buyer_id, yr, count(*), sum(net), max(shipped) FROM shipped_items GROUP BY buyer_id, yr;

INSERT OVERWRITE mart.part_markets
SELECT part_id, count(DISTINCT country), sum(net) FROM shipped_items GROUP BY part_id;

-- A row for every day and country, with or without shipments.
INSERT OVERWRITE mart.country_days
WITH days AS (SELECT DISTINCT shipped FROM shipped_items),
     totals AS (SELECT shipped, country, sum(net) net FROM shipped_items GROUP BY shipped, country)
SELECT days.shipped, n_name, coalesce(net, 0)
FROM days CROSS JOIN nation LEFT JOIN totals ON totals.shipped = days.shipped AND country = n_name;

SELECT count(*), sum(net) FROM mart.shipments;
SELECT count(*), sum(net) FROM mart.buyer_years;
SELECT sum(countries), sum(net) FROM mart.part_markets;
SELECT count(*), sum(net) FROM mart.country_days;
