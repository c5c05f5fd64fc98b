-- spark.sql.ansi.enforceReservedKeywords keeps SQL's reserved words from being names.

-- setup
set spark.sql.ansi.enforceReservedKeywords=true;

-- case: a reserved word is not an alias, a field or a column
select 1 as user;
--! PARSE_SYNTAX_ERROR
select s.order from (select named_struct('order', 1) s);
--! PARSE_SYNTAX_ERROR
select * from range(1) t(end);
--! PARSE_SYNTAX_ERROR
select cast(null as struct<from: int>);
--! PARSE_SYNTAX_ERROR
create table t (order int) using parquet;
--! PARSE_SYNTAX_ERROR

-- case: a reserved word is not a function name
select any(true);
--! PARSE_SYNTAX_ERROR

-- case: quoted and unreserved words are names
select 1 as `user`, 2 as anti, 3 value;
--> 1	2	3

-- case: reserved words that are values still work
select current_user is null, user is null, current_date is null, current_timestamp is null;
--> false	false	false	false

-- case: reserved words that are functions still work
select left('ab', 1), right('ab', 1), filter(array(1), x -> x > 0), cast(1 as string), trim(both 'a' from 'ab');
--> a	b	[1]	1	b

-- case: reserved words still work in clauses
select id, count(*) filter (where id > 0) from range(1) group by id;
--> 0	0
select case when null is null then true else false end, 'a' like any ('a') from range(1) a left join range(1) b using (id);
--> true	true

-- case: the setting needs ANSI mode
set spark.sql.ansi.enabled=false;
select 1 as user;
--> 1
