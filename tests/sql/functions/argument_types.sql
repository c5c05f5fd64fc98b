-- case: nanvl gives a float only for two floats
select typeof(nanvl(1F, 0)), typeof(nanvl(1L, 1F)), typeof(nanvl(1F, 1F)), typeof(nanvl(1F, null)), typeof(nanvl(null, 1F));
--> double	double	float	float	double

-- case: a string beside an integer is an integer, even in a division
select 3 / '2.5';
--! CAST_INVALID_INPUT
select '2.5' / 3Y;
--! CAST_INVALID_INPUT
select try_divide(3, '2.5'), 3 / '2', 3.0 / '2.5';
--> NULL	1.5	1.2

-- case: text is rounded to places as a DECIMAL(38,18)
select typeof(ceil('1.5', 0)), typeof(floor(null, 20));
--> decimal(21,0)	decimal(38,18)

-- case: lpad and rpad give bytes only for bytes
select typeof(lpad(X'61', 2, null)), typeof(rpad(null, 2, X'61')), typeof(lpad(X'61', 2));
--> string	string	binary

-- case: the means of a regression keep decimals
select regr_avgx(y, x), regr_avgy(y, x), typeof(regr_avgx(y, x)) from values (1, 1.25), (2, 2.5), (null, 9.0) t(y, x);
--> 1.875000	1.5	decimal(7,6)
select regr_avgx(y, x), regr_avgy(y, x) from values (1, 10), (2, 20) t(y, x);
--> 15.0	1.5

-- case: array_append and array_contains widen by the legacy rules, even in ANSI mode
select typeof(array_append(array(1), 1F)), array_contains(array(16777217), 16777216F);
--> array<float>	true

-- case: array and map lookups do not widen decimals
select array_union(array(1.5), array(1.55));
--! DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES
select array_position(array(1.5), 1.55);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
select try_element_at(map(1.0, 'a'), 1L);
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES

-- case: array_remove needs items that can be compared
select array_remove(array(map(1, 1)), map(1, 1));
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

