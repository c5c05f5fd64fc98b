CREATE TEMP VIEW a AS VALUES (1), (1), (1), (2), (NULL), (NULL) AS a(x);
CREATE TEMP VIEW b AS VALUES (1L), (1L), (3L), (NULL) AS b(y);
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
SELECT * FROM a UNION SELECT * FROM b ORDER BY x DESC LIMIT 2 OFFSET 1;
--> 2
--> 1
SELECT * FROM a INTERSECT SELECT * FROM b;
--> 1
--> NULL
SELECT * FROM a INTERSECT ALL SELECT * FROM b;
--> 1
--> 1
--> NULL
SELECT * FROM a EXCEPT SELECT * FROM b;
--> 2
SELECT * FROM a EXCEPT ALL SELECT * FROM b;
--> 1
--> 2
--> NULL
SELECT 2 UNION SELECT * FROM a INTERSECT SELECT * FROM b;
--> 1
--> 2
--> NULL
DESCRIBE QUERY SELECT 1 AS i, 1 AS d, DATE'2026-01-01' AS t UNION ALL SELECT 2L, 1.25, TIMESTAMP'2026-01-01 10:00:00';
--> i                   	bigint              	                    
--> d                   	decimal(12,2)       	                    
--> t                   	timestamp           	                    
SELECT 1 UNION ALL SELECT '2';
--> 1
--> 2
VALUES (1, 'a'), (2.5, NULL);
--> 1.0	a
--> 2.5	NULL
SELECT 1, 2 UNION SELECT 1;
--! NUM_COLUMNS_MISMATCH
SELECT 1 UNION SELECT array(1);
--! INCOMPATIBLE_COLUMN_TYPE
SELECT map(1, 2) UNION SELECT map(1, 2);
--! UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE
VALUES (1, 2), (3);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH
VALUES (1), (array(1));
--! INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE
VALUES (1 / 0);
--! INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION
SET spark.sql.legacy.setopsPrecedence.enabled=true;
SELECT 2 UNION SELECT * FROM a INTERSECT SELECT * FROM b;
--> 1
--> NULL
SET spark.sql.ansi.enabled=false;
DESCRIBE QUERY SELECT 1 AS v UNION ALL SELECT 'x';
--> v                   	string              	                    
