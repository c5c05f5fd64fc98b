-- A nightly job as spark-sql runs it: join once, cache, and overwrite two tables from the cache.
-- Pass the first day to rebuild: --hivevar from_day=2026-03-01
CREATE DATABASE IF NOT EXISTS mart;

CREATE TABLE IF NOT EXISTS mart.sales (
  order_id BIGINT, customer_id BIGINT, region STRING, category STRING, amount DECIMAL(12, 2)
) PARTITIONED BY (dt STRING) STORED AS PARQUET;

CREATE TABLE IF NOT EXISTS mart.category_totals (
  category STRING, buyers BIGINT, amount DECIMAL(22, 2)
) STORED AS PARQUET;

CACHE TABLE paid AS
SELECT l.order_id, l.customer_id, c.region, p.category, CAST(l.quantity * p.price AS DECIMAL(12, 2)) AS amount,
       CAST(l.order_day AS STRING) AS dt
FROM raw.order_lines l
JOIN raw.products p USING (product_id)
JOIN raw.customers c USING (customer_id)
WHERE l.status = 'paid' AND l.order_day >= DATE '${from_day}';

-- Only the days that the query gives are replaced, all in one atomic commit.
SET hive.exec.dynamic.partition.mode=nonstrict;
INSERT OVERWRITE TABLE mart.sales PARTITION (dt) SELECT * FROM paid;

INSERT OVERWRITE TABLE mart.category_totals
SELECT category, count(DISTINCT customer_id), sum(amount) FROM paid GROUP BY category;

UNCACHE TABLE paid;

SELECT * FROM mart.category_totals ORDER BY amount DESC;
