-- Wide decimals, mathematics, casts and digests.
-- converted_prices
SELECT sum(CAST(l_extendedprice AS DECIMAL(28, 8)) * CAST(1 - l_discount AS DECIMAL(8, 4))), min(CAST(l_tax AS DECIMAL(38, 20)) - l_partkey) FROM lineitem
-- rounded_shares
SELECT sum(round(CAST(o_totalprice AS DECIMAL(24, 4)) * 0.0725, 2)), count_if(CAST(o_totalprice AS DECIMAL(38, 18)) > o_custkey) FROM orders
-- unit_prices
SELECT round(avg(l_extendedprice / l_quantity)), sum(l_extendedprice % 100) FROM lineitem
-- distances
SELECT round(sum(acos(sin(radians(l_partkey % 90)) * sin(0.7) + cos(radians(l_partkey % 90)) * cos(0.7) * cos(radians(l_suppkey)))) / 1000) FROM lineitem
-- compound_growth
SELECT round(sum(pow(1 + l_partkey / 1e7, l_linenumber + 0.5) + ln(l_orderkey) + tanh(l_suppkey / 5000)) / 1000) FROM lineitem
-- numbers_as_text
SELECT sum(CAST(CAST(o_totalprice AS STRING) AS DECIMAL(14, 2))), sum(CAST(CAST(o_orderkey AS STRING) AS INT)) FROM orders
-- doubles_as_text
SELECT count_if(CAST(CAST(o_orderkey / 7 AS STRING) AS DOUBLE) = o_orderkey / 7) FROM orders
-- surrogate_keys
SELECT max(sha2(concat(o_custkey, '|', o_orderdate), 256)), max(md5(o_comment)) FROM orders
-- duckdb
SELECT max(sha256(concat(o_custkey, '|', o_orderdate))), max(md5(o_comment)) FROM orders
