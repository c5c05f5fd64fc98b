CREATE TABLE t (a INT COMMENT 'first', p STRING, b VARCHAR(5), c STRUCT<x: INT>) USING parquet PARTITIONED BY (p)
COMMENT 'about' TBLPROPERTIES (k = 'v');
DESCRIBE t;
--> a                   	int                 	first               
--> b                   	varchar(5)          	                    
--> c                   	struct<x:int>       	                    
--> p                   	string              	                    
--> # Partition Information	                    	                    
--> # col_name          	data_type           	comment             
--> p                   	string              	                    
DESCRIBE t a;
--> col_name	a
--> data_type	int
--> comment	first
SHOW COLUMNS IN t;
--> a
--> b
--> c
--> p
SHOW TBLPROPERTIES t;
--> k	v
SHOW TBLPROPERTIES t ('nothing');
--> nothing	Table spark_catalog.default.t does not have property: nothing
CREATE TABLE T (a INT) USING parquet;
--! TABLE_OR_VIEW_ALREADY_EXISTS
CREATE TABLE IF NOT EXISTS t (z INT) USING parquet;
CREATE TABLE copy LIKE t;
DESCRIBE copy;
--> a                   	int                 	first               
--> b                   	varchar(5)          	                    
--> c                   	struct<x:int>       	                    
--> p                   	string              	                    
--> # Partition Information	                    	                    
--> # col_name          	data_type           	comment             
--> p                   	string              	                    
CREATE TABLE bad (a INT, A INT) USING parquet;
--! COLUMN_ALREADY_EXISTS
CREATE TABLE bad (a INT, p ARRAY<INT>) USING parquet PARTITIONED BY (p);
--! INVALID_PARTITION_COLUMN_DATA_TYPE
CREATE TABLE bad (a INT) USING parquet CLUSTERED BY (z) INTO 2 BUCKETS;
--! COLUMN_NOT_DEFINED_IN_TABLE
CREATE TABLE bad USING parquet;
--! UNABLE_TO_INFER_SCHEMA
CREATE TABLE bad USING parquet PARTITIONED BY (a) AS SELECT 1 AS a;
--! ALL_PARTITION_COLUMNS_NOT_ALLOWED
CREATE TABLE bad USING parquet PARTITIONED BY (z) AS SELECT 1 AS a;
--! COLUMN_NOT_DEFINED_IN_TABLE
CREATE TABLE bad USING parquet AS SELECT 1 AS a, 2 AS a;
--! COLUMN_ALREADY_EXISTS
CREATE TABLE nowhere.bad (a INT) USING parquet;
--! SCHEMA_NOT_FOUND
CREATE TABLE bad USING parquet AS SELECT 1 / (id - 2) AS a FROM range(4);
--! DIVIDE_BY_ZERO
SHOW TABLES;
--> copy
--> t
CREATE TABLE made USING parquet PARTITIONED BY (p) AS SELECT id % 2 AS p, id, 'x' AS s FROM range(3);
SELECT * FROM made;
--> 0	x	0
--> 1	x	1
--> 2	x	0
SHOW PARTITIONS made;
--> p=0
--> p=1
CREATE TABLE IF NOT EXISTS made USING parquet AS SELECT 1 AS other;
CREATE TABLE nothing STORED AS PARQUET AS SELECT a AS renamed, a + 1 AS more, b FROM t;
DESCRIBE nothing;
--> renamed             	int                 	first               
--> more                	int                 	                    
--> b                   	varchar(5)          	                    
SELECT count(*) FROM nothing;
--> 0
DROP TABLE made;
DROP TABLE made;
--! TABLE_OR_VIEW_NOT_FOUND
DROP TABLE IF EXISTS made;
CREATE TABLE made (id INT) USING parquet;
SELECT count(*) FROM made;
--> 0
