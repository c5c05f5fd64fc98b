-- case: to_json writes each type and omits NULL fields
SELECT to_json(named_struct('a', 1.5F, 'b', double('nan'), 'c', 1e-7BD, 'd', X'010203ff', 'e', DATE'2020-01-01', 'f', TIMESTAMP'2020-01-01 01:02:03.123456', 'g', NULL, 'h', array(NULL, 1), 'i', map(1, NULL), 'j', INTERVAL 1 DAY, 'k', TIMESTAMP_NTZ'2020-01-01 00:00:00', 'l', 'é"\\\t😀', 'm', true));
--> {"a":1.5,"b":"NaN","c":1E-7,"d":"AQID/w==","e":"2020-01-01","f":"2020-01-01T01:02:03.123Z","h":[null,1],"i":{"1":null},"j":"INTERVAL '1' DAY","k":"2020-01-01T00:00:00.000","l":"é\"\\\t😀","m":true}

-- case: to_json writes map keys in their internal form
SELECT to_json(map(named_struct('a', 1, 'b', 'x'), 1)), to_json(map(DATE'2020-01-01', 1)), to_json(array(array(), array(1)));
--> {"[1,x]":1}	{"18262":1}	[[],[1]]

-- case: ignoreNullFields can be turned off
SELECT to_json(struct(id, nullif(id, 1) AS other), map('ignoreNullFields', 'false')) FROM range(2);
--> {"id":0,"other":0}
--> {"id":1,"other":null}

-- case: pretty indents as Spark does
SELECT replace(to_json(named_struct('a', named_struct('b', NULL), 'c', array(named_struct('x', 1), named_struct('x', 2)), 'd', array()), map('pretty', 'true')), '\n', '|');
--> {|  "a" : { },|  "c" : [ {|    "x" : 1|  }, {|    "x" : 2|  } ],|  "d" : [ ]|}

-- case: to_json takes a timestamp format, a zone and ASCII escapes
SELECT to_json(named_struct('t', TIMESTAMP'2015-08-26 00:00:00', 'é', '😀'), map('timestampFormat', 'dd/MM/yyyy "HH"', 'timeZone', 'Asia/Shanghai', 'writeNonAsciiCharacterAsCodePoint', 'true'));
--> {"t":"26/08/2015 \"08\"","\u00E9":"\uD83D\uDE00"}

-- case: to_json refuses a scalar
SELECT to_json(1);
--! DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

-- case: schema_of_json merges types and sorts fields
SELECT schema_of_json('{"b":1,"a":[1,2.5],"c":null,"d":[],"e":{},"f":"","g":12345678901234567890,"h":[{"x":1},{"y":"a"}],"i j":"2020-01-01","k":[1,{"a":1}]}');
--> STRUCT<a: ARRAY<DOUBLE>, b: BIGINT, c: STRING, d: ARRAY<STRING>, f: STRING, g: DECIMAL(20,0), h: ARRAY<STRUCT<x: BIGINT, y: STRING>>, `i j`: STRING, k: ARRAY<STRING>>

-- case: schema_of_json of scalars and empty documents
SELECT schema_of_json('1'), schema_of_json('[]'), schema_of_json(''), schema_of_json('{}'), schema_of_json('[{}]'), schema_of_json('[1, 12345678901234567890123]');
--> BIGINT	ARRAY<STRING>	STRING	STRUCT<>	ARRAY<STRUCT<>>	ARRAY<DECIMAL(23,0)>

-- case: schema_of_json takes the options of inference
SELECT schema_of_json('{"a":1.50,"b":"1.5","c":"2020-01-01 00:00:00"}', map('prefersDecimal', 'true', 'inferTimestamp', 'true')), schema_of_json('{"a":1,"b":true}', map('primitivesAsString', 'true')), schema_of_json('{"a":1,"b":null}', map('dropFieldIfAllNull', 'true'));
--> STRUCT<a: DECIMAL(3,2), b: DECIMAL(2,1), c: TIMESTAMP>	STRUCT<a: STRING, b: STRING>	STRUCT<a: BIGINT>

-- case: schema_of_json refuses NULL
SELECT schema_of_json(NULL);
--! DATATYPE_MISMATCH.UNEXPECTED_NULL

-- case: schema_of_json needs a constant
SELECT schema_of_json(string(id)) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
