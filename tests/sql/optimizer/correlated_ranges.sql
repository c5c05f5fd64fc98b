-- setup
CREATE TABLE a USING parquet AS SELECT * FROM VALUES (1, 10), (1, 20), (1, 20), (2, 5), (3, 30), (1, NULL) AS a(k, t);
CREATE TABLE b USING parquet AS
  SELECT * FROM VALUES (1, 8, 'p'), (1, 20, NULL), (1, 25, 'r'), (2, 7, 's'), (2, NULL, 't') AS b(k, t, v);

-- case: aggregates under an inequality give their empty results where nothing matches
SELECT t, (SELECT count(*) FROM b WHERE b.t <= a.t), (SELECT sum(t) FROM b WHERE b.t < a.t AND b.k = a.k) FROM a;
--> 10	2	8
--> 20	3	8
--> 20	3	8
--> 30	4	NULL
--> 5	0	NULL
--> NULL	0	NULL
SELECT t, (SELECT coalesce(max(t), -1) + count(v) FROM b WHERE b.t > a.t) FROM a;
--> 10	26
--> 20	26
--> 20	26
--> 30	-1
--> 5	28
--> NULL	-1
SELECT t, (SELECT array_sort(collect_list(v)) FROM b WHERE b.t > a.t) FROM a;
--> 10	["r"]
--> 20	["r"]
--> 20	["r"]
--> 30	[]
--> 5	["p","r","s"]
--> NULL	[]

-- case: a lateral aggregate gives a row for every outer row
SELECT * FROM a, LATERAL (SELECT count(*) n, min(v) FROM b WHERE b.t BETWEEN a.t - 2 AND a.t + 2);
--> 1	10	1	p
--> 1	20	1	NULL
--> 1	20	1	NULL
--> 1	NULL	0	NULL
--> 2	5	1	s
--> 3	30	0	NULL
SELECT * FROM a, LATERAL (SELECT count(*) n FROM b WHERE b.t < a.t HAVING n < 2);
--> 1	NULL	0
--> 2	5	0

-- case: the latest row before the outer one
SELECT t, (SELECT v FROM b WHERE b.k = a.k AND b.t <= a.t ORDER BY b.t DESC LIMIT 1) FROM a;
--> 10	p
--> 20	NULL
--> 20	NULL
--> 30	NULL
--> 5	NULL
--> NULL	NULL
SELECT t, (SELECT t FROM b WHERE a.t + 0L < b.t ORDER BY t LIMIT 1) FROM a;
--> 10	20
--> 20	25
--> 20	25
--> 30	NULL
--> 5	7
--> NULL	NULL

-- case: the order may run away from the outer row
SELECT t, (SELECT t FROM b WHERE b.t <= a.t ORDER BY t LIMIT 1) FROM a;
--> 10	7
--> 20	7
--> 20	7
--> 30	7
--> 5	NULL
--> NULL	NULL

-- case: what is selected from the latest row is NULL only where there is none
SELECT t, (SELECT coalesce(v, 'none') FROM b WHERE b.t <= a.t ORDER BY b.t DESC LIMIT 1) FROM a;
--> 10	p
--> 20	none
--> 20	none
--> 30	r
--> 5	NULL
--> NULL	NULL
SELECT * FROM a LEFT JOIN LATERAL (SELECT 1 one, a.k own, a.t - b.t age FROM b WHERE b.t < a.t ORDER BY b.t DESC LIMIT 2);
--> 1	10	1	1	2
--> 1	10	1	1	3
--> 1	20	1	1	12
--> 1	20	1	1	12
--> 1	20	1	1	13
--> 1	20	1	1	13
--> 1	NULL	NULL	NULL	NULL
--> 2	5	NULL	NULL	NULL
--> 3	30	1	3	10
--> 3	30	1	3	5

-- case: conditions on a lateral join follow its limit
SELECT a.t, x.t FROM a, LATERAL (SELECT * FROM b WHERE b.t < a.t ORDER BY b.t DESC LIMIT 1) x WHERE x.v <> 'r';
--> 10	8
--> 20	8
--> 20	8
SELECT a.t, x.t FROM a LEFT JOIN LATERAL (SELECT * FROM b WHERE b.t < a.t ORDER BY b.t DESC LIMIT 1) x ON x.v <> 'r';
--> 10	8
--> 20	8
--> 20	8
--> 30	NULL
--> 5	NULL
--> NULL	NULL

-- case: NULLs keep their place in an order that the condition does not compare
SELECT t, (SELECT t FROM b WHERE b.t <= a.t ORDER BY v LIMIT 1) FROM a;
--> 10	8
--> 20	20
--> 20	20
--> 30	20
--> 5	NULL
--> NULL	NULL
SELECT t, (SELECT v FROM b WHERE b.k >= a.k ORDER BY t LIMIT 1) FROM a;
--> 10	t
--> 20	t
--> 20	t
--> 30	NULL
--> 5	t
--> NULL	t

-- case: an offset skips the latest row
SELECT t, (SELECT t FROM b WHERE b.t <= a.t ORDER BY t DESC LIMIT 1 OFFSET 1) FROM a;
--> 10	7
--> 20	8
--> 20	8
--> 30	20
--> 5	NULL
--> NULL	NULL
