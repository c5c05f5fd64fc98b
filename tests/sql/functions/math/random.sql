-- case: seeded functions give Spark's values in each partition
select rand(1), randn(1), uuid(1), randstr(5, 1), uniform(1, 10, 1), uniform(1.0, 10.0, 1), shuffle(array(1, 2, 3, 4, 5), 1), monotonically_increasing_id() from range(0, 4, 1, 2);
--> 0.2861372051669987	-1.8126256284429794	00d7833b-3b37-4485-b16b-d30dada29eb8	7diP8	3	3.6	[1,3,2,4,5]	8589934593
--> 0.5311207224659675	0.2637682686300013	02ee75f5-7c9b-4bb0-af86-bc2654086f13	sWMRm	5	5.8	[2,4,5,1,3]	8589934592
--> 0.5993846534021868	1.2276070094376463	0444e71b-05d7-470d-9c99-c709e047a393	Arnv7	6	6.4	[1,2,3,4,5]	1
--> 0.6363787615254752	1.6845611254444919	1ced31d7-59ef-4bbc-aaf6-d506ef49e4d2	fYxVf	6	6.7	[2,1,5,4,3]	0

-- case: unseeded values are distinct and in range
select count(distinct u), min(r) >= 0, max(n) < 5, max(length(s)) from (select uuid() u, rand() r, uniform(0, 5) n, randstr(3) s from range(1000));
--> 1000	true	true	3

-- case: a seed must be constant
select rand(id) from range(1);
--! SEED_EXPRESSION_IS_UNFOLDABLE

-- case: whole batches and the rows after them continue one sequence
SELECT sum(hash(id, r)) FROM (SELECT id, rand(7) r FROM range(0, 9000, 1, 2));
--> -93070316100
