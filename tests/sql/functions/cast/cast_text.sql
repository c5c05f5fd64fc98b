-- setup
create temporary view s as select * from values (' 12 '), ('-1.9'), ('1e2'), ('+7'), (''), ('abc'), ('2147483648'), ('.5'), ('1.'), ('1d'), ('NaN'), ('-Infinity'), ('yes'), ('0'), ('0x10'), (null) t(s);

-- case: which strings are numbers and booleans
select s, try_cast(s as int), try_cast(s as bigint), try_cast(s as double), try_cast(s as float), try_cast(s as decimal(5,1)), try_cast(s as boolean) from s;
--> 	NULL	NULL	NULL	NULL	NULL	NULL
-->  12 	12	12	12.0	12.0	12.0	NULL
--> +7	7	7	7.0	7.0	7.0	NULL
--> -1.9	NULL	NULL	-1.9	-1.9	-1.9	NULL
--> -Infinity	NULL	NULL	-Infinity	-Infinity	NULL	NULL
--> .5	NULL	NULL	0.5	0.5	0.5	NULL
--> 0	0	0	0.0	0.0	0.0	false
--> 0x10	NULL	NULL	NULL	NULL	NULL	NULL
--> 1.	NULL	NULL	1.0	1.0	1.0	NULL
--> 1d	NULL	NULL	1.0	1.0	NULL	NULL
--> 1e2	NULL	NULL	100.0	100.0	100.0	NULL
--> 2147483648	NULL	2147483648	2.147483648E9	2.14748365E9	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> NaN	NULL	NULL	NaN	NaN	NULL	NULL
--> abc	NULL	NULL	NULL	NULL	NULL	NULL
--> yes	NULL	NULL	NULL	NULL	NULL	true

-- case: an invalid string raises an error
select cast(s as int) from s;
--! CAST_INVALID_INPUT

-- case: a string beyond the precision raises an error
select cast('1234' as decimal(3,0));
--! NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION

-- case: a string beyond every decimal raises its own error
select cast('1e40' as decimal(38,0));
--! NUMERIC_OUT_OF_SUPPORTED_RANGE

-- case: nested values and bytes are cast to text
select cast(array(1, null) as string), cast(map('a', array(1.50)) as string), cast(struct(1, 'x', null) as string), cast(x'4142' as string);
--> [1, null]	{a -> [1.50]}	{1, x, null}	AB

-- case: nested values are cast part by part
select cast(array('1', null) as array<int>), try_cast(array('1', 'x') as array<int>), cast(map(1, '2') as map<string,double>), cast(struct(1, '2') as struct<a:string,b:int>);
--> [1,null]	[1,null]	{"1":2.0}	{"a":"1","b":2}

-- case: an array cannot be cast to a number
select cast(array(1) as int);
--! DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

-- case: without ANSI mode, fractions are truncated and invalid strings are NULL
set spark.sql.ansi.enabled=false;
select s, cast(s as tinyint), cast(s as int), cast(s as double), cast(s as decimal(5,1)), cast(s as boolean) from s;
--> 	NULL	NULL	NULL	NULL	NULL
-->  12 	12	12	12.0	12.0	NULL
--> +7	7	7	7.0	7.0	NULL
--> -1.9	-1	-1	-1.9	-1.9	NULL
--> -Infinity	NULL	NULL	-Infinity	NULL	NULL
--> .5	0	0	0.5	0.5	NULL
--> 0	0	0	0.0	0.0	false
--> 0x10	NULL	NULL	NULL	NULL	NULL
--> 1.	1	1	1.0	1.0	NULL
--> 1d	NULL	NULL	1.0	NULL	NULL
--> 1e2	NULL	NULL	100.0	100.0	NULL
--> 2147483648	NULL	NULL	2.147483648E9	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
--> NaN	NULL	NULL	NaN	NULL	NULL
--> abc	NULL	NULL	NULL	NULL	NULL
--> yes	NULL	NULL	NULL	NULL	true
