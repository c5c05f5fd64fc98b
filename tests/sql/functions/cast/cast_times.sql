-- setup
set spark.sql.session.timeZone=America/Los_Angeles;
create temporary view s as select * from values ('2024'), ('2024-2'), ('2024-02-29'), ('2023-02-29'), (' 2024-3-10 02:30 '), ('2024-11-03T01:30:00.123456789'), ('2024-01-01 00:00:00Z'), ('2024-01-01 10:00:00 Asia/Shanghai'), ('2024-01-01 25:00:00'), ('1901-01-01'), ('20240101'), (null) t(s);

-- case: which strings are dates and timestamps, in gaps and overlaps too
select s, try_cast(s as date), try_cast(s as timestamp), try_cast(s as timestamp_ntz), cast(try_cast(s as timestamp) as bigint), cast(try_cast(s as timestamp) as double) from s;
-->  2024-3-10 02:30 	2024-03-10	2024-03-10 03:30:00	2024-03-10 02:30:00	1710066600	1.7100666E9
--> 1901-01-01	1901-01-01	1901-01-01 00:00:00	1901-01-01 00:00:00	-2177424000	-2.177424E9
--> 2023-02-29	NULL	NULL	NULL	NULL	NULL
--> 2024	2024-01-01	2024-01-01 00:00:00	2024-01-01 00:00:00	1704096000	1.704096E9
--> 2024-01-01 00:00:00Z	2024-01-01	2023-12-31 16:00:00	2024-01-01 00:00:00	1704067200	1.7040672E9
--> 2024-01-01 10:00:00 Asia/Shanghai	2024-01-01	2023-12-31 18:00:00	2024-01-01 10:00:00	1704074400	1.7040744E9
--> 2024-01-01 25:00:00	2024-01-01	NULL	NULL	NULL	NULL
--> 2024-02-29	2024-02-29	2024-02-29 00:00:00	2024-02-29 00:00:00	1709193600	1.7091936E9
--> 2024-11-03T01:30:00.123456789	2024-11-03	2024-11-03 01:30:00.123456	2024-11-03 01:30:00.123456	1730622600	1.730622600123456E9
--> 2024-2	2024-02-01	2024-02-01 00:00:00	2024-02-01 00:00:00	1706774400	1.7067744E9
--> 20240101	NULL	NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL

-- case: an invalid date raises an error
select cast(s as date) from s;
--! CAST_INVALID_INPUT

-- case: numbers, dates and timestamps convert in the session's zone
select cast(1.5 as timestamp), cast(-1 as timestamp), cast(date'2024-03-10' as timestamp), cast(timestamp_ntz'2024-03-10 02:30' as timestamp), cast(timestamp'1969-12-31 23:59:59.9' as date);
--> 1969-12-31 16:00:01.5	1969-12-31 15:59:59	2024-03-10 00:00:00	2024-03-10 03:30:00	1969-12-31

-- case: intervals convert to and from text and numbers
select cast('1-2' as interval year to month), cast('-1 02:03:04.5' as interval day to second), cast(90 as interval minute), cast(interval '1:30' hour to minute as int), cast(interval 14 month as interval year), cast(interval 1.5 second as decimal(5,2)), cast(interval -25 hour as string);
--> 1-2	-1 02:03:04.500000000	0 01:30:00.000000000	90	1-0	1.50	INTERVAL '-25' HOUR

-- case: a date cannot be cast to an integer
select cast(date'2024-01-01' as int);
--! DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION

-- case: without ANSI mode, doubtful casts of times give NULL
set spark.sql.ansi.enabled=false;
select cast(date'2024-01-01' as int), cast(true as timestamp), cast(double('nan') as timestamp), cast('x' as date);
--> NULL	1969-12-31 16:00:00.000001	NULL	NULL
