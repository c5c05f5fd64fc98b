-- Aggregation: the shapes of keys, the numbers of groups, and the kinds of state.
-- few_groups
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), max(l_discount), count(*) FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2
-- clustered_keys
SELECT count(*) FROM (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 290)
-- random_keys
SELECT max(s), min(c) FROM (SELECT sum(l_extendedprice) s, count(*) c FROM lineitem GROUP BY l_partkey)
-- sparse_keys
SELECT max(s), min(c) FROM (SELECT sum(l_quantity) s, count(*) c FROM lineitem GROUP BY l_partkey * 7919000011 + l_suppkey)
-- unique_keys
SELECT max(s), count(*) FROM (SELECT sum(l_extendedprice) s FROM lineitem GROUP BY l_partkey, l_shipdate)
-- two_keys
SELECT max(c), max(s), max(d) FROM (SELECT count(*) c, sum(l_extendedprice) s, max(l_shipdate) d FROM lineitem GROUP BY l_partkey, year(l_shipdate))
-- long_string_keys
SELECT l_comment, count(*) c FROM lineitem GROUP BY 1 ORDER BY c DESC, 1 LIMIT 3
-- mixed_keys
SELECT o_clerk, o_orderdate, o_orderpriority, count(*) c FROM orders GROUP BY 1, 2, 3 ORDER BY c DESC, 1, 2, 3 LIMIT 3
-- null_keys
SELECT count(*), max(s) FROM (SELECT sum(nullif(l_linenumber, 2)) s FROM lineitem GROUP BY nullif(l_suppkey % 1000, 7), nullif(l_shipmode, 'AIR'))
-- double_keys
SELECT count(*), max(c) FROM (SELECT count(*) c FROM lineitem GROUP BY CAST(l_extendedprice AS DOUBLE))
-- struct_keys
SELECT count(*), max(c) FROM (SELECT count(*) c FROM lineitem GROUP BY named_struct('a', l_suppkey, 'b', l_shipmode))
-- duckdb
SELECT count(*), max(c) FROM (SELECT count(*) c FROM lineitem GROUP BY {'a': l_suppkey, 'b': l_shipmode})
-- array_keys
SELECT count(*), max(c) FROM (SELECT count(*) c FROM orders GROUP BY array(o_custkey % 1000, o_orderkey % 50))
-- duckdb
SELECT count(*), max(c) FROM (SELECT count(*) c FROM orders GROUP BY [o_custkey % 1000, o_orderkey % 50])
-- distinct_wide_rows
SELECT count(*) FROM (SELECT DISTINCT l_partkey, l_suppkey, l_quantity, l_shipdate, l_shipmode, l_shipinstruct, l_comment FROM lineitem WHERE l_linenumber < 3)
-- first_of_each
SELECT count(*), count(c), count(p), count(k), count(d) FROM (SELECT first(o_comment) c, first(o_totalprice) p, first(o_clerk) k, first(o_orderdate) d FROM orders GROUP BY o_custkey, o_orderpriority)
-- latest_of_each
SELECT max(c), sum(p) FROM (SELECT max_by(o_comment, o_orderkey) c, max_by(o_totalprice, o_orderkey) p FROM orders GROUP BY o_custkey)
-- string_extremes
SELECT max(a), min(b) FROM (SELECT min(l_comment) a, max(l_shipmode) b FROM lineitem GROUP BY l_suppkey)
-- count_distinct
SELECT count(DISTINCT l_partkey), count(DISTINCT l_orderkey), count(DISTINCT l_shipdate) FROM lineitem
-- count_distinct_strings
SELECT count(DISTINCT o_comment) FROM orders
-- distinct_by_key
SELECT sum(n), sum(s) FROM (SELECT count(DISTINCT l_shipmode) n, sum(l_extendedprice) s FROM lineitem GROUP BY l_partkey)
-- several_distincts
SELECT sum(a), sum(b), sum(c) FROM (SELECT count(DISTINCT l_partkey) a, count(DISTINCT l_suppkey) b, count(*) c FROM lineitem GROUP BY l_shipdate)
-- wide_sums
SELECT sum(a), max(b) FROM (SELECT sum(CAST(l_extendedprice AS DECIMAL(28, 4))) a, max(CAST(l_quantity AS DECIMAL(30, 2))) b FROM lineitem GROUP BY l_suppkey)
-- averages
SELECT round(sum(a), -1), round(sum(b)) FROM (SELECT avg(l_extendedprice) a, avg(l_linenumber) b FROM lineitem GROUP BY l_orderkey)
-- statistics
SELECT round(sum(a)), round(sum(b), 3) FROM (SELECT stddev(l_partkey) a, corr(l_partkey, l_suppkey) b FROM lineitem GROUP BY l_shipmode)
-- median_of_all
SELECT median(l_partkey), median(CAST(l_extendedprice AS DOUBLE)) FROM lineitem
-- medians
SELECT sum(m) FROM (SELECT median(l_partkey) m FROM lineitem GROUP BY l_suppkey)
-- modes
SELECT count(m) FROM (SELECT mode(l_shipmode) m FROM lineitem GROUP BY l_suppkey)
-- mode_of_all
SELECT mode(l_linenumber), sign(mode(l_partkey)) FROM lineitem
-- sketches
SELECT count(n) FROM (SELECT approx_count_distinct(l_partkey) n FROM lineitem GROUP BY l_suppkey)
-- lists
SELECT sum(size(a)) FROM (SELECT collect_list(l_suppkey) a FROM lineitem GROUP BY l_partkey)
-- duckdb
SELECT sum(len(a)) FROM (SELECT list(l_suppkey) a FROM lineitem GROUP BY l_partkey)
-- sets
SELECT sum(size(a)) FROM (SELECT collect_set(l_shipmode) a FROM lineitem GROUP BY l_partkey)
-- duckdb
SELECT sum(len(a)) FROM (SELECT list(DISTINCT l_shipmode) a FROM lineitem GROUP BY l_partkey)
-- joined_text
SELECT sum(length(a)) FROM (SELECT listagg(o_clerk, ',') WITHIN GROUP (ORDER BY o_orderdate) a FROM orders GROUP BY o_custkey)
-- duckdb
SELECT sum(length(a)) FROM (SELECT string_agg(o_clerk, ',' ORDER BY o_orderdate) a FROM orders GROUP BY o_custkey)
-- cube
SELECT count(*), sum(s) FROM (SELECT sum(l_quantity) s FROM lineitem GROUP BY CUBE (l_suppkey, l_shipmode, l_returnflag))
-- rollup_of_distinct
SELECT count(*), sum(s) FROM (SELECT count(DISTINCT o_custkey) s FROM orders GROUP BY ROLLUP (o_orderpriority, o_orderstatus))
-- pivot
SELECT count(*), max(q1 + q2 + q3 + q4 + q5 + q6 + q7 + q8 + q9 + q10 + q11 + q12 + q13 + q14 + q15 + q16 + q17 + q18 + q19 + q20 + q21 + q22 + q23 + q24 + q25 + q26 + q27 + q28 + q29 + q30 + q31 + q32 + q33 + q34 + q35 + q36 + q37 + q38 + q39 + q40 + q41 + q42 + q43 + q44 + q45 + q46 + q47 + q48 + q49 + q50) FROM (SELECT * FROM (SELECT l_suppkey % 100 k, CAST(l_quantity AS INT) q, l_linenumber n FROM lineitem) PIVOT (sum(n) FOR q IN (1 AS q1, 2 AS q2, 3 AS q3, 4 AS q4, 5 AS q5, 6 AS q6, 7 AS q7, 8 AS q8, 9 AS q9, 10 AS q10, 11 AS q11, 12 AS q12, 13 AS q13, 14 AS q14, 15 AS q15, 16 AS q16, 17 AS q17, 18 AS q18, 19 AS q19, 20 AS q20, 21 AS q21, 22 AS q22, 23 AS q23, 24 AS q24, 25 AS q25, 26 AS q26, 27 AS q27, 28 AS q28, 29 AS q29, 30 AS q30, 31 AS q31, 32 AS q32, 33 AS q33, 34 AS q34, 35 AS q35, 36 AS q36, 37 AS q37, 38 AS q38, 39 AS q39, 40 AS q40, 41 AS q41, 42 AS q42, 43 AS q43, 44 AS q44, 45 AS q45, 46 AS q46, 47 AS q47, 48 AS q48, 49 AS q49, 50 AS q50)))
-- cyclic_keys
SELECT count(*), max(c) FROM (SELECT count(*) c FROM range(10000000) t(id) GROUP BY concat('user', id % 100000))
-- visitors_by_page
SELECT l_shipinstruct, l_shipmode, count(DISTINCT l_orderkey) u, count(*), sum(l_tax) FROM lineitem GROUP BY 1, 2 ORDER BY u DESC, 1, 2 LIMIT 3
-- top_pairs
SELECT l_partkey, l_comment, count(*) c FROM lineitem WHERE l_linenumber < 3 GROUP BY 1, 2 ORDER BY c DESC, 1, 2 LIMIT 3
-- derived_keys
SELECT l_partkey, l_partkey - 1, l_partkey - 2, count(*) c FROM lineitem GROUP BY 1, 2, 3 ORDER BY c DESC, 1 LIMIT 3
-- skewed_keys
SELECT count(*), max(s) FROM (SELECT sum(l_quantity) s FROM lineitem GROUP BY CAST(floor(2000000000 / (1 + l_partkey * l_suppkey % 1000003)) AS BIGINT))
-- many_sums
SELECT sum(l_suppkey), sum(l_suppkey + 1), sum(l_suppkey + 2), sum(l_suppkey + 3), sum(l_suppkey + 4), sum(l_suppkey + 5), sum(l_suppkey + 6), sum(l_suppkey + 7) FROM lineitem
-- percentiles_of_few
SELECT l_returnflag, median(CAST(l_extendedprice AS DOUBLE)), percentile_cont(0.9) WITHIN GROUP (ORDER BY l_partkey) FROM lineitem GROUP BY 1 ORDER BY 1
-- long_rollup
SELECT count(*), sum(s) FROM (SELECT sum(o_totalprice) s FROM orders GROUP BY ROLLUP (o_orderstatus, o_orderpriority, o_clerk, year(o_orderdate), month(o_orderdate)))
-- grouping_sets
SELECT count(*), sum(s) FROM (SELECT sum(l_quantity) s FROM lineitem GROUP BY GROUPING SETS ((l_partkey), (l_shipdate, l_shipmode), (l_suppkey, l_returnflag)))
-- double_sums
SELECT l_returnflag, round(sum(CAST(l_tax AS DOUBLE))), round(avg(CAST(l_quantity AS DOUBLE)), 4), max(CAST(l_extendedprice AS DOUBLE)) FROM lineitem GROUP BY 1 ORDER BY 1
-- text_bounds
SELECT min(l_comment), max(l_comment), max(l_shipinstruct), min(l_shipmode) FROM lineitem
-- wide_decimal_keys
SELECT count(*), max(c) FROM (SELECT count(*) c FROM lineitem GROUP BY CAST(l_quantity AS DECIMAL(30, 2)) * l_linenumber)
