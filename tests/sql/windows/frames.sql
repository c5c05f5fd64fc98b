-- setup
CREATE TEMPORARY VIEW t AS SELECT * FROM VALUES
  (1, 'a', 1, 1.5D, 10.25BD, DATE'2024-01-01', 'pear'), (2, 'a', 1, 0.1D, NULL, DATE'2024-01-31', NULL),
  (3, 'a', 3, 0.2D, -4.00BD, DATE'2024-02-29', 'a rather long apple'), (4, 'a', NULL, NULL, 7.10BD, NULL, 'fig'),
  (5, 'b', 2147483647, double('NaN'), 1.00BD, DATE'2024-03-01', NULL), (6, 'b', -5, 0.7D, 1.00BD, DATE'2024-03-02', 'fig'),
  (7, NULL, 4, -0.0D, 2.50BD, DATE'1999-12-31', 'kiwi'), (8, NULL, NULL, 0.0D, NULL, NULL, NULL) AS t(id, g, n, x, d, day, s);

-- case: ROWS frames before, after and at the current row
SELECT id, collect_list(id) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING), sum(id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING),
  count(n) OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2147483647 FOLLOWING), min(s) OVER (ORDER BY id ROWS CURRENT ROW) FROM t;
--> 7	[4,5]	NULL	0	kiwi
--> 8	[5,6]	NULL	0	NULL
--> 1	[]	33	2	pear
--> 2	[]	30	1	NULL
--> 3	[1]	26	0	a rather long apple
--> 4	[1,2]	21	0	fig
--> 5	[2,3]	15	1	NULL
--> 6	[3,4]	8	0	fig

-- case: RANGE frames over integers, with NULLs first and last
SELECT id, sum(id) OVER (ORDER BY n RANGE BETWEEN 2 PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY n DESC RANGE BETWEEN 1 FOLLOWING AND 3 FOLLOWING),
  sum(id) OVER (ORDER BY n NULLS LAST RANGE BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING), sum(id) OVER (ORDER BY n RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) FROM t;
--> 6	6	NULL	36	12
--> 1	3	NULL	30	18
--> 2	3	NULL	30	18
--> 3	6	3	27	21
--> 7	10	6	27	24
--> 5	5	NULL	17	31
--> 4	12	12	12	12
--> 8	12	12	12	12

-- case: RANGE frames over doubles, decimals and several keys
SELECT id, sum(id) OVER (ORDER BY x RANGE BETWEEN 0.5 PRECEDING AND 0.5 FOLLOWING), sum(id) OVER (ORDER BY d DESC RANGE BETWEEN 1.5 PRECEDING AND CURRENT ROW),
  sum(id) OVER (ORDER BY s, g RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM t;
--> 8	20	10	36
--> 2	20	10	28
--> 5	5	18	26
--> 3	26	3	21
--> 4	4	4	18
--> 6	9	18	14
--> 7	20	7	8
--> 1	1	1	1

-- case: RANGE frames over dates and timestamps
SELECT id, sum(id) OVER (ORDER BY day RANGE BETWEEN 30 PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY day RANGE BETWEEN CURRENT ROW AND INTERVAL 1 MONTH FOLLOWING),
  sum(id) OVER (ORDER BY timestamp(day) DESC RANGE BETWEEN INTERVAL 36 HOURS PRECEDING AND CURRENT ROW) FROM t;
--> 6	14	6	6
--> 5	10	11	11
--> 3	5	14	8
--> 2	3	5	2
--> 1	1	3	1
--> 7	7	7	7
--> 4	12	12	12
--> 8	12	12	12

-- case: a sliding sum of doubles recovers after NaN leaves the frame
SELECT id, sum(x) OVER (ORDER BY id ROWS 2 PRECEDING), avg(x) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 2 FOLLOWING) FROM t;
--> 1	1.5	0.6
--> 2	1.6	0.15000000000000002
--> 3	1.8	NaN
--> 4	0.30000000000000004	NaN
--> 5	NaN	NaN
--> 6	NaN	0.2333333333333333
--> 7	NaN	0.0
--> 8	0.7	0.0

-- case: a RANGE bound that overflows raises an error
SELECT id, sum(id) OVER (ORDER BY n RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM t;
--! ARITHMETIC_OVERFLOW
