-- case: a selected field is a lateral alias
SELECT s.f, f + 1 FROM VALUES (named_struct('f', 1)) t(s);
--> 1	2

-- case: HAVING and ORDER BY read a struct that an alias hides
SELECT 'x' AS s FROM VALUES (named_struct('f', 1)), (named_struct('f', 0)) t(s) GROUP BY s HAVING s.f > 0 ORDER BY s.f;
--> x

-- case: a subquery in HAVING reads a map that is a grouping key
SELECT m AS n FROM VALUES (map(1, 1)), (map(1, 2)) t(m) GROUP BY m HAVING (SELECT m[1] = 2);
--> {1:2}

-- case: VALUES takes column names without a table name
SELECT c FROM (VALUES (1) AS (c));
--> 1

-- case: from_json of a map is named entries
SELECT * FROM (SELECT from_json('{"a":1}', 'map<string,int>')) WHERE entries.a = 1;
--> {"a":1}

-- case: a table function's name qualifies its columns
CREATE TEMP FUNCTION pairs(x INT) RETURNS TABLE (a INT) RETURN SELECT x + 1;
SELECT pairs.a FROM VALUES (1) t(c), LATERAL pairs(c);
--> 2
DROP TEMP FUNCTION pairs;

-- case: a column named default is not the keyword in SET VARIABLE
DECLARE v STRING DEFAULT 'first';
SET VARIABLE (v) = (SELECT default FROM VALUES ('column') t(default));
SELECT v;
--> column

-- case: SET does not assign a variable
SET v = 1;
--! UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET

-- case: DECLARE refuses names that differ only in case
DECLARE a, b, A INT;
--! DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE
DROP TEMP VARIABLE v;

-- case: sql_keywords lists Spark's keywords
SELECT count(*), count_if(reserved), min(keyword) FROM sql_keywords();
--> 395	0	ADD

-- case: an uncorrelated IN in a join condition can be NULL
SELECT * FROM VALUES (0) l(z) LEFT JOIN VALUES (2) r(c) ON (1 IN (SELECT CAST(NULL AS INT))) IS NULL;
--> 0	2
SELECT * FROM (SELECT 1 a) LEFT JOIN VALUES (2) r(c) ON (a NOT IN (SELECT * FROM VALUES (3), (NULL))) IS NULL;
--> 1	2

-- case: a seeded rand gives new values at each level of a recursion
WITH RECURSIVE r(n) AS (SELECT rand(1) UNION ALL SELECT rand(7) FROM r) SELECT count(DISTINCT n) FROM (SELECT * FROM r LIMIT 5);
--> 5

-- case: SHOW TBLPROPERTIES hides a password
CREATE TABLE secret (a INT) USING parquet TBLPROPERTIES ('my.password' = 'hush');
SHOW TBLPROPERTIES secret ('my.password');
--> my.password	*********(redacted)

-- case: an empty path is refused
SELECT * FROM csv.``;
--! INVALID_EMPTY_LOCATION
