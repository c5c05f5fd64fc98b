-- spark.sql.crossJoin.enabled=false refuses a product that is not written with CROSS.

-- setup
set spark.sql.crossJoin.enabled=false;

-- case: a comma join without a condition is refused
select count(*) from range(2) a, range(2) b;
--! _LEGACY_ERROR_TEMP_1211

-- case: a join whose condition reads one side is refused
select count(*) from range(2) a join range(2) b on a.id = 1;
--! _LEGACY_ERROR_TEMP_1211

-- case: an outer join without a real condition is refused
select count(*) from range(2) a left join range(2) b on true;
--! _LEGACY_ERROR_TEMP_1211
select count(*) from range(2) a full join range(2) b;
--! _LEGACY_ERROR_TEMP_1211

-- case: a product with a single row is refused
select count(*) from range(2) a, (select max(id) from range(3)) b;
--! _LEGACY_ERROR_TEMP_1211

-- case: a table that no condition joins is refused
select count(*) from range(2) a, range(2) b, range(2) c where a.id = b.id;
--! _LEGACY_ERROR_TEMP_1211

-- case: a product inside a subquery is refused
select (select count(*) from range(2) a, range(2) b);
--! _LEGACY_ERROR_TEMP_1211

-- case: CROSS JOIN is allowed
select count(*) from range(2) a cross join range(2) b;
--> 4

-- case: any condition on both sides is allowed
select count(*) from range(2) a, range(2) b where a.id < b.id;
--> 1
select count(*) from range(2) a, range(2) b where a.id = 1 or b.id = 1;
--> 3

-- case: an equality is allowed beside a constant key
select count(*) from range(2) a join range(2) b using (id);
--> 2
select count(*) from range(2) a join range(2) b on a.id = b.id where a.id = 1;
--> 1
select count(*) from range(2) a left join range(2) b on a.id = b.id and b.id = 1;
--> 2

-- case: a condition above a subquery counts
select count(*) from (select a.id x, b.id y from range(2) a, range(2) b) where x = y;
--> 2

-- case: the joins may be reordered to avoid a product
select count(*) from range(2) a, range(2) b, range(2) c where a.id = c.id and b.id = c.id;
--> 2
select count(*) from range(2) a cross join range(2) b join range(2) c on c.id = b.id;
--> 4

-- case: semi joins, subqueries and lateral joins are not products
select count(*) from range(2) a left semi join range(2) b;
--> 2
select id, (select max(id) from range(3)) from range(1);
--> 0	2
select * from range(1) a, lateral (select a.id + 1);
--> 0	1
select count(*) from range(3) a where exists (select 1 from range(2) b where b.id + 1 > a.id);
--> 2
