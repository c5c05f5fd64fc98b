-- A small input is sampled whole, so its ranges are known.

-- case: each row goes to the range that Spark chooses
SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION_BY_RANGE(3, id) */ * FROM range(10));
--> 0	0
--> 1	0
--> 2	0
--> 3	0
--> 4	1
--> 5	1
--> 6	1
--> 7	2
--> 8	2
--> 9	2

-- case: ranges are as even as the rows allow
SELECT part, count(*), min(id) FROM (SELECT id, spark_partition_id() part FROM (SELECT /*+ REPARTITION_BY_RANGE(4, id) */ * FROM range(0, 50, 1, 1))) GROUP BY part;
--> 0	13	0
--> 1	12	13
--> 2	13	25
--> 3	12	38
