-- The answers are those of Spark 4.3, since 4.1 has no NEAREST BY.

-- setup
CREATE TABLE people USING parquet AS SELECT * FROM VALUES ('ann', 10), ('bo', 21), ('bo', 21), ('cy', NULL) AS p(who, x);
CREATE TABLE shops USING parquet AS SELECT * FROM VALUES ('a', 8), ('b', 13), ('c', 25), ('d', NULL) AS s(shop, y);

-- case: each left row gets its k best rows, and one by default
SELECT * FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(x - y);
--> ann	10	a	8
--> bo	21	c	25
--> bo	21	c	25
SELECT who, shop FROM people INNER JOIN shops s APPROX NEAREST 2 BY DISTANCE abs(x - s.y);
--> ann	a
--> ann	b
--> bo	b
--> bo	b
--> bo	c
--> bo	c
SELECT who, shop FROM people JOIN shops EXACT NEAREST 2 BY SIMILARITY x * y;
--> ann	b
--> ann	c
--> bo	b
--> bo	b
--> bo	c
--> bo	c

-- case: a NULL never ranks, and a left join keeps a row with no other
SELECT who, shop FROM people LEFT JOIN shops EXACT NEAREST 100000 BY DISTANCE x - y;
--> ann	a
--> ann	b
--> ann	c
--> bo	a
--> bo	a
--> bo	b
--> bo	b
--> bo	c
--> bo	c
--> cy	NULL
SELECT who, shop FROM people LEFT OUTER JOIN shops EXACT NEAREST BY SIMILARITY NULL;
--> ann	NULL
--> bo	NULL
--> bo	NULL
--> cy	NULL
SELECT who, shop FROM people LEFT JOIN (SELECT * FROM shops WHERE false) EXACT NEAREST BY DISTANCE x - y;
--> ann	NULL
--> bo	NULL
--> bo	NULL
--> cy	NULL

-- case: ties add no rows
SELECT who, count(*) FROM people JOIN shops EXACT NEAREST 3 BY DISTANCE 1 GROUP BY who;
--> ann	3
--> bo	6
--> cy	3

-- case: NaN is the greatest score
SELECT z FROM range(1) JOIN VALUES (1D), (double('inf')), (double('NaN')) AS b(z) EXACT NEAREST BY SIMILARITY z + id;
--> NaN
SELECT z FROM range(1) JOIN VALUES (1D), (double('inf')), (double('NaN')) AS b(z) EXACT NEAREST 2 BY DISTANCE z + id;
--> 1.0
--> Infinity

-- case: any ordered type ranks
SELECT who, shop FROM people JOIN shops EXACT NEAREST BY SIMILARITY concat(who, shop);
--> ann	d
--> bo	d
--> bo	d
--> cy	d
SELECT who, shop FROM people JOIN shops EXACT NEAREST BY DISTANCE struct(y IS NULL, y < x, y);
--> ann	b
--> bo	c
--> bo	c
--> cy	a

-- case: a random score draws k rows
SELECT count(*), count(DISTINCT id, shop) FROM range(50) JOIN shops APPROX NEAREST 2 BY DISTANCE rand();
--> 100	100

-- case: WHERE and later joins see only the best rows
SELECT who, shop FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(x - y) WHERE shop <> 'a';
--> bo	c
--> bo	c
SELECT who, shop FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(x - y) WHERE y < x AND x > 0;
--> ann	a
SELECT who, shop FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(x - y) JOIN range(9, 30) ON id = y;
--> bo	c
--> bo	c

-- case: in a stored view, a CTE, a correlated subquery and a pipe
CREATE VIEW nearest AS SELECT who, shop FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(x - y);
SELECT * FROM nearest WHERE shop <> 'a';
--> bo	c
--> bo	c
WITH n AS (SELECT x, y FROM people JOIN shops EXACT NEAREST 2 BY DISTANCE abs(x - y)) SELECT DISTINCT a.x, b.x FROM n a JOIN n b USING (y);
--> 10	10
--> 10	21
--> 21	10
--> 21	21
SELECT id, (SELECT sum(y) FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(id - y)) FROM range(0, 30, 12);
--> 0	32
--> 12	52
--> 24	100
FROM people |> LEFT JOIN shops EXACT NEAREST BY SIMILARITY x + y |> SELECT who, shop;
--> ann	c
--> bo	c
--> bo	c
--> cy	NULL

-- case: a cached join follows writes to both sides, and is not taken for one with another k
CACHE TABLE nearest;
SELECT who, shop FROM people JOIN shops EXACT NEAREST 2 BY DISTANCE abs(x - y);
--> ann	a
--> ann	b
--> bo	b
--> bo	b
--> bo	c
--> bo	c
INSERT INTO shops VALUES ('e', 20);
SELECT * FROM nearest;
--> ann	a
--> bo	e
--> bo	e
INSERT INTO people VALUES ('di', 14);
SELECT * FROM nearest;
--> ann	a
--> bo	e
--> bo	e
--> di	b

-- case: the new words are still names
SELECT exact.shop FROM people approx JOIN shops exact ON exact.y + 2 = approx.x;
--> a
SELECT exact nearest, distance similarity FROM (SELECT 1 exact, 2 distance) nearest;
--> 1	2
SELECT distance FROM range(1) JOIN VALUES (2), (1) exact(distance) EXACT NEAREST BY DISTANCE distance;
--> 1

-- case: k is a whole number from 1 to 100000
SELECT * FROM people JOIN shops EXACT NEAREST 0 BY DISTANCE x;
--! NEAREST_BY_JOIN.NUM_RESULTS_OUT_OF_RANGE
SELECT * FROM people JOIN shops EXACT NEAREST 100001 BY DISTANCE x;
--! NEAREST_BY_JOIN.NUM_RESULTS_OUT_OF_RANGE
SELECT * FROM people JOIN shops EXACT NEAREST 99999999999999999999999 BY DISTANCE x;
--! NEAREST_BY_JOIN.NUM_RESULTS_OUT_OF_RANGE
SELECT * FROM people JOIN shops EXACT NEAREST 1.5 BY DISTANCE x;
--! PARSE_SYNTAX_ERROR

-- case: only inner and left joins, with no other condition
SELECT * FROM people RIGHT JOIN shops EXACT NEAREST BY DISTANCE x;
--! NEAREST_BY_JOIN.UNSUPPORTED_JOIN_TYPE
SELECT * FROM people CROSS JOIN shops EXACT NEAREST BY DISTANCE x;
--! NEAREST_BY_JOIN.UNSUPPORTED_JOIN_TYPE
SELECT * FROM people JOIN LATERAL (SELECT 1) EXACT NEAREST BY DISTANCE x;
--! UNSUPPORTED_FEATURE.LATERAL_JOIN_NEAREST_BY
SELECT * FROM people JOIN shops ON x > y EXACT NEAREST BY DISTANCE x;
--! PARSE_SYNTAX_ERROR

-- case: the score is one ordered value of a pair
SELECT * FROM people JOIN shops EXACT NEAREST BY DISTANCE map(x, y);
--! NEAREST_BY_JOIN.NON_ORDERABLE_RANKING_EXPRESSION
SELECT * FROM people JOIN shops EXACT NEAREST BY DISTANCE max(y);
--! UNSUPPORTED_EXPR_FOR_OPERATOR

-- case: it counts as a product
SET spark.sql.crossJoin.enabled=false;
SELECT * FROM people JOIN shops EXACT NEAREST BY DISTANCE abs(x + y);
--! NEAREST_BY_JOIN.CROSS_JOIN_NOT_ENABLED
