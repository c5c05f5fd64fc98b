-- case: abbreviations and names are read for all zones, in any case
select string(to_timestamp('2024-07-10 09:00 ' || z, 'yyyy-MM-dd HH:mm z')) from values ('SGT'), ('sast'), ('BRT'), ('WITA'), ('asia/tokyo') t(z);
--> 2024-07-10 00:00:00
--> 2024-07-10 01:00:00
--> 2024-07-10 01:00:00
--> 2024-07-10 07:00:00
--> 2024-07-10 12:00:00
select string(to_timestamp('2024-07-10 09:00 Brasilia Standard Time', 'yyyy-MM-dd HH:mm zzzz'));
--> 2024-07-10 12:00:00

-- case: a name stands for its region, whatever the season
select string(to_timestamp('2024-07-10 09:00 EST', 'yyyy-MM-dd HH:mm z'));
--> 2024-07-10 13:00:00

-- case: a short id is not read as a region id
select try_to_timestamp('2024-07-10 09:00 PST', 'yyyy-MM-dd HH:mm VV');
--> NULL

-- case: zones that Java has merged share their history
select string(from_utc_timestamp('1930-01-01 12:00:00', 'Europe/Amsterdam')), string(from_utc_timestamp('1993-01-01 12:00:00', 'WET'));
--> 1930-01-01 12:00:00	1993-01-01 13:00:00

-- case: System V's zones keep the rules of 1976
select string(from_utc_timestamp(t, 'SystemV/EST5EDT')) from values ('1974-01-10 12:00:00'), ('2024-04-01 12:00:00'), ('2024-07-01 12:00:00') t(t);
--> 1974-01-10 08:00:00
--> 2024-04-01 07:00:00
--> 2024-07-01 08:00:00

-- case: a file of the tz database that is no zone is refused
select from_utc_timestamp('2024-01-01', 'Factory');
--! INVALID_TIMEZONE

-- case: names are written for all zones
set spark.sql.session.timeZone=Asia/Singapore;
select date_format(timestamp_seconds(1720602000), 'z|zzzz|v|vvvv');
--> SGT|Singapore Standard Time|SGT|Singapore Time

-- case: Ireland saves daylight in summer
set spark.sql.session.timeZone=Europe/Dublin;
select date_format(timestamp_seconds(s), 'z|zzzz') from values (1704877200), (1720602000), (4118371200) t(s);
--> GMT|Greenwich Mean Time
--> IST|Irish Standard Time
--> IST|Irish Standard Time

-- case: a short id is written as its region
set spark.sql.session.timeZone=PST;
select date_format(timestamp_seconds(1720602000), 'VV|z|v');
--> America/Los_Angeles|PDT|PT

-- case: under the legacy policy a name also says whether daylight is saved
set spark.sql.legacy.timeParserPolicy=LEGACY;
select unix_timestamp(s, 'yyyy-MM-dd HH:mm z') from values ('2024-07-10 09:00 EST'), ('2024-01-10 09:00 PDT') t(s);
--> 1704902400
--> 1720620000

-- case: under the legacy policy a name that several zones share is the session's
set spark.sql.session.timeZone=Asia/Shanghai;
select unix_timestamp('2024-07-10 09:00 CST', 'yyyy-MM-dd HH:mm z'), date_format(timestamp_seconds(1720602000), 'z|zzzz');
--> 1720573200	CST|China Standard Time
