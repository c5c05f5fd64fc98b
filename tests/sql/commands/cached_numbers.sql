-- Numbers that outgrow one width after another, within a partition and in both directions.

-- setup
CACHE TABLE t AS SELECT id, -id * id * id AS cubed, CAST(id AS DECIMAL(38, 2)) * IF(id = 9000, 1e22BD, 1) AS wide,
  date_add(DATE'2050-01-01', int(id)) AS day, IF(id % 3 = 0, NULL, smallint(id % 128 - IF(id > 5000, 129, 0))) AS small,
  timestamp_micros(id) AS moment, 7L AS seven, CAST(NULL AS BIGINT) AS none, make_interval(0, int(id)) AS span,
  make_dt_interval(0, 0, 0, id / 1000) AS gap FROM range(0, 10000, 1, 1);

-- case: aggregates over the cache see every value unchanged
SELECT sum(id), sum(cubed), sum(wide), max(day), sum(small), count(small), max(moment), sum(seven), count(none), max(gap) FROM t;
--> 49995000	-2499500025000000	90000000000000000049986000.00	2077-05-18	-7097	6666	1970-01-01 00:00:00.009999	70000	0	0 00:00:09.999000000

-- case: rows at the changes of width are read back unchanged
SELECT * FROM t WHERE id IN (127, 128, 9000, 9999);
--> 127	-2048383	127.00	2050-05-08	127	1970-01-01 00:00:00.000127	7	NULL	10 years 7 months	0 00:00:00.127000000
--> 128	-2097152	128.00	2050-05-09	0	1970-01-01 00:00:00.000128	7	NULL	10 years 8 months	0 00:00:00.128000000
--> 9000	-729000000000	90000000000000000000000000.00	2074-08-23	NULL	1970-01-01 00:00:00.009	7	NULL	750 years	0 00:00:09.000000000
--> 9999	-999700029999	9999.00	2077-05-18	NULL	1970-01-01 00:00:00.009999	7	NULL	833 years 3 months	0 00:00:09.999000000

-- case: filters compare narrowed values correctly
SELECT count(*) FROM t WHERE day > DATE'2060-01-01' AND cubed < -2147483648;
--> 6347

-- case: the fields of a struct of numbers are read back unchanged
CACHE TABLE pairs AS SELECT id, IF(id % 7 = 0, NULL, struct(-id * id * id AS cubed, nullif(int(id % 5), 3) AS small)) AS pair,
  struct(1L AS one, 70000 AS many) AS constant FROM range(0, 10000, 1, 1);
SELECT * FROM pairs WHERE id IN (1, 7, 3003, 9998);
--> 1	{"cubed":-1,"small":1}	{"one":1,"many":70000}
--> 7	NULL	{"one":1,"many":70000}
--> 3003	NULL	{"one":1,"many":70000}
--> 9998	{"cubed":-999400119992,"small":null}	{"one":1,"many":70000}
