-- setup
create temporary view s as select * from values ('Hello, wide World'), ('  añb ß '), (''), ('数据仓库'), (null) t(s);

-- case: lengths, case mapping and masking count characters
select s, length(s), octet_length(s), upper(s), lower(s), initcap(s), reverse(s), ascii(s), soundex(s), mask(s), quote(s) from s;
--> 	0	0					0			''
-->   añb ß 	8	10	  AÑB SS 	  añb ß 	  Añb Ss 	 ß bña  	32	  añb ß 	  xxx x 	'  añb ß '
--> Hello, wide World	17	17	HELLO, WIDE WORLD	hello, wide world	Hello, Wide World	dlroW ediw ,olleH	72	H436	Xxxxx, xxxx Xxxxx	'Hello, wide World'
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> 数据仓库	4	12	数据仓库	数据仓库	数据仓库	库仓据数	25968	数据仓库	数据仓库	'数据仓库'

-- case: substrings, trimming and padding count characters
select s, substr(s, 2, 3), substr(s, -3), substr(s, 0, 2), left(s, 2), right(s, 2), trim(s), ltrim(s), trim(both 'Hd' from s), lpad(s, 6, 'xy'), rpad(s, 6), overlay(s placing '_' from 2) from s;
--> 									xyxyxy	      	_
-->   añb ß 	 añ	 ß 	  	  	ß 	añb ß	añb ß 	  añb ß 	  añb 	  añb 	 _añb ß 
--> Hello, wide World	ell	rld	He	He	ld	Hello, wide World	Hello, wide World	ello, wide Worl	Hello,	Hello,	H_llo, wide World
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> 数据仓库	据仓库	据仓库	数据	数据	仓库	数据仓库	数据仓库	数据仓库	xy数据仓库	数据仓库  	数_仓库

-- case: searching, replacing and edit distance
select s, instr(s, 'b'), locate('o', s, 6), contains(s, '据'), startswith(s, 'He'), endswith(s, ' '), replace(s, 'l', 'L'), translate(s, 'lo数', '1'), levenshtein(s, 'Hello'), repeat(s, 2) from s;
--> 	0	0	false	false	false			5	
-->   añb ß 	5	0	false	false	true	  añb ß 	  añb ß 	8	  añb ß   añb ß 
--> Hello, wide World	0	14	false	true	false	HeLLo, wide WorLd	He11, wide Wr1d	12	Hello, wide WorldHello, wide World
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> 数据仓库	0	0	true	false	false	数据仓库	据仓库	5	数据仓库数据仓库

-- case: joining and splitting with NULLs
select s, s || '!', concat_ws('-', s, null, array('a', null)), split_part(s, ' ', -1), substring_index(s, ' ', 2), find_in_set('Hello', s), elt(2, 'a', s), sentences(s) from s;
--> 	!	-a			0		[]
-->   añb ß 	  añb ß !	  añb ß -a		 	0	  añb ß 	[["añb","ß"]]
--> Hello, wide World	Hello, wide World!	Hello, wide World-a	World	Hello, wide	1	Hello, wide World	[["Hello","wide","World"]]
--> NULL	NULL	a	NULL	NULL	NULL	NULL	NULL
--> 数据仓库	数据仓库!	数据仓库-a	数据仓库	数据仓库	0	数据仓库	[["数据仓库"]]

-- case: character codes, checksums, UTF-8 validation and sentences
select chr(65), chr(321), space(2), str_to_map('a:1,b'), luhn_check('79927398713'), luhn_check('1x'), is_valid_utf8(x'ff'), hex(make_valid_utf8(x'61ff')), sentences('It''s 3.5, e.g. a-b. Then? yes');
--> A	A	  	{"a":"1","b":null}	true	false	false	61EFBFBD	[["It's","3.5","e.g","a-b"],["Then"],["yes"]]

-- case: elt raises an error for an index out of range
select elt(3, 'a');
--! INVALID_ARRAY_INDEX

-- case: assert_true gives NULL while its condition holds
select assert_true(length(s) >= 0 or s is null) from s;
--> NULL
--> NULL
--> NULL
--> NULL
--> NULL

-- case: assert_true raises an error when its condition fails
select assert_true(length(s) > 0, 'empty') from s;
--! USER_RAISED_EXCEPTION

-- case: raise_error is silent in a branch that no row takes
select case when length(s) > 100 then raise_error('long') else 1 end from s;
--> 1
--> 1
--> 1
--> 1
--> 1
