-- Reports and cleaning jobs that mix functions, joins, windows and aggregates.
-- monthly_report
SELECT date_format(o_orderdate,'yyyy-MM') m, count(*), count(DISTINCT o_custkey), sum(CASE WHEN o_orderstatus='F' THEN o_totalprice ELSE 0 END), round(avg(o_totalprice),2) FROM orders GROUP BY 1 ORDER BY 1
-- duckdb
SELECT strftime(o_orderdate,'%Y-%m') m, count(*), count(DISTINCT o_custkey), sum(CASE WHEN o_orderstatus='F' THEN o_totalprice ELSE 0 END), round(avg(o_totalprice),2) FROM orders GROUP BY 1 ORDER BY 1
-- cohorts
WITH f AS (SELECT o_custkey, min(o_orderdate) d FROM orders GROUP BY 1) SELECT year(d), year(o_orderdate)-year(d), count(DISTINCT o_custkey) FROM orders JOIN f USING (o_custkey) GROUP BY 1,2 ORDER BY 1,2
-- sessions
SELECT count(*), max(n) FROM (SELECT o_custkey, s, count(*) n FROM (SELECT o_custkey, sum(CASE WHEN gap IS NULL OR gap>30 THEN 1 ELSE 0 END) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) s FROM (SELECT *, datediff(o_orderdate, lag(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey)) gap FROM orders)) GROUP BY 1,2)
-- duckdb
SELECT count(*), max(n) FROM (SELECT o_custkey, s, count(*) n FROM (SELECT o_custkey, sum(CASE WHEN gap IS NULL OR gap>30 THEN 1 ELSE 0 END) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) s FROM (SELECT *, o_orderdate - lag(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) gap FROM orders)) GROUP BY 1,2)
-- funnel
SELECT count(a), count(CASE WHEN b>a THEN 1 END), count(CASE WHEN c>b AND b>a THEN 1 END) FROM (SELECT l_orderkey, min(CASE WHEN l_shipmode='AIR' THEN l_shipdate END) a, min(CASE WHEN l_shipmode='RAIL' THEN l_shipdate END) b, min(CASE WHEN l_shipmode='SHIP' THEN l_shipdate END) c FROM lineitem GROUP BY 1)
-- histogram
SELECT floor(l_extendedprice/5000)*5000 b, count(*) FROM lineitem GROUP BY 1 ORDER BY 1
-- percentiles
SELECT l_shipmode, round(percentile(l_extendedprice,0.5),2), round(percentile(l_extendedprice,0.9),2) FROM lineitem GROUP BY 1 ORDER BY 1
-- duckdb
SELECT l_shipmode, round(quantile_cont(l_extendedprice::double,0.5),2), round(quantile_cont(l_extendedprice::double,0.9),2) FROM lineitem GROUP BY 1 ORDER BY 1
-- pivot_modes
SELECT * FROM (SELECT year(l_shipdate) y, l_shipmode, l_quantity FROM lineitem) PIVOT (sum(l_quantity) FOR l_shipmode IN ('AIR','RAIL','SHIP','MAIL','FOB','TRUCK')) ORDER BY y
-- string_agg
SELECT max(s), sum(length(s)) FROM (SELECT concat_ws(',', sort_array(collect_set(l_shipmode))) s FROM lineitem GROUP BY l_orderkey)
-- duckdb
SELECT max(s), sum(length(s)) FROM (SELECT array_to_string(list_sort(list(DISTINCT l_shipmode)), ',') s FROM lineitem GROUP BY l_orderkey)
-- latest_by_key
SELECT count(*), max(o_comment), sum(o_totalprice), max(o_clerk) FROM (SELECT *, row_number() OVER (PARTITION BY o_custkey ORDER BY o_orderdate DESC, o_orderkey) r FROM orders) WHERE r=1
-- clean_phones
SELECT count(DISTINCT regexp_replace(c_phone,'[^0-9]','')), max(upper(trim(c_address))), max(coalesce(nullif(trim(c_comment),''),'n/a')) FROM customer
-- duckdb
SELECT count(DISTINCT regexp_replace(c_phone,'[^0-9]','','g')), max(upper(trim(c_address))), max(coalesce(nullif(trim(c_comment),''),'n/a')) FROM customer
-- word_count
SELECT w, count(*) n FROM (SELECT explode(split(lower(o_comment),' ')) w FROM orders) WHERE length(w)>3 GROUP BY w ORDER BY n DESC, w LIMIT 10
-- duckdb
SELECT w, count(*) n FROM (SELECT unnest(string_split(lower(o_comment),' ')) w FROM orders) WHERE length(w)>3 GROUP BY w ORDER BY n DESC, w LIMIT 10
-- json_trip
SELECT sum(j.k), max(j.c) FROM (SELECT from_json(to_json(named_struct('k',o_orderkey,'c',o_clerk,'d',o_orderdate)),'k bigint, c string, d date') j FROM orders)
-- duckdb
SELECT sum(j.k), max(j.c) FROM (SELECT from_json(to_json({'k':o_orderkey,'c':o_clerk,'d':o_orderdate}),'{"k":"bigint","c":"varchar","d":"date"}') j FROM orders)
-- table_diff
SELECT count(*) FROM (SELECT * FROM orders EXCEPT ALL SELECT * FROM orders WHERE o_orderkey%100<>0)
-- exists_or
SELECT count(*) FROM customer c WHERE c_acctbal>9000 OR EXISTS (SELECT 1 FROM orders WHERE o_custkey=c_custkey AND o_totalprice>400000)
-- random_rows
SELECT count(l_comment) FROM (SELECT * FROM lineitem ORDER BY rand() LIMIT 1000)
-- duckdb
SELECT count(l_comment) FROM (SELECT * FROM lineitem ORDER BY random() LIMIT 1000)
-- distinct_nested
SELECT count(*) FROM (SELECT DISTINCT array(l_suppkey%100,l_linenumber), named_struct('m',l_shipmode,'f',l_returnflag) FROM lineitem)
-- duckdb
SELECT count(*) FROM (SELECT DISTINCT [l_suppkey%100,l_linenumber], {'m':l_shipmode,'f':l_returnflag} FROM lineitem)
-- top_joined
SELECT * FROM lineitem JOIN orders ON l_orderkey=o_orderkey JOIN customer ON c_custkey=o_custkey ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 10
-- wide_join
SELECT count(*) FROM (SELECT CAST(o_custkey AS DECIMAL(38,0)) k FROM orders) JOIN (SELECT CAST(c_custkey AS DECIMAL(38,0)) k FROM customer) USING (k)
-- null_counts
SELECT sum(CASE WHEN l_comment IS NULL THEN 1 ELSE 0 END), sum(CAST(l_shipdate IS NULL AS INT)), sum(CASE WHEN l_tax IS NULL THEN 1 ELSE 0 END), sum(CASE WHEN l_shipmode IS NULL OR l_shipmode='' THEN 1 ELSE 0 END) FROM lineitem
-- zscore
SELECT count(*) FROM (SELECT (o_totalprice-avg(o_totalprice) OVER (PARTITION BY o_clerk))/stddev(o_totalprice) OVER (PARTITION BY o_clerk) z FROM orders) WHERE abs(z)>2
-- top_per_group
SELECT n_name,c_name,s FROM (SELECT n_name,c_name,sum(o_totalprice) s, rank() OVER (PARTITION BY n_name ORDER BY sum(o_totalprice) DESC) r FROM orders JOIN customer ON o_custkey=c_custkey JOIN nation ON c_nationkey=n_nationkey GROUP BY 1,2) WHERE r<=3 ORDER BY 1,3
-- paging
SELECT * FROM orders ORDER BY o_totalprice, o_orderkey LIMIT 20 OFFSET 100000
-- union_all
SELECT k, count(*), sum(v) FROM (SELECT 'o' k, o_totalprice v FROM orders UNION ALL SELECT 'l', l_extendedprice FROM lineitem UNION ALL SELECT 'p', ps_supplycost FROM partsupp) GROUP BY k ORDER BY k
-- distinct_limit
SELECT count(*) FROM (SELECT DISTINCT l_partkey FROM lineitem LIMIT 10)
-- unused_left
SELECT sum(l_quantity) FROM lineitem LEFT JOIN (SELECT o_orderkey, max(o_totalprice) m FROM orders GROUP BY 1) ON l_orderkey=o_orderkey
-- top_parts
SELECT p_name, count(*) n, sum(l_quantity) s FROM lineitem JOIN part ON l_partkey=p_partkey GROUP BY 1 ORDER BY s DESC, 1 LIMIT 10
