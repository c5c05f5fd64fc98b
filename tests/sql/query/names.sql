-- setup
CREATE TEMP VIEW t AS SELECT 1 AS a, 'x' AS b, named_struct('p', 2, 'q', array(named_struct('r', 3))) AS s;

-- case: names ignore case and reach into structs and arrays
SELECT A, t.b, s.p, t.s.q[0].r, s.q.r FROM t;
--> 1	x	2	3	[3]

-- case: a star with EXCEPT drops columns and nested fields
SELECT * EXCEPT (b, s.q) FROM t;
--> 1	{"p":2}

-- case: a star expands a struct, and an IN list
SELECT s.*, 1 IN (* EXCEPT (b, s)) FROM t;
--> 2	[{"r":3}]	true

-- case: an alias is read by later columns
SELECT a + 1 AS c, c * 2 AS d, c + d FROM t;
--> 2	4	6

-- case: IDENTIFIER takes a constant expression
SELECT IDENTIFIER('t.' || 'a') FROM IDENTIFIER('t');
--> 1

-- case: arguments are passed by name
SELECT mask(str => 'aB1', digitChar => '#');
--> xX#

-- case: unnamed expressions get Spark's column names
DESCRIBE QUERY SELECT a + 1, CAST(a AS STRING), s.p, -a, a IN (1, 2), transform(array(a), x -> x + a), sum(a) OVER (ORDER BY a ROWS 1 PRECEDING), rank() OVER (PARTITION BY b ORDER BY a DESC) FROM t;
--> (a + 1)             	int                 	                    
--> a                   	string              	                    
--> p                   	int                 	                    
--> (- a)               	int                 	                    
--> (a IN (1, 2))       	boolean             	                    
--> transform(array(a), lambdafunction((namedlambdavariable() + a), namedlambdavariable()))	array<int>          	                    
--> sum(a) OVER (ORDER BY a ASC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)	bigint              	                    
--> RANK() OVER (PARTITION BY b ORDER BY a DESC NULLS LAST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)	int                 	                    

-- case: an unknown column is refused
SELECT c FROM t;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

-- case: an unknown field is refused
SELECT s.z FROM t;
--! FIELD_NOT_FOUND

-- case: a number has no fields
SELECT a.z FROM t;
--! INVALID_EXTRACT_BASE_FIELD_TYPE

-- case: a star of an unknown table is refused
SELECT u.* FROM t;
--! CANNOT_RESOLVE_STAR_EXPAND

-- case: an unknown function is refused
SELECT nothing(a) FROM t;
--! UNRESOLVED_ROUTINE

-- case: named arguments are refused by a function without names
SELECT abs(x => 1);
--! NAMED_PARAMETERS_NOT_SUPPORTED

-- case: a negative LIMIT is refused
SELECT a FROM t LIMIT -1;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE

-- case: an incomplete expression is a syntax error
SELECT a FROM t WHERE a =;
--! PARSE_SYNTAX_ERROR

-- case: a quoted pattern selects columns
SET spark.sql.parser.quotedRegexColumnNames=true;
SELECT `(s)?+.+` FROM t;
--> 1	x

-- case: doubleQuotedIdentifiers makes double quotes name a column
SET spark.sql.parser.quotedRegexColumnNames=false;
SET spark.sql.ansi.doubleQuotedIdentifiers=true;
SELECT "b" FROM t;
--> x

-- case: escapedStringLiterals keeps backslashes
SET spark.sql.parser.escapedStringLiterals=true;
SELECT length('a\d');
--> 3
