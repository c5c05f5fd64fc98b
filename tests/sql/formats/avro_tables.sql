-- case: every type round-trips, with timestamps in milliseconds
CREATE TABLE events (a INT, b STRING, c DECIMAL(25,2), d DATE, e TIMESTAMP, f ARRAY<INT>, g MAP<STRING, DOUBLE>, h STRUCT<x: BOOLEAN, y: FLOAT>, i BIGINT) STORED AS AVRO;
INSERT INTO events VALUES (1, 'é', -12345678901234567890123.45, DATE'1500-01-01', TIMESTAMP'2020-01-01 00:00:00.123456', array(1, NULL), map('a', 1.5), named_struct('x', true, 'y', 0.1), -9223372036854775808), (NULL, NULL, 1.28, NULL, NULL, array(), NULL, NULL, NULL);
SELECT * FROM events;
--> 1	é	-12345678901234567890123.45	1500-01-01	2020-01-01 00:00:00.123	[1,null]	{"a":1.5}	{"x":true,"y":0.1}	-9223372036854775808
--> NULL	NULL	1.28	NULL	NULL	[]	NULL	NULL	NULL

-- case: a nested field is read on its own
SELECT h.y, i FROM events WHERE a = 1;
--> 0.1	-9223372036854775808

-- case: an added column is NULL in older files
ALTER TABLE events ADD COLUMNS (later STRING);
SELECT a, later FROM events;
--> 1	NULL
--> NULL	NULL
