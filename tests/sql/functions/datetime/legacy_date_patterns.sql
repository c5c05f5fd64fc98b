-- setup
set spark.sql.ansi.enabled=false;
set spark.sql.session.timeZone=America/Los_Angeles;
set spark.sql.legacy.timeParserPolicy=LEGACY;
create temporary view s as select * from values ('2024-1-2 3:4:5'), ('2024-01-02 03:04:05.678 and more'), ('20240102'), ('2024-02-30 00:00:00'), ('2024-03-10 02:30:00'), (' 24-01-02 24:00:00'), ('202401'), (null) t(s);

-- case: the legacy parser takes short fields and ignores trailing text
select s, to_timestamp(s, 'yyyy-MM-dd HH:mm:ss'), to_date(s, 'yyyy-MM-dd'), to_date(s, 'yyyyMMdd'), to_date(s, 'yy-MM-dd'), to_timestamp(s, 'y-M-d H:m:s.S'), unix_timestamp(s) from s;
-->  24-01-02 24:00:00	NULL	0024-01-02	NULL	2024-01-02	NULL	NULL
--> 2024-01-02 03:04:05.678 and more	2024-01-02 03:04:05	2024-01-02	NULL	2024-01-02	2024-01-02 03:04:05.678	1704193445
--> 2024-02-30 00:00:00	NULL	NULL	NULL	NULL	NULL	NULL
--> 2024-03-10 02:30:00	NULL	2024-03-10	NULL	2024-03-10	NULL	NULL
--> 2024-1-2 3:4:5	2024-01-02 03:04:05	2024-01-02	NULL	2024-01-02	NULL	1704193445
--> 202401	NULL	NULL	NULL	NULL	NULL	NULL
--> 20240102	NULL	NULL	2024-01-02	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: the legacy parser reads week years, names and zones
select to_date('2024-06-15', 'YYYY-MM-dd'), to_date('Tue 2 january 2024', 'E d MMM yyyy'), to_date('Wed 2 Jan 2024', 'E d MMM yyyy'), to_timestamp('2024 12 AM GMT+8:00', 'yyyy hh a z'), to_timestamp('2024 60 Z', 'yyyy D X');
--> 2023-12-31	2024-01-02	NULL	2023-12-31 08:00:00	2024-02-28 16:00:00

-- case: the legacy formatter writes week-based fields
select date_format(t, 'YYYY-ww W F u E EEEE MMMMM G yy S SSSS k K z Z X ''o''''clock''') from values (timestamp'2024-12-31 00:04:05.06'), (timestamp'2021-07-04 13:00') t(t);
--> 2021-28 2 1 7 Sun Sunday July AD 21 0 0000 13 1 PDT -0700 -07 o'clock
--> 2025-01 5 5 2 Tue Tuesday December AD 24 60 0060 24 0 PST -0800 -08 o'clock

-- case: EXCEPTION raises an error where only the legacy parser succeeds
set spark.sql.legacy.timeParserPolicy=EXCEPTION;
select to_date('2024-1-2', 'yyyy-MM-dd');
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.PARSE_DATETIME_BY_NEW_PARSER

-- case: EXCEPTION gives NULL where both parsers fail
select to_date('x', 'yyyy-MM-dd');
--> NULL
