-- setup
CREATE TEMPORARY VIEW source AS SELECT * FROM VALUES (1, 'a,"b"', 1.50, 0.1D, true, DATE'2024-02-29', TIMESTAMP'2024-01-01 10:00:00.123', array('x', NULL, ''), map('k', array(1, 2)), named_struct('p', 1, 'q', 'z')), (NULL, '', NULL, double('nan'), NULL, NULL, NULL, array(), map(), NULL) t(i, s, d, f, b, day, at, items, pairs, parts);

-- case: a compressed CSV table round-trips, but an empty string becomes NULL
CREATE TABLE as_csv USING csv OPTIONS (header 'true', compression 'gzip') AS SELECT i, s, d, f, b, day, at FROM source;
SELECT *, input_file_name() LIKE 'file:///%.csv.gz' FROM as_csv;
--> 1	a,"b"	1.50	0.1	true	2024-02-29	2024-01-01 10:00:00.123	true
--> NULL	NULL	NULL	NaN	NULL	NULL	NULL	true

-- case: a JSON table round-trips nested values
CREATE TABLE as_json USING json AS SELECT * FROM source;
SELECT * FROM as_json;
--> 1	a,"b"	1.50	0.1	true	2024-02-29	2024-01-01 10:00:00.123	["x",null,""]	{"k":[1,2]}	{"p":1,"q":"z"}
--> NULL		NULL	NaN	NULL	NULL	NULL	[]	{}	NULL

-- case: a text table keeps empty lines
CREATE TABLE as_text USING text AS SELECT s AS value FROM source;
SELECT value, length(value) FROM as_text;
--> 	0
--> a,"b"	5

-- case: a Hive text table round-trips nested values
CREATE TABLE as_hive STORED AS TEXTFILE AS SELECT * FROM source;
SELECT * FROM as_hive;
--> 1	a,"b"	1.50	0.1	true	2024-02-29	2024-01-01 10:00:00.123	["x",null,""]	{"k":[1,2]}	{"p":1,"q":"z"}
--> NULL		NULL	NaN	NULL	NULL	NULL	[]	{}	NULL

-- case: ESCAPED BY protects delimiters inside values
CREATE TABLE escaped ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY 'b' AS SELECT s, items, parts FROM source;
SELECT * FROM escaped;
--> 	[]	NULL
--> a,"b"	["x",null,""]	{"p":1,"q":"z"}

-- case: OpenCSVSerde reads NULL back as an empty string
CREATE TABLE quoted (a STRING, b STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
SET spark.firesteel.strict=false;
INSERT INTO quoted SELECT i, s FROM source;
SELECT a, b, a IS NULL FROM quoted;
--> 		false
--> 1	a,"b"	false

-- case: a CSV table refuses an array
CREATE TABLE nested_csv USING csv AS SELECT items FROM source;
--! UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE

-- case: the file functions give placeholders when no file is read
SELECT input_file_name(), input_file_block_start(), input_file_block_length();
--> 	-1	-1
