-- case: negated classes take characters beyond ASCII
select regexp_replace('£12', r'\D', ''), regexp_replace('Zoë 42 €', r'\W+', '-'), regexp_extract('тел. 5', r'^\S+', 0);
--> 12	Zo-42-	тел.

-- case: letters of all scripts, and the marks on them, are inside a word
select regexp_replace('café au', r'\b', '|'), 'café' rlike r'\bcaf\b', length(regexp_extract('cre\u0300me x', r'\b.+?\b', 0));
--> |café| |au|	false	6

-- case: case is ignored in ASCII alone, unless the flag u is set
select 'É' rlike '(?i)é', 'É' rlike '(?iu)é', '\u212A' rlike '(?i)k', '\u212A' rlike '(?iu)[k]', 'a' rlike r'(?i)\p{Lu}';
--> false	true	false	true	true

-- case: the flag U widens the named classes
select 'é' rlike r'\p{Lower}', 'é' rlike r'(?U)\p{Lower}', '٣' rlike r'(?U)\d', 'é' rlike r'(?U)^\w$';
--> false	true	true	true

-- case: a script is not its extensions
select regexp_replace('你好。', r'\p{IsHan}', ''), regexp_replace('アー', r'\p{sc=Kana}', '');
--> 。	ー

-- case: classes name blocks, categories and Java's own properties
select regexp_replace('e\u0301', r'\p{InCombiningDiacriticalMarks}', ''), 'é' rlike r'\p{InLatin-1Supplement}', 'A' rlike r'\p{gc=Lu}', '\u00A0' rlike r'\p{javaWhitespace}';
--> e	true	true	false

-- case: characters are given by number and by name
select 'A' rlike r'^\0101$', '€' rlike r'\N{EURO SIGN}', '\n' rlike r'\cJ', '😀' rlike r'^\x{1F600}$', '😀' rlike r'^[\uD83D\uDE00-\uD83D\uDE4F]$';
--> true	true	true	true	true

-- case: five characters end a line, or under the flag d one
select 'a\u0085b' rlike 'a.b', 'a\u2028b' rlike '(?m)^b', 'a\rb' rlike '(?d)a.b', 'a\r\nb' rlike r'a\Rb';
--> false	true	true	true

-- case: CR LF is one line end, though a match may start inside it
select hex(regexp_replace('a\r\n', '$', '!')), hex(regexp_replace('a\r\nb', '(?m)^|$', '!')), regexp_instr('a\r\nb', r'\Wb');
--> 61210D0A21	2161210D0A216221	3

-- case: the flag x also drops blanks in a class
select regexp_replace('a b', '(?x)[a b] # comment', '_');
--> _ _

-- case: a quotation may stand in a class, and need not end
select regexp_replace('a-c]b', r'[\Qa-c]\E]', '_'), 'a.*' rlike r'^a\Q.*';
--> ____b	true

-- case: a look-behind may vary in length
select regexp_extract('Ref: 77', r'(?<=Ref:\s*)\d+', 0), regexp_replace('ABCDE', '(?<=[A-Z]{2,3})[A-Z]', '*'), regexp_replace('x,xx', '(?<=(^|,))x', '_');
--> 77	AB***	_,_x

-- case: \G is the end of the previous match, even an empty one
select split('abcdefg', r'(?<=\G..)');
--> ["ab","cd","ef","g"]

-- case: a back reference takes only the digits that name a group
select 'aa0' rlike r'^(a)\10$', 'abab' rlike r'^(?<x>ab)\k<x>$', 'aA' rlike r'(?i)(a)\1', 'a' rlike r'a\2';
--> true	true	true	false

-- case: a count may follow a quantifier, and an anchor may have one
select regexp_extract('aaaaaa', 'a{2}{3}', 0), 'b' rlike '^*b$', 'aa' rlike 'a*+a';
--> aa	true	false

-- case: what a failed attempt captured in a look-ahead stays
select regexp_extract('ab', '(?=(a))x|b', 1);
--> a

-- case: \X is a grapheme
select regexp_count('e\u0301🇩🇪🇫🇷👨\u200D👩\r\n', r'\X');
--> 5

-- case: positions are in UTF-16 units
select regexp_instr('🙂 ok', 'ok'), regexp_replace('🙂aa', 'a', 'b', 4);
--> 4	🙂ab

-- case: a replacement from a position sees nothing before it
select regexp_replace('aab', '^a|(?<=a)a', '_', 2), regexp_replace('ba', r'\ba', '_', 2);
--> a_b	b_

-- case: an empty match can part a surrogate pair
select regexp_replace('😀', '', '-'), regexp_replace('😀 a', r'\s*', ''), split('a😀', '(?!^)');
--> -?-?-	😀a	["a","?","?",""]

-- case: bytes that are not UTF-8 are U+FFFD
select string(X'61E962') rlike '^a.b$', hex(regexp_replace(string(X'61E962'), 'x', '')), hex(split(string(X'E92C61'), ',')[0]), hex(regexp_replace(string(X'61E962'), '[^a-z]', ''));
--> true	61EFBFBD62	EFBFBD	6162

-- case: replacements name groups by number or by name
select regexp_replace('ab', '(?<first>a)(x)?', '$' || r'{first}$2$10\$');
--> aa0$b

-- case: a replacement may not end in a dollar sign
select regexp_replace('ab', 'a', '$');
--! INVALID_REGEXP_REPLACE

-- case: a repeated group with choices does not take exponential time
select repeat('word ', 30) || '!' rlike r'^(\w+\s?)*$';
--> false

-- case: what Java refuses is refused, even where PCRE accepts it
select 'a' rlike '{who}';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike 'a**';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike '(?P<n>a)';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike '(?#comment)a';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike r'\Ka';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike r'\p{Latin}';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike r'[a-\d]';
--! INVALID_PARAMETER_VALUE.PATTERN
select 'a' rlike '(?<=(a|bc)*)';
--! INVALID_PARAMETER_VALUE.PATTERN

-- case: the pattern of SHOW is a regular expression, and a malformed choice matches nothing
create database db_1;
create database db_22;
show databases like 'DB_\\d{2}|(';
--> db_22
