-- setup
CREATE TABLE t (a INT, b STRING, p STRING, q INT) USING parquet PARTITIONED BY (p, q);

-- case: rows land in static, dynamic and default partitions, by position or by name
INSERT INTO t VALUES (1, 'one', 'x', 1), (2, NULL, NULL, NULL), (3, '', '', 2);
INSERT INTO t PARTITION (q = '02', P = 'a/b=c%') VALUES (4, 'four');
INSERT INTO t PARTITION (p = 'y', q) SELECT 5, 'five', 5;
INSERT INTO t PARTITION (p = NULL, q = 6) SELECT 6, 'six';
INSERT INTO t (q, a) VALUES (7, 7);
INSERT INTO t BY NAME SELECT 'z' AS p, 8 AS A;
WITH nine AS (SELECT 9 AS n) INSERT INTO t SELECT n, 'nine', 'x', 1 FROM nine;
SELECT * FROM t;
--> 1	one	x	1
--> 2	NULL	NULL	NULL
--> 3		NULL	2
--> 4	four	a/b=c%	2
--> 5	five	y	5
--> 6	six	NULL	6
--> 7	NULL	NULL	7
--> 8	NULL	z	NULL
--> 9	nine	x	1

-- case: partition names escape special characters and name NULL
SHOW PARTITIONS t;
--> p=__HIVE_DEFAULT_PARTITION__/q=2
--> p=__HIVE_DEFAULT_PARTITION__/q=6
--> p=__HIVE_DEFAULT_PARTITION__/q=7
--> p=__HIVE_DEFAULT_PARTITION__/q=__HIVE_DEFAULT_PARTITION__
--> p=a%2Fb%3Dc%25/q=2
--> p=x/q=1
--> p=y/q=5
--> p=z/q=__HIVE_DEFAULT_PARTITION__

-- case: SHOW PARTITIONS filters by a later partition column
SHOW PARTITIONS t PARTITION (q = 2);
--> p=__HIVE_DEFAULT_PARTITION__/q=2
--> p=a%2Fb%3Dc%25/q=2

-- case: too few values are refused
INSERT INTO t VALUES (1);
--! INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS

-- case: too many values are refused
INSERT INTO t VALUES (1, 2, 3, 4, 5);
--! INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS

-- case: a string is not stored in an INT column
INSERT INTO t VALUES ('1', 'b', 'p', 1);
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST

-- case: PARTITION refuses an unknown column
INSERT INTO t PARTITION (z = 1) VALUES (1);
--! PARTITIONS_NOT_FOUND

-- case: a static partition value must fit its type
INSERT INTO t PARTITION (p = 'a', q = 'x') VALUES (1, 'a');
--! CAST_INVALID_INPUT

-- case: the column list refuses a duplicate
INSERT INTO t (a, a) VALUES (1, 1);
--! COLUMN_ALREADY_EXISTS

-- case: the column list refuses an unknown column
INSERT INTO t (a, z) VALUES (1, 1);
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

-- case: the column list must match the values in number
INSERT INTO t (a, p) VALUES (1);
--! INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS

-- case: BY NAME refuses an extra column
INSERT INTO t BY NAME SELECT 1 AS a, 2 AS z;
--! INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS

-- case: the target must exist
INSERT INTO nowhere VALUES (1);
--! TABLE_OR_VIEW_NOT_FOUND

-- case: DATE, TIMESTAMP and DECIMAL partition values round-trip
CREATE TABLE days (v INT) PARTITIONED BY (day DATE, at TIMESTAMP, share DECIMAL(4, 2)) STORED AS PARQUET;
INSERT INTO days PARTITION (day = DATE '2026-01-02', at = '2026-01-02 03:04:05', share = 1.5) VALUES (1);
SELECT * FROM days WHERE day > '2026-01-01';
--> 1	2026-01-02	2026-01-02 03:04:05	1.50
SHOW PARTITIONS days;
--> day=2026-01-02/at=2026-01-02 03%3A04%3A05/share=1.50

-- case: FROM with several INSERT clauses writes each table
CREATE TABLE odd (id BIGINT) USING parquet;
CREATE TABLE even (id BIGINT) USING parquet;
FROM range(5) INSERT INTO odd SELECT id WHERE id % 2 = 1 INSERT OVERWRITE even SELECT max(id) WHERE id % 2 = 0;
SELECT 'odd', * FROM odd UNION ALL SELECT 'even', * FROM even;
--> even	4
--> odd	1
--> odd	3
