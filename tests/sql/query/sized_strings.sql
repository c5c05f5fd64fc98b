-- setup
CREATE TABLE t (c CHAR(4), d CHAR(2), v VARCHAR(3), a ARRAY<CHAR(2)>, s STRUCT<x: VARCHAR(2)>, m MAP<CHAR(2), CHAR(3)>) USING parquet;
INSERT INTO t VALUES ('ab', 'ab', 'ab    ', array('x'), struct('y'), map('k', 'v')), (NULL, NULL, NULL, NULL, NULL, NULL);

-- case: DESCRIBE shows the lengths, in nested types too
DESCRIBE t;
--> c                   	char(4)             	                    
--> d                   	char(2)             	                    
--> v                   	varchar(3)          	                    
--> a                   	array<char(2)>      	                    
--> s                   	struct<x:varchar(2)>	                    
--> m                   	map<char(2),char(3)>	                    

-- case: CHAR is padded and VARCHAR loses excess blanks, in nested types too
SELECT concat(c, '|', v, '|'), a, s, m, typeof(c) FROM t;
--> NULL	NULL	NULL	NULL	string
--> ab  |ab |	["x "]	{"x":"y"}	{"k ":"v  "}	string

-- case: comparisons pad CHAR but not VARCHAR or a function's result
SELECT c = 'ab', c = 'ab      ', c = d, c IN ('ab', 'z'), c < 'ab!', v = 'ab', concat(c) = 'ab' FROM t;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> true	true	true	true	true	false	false

-- case: an alias of a CHAR column is still compared padded
SELECT count(*) FROM (SELECT c AS e FROM t) WHERE e = 'ab';
--> 1

-- case: a value that is too long is refused
INSERT INTO t (v) VALUES ('abcd');
--! EXCEED_LIMIT_LENGTH

-- case: an array item that is too long is refused
INSERT INTO t (a) VALUES (array('abc'));
--! EXCEED_LIMIT_LENGTH

-- case: a struct with other field names is refused
INSERT INTO t (s) VALUES (struct('abc'));
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST

-- case: a cast to CHAR or VARCHAR neither cuts nor pads
SELECT CAST('abcdef' AS VARCHAR(2)), length(CAST('a' AS CHAR(3)));
--> abcdef	1

-- case: static and dynamic CHAR partition values are padded alike
CREATE TABLE parts (n INT, p CHAR(3)) USING parquet PARTITIONED BY (p);
INSERT INTO parts PARTITION (p = 'a') VALUES (1);
INSERT INTO parts VALUES (2, 'a');
SELECT n, length(p) FROM parts WHERE p = 'a';
--> 1	3
--> 2	3
SHOW PARTITIONS parts;
--> p=a  

-- case: a partition value that is too long is refused
INSERT INTO parts PARTITION (p = 'abcd') VALUES (1);
--! EXCEED_LIMIT_LENGTH
