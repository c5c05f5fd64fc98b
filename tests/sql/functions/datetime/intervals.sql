-- setup
create temporary view i as select * from values (interval '1-2' year to month, interval '1 02:03:04.5' day to second), (interval -5 month, interval -90 minute), (null, null) t(y, d);

-- case: arithmetic and fields of year-month intervals
select y + y, y - interval 1 year, -y, abs(y), y * 1.5, y / 4, y div interval 2 month, extract(year from y), extract(month from y), date'2024-01-31' + y from i;
--> -0-10	-1-5	0-5	0-5	-0-8	-0-1	-2	0	-5	2023-08-31
--> 2-4	0-2	-1-2	1-2	1-9	0-4	7	1	2	2025-03-31
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: arithmetic and fields of day-time intervals
select d + d, -d, d * 2.5d, d / 7, sign(d), extract(day from d), extract(hour from d), extract(second from d), date'2024-01-31' + d, '2024-01-01' - d from i;
--> -0 03:00:00.000000000	0 01:30:00.000000000	-0 03:45:00.000000000	-0 00:12:51.428571000	-1.0	0	-1	0.000000	2024-01-30 22:30:00	2024-01-01 01:30:00
--> 2 04:06:09.000000000	-1 02:03:04.500000000	2 17:07:41.250000000	0 03:43:17.785714000	1.0	1	2	4.500000	2024-02-01 02:03:04.5	2023-12-30 21:56:55.5
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: intervals can be aggregated
select sum(y), avg(y), min(d), avg(d) from i;
--> 0-9	0-5	-0 01:30:00.000000000	0 12:16:32.250000000

-- case: constructors carry over, and try functions give NULL
select make_ym_interval(1, 14), make_dt_interval(1, 25, 0, 0.5), try_divide(interval 1 day, 0), try_add(interval 2147483647 month, interval 1 month);
--> 2-2	2 01:00:00.500000000	NULL	NULL

-- case: dividing an interval by zero raises an error
select y / 0 from i;
--! INTERVAL_DIVIDED_BY_ZERO

-- case: the two kinds of interval cannot be added
select y + d from i;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: arithmetic, fields and text of calendar intervals
create temporary view c as select make_interval(n, n, n, n, n, n, n + 0.5) c from values (1), (-13), (null) t(n);
select c, c + c, -c, c * 1.5, c / 4, timestamp'2024-01-31 00:00:00' + c, '2024-01-31' - c, extract(month from c), extract(second from c), cast(c as string) from c;
--> -14 years -1 months -104 days -13 hours -13 minutes -12.5 seconds	-28 years -2 months -208 days -26 hours -26 minutes -25 seconds	14 years 1 months 104 days 13 hours 13 minutes 12.5 seconds	-21 years -1 months -156 days -19 hours -49 minutes -48.75 seconds	-3 years -6 months -26 days -3 hours -18 minutes -18.125 seconds	2009-09-17 10:46:47.5	2038-06-12 13:13:12.5	-1	-12.500000	-14 years -1 months -104 days -13 hours -13 minutes -12.5 seconds
--> 1 years 1 months 8 days 1 hours 1 minutes 1.5 seconds	2 years 2 months 16 days 2 hours 2 minutes 3 seconds	-1 years -1 months -8 days -1 hours -1 minutes -1.5 seconds	1 years 7 months 12 days 1 hours 31 minutes 32.25 seconds	3 months 2 days 15 minutes 15.375 seconds	2025-03-08 01:01:01.5	2022-12-22 22:58:58.5	1	1.500000	1 years 1 months 8 days 1 hours 1 minutes 1.5 seconds
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: calendar intervals are made from fields and text
select make_interval(), cast('1 year 2 days' as interval), date'2024-01-31' + make_interval(0, 1, 0, 1), try_make_interval(2147483647);
--> 0 seconds	1 years 2 days	2024-03-01	NULL

-- case: a date cannot be moved by a calendar interval with a time
select date'2024-01-31' + c from c;
--! INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION

-- case: the legacy setting makes literals and differences calendar intervals
set spark.sql.legacy.interval.enabled=true;
select interval 1 year 2 hours, interval '1 2' day to hour, date'2024-03-01' - date'2023-01-31', timestamp'2024-03-01' - timestamp'2024-02-28 12:00';
--> 1 years 2 hours	1 days 2 hours	1 years 1 months 1 days	36 hours

-- case: a calendar interval hashes as in Spark
select hash(c), xxhash64(c) from values (make_interval(1, 1, 1, 1, 1, 1, 1)) t(c);
--> -262187963	120250580400598149

-- case: calendar intervals have no order
select make_interval(1) < make_interval(2);
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
