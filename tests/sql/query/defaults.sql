-- case: omitted columns and DEFAULT take the default at the time of the insert
CREATE TABLE t (a INT DEFAULT 1 + 1, b STRING DEFAULT 'none' COMMENT 'text', c DOUBLE, p INT) USING parquet PARTITIONED BY (p);
INSERT INTO t VALUES (DEFAULT, 'x', DEFAULT, 1), (5, DEFAULT, 0.5, 1);
INSERT INTO t (c, p) VALUES (1.5, 2);
INSERT INTO t PARTITION (p = 3) SELECT 7, DEFAULT, 2.5;
ALTER TABLE t ALTER COLUMN a SET DEFAULT 9;
ALTER TABLE t ALTER COLUMN b DROP DEFAULT;
INSERT INTO t (p) VALUES (4);
SELECT * FROM t;
--> 2	none	1.5	2
--> 2	x	NULL	1
--> 5	none	0.5	1
--> 7	none	2.5	3
--> 9	NULL	NULL	4

-- case: DEFAULT may not be part of an expression
INSERT INTO t VALUES (DEFAULT + 1, 'x', 1, 1);
--! DEFAULT_PLACEMENT_INVALID

-- case: a default must fit the column's type
CREATE TABLE wrong (a INT DEFAULT 'x') USING parquet;
--! INVALID_DEFAULT_VALUE.DATA_TYPE

-- case: a default may not read a column
CREATE TABLE wrong (a INT DEFAULT b) USING parquet;
--! INVALID_DEFAULT_VALUE.UNRESOLVED_EXPRESSION

-- case: a default may not be a subquery
CREATE TABLE wrong (a INT DEFAULT (SELECT 1)) USING parquet;
--! INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION
