-- setup
CREATE TEMP VIEW a AS VALUES (1), (1), (1), (2), (NULL), (NULL) AS a(x);
CREATE TEMP VIEW b AS VALUES (1L), (1L), (3L), (NULL) AS b(y);

-- case: UNION ALL keeps duplicates
SELECT * FROM a UNION ALL SELECT * FROM b;
--> 1
--> 1
--> 1
--> 1
--> 1
--> 2
--> 3
--> NULL
--> NULL
--> NULL

-- case: ORDER BY, LIMIT and OFFSET apply to the whole union
SELECT * FROM a UNION SELECT * FROM b ORDER BY x DESC LIMIT 2 OFFSET 1;
--> 2
--> 1

-- case: INTERSECT matches NULLs
SELECT * FROM a INTERSECT SELECT * FROM b;
--> 1
--> NULL

-- case: INTERSECT ALL keeps the smaller count
SELECT * FROM a INTERSECT ALL SELECT * FROM b;
--> 1
--> 1
--> NULL

-- case: EXCEPT removes NULLs and duplicates
SELECT * FROM a EXCEPT SELECT * FROM b;
--> 2

-- case: EXCEPT ALL subtracts counts
SELECT * FROM a EXCEPT ALL SELECT * FROM b;
--> 1
--> 2
--> NULL

-- case: INTERSECT binds tighter than UNION
SELECT 2 UNION SELECT * FROM a INTERSECT SELECT * FROM b;
--> 1
--> 2
--> NULL

-- case: a union widens numbers and dates
DESCRIBE QUERY SELECT 1 AS i, 1 AS d, DATE'2026-01-01' AS t UNION ALL SELECT 2L, 1.25, TIMESTAMP'2026-01-01 10:00:00';
--> i                   	bigint              	                    
--> d                   	decimal(12,2)       	                    
--> t                   	timestamp           	                    

-- case: a union of a number and a string is a number
SELECT 1 UNION ALL SELECT '2';
--> 1
--> 2

-- case: VALUES widens each column
VALUES (1, 'a'), (2.5, NULL);
--> 1.0	a
--> 2.5	NULL

-- case: branches must have the same number of columns
SELECT 1, 2 UNION SELECT 1;
--! NUM_COLUMNS_MISMATCH

-- case: branches must have compatible types
SELECT 1 UNION SELECT array(1);
--! INCOMPATIBLE_COLUMN_TYPE

-- case: a distinct union refuses maps
SELECT map(1, 2) UNION SELECT map(1, 2);
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE

-- case: the rows of VALUES must have the same length
VALUES (1, 2), (3);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH

-- case: the rows of VALUES must have compatible types
VALUES (1), (array(1));
--! INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE

-- case: an error inside VALUES has its own condition
VALUES (1 / 0);
--! INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION

-- case: the legacy precedence applies set operations from the left
SET spark.sql.legacy.setopsPrecedence.enabled=true;
SELECT 2 UNION SELECT * FROM a INTERSECT SELECT * FROM b;
--> 1
--> NULL

-- case: without ANSI mode, a union of a number and a string is a string
SET spark.sql.ansi.enabled=false;
DESCRIBE QUERY SELECT 1 AS v UNION ALL SELECT 'x';
--> v                   	string              	                    
