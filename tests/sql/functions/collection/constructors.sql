-- case: map needs pairs
SELECT map(1, 2, 3);
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

-- case: the keys of a map need a common type
SELECT map(1, 1, array(1), 2);
--! DATATYPE_MISMATCH.CREATE_MAP_KEY_DIFF_TYPES

-- case: the values of a map need a common type
SELECT map(1, 1, 2, array(1));
--! DATATYPE_MISMATCH.CREATE_MAP_VALUE_DIFF_TYPES

-- case: a map is not a key
SELECT map(map(1, 1), 1);
--! DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE

-- case: named_struct needs pairs
SELECT named_struct('a', 1, 'b');
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

-- case: the names of a struct must be constant
SELECT named_struct(string(id), 1) FROM range(1);
--! DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING

-- case: map_from_entries needs structs of two fields
SELECT map_from_entries(array(1));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: array_insert refuses the position zero
SELECT array_insert(array(1), 0, 2);
--! INVALID_INDEX_OF_ZERO

-- case: map_zip_with pairs equal keys and pads the others with NULL
SELECT map_zip_with(map(1, 'a', 2, 'b'), map(2L, 'x', 3L, 'y'), (k, p, q) -> concat_ws('|', k, p, q));
--> {1:"1|a",2:"2|b|x",3:"3|y"}

-- case: map_zip_with of NULL, empty and large maps
SELECT size(map_zip_with(a, b, (k, p, q) -> p + q)), map_zip_with(a, b, (k, p, q) -> p + q)[60] FROM VALUES (NULL, map(1, 1)), (map(), map()), (map_from_arrays(sequence(1, 100), sequence(1, 100)), map_from_arrays(sequence(51, 150), sequence(1, 100))) t(a, b);
--> 0	NULL
--> 150	70
--> NULL	NULL

-- case: transform_keys and transform_values see both parts of an entry
SELECT transform_keys(map(1, 10, 2, 20), (k, v) -> k + v), transform_values(map(1, 10, 2, NULL), (k, v) -> k * v);
--> {11:10,22:20}	{1:10,2:null}

-- case: the step of aggregate must keep the type of its start
SELECT aggregate(array(1), 0, (s, x) -> array(s));
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: a comparator must give an INT
SELECT array_sort(array(1, 2), (x, y) -> x < y);
--! DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE

-- case: sequence steps through times by intervals of each kind
SELECT sequence(TIMESTAMP '2020-01-31 00:00', TIMESTAMP '2020-04-01 00:00', make_interval(0, 1, 0, 0, 1)), sequence(DATE '2020-01-05', DATE '2020-01-01', INTERVAL -2 DAY);
--> [2020-01-31 00:00:00,2020-02-29 01:00:00,2020-03-31 02:00:00]	[2020-01-05,2020-01-03,2020-01-01]

-- case: size refuses a string
SELECT size('a');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
