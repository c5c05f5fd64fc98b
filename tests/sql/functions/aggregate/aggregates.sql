-- setup
create temporary view v as select * from values (1, 1, 1.5d, 'b', true), (1, 4, 2.5d, 'a', false), (1, 4, 7d, null, null), (1, 9, 1d, 'c', true), (2, 5, 3d, 'z', true), (3, null, null, null, null) t(g, i, d, s, b);

-- case: counts, sums, extremes, and boolean and bit aggregates skip NULLs
select g, count(i), count(i, s), count_if(b), sum(i), avg(i), sum(d), min(s), max(s), min_by(s, i), max_by(s, i), bool_and(b), bool_or(b), bit_and(i), bit_or(i), bit_xor(i) from v group by g;
--> 1	4	3	2	18	4.5	12.0	a	c	b	c	false	true	0	13	8
--> 2	1	1	1	5	5.0	3.0	z	z	z	z	true	true	5	5	5
--> 3	0	0	0	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: moments and regressions of groups of several, one and no values
select g, round(stddev(i), 9), round(var_pop(i), 9), round(skewness(i), 9), round(kurtosis(i), 9), round(covar_samp(i, d), 9), round(regr_slope(i, d), 9), round(regr_r2(i, d), 9), regr_count(i, d), regr_avgx(i, d) from v group by g;
--> 1	3.31662479	8.25	0.506407726	-0.94214876	-1.833333333	-0.244444444	0.040740741	4	3.0
--> 2	NULL	0.0	NULL	NULL	NULL	NULL	NULL	1	3.0
--> 3	NULL	NULL	NULL	NULL	NULL	NULL	NULL	0	NULL

-- case: percentiles, mode and collections skip NULLs
select g, median(i), percentile(i, array(0.25, 1)), percentile_approx(i, 0.5), mode(i), sort_array(collect_list(i)), sort_array(collect_set(i)), length(listagg(s, ', ')) from v group by g;
--> 1	4.0	[3.25,9.0]	4	4	[1,4,4,9]	[1,4,9]	7
--> 2	5.0	[5.0,5.0]	5	5	[5]	[5]	1
--> 3	NULL	NULL	NULL	NULL	[]	[]	NULL

-- case: aggregates of no rows give zero, NULL or an empty array
select count(i), sum(i), max(s), collect_list(i), approx_count_distinct(i), histogram_numeric(i, 2) from v where g > 5;
--> 0	NULL	NULL	[]	0	NULL

-- case: sum raises an error on overflow
select sum(l) from values (9223372036854775807), (1) t(l);
--! ARITHMETIC_OVERFLOW

-- case: try_sum gives NULL on overflow, and try_avg does not overflow
select try_sum(l), try_avg(l) from values (9223372036854775807), (1) t(l);
--> NULL	4.6116860184273879E18

-- case: without ANSI mode, sum wraps and skips strings that are not numbers
set spark.sql.ansi.enabled=false;
select sum(l), sum(s) from values (9223372036854775807, '1.5'), (1, 'x') t(l, s);
--> -9223372036854775808	1.5
