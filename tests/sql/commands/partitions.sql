-- setup
CREATE TABLE t (v INT, y INT, city STRING) USING parquet PARTITIONED BY (y, city);
INSERT INTO t VALUES (1, 1, '杭州'), (2, 1, 'a:b'), (3, 2, 'a:b'), (4, 12, 'c');

-- case: adding a partition twice fails unless IF NOT EXISTS is given
ALTER TABLE t ADD PARTITION (y = '03', city = 'd') PARTITION (city = 'e', y = 3);
ALTER TABLE t ADD PARTITION (y = 3, city = 'd');
--! PARTITIONS_ALREADY_EXIST
ALTER TABLE t ADD IF NOT EXISTS PARTITION (y = 3, city = 'd');

-- case: a partition is no longer found under its old name
ALTER TABLE t PARTITION (y = 2, city = 'a:b') RENAME TO PARTITION (y = 4, city = '#');
ALTER TABLE t PARTITION (y = 2, city = 'a:b') RENAME TO PARTITION (y = 5, city = '#');
--! PARTITIONS_NOT_FOUND

-- case: RENAME TO PARTITION refuses a partition that exists
ALTER TABLE t PARTITION (y = 3, city = 'd') RENAME TO PARTITION (y = 3, city = 'e');
--! PARTITIONS_ALREADY_EXIST

-- case: added and renamed partitions are listed with normalized, escaped values
SHOW PARTITIONS t;
--> y=1/city=a%3Ab
--> y=1/city=杭州
--> y=12/city=c
--> y=3/city=d
--> y=3/city=e
--> y=4/city=%23

-- case: rows follow their renamed partition
SELECT * FROM t;
--> 1	1	杭州
--> 2	1	a:b
--> 3	4	#
--> 4	12	c

-- case: DROP PARTITION refuses a missing partition
ALTER TABLE t DROP PARTITION (y = 9);
--! PARTITIONS_NOT_FOUND

-- case: TRUNCATE PARTITION refuses a missing partition
ALTER TABLE t DROP IF EXISTS PARTITION (y = 9), PARTITION (y = 1);
TRUNCATE TABLE t PARTITION (city = '#');
TRUNCATE TABLE t PARTITION (y = 9, city = 'z');
--! PARTITIONS_NOT_FOUND

-- case: a dropped partition goes and a truncated one stays, empty
SHOW PARTITIONS t;
--> y=12/city=c
--> y=3/city=d
--> y=3/city=e
--> y=4/city=%23
SELECT * FROM t;
--> 4	12	c

-- case: ANALYZE accepts a partition spec without values
ANALYZE TABLE t PARTITION (y, city) COMPUTE STATISTICS;

-- case: dropping a partition of an external table hides its rows
CREATE TABLE outside (v INT, y INT) USING parquet PARTITIONED BY (y) LOCATION 'outside_files';
INSERT INTO outside VALUES (1, 1), (2, 2);
ALTER TABLE outside DROP PARTITION (y = 1);
SELECT * FROM outside;
--> 2	2

-- case: MSCK REPAIR finds the files that the drop left
MSCK REPAIR TABLE outside;
SELECT * FROM outside;
--> 1	1
--> 2	2

-- case: partitions read and write at their own LOCATION
ALTER TABLE outside ADD PARTITION (y = 3) LOCATION 'elsewhere';
INSERT INTO outside VALUES (3, 3);
ALTER TABLE outside PARTITION (y = 1) SET LOCATION 'elsewhere';
SELECT * FROM outside;
--> 2	2
--> 3	1
--> 3	3
DROP TABLE outside;

-- case: SHOW PARTITIONS refuses a table without partitions
CREATE TABLE flat (v INT) USING parquet;
SHOW PARTITIONS flat;
--! INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY

-- case: MSCK REPAIR refuses a table without partitions
MSCK REPAIR TABLE flat;
--! NOT_A_PARTITIONED_TABLE

-- case: TRUNCATE empties a table without partitions
INSERT INTO flat VALUES (1);
TRUNCATE TABLE flat;
SELECT count(*) FROM flat;
--> 0
