-- Spark has materialized views only in pipelines, so these answers follow docs/materialized-views.md.

-- setup
CREATE TABLE sales (shop INT, n INT, day INT) USING parquet PARTITIONED BY (day);
INSERT INTO sales VALUES (1, 10, 1), (2, 20, 1), (1, 5, 2);
CREATE MATERIALIZED VIEW daily PARTITIONED BY (day) COMMENT 'by day' TBLPROPERTIES (team = 'a')
AS SELECT day, sum(n) AS total FROM sales GROUP BY day;
CREATE VIEW plain AS SELECT total FROM daily;

-- case: it holds the rows of its query with partition columns last
TABLE daily;
--> 30	1
--> 5	2

-- case: it keeps its rows until it is refreshed
INSERT INTO sales VALUES (3, 7, 3);
SELECT count(*) FROM daily;
--> 2
REFRESH TABLE daily;
SELECT count(*) FROM daily;
--> 2
REFRESH MATERIALIZED VIEW daily;
SELECT count(*) FROM daily;
--> 3

-- case: a refresh removes partitions even where overwrites are dynamic
SET spark.sql.sources.partitionOverwriteMode=dynamic;
ALTER TABLE sales DROP PARTITION (day = 3);
REFRESH MATERIALIZED VIEW daily;
SHOW PARTITIONS daily;
--> day=1
--> day=2
RESET spark.sql.sources.partitionOverwriteMode;

-- case: a refresh of a Hive table removes partitions too
CREATE MATERIALIZED VIEW as_text STORED AS TEXTFILE PARTITIONED BY (shop) AS TABLE sales;
DELETE FROM sales WHERE shop = 2;
REFRESH MATERIALIZED VIEW as_text FULL;
TABLE as_text;
--> 10	1	1
--> 5	2	1
SHOW PARTITIONS as_text;
--> shop=1

-- case: creating one does not refresh those that it reads
CREATE MATERIALIZED VIEW overall AS SELECT sum(total) FROM plain;
TABLE overall;
--> 35

-- case: a refresh reaches through a plain view
REFRESH MATERIALIZED VIEW overall;
TABLE overall;
--> 15

-- case: a refresh reaches through subqueries and functions
CREATE MATERIALIZED VIEW in_scalar AS SELECT count(*) AS n FROM sales;
CREATE MATERIALIZED VIEW in_exists AS SELECT DISTINCT shop FROM sales;
CREATE MATERIALIZED VIEW in_function AS SELECT max(n) AS n FROM sales;
CREATE FUNCTION most() RETURNS INT RETURN SELECT max(n) FROM in_function;
CREATE MATERIALIZED VIEW outermost AS WITH shops AS (SELECT id FROM range(9))
SELECT id, (SELECT max(n) FROM in_scalar) AS n, most() AS most FROM shops WHERE EXISTS (SELECT 1 FROM in_exists WHERE shop = id);
INSERT INTO sales VALUES (4, 40, 2);
REFRESH MATERIALIZED VIEW outermost;
TABLE outermost;
--> 1	3	40
--> 4	3	40

-- case: one that is read twice is refreshed once
CREATE MATERIALIZED VIEW drawn AS SELECT uuid() AS id;
CREATE MATERIALIZED VIEW one_side AS TABLE drawn;
CREATE MATERIALIZED VIEW other_side AS TABLE drawn;
CREATE MATERIALIZED VIEW both_sides AS SELECT id FROM one_side JOIN other_side USING (id);
CREATE TABLE first_drawn AS TABLE drawn;
REFRESH MATERIALIZED VIEW both_sides;
SELECT count(*) FROM both_sides JOIN drawn USING (id) ANTI JOIN first_drawn USING (id);
--> 1

-- case: a cache of it follows a refresh
CACHE TABLE daily;
REFRESH MATERIALIZED VIEW daily;
INSERT INTO sales VALUES (4, 1, 1);
REFRESH MATERIALIZED VIEW daily;
TABLE daily;
--> 11	1
--> 45	2

