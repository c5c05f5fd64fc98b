-- setup
CREATE TABLE t (a INT, p STRING) USING parquet PARTITIONED BY (p);
INSERT INTO t VALUES (1, 'x');

-- case: ADD COLUMNS refuses the name of a partition column
ALTER TABLE t ADD COLUMNS (b ARRAY<INT> COMMENT 'later');
ALTER TABLE t ADD COLUMNS (P INT);
--! COLUMN_ALREADY_EXISTS
INSERT INTO t VALUES (2, array(2), 'x');

-- case: CHANGE COLUMN may change the comment but not the type
ALTER TABLE t CHANGE COLUMN a a INT COMMENT 'first';
ALTER TABLE t CHANGE COLUMN a a BIGINT;
--! NOT_SUPPORTED_CHANGE_COLUMN

-- case: a partition column cannot be changed
ALTER TABLE t CHANGE COLUMN p p STRING COMMENT 'no';
--! CANNOT_ALTER_PARTITION_COLUMN

-- case: SET and UNSET TBLPROPERTIES change single properties
ALTER TABLE t SET TBLPROPERTIES (k = 'v', l = 'w');
ALTER TABLE t UNSET TBLPROPERTIES (k);
SHOW TBLPROPERTIES t;
--> l	w

-- case: DESCRIBE shows the added column and the changed comment
DESCRIBE t;
--> a                   	int                 	first               
--> b                   	array<int>          	later               
--> p                   	string              	                    
--> # Partition Information	                    	                    
--> # col_name          	data_type           	comment             
--> p                   	string              	                    

-- case: RENAME TO refuses a name that is taken
CREATE TABLE taken (a INT) USING parquet;
ALTER TABLE t RENAME TO taken;
--! TABLE_OR_VIEW_ALREADY_EXISTS

-- case: a renamed table keeps its rows under the new name only
ALTER TABLE t RENAME TO u;
SELECT * FROM t;
--! TABLE_OR_VIEW_NOT_FOUND
SELECT * FROM u;
--> 1	NULL	x
--> 2	[2]	x

-- case: a new table under the old name starts empty
CREATE TABLE t (a INT) USING parquet;
SELECT count(*) FROM t;
--> 0
