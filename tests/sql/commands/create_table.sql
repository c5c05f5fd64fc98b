-- setup
CREATE TABLE t (a INT COMMENT 'first', p STRING, b VARCHAR(5), c STRUCT<x: INT>) USING parquet PARTITIONED BY (p)
COMMENT 'about' TBLPROPERTIES (k = 'v');

-- case: DESCRIBE lists partition columns last and again on their own
DESCRIBE t;
--> a                   	int                 	first               
--> b                   	varchar(5)          	                    
--> c                   	struct<x:int>       	                    
--> p                   	string              	                    
--> # Partition Information	                    	                    
--> # col_name          	data_type           	comment             
--> p                   	string              	                    

-- case: DESCRIBE of one column shows its type and comment
DESCRIBE t a;
--> col_name	a
--> data_type	int
--> comment	first

-- case: SHOW COLUMNS lists partition columns last
SHOW COLUMNS IN t;
--> a
--> b
--> c
--> p

-- case: SHOW TBLPROPERTIES lists the given properties
SHOW TBLPROPERTIES t;
--> k	v

-- case: SHOW TBLPROPERTIES says that a property is missing
SHOW TBLPROPERTIES t ('nothing');
--> nothing	Table spark_catalog.default.t does not have property: nothing

-- case: a name that differs only in case is taken
CREATE TABLE T (a INT) USING parquet;
--! TABLE_OR_VIEW_ALREADY_EXISTS

-- case: IF NOT EXISTS keeps the table and LIKE copies its definition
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

-- case: two columns may not differ only in case
CREATE TABLE bad (a INT, A INT) USING parquet;
--! COLUMN_ALREADY_EXISTS

-- case: an array cannot be a partition column
CREATE TABLE bad (a INT, p ARRAY<INT>) USING parquet PARTITIONED BY (p);
--! INVALID_PARTITION_COLUMN_DATA_TYPE

-- case: a bucket column must exist
CREATE TABLE bad (a INT) USING parquet CLUSTERED BY (z) INTO 2 BUCKETS;
--! COLUMN_NOT_DEFINED_IN_TABLE

-- case: a table with no columns and no files has no schema
CREATE TABLE bad USING parquet;
--! UNABLE_TO_INFER_SCHEMA

-- case: not every column may be a partition column
CREATE TABLE bad USING parquet PARTITIONED BY (a) AS SELECT 1 AS a;
--! ALL_PARTITION_COLUMNS_NOT_ALLOWED

-- case: a partition column must be in the query
CREATE TABLE bad USING parquet PARTITIONED BY (z) AS SELECT 1 AS a;
--! COLUMN_NOT_DEFINED_IN_TABLE

-- case: AS SELECT refuses duplicate column names
CREATE TABLE bad USING parquet AS SELECT 1 AS a, 2 AS a;
--! COLUMN_ALREADY_EXISTS

-- case: the database must exist
CREATE TABLE nowhere.bad (a INT) USING parquet;
--! SCHEMA_NOT_FOUND

-- case: a failed CREATE leaves no table behind
CREATE TABLE bad USING parquet AS SELECT 1 / (id - 2) AS a FROM range(4);
--! DIVIDE_BY_ZERO
SHOW TABLES;
--> copy
--> t

-- case: AS SELECT moves partition columns last and registers partitions
CREATE TABLE made USING parquet PARTITIONED BY (p) AS SELECT id % 2 AS p, id, 'x' AS s FROM range(3);
SELECT * FROM made;
--> 0	x	0
--> 1	x	1
--> 2	x	0
SHOW PARTITIONS made;
--> p=0
--> p=1

-- case: IF NOT EXISTS AS SELECT accepts an existing table
CREATE TABLE IF NOT EXISTS made USING parquet AS SELECT 1 AS other;

-- case: AS SELECT of no rows keeps comments and VARCHAR
CREATE TABLE nothing STORED AS PARQUET AS SELECT a AS renamed, a + 1 AS more, b FROM t;
DESCRIBE nothing;
--> renamed             	int                 	first               
--> more                	int                 	                    
--> b                   	varchar(5)          	                    
SELECT count(*) FROM nothing;
--> 0

-- case: dropping a missing table fails unless IF EXISTS is given
DROP TABLE made;
DROP TABLE made;
--! TABLE_OR_VIEW_NOT_FOUND
DROP TABLE IF EXISTS made;

-- case: a table that is created again has none of its old rows
CREATE TABLE made (id INT) USING parquet;
SELECT count(*) FROM made;
--> 0
