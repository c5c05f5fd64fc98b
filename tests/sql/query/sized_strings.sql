CREATE TABLE t (c CHAR(4), d CHAR(2), v VARCHAR(3), a ARRAY<CHAR(2)>, s STRUCT<x: VARCHAR(2)>, m MAP<CHAR(2), CHAR(3)>) USING parquet;
INSERT INTO t VALUES ('ab', 'ab', 'ab    ', array('x'), struct('y'), map('k', 'v')), (NULL, NULL, NULL, NULL, NULL, NULL);
DESCRIBE t;
--> c                   	char(4)             	                    
--> d                   	char(2)             	                    
--> v                   	varchar(3)          	                    
--> a                   	array<char(2)>      	                    
--> s                   	struct<x:varchar(2)>	                    
--> m                   	map<char(2),char(3)>	                    
SELECT concat(c, '|', v, '|'), a, s, m, typeof(c) FROM t;
--> NULL	NULL	NULL	NULL	string
--> ab  |ab |	["x "]	{"x":"y"}	{"k ":"v  "}	string
SELECT c = 'ab', c = 'ab      ', c = d, c IN ('ab', 'z'), c < 'ab!', v = 'ab', concat(c) = 'ab' FROM t;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> true	true	true	true	true	false	false
SELECT count(*) FROM (SELECT c AS e FROM t) WHERE e = 'ab';
--> 1
INSERT INTO t (v) VALUES ('abcd');
--! EXCEED_LIMIT_LENGTH
INSERT INTO t (a) VALUES (array('abc'));
--! EXCEED_LIMIT_LENGTH
INSERT INTO t (s) VALUES (struct('abc'));
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST
SELECT CAST('abcdef' AS VARCHAR(2)), length(CAST('a' AS CHAR(3)));
--> abcdef	1
CREATE TABLE parts (n INT, p CHAR(3)) USING parquet PARTITIONED BY (p);
INSERT INTO parts PARTITION (p = 'a') VALUES (1);
INSERT INTO parts VALUES (2, 'a');
SELECT n, length(p) FROM parts WHERE p = 'a';
--> 1	3
--> 2	3
SHOW PARTITIONS parts;
--> p=a  
INSERT INTO parts PARTITION (p = 'abcd') VALUES (1);
--! EXCEED_LIMIT_LENGTH
