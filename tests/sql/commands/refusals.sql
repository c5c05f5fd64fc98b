-- setup
CREATE TABLE t (a INT, s STRUCT<x: INT>, y INT, m STRING) USING parquet PARTITIONED BY (y, m);
INSERT INTO t VALUES (1, named_struct('x', 2), 2026, 'jan');
CREATE TEMPORARY VIEW first AS SELECT 1 AS n;
CREATE TEMPORARY VIEW second AS SELECT 2 AS n;

-- case: a temporary view is not renamed over another
ALTER VIEW first RENAME TO second;
--! TABLE_OR_VIEW_ALREADY_EXISTS

-- case: a renamed temporary view is found under its new name only
ALTER VIEW first RENAME TO third;
SELECT * FROM third;
--> 1
SELECT * FROM first;
--! TABLE_OR_VIEW_NOT_FOUND

-- case: a temporary view has no database
CREATE TEMPORARY VIEW default.fourth AS SELECT 4;
--! TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS

-- case: a temporary view has no properties
ALTER VIEW second SET TBLPROPERTIES (k = 'v');
--! EXPECT_PERMANENT_VIEW_NOT_TEMP

-- case: a temporary view has no CREATE statement to show
SHOW CREATE TABLE second;
--! EXPECT_PERMANENT_VIEW_NOT_TEMP

-- case: a data source table has no SerDe to set
ALTER TABLE t SET SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
--! UNSUPPORTED_FEATURE.ALTER_TABLE_SERDE_FOR_DATASOURCE_TABLE

-- case: a partition column is given once
INSERT INTO t PARTITION (y = 1, y = 2, m = 'a') VALUES (1, NULL);
--! DUPLICATE_KEY

-- case: DESCRIBE of a column takes no partition
DESCRIBE t PARTITION (y = 2026, m = 'jan') a;
--! UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_PARTITION

-- case: DESCRIBE FUNCTION refuses an unknown function
DESCRIBE FUNCTION nothing;
--! UNRESOLVED_ROUTINE

-- case: SET CATALOG refuses an unknown catalog
SET CATALOG nowhere;
--! CATALOG_NOT_FOUND

-- case: the refused statements changed nothing
SELECT * FROM t;
--> 1	{"x":2}	2026	jan
SHOW PARTITIONS t;
--> y=2026/m=jan
