-- case: a CTE reads an earlier one and is used twice
WITH a AS (SELECT 1 AS x), b(y) AS (SELECT x + 1 FROM a) SELECT * FROM a, b, a AS c;
--> 1	2	1

-- case: an inner CTE hides an outer one, which its own body reads
WITH a AS (SELECT 1 AS x) SELECT (WITH a AS (SELECT x + 10 AS x FROM a) SELECT x FROM a), x FROM a;
--> 11	1

-- case: a random CTE gives the same rows to each use
WITH r AS (SELECT rand() AS x) SELECT count(*) FROM r JOIN r AS s USING (x);
--> 1

-- case: two CTEs may not share a name
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a;
--! DUPLICATED_CTE_NAMES

-- case: a CTE does not see itself without RECURSIVE
WITH a AS (SELECT * FROM a) SELECT * FROM a;
--! TABLE_OR_VIEW_NOT_FOUND

-- case: a recursion ends when a level has no rows
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50) SELECT count(*), sum(i) FROM n;
--> 50	1275

-- case: LIMIT ends an endless recursion
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i * 2 FROM n) SELECT i FROM n LIMIT 4;
--> 1
--> 2
--> 4
--> 8

-- case: a recursion joins another CTE to walk a graph
WITH RECURSIVE edge(a, b) AS (VALUES (1, 2), (1, 3), (2, 4), (4, 5), (7, 8)),
  path(node, route) AS (SELECT 1, array(1) UNION ALL SELECT b, route || array(b) FROM path JOIN edge ON a = node)
SELECT * FROM path;
--> 1	[1]
--> 2	[1,2]
--> 3	[1,3]
--> 4	[1,2,4]
--> 5	[1,2,4,5]

-- case: an empty anchor gives no rows
WITH RECURSIVE n(i) AS (SELECT 1 WHERE false UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n;
--> 0

-- case: a recursion may reach MAX RECURSION LEVEL
WITH RECURSIVE n(i) MAX RECURSION LEVEL 3 AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n;
--> 1
--> 2
--> 3

-- case: a recursion may not pass MAX RECURSION LEVEL
WITH RECURSIVE n(i) MAX RECURSION LEVEL 3 AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT * FROM n;
--! RECURSION_LEVEL_LIMIT_EXCEEDED

-- case: a recursion needs UNION ALL
WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n) SELECT * FROM n;
--! UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE

-- case: the anchor must come first
WITH RECURSIVE n(i) AS (SELECT i FROM n UNION ALL SELECT 1) SELECT * FROM n;
--! INVALID_RECURSIVE_CTE

-- case: the recursive reference may not be aggregated
WITH RECURSIVE n(i) AS (SELECT 1L UNION ALL SELECT count(*) FROM n) SELECT * FROM n;
--! INVALID_RECURSIVE_REFERENCE.PLACE
