CREATE TABLE t (a INT, b STRING) USING parquet;
CREATE VIEW bound WITH SCHEMA BINDING AS SELECT * FROM t;
CREATE VIEW compensated AS SELECT * FROM t;
CREATE VIEW typed WITH SCHEMA TYPE EVOLUTION AS SELECT * FROM t;
CREATE VIEW evolved WITH SCHEMA EVOLUTION AS SELECT * FROM t;
CREATE TEMPORARY VIEW bad WITH SCHEMA BINDING AS SELECT 1;
--! UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE
DROP TABLE t;
CREATE TABLE t USING parquet AS SELECT 1.5D AS a, 2 AS b, 3 AS c;
SELECT * FROM bound;
--! CANNOT_UP_CAST_DATATYPE
SELECT * FROM compensated;
--> 1	2
SELECT * FROM typed;
--> 1.5	2
SELECT * FROM evolved;
--> 1.5	2	3
DESCRIBE evolved;
--> a                   	double              	                    
--> b                   	int                 	                    
--> c                   	int                 	                    
ALTER VIEW bound WITH SCHEMA COMPENSATION;
SELECT * FROM bound;
--> 1	2
ALTER TABLE t DROP COLUMN c;
--! UNSUPPORTED_FEATURE.TABLE_OPERATION
DESCRIBE t nothing;
--! COLUMN_NOT_FOUND
DESCRIBE typed PARTITION (a = 1);
--! FORBIDDEN_OPERATION
SHOW COLUMNS IN default.t IN default;
--> a
--> b
--> c
SHOW COLUMNS IN default.t IN other;
--! SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE
COMMENT ON TABLE t IS 'about';
SET CATALOG spark_catalog;
