-- setup
create temporary view a as select * from values (array(3, 1, null, 3), array(1, 5), 2), (array(), array(null), 1), (array(7), null, -1), (null, array(1), null) t(a, b, n);

-- case: size, lookups and searches of NULL, empty and mixed arrays
select a, size(a), get(a, n), try_element_at(a, n), array_contains(a, 1), array_position(a, 3), array_min(a), array_max(a), arrays_overlap(a, b), array_join(a, '-', '?') from a;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> [3,1,null,3]	4	NULL	1	true	1	1	3	true	3-1-?-3
--> [7]	1	NULL	7	false	0	7	7	NULL	7
--> []	0	NULL	NULL	false	0	NULL	NULL	false	

-- case: sorting, slicing, removing and inserting keep NULL items in place
select a, sort_array(a), array_sort(a), reverse(a), slice(a, n, 2), array_distinct(a), array_compact(a), array_remove(a, 3), array_append(a, n), array_prepend(a, 0), array_insert(a, n * 3, 9) from a;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> [3,1,null,3]	[null,1,3,3]	[1,3,3,null]	[3,null,1,3]	[1,null]	[3,1,null]	[3,1,3]	[1,null]	[3,1,null,3,2]	[0,3,1,null,3]	[3,1,null,3,null,9]
--> [7]	[7]	[7]	[7]	[7]	[7]	[7]	[7]	[7,-1]	[0,7]	[9,null,7]
--> []	[]	[]	[]	[]	[]	[]	[]	[1]	[0]	[null,null,9]

-- case: arrays are combined, repeated and generated
select a, concat(a, b), array_union(a, b), array_intersect(a, b), array_except(a, b), arrays_zip(a, b), flatten(array(a, b)), array_repeat(b, n), sequence(0, n), sequence(n, 10, 4) from a;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> [3,1,null,3]	[3,1,null,3,1,5]	[3,1,null,5]	[1]	[3,null]	[{"a":3,"b":1},{"a":1,"b":5},{"a":null,"b":null},{"a":3,"b":null}]	[3,1,null,3,1,5]	[[1,5],[1,5]]	[0,1,2]	[2,6,10]
--> [7]	NULL	NULL	NULL	NULL	NULL	NULL	[]	[0,-1]	[-1,3,7]
--> []	[null]	[null]	[]	[]	[{"a":null,"b":null}]	[null]	[[null]]	[0,1]	[1,5,9]

-- case: an index out of bounds raises an error
select a[n] from a;
--! INVALID_ARRAY_INDEX

-- case: element_at refuses the index zero
select element_at(a, 0) from a;
--! INVALID_INDEX_OF_ZERO

-- case: sequence refuses a decimal bound
select sequence(1, 2.5);
--! DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES

-- case: without ANSI mode, a bad index is NULL and the size of NULL is -1
set spark.sql.ansi.enabled=false;
select size(a), a[n], element_at(a, n) from a;
--> -1	NULL	NULL
--> 0	NULL	NULL
--> 1	NULL	7
--> 4	NULL	1

-- case: the legacy settings of size and array_insert
set spark.sql.legacy.negativeIndexInArrayInsert=true;
set spark.sql.legacy.sizeOfNull=false;
select size(a), array_insert(a, -1, 9) from a;
--> 0	[9,null]
--> 1	[9,7]
--> 4	[3,1,null,9,3]
--> NULL	NULL
