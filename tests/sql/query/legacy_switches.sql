-- case: the LEGACY precedence of nested CTEs is refused
SET spark.sql.legacy.ctePrecedencePolicy=LEGACY;
WITH t AS (SELECT 1) SELECT (WITH t AS (SELECT 2) SELECT * FROM t);
--! NOT_IMPLEMENTED

-- case: the EXCEPTION precedence refuses a nested CTE that hides another
SET spark.sql.legacy.ctePrecedencePolicy=EXCEPTION;
WITH t AS (SELECT 1) SELECT (WITH t AS (SELECT 2) SELECT * FROM t);
--! AMBIGUOUS_ALIAS_IN_NESTED_CTE

-- case: bangEqualsNot lets an exclamation mark stand for NOT
SET spark.sql.legacy.bangEqualsNot=true;
SELECT 1 ! IN (2), 1 IS ! NULL, 'a' ! LIKE 'a';
--> true	true	false

-- case: consecutiveStringLiterals reads a doubled quote as two literals
SET spark.sql.legacy.consecutiveStringLiterals.enabled=true;
SELECT 'it''s', 'it\'s', "a''b", '', 'a\\''b';
--> its	it's	a''b		a\b

-- case: count takes no argument or a qualified star
SET spark.sql.legacy.allowParameterlessCount=true;
SET spark.sql.legacy.allowStarWithSingleTableIdentifierInCount=true;
SELECT count(), count(t.*) FROM VALUES (1, 1), (2, NULL) t(a, b);
--> 0	1

-- case: a quoted pattern selects the argument of an aggregate
SET spark.sql.parser.quotedRegexColumnNames=true;
SELECT sum(`b.*`) FROM VALUES (1, 2), (3, 4) t(a, bb);
--> 6