-- case: a column list gives names and types
CREATE MATERIALIZED VIEW named (a COMMENT 'first', b) AS SELECT 1 AS x, 2 AS x;
CREATE MATERIALIZED VIEW typed (a DECIMAL(4,1), b STRING) USING orc AS SELECT 1, 2;
REFRESH MATERIALIZED VIEW named;
REFRESH MATERIALIZED VIEW typed;
SELECT named.a, named.b, typed.a, typeof(typed.b) FROM named, typed;
--> 1	2	1.0	string
CREATE MATERIALIZED VIEW wrong (a, b) AS SELECT 1;
--! CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS
CREATE MATERIALIZED VIEW wrong (a INT) AS SELECT 'x';
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST
CREATE MATERIALIZED VIEW wrong (a INT DEFAULT 1) AS SELECT 1;
--! OPERATION_NOT_ALLOWED
CREATE MATERIALIZED VIEW wrong PARTITIONED BY (p INT) AS SELECT 1 AS a;
--! OPERATION_NOT_ALLOWED
CREATE MATERIALIZED VIEW wrong PARTITIONED BY (p) AS SELECT 1 AS a;
--! COLUMN_NOT_DEFINED_IN_TABLE

-- case: its text keeps its database and its settings
CREATE DATABASE other;
CREATE TABLE other.sales AS SELECT 'other' AS place;
USE other;
SET spark.sql.ansi.enabled=false;
SET spark.sql.session.timeZone=Asia/Tokyo;
CREATE MATERIALIZED VIEW kept AS SELECT place, int(place) AS number, hour(timestamp_seconds(0)) AS hour FROM sales;
USE default;
RESET spark.sql.ansi.enabled;
SET spark.sql.session.timeZone=UTC;
CREATE TEMPORARY VIEW sales AS SELECT 'temporary' AS place;
REFRESH MATERIALIZED VIEW other.kept FULL;
DROP VIEW sales;
TABLE other.kept;
--> other	NULL	9

-- case: columns that differ only in case stay apart
SET spark.sql.caseSensitive=true;
CREATE MATERIALIZED VIEW cased USING json AS SELECT 1 AS a, 2 AS A;
SET spark.sql.caseSensitive=false;
REFRESH MATERIALIZED VIEW cased FULL;
SET spark.sql.caseSensitive=true;
TABLE cased;
--> 1	2
RESET spark.sql.caseSensitive;

-- case: SHOW lists only materialized views
SHOW MATERIALIZED VIEWS IN other;
--> kept
SHOW MATERIALIZED VIEWS LIKE 'da*|plain|sales';
--> daily
SHOW VIEWS;
--> plain
SHOW TABLES LIKE 'daily';
--> daily
SHOW MATERIALIZED VIEWS IN nowhere;
--! SCHEMA_NOT_FOUND

-- case: SHOW CREATE gives the columns in the order of the query
SHOW CREATE MATERIALIZED VIEW daily;
--> CREATE MATERIALIZED VIEW default.daily (
-->   day INT,
-->   total BIGINT)
--> USING parquet
--> PARTITIONED BY (day)
--> COMMENT 'by day'
--> TBLPROPERTIES (
-->   'team' = 'a')
--> AS SELECT day, sum(n) AS total FROM sales GROUP BY day
-->
SHOW CREATE MATERIALIZED VIEW sales;
--! EXPECT_MATERIALIZED_VIEW

-- case: its name cannot be taken twice
CREATE MATERIALIZED VIEW daily AS SELECT 1;
--! TABLE_OR_VIEW_ALREADY_EXISTS
CREATE MATERIALIZED VIEW IF NOT EXISTS daily AS SELECT 1;
CREATE OR REPLACE MATERIALIZED VIEW IF NOT EXISTS daily AS SELECT 1;
--! CREATE_OR_REPLACE_WITH_IF_NOT_EXISTS_IS_NOT_ALLOWED
SHOW COLUMNS IN daily;
--> total
--> day

-- case: OR REPLACE takes another query and layout
CREATE OR REPLACE MATERIALIZED VIEW changing AS SELECT 1 AS a;
CREATE OR REPLACE MATERIALIZED VIEW changing USING csv PARTITIONED BY (shop) AS SELECT shop, count(*) FROM sales GROUP BY ALL;
REFRESH MATERIALIZED VIEW changing;
TABLE changing;
--> 2	1
--> 2	4

