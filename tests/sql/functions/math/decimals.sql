-- setup
create temporary view n as select cast(a as decimal(12,2)) a, cast(b as decimal(5,3)) b, cast(w as decimal(38,10)) w from values (10.05, 0.333, '1234567890123456789012345678.0123456789'), (-0.01, -99.999, '-0.0000000005'), (9999999999.99, 0.001, '1'), (null, 2, null) t(a, b, w);

-- case: values and types of arithmetic within 38 digits
select a + b, a - b, a * b, a / b, a % b, a div b, pmod(a, b), a * a * a, a + 1, a * 1.5d, typeof(a / b), typeof(a * 10) from n;
--> -100.009	99.989	0.99999	0.00010000	-0.010	0	-0.010	-0.000001	0.99	-0.015	decimal(21,8)	decimal(15,2)
--> 10.383	9.717	3.34665	30.18018018	0.060	30	0.060	1015.075125	11.05	15.075000000000001	decimal(21,8)	decimal(15,2)
--> 9999999999.991	9999999999.989	9999999.99999	9999999999990.00000000	0.000	9999999999990	0.000	999999999997000000000002999999.999999	10000000000.99	1.4999999999985E10	decimal(21,8)	decimal(15,2)
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	decimal(21,8)	decimal(15,2)

-- case: results beyond 38 digits lose scale
select w + a, try_multiply(w, a), w / b, w % b, a / w, w > a, typeof(w * a), typeof(w / b) from n;
--> -0.010000001	0.000000	0.0000000	-0.0000000005	20000000.000000000000000000	true	decimal(38,6)	decimal(38,7)
--> 10000000000.990000000	9999999999.990000	1000.0000000	0.0000000000	9999999999.990000000000000000	false	decimal(38,6)	decimal(38,7)
--> 1234567890123456789012345688.062345679	12407407295740740729574074064.024074	3707411081451822189226263297.3343714	0.1113456789	0.000000000000000000	true	decimal(38,6)	decimal(38,7)
--> NULL	NULL	NULL	NULL	NULL	NULL	decimal(38,6)	decimal(38,7)

-- case: a product that does not fit raises an error
select w * w from n;
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

-- case: rounding to positive and negative places
select round(a, 1), bround(a, 1), round(a, -1), ceil(a), floor(a), ceil(b, 1), floor(b, -1), round(w), abs(b), typeof(round(a, 1)) from n;
--> 0.0	0.0	0	0	-1	-99.9	-100	0	99.999	decimal(12,1)
--> 10.1	10.0	10	11	10	0.4	0	1234567890123456789012345678	0.333	decimal(12,1)
--> 10000000000.0	10000000000.0	10000000000	10000000000	9999999999	0.1	0	1	0.001	decimal(12,1)
--> NULL	NULL	NULL	NULL	NULL	2.0	0	NULL	2.000	decimal(12,1)

-- case: sum and avg widen their type
select sum(a), avg(a), sum(w), avg(b), typeof(sum(a)), typeof(avg(a)) from n;
--> 10000000010.03	3333333336.676667	1234567890123456789012345679.0123456784	-24.4162500	decimal(22,2)	decimal(16,6)

-- case: without ANSI mode, overflow and division by zero are NULL
set spark.sql.ansi.enabled=false;
select w * w, a / 0 from n;
--> 0.000000	NULL
--> 1.000000	NULL
--> NULL	NULL
--> NULL	NULL

-- case: without precision loss, results keep their scale or are NULL
set spark.sql.decimalOperations.allowPrecisionLoss=false;
select typeof(w * b), typeof(w / b), typeof(w + a), w / b from n;
--> decimal(38,13)	decimal(38,11)	decimal(38,10)	0.00000000001
--> decimal(38,13)	decimal(38,11)	decimal(38,10)	1000.00000000000
--> decimal(38,13)	decimal(38,11)	decimal(38,10)	NULL
--> decimal(38,13)	decimal(38,11)	decimal(38,10)	NULL
