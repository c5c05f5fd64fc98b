-- case: floats near powers of two print as Java's do
SELECT float('2147483647'), float('33554431'), float('9223372036854775807'), float(2147483647.0), float(4294967295BD), double('18446744073709551615'), 16777217F;
--> 2.14748365E9	3.3554432E7	9.223372E18	2.14748365E9	4.2949673E9	1.8446744073709552E19	1.6777216E7

-- case: from_json and from_csv read calendar intervals
SELECT CAST(from_json('{"a":"1 day 2 hours"}', 'a interval').a AS STRING), CAST(from_csv('3 months', 'a interval').a AS STRING);
--> 1 days 2 hours	3 months

-- case: mode takes maps, and breaks ties when it is deterministic
SELECT mode(m), mode(a, true) FROM VALUES (map(1, 2), 2), (map(1, 2), 1), (map(3, 4), 3) t(m, a);
--> {1:2}	1

-- case: mode WITHIN GROUP runs as a window function
SELECT a, mode() WITHIN GROUP (ORDER BY a) OVER (ORDER BY a) FROM VALUES (1), (2), (2) t(a);
--> 1	1
--> 2	2
--> 2	2

-- case: BIGINT positions and shifts keep the type of the first argument
SELECT shiftleft(a, n), a >> n, typeof(overlay(b, b, n)), typeof(substr(b, n)), typeof(lpad(b, n, b)) FROM VALUES (5000000000, 1L, X'FF') t(a, n, b);
--> 10000000000	2500000000	binary	binary	binary

-- case: format_string writes hash codes and hexadecimal floats
SELECT format_string('%h %H %h %h %h %.2h', 'abc', 255, 1.5d, 12345678901L, true, 1.5f), format_string('%a %A %.2a %a %a %.1a|%-12a|%020a', 1.5d, 255.25d, 1.23456d, 0d, -0.1d, 1.999d, 1d, 1d);
--> 4ed2cbb4 FF 3ff80000 dfdc1c37 4cf 3f	0x1.8p0 0X1.FE8P7 0x1.3cp0 0x0.0p0 -0x1.999999999999ap-4 0x1.0p1|0x1.0p0     |0x00000000000001.0p0