-- case: OR REPLACE that fails leaves the old rows and the old query
CREATE OR REPLACE MATERIALIZED VIEW changing AS SELECT 1 / (n - 40) AS a FROM sales;
--! DIVIDE_BY_ZERO
SELECT count(*) FROM changing;
--> 2
REFRESH MATERIALIZED VIEW changing FULL;
SELECT count(*) FROM changing;
--> 2

-- case: OR REPLACE takes the place of no table or plain view
CREATE OR REPLACE MATERIALIZED VIEW sales AS SELECT 1;
--! EXPECT_MATERIALIZED_VIEW
CREATE OR REPLACE MATERIALIZED VIEW plain AS SELECT 1;
--! EXPECT_MATERIALIZED_VIEW
CREATE OR REPLACE VIEW daily AS SELECT 1 AS a;
--! EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE

-- case: only a materialized view is refreshed
REFRESH MATERIALIZED VIEW sales;
--! EXPECT_MATERIALIZED_VIEW
REFRESH MATERIALIZED VIEW nothing;
--! TABLE_OR_VIEW_NOT_FOUND

-- case: it cannot read itself
CREATE OR REPLACE MATERIALIZED VIEW daily AS TABLE daily;
--! RECURSIVE_VIEW
CREATE OR REPLACE MATERIALIZED VIEW daily AS SELECT 1 AS day, (SELECT count(*) FROM overall) AS total;
--! RECURSIVE_VIEW

-- case: a cycle that a plain view closes is refused before anything changes
CREATE VIEW link AS SELECT 1 AS a;
CREATE MATERIALIZED VIEW ring AS SELECT a + 1 AS a FROM link;
CREATE OR REPLACE VIEW link AS TABLE ring;
REFRESH MATERIALIZED VIEW ring;
--! RECURSIVE_VIEW
TABLE ring;
--> 2

-- case: it names no temporary object
CREATE TEMPORARY VIEW passing AS SELECT 1 AS a;
CREATE MATERIALIZED VIEW wrong AS TABLE passing;
--! INVALID_TEMP_OBJ_REFERENCE
DECLARE passing_value = 1;
CREATE MATERIALIZED VIEW wrong AS SELECT passing_value AS a;
--! INVALID_TEMP_OBJ_REFERENCE
CREATE TEMPORARY FUNCTION passing_function() RETURNS INT RETURN 1;
CREATE MATERIALIZED VIEW wrong AS SELECT passing_function() AS a;
--! INVALID_TEMP_OBJ_REFERENCE

-- case: its rows cannot be written
INSERT INTO daily VALUES (1, 1);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
INSERT OVERWRITE daily PARTITION (day = 1) VALUES (1);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
UPDATE daily SET total = 0;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
DELETE FROM daily;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
MERGE INTO daily USING sales ON daily.day = sales.day WHEN MATCHED THEN DELETE;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
TRUNCATE TABLE daily;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
LOAD DATA INPATH 'anything' INTO TABLE as_text PARTITION (shop = 1);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW

-- case: its layout cannot be altered
ALTER TABLE daily ADD COLUMNS (c INT);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
ALTER TABLE daily ALTER COLUMN total SET DEFAULT 1;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
ALTER TABLE daily ADD PARTITION (day = 9);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
ALTER TABLE daily DROP PARTITION (day = 1);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
ALTER TABLE daily PARTITION (day = 1) RENAME TO PARTITION (day = 9);
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
ALTER TABLE daily SET LOCATION 'elsewhere';
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
ALTER TABLE as_text SET SERDEPROPERTIES ('field.delim' = '|');
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW
MSCK REPAIR TABLE daily;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW

