-- setup
CREATE TABLE t (id INT, s STRING COMMENT 'x', d DATE, m DECIMAL(8,2), at TIMESTAMP, n TIMESTAMP_NTZ, b BOOLEAN, f DOUBLE, raw BINARY, c CHAR(3), list ARRAY<INT>) USING parquet;
INSERT INTO t VALUES (1, 'ab', DATE'2020-01-01', 1.5, TIMESTAMP'2020-01-01 01:02:03.5', TIMESTAMP_NTZ'2020-01-01 01:02:03', true, 1.5, x'0102', 'a', array(1)), (2, '北京市', NULL, 2.5, NULL, NULL, false, 2, NULL, NULL, NULL);
ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS ID, s, d, m;
ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS at, n, b, f, raw;
ANALYZE TABLE t COMPUTE STATISTICS NOSCAN;

-- case: statistics of an INT column
DESCRIBE EXTENDED t id;
--> col_name	id
--> data_type	int
--> comment	NULL
--> min	1
--> max	2
--> num_nulls	0
--> distinct_count	2
--> avg_col_len	4
--> max_col_len	4
--> histogram	NULL

-- case: statistics of a STRING column count characters and have no bounds
DESCRIBE EXTENDED t s;
--> col_name	s
--> data_type	string
--> comment	x
--> min	NULL
--> max	NULL
--> num_nulls	0
--> distinct_count	2
--> avg_col_len	3
--> max_col_len	3
--> histogram	NULL

-- case: statistics of a DATE column count its NULLs
DESCRIBE EXTENDED t d;
--> col_name	d
--> data_type	date
--> comment	NULL
--> min	2020-01-01
--> max	2020-01-01
--> num_nulls	1
--> distinct_count	1
--> avg_col_len	4
--> max_col_len	4
--> histogram	NULL

-- case: statistics of a DECIMAL column keep its scale
DESCRIBE EXTENDED t m;
--> col_name	m
--> data_type	decimal(8,2)
--> comment	NULL
--> min	1.50
--> max	2.50
--> num_nulls	0
--> distinct_count	2
--> avg_col_len	8
--> max_col_len	8
--> histogram	NULL

-- case: statistics of a TIMESTAMP_NTZ column
DESCRIBE EXTENDED t n;
--> col_name	n
--> data_type	timestamp_ntz
--> comment	NULL
--> min	2020-01-01 01:02:03.000000
--> max	2020-01-01 01:02:03.000000
--> num_nulls	1
--> distinct_count	1
--> avg_col_len	8
--> max_col_len	8
--> histogram	NULL

-- case: statistics of a BOOLEAN column
DESCRIBE EXTENDED t b;
--> col_name	b
--> data_type	boolean
--> comment	NULL
--> min	false
--> max	true
--> num_nulls	0
--> distinct_count	2
--> avg_col_len	1
--> max_col_len	1
--> histogram	NULL

-- case: statistics of a BINARY column have no bounds
DESCRIBE EXTENDED t raw;
--> col_name	raw
--> data_type	binary
--> comment	NULL
--> min	NULL
--> max	NULL
--> num_nulls	1
--> distinct_count	1
--> avg_col_len	2
--> max_col_len	2
--> histogram	NULL

-- case: the bounds of a TIMESTAMP column are shown in the session's zone
SET TIME ZONE 'America/St_Johns';
--> spark.sql.session.timeZone	America/St_Johns
DESCRIBE EXTENDED t at;
--> col_name	at
--> data_type	timestamp
--> comment	NULL
--> min	2019-12-31 21:32:03.500000 -0330
--> max	2019-12-31 21:32:03.500000 -0330
--> num_nulls	1
--> distinct_count	1
--> avg_col_len	8
--> max_col_len	8
--> histogram	NULL

-- case: statistics are not shown as table properties
SHOW TBLPROPERTIES t;

-- case: FOR ALL COLUMNS refuses a table with an array
ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS;
--! UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE

-- case: FOR COLUMNS refuses an unknown column
ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS nope;
--! COLUMN_NOT_FOUND

-- case: an insert clears the statistics
INSERT INTO t SELECT * FROM t;
DESCRIBE EXTENDED t id;
--> col_name	id
--> data_type	int
--> comment	NULL
--> min	NULL
--> max	NULL
--> num_nulls	NULL
--> distinct_count	NULL
--> avg_col_len	NULL
--> max_col_len	NULL
--> histogram	NULL

-- case: a view cannot be analyzed
CREATE VIEW v AS SELECT 1 AS a;
ANALYZE TABLE v COMPUTE STATISTICS;
--! UNSUPPORTED_FEATURE.ANALYZE_VIEW

-- case: a temporary view cannot be analyzed
CREATE TEMPORARY VIEW w AS SELECT 1 AS a;
ANALYZE TABLE w COMPUTE STATISTICS;
--! EXPECT_PERMANENT_VIEW_NOT_TEMP

-- case: ANALYZE TABLES refuses an unknown database
ANALYZE TABLES IN nowhere COMPUTE STATISTICS;
--! SCHEMA_NOT_FOUND

-- case: SET SERDE changes how existing files are read
CREATE TABLE lines (a STRING, b STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
INSERT INTO lines VALUES ('"x', 'y"');
ALTER TABLE lines SET SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
SELECT * FROM lines;
--> x,y	NULL

-- case: DESCRIBE lists the defaults of columns
CREATE TABLE defaults (a INT, b STRING DEFAULT 'none') USING parquet;
DESCRIBE defaults;
--> a                   	int                 	                    
--> b                   	string              	                    
-->                     	                    	                    
--> # Column Default Values	                    	                    
--> b                   	string              	'none'              
