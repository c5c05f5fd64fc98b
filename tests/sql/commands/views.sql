-- setup
CREATE TABLE t (a INT COMMENT 'first', b STRING) USING parquet;
INSERT INTO t VALUES (1, 'x'), (2, 'y');
CREATE VIEW everything AS SELECT * FROM t;
CREATE VIEW named (n COMMENT 'number') AS SELECT a + 1 AS b FROM everything;

-- case: a view inherits the comments of its columns
DESCRIBE everything;
--> a                   	int                 	first               
--> b                   	string              	                    

-- case: a view's column list gives names and comments
DESCRIBE named;
--> n                   	int                 	number              

-- case: a star in a view does not take columns that are added later
ALTER TABLE t ADD COLUMNS (c INT);
SELECT * FROM everything;
--> 1	x
--> 2	y

-- case: a temporary view hides a table, but not inside a permanent view
CREATE TEMPORARY VIEW t AS SELECT 9 AS a;
SELECT * FROM t, named;
--> 9	2
--> 9	3

-- case: a temporary view's name cannot be taken twice
CREATE TEMPORARY VIEW t AS SELECT 1;
--! TEMP_TABLE_OR_VIEW_ALREADY_EXISTS

-- case: a permanent view may not read a temporary one
CREATE VIEW bad AS SELECT * FROM t;
--! INVALID_TEMP_OBJ_REFERENCE

-- case: a temporary view may not be replaced by a query of itself
CREATE OR REPLACE TEMPORARY VIEW t AS SELECT * FROM t;
--! RECURSIVE_VIEW

-- case: a temporary view sees the replacement of the view below it
CREATE TEMPORARY VIEW above AS SELECT a * 2 AS a FROM t;
CREATE OR REPLACE TEMPORARY VIEW t AS SELECT 10 AS a;
SELECT * FROM above;
--> 20

-- case: a view cannot be inserted into
INSERT INTO above VALUES (1);
--! EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE

-- case: SHOW VIEWS lists permanent and temporary views
SHOW VIEWS;
--> above
--> everything
--> named
--> t
DROP VIEW t;
DROP VIEW above;

-- case: a global temporary view lives in global_temp
CREATE GLOBAL TEMPORARY VIEW shared AS SELECT max(a) AS a FROM t;
SELECT * FROM global_temp.shared;
--> 2
SHOW TABLES IN global_temp;
--> shared
DROP VIEW global_temp.shared;

-- case: a permanent view needs an alias for an expression
CREATE VIEW bad AS SELECT 1 + 1;
--! CREATE_PERMANENT_VIEW_WITHOUT_ALIAS

-- case: the column list may not be longer than the query
CREATE VIEW bad (a, b) AS SELECT 1;
--! CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS

-- case: the column list may not be shorter than the query
CREATE VIEW bad (a) AS SELECT 1, 2;
--! CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS

-- case: a view's name cannot be taken twice
CREATE VIEW named AS SELECT 1 AS n;
--! TABLE_OR_VIEW_ALREADY_EXISTS

-- case: OR REPLACE VIEW does not replace a table
CREATE OR REPLACE VIEW t AS SELECT 1 AS n;
--! EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE

-- case: ALTER VIEW refuses a cycle
ALTER VIEW everything AS SELECT * FROM named;
--! RECURSIVE_VIEW

-- case: a renamed view sees the new definition of the view below it
ALTER VIEW everything AS SELECT 5 AS a;
ALTER VIEW named RENAME TO renamed;
SELECT * FROM renamed;
--> 6

-- case: ALTER TABLE does not rename a view
ALTER TABLE renamed RENAME TO other;
--! EXPECT_TABLE_NOT_VIEW.USE_ALTER_VIEW

-- case: ALTER VIEW does not rename a table
ALTER VIEW t RENAME TO other;
--! EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE

-- case: DROP VIEW does not drop a table
DROP VIEW t;
--! WRONG_COMMAND_FOR_OBJECT_TYPE

-- case: DROP TABLE does not drop a view
DROP TABLE renamed;
--! WRONG_COMMAND_FOR_OBJECT_TYPE

-- case: a view fails once the view below it is dropped
DROP VIEW everything;
SELECT * FROM renamed;
--! TABLE_OR_VIEW_NOT_FOUND

-- case: a view keeps the ANSI mode that it was created under
SET spark.sql.ansi.enabled=false;
CREATE VIEW lenient AS SELECT CAST(b AS INT) AS n FROM t;
SET spark.sql.ansi.enabled=true;
SELECT * FROM lenient;
--> NULL
--> NULL
