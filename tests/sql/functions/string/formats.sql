-- setup
create temporary view n as select * from values (1234567, 1234.565d, 0.125, 'abc'), (-5, -0.00001234d, -12345.678, 'é'), (0, 1e10d, 0.000, ''), (null, null, null, null) t(i, d, m, s);

-- case: format_string takes Java's flags, widths and argument indexes
select format_string('%d|%,d|%8d|%-8d|%08d|%+d|%(d|%x|%#o', i, i, i, i, i, i, i, i, i), printf('%f|%.2f|%,12.1f|%e|%g|%.3G|%s', d, d, d, d, d, d, d), format_string('%s|%5s|%-5S|%.1s|%b|%1$s|%<s|%%|%6$s', s, s, s, s, s, m) from n;
--> -5|-5|      -5|-5      |-0000005|-5|(5)|fffffffb|037777777773	-0.000012|-0.00|        -0.0|-1.234000e-05|-1.23400e-05|-1.23E-05|-1.234E-5	é|    é|É    |é|true|é|é|%|-12345.678
--> 0|0|       0|0       |00000000|+0|0|0|00	10000000000.000000|10000000000.00|10,000,000,000.0|1.000000e+10|1.00000e+10|1.00E+10|1.0E10	|     |     ||true|||%|0.000
--> 1234567|1,234,567| 1234567|1234567 |01234567|+1234567|1234567|12d687|04553207	1234.565000|1234.57|     1,234.6|1.234565e+03|1234.57|1.23E+03|1234.565	abc|  abc|ABC  |a|true|abc|abc|%|0.125
--> null|null|    null|null    |    null|null|null|null|null	null|nu|           n|null|null|NUL|null	null| null|NULL |n|false|null|null|%|null

-- case: format_number takes a count of places or a pattern
select format_number(i, 1), format_number(d, 2), format_number(m, 2), format_number(d, '#,##0.0;(#)'), format_number(m, '0.0%'), format_number(d, '0.00E0'), format_number(m, '#.##'), format_number(i, '000'), format_number(i, -1) from n;
--> -5.0	-0.00	-12,345.68	(0.0)	-1234567.8%	-1.23E-5	-12345.68	-005	NULL
--> 0.0	10,000,000,000.00	0.00	10,000,000,000.0	0.0%	1.00E10	0	000	NULL
--> 1,234,567.0	1,234.57	0.12	1,234.6	12.5%	1.23E3	0.12	1234567	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: to_char writes signs, groups and overflow marks
select to_char(m, '99,999.999'), to_char(m, 'S00000.000'), to_char(m, '$99999.999MI'), to_char(m, '99999.999PR'), to_char(m, 'MI99999D9999'), to_char(m, '9.9'), to_char(i, '9G999G999S') from n;
-->      0.000	+00000.000	$    0.000 	    0.000  	     0.0000	0.0	+         
-->      0.125	+00000.125	$    0.125 	    0.125  	     0.1250	#.#	1,234,567+
--> 12,345.678	-12345.678	$12345.678-	<12345.678>	-12345.6780	#.#	        5-
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL

-- case: try_to_number reads only text that matches its format
select s, try_to_number(s, '9,999.99'), try_to_number(s, 'S0000'), try_to_number(s, '$9999MI'), try_to_number(s, '9999PR') from values ('1,234.5'), ('12'), ('-0012'), ('$12-'), ('<12>'), ('.5'), ('12345'), ('') t(s);
--> 	NULL	NULL	NULL	NULL
--> $12-	NULL	NULL	-12	NULL
--> -0012	NULL	-12	NULL	NULL
--> .5	0.50	NULL	NULL	NULL
--> 1,234.5	1234.50	NULL	NULL	NULL
--> 12	12.00	NULL	NULL	12
--> 12345	NULL	NULL	NULL	NULL
--> <12>	NULL	NULL	NULL	-12

-- case: to_char formats dates and bytes
select to_char(date'2024-01-02', 'd MMM'), to_char(x'61ff', 'hex'), to_varchar(x'61', 'base64');
--> 2 Jan	61FF	YQ==

-- case: to_number raises an error for text that does not match
select to_number('1', '00');
--! INVALID_FORMAT.MISMATCH_INPUT

-- case: a currency sign after a digit is refused
select to_number('1', '9$');
--! INVALID_FORMAT.CUR_MUST_BEFORE_DIGIT

-- case: two group separators in a row are refused
select to_number('1', '9,,9');
--! INVALID_FORMAT.CONT_THOUSANDS_SEPS

-- case: format_string refuses the argument index zero
select format_string('%0$s', 1);
--! INVALID_PARAMETER_VALUE.ZERO_INDEX
