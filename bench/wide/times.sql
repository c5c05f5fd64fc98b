-- Dates and timestamps: text, parts and steps, in UTC and in a zone that saves daylight.
-- american_dates
SELECT sum(month(to_date(concat(1 + o_custkey % 12, '/', 1 + o_orderkey % 28, '/', 1990 + o_orderkey % 30), 'M/d/yyyy'))) FROM orders
-- duckdb
SELECT sum(month(strptime(concat(1 + o_custkey % 12, '/', 1 + o_orderkey % 28, '/', 1990 + o_orderkey % 30), '%m/%d/%Y'))) FROM orders
-- spelled_dates
SELECT sum(length(date_format(timestamp_seconds(o_orderkey * 211), 'EEEE d MMMM yyyy, HH:mm'))) FROM orders
-- duckdb
SELECT sum(length(strftime(make_timestamp(o_orderkey * 211000000), '%A %-d %B %Y, %H:%M'))) FROM orders
-- cast_round_trip
SELECT sum(minute(CAST(CAST(timestamp_millis(o_orderkey * 211003) AS STRING) AS TIMESTAMP))) FROM orders
-- duckdb
SELECT sum(minute(CAST(CAST(make_timestamp_ms(o_orderkey * 211003) AS STRING) AS TIMESTAMP))) FROM orders
-- due_dates
SELECT sum(datediff(last_day(add_months(l_shipdate, l_linenumber)), trunc(l_receiptdate + l_linenumber, 'MM'))) FROM lineitem
-- duckdb
SELECT sum(last_day(l_shipdate + to_months(l_linenumber)) - date_trunc('month', l_receiptdate + l_linenumber)::DATE) FROM lineitem
-- local_hours
SELECT sum(hour(from_utc_timestamp(timestamp_seconds(o_orderkey * 211), 'America/New_York'))) FROM orders
-- duckdb
SELECT sum(hour(timezone('America/New_York', to_timestamp(o_orderkey * 211)))) FROM orders
-- local_days
SELECT count(DISTINCT to_date(convert_timezone('Asia/Tokyo', 'Europe/Berlin', CAST(timestamp_seconds(o_orderkey * 211) AS TIMESTAMP_NTZ)))) FROM orders
-- duckdb
SELECT count(DISTINCT timezone('Europe/Berlin', timezone('Asia/Tokyo', make_timestamp(o_orderkey * 211000000)))::DATE) FROM orders
