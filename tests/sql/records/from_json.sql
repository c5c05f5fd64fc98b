-- case: escapes, single quotes, and missing, extra and duplicate fields
SELECT from_json(j, 'a INT, b STRING, c ARRAY<DOUBLE>') FROM VALUES ('{"a":1,"b":"x","c":[1,2.5,null]}'), ('{"c":[],"z":{"a":[2]},"a":null}'), (' {"a" : -7 , "b" : "\\u00e9\\n\\ud83d\\ude00"} '), ("{'a':2,'b':'it\\'s'}"), ('{"A":1}'), ('{}'), (''), (NULL), ('null'), ('[{"a":1}]'), ('{"a":1} more'), ('{"a":1,"a":2}') t(j);
--> NULL
--> NULL
--> {"a":-7,"b":"é
--> {"a":1,"b":"x","c":[1.0,2.5,null]}
--> {"a":1,"b":null,"c":null}
--> {"a":2,"b":"it's","c":null}
--> {"a":2,"b":null,"c":null}
--> {"a":null,"b":null,"c":[]}
--> {"a":null,"b":null,"c":null}
--> {"a":null,"b":null,"c":null}
--> {"a":null,"b":null,"c":null}
--> {"a":null,"b":null,"c":null}
--> 😀","c":null}

-- case: a value that does not fit is NULL and the other fields stay
-- A value that does not fit is NULL up to the nearest struct; text that is not JSON gives NULL in every field.
SELECT from_json(j, 'a ARRAY<INT>, s STRUCT<x: INT, y: INT>, m MAP<STRING, INT>, b INT') FROM VALUES ('{"a":[1,"x",3],"b":2}'), ('{"s":{"x":"q","y":1},"b":3}'), ('{"m":{"k":1,"l":true},"b":4}'), ('{"a":{},"s":[],"m":1,"b":5}'), ('{"b":6,"a":[1,'), ('{"b":7,}'), ('{"b":08}'), ('{"b":1.0}'), ('{"b":2147483648}'), ('{"b":"9"}') t(j);
--> {"a":null,"s":null,"m":null,"b":2}
--> {"a":null,"s":null,"m":null,"b":4}
--> {"a":null,"s":null,"m":null,"b":5}
--> {"a":null,"s":null,"m":null,"b":null}
--> {"a":null,"s":null,"m":null,"b":null}
--> {"a":null,"s":null,"m":null,"b":null}
--> {"a":null,"s":null,"m":null,"b":null}
--> {"a":null,"s":null,"m":null,"b":null}
--> {"a":null,"s":null,"m":null,"b":null}
--> {"a":null,"s":{"x":null,"y":1},"m":null,"b":3}

-- case: a value that is read as a string is written again in normal form
SELECT from_json('{"a":{"x": 1.50, "y":[1e3, "é", 12345678901234567890123]},"b":1.0E2,"c":true}', 'a STRING, b STRING, c STRING');
--> {"a":"{"x":1.5,"y":[1000.0,"é",12345678901234567890123]}","b":"100.0","c":"true"}

-- case: numbers at and beyond their types, special floats and bytes
SELECT from_json('{"a":200,"b":NaN,"c":"-INF","d":"1.5","e":"1,000.55","f":1e2,"g":"AQI=","h":0.1}', 'a TINYINT, b DOUBLE, c FLOAT, d DOUBLE, e DECIMAL(10,1), f DECIMAL(5,1), g BINARY, h FLOAT') IS NULL, to_json(from_json('{"a":200,"b":NaN,"c":"-INF","d":"1.5","e":"1,000.55","f":1e2,"g":"AQI=","h":0.1}', 'a TINYINT, b DOUBLE, c FLOAT, d DOUBLE, e DECIMAL(10,1), f DECIMAL(5,1), g BINARY, h FLOAT'));
--> false	{"a":-56,"b":"NaN","c":"-Infinity","e":1000.6,"f":100.0,"g":"AQI=","h":0.1}

-- case: which values are dates and timestamps
SELECT from_json(j, 'd DATE, t TIMESTAMP, n TIMESTAMP_NTZ') FROM VALUES ('{"d":"2024-02-29","t":"2024-01-01T10:00:00+08:00","n":"2024-01-01 10:00:00.5"}'), ('{"d":"2023-02-29","t":5,"n":"2024-01-01T10:00:00Z"}'), ('{"d":"2024-1-2","t":"","n":5}') t(j);
--> {"d":2024-01-02,"t":null,"n":null}
--> {"d":2024-02-29,"t":2024-01-01 02:00:00,"n":2024-01-01 10:00:00.5}
--> {"d":null,"t":1970-01-01 00:00:05,"n":null}

-- case: date formats and a time zone as options
SELECT from_json('{"d":"26/08/2015","t":"26/08/2015 18"}', 'd DATE, t TIMESTAMP', map('dateFormat', 'dd/MM/yyyy', 'timestampFormat', 'dd/MM/yyyy HH', 'timeZone', 'Asia/Shanghai'));
--> {"d":2015-08-26,"t":2015-08-26 10:00:00}

-- case: the schema may be an array or a map
SELECT from_json('[1,2]', 'ARRAY<INT>'), from_json('[1,"x"]', 'ARRAY<INT>'), from_json('{"a":1}', 'ARRAY<STRUCT<a: INT>>'), from_json('{"a":[1],"b":null}', 'MAP<STRING, ARRAY<INT>>'), from_json('[1]', 'MAP<STRING, INT>');
--> [1,2]	NULL	[{"a":1}]	{"a":[1],"b":null}	NULL

-- case: options allow unquoted names, leading zeros, comments and any escape
SELECT from_json('{a:007, /* c */ b:"\\q"}', 'a INT, b STRING', map('allowUnquotedFieldNames', 'true', 'allowNumericLeadingZeros', 'true', 'allowComments', 'true', 'allowBackslashEscapingAnyCharacter', 'true'));
--> {"a":7,"b":"q"}

-- case: the corrupt record goes to the named column
SELECT from_json(j, 'a INT, bad STRING', map('columnNameOfCorruptRecord', 'bad')) FROM VALUES ('{"a":1}'), ('{"a":"x"}'), ('{') t(j);
--> {"a":1,"bad":null}
--> {"a":null,"bad":"{"a":"x"}"}
--> {"a":null,"bad":"{"}

-- case: the schema may be inferred or written as JSON
SELECT from_json('{"a":1}', schema_of_json('{"a":0}')), from_json('{"a":1}', '{"type":"struct","fields":[{"name":"a","type":"long","nullable":false,"metadata":{}}]}');
--> {"a":1}	{"a":1}

-- case: very deep nesting gives NULL
SELECT from_json(repeat('[', 5000), 'ARRAY<STRING>');
--> NULL

-- case: FAILFAST raises an error for a malformed record
SELECT from_json('1', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION

-- case: DROPMALFORMED is refused
SELECT from_json('1', 'a INT', map('mode', 'DROPMALFORMED'));
--! PARSE_MODE_UNSUPPORTED

-- case: the schema may not be a scalar type
SELECT from_json('1', 'INT');
--! DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

-- case: the schema must be a string
SELECT from_json('1', 1);
--! INVALID_SCHEMA.NON_STRING_LITERAL

-- case: a malformed schema is a syntax error
SELECT from_json('1', 'a b c');
--! PARSE_SYNTAX_ERROR

-- case: the keys of a map must be strings
SELECT from_json('1', 'MAP<INT, INT>');
--! DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE

-- case: the options must be a map
SELECT from_json('1', 'a INT', 1);
--! INVALID_OPTIONS.NON_MAP_FUNCTION

-- case: the options must be strings
SELECT from_json('1', 'a INT', map(1, 1));
--! INVALID_OPTIONS.NON_STRING_TYPE

-- case: the input must be a string
SELECT from_json(1, 'a INT');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: the schema may not hold CHAR
SELECT from_json('1', 'a CHAR(1)');
--! UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING

-- case: the schema is required
SELECT from_json('1');
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION
