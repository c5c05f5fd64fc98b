-- setup
CREATE TABLE t (a INT, b STRING) USING parquet;
CREATE VIEW bound WITH SCHEMA BINDING AS SELECT * FROM t;
CREATE VIEW compensated AS SELECT * FROM t;
CREATE VIEW typed WITH SCHEMA TYPE EVOLUTION AS SELECT * FROM t;
CREATE VIEW evolved WITH SCHEMA EVOLUTION AS SELECT * FROM t;

-- case: a temporary view has no schema mode
CREATE TEMPORARY VIEW bad WITH SCHEMA BINDING AS SELECT 1;
--! UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE

-- case: BINDING refuses a changed type
DROP TABLE t;
CREATE TABLE t USING parquet AS SELECT 1.5D AS a, 2 AS b, 3 AS c;
SELECT * FROM bound;
--! CANNOT_UP_CAST_DATATYPE

-- case: COMPENSATION casts to the view's types
SELECT * FROM compensated;
--> 1	2

-- case: TYPE EVOLUTION takes the new types
SELECT * FROM typed;
--> 1.5	2

-- case: EVOLUTION takes new types and new columns
SELECT * FROM evolved;
--> 1.5	2	3
DESCRIBE evolved;
--> a                   	double              	                    
--> b                   	int                 	                    
--> c                   	int                 	                    

-- case: ALTER VIEW changes the schema mode
ALTER VIEW bound WITH SCHEMA COMPENSATION;
SELECT * FROM bound;
--> 1	2

-- case: DROP COLUMN is refused on a Parquet table
ALTER TABLE t DROP COLUMN c;
--! UNSUPPORTED_FEATURE.TABLE_OPERATION

-- case: DESCRIBE refuses an unknown column
DESCRIBE t nothing;
--! COLUMN_NOT_FOUND

-- case: DESCRIBE PARTITION is refused on a view
DESCRIBE typed PARTITION (a = 1);
--! FORBIDDEN_OPERATION

-- case: SHOW COLUMNS accepts the same database twice
SHOW COLUMNS IN default.t IN default;
--> a
--> b
--> c

-- case: SHOW COLUMNS refuses two different databases
SHOW COLUMNS IN default.t IN other;
--! SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE

-- case: COMMENT ON TABLE and SET CATALOG are accepted
COMMENT ON TABLE t IS 'about';
SET CATALOG spark_catalog;
