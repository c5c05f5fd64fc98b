-- setup
create temporary view e as select k, cast(t as timestamp) t from values ('a', '2021-01-01 00:00:00'), ('a', '2021-01-01 00:04:30'), ('a', '2021-01-01 00:06:00'), ('b', '1969-12-31 23:59:00'), ('b', null) e(k, t);

-- case: tumbling windows group rows, before 1970 too
select k, window.start, window.end, count(*) from e group by k, window(t, '5 minutes');
--> a	2021-01-01 00:00:00	2021-01-01 00:05:00	2
--> a	2021-01-01 00:05:00	2021-01-01 00:10:00	1
--> b	1969-12-31 23:55:00	1970-01-01 00:00:00	1

-- case: sliding windows with an offset overlap
select *, window_time(window) from (select k, window, count(*) from e group by k, window(t, '10 minutes', '4 minutes', '1 minute'));
--> a	{"start":2020-12-31 23:53:00,"end":2021-01-01 00:03:00}	1	2021-01-01 00:02:59.999999
--> a	{"start":2020-12-31 23:57:00,"end":2021-01-01 00:07:00}	3	2021-01-01 00:06:59.999999
--> a	{"start":2021-01-01 00:01:00,"end":2021-01-01 00:11:00}	2	2021-01-01 00:10:59.999999
--> a	{"start":2021-01-01 00:05:00,"end":2021-01-01 00:15:00}	1	2021-01-01 00:14:59.999999
--> b	{"start":1969-12-31 23:53:00,"end":1970-01-01 00:03:00}	1	1970-01-01 00:02:59.999999
--> b	{"start":1969-12-31 23:57:00,"end":1970-01-01 00:07:00}	1	1970-01-01 00:06:59.999999

-- case: a window outside GROUP BY drops NULL times
select *, window(cast(t as timestamp_ntz), '1 day') from e;
--> a	2021-01-01 00:00:00	{"start":2021-01-01 00:00:00,"end":2021-01-02 00:00:00}
--> a	2021-01-01 00:04:30	{"start":2021-01-01 00:00:00,"end":2021-01-02 00:00:00}
--> a	2021-01-01 00:06:00	{"start":2021-01-01 00:00:00,"end":2021-01-02 00:00:00}
--> b	1969-12-31 23:59:00	{"start":1969-12-31 00:00:00,"end":1970-01-01 00:00:00}

-- case: the slide may not exceed the duration
select window(t, '1 minute', '2 minutes') from e;
--! DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION

-- case: a query may have only one window
select window(t, '1 minute'), window(t, '2 minutes') from e;
--! _LEGACY_ERROR_TEMP_1039
