CREATE TEMP VIEW l AS VALUES (1, 10), (2, 20), (3, NULL), (NULL, 40) AS l(k, x);
CREATE TEMP VIEW r AS VALUES (1, 10), (1, 11), (2, NULL), (5, 50) AS r(k, y);
SELECT k, (SELECT max(y) FROM r), (SELECT count(*) FROM r WHERE r.k = l.k), (SELECT sum(y) FROM r WHERE r.k > l.k) FROM l;
--> 1	50	2	50
--> 2	50	1	50
--> 3	50	0	50
--> NULL	50	0	NULL
SELECT k FROM l WHERE x IN (SELECT y FROM r);
--> 1
SELECT k FROM l WHERE x NOT IN (SELECT y FROM r);
SELECT k FROM l WHERE x NOT IN (SELECT y FROM r WHERE r.k = l.k);
--> 3
--> NULL
SELECT k FROM l WHERE (k, x) IN (SELECT k, y FROM r);
--> 1
SELECT k FROM l WHERE NOT (k > 2 OR x IN (SELECT y FROM r));
SELECT k FROM l WHERE k = 3 OR EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND y > x);
--> 1
--> 3
SELECT k, NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k) FROM l;
--> 1	false
--> 2	false
--> 3	true
--> NULL	true
SELECT k FROM l GROUP BY k HAVING EXISTS (SELECT 1 FROM r WHERE y = max(l.x));
--> 1
SELECT (SELECT max(y) FROM r WHERE r.k = l.k), count(*) FROM l GROUP BY (SELECT max(y) FROM r WHERE r.k = l.k);
--> 11	1
--> NULL	3
SELECT k, (SELECT sum(v) FROM (SELECT y AS v FROM r WHERE r.k = l.k UNION SELECT l.x)) FROM l;
--> 1	21
--> 2	20
--> 3	NULL
--> NULL	40
SELECT m[1], (SELECT count(*) FROM r WHERE r.k > m[1]) FROM VALUES (map(1, 1)), (map(1, 4)) AS t(m);
--> 1	2
--> 4	1
DESCRIBE QUERY SELECT (SELECT max(y) FROM r WHERE r.k = l.k), k IN (SELECT k FROM r), EXISTS (SELECT 1) FROM l;
--> scalarsubquery(k)   	int                 	                    
--> (k IN (listquery()))	boolean             	                    
--> exists()            	boolean             	                    
SELECT (SELECT y FROM r WHERE r.k = l.k) FROM l;
--! SCALAR_SUBQUERY_TOO_MANY_ROWS
SELECT (SELECT k, y FROM r);
--! INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN
SELECT k FROM l WHERE k IN (SELECT k, y FROM r);
--! DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH
SELECT (SELECT sum(y) + l.x FROM r) FROM l;
--! UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE
