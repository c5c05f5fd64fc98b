-- setup
create temporary view m as select * from values (map('a', 1, 'b', null), 'a'), (map(), 'z'), (null, 'c') t(m, k);

-- case: lookups and conversions of NULL, empty and mixed maps
select m, m[k], element_at(m, 'b'), map_contains_key(m, k), map_keys(m), map_values(m), map_entries(m), size(m), map_concat(m, map('y', 0)), map_from_entries(map_entries(m)), map_from_arrays(array(k), array(m)), named_struct('k', k, 'm', m).m from m;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	{"c":null}	NULL
--> {"a":1,"b":null}	1	NULL	true	["a","b"]	[1,null]	[{"key":"a","value":1},{"key":"b","value":null}]	2	{"a":1,"b":null,"y":0}	{"a":1,"b":null}	{"a":{"a":1,"b":null}}	{"a":1,"b":null}
--> {}	NULL	NULL	false	[]	[]	[]	0	{"y":0}	{}	{"z":{}}	{}

-- case: a duplicate key raises an error
select map(k, 1, 'a', 2) from m;
--! DUPLICATED_MAP_KEY

-- case: a NULL key raises an error
select map(m['b'], 1) from m;
--! NULL_MAP_KEY

-- case: LAST_WIN keeps the first position and the last value
set spark.sql.mapKeyDedupPolicy=LAST_WIN;
select map_entries(map(k, 1, 'q', 2, 'a', 3)), map_concat(m, map('a', 9)), str_to_map('a:1,a:2') from m;
--> [{"key":"a","value":3},{"key":"q","value":2}]	{"a":9,"b":null}	{"a":"2"}
--> [{"key":"c","value":1},{"key":"q","value":2},{"key":"a","value":3}]	NULL	{"a":"2"}
--> [{"key":"z","value":1},{"key":"q","value":2},{"key":"a","value":3}]	{"a":9}	{"a":"2"}
