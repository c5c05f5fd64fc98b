-- setup
CREATE TEMP VIEW l AS VALUES (1, 10), (2, 20), (3, NULL), (NULL, 40) AS l(k, x);
CREATE TEMP VIEW r AS VALUES (1, 10), (1, 11), (2, NULL), (5, 50) AS r(k, y);

-- case: scalar subqueries, uncorrelated and correlated
SELECT k, (SELECT max(y) FROM r), (SELECT count(*) FROM r WHERE r.k = l.k), (SELECT sum(y) FROM r WHERE r.k > l.k) FROM l;
--> 1	50	2	50
--> 2	50	1	50
--> 3	50	0	50
--> NULL	50	0	NULL

-- case: IN keeps the rows that match
SELECT k FROM l WHERE x IN (SELECT y FROM r);
--> 1

-- case: NOT IN a list with a NULL keeps no row
SELECT k FROM l WHERE x NOT IN (SELECT y FROM r);

-- case: correlated NOT IN keeps rows whose list is empty
SELECT k FROM l WHERE x NOT IN (SELECT y FROM r WHERE r.k = l.k);
--> 3
--> NULL

-- case: IN compares two columns
SELECT k FROM l WHERE (k, x) IN (SELECT k, y FROM r);
--> 1

-- case: IN under NOT and OR keeps its unknown answer
SELECT k FROM l WHERE NOT (k > 2 OR x IN (SELECT y FROM r));

-- case: EXISTS under an OR
SELECT k FROM l WHERE k = 3 OR EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND y > x);
--> 1
--> 3

-- case: NOT EXISTS as a value
SELECT k, NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k) FROM l;
--> 1	false
--> 2	false
--> 3	true
--> NULL	true

-- case: a subquery in HAVING reads an outer aggregate
SELECT k FROM l GROUP BY k HAVING EXISTS (SELECT 1 FROM r WHERE y = max(l.x));
--> 1

-- case: a subquery is a grouping key
SELECT (SELECT max(y) FROM r WHERE r.k = l.k), count(*) FROM l GROUP BY (SELECT max(y) FROM r WHERE r.k = l.k);
--> 11	1
--> NULL	3

-- case: a union's branch selects an outer column
SELECT k, (SELECT sum(v) FROM (SELECT y AS v FROM r WHERE r.k = l.k UNION SELECT l.x)) FROM l;
--> 1	21
--> 2	20
--> 3	NULL
--> NULL	40

-- case: a subquery is correlated through a map lookup
SELECT m[1], (SELECT count(*) FROM r WHERE r.k > m[1]) FROM VALUES (map(1, 1)), (map(1, 4)) AS t(m);
--> 1	2
--> 4	1

-- case: subqueries get Spark's column names
DESCRIBE QUERY SELECT (SELECT max(y) FROM r WHERE r.k = l.k), k IN (SELECT k FROM r), EXISTS (SELECT 1) FROM l;
--> scalarsubquery(k)   	int                 	                    
--> (k IN (listquery()))	boolean             	                    
--> exists()            	boolean             	                    

-- case: a scalar subquery of two rows raises an error
SELECT (SELECT y FROM r WHERE r.k = l.k) FROM l;
--! SCALAR_SUBQUERY_TOO_MANY_ROWS

-- case: a scalar subquery of two columns is refused
SELECT (SELECT k, y FROM r);
--! INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN

-- case: IN needs as many columns as values
SELECT k FROM l WHERE k IN (SELECT k, y FROM r);
--! DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH

-- case: an aggregate's select list may not read the outer row
SELECT (SELECT sum(y) + l.x FROM r) FROM l;
--! UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE
