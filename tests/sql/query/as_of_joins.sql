-- The answers are those of Spark 4.3, since 4.1 has no ASOF JOIN.

-- setup
SET spark.sql.join.asofJoin.enabled=true;
CREATE TABLE trades USING parquet AS
  SELECT * FROM VALUES (1, 10), (1, 20), (1, 20), (2, 5), (2, 7), (3, 30), (1, NULL), (NULL, 9) AS t(k, t);
CREATE TABLE quotes USING parquet AS
  SELECT * FROM VALUES (1, 8, 'a'), (1, 20, 'b'), (1, 25, 'c'), (2, 7, 'd'), (2, NULL, 'e'), (NULL, 2, 'f') AS q(k, u, v);

-- case: each operator looks one way, with or without the equal value
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u);
--> 10	a
--> 20	b
--> 20	b
--> 30	c
--> 5	f
--> 7	d
--> 9	a
SELECT t, v FROM trades INNER ASOF JOIN quotes MATCH_CONDITION (t > u);
--> 10	a
--> 20	a
--> 20	a
--> 30	c
--> 5	f
--> 7	f
--> 9	a
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t <= u);
--> 10	b
--> 20	b
--> 20	b
--> 5	d
--> 7	d
--> 9	b
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t < u);
--> 10	b
--> 20	c
--> 20	c
--> 5	d
--> 7	a
--> 9	b

-- case: the right side's operand may come first
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (u < t);
--> 10	a
--> 20	a
--> 20	a
--> 30	c
--> 5	f
--> 7	f
--> 9	a
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (u >= t);
--> 10	b
--> 20	b
--> 20	b
--> 5	d
--> 7	d
--> 9	b

-- case: a left join keeps the rows with no match, and USING shows its key once
SELECT * FROM trades LEFT ASOF JOIN quotes MATCH_CONDITION (t >= u) USING (k);
--> 1	10	8	a
--> 1	20	20	b
--> 1	20	20	b
--> 1	NULL	NULL	NULL
--> 2	5	NULL	NULL
--> 2	7	7	d
--> 3	30	NULL	NULL
--> NULL	9	NULL	NULL
SELECT a.k, b.k, v FROM trades a LEFT OUTER ASOF JOIN quotes b MATCH_CONDITION (t < u) ON a.k <=> b.k;
--> 1	1	b
--> 1	1	c
--> 1	1	c
--> 1	NULL	NULL
--> 2	2	d
--> 2	NULL	NULL
--> 3	NULL	NULL
--> NULL	NULL	NULL

-- case: ON chooses among the rows before the nearest is taken, and WHERE afterwards
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) ON v <> 'b' AND t > 9;
--> 10	a
--> 20	a
--> 20	a
--> 30	c
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) WHERE v <> 'b' AND t > 9;
--> 10	a
--> 30	c
SELECT t, v FROM trades LEFT ASOF JOIN quotes MATCH_CONDITION (t >= u) ON t > 9 AND t - u < 5;
--> 10	a
--> 20	b
--> 20	b
--> 30	NULL
--> 5	NULL
--> 7	NULL
--> 9	NULL
--> NULL	NULL
SELECT t, v FROM trades LEFT ASOF JOIN quotes MATCH_CONDITION (t >= u) WHERE u < t;
--> 10	a
--> 30	c
--> 5	f
--> 9	a

-- case: a later join does not narrow the right side
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) JOIN VALUES (8), (9) AS w(x) ON u = x AND x = 8;
--> 10	a
--> 9	a
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) WHERE u IN (SELECT id + 8 FROM range(1));
--> 10	a
--> 9	a

-- case: as-of joins follow one another
SELECT t, a.v, b.v FROM trades ASOF JOIN quotes a MATCH_CONDITION (t >= a.u) LEFT ASOF JOIN quotes b MATCH_CONDITION (a.u < b.u);
--> 10	a	b
--> 20	b	c
--> 20	b	c
--> 30	c	NULL
--> 5	f	d
--> 7	d	a
--> 9	a	b

-- case: operands may be computed, and of any ordered type
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t - 1 >= u + 0.5);
--> 10	a
--> 20	a
--> 20	a
--> 30	c
--> 5	f
--> 7	f
--> 9	d
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (string(t) >= string(u));
--> 20	b
--> 20	b
--> 30	c
--> 5	c
--> 7	d
--> 9	a
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (timestamp_seconds(t) > timestamp_seconds(u));
--> 10	a
--> 20	a
--> 20	a
--> 30	c
--> 5	f
--> 7	f
--> 9	a
SELECT a.k, t, v FROM trades a ASOF JOIN quotes b MATCH_CONDITION ((a.k, t) >= (b.k, u));
--> 1	10	a
--> 1	20	b
--> 1	20	b
--> 1	NULL	f
--> 2	5	e
--> 2	7	d
--> 3	30	d
--> NULL	9	f

-- case: NaN is the greatest value
SELECT x, y FROM VALUES (1D), (double('NaN')) AS a(x) ASOF JOIN VALUES (0D), (double('inf')), (double('NaN')) AS b(y) MATCH_CONDITION (x > y);
--> 1.0	0.0
--> NaN	Infinity

-- case: a constant belongs to the side on which it is written
SELECT DISTINCT v FROM trades ASOF JOIN quotes MATCH_CONDITION (9 >= u);
--> a
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (u <= 9);
--! ASOF_JOIN_MATCH_CONDITION_TABLE_REFERENCE

-- case: an empty side
SELECT count(*), count(v) FROM trades LEFT ASOF JOIN (SELECT * FROM quotes WHERE false) MATCH_CONDITION (t >= u);
--> 8	0
SELECT count(*) FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) ON v = 'z';
--> 0

-- case: subqueries in ON
SELECT t, v FROM trades ASOF JOIN quotes q MATCH_CONDITION (t >= u) ON q.k IN (SELECT 2);
--> 10	d
--> 20	d
--> 20	d
--> 30	d
--> 7	d
--> 9	d
SELECT t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) ON u < (SELECT max(u) FROM quotes);
--> 10	a
--> 20	b
--> 20	b
--> 30	b
--> 5	f
--> 7	d
--> 9	a

-- case: in a stored view, a CTE, a subquery and a pipe
CREATE VIEW priced AS SELECT k, t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u) USING (k);
SELECT * FROM priced WHERE v <> 'b';
--> 1	10	a
--> 2	7	d
WITH p AS (SELECT t, u FROM trades ASOF JOIN quotes MATCH_CONDITION (t > u)) SELECT DISTINCT a.t, b.t FROM p a JOIN p b ON a.u = b.u AND a.t < b.t;
--> 10	20
--> 5	7
--> 9	10
--> 9	20
SELECT id, (SELECT sum(u) FROM trades a ASOF JOIN quotes MATCH_CONDITION (t >= u) WHERE a.k = id) FROM range(4);
--> 0	NULL
--> 1	48
--> 2	9
--> 3	25
FROM trades |> ASOF JOIN quotes MATCH_CONDITION (t >= u) USING (k) |> SELECT t, v;
--> 10	a
--> 20	b
--> 20	b
--> 7	d

-- case: a recursion steps through the right side
WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT u FROM c ASOF JOIN quotes MATCH_CONDITION (n < u)) SELECT * FROM c;
--> 1
--> 2
--> 20
--> 25
--> 7
--> 8

-- case: a cached as-of join follows writes to both sides, and is not taken for another join
CACHE TABLE priced;
SELECT k, t, v FROM trades JOIN quotes USING (k) WHERE t >= u;
--> 1	10	a
--> 1	20	a
--> 1	20	a
--> 1	20	b
--> 1	20	b
--> 2	7	d
SELECT k, t, v FROM trades ASOF JOIN quotes MATCH_CONDITION (t > u) USING (k);
--> 1	10	a
--> 1	20	a
--> 1	20	a
INSERT INTO quotes VALUES (1, 9, 'g');
SELECT * FROM priced;
--> 1	10	g
--> 1	20	b
--> 1	20	b
--> 2	7	d
INSERT INTO trades VALUES (1, 26);
SELECT * FROM priced;
--> 1	10	g
--> 1	20	b
--> 1	20	b
--> 1	26	c
--> 2	7	d

-- case: the new words are still names
SELECT asof.t, v FROM trades asof JOIN quotes ON asof.t = u;
--> 20	b
--> 20	b
--> 7	d
--> 9	g
SELECT count(*) FROM trades asof JOIN quotes match_condition (a, b, c) ON t = b;
--> 4
SELECT count(*) FROM trades asof JOIN quotes ASOF JOIN range(3) MATCH_CONDITION (asof.t > id);
--> 56
SELECT asof, match_condition FROM (SELECT 1 asof, 2 match_condition) asof;
--> 1	2

-- case: the match must be one inequality
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (t = u);
--! ASOF_JOIN_MATCH_CONDITION_INVALID_OPERATOR
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u AND t < u + 3);
--! ASOF_JOIN_MATCH_CONDITION_INVALID_OPERATOR
SELECT * FROM trades a ASOF JOIN quotes b ON a.k = b.k;
--! PARSE_SYNTAX_ERROR

-- case: each operand reads one side
SELECT * FROM trades a ASOF JOIN quotes MATCH_CONDITION (t >= a.k);
--! ASOF_JOIN_MATCH_CONDITION_TABLE_REFERENCE
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (t - u >= 0);
--! ASOF_JOIN_MATCH_CONDITION_TABLE_REFERENCE

-- case: an operand is a plain value
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (t + rand() >= u);
--! ASOF_JOIN_MATCH_CONDITION_INVALID_EXPRESSION
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= u + (SELECT 1));
--! ASOF_JOIN_MATCH_CONDITION_INVALID_EXPRESSION
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (max(t) >= u);
--! ASOF_JOIN_MATCH_CONDITION_INVALID_EXPRESSION
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (explode(array(t)) >= u);
--! ASOF_JOIN_MATCH_CONDITION_INVALID_EXPRESSION

-- case: the operands must have an order in common
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (t >= DATE '2020-01-01' + u);
--! ASOF_JOIN_MATCH_CONDITION_INVALID_TYPE
SELECT * FROM trades ASOF JOIN quotes MATCH_CONDITION (map(1, t) >= map(1, u));
--! ASOF_JOIN_MATCH_CONDITION_INVALID_TYPE

-- case: only inner and left joins
SELECT * FROM trades RIGHT ASOF JOIN quotes MATCH_CONDITION (t >= u);
--! PARSE_SYNTAX_ERROR
SELECT * FROM trades NATURAL ASOF JOIN quotes MATCH_CONDITION (t >= u);
--! PARSE_SYNTAX_ERROR
