-- A made-up shop. Every value is a hash of the row's number, so each run makes the same data.
DROP DATABASE IF EXISTS raw CASCADE;
CREATE DATABASE raw;

CREATE TABLE raw.products USING parquet AS
SELECT id AS product_id,
       element_at(array('garden', 'kitchen', 'office', 'sport', 'toys'), pmod(hash(id, 1), 5) + 1) AS category,
       CAST((pmod(hash(id, 2), 19900) + 100) / 100 AS DECIMAL(8, 2)) AS price
FROM range(5000);

CREATE TABLE raw.customers USING parquet AS
SELECT id AS customer_id,
       element_at(array('north', 'south', 'east', 'west'), pmod(hash(id, 3), 4) + 1) AS region
FROM range(100000);

CREATE TABLE raw.order_lines USING parquet AS
SELECT id DIV 4 AS order_id,
       date_add(DATE '2026-03-01', CAST(id DIV 4 * 14 DIV 500000 AS INT)) AS order_day,
       CAST(pmod(hash(id DIV 4, 4), 100000) AS BIGINT) AS customer_id,
       CAST(pmod(hash(id, 5), 5000) AS BIGINT) AS product_id,
       pmod(hash(id, 6), 5) + 1 AS quantity,
       CASE WHEN pmod(hash(id, 7), 50) = 0 THEN 'cancelled' ELSE 'paid' END AS status
FROM range(2000000);
