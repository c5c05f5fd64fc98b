-- setup
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES (1, 'a b', 1.5D, array(1, 2), map('k', 1), named_struct('x', 1), DATE'2020-01-01'), (NULL, '', NULL, NULL, NULL, NULL, NULL) t(a, b, c, d, e, f, g);

-- case: without AS, the output is a key and the rest of the line
SELECT TRANSFORM(a, b, c) USING 'cat' FROM t;
--> 1	a b	1.5
--> NULL		\N

-- case: values are sent with Hive's delimiters
SELECT TRANSFORM(*) USING 'tr "\t\002\003" "|,:"' AS line FROM t;
--> 1|a b|1.5|1,2|k:1|1|2020-01-01
--> \N||\N|\N|\N|\N|\N

-- case: output fields are converted to the declared types, or to NULL
SELECT TRANSFORM(a, b, c, d, e, g) USING 'cat' AS (a INT, b INT, c DOUBLE, d ARRAY<INT>, e MAP<STRING, INT>, g DATE, h STRING) FROM t;
--> 1	NULL	1.5	[1,2]	{"k":1}	2020-01-01	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: ROW FORMAT DELIMITED sends nested values as JSON
SELECT TRANSFORM(*) ROW FORMAT DELIMITED FIELDS TERMINATED BY '@' USING 'cat' AS line ROW FORMAT DELIMITED FIELDS TERMINATED BY '#' FROM t;
--> 1@a b@1.5@[1,2]@{"k":1}@{"x":1}@2020-01-01
--> \N@@\N@\N@\N@\N@\N

-- case: ROW FORMAT DELIMITED reads nested values back
SELECT TRANSFORM(a, b, c, d, f) ROW FORMAT DELIMITED FIELDS TERMINATED BY '@' USING 'cat' AS (a INT, b INT, c DECIMAL(3,2), d ARRAY<INT>, f STRUCT<x: INT>) ROW FORMAT DELIMITED FIELDS TERMINATED BY '@' FROM t;
--> 1	NULL	1.50	[1,2]	{"x":1}
--> NULL	NULL	NULL	NULL	NULL

-- case: ROW FORMAT DELIMITED separates fields with control-A by default
SELECT TRANSFORM(a, b) ROW FORMAT DELIMITED USING 'cat -v' AS line ROW FORMAT DELIMITED FIELDS TERMINATED BY '#' FROM t;
--> 1^Aa b
--> \N^A

-- case: the arguments may be aggregates
SELECT TRANSFORM(a, count(*)) USING 'cat' AS a, n FROM t WHERE a = 1 GROUP BY a;
--> 1	1

-- case: MAP is a synonym
FROM t MAP a, b USING 'cat' AS x, y;
--> 1	a b
--> NULL	

-- case: REDUCE sees clustered rows together
FROM (SELECT id % 3 AS k FROM range(9) CLUSTER BY k) REDUCE k USING 'uniq -c | tr -d " "' AS counted;
--> 30
--> 31
--> 32

-- case: input that is larger than a pipe does not block
SELECT count(*), sum(n) FROM (SELECT TRANSFORM(id) USING 'cat' AS (n BIGINT) FROM range(100000)) WHERE n % 2 = 0;
--> 50000	2499950000

-- case: a script may stop reading early
SELECT TRANSFORM(id) USING 'head -1' AS first FROM range(0, 100000, 1, 1);
--> 0

-- case: a script may read nothing and omit the last line end
SELECT TRANSFORM(id) USING 'printf 7' AS n FROM range(0, 3, 1, 1);
--> 7

-- case: the script does not run when there are no rows
SELECT TRANSFORM(a) USING 'echo 1' FROM t WHERE false;

-- case: DISTINCT is refused
SELECT TRANSFORM(DISTINCT a) USING 'cat' FROM t;
--! UNSUPPORTED_FEATURE.TRANSFORM_DISTINCT_ALL
