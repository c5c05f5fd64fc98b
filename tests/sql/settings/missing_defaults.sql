-- With useNullsForMissingDefaultValues=false, an INSERT may leave out only the columns that have a DEFAULT.

-- setup
create table t (a int, b int, c int default 3) using parquet;
set spark.sql.defaultColumn.useNullsForMissingDefaultValues=false;

-- case: a column without a default may not be omitted
insert into t (a) values (1);
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA
insert into t by name select 1 a, 2 c;
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA

-- case: a column with a default may be omitted, and DEFAULT still gives NULL
insert into t (a, b) values (1, 2);
insert into t values (2, default, default);
select * from t;
--> 1	2	3
--> 2	NULL	3
