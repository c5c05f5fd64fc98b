-- spark.sql.charAsVarchar changes the columns that are declared while it is on.

-- setup
create table earlier (c char(4)) using parquet;
set spark.sql.charAsVarchar=true;

-- case: declared, nested, added and partition columns are not padded
create table declared (c char(4), s array<char(2)>, p char(3)) using parquet partitioned by (p);
alter table declared add columns (z char(2));
insert into declared values ('a', array('b'), 'c', 'd');
select c || '|', s[0] || '|', z || '|', p || '|' from declared;
--> a|	b|	c|	d|

-- case: the length is still checked
insert into declared values ('too long', null, null, 'd');
--! EXCEED_LIMIT_LENGTH

-- case: a table that is created with LIKE is not padded
create table copied like earlier;
insert into copied values ('a');
select c || '|' from copied;
--> a|

-- case: an earlier table is still padded
insert into earlier values ('a');
select c || '|' from earlier;
--> a   |
