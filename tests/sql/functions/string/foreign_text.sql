-- case: digits of other scripts count only in decimals, to_number and luhn_check
-- Digits of other scripts count where Spark reads text with Java's BigDecimal or Character, and nowhere else.
select cast('１２.５' as decimal(5,1)), cast('-٧' as decimal(3,0)), cast('1e٢' as decimal(5,1));
--> 12.5	-7	100.0
select try_cast('𝟙' as decimal(5,1)), try_cast('１２' as int), try_cast('１２' as double);
--> NULL	NULL	NULL
select to_number('１,２３４', '9,999'), luhn_check('٧٥'), luhn_check('１７');
--> 1234	true	false

-- case: invalid bytes become U+FFFD in the functions that Spark computes on Java strings
select hex(encode(string(X'4AFC72'), 'UTF-8')), hex(encode(string(X'C0AF'), 'UTF-16BE')), hex(to_binary(string(X'FF'), 'utf-8'));
--> 4AEFBFBD72	FFFDFFFD	EFBFBD
select hex(quote(string(X'61FF'))), hex(mask(string(X'61FF'))), hex(translate(string(X'61FF'), 'a', 'b')), hex(translate(string(X'61FF'), 'a', 'é'));
--> 2761EFBFBD27	78EFBFBD	62EFBFBD	C3A9EFBFBD
select hex(split_part(string(X'FF2C61'), ',', 1)), hex(format_string('%s', string(X'E282')));
--> EFBFBD	EFBFBD
select url_encode(string(X'61C3')), hex(approx_top_k(string(X'61FF'))[0].item);
--> a%EF%BF%BD	61EFBFBD
select string(X'E28261') like '_a', string(X'E28261') like '_';
--> true	false

-- case: searches start at characters and trim removes bytes, in invalid text
select position('a', string(X'E28261')), instr(string(X'E2826161'), 'a'), hex(trim(leading '😀' from string(X'8061')));
--> 0	2	61

-- case: encoded surrogates and overlong forms are replaced by Java's rule or Unicode's
-- Java replaces an encoded surrogate once, and each byte of an overlong form. Unicode replaces each byte of both.
select hex(quote(string(X'EDA080'))), hex(quote(string(X'E08080'))), hex(quote(string(X'F4908080')));
--> 27EFBFBD27	27EFBFBDEFBFBDEFBFBD27	27EFBFBDEFBFBDEFBFBDEFBFBD27
select hex(make_valid_utf8(string(X'EDA080'))), hex(upper(string(X'EDA080'))), hex(initcap(string(X'EDA080')));
--> EFBFBDEFBFBDEFBFBD	EFBFBDEFBFBDEFBFBD	EFBFBDEFBFBDEFBFBD

-- case: to_xml writes bytes in hexadecimal
select replace(to_xml(named_struct('p', X'00FF')), '\n', '');
--> <ROW>    <p>[00 FF]</p></ROW>

-- case: NUL stands for no character in translate
select translate('abc', 'ab', '1\u0000'), translate('abé', 'éb', '1\u0000');
--> 1c	a1

-- case: to_csv trims a line end, and quotes the value if it was trailing
select to_csv(struct('3\n', '\n3', ' 3 '));
--> "3",3,3

-- case: format_number takes per-mille signs, currency signs and literal text
select format_number(0.125D, '#‰'), format_number(0.125, '0.0‰'), format_number(0.125, '\'‰\'0.0');
--> 125‰	125.0‰	‰0.1
select format_number(1234.5D, '¤#,##0.00'), format_number(1234.5D, '¤¤ 0');
--> $1,234.50	USD 1234
select format_number(-12, '0\u003b0'), format_number(12, '0 x 0');
--> -12	12 x 

-- case: sentences drops prices, and splits Japanese between scripts
select sentences('£12 $3.50 #4 5¢ 10% a–b カタカナひらがな日本語');
--> [["5¢","10%","a–b","カタカナ","ひらがな","日本語"]]
