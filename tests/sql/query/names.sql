CREATE TEMP VIEW t AS SELECT 1 AS a, 'x' AS b, named_struct('p', 2, 'q', array(named_struct('r', 3))) AS s;
SELECT A, t.b, s.p, t.s.q[0].r, s.q.r FROM t;
--> 1	x	2	3	[3]
SELECT * EXCEPT (b, s.q) FROM t;
--> 1	{"p":2}
SELECT s.*, 1 IN (* EXCEPT (b, s)) FROM t;
--> 2	[{"r":3}]	true
SELECT a + 1 AS c, c * 2 AS d, c + d FROM t;
--> 2	4	6
SELECT IDENTIFIER('t.' || 'a') FROM IDENTIFIER('t');
--> 1
SELECT mask(str => 'aB1', digitChar => '#');
--> xX#
DESCRIBE QUERY SELECT a + 1, CAST(a AS STRING), s.p, -a, a IN (1, 2), transform(array(a), x -> x + a), sum(a) OVER (ORDER BY a ROWS 1 PRECEDING), rank() OVER (PARTITION BY b ORDER BY a DESC) FROM t;
--> (a + 1)             	int                 	                    
--> a                   	string              	                    
--> p                   	int                 	                    
--> (- a)               	int                 	                    
--> (a IN (1, 2))       	boolean             	                    
--> transform(array(a), lambdafunction((namedlambdavariable() + a), namedlambdavariable()))	array<int>          	                    
--> sum(a) OVER (ORDER BY a ASC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)	bigint              	                    
--> RANK() OVER (PARTITION BY b ORDER BY a DESC NULLS LAST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)	int                 	                    
SELECT c FROM t;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
SELECT s.z FROM t;
--! FIELD_NOT_FOUND
SELECT a.z FROM t;
--! INVALID_EXTRACT_BASE_FIELD_TYPE
SELECT u.* FROM t;
--! CANNOT_RESOLVE_STAR_EXPAND
SELECT nothing(a) FROM t;
--! UNRESOLVED_ROUTINE
SELECT abs(x => 1);
--! NAMED_PARAMETERS_NOT_SUPPORTED
SELECT a FROM t LIMIT -1;
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE
SELECT a FROM t WHERE a =;
--! PARSE_SYNTAX_ERROR
SET spark.sql.parser.quotedRegexColumnNames=true;
SELECT `(s)?+.+` FROM t;
--> 1	x
SET spark.sql.parser.quotedRegexColumnNames=false;
SET spark.sql.ansi.doubleQuotedIdentifiers=true;
SELECT "b" FROM t;
--> x
SET spark.sql.parser.escapedStringLiterals=true;
SELECT length('a\d');
--> 3