-- case: its query is no property of the user's
ALTER MATERIALIZED VIEW daily SET TBLPROPERTIES (team = 'b', since = '2026');
ALTER TABLE daily UNSET TBLPROPERTIES ('since');
ANALYZE TABLE daily COMPUTE STATISTICS;
SHOW TBLPROPERTIES daily;
--> team	b
ALTER TABLE daily UNSET TBLPROPERTIES ('firesteel_materialized_view');
--! UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY
ALTER TABLE daily SET TBLPROPERTIES ('Firesteel_Materialized_View_0' = '{}');
--! UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY
CREATE TABLE forged (a INT) TBLPROPERTIES ('firesteel_materialized_view' = '1');
--! UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY
REFRESH MATERIALIZED VIEW daily;

-- case: a table like it is a plain table
CREATE TABLE alike LIKE daily;
INSERT INTO alike VALUES (1, 1);
REFRESH MATERIALIZED VIEW alike;
--! EXPECT_MATERIALIZED_VIEW

-- case: it can be renamed
ALTER MATERIALIZED VIEW changing RENAME TO changed;
ALTER TABLE changed RENAME TO renamed;
INSERT INTO sales VALUES (5, 1, 1);
REFRESH MATERIALIZED VIEW renamed;
SELECT count(*) FROM renamed;
--> 3
ALTER MATERIALIZED VIEW sales RENAME TO renamed_sales;
--! EXPECT_MATERIALIZED_VIEW

-- case: columns of a changed source are found by name
CREATE TABLE source AS SELECT 1 AS a, 2 AS b;
CREATE MATERIALIZED VIEW copy AS SELECT * FROM source;
DROP TABLE source;
CREATE TABLE source AS SELECT 30 AS c, 20 AS b, 10 AS a;
REFRESH MATERIALIZED VIEW copy;
TABLE copy;
--> 10	20

-- case: a source that is gone or has lost a column fails the refresh
DROP TABLE source;
REFRESH MATERIALIZED VIEW copy;
--! TABLE_OR_VIEW_NOT_FOUND
CREATE TABLE source AS SELECT 1 AS a, 2 AS c;
REFRESH MATERIALIZED VIEW copy;
--! INCOMPATIBLE_VIEW_SCHEMA_CHANGE
TABLE copy;
--> 10	20

-- case: a column of another type is not cast back
DROP TABLE source;
CREATE TABLE source AS SELECT 1 AS a, 2.5 AS b;
REFRESH MATERIALIZED VIEW copy;
--! INCOMPATIBLE_VIEW_SCHEMA_CHANGE

-- case: the fields of a struct do not change places
CREATE VIEW pairs AS SELECT named_struct('x', 1, 'y', 2) AS pair;
CREATE MATERIALIZED VIEW pair_copy AS TABLE pairs;
CREATE OR REPLACE VIEW pairs AS SELECT named_struct('y', 2, 'x', 1) AS pair;
REFRESH MATERIALIZED VIEW pair_copy;
--! INCOMPATIBLE_VIEW_SCHEMA_CHANGE

-- case: a new column of the same name is not taken for the old one
CREATE TABLE lefts AS SELECT 1 AS a;
CREATE TABLE rights AS SELECT 2 AS b;
CREATE MATERIALIZED VIEW product AS SELECT * FROM lefts, rights;
CREATE VIEW plain_product AS SELECT * FROM lefts, rights;
ALTER TABLE lefts ADD COLUMNS (b INT);
REFRESH MATERIALIZED VIEW product;
--! INCOMPATIBLE_VIEW_SCHEMA_CHANGE
TABLE plain_product;
--! INCOMPATIBLE_VIEW_SCHEMA_CHANGE

-- case: it is dropped as a materialized view or as a table
DROP VIEW copy;
--! WRONG_COMMAND_FOR_OBJECT_TYPE
DROP MATERIALIZED VIEW sales;
--! WRONG_COMMAND_FOR_OBJECT_TYPE
DROP MATERIALIZED VIEW IF EXISTS plain;
--! WRONG_COMMAND_FOR_OBJECT_TYPE
DROP MATERIALIZED VIEW copy;
DROP MATERIALIZED VIEW copy;
--! TABLE_OR_VIEW_NOT_FOUND
DROP MATERIALIZED VIEW IF EXISTS copy;
DROP TABLE product;
SHOW TABLES LIKE 'copy|product';
