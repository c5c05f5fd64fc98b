-- case: the keys of two maps must meet without becoming NULL
select map_zip_with(map(true, 1), map('0', 2), (k, x, y) -> x);
--! DATATYPE_MISMATCH.MAP_ZIP_WITH_DIFF_TYPES

-- case: array_join computes the text for NULLs first
select array_join(map_values(map(k, 1)), ',', k) from values (cast(null as string)) t(k);
--> NULL

-- case: date_format writes the first instant in a zone west of UTC
set spark.sql.session.timeZone=America/Sao_Paulo;
select date_format(timestamp_micros(-9223372036854775808), 'HH:mm');
--> 16:52

-- case: the least of two zeroes is the negative one
select approx_percentile(x, 0) from values (0.1D), (0D), (double('-0.0')) t(x);
--> -0.0

-- case: a date cannot be moved by hours, so try_add gives NULL
select try_add(date'2018-11-04', make_interval(0, 0, 0, 1, 2));
--> NULL

-- case: the keys of zipped maps need an order
select map_zip_with(map(make_interval(1), 1), map(make_interval(1), 2), (k, x, y) -> x);
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

-- case: without ANSI mode, a string is cast to a boolean or day-time map key
set spark.sql.ansi.enabled=false;
select map(false, 1)['x'], map(false, 1)['false'], map(interval 1 day, 1)['1'];
--> NULL	1	1

-- case: without ANSI mode, a string is not cast to a year-month map key
select map(interval 1 month, 1)['0-1'];
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
