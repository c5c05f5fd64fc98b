SELECT float('2147483647'), float('33554431'), float('9223372036854775807'), float(2147483647.0), float(4294967295BD), double('18446744073709551615'), 16777217F;
--> 2.14748365E9	3.3554432E7	9.223372E18	2.14748365E9	4.2949673E9	1.8446744073709552E19	1.6777216E7
SELECT CAST(from_json('{"a":"1 day 2 hours"}', 'a interval').a AS STRING), CAST(from_csv('3 months', 'a interval').a AS STRING);
--> 1 days 2 hours	3 months
SELECT mode(m), mode(a, true) FROM VALUES (map(1, 2), 2), (map(1, 2), 1), (map(3, 4), 3) t(m, a);
--> {1:2}	1
SELECT a, mode() WITHIN GROUP (ORDER BY a) OVER (ORDER BY a) FROM VALUES (1), (2), (2) t(a);
--> 1	1
--> 2	2
--> 2	2