-- case: string functions that cast no argument
select soundex(5);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select mask(1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select array_join(array('a'), 1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: date functions that cast no argument
select unix_date('2020-01-01');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select unix_seconds(date '2020-01-01');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select timestamp_seconds('1');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: flags and positions that are not cast
select sort_array(array(1), 'true');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select assert_true('true');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select array_insert(array(1), 1L, 1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: overlay does not mix bytes and text
select overlay(X'61', 'b', 1);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

-- case: JSON, XPath and URL functions take only strings
select json_array_length(2);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select json_object_keys(200);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select get_json_object(1, '$');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select xpath_int(1, 'a');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select parse_url(1, 'HOST');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: the pattern of unix_timestamp must be a string
select unix_timestamp('2020', 1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: functions that cast nothing still take an untyped NULL
select soundex(null), unix_date(null), bit_count(null);
--> NULL	NULL	NULL

-- case: an untyped NULL is not an array
select element_at(null, 1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select filter(null, x -> true);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select array_append(null, 1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select array_remove(null, 1);
--! DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES
select array_position(null, 1);
--! DATATYPE_MISMATCH.NULL_TYPE
select array_except(array(1), null);
--! DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES
select concat(array(1), null);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

-- case: an untyped NULL is not a map
select map_concat(map(1, 1), null);
--! DATATYPE_MISMATCH.MAP_CONCAT_DIFF_TYPES
select map_contains_key(null, 1);
--! DATATYPE_MISMATCH.MAP_FUNCTION_DIFF_TYPES

-- case: of two faults, if reports its test and CASE its results
select if(1, map(), 1);
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
select case when 1 then map() else 1 end;
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

-- case: a lookup needs a typed container and a typed item
select map()['a'];
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION
select array_position(array(), null);
--! DATATYPE_MISMATCH.NULL_TYPE

-- case: a field is called after the part that it takes
select typeof(struct(named_struct('p', 1).p, map('k', 2)['k'], array(3)[0]));
--> struct<p:int,k:int,col3:int>
select typeof(arrays_zip(named_struct('p', array(1)).p));
--> array<struct<p:int>>

-- case: operands meet only in a type that the operator takes
select 1 & 1F;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
select 1F div 1.0;
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
select 1D div 1.0;
--! DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE

-- case: structs are compared after widening numbers, but not strings
select (1, 2) = (1, '2');
--! DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES
select (1, 2L) = (1L, 2);
--> true

-- case: listagg does not mix bytes and text
select listagg(X'61', ',');
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES
select listagg(X'61', ',') within group (order by 1 + 1);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

-- case: width_bucket does not mix intervals and numbers
select width_bucket(interval 1 day, 1, 2, 3);
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

-- case: concat refuses a map
select concat(map(1, 1), array(1));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: mode takes a map as its argument, but not as its order
select mode() within group (order by map(1, 1));
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE
select mode(map(1, 1), true);
--> {1:1}
select mode(map(1, 1), false);
--> {1:1}

-- case: approx_top_k refuses bytes
select approx_top_k(X'00');
--! DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT

-- case: to_char refuses an unknown binary format
select to_char(X'61', 'utf8');
--! INVALID_PARAMETER_VALUE.BINARY_FORMAT

-- case: TRY_CAST allows more for the parts of a nested value
select try_cast(array(date '2020-01-01') as array<double>), try_cast(map(3, 1) as map<tinyint, int>);
--> [null]	{3:1}

-- case: epoch and today are read by every cast of constant text
select year('epoch'), date '2020-01-01' < 'today', coalesce('epoch', date '2020-01-01'), cast(concat('ep', 'och') as date);
--> 1970	true	1970-01-01	1970-01-01
select to_date('epoch'), to_timestamp_ntz('epoch'), try_to_timestamp('epoch', 'y');
--> 1970-01-01	1970-01-01 00:00:00	NULL

-- case: with a pattern, a time is taken as it is stored, and the pattern may be NULL
select to_unix_timestamp(timestamp '2020-01-01', null), to_date(date '2020-01-01', null), to_timestamp('2020', null);
--> 1577836800	2020-01-01	NULL
set spark.sql.session.timeZone=Asia/Kolkata;
select to_timestamp(timestamp_ntz '2020-01-01 00:00:00', 'y'), to_timestamp_ntz(date '2020-01-01', 'y');
--> 2020-01-01 05:30:00	2019-12-31 18:30:00

-- case: to_timestamp_ntz refuses a narrow month pattern
select to_timestamp_ntz('2020', 'MMMMM');
--! INVALID_DATETIME_PATTERN.WITH_SUGGESTION

-- case: date_format refuses a week-based pattern
select date_format(timestamp '2020', 'two');
--! INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN

-- case: timestampdiff refuses the unit DAYOFYEAR
select timestampdiff(dayofyear, date '2020-01-01', date '2020-01-02');
--! INVALID_PARAMETER_VALUE.DATETIME_UNIT

-- case: timestampdiff takes instants, so a day that starts in a gap starts later
set spark.sql.session.timeZone=America/Sao_Paulo;
select timestampdiff(hour, date '2018-11-04', timestamp_ntz '2018-11-05 00:00:00');
--> 23

-- case: a TIMESTAMP less a TIMESTAMP_NTZ is a difference of clocks
select timestamp '2018-11-05 00:30:00' - timestamp_ntz '2018-11-04 00:30:00';
--> 1 00:00:00.000000000

-- case: the time that is moved is computed first, so nothing fails after a NULL one
select i + i + t from values (interval '178956970-7' year to month, cast(null as date)) v(i, t);
--> NULL

-- case: without ANSI mode, a string in a division is a double
set spark.sql.ansi.enabled=false;
select 3 / '2.5';
--> 1.2

-- case: without ANSI mode, an invalid time hides the overflow of the interval
select s - -i from values ('junk', interval '-106751991 04:00:54.775808' day to second) v(s, i);
--> NULL

-- case: without ANSI mode, an interval is still not a string
select length(make_interval(1));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
