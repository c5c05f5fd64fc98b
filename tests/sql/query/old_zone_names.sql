-- Before a zone took up standard time.

-- case: a time before standard time has the standard name and the local offset
SET TIME ZONE 'America/Los_Angeles';
--> spark.sql.session.timeZone	America/Los_Angeles
SELECT date_format(TIMESTAMP'1800-07-01 12:00:00', 'z zzzz XXX');
--> PST Pacific Standard Time -07:52

-- case: the legacy formatter gives such a time the standard offset
SET spark.sql.legacy.timeParserPolicy=LEGACY;
SELECT date_format(TIMESTAMP'1800-07-01 12:00:00', 'z zzzz XXX');
--> PST Pacific Standard Time -08:00

-- case: make_timestamp of a date ignores timestampType
SET spark.sql.timestampType=TIMESTAMP_NTZ;
SELECT typeof(make_timestamp(DATE'2020-01-01')), typeof(make_timestamp(2020, 1, 1, 0, 0, 0));
--> timestamp	timestamp_ntz
