-- case: timestampdiff of columns rounds towards zero, even between the farthest instants
SELECT timestampdiff(MINUTE, a, b), timestampdiff(SECOND, b, a), timestampdiff(WEEK, a, b) FROM (SELECT timestamp_micros(id * 45000001) a, timestamp_micros(nullif(id, 1) * -7) b FROM range(-2, 3, 1, 1));
--> -1	90	0
--> 0	-45	0
--> 0	0	0
--> 1	-90	0
--> NULL	NULL	NULL
SELECT timestampdiff(HOUR, timestamp_micros(-id), timestamp_micros(id)) FROM range(9000000000000000000, 9000000000000000001, 1, 1);
--> 5000000000

-- case: timestampdiff counts whole months, quarters and years
SELECT timestampdiff(MONTH, a, b), timestampdiff(QUARTER, a, b), timestampdiff(YEAR, a, b), timestampdiff(MONTH, b, a) FROM VALUES (TIMESTAMP '2020-01-31 12:00', TIMESTAMP '2020-02-29 12:00'), (TIMESTAMP '2020-01-15 12:00', TIMESTAMP '2021-01-15 11:59'), (TIMESTAMP '2020-01-15 12:00', TIMESTAMP '2021-01-15 12:00') t(a, b);
--> 0	0	0	0
--> 11	3	0	-11
--> 12	4	1	-12

-- case: extract counts weekdays from Sunday or from Monday
SELECT extract(DOW FROM DATE '2024-03-03'), extract(DOW_ISO FROM DATE '2024-03-03'), date_part('doy', DATE '2024-03-03');
--> 1	7	63

-- case: extract refuses a field that its source lacks
SELECT extract(CENTURY FROM DATE '2024-03-03');
--! INVALID_EXTRACT_FIELD
SELECT extract(DAY FROM INTERVAL 1 MONTH);
--! INVALID_EXTRACT_FIELD

-- case: the field of date_part must be constant
SELECT date_part(f, DATE '2024-03-03') FROM VALUES ('year') t(f);
--! NON_FOLDABLE_ARGUMENT

-- case: make_timestamp refuses a fraction of the 60th second
SELECT make_timestamp(2024, 1, 1, 0, 0, 60.5);
--! INVALID_FRACTION_OF_SECOND

-- case: make_timestamp refuses an hour that does not exist
SELECT make_timestamp(2024, 1, 1, 24, 0, 0);
--! DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION

-- case: try_make_timestamp gives NULL for fields out of range
SELECT try_make_timestamp(2024, 13, 1, 0, 0, 0), try_make_timestamp_ntz(2024, 1, 1, 0, 60, 0), try_make_timestamp_ltz(2024, 1, 1, 0, 0, 0, '+01:00');
--> NULL	NULL	2023-12-31 23:00:00

-- case: a date moves by an INT, but not by a BIGINT
SELECT DATE '2024-01-01' + 1L;
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
SELECT date_add(DATE '2024-01-01', 1.5);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: two dates cannot be added
SELECT DATE '2024-01-01' + DATE '2024-01-01';
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: a calendar interval divided by zero raises an error
SELECT make_interval(1) / 0;
--! INTERVAL_DIVIDED_BY_ZERO

-- case: adding intervals raises an error on overflow
SELECT INTERVAL 2147483647 MONTH + INTERVAL 1 MONTH;
--! INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION

-- case: patterns write quarters, half-day hours and localized offsets
SET spark.sql.session.timeZone=Asia/Kolkata;
SELECT date_format(TIMESTAMP '2024-08-15 12:05:00', 'QQQ|QQQQ|K|F|O|OOOO|ZZZZ|ZZZZZ|x|xxx');
--> Q3|3rd quarter|0|1|GMT+5:30|GMT+05:30|GMT+05:30|+05:30|+0530|+05:30

-- case: patterns read localized offsets
SELECT unix_timestamp('2024-01-01 GMT+8', 'yyyy-MM-dd O'), unix_timestamp('2024-01-01 GMT-03:30', 'yyyy-MM-dd OOOO'), unix_timestamp('2024-01-01 GMT', 'yyyy-MM-dd O');
--> 1704038400	1704079800	1704067200

-- case: a pattern refuses letters that Spark does not allow
SELECT date_format(TIMESTAMP '2024-01-01', 'n');
--! INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER

-- case: a window needs a valid duration
SELECT window(TIMESTAMP '2024-01-01', 'soon');
--! CANNOT_PARSE_INTERVAL
