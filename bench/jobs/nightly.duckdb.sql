-- The work of nightly.sql for DuckDB, which neither keeps a catalog of the files nor syncs them.
SET preserve_insertion_order = false;

CREATE TABLE shipped_items AS
SELECT l_orderkey order_id, l_partkey part_id, c_custkey buyer_id, n_name country, c_mktsegment market,
       l_shipmode carrier, l_shipdate shipped, CAST(l_extendedprice * (1 - l_discount) AS DECIMAL(18, 4)) net,
       l_comment remark, year(l_shipdate)::INT yr
FROM lineitem, orders, customer, nation
WHERE l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = n_nationkey;

COPY shipped_items TO '${out}/shipments' (FORMAT parquet, PARTITION_BY (yr));

COPY (SELECT buyer_id, yr, count(*) items, sum(net) net, max(shipped) latest FROM shipped_items GROUP BY buyer_id, yr)
TO '${out}/buyer_years.parquet';

COPY (SELECT part_id, count(DISTINCT country) countries, sum(net) net FROM shipped_items GROUP BY part_id)
TO '${out}/part_markets.parquet';

COPY (WITH days AS (SELECT DISTINCT shipped FROM shipped_items),
           totals AS (SELECT shipped, country, sum(net) net FROM shipped_items GROUP BY shipped, country)
      SELECT days.shipped, n_name country, coalesce(net, 0) net
      FROM days CROSS JOIN nation LEFT JOIN totals ON totals.shipped = days.shipped AND country = n_name)
TO '${out}/country_days.parquet';

SELECT count(*), sum(net) FROM '${out}/shipments/*/*.parquet';
SELECT count(*), sum(net) FROM '${out}/buyer_years.parquet';
SELECT sum(countries), sum(net) FROM '${out}/part_markets.parquet';
SELECT count(*), sum(net) FROM '${out}/country_days.parquet';
