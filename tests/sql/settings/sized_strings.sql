-- The settings that change what CHAR and VARCHAR mean.

-- setup
create table stored (c char(4), v varchar(3)) using parquet;
insert into stored values ('a', 'b');

-- case: charVarcharAsString neither checks nor pads
-- charVarcharAsString neither checks nor pads, so it can store what the other cases read.
set spark.sql.legacy.charVarcharAsString=true;
create table raw (c char(4), v varchar(3)) using parquet;
insert into raw values ('a', 'too long');
select c || '|', v, c = 'a', c = 'a   ' from raw;
--> a|	too long	true	false
select c || '|', c = 'a' from stored;
--> a   |	false
select from_json('{"a":"x"}', 'a char(3)');
--> {"a":"x"}
reset spark.sql.legacy.charVarcharAsString;

-- case: without padding on read, a comparison pads both sides
set spark.sql.readSideCharPadding=false;
refresh table raw;
select c || '|', c = 'a', c = 'a   ', c = 'a     ', c in ('a  '), c < 'a ' from raw;
--> a|	true	true	true	true	false

-- case: noCharPaddingInPredicate pads only the constant
set spark.sql.legacy.noCharPaddingInPredicate=true;
refresh table raw;
select c = 'a', c = 'a   ', c = 'a     ', c in ('a  ') from raw;
--> false	false	true	false
reset spark.sql.legacy.noCharPaddingInPredicate;
reset spark.sql.readSideCharPadding;

-- case: preserveCharVarcharTypeInfo makes a cast check and pad, and stops the padding in comparisons
set spark.sql.preserveCharVarcharTypeInfo=true;
select cast('a' as char(3)) || '|', cast('ab   ' as varchar(3)) || '|', cast(12 as char(3)) || '|';
--> a  |	ab |	12 |
select cast(array('a') as array<char(2)>)[0] || '|';
--> a |
select cast('abcd' as varchar(3));
--! EXCEED_LIMIT_LENGTH
refresh table stored;
select c || '|', c = 'a' from stored;
--> a   |	false
reset spark.sql.preserveCharVarcharTypeInfo;
