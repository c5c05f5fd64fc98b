-- case: get_json_object follows fields, indexes and wildcards
SELECT p, get_json_object('{"s":"a\\"b","n":1.50,"z":null,"o":{"k l":[1, {"x":"y"}]},"a":[{"x":1,"y":[1,2]},{"x":"two","y":[3]},{"w":0}],"m":[[1,2],[3,[4]]]}', p) FROM VALUES ('$'), ('$.s'), ('$.n'), ('$.z'), ('$.o'), ("$.o['k l'][1].x"), ('$.a[*].x'), ('$.a[*].w'), ('$.a[*].q'), ('$.a[*].y[*]'), ('$.a[0].y[*]'), ('$.m[*][*]'), ('$.m[*][0]'), ('$.m[1][*]'), ('$.m[5]'), ('$.*'), ('$.a.x'), ('s'), ('$.'), ('$[0]'), (NULL) t(p);
--> $	{"s":"a\"b","n":1.5,"z":null,"o":{"k l":[1,{"x":"y"}]},"a":[{"x":1,"y":[1,2]},{"x":"two","y":[3]},{"w":0}],"m":[[1,2],[3,[4]]]}
--> $.	NULL
--> $.*	NULL
--> $.a.x	NULL
--> $.a[*].q	NULL
--> $.a[*].w	0
--> $.a[*].x	[1,"two"]
--> $.a[*].y[*]	[[1,2],[3]]
--> $.a[0].y[*]	[1,2]
--> $.m[*][*]	[1,2,3,4]
--> $.m[*][0]	[1,3]
--> $.m[1][*]	[3,[4]]
--> $.m[5]	NULL
--> $.n	1.5
--> $.o	{"k l":[1,{"x":"y"}]}
--> $.o['k l'][1].x	y
--> $.s	a"b
--> $.z	NULL
--> $[0]	NULL
--> NULL	NULL
--> s	NULL

-- case: get_json_object on malformed and unusual documents
SELECT get_json_object(j, '$.a') FROM VALUES ('{"a":1}x'), ('{"a":1,"b":}'), ("{'a':'b'}"), ('{"a":null,"a":2}'), ('{"a":-0}'), ('{"a":1e400}'), ('{"a":NaN}'), ('{"a":["😀"]}'), (''), (NULL) t(j);
--> "Infinity"
--> 0
--> 1
--> 2
--> NULL
--> NULL
--> NULL
--> NULL
--> ["\uD83D\uDE00"]
--> b

-- case: json_array_length and json_object_keys give NULL for other documents
SELECT json_array_length(j), json_object_keys(j) FROM VALUES ('[1,[2,3],{"a":1}]'), ('[]'), ('[1,[2]'), ('{"a":{"b":1},"c\\n":2,"a":3}'), ('{}'), ('{"a"}'), (''), (NULL) t(j);
--> ","a"]
--> 0	NULL
--> 3	NULL
--> NULL	NULL
--> NULL	NULL
--> NULL	NULL
--> NULL	NULL
--> NULL	["a","c
--> NULL	[]

-- case: several lookups in one text give what each gives alone
SELECT get_json_object(j, '$.a'), get_json_object(j, '$.a.b'), get_json_object(j, '$.a.c[1]'), get_json_object(j, '$[0]'), get_json_object(j, 'a'), get_json_object(get_json_object(j, '$.s'), '$.x'), get_json_object(get_json_object(j, '$.s'), '$.y'), if(j LIKE '%n%', get_json_object(j, '$.n'), '') FROM VALUES ('{"p":0.5,"q":"r", "a": {"b":1,"c":[1,2.50]},"n":-0,"s":"{\\"x\\":1,\\"y\\":2}"}'), ('{"a":null,"n":12,"a":{"c":[]},"a":{"b":3}}'), ('{"p":01,"a":1}'), ('{"p":1.,"a":1}'), ('{"p":1.2.3,"a":1}'), ('{"a":1,"p":2,}'), ('{"p":1e2,"q":12345678901234567890,"a":1}'), ('[7]'), (NULL) t(j);
--> 1	NULL	NULL	NULL	NULL	NULL	NULL	
--> NULL	NULL	NULL	7	NULL	NULL	NULL	
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	
--> {"b":1,"c":[1,2.5]}	1	2.5	NULL	NULL	1	2	0
--> {"c":[]}	3	NULL	NULL	NULL	NULL	NULL	12

-- case: json_tuple takes repeated and NULL names
SELECT json_tuple(j, 'a', 'b', 'a', CAST(NULL AS STRING)) FROM VALUES ('{"a":1.50,"b":{"x": 1}}'), ('{"a":"x","a":null,"b":null}'), ('{"a":1,'), ('[]'), (NULL) t(j);
--> 1.5	{"x":1}	1.5	NULL
--> NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL
--> x	NULL	x	NULL
