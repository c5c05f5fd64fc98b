-- case: extreme and nested values round-trip
CREATE TABLE kinds STORED AS ORC AS
SELECT true AS flag, -128Y AS tiny, 1.5F AS single, -12345678901234567890123456.789BD AS wide, X'00FF' AS bytes, DATE'1000-01-01' AS day,
  TIMESTAMP'1969-12-31 23:59:58.000001' AS moment, array(map('k', named_struct('a', NULLIF(1, 1), 'b', '北京'))) AS nested;
SELECT flag, tiny, single, wide, hex(bytes), day, moment, nested FROM kinds;
--> true	-128	1.5	-12345678901234567890123456.789	00FF	1000-01-01	1969-12-31 23:59:58.000001	[{"k":{"a":null,"b":"北京"}}]

-- case: TIMESTAMP_NTZ and intervals round-trip and can be filtered
CREATE TABLE times USING orc AS
SELECT TIMESTAMP_NTZ'2024-02-29 01:02:03.4' AS wall, INTERVAL '1-2' YEAR TO MONTH AS months, INTERVAL '3' HOUR AS hours;
SELECT * FROM times WHERE wall > '2024-01-01' AND hours = INTERVAL '3' HOUR;
--> 2024-02-29 01:02:03.4	1-2	0 03:00:00.000000000

-- case: an added column is NULL in older partitions, and CHAR is padded
CREATE TABLE grown (id INT, code CHAR(3)) PARTITIONED BY (dt STRING) STORED AS ORC TBLPROPERTIES ('orc.compress' = 'ZLIB');
INSERT INTO grown PARTITION (dt = 'old') VALUES (1, 'a'), (NULL, NULL);
ALTER TABLE grown ADD COLUMNS (added ARRAY<INT>);
INSERT INTO grown PARTITION (dt = 'new') VALUES (2, 'bb', array(NULL, 5));
SELECT id, concat('[', code, ']'), added, dt FROM grown;
--> 1	[a  ]	NULL	old
--> 2	[bb ]	[null,5]	new
--> NULL	NULL	NULL	old

-- case: NULL tests work on columns that some files lack
SELECT count(*) FROM grown WHERE id IS NULL OR added IS NOT NULL;
--> 2

-- case: an unknown codec is refused
CREATE TABLE refused USING orc OPTIONS (compression 'rar') AS SELECT 1 AS id;
--! CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION
