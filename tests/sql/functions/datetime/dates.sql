-- setup
create temporary view d as select cast(d as date) d from values ('2024-02-29'), ('2021-01-03'), ('2019-12-31'), ('1600-01-01'), (null) t(d);

-- case: fields of a date, with ISO weeks across the year's end
select d, year(d), quarter(d), month(d), day(d), dayofyear(d), dayofweek(d), weekday(d), weekofyear(d), extract(yearofweek from d), dayname(d), monthname(d), unix_date(d) from d;
--> 1600-01-01	1600	1	1	1	1	7	5	52	1599	Sat	Jan	-135140
--> 2019-12-31	2019	4	12	31	365	3	1	1	2020	Tue	Dec	18261
--> 2021-01-03	2021	1	1	3	3	1	6	53	2020	Sun	Jan	18630
--> 2024-02-29	2024	1	2	29	60	5	3	9	2024	Thu	Feb	19782
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: dates are moved, truncated and subtracted
select d, d + 1, date_sub(d, 60), add_months(d, 12), last_day(d), next_day(d, 'mon'), trunc(d, 'week'), trunc(d, 'quarter'), trunc(d, 'x'), datediff(d, '2020-01-01'), months_between(d, '2020-01-31'), d - date'2020-01-01' from d;
--> 1600-01-01	1600-01-02	1599-11-02	1601-01-01	1600-01-31	1600-01-03	1599-12-27	1600-01-01	NULL	-153402	-5040.96774194	-153402 00:00:00.000000000
--> 2019-12-31	2020-01-01	2019-11-01	2020-12-31	2019-12-31	2020-01-06	2019-12-30	2019-10-01	NULL	-1	-1.0	-1 00:00:00.000000000
--> 2021-01-03	2021-01-04	2020-11-04	2022-01-03	2021-01-31	2021-01-04	2020-12-28	2021-01-01	NULL	368	11.09677419	368 00:00:00.000000000
--> 2024-02-29	2024-03-01	2023-12-31	2025-02-28	2024-02-29	2024-03-04	2024-02-26	2024-01-01	NULL	1520	49.0	1520 00:00:00.000000000
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: dates are made from fields, numbers, text and sequences
select make_date(2024, 2, 29), date_from_unix_date(-1), to_date('2024/1/2', 'yyyy/M/d'), try_to_date('x'), sequence(date'2020-01-31', date'2020-04-01', interval 1 month), sequence(date'2020-01-02', date'2019-12-31');
--> 2024-02-29	1969-12-31	2024-01-02	NULL	[2020-01-31,2020-02-29,2020-03-31]	[2020-01-02,2020-01-01,2019-12-31]

-- case: make_date raises an error for a day that does not exist
select make_date(2023, 2, 29);
--! DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION

-- case: next_day raises an error for an unknown day
select next_day(d, 'x') from d;
--! ILLEGAL_DAY_OF_WEEK

-- case: without ANSI mode, invalid dates are NULL
set spark.sql.ansi.enabled=false;
select make_date(2023, 2, 29), next_day('2020-01-01', 'x'), to_date('2020-13-01', 'yyyy-MM-dd');
--> NULL	NULL	NULL
