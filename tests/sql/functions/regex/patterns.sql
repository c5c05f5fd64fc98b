-- setup
create temporary view s as select * from values ('ab12-cd345 and a longer tail'), ('50%_é'), (''), ('A\nb'), (null) t(s);

-- case: LIKE with wildcards, escapes, ANY and ALL
select s like 'ab%', s like '%tail', s like '%cd%lo%', s like '_0%', s like '%\\%\\__', s like '%!%%' escape '!', s ilike 'a_B', s like '', s like any ('x', 'A%'), s not like all ('x', 'A%') from s where s is distinct from 'x';
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> false	false	false	false	false	false	false	true	false	true
--> false	false	false	false	false	false	true	false	true	false
--> false	false	false	true	true	true	false	false	false	true
--> true	true	true	false	false	false	false	false	false	true

-- case: matching, extracting, replacing and counting on NULL, empty and long strings
select s rlike '^\\w+-', regexp_extract(s, '([a-z]+)(\\d+)', 2), regexp_extract_all(s, '\\d+', 0), regexp_replace(s, '(\\d)(\\d)|\\s', '$2$1'), regexp_count(s, '\\d'), regexp_instr(s, '-'), regexp_substr(s, '\\p{Alpha}+'), size(split(s, '')) from s;
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> false		["50"]	05%_é	2	0	NULL	5
--> false		[]		0	0	NULL	1
--> false		[]	Ab	0	0	A	3
--> true	12	["12","345"]	ab21-cd435andalongertail	5	5	ab	28

-- case: split limits, empty matches, and a pattern for each row
select split('a,,b,', ','), split('a1b2c', '\\d', 2), regexp_replace('abc', '', '-'), regexp_replace('aaa', 'a', 'b', 2), 'é' rlike '\\w', 'x' like p from values ('x'), ('_'), ('y') t(p);
--> ["a","","b",""]	["a","b2c"]	-a-b-c-	abb	false	false
--> ["a","","b",""]	["a","b2c"]	-a-b-c-	abb	false	true
--> ["a","","b",""]	["a","b2c"]	-a-b-c-	abb	false	true

-- case: regexp_extract refuses a group that does not exist
select regexp_extract('a', 'a', 1);
--! INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX

-- case: a malformed pattern raises an error
select 'a' rlike '(';
--! INVALID_PARAMETER_VALUE.PATTERN

-- case: LIKE refuses an escape before an ordinary character
select s like 'a\\b' from s;
--! INVALID_FORMAT.ESC_IN_THE_MIDDLE

-- case: character classes nest and intersect
select regexp_extract('abc1', '[a-z&&[^a]]+', 0), regexp_replace('ab1-]', '[b[^\\w]]', '.'), regexp_replace('abc1', '[^a-c&&[^b]]', '.'), regexp_replace('a1é', '[\\P{Alpha}&&\\D]', '.');
--> bc	a.1..	a.c.	a1.
