-- Correlated subqueries, whether their conditions can be pulled up or they must run over the outer rows' domain.

-- setup
CREATE TEMPORARY VIEW a AS SELECT * FROM VALUES (1, 10, 'x'), (2, 20, 'y'), (2, NULL, 'y'), (3, 30, NULL), (NULL, 40, 'z'), (5, 50, 'x') AS t(k, v, s);
CREATE TEMPORARY VIEW b AS SELECT * FROM VALUES (1, 5, 'x'), (1, 15, 'y'), (2, 20, 'y'), (3, NULL, 'z'), (NULL, 7, 'x'), (4, 4, NULL) AS t(k, v, s);
CREATE TEMPORARY VIEW c AS SELECT * FROM VALUES (1, 1), (2, 2), (2, 3), (6, NULL) AS t(k, v);

-- case: an aggregate of no matching rows gives its empty value
SELECT k, v, (SELECT count(*) FROM b WHERE b.k = a.k), (SELECT coalesce(sum(v), -1) + count(v) FROM b WHERE b.k = a.k) FROM a;
--> 1	10	2	22
--> 2	20	1	21
--> 2	NULL	1	21
--> 3	30	1	-1
--> 5	50	0	-1
--> NULL	40	0	-1

-- case: aggregates correlated by an inequality or an OR
SELECT k, v, (SELECT count(*) FROM b WHERE b.k < a.k), (SELECT max(v) FROM b WHERE b.k <=> a.k OR b.s = a.s) FROM a;
--> 1	10	0	15
--> 2	20	2	20
--> 2	NULL	2	20
--> 3	30	3	NULL
--> 5	50	5	7
--> NULL	40	0	7

-- case: collect_list of no matching rows is an empty array
SELECT k, (SELECT sort_array(collect_list(v)) FROM b WHERE b.k = a.k) FROM a;
--> 1	[5,15]
--> 2	[20]
--> 2	[20]
--> 3	[]
--> 5	[]
--> NULL	[]

-- case: HAVING applies to the empty count too
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k HAVING count(*) < 2) FROM a;
--> 1	NULL
--> 2	1
--> 2	1
--> 3	1
--> 5	0
--> NULL	0

-- case: a grouped count of no matching rows is NULL
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k GROUP BY b.k) FROM a;
--> 1	2
--> 2	1
--> 2	1
--> 3	1
--> 5	NULL
--> NULL	NULL

-- case: a subquery without an aggregate may match at most one row
SELECT k, (SELECT v FROM b WHERE b.k = a.k) FROM a WHERE k > 1;
--> 2	20
--> 2	20
--> 3	NULL
--> 5	NULL

-- case: two matching rows raise an error
SELECT k, (SELECT v FROM b WHERE b.k = a.k) FROM a;
--! SCALAR_SUBQUERY_TOO_MANY_ROWS

-- case: ORDER BY and LIMIT apply for each outer row
SELECT k, (SELECT v FROM b WHERE b.k = a.k ORDER BY v DESC LIMIT 1) FROM a;
--> 1	15
--> 2	20
--> 2	20
--> 3	NULL
--> NULL	NULL
--> 5	NULL

-- case: each branch of a union has its own correlation
SELECT k, (SELECT sum(v) FROM (SELECT v FROM b WHERE b.k = a.k UNION ALL SELECT v FROM c WHERE c.k > a.k)) FROM a;
--> 1	25
--> 2	20
--> 2	20
--> 3	NULL
--> 5	NULL
--> NULL	NULL

-- case: the correlation lies below an outer join
SELECT k, (SELECT count(c.v) FROM (SELECT * FROM b WHERE b.k < a.k) b LEFT JOIN c ON b.k = c.k) FROM a;
--> 1	0
--> 2	2
--> 2	2
--> 3	4
--> 5	4
--> NULL	0

-- case: the correlation lies below a window
SELECT k, (SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY v) n FROM b WHERE b.k <= a.k)) FROM a;
--> 1	2
--> 2	3
--> 2	3
--> 3	4
--> NULL	NULL
--> 5	5

-- case: EXISTS with an equality and an inequality
SELECT k, v FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.v <> a.v);
--> 1	10

-- case: NOT EXISTS around another EXISTS
SELECT k, v FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND EXISTS (SELECT 1 FROM c WHERE c.v = b.k));
--> 5	50
--> NULL	40

-- case: EXISTS of a global aggregate is always true
SELECT k, v FROM a WHERE EXISTS (SELECT max(v) FROM b WHERE b.k = a.k);
--> 1	10
--> 2	20
--> 2	NULL
--> 3	30
--> 5	50
--> NULL	40

-- case: EXISTS with GROUP BY and HAVING, under an OR
SELECT k, v FROM a WHERE EXISTS (SELECT s FROM b WHERE b.k > a.k GROUP BY s HAVING count(*) = 1) OR v = 50;
--> 1	10
--> 2	20
--> 2	NULL
--> 3	30
--> 5	50

-- case: IN over a correlated aggregate
SELECT k, v FROM a WHERE v IN (SELECT max(v) FROM b WHERE b.s = a.s);
--> 2	20

-- case: correlated NOT IN with NULLs on both sides
SELECT k, v FROM a WHERE v NOT IN (SELECT v FROM b WHERE b.k = a.k);
--> 1	10
--> 5	50
--> NULL	40

-- case: NOT IN a list with a NULL keeps no row
SELECT k FROM a WHERE k NOT IN (SELECT k FROM b);

-- case: NOT IN drops a NULL value
SELECT k FROM a WHERE k NOT IN (SELECT k FROM c);
--> 3
--> 5

-- case: NOT IN an empty list keeps a NULL value
SELECT k FROM a WHERE k NOT IN (SELECT k FROM c WHERE v > 9);
--> 1
--> 2
--> 2
--> 3
--> 5
--> NULL

-- case: NOT IN of two columns compares NULLs column by column
SELECT k, v FROM a WHERE (k, v) NOT IN (SELECT k, v FROM b);
--> 1	10
--> 5	50

-- case: NOT IN under an OR
SELECT k FROM a WHERE k NOT IN (SELECT k FROM c) OR v = 10;
--> 1
--> 3
--> 5

-- case: IN in the condition of an outer join
SELECT a.k, b.v FROM a LEFT JOIN b ON a.k = b.k AND b.k IN (SELECT v FROM c WHERE v > 1);
--> 1	NULL
--> 2	20
--> 2	20
--> 3	NULL
--> 5	NULL
--> NULL	NULL

-- case: a correlated subquery in HAVING
SELECT s, sum(v) FROM a GROUP BY s HAVING sum(v) > (SELECT sum(v) FROM b WHERE b.s = a.s);
--> x	60

-- case: a subquery correlated with an aggregate's result
SELECT n, (SELECT count(*) FROM b WHERE b.v < n) FROM (SELECT s, sum(v) n FROM a GROUP BY s);
--> 20	4
--> 30	5
--> 40	5
--> 60	5

-- case: IN in a join condition is false where it is unknown
SELECT a.k, c.v FROM a LEFT JOIN c ON (a.k IN (SELECT k FROM b)) IS NULL AND c.k = 1;
--> 1	NULL
--> 2	NULL
--> 2	NULL
--> 3	NULL
--> 5	NULL
--> NULL	NULL

-- case: NOT IN on the preserved side of an outer join
SELECT a.k, c.v FROM a LEFT JOIN c ON a.k NOT IN (SELECT k FROM c) AND c.k = 1;
--> 1	NULL
--> 2	NULL
--> 2	NULL
--> 3	1
--> 5	1
--> NULL	1
