-- setup
set spark.sql.session.timeZone=America/Los_Angeles;
create temporary view t as select cast(t as timestamp) t from values ('2024-03-09 02:30:15.123456'), ('2024-11-03 01:30:00'), ('1969-12-31 15:59:59.5'), (null) t(t);

-- case: fields, epoch counts and truncation in the session's zone
select t, hour(t), minute(t), second(t), extract(second from t), unix_timestamp(t), unix_seconds(t), unix_millis(t), unix_micros(t), date_trunc('hour', t), date_trunc('week', t) from t;
--> 1969-12-31 15:59:59.5	15	59	59	59.500000	0	-1	-500	-500000	1969-12-31 15:00:00	1969-12-29 00:00:00
--> 2024-03-09 02:30:15.123456	2	30	15	15.123456	1709980215	1709980215	1709980215123	1709980215123456	2024-03-09 02:00:00	2024-03-04 00:00:00
--> 2024-11-03 01:30:00	1	30	0	0.000000	1730622600	1730622600	1730622600000	1730622600000000	2024-11-03 01:00:00	2024-10-28 00:00:00
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: arithmetic across daylight saving changes
select t, t + interval 1 day, t + interval 25 hour, t - interval 1 month, timestampadd(hour, 24, t), timestampdiff(day, t, timestamp'2025-01-01'), t - timestamp'2024-01-01' from t;
--> 1969-12-31 15:59:59.5	1970-01-01 15:59:59.5	1970-01-01 16:59:59.5	1969-11-30 15:59:59.5	1970-01-01 15:59:59.5	20089	-19723 08:00:00.500000000
--> 2024-03-09 02:30:15.123456	2024-03-10 03:30:15.123456	2024-03-10 04:30:15.123456	2024-02-09 02:30:15.123456	2024-03-10 03:30:15.123456	297	68 02:30:15.123456000
--> 2024-11-03 01:30:00	2024-11-04 01:30:00	2024-11-04 02:30:00	2024-10-03 01:30:00	2024-11-04 00:30:00	58	307 01:30:00.000000000
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: conversions between zones
select t, from_utc_timestamp(t, 'Asia/Kolkata'), to_utc_timestamp(t, '+08:00'), convert_timezone('Europe/Berlin', cast(t as timestamp_ntz)), cast(t as timestamp_ntz) + interval 1 day from t;
--> 1969-12-31 15:59:59.5	1969-12-31 21:29:59.5	1969-12-31 07:59:59.5	1970-01-01 00:59:59.5	1970-01-01 15:59:59.5
--> 2024-03-09 02:30:15.123456	2024-03-09 08:00:15.123456	2024-03-08 18:30:15.123456	2024-03-09 11:30:15.123456	2024-03-10 02:30:15.123456
--> 2024-11-03 01:30:00	2024-11-03 06:00:00	2024-11-02 17:30:00	2024-11-03 09:30:00	2024-11-04 01:30:00
--> NULL	NULL	NULL	NULL	NULL

-- case: date_format and from_unixtime write each pattern letter
select t, date_format(t, 'G yy-MMM-d EEEE D Q h:mm:ss.SSS a z XXX VV'), from_unixtime(unix_timestamp(t), 'yyyyMMddHH') from t;
--> 1969-12-31 15:59:59.5	AD 69-Dec-31 Wednesday 365 4 3:59:59.500 PM PST -08:00 America/Los_Angeles	1969123116
--> 2024-03-09 02:30:15.123456	AD 24-Mar-9 Saturday 69 1 2:30:15.123 AM PST -08:00 America/Los_Angeles	2024030902
--> 2024-11-03 01:30:00	AD 24-Nov-3 Sunday 308 4 1:30:00.000 AM PDT -07:00 America/Los_Angeles	2024110301
--> NULL	NULL	NULL

-- case: timestamps are made from fields, numbers and sequences
select make_timestamp(2024, 1, 2, 3, 4, 60), make_timestamp(2024, 1, 2, 3, 4, 5.5, 'UTC'), make_timestamp_ntz(2024, 3, 10, 2, 30, 0), timestamp_seconds(1.5), timestamp_millis(-1), sequence(timestamp'2024-03-09 12:00', timestamp'2024-03-11 12:00');
--> 2024-01-02 03:05:00	2024-01-01 19:04:05.5	2024-03-10 02:30:00	1969-12-31 16:00:01.5	1969-12-31 15:59:59.999	[2024-03-09 12:00:00,2024-03-10 12:00:00,2024-03-11 12:00:00]

-- case: parsing with offsets and optional sections
select to_timestamp('02/Jan/2024:03:04:05 +0800', 'dd/MMM/yyyy:HH:mm:ss Z'), to_timestamp('2024', 'yyyy[-MM]'), try_to_timestamp('2024-01-02 x', 'yyyy-MM-dd'), to_timestamp_ntz('2024-01-02 03', 'yyyy-MM-dd HH');
--> 2024-01-01 11:04:05	2024-01-01 00:00:00	NULL	2024-01-02 03:00:00

-- case: a field that is too short for its pattern raises an error
select to_timestamp('2024-1-2', 'yyyy-MM-dd');
--! CANNOT_PARSE_TIMESTAMP

-- case: a week-based year in a pattern raises an error
select date_format(t, 'YYYY') from t;
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION

-- case: an unknown zone raises an error
select from_utc_timestamp(t, 'Nowhere') from t;
--! INVALID_TIMEZONE

-- case: timestampType chooses the type of times without a zone
set spark.sql.timestampType=TIMESTAMP_NTZ;
select typeof(timestamp'2024-01-01'), typeof(timestamp'2024-01-01 00:00:00Z'), typeof(to_timestamp('2024')), typeof(cast('2024' as timestamp)), typeof(make_timestamp(1, 1, 1, 1, 1, 1));
--> timestamp_ntz	timestamp	timestamp_ntz	timestamp_ntz	timestamp_ntz
