-- Settings that are the defaults of the options of from_json and its like.

-- case: columnNameOfCorruptRecord applies unless the option is given
set spark.sql.columnNameOfCorruptRecord=bad;
select from_json('{', 'a int, bad string'), from_csv('x', 'a int, bad string');
--> {"a":null,"bad":"{"}	{"a":null,"bad":"x"}
select from_json('{', 'a int, bad string', map('mode', 'PERMISSIVE'));
--> {"a":null,"bad":"{"}
select from_json('{', 'bad string, own string', map('columnNameOfCorruptRecord', 'own'));
--> {"bad":null,"own":"{"}

-- case: ignoreNullFields applies unless the option is given
set spark.sql.jsonGenerator.ignoreNullFields=false;
select to_json(named_struct('a', null)), to_json(named_struct('a', null), map('ignoreNullFields', 'true'));
--> {"a":null}	{}

-- case: allowEmptyString reads an empty string as NULL, but not for a double
set spark.sql.legacy.json.allowEmptyString.enabled=true;
select from_json('{"a":"","b":1,"c":"","d":"","e":""}', 'a int, b int, c boolean, d array<int>, e string', map('mode', 'FAILFAST'));
--> {"a":null,"b":1,"c":null,"d":null,"e":""}
select from_json('{"a":""}', 'a double, bad string');
--> {"a":null,"bad":"{"a":""}"}

-- case: nullValueWrittenAsQuotedEmptyStringCsv quotes NULL
set spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv=true;
select to_csv(struct(null, 1, '')), to_csv(struct(cast(null as int), 1), map('nullValue', 'NA'));
--> "",1,""	NA,1
