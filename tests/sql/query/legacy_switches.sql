SET spark.sql.legacy.ctePrecedencePolicy=LEGACY;
WITH t AS (SELECT 1) SELECT (WITH t AS (SELECT 2) SELECT * FROM t);
--! NOT_IMPLEMENTED
SET spark.sql.legacy.ctePrecedencePolicy=EXCEPTION;
WITH t AS (SELECT 1) SELECT (WITH t AS (SELECT 2) SELECT * FROM t);
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE
SET spark.sql.legacy.bangEqualsNot=true;
SELECT 1 ! IN (2), 1 IS ! NULL, 'a' ! LIKE 'a';
--> true	true	false
SET spark.sql.legacy.consecutiveStringLiterals.enabled=true;
SELECT 'it''s', 'it\'s', "a''b", '', 'a\\''b';
--> its	it's	a''b		a\b
SET spark.sql.legacy.allowParameterlessCount=true;
SET spark.sql.legacy.allowStarWithSingleTableIdentifierInCount=true;
SELECT count(), count(t.*) FROM VALUES (1, 1), (2, NULL) t(a, b);
--> 0	1
SET spark.sql.parser.quotedRegexColumnNames=true;
SELECT sum(`b.*`) FROM VALUES (1, 2), (3, 4) t(a, bb);
--> 6
