-- Writing files, and reading them back.
-- parquet_copy
CREATE TABLE t USING parquet AS SELECT * FROM orders; SELECT count(*), max(o_comment) FROM t
-- duckdb
COPY orders TO 't.parquet'; SELECT count(*), max(o_comment) FROM 't.parquet'
-- parquet_numbers
CREATE TABLE t USING parquet AS SELECT l_orderkey, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_shipdate FROM lineitem; SELECT sum(l_suppkey) FROM t
-- duckdb
COPY (SELECT l_orderkey, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_shipdate FROM lineitem) TO 't.parquet'; SELECT sum(l_suppkey) FROM 't.parquet'
-- parquet_nulls
CREATE TABLE t USING parquet AS SELECT nullif(o_custkey % 5, 0) a, CASE WHEN o_orderkey % 3 > 0 THEN o_clerk END b, CASE WHEN o_custkey % 9 = 0 THEN o_totalprice END c, o_custkey % 2 = 0 d FROM orders; SELECT sum(a), count(b), sum(c) FROM t
-- duckdb
COPY (SELECT nullif(o_custkey % 5, 0) a, CASE WHEN o_orderkey % 3 > 0 THEN o_clerk END b, CASE WHEN o_custkey % 9 = 0 THEN o_totalprice END c, o_custkey % 2 = 0 d FROM orders) TO 't.parquet'; SELECT sum(a), count(b), sum(c) FROM 't.parquet'
-- parquet_times_and_doubles
CREATE TABLE t USING parquet AS SELECT timestamp_seconds(o_orderkey * 200) a, o_custkey / 7 b, CAST(o_totalprice AS DECIMAL(38, 10)) c FROM orders; SELECT max(year(a)), sum(c) FROM t
-- duckdb
COPY (SELECT make_timestamp(o_orderkey * 200000000) a, o_custkey / 7 b, CAST(o_totalprice AS DECIMAL(38, 10)) c FROM orders) TO 't.parquet'; SELECT max(year(a)), sum(c) FROM 't.parquet'
-- parquet_nested
CREATE TABLE t USING parquet AS SELECT array(o_orderkey, o_custkey, 1) a, map(o_orderstatus, o_totalprice, 'x', 1) m, named_struct('d', o_orderdate, 'p', array(o_orderpriority)) s FROM orders; SELECT sum(a[1]) FROM t
-- duckdb
COPY (SELECT [o_orderkey, o_custkey, 1] a, MAP {o_orderstatus: o_totalprice, 'x': 1} m, {'d': o_orderdate, 'p': [o_orderpriority]} s FROM orders) TO 't.parquet'; SELECT sum(a[2]) FROM 't.parquet'
-- parquet_zstd
CREATE TABLE t USING parquet OPTIONS (compression 'zstd') AS SELECT * FROM orders; SELECT sum(o_custkey) FROM t
-- duckdb
COPY orders TO 't.parquet' (COMPRESSION zstd); SELECT sum(o_custkey) FROM 't.parquet'
-- parquet_gzip
CREATE TABLE t USING parquet OPTIONS (compression 'gzip') AS SELECT * FROM customer; SELECT sum(c_custkey) FROM t
-- duckdb
COPY customer TO 't.parquet' (COMPRESSION gzip); SELECT sum(c_custkey) FROM 't.parquet'
-- parquet_80_partitions
CREATE TABLE t USING parquet PARTITIONED BY (y, m) AS SELECT *, year(o_orderdate) y, month(o_orderdate) m FROM orders; SELECT sum(o_custkey) FROM t
-- duckdb
COPY (SELECT *, year(o_orderdate) y, month(o_orderdate) m FROM orders) TO 't' (FORMAT parquet, PARTITION_BY (y, m)); SELECT sum(o_custkey) FROM 't/*/*/*.parquet'
-- parquet_2400_partitions
CREATE TABLE t USING parquet PARTITIONED BY (o_orderdate) AS SELECT * FROM orders; SELECT sum(o_custkey) FROM t
-- duckdb
COPY orders TO 't' (FORMAT parquet, PARTITION_BY (o_orderdate)); SELECT sum(o_custkey) FROM 't/*/*.parquet'
-- parquet_sorted
CREATE TABLE t USING parquet AS SELECT * FROM orders ORDER BY o_custkey; SELECT sum(o_orderkey) FROM t WHERE o_custkey = 1000
-- duckdb
COPY (SELECT * FROM orders ORDER BY o_custkey) TO 't.parquet'; SELECT sum(o_orderkey) FROM 't.parquet' WHERE o_custkey = 1000
-- parquet_one_file
CREATE TABLE t USING parquet AS SELECT /*+ COALESCE(1) */ * FROM orders; SELECT sum(o_custkey) FROM t
-- duckdb
COPY orders TO 't.parquet'; SELECT sum(o_custkey) FROM 't.parquet'
-- DuckDB writes no ORC or Avro, and no Hive text, so these stand beside its Parquet and its CSV.
-- orc_copy
CREATE TABLE t USING orc AS SELECT * FROM orders; SELECT sum(o_custkey), max(o_comment) FROM t
-- duckdb
COPY orders TO 't.parquet' (COMPRESSION zstd); SELECT sum(o_custkey), max(o_comment) FROM 't.parquet'
-- avro_copy
CREATE TABLE t USING avro AS SELECT * FROM orders; SELECT sum(o_custkey), max(o_comment) FROM t
-- duckdb
COPY orders TO 't.parquet'; SELECT sum(o_custkey), max(o_comment) FROM 't.parquet'
-- hive_text_copy
CREATE TABLE t STORED AS TEXTFILE AS SELECT * FROM orders; SELECT sum(o_custkey), max(o_comment) FROM t
-- duckdb
COPY orders TO 't.csv'; SELECT sum(o_custkey), max(o_comment) FROM 't.csv'
