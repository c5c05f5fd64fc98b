-- setup
CREATE TEMP VIEW l AS VALUES (1, 'a'), (2, 'b'), (2, 'c'), (NULL, 'd'), (4, 'e') AS l(k, x);
CREATE TEMP VIEW r AS VALUES (2, 20), (2, 21), (3, 30), (NULL, 40), (4, NULL) AS r(k, y);

-- case: an inner join multiplies duplicate keys and drops NULL keys
SELECT * FROM l JOIN r ON l.k = r.k;
--> 2	b	2	20
--> 2	b	2	21
--> 2	c	2	20
--> 2	c	2	21
--> 4	e	4	NULL

-- case: a left join pads rows that fail the rest of the condition
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND y > 20;
--> 1	a	NULL	NULL
--> 2	b	2	21
--> 2	c	2	21
--> 4	e	NULL	NULL
--> NULL	d	NULL	NULL

-- case: a right join on null-safe equality matches NULL keys
SELECT * FROM l RIGHT JOIN r ON l.k <=> r.k;
--> 2	b	2	20
--> 2	b	2	21
--> 2	c	2	20
--> 2	c	2	21
--> 4	e	4	NULL
--> NULL	NULL	3	30
--> NULL	d	NULL	40

-- case: a full join pads both sides
SELECT * FROM l FULL JOIN r ON l.k = r.k AND x <> 'b';
--> 1	a	NULL	NULL
--> 2	b	NULL	NULL
--> 2	c	2	20
--> 2	c	2	21
--> 4	e	4	NULL
--> NULL	NULL	3	30
--> NULL	NULL	NULL	40
--> NULL	d	NULL	NULL

-- case: a semi join gives each matching row once
SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k;
--> 2	b
--> 2	c
--> 4	e

-- case: an anti join keeps NULL keys
SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k;
--> 1	a
--> NULL	d

-- case: a cross join gives every pair
SELECT count(*) FROM l CROSS JOIN r;
--> 25

-- case: a full join without an equality
SELECT x, y FROM l FULL JOIN r ON l.k > r.k;
--> NULL	40
--> NULL	NULL
--> a	NULL
--> b	NULL
--> c	NULL
--> d	NULL
--> e	20
--> e	21
--> e	30

-- case: an anti join without an equality
SELECT x FROM l ANTI JOIN r ON l.k < r.k;
--> d
--> e

-- case: a full join USING merges the key and keeps each side's own
SELECT *, l.k, r.k FROM l FULL JOIN r USING (k);
--> 1	a	NULL	1	NULL
--> 2	b	20	2	2
--> 2	b	21	2	2
--> 2	c	20	2	2
--> 2	c	21	2	2
--> 3	NULL	30	NULL	3
--> 4	e	NULL	4	4
--> NULL	NULL	40	NULL	NULL
--> NULL	d	NULL	NULL	NULL

-- case: a natural right join takes the key from the right
SELECT * FROM l NATURAL RIGHT JOIN r;
--> 2	b	20
--> 2	b	21
--> 2	c	20
--> 2	c	21
--> 3	NULL	30
--> 4	e	NULL
--> NULL	NULL	40

-- case: a qualified star includes its side's USING column
SELECT r.* FROM l LEFT JOIN r USING (k);
--> 2	20
--> 2	20
--> 2	21
--> 2	21
--> 4	NULL
--> NULL	NULL
--> NULL	NULL

-- case: a self-join tells its two sides apart
SELECT a.x, b.x FROM l a JOIN l b ON a.k = b.k AND a.x < b.x;
--> b	c

-- case: a comma join on keys of different types
SELECT x, y FROM l, r WHERE l.k = CAST(r.k AS STRING) AND y < 21;
--> b	20
--> c	20

-- case: a lateral aggregate may not read the outer row in its select list
SELECT x, z FROM l, LATERAL (SELECT max(y) + l.k AS z FROM r WHERE r.k = l.k);
--! UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE

-- case: a lateral count is zero for no matching rows
SELECT x, n FROM l, LATERAL (SELECT count(*) AS n FROM r WHERE r.k >= l.k);
--> a	4
--> b	4
--> c	4
--> d	0
--> e	1

-- case: a left lateral join takes the top row for each outer row
SELECT x, y FROM l LEFT JOIN LATERAL (SELECT y FROM r WHERE r.k = l.k ORDER BY y DESC LIMIT 1) ON true;
--> a	NULL
--> b	21
--> c	21
--> d	NULL
--> e	NULL

-- case: a lateral generator with a join condition
SELECT x, v FROM l JOIN LATERAL explode(array(k, k + 1)) t(v) ON v > 2;
--> b	3
--> c	3
--> e	4
--> e	5

-- case: a column of both sides is ambiguous
SELECT k FROM l JOIN r ON l.k = r.k;
--! AMBIGUOUS_REFERENCE

-- case: a USING column must be on both sides
SELECT * FROM l JOIN r USING (x);
--! UNRESOLVED_USING_COLUMN_FOR_JOIN

-- case: a join condition must be boolean
SELECT * FROM l JOIN r ON y;
--! JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE

-- case: a lateral join may not be a right join
SELECT * FROM l RIGHT JOIN LATERAL (SELECT k) ON true;
--! INVALID_LATERAL_JOIN_TYPE
