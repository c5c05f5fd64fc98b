-- setup
create temporary view n as select * from values (1, 0.5d, 1.45, 127L), (2, -2.5d, -1.55, -129L), (3, 1e19d, 99999.99, 9223372036854775807L), (4, double('nan'), 0.00, 0L), (5, null, null, null), (6, double('-inf'), -0.05, -2147483649L) t(id, d, m, l);

-- case: a double is truncated to an integer and rounded to a decimal
select id, try_cast(d as int), try_cast(d as bigint), try_cast(d as decimal(5,0)), cast(d as float), cast(d as boolean), cast(d as string) from n;
--> 1	0	0	1	0.5	true	0.5
--> 2	-2	-2	-3	-2.5	true	-2.5
--> 3	NULL	NULL	NULL	1.0E19	true	1.0E19
--> 4	NULL	NULL	NULL	NaN	true	NaN
--> 5	NULL	NULL	NULL	NULL	NULL	NULL
--> 6	NULL	NULL	NULL	-Infinity	true	-Infinity

-- case: a decimal is truncated to an integer and rounded to a smaller scale
select id, try_cast(m as tinyint), cast(m as int), try_cast(m as decimal(6,1)), cast(m as decimal(30,20)), cast(m as double), cast(m as float), cast(m as boolean) from n;
--> 1	1	1	1.5	1.45000000000000000000	1.45	1.45	true
--> 2	-1	-1	-1.6	-1.55000000000000000000	-1.55	-1.55	true
--> 3	NULL	99999	NULL	99999.99000000000000000000	99999.99	99999.99	true
--> 4	0	0	0.0	0.00000000000000000000	0.0	0.0	false
--> 5	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> 6	0	0	-0.1	-0.05000000000000000000	-0.05	-0.05	true

-- case: try_cast of a BIGINT gives NULL where it does not fit
select id, try_cast(l as tinyint), try_cast(l as int), cast(l as double), cast(l as float), try_cast(l as decimal(10,2)), cast(l as decimal(38,10)) from n;
--> 1	127	127	127.0	127.0	127.00	127.0000000000
--> 2	NULL	-129	-129.0	-129.0	-129.00	-129.0000000000
--> 3	NULL	NULL	9.223372036854776E18	9.223372E18	NULL	9223372036854775807.0000000000
--> 4	0	0	0.0	0.0	0.00	0.0000000000
--> 5	NULL	NULL	NULL	NULL	NULL	NULL
--> 6	NULL	NULL	-2.147483649E9	-2.14748365E9	NULL	-2147483649.0000000000

-- case: narrowing an integer raises an error on overflow
select cast(l as tinyint) from n;
--! CAST_OVERFLOW

-- case: a double beyond BIGINT raises an error
select cast(d as bigint) from n;
--! CAST_OVERFLOW

-- case: a decimal beyond the precision raises an error
select cast(m as decimal(3,1)) from n;
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

-- case: booleans become numbers, and floating-point values print as Java's do
select cast(true as int), cast(false as decimal(3,1)), cast(1e7d as string), cast(1e-4d as string), cast(1.0e-45f as string), cast(-0.0d as string), cast(2e23d as string);
--> 1	0.0	1.0E7	1.0E-4	1.4E-45	-0.0	1.9999999999999998E23

-- case: without ANSI mode, casts wrap, saturate or give NULL
set spark.sql.ansi.enabled=false;
select id, cast(d as tinyint), cast(d as int), cast(d as bigint), cast(d as decimal(5,0)), cast(m as tinyint), cast(m as decimal(3,1)), cast(l as tinyint), cast(l as int), hex(cast(l as binary)) from n;
--> 1	0	0	0	1	1	1.5	127	127	000000000000007F
--> 2	-2	-2	-2	-3	-1	-1.6	127	-129	FFFFFFFFFFFFFF7F
--> 3	-1	2147483647	9223372036854775807	NULL	-97	NULL	-1	-1	7FFFFFFFFFFFFFFF
--> 4	0	0	0	NULL	0	0.0	0	0	0000000000000000
--> 5	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> 6	0	-2147483648	-9223372036854775808	NULL	0	-0.1	-1	2147483647	FFFFFFFF7FFFFFFF
