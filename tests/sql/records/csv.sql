-- case: from_csv reads quotes, escapes and missing fields as Spark does
SELECT from_csv(c, 'a STRING, b STRING, c STRING') FROM VALUES ('a,b,c'), (',,'), ('"",x'), ('"a,b",c'), ('"a\\"b","c\\\\d","e\\f"'), ('"a""b",c'), ('"a" ,b'), ('"a"b,c'), ('a"b,"c'), (' "a", b '), ('a,b,c,d'), (''), (NULL) t(c);
--> NULL
--> {"a":" "a"","b":" b ","c":null}
--> {"a":""a""b"","b":"c","c":null}
--> {"a":""a"b","b":"c","c":null}
--> {"a":"a","b":"b","c":"c"}
--> {"a":"a","b":"b","c":"c"}
--> {"a":"a","b":"b","c":null}
--> {"a":"a"b","b":"c","c":null}
--> {"a":"a"b","b":"c\d","c":"e\f"}
--> {"a":"a,b","b":"c","c":null}
--> {"a":null,"b":"x","c":null}
--> {"a":null,"b":null,"c":null}
--> {"a":null,"b":null,"c":null}

-- case: from_csv takes a separator, an escape, a NULL text and trimming
SELECT from_csv(c, 'a STRING, b STRING', map('escape', '"', 'sep', '|', 'nullValue', 'NA', 'ignoreLeadingWhiteSpace', 'true', 'ignoreTrailingWhiteSpace', 'true')) FROM VALUES ('"a""b"| c,d '), ('NA|""'), (' " a "|') t(c);
--> {"a":" a ","b":null}
--> {"a":"a"b","b":"c,d"}
--> {"a":null,"b":""}

-- case: which fields are numbers and booleans
SELECT from_csv(c, 'i INT, t TINYINT, f DOUBLE, d DECIMAL(6,2), b BOOLEAN') FROM VALUES ('+1,-128,1e3,"1,234.565",TRUE'), (' 1,128,Inf,10000,1'), ('1.0,1, 2d ,.5,false'), ('2147483648,-,inf,1e-1,'), ('-0,007,-0.0,-0.005,t') t(c);
--> {"i":0,"t":7,"f":-0.0,"d":-0.01,"b":null}
--> {"i":1,"t":-128,"f":1000.0,"d":1234.57,"b":true}
--> {"i":null,"t":1,"f":2.0,"d":0.50,"b":false}
--> {"i":null,"t":null,"f":Infinity,"d":null,"b":null}
--> {"i":null,"t":null,"f":null,"d":0.10,"b":null}

-- case: which fields are dates and timestamps
SELECT from_csv(c, 'd DATE, t TIMESTAMP, n TIMESTAMP_NTZ') FROM VALUES ('2024-02-29,2024-01-01T10:00:00+08:00,2024-01-01 10:00'), ('2023-02-29,2024,2024-01-01T10:00:00Z'), ('2024-1-2 x,x,') t(c);
--> {"d":2024-01-02,"t":null,"n":null}
--> {"d":2024-02-29,"t":2024-01-01 02:00:00,"n":2024-01-01 10:00:00}
--> {"d":null,"t":2024-01-01 00:00:00,"n":null}

-- case: from_csv takes a date format and keeps a corrupt record
SELECT from_csv('26/08/2015,2015-08-26', 'a DATE, b DATE', map('dateFormat', 'dd/MM/yyyy')), from_csv('1,2,3', 'a INT, _corrupt_record STRING');
--> {"a":2015-08-26,"b":null}	{"a":1,"_corrupt_record":"1,2,3"}

-- case: FAILFAST raises an error for a malformed record
SELECT from_csv('x', 'a INT', map('mode', 'FAILFAST'));
--! MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION

-- case: the schema of from_csv must be a struct
SELECT from_csv('1', 'INT');
--! INVALID_SCHEMA.NON_STRUCT_TYPE

-- case: the schema of from_csv may not hold an array
SELECT from_csv('1', 'a ARRAY<INT>');
--! UNSUPPORTED_DATATYPE

-- case: to_csv writes each type, quoting only where needed
SELECT to_csv(named_struct('a', ' ', 'b', '', 'c', NULL, 'd', ' x,y ', 'e', array(1, NULL, 2), 'f', map('a', NULL), 'g', 'a\\b', 'h', 'a\\"b', 'i', 1e-7BD, 'j', named_struct('x', NULL, 'y', 1), 'k', TIMESTAMP'2020-01-01 01:02:03', 'l', 1e10));
--> "","",,"x,y","[1,, 2]",{a ->},a\b,"a\\\"b",1E-7,"{, 1}",2020-01-01T01:02:03.000Z,1.0E10

-- case: to_csv takes quoteAll, a separator, an escape and a NULL text
SELECT to_csv(named_struct('a', '#', 'b', NULL, 'c', ''), map('quoteAll', 'true')), to_csv(named_struct('a', '#', 'b', NULL, 'c', 'a"b'), map('nullValue', 'NA', 'escape', '"', 'sep', ';'));
--> "#","",""	"#";NA;"a""b"

-- case: to_csv needs a struct
SELECT to_csv(1);
--! DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE

-- case: schema_of_csv infers each type
SELECT schema_of_csv('1,3000000000,99999999999999999999,1.5,1e3,a,2020-01-01,2020-01-01 10:00,,true,NaN, 1'), schema_of_csv('1|2020-01-01', map('sep', '|', 'preferDate', 'false'));
--> STRUCT<_c0: INT, _c1: BIGINT, _c2: DECIMAL(20,0), _c3: DOUBLE, _c4: DOUBLE, _c5: STRING, _c6: DATE, _c7: TIMESTAMP, _c8: STRING, _c9: BOOLEAN, _c10: DOUBLE, _c11: DOUBLE>	STRUCT<_c0: INT, _c1: TIMESTAMP>

-- case: a separator may have several characters
SELECT from_csv('a|b||"c||d"||e', 'a STRING, b STRING, c STRING', map('sep', '||'));
--> {"a":"a|b","b":"c||d","c":"e"}

-- case: a quotation may be left open
SELECT from_csv(c, 'a STRING, b STRING') FROM VALUES ('a,"'), ('"a\\') t(c);
--> {"a":"a","b":"""}
--> {"a":"a","b":null}

-- case: schema_of_csv follows timestampType
SET spark.sql.timestampType=TIMESTAMP_NTZ;
SELECT schema_of_csv('2020-01-01 10:00:00,2020-01-01T10:00:00Z');
--> STRUCT<_c0: TIMESTAMP_NTZ, _c1: TIMESTAMP>
