-- A table that is made with STORED AS puts each row in the bucket that Hive expects. A file's name starts with its bucket.

-- case: strings hash by their signed bytes
CREATE TABLE strings (v STRING) CLUSTERED BY (v) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO strings VALUES ('a'), ('abc'), ('é北'), (''), (NULL);
SELECT v, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM strings;
--> 	00000
--> NULL	00000
--> a	00000
--> abc	00033
--> é北	00032

-- case: decimals hash without their trailing zeros
CREATE TABLE decimals (v DECIMAL(30, 3)) CLUSTERED BY (v) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO decimals VALUES (1.5), (-1.5), (100), (0), (123456789012345678901234.567);
SELECT v, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM decimals;
--> -1.500	00087
--> 0.000	00000
--> 1.500	00078
--> 100.000	00093
--> 123456789012345678901234.567	00059

-- case: timestamps hash by seconds and nanoseconds
CREATE TABLE timestamps (v TIMESTAMP) CLUSTERED BY (v) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO timestamps VALUES (TIMESTAMP '2024-01-01 00:00:00'), (TIMESTAMP '2024-01-01 00:00:00.123456'), (TIMESTAMP '1969-12-31 23:59:58.5');
SELECT v, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM timestamps;
--> 1969-12-31 23:59:58.5	00016
--> 2024-01-01 00:00:00	00075
--> 2024-01-01 00:00:00.123456	00091

-- case: doubles hash by their bits
CREATE TABLE doubles (v DOUBLE) CLUSTERED BY (v) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO doubles VALUES (0.1D), (-2.7D), (0D), (1e300D);
SELECT v, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM doubles;
--> -2.7	00021
--> 0.0	00000
--> 0.1	00074
--> 1.0E300	00068

-- case: floats hash by their bits
CREATE TABLE floats (v FLOAT) CLUSTERED BY (v) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO floats VALUES (0.1F), (-2.7F), (0F);
SELECT v, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM floats;
--> -2.7	00050
--> 0.0	00000
--> 0.1	00016

-- case: a BIGINT folds its two halves
CREATE TABLE bigints (v BIGINT) CLUSTERED BY (v) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO bigints VALUES (1L), (-1L), (5000000000L), (-9223372036854775808L);
SELECT v, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM bigints;
--> -1	00000
--> -9223372036854775808	00000
--> 1	00001
--> 5000000000	00039

-- case: several columns combine in order
CREATE TABLE pairs (a INT, b DATE) CLUSTERED BY (a, b) INTO 97 BUCKETS STORED AS PARQUET;
INSERT INTO pairs VALUES (1, DATE '2024-01-01'), (-5, NULL), (NULL, DATE '1960-01-01');
SELECT a, b, regexp_extract(input_file_name(), r'/(\d+)_[^/]*$') FROM pairs;
--> -5	NULL	00008
--> 1	2024-01-01	00063
--> NULL	1960-01-01	00002
