-- Several batches of varied values, so that each fast path meets its general one. A sum of hashes stands for the rows.

-- setup
create temporary view n as select id, if(id % 11 = 0, null, hash(id) % 1000000) i, cast(hash(id, 1) / 1000 as decimal(12,3)) m, cast(pmod(hash(id, 2), 5000) / 7 + 0.01 as decimal(7,2)) q, hash(id, 3) / (id + 1) d, concat(substr(md5(string(id)), 1, id % 33), if(id % 7 = 0, 'É_', 'Az')) s from range(5000);

-- case: decimal division, rounding and remainders
select sum(hash(m / q)), sum(hash(i / -q)), sum(hash(m * m * m / q)), sum(hash(round(m, 1))), sum(hash(round(m * q, 2))), sum(hash(round(m / q, 4))), sum(hash(m % q)) from n;
--> -189315976379	153248637397	-74461895183	99430880554	27313281271	197756656420	11438016051

-- case: doubles cast to text, decimals and integers
select sum(hash(string(d))), sum(hash(string(d / 1e6))), sum(hash(string(float(d)))), sum(hash(cast(d as decimal(20,3)))), sum(hash(cast(i / 8 as decimal(9,2)))), sum(hash(int(d / 2))), sum(hash(bigint(d * i))), sum(hash(round(d, 2))) from n;
--> 5628418796	43758330725	83889878273	215399610777	16753078783	-10476532175	-111499919215	-9719400975

-- case: case mapping, replacing, padding and LIKE
select sum(hash(upper(s))), sum(hash(lower(s))), sum(hash(translate(s, 'abca_', 'xy'))), sum(hash(replace(s, 'a1', '--'))), sum(hash(lpad(s, 20, '*'))), sum(instr(s, 'f0')), count_if(s like '%a_c%'), count_if(s like '%1%__Az'), count_if(s like '%_0%1%'), count_if(s ilike '%Aaz') from n;
--> -69691193803	337736784202	-215035992800	-37756494796	-328873575201	2797	277	2227	1223	277

-- case: formatting of times, and transcendental functions
select sum(hash(string(timestamp_seconds(i * 1000L)))), sum(hash(string(date_from_unix_date(i)))), sum(hash(from_unixtime(i * 999L, 'yy-MM-dd HH:mm:ss DD k'))), sum(hash(cbrt(d))), sum(hash(ln(q))), sum(hash(exp(q / 9))) from n;
--> -81069325446	109538719937	57791585150	-30407226046	14541951836	94700308633
