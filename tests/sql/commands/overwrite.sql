-- setup
SET hive.exec.dynamic.partition.mode=nonstrict;
CREATE TABLE stored (v INT) PARTITIONED BY (y INT, m INT) STORED AS PARQUET;
CREATE TABLE used (v INT, y INT, m INT) USING parquet PARTITIONED BY (y, m);
CREATE TEMPORARY VIEW start AS VALUES (1, 1, 1), (2, 1, 2), (3, 10, 1) AS t (v, y, m);
FROM start INSERT INTO stored SELECT * INSERT INTO used SELECT *;

-- case: a Hive table replaces only the partitions that are written
INSERT OVERWRITE stored PARTITION (y = 1, m) VALUES (4, 2);
INSERT OVERWRITE used PARTITION (y = 1, m) VALUES (4, 2);
SELECT * FROM stored;
--> 1	1	1
--> 3	10	1
--> 4	1	2

-- case: a data source table replaces every partition under the static prefix
SELECT * FROM used;
--> 3	10	1
--> 4	1	2
SHOW PARTITIONS used;
--> y=1/m=2
--> y=10/m=1

-- case: overwriting a static partition with no rows leaves it empty and listed
INSERT OVERWRITE used PARTITION (y = 10, m = 1) SELECT v FROM start WHERE false;
INSERT OVERWRITE used PARTITION (y = 11, m = 1) SELECT v FROM start WHERE false;
SHOW PARTITIONS used;
--> y=1/m=2
--> y=10/m=1
--> y=11/m=1
SELECT * FROM used;
--> 4	1	2

-- case: IF NOT EXISTS writes only a new partition
INSERT OVERWRITE stored PARTITION (y = 1, m = 1) IF NOT EXISTS VALUES (5);
INSERT OVERWRITE stored PARTITION (y = 2, m = 1) IF NOT EXISTS VALUES (6);
SELECT * FROM stored;
--> 1	1	1
--> 3	10	1
--> 4	1	2
--> 6	2	1

-- case: dynamic mode keeps the partitions that are not written
SET spark.sql.sources.partitionOverwriteMode=dynamic;
INSERT OVERWRITE used VALUES (7, 3, 3);
SELECT * FROM used;
--> 4	1	2
--> 7	3	3

-- case: static mode replaces the whole table
SET spark.sql.sources.partitionOverwriteMode=static;
INSERT OVERWRITE used VALUES (8, 4, 4);
SELECT * FROM used;
--> 8	4	4

-- case: overwriting with no rows removes every partition
INSERT OVERWRITE used SELECT * FROM start WHERE false;
SHOW PARTITIONS used;
