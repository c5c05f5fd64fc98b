-- setup
CREATE TABLE sales (k INT, v INT) USING parquet;
INSERT INTO sales VALUES (1, 10), (1, 20), (2, 5);
CREATE FUNCTION scaled(x INT, factor DOUBLE DEFAULT 2) RETURNS BIGINT COMMENT 'x times factor' RETURN x * factor;
CREATE FUNCTION total(key INT) RETURNS BIGINT READS SQL DATA RETURN SELECT sum(v) FROM sales WHERE k = key;
CREATE TEMPORARY FUNCTION shifted(a ARRAY<INT>, n INT) RETURN transform(a, x -> x + shifted.n);
CREATE FUNCTION rows_of(key INT) RETURNS TABLE (amount STRING) RETURN SELECT scaled(v) FROM sales WHERE k = key;

-- case: scalar functions take defaults, named arguments and nested calls
SELECT scaled(v), default.scaled(factor => 0.5, x => v), total(k), total(total(3)) FROM sales;
--> 10	2	5	NULL
--> 20	5	30	NULL
--> 40	10	30	NULL

-- case: an argument may be an aggregate
SELECT k, scaled(sum(v)) FROM sales GROUP BY k;
--> 1	60
--> 2	10

-- case: a table function returns rows
SELECT * FROM rows_of(1);
--> 20
--> 40

-- case: a table function takes a lateral argument
SELECT id, amount FROM range(3), LATERAL rows_of(id);
--> 1	20
--> 1	40
--> 2	10

-- case: calls are named and typed as in Spark
DESCRIBE QUERY SELECT scaled(1), shifted(array(1), 2);
--> spark_catalog.default.scaled(1)	bigint              	                    
--> shifted(array(1), 2)	array<int>          	                    

-- case: SHOW USER FUNCTIONS lists temporary and permanent functions
SHOW USER FUNCTIONS;
--> shifted
--> spark_catalog.default.rows_of
--> spark_catalog.default.scaled
--> spark_catalog.default.total

-- case: a required argument may not be omitted
SELECT scaled();
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

-- case: a table function is not a scalar function
SELECT rows_of(1);
--! NOT_A_SCALAR_FUNCTION

-- case: a scalar function is not a table function
SELECT * FROM scaled(1);
--! NOT_A_TABLE_FUNCTION

-- case: a function's name cannot be taken twice
CREATE FUNCTION scaled() RETURN 1;
--! ROUTINE_ALREADY_EXISTS

-- case: a function may not call itself
CREATE OR REPLACE FUNCTION scaled(x INT) RETURNS INT RETURN scaled(x);
--! CYCLIC_FUNCTION_REFERENCE

-- case: a permanent function may not call a temporary one
CREATE FUNCTION lasting() RETURN shifted(array(1), 1);
--! INVALID_TEMP_OBJ_REFERENCE

-- case: a function's body may not be an aggregate
CREATE FUNCTION summed(x INT) RETURN sum(x);
--! USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS

-- case: a dropped function is unknown
DROP FUNCTION rows_of;
DROP FUNCTION total;
DROP FUNCTION scaled;
DROP TEMPORARY FUNCTION shifted;
SELECT scaled(1);
--! UNRESOLVED_ROUTINE

-- case: a database with a function is dropped only with CASCADE
CREATE DATABASE library;
CREATE FUNCTION library.one() RETURN 1;
DROP DATABASE library;
--! SCHEMA_NOT_EMPTY
SELECT library.one();
--> 1
DROP DATABASE library CASCADE;
SELECT library.one();
--! UNRESOLVED_ROUTINE
