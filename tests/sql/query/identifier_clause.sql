-- case: IDENTIFIER names aliases of tables and columns
SELECT t.a, 1 AS IDENTIFIER('b') FROM VALUES (1) AS IDENTIFIER('t')(IDENTIFIER('a'));
--> 1	1

-- case: IDENTIFIER names a CTE, a qualified column and a field
WITH IDENTIFIER('w')(IDENTIFIER('c')) AS (VALUES (2)) SELECT IDENTIFIER('w.c'), named_struct('f', 3).IDENTIFIER('f') FROM w;
--> 2	3

-- case: IDENTIFIER names a window
SELECT rank() OVER IDENTIFIER('win') FROM VALUES (1) t(a) WINDOW IDENTIFIER('win') AS (ORDER BY a);
--> 1

-- case: an alias may not have two parts
SELECT 1 AS IDENTIFIER('a.b');
--! IDENTIFIER_TOO_MANY_NAME_PARTS

-- case: parameters stand in IDENTIFIER and in a type
EXECUTE IMMEDIATE 'SELECT 1 AS IDENTIFIER(:alias), CAST(1.25 AS DECIMAL(:p, 1)) FROM VALUES (5) t(c1)' USING 'x' AS alias, 4 AS p;
--> 1	1.3

-- case: named and positional parameters may not be mixed
EXECUTE IMMEDIATE 'SELECT ?, :a' USING 1 AS b, 2 AS a;
--! INVALID_QUERY_MIXED_QUERY_PARAMETERS

-- case: a parameter may not be given twice
EXECUTE IMMEDIATE 'SELECT :a' USING 1 AS a, 2 AS a;
--! EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES
