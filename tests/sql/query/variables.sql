-- case: variables are read by plain and qualified names, and a column hides them
DECLARE n INT DEFAULT 5;
DECLARE VARIABLE s = named_struct('name', 'a rather long text');
SELECT n + 1, session.n, system.session.s.name, (SELECT n FROM VALUES (9) AS t(n));
--> 6	5	a rather long text	9

-- case: a variable is not a constant for LIMIT
SET VAR n = '7', s = named_struct('name', concat(s.name, n));
SELECT n, s FROM range(10) LIMIT n - 6;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE

-- case: a temporary view reads the current value
CREATE TEMP VIEW v AS SELECT n;
SET VARIABLE (n) = (SELECT max(id) FROM range(4));
SELECT * FROM v;
--> 3

-- case: EXECUTE IMMEDIATE takes a variable that was reset to its default
SET VAR n = DEFAULT;
EXECUTE IMMEDIATE 'SELECT ? + ?' USING n, 2;
--> 7

-- case: EXECUTE IMMEDIATE INTO assigns, and IDENTIFIER reads a variable
EXECUTE IMMEDIATE 'SELECT :a * 2' INTO n USING 21 AS a;
DECLARE source = 'v';
SELECT * FROM IDENTIFIER(source);
--> 42

-- case: a variable cannot be declared twice
DECLARE n INT;
--! VARIABLE_ALREADY_EXISTS

-- case: an unknown variable cannot be assigned
SET VAR missing = 1;
--! UNRESOLVED_VARIABLE

-- case: a variable cannot be assigned twice in one statement
SET VAR n = 1, n = 2;
--! DUPLICATE_ASSIGNMENTS

-- case: an assigned subquery may give only one row
SET VAR (n) = (SELECT id FROM range(2));
--! ROW_SUBQUERY_TOO_MANY_ROWS

-- case: a permanent view may not read a variable
CREATE VIEW lasting AS SELECT n;
--! INVALID_TEMP_OBJ_REFERENCE

-- case: a variable cannot be dropped twice
DROP TEMPORARY VARIABLE n;
DROP TEMPORARY VARIABLE n;
--! VARIABLE_NOT_FOUND

-- case: a dropped variable is unknown
DROP TEMPORARY VARIABLE s;
DROP TEMPORARY VARIABLE source;
SELECT n;
--! UNRESOLVED_COLUMN.WITHOUT_SUGGESTION
