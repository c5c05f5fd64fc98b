-- case: a sum may pass the limit of its type and return
select sum(d) from values (99999999999999999999999999999999999999BD), (99999999999999999999999999999999999999BD), (-99999999999999999999999999999999999999BD) t(d);
--> 99999999999999999999999999999999999999

-- case: a decimal sum that ends beyond its type raises an error
select sum(d) from values (99999999999999999999999999999999999999BD), (99999999999999999999999999999999999999BD), (99999999999999999999999999999999999999BD), (99999999999999999999999999999999999999BD) t(d);
--! ARITHMETIC_OVERFLOW

-- case: hyperbolic functions of huge arguments do not overflow on the way
select asinh(1e308D), asinh(-1e200D), acosh(1e200D), acosh(-1e10D);
--> 709.889355822726	-461.2101657793691	461.2101657793691	NaN
select cosh(96.75D), sinh(log1p(1e15D)), cosh(710.4D), sinh(-710.4D), cosh(711D);
--> 5.211480636639669E41	4.999999999999994E14	1.6663642832806494E308	-1.6663642832806494E308	Infinity

-- case: cbrt of the smallest double
select cbrt(4.9e-324D);
--> 1.7031839360032603E-108

-- case: dates and intervals at the ends of their ranges raise overflow errors
select date '2020-01-01' + interval '178956970-7' year to month;
--! ARITHMETIC_OVERFLOW
select make_date(300000000, 1, 1);
--! ARITHMETIC_OVERFLOW
select timestamp '2020-01-01' - interval '-106751991 04:00:54.775808' day to second;
--! INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION

-- case: overlay takes the smallest position
select overlay('b' placing 'b' from -2147483648 for 2);
--> bbb

-- case: a cast to an interval keeps a fraction of the last unit
select cast(cast(1.5 as interval day) as interval hour), string(cast(-0.1 as interval year));
--> 1 12:00:00.000000000	INTERVAL '-0' YEAR

-- case: to_number takes a format with no whole digits
select to_number('0', '.9'), to_number('.5', '.9');
--> 0.0	0.5
select try_to_number('5', '.9');
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

-- case: sums of squares round as Spark's do
select regr_syy(y, x) from values (31, 10), (3, 1), (25, 10) t(y, x);
--> 434.6666666666667

-- case: histogram_numeric keeps NaN in a bin of its own
select histogram_numeric(x, 3) from values (1D), (7D), (double('NaN')) t(x);
--> [{"x":1.0,"y":1.0},{"x":NaN,"y":1.0},{"x":7.0,"y":1.0}]

-- case: the first instant has a time of day in every zone
set spark.sql.session.timeZone=America/Sao_Paulo;
select string(t), hour(t), string(date(t)) from values (timestamp_micros(-9223372036854775808)) v(t);
--> -290308-12-21 16:52:37.224192	16	-290308-12-21
select unix_micros(timestamp_micros(-9223372036854775808) + interval 0 month);
--> -9223372036854775808

-- case: lead accepts the frame that it implies and no other
select lead(x, 2) over (order by x rows between 2 following and 2 following) from values (1), (2), (3) t(x);
--> 3
--> NULL
--> NULL
select lead(x, 2) over (order by x rows between 1 following and 1 following) from values (1), (2), (3) t(x);
--! _LEGACY_ERROR_TEMP_1035
