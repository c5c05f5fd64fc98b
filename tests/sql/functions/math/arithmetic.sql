-- case: abs and minus of columns of both signs, with NULLs
SELECT abs(i), -i, abs(l), -l, abs(d), -d, abs(f), -f FROM (SELECT int(v) i, v * 4294967297 l, CAST(v / 8 AS DECIMAL(12, 3)) d, v / 4 f FROM (SELECT nullif(id, 1) v FROM range(-2, 3, 1, 1)));
--> 0	0	0	0	0.000	0.000	0.0	-0.0
--> 1	1	4294967297	4294967297	0.125	0.125	0.25	0.25
--> 2	-2	8589934594	-8589934594	0.250	-0.250	0.5	-0.5
--> 2	2	8589934594	8589934594	0.250	0.250	0.5	0.5
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: abs fails for the least value among others
SELECT abs(id - 9223372036854775807 - 1) FROM range(3, -1, -1, 1);
--! ARITHMETIC_OVERFLOW

-- setup
create temporary view n as select * from values (7, 2), (-7, 2), (7, -2), (2147483647, 1), (-2147483648, -1), (5, 0), (null, 1) t(a, b);

-- case: try functions give NULL on overflow and on division by zero
select a, b, try_add(a, b), try_subtract(b, a), try_multiply(a, b), try_divide(a, b), try_mod(a, b), bigint(a) * a from n;
--> -2147483648	-1	NULL	2147483647	NULL	2.147483648E9	0	4611686018427387904
--> -7	2	-5	9	-14	-3.5	-1	49
--> 2147483647	1	NULL	-2147483646	2147483647	2.147483647E9	0	4611686014132420609
--> 5	0	5	-5	0	NULL	NULL	25
--> 7	-2	5	-9	-14	-3.5	1	49
--> 7	2	9	-5	14	3.5	1	49
--> NULL	1	NULL	NULL	NULL	NULL	NULL	NULL

-- case: signs of quotients and remainders
select a, b, a / b, a div b, a % b, pmod(a, b), pmod(double(a), b), abs(bigint(a)), -bigint(a), sign(a) from n where b <> 0;
--> -2147483648	-1	2.147483648E9	2147483648	0	0	-0.0	2147483648	2147483648	-1.0
--> -7	2	-3.5	-3	-1	1	1.0	7	7	-1.0
--> 2147483647	1	2.147483647E9	2147483647	0	0	0.0	2147483647	-2147483647	1.0
--> 7	-2	-3.5	-3	1	1	1.0	7	-7	1.0
--> 7	2	3.5	3	1	1	1.0	7	-7	1.0
--> NULL	1	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: CASE, AND and coalesce guard a division by zero
select a, case when b = 0 then null else a / b end, b <> 0 and a % b = 1, coalesce(b, a div 0) from n;
--> -2147483648	2.147483648E9	false	-1
--> -7	-3.5	false	2
--> 2147483647	2.147483647E9	false	1
--> 5	NULL	false	0
--> 7	-3.5	true	-2
--> 7	3.5	true	2
--> NULL	NULL	NULL	1

-- case: addition raises an error on overflow
select a + b from n;
--! ARITHMETIC_OVERFLOW

-- case: division by zero raises an error
select a / b from n;
--! DIVIDE_BY_ZERO

-- case: a remainder by zero raises an error
select a % b from n;
--! REMAINDER_BY_ZERO

-- case: negating the smallest INT raises an error
select -a from n;
--! ARITHMETIC_OVERFLOW

-- case: TINYINT overflow has its own condition
select 127Y + 1Y;
--! BINARY_ARITHMETIC_OVERFLOW

-- case: bitwise operators and shifts of negative numbers
select a, a & b, a | b, a ^ b, ~a, a << b, a >> b, a >>> b, bit_count(a), getbit(a, 1) from n;
--> -2147483648	-2147483648	-1	2147483647	2147483647	0	-1	1	33	0
--> -7	0	-5	-5	6	-28	-2	1073741822	62	0
--> 2147483647	1	2147483647	2147483646	-2147483648	-2	1073741823	1073741823	31	1
--> 5	0	5	5	-6	5	5	5	2	0
--> 7	2	7	5	-8	28	1	1	3	1
--> 7	6	-1	-7	-8	-1073741824	0	0	3	1
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: comparisons and conditional functions with NULLs
select a, a = b, a <=> b, a < b, a in (7, null), a not in (5, 6), a between b and 7, greatest(a, b), least(a, b), nullif(a, 7), nvl2(a, 1, 2), decode(a, 7, 'seven', null, 'none', 'other') from n;
--> -2147483648	false	false	true	NULL	true	false	-1	-2147483648	-2147483648	1	other
--> -7	false	false	true	NULL	true	false	2	-7	-7	1	other
--> 2147483647	false	false	false	NULL	true	false	2147483647	1	2147483647	1	other
--> 5	false	false	false	NULL	false	true	5	0	5	1	other
--> 7	false	false	false	true	true	true	7	-2	NULL	1	seven
--> 7	false	false	false	true	true	true	7	2	NULL	1	seven
--> NULL	NULL	false	NULL	NULL	NULL	NULL	1	1	NULL	2	none

-- case: NaN, zeros, nested values and strings in comparisons
select double('nan') = double('nan'), double('nan') > double('inf'), 0.0d = -0.0d, array(1, 2) < array(1, 3), struct(1, 'a') = struct(1, 'a'), nanvl(double('nan'), 1), '1' + 1, '1' = 1.0;
--> true	true	true	true	true	1.0	2	true

-- case: without ANSI mode, integers wrap and division by zero is NULL
set spark.sql.ansi.enabled=false;
select a, b, a + b, a - b, a * b, a / b, a div b, a % b, pmod(a, b), -a, abs(a) from n;
--> -2147483648	-1	2147483647	-2147483647	-2147483648	2.147483648E9	2147483648	0	0	-2147483648	-2147483648
--> -7	2	-5	-9	-14	-3.5	-3	-1	1	7	7
--> 2147483647	1	-2147483648	2147483646	2147483647	2.147483647E9	2147483647	0	0	-2147483647	2147483647
--> 5	0	5	5	0	NULL	NULL	NULL	NULL	-5	5
--> 7	-2	5	9	-14	-3.5	-3	1	1	-7	7
--> 7	2	9	5	14	3.5	3	1	1	-7	7
--> NULL	1	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: without ANSI mode, strings and booleans are coerced to numbers
select '1' + 1, 'x' + 1, '1.5' = 1, true = 1, 127Y + 1Y;
--> 2.0	NULL	true	true	-128

-- case: without ANSI mode, a string is compared with a decimal without losing digits
select '90071992547409932' = 90071992547409931BD, '0.54' > 0.5;
--> false	true
