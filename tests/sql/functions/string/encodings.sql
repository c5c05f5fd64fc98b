-- setup
create temporary view s as select * from values ('a'), ('añ 数*~'), (''), (repeat('xyz', 15)), (null) t(s);

-- case: base64, character sets and URL encoding round-trip
select base64(s), string(unbase64(base64(s))) = s, hex(encode(s, 'UTF-16')), decode(encode(s, 'utf-32'), 'utf-32'), url_encode(s), url_decode(url_encode(s)) from s;
--> 	true				
--> NULL	NULL	NULL	NULL	NULL	NULL
--> YQ==	true	FEFF0061	a	a	a
--> YcOxIOaVsCp+	true	FEFF006100F100206570002A007E	añ 数*~	a%C3%B1+%E6%95%B0*%7E	añ 数*~
--> eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6eHl6	true	FEFF00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A00780079007A	xyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyz	xyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyz	xyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyz

-- case: digests and hashes of strings match Spark's
select md5(s), sha1(s), sha2(s, 224), sha2(s, 1), crc32(s), hash(s), xxhash64(s) from s;
--> 0cc175b9c0f1b6a831c399e269772661	86f7e437faa5a7fce15d1ddcb9eaeaea377667b8	abd37534c7d9a2efb9465de931cd7055ffdb8879563ae98078d6d6d5	NULL	3904355907	1485273170	-8582455328737087284
--> 26370227370db52609272602e4e8cb9b	9f5fab97333d6710b3512e18a1f7eb46be10fe47	002594d6b49ca3c78fa9d31f2dc89aeee5f6b2b88f990dcc1060a684	NULL	3893677397	444712308	-6384806261502308955
--> NULL	NULL	NULL	NULL	NULL	42	42
--> cccd4b68cf2e3a618e76d06d687c0c5f	3f557c6796a6f8d5ca8e74a24926a15d97dfa5c0	90581a6f53050aa0460eddf5121a1a3c7adb3e5cb64c065de704099c	NULL	599211981	-451722450	2279533604809691747
--> d41d8cd98f00b204e9800998ecf8427e	da39a3ee5e6b4b0d3255bfef95601890afd80709	d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f	NULL	0	142593372	-7444071767201028348

-- case: hashes of other types match Spark's, and base64 breaks long lines
select hash(1, 2L, 1.5d, 1.5, date'2024-01-01', array(1, 2), struct('a', true)), xxhash64(1, 2L, 1.5f, 1e30BD, timestamp'2024-01-01', null), length(base64(repeat('a', 60)));
--> -1472944091	3864652195262087735	82

-- case: try_to_binary and try_url_decode give NULL for malformed input
select s, hex(try_to_binary(s, 'base64')), hex(try_to_binary(s)), try_url_decode(s) from values ('YQ=='), ('YQ'), ('Y'), ('YQ='), ('a bc'), ('abc'), ('%4'), ('%ff+') t(s);
--> %4	NULL	NULL	NULL
--> %ff+	NULL	NULL	� 
--> Y	NULL	NULL	Y
--> YQ	61	NULL	YQ
--> YQ=	NULL	NULL	YQ=
--> YQ==	61	NULL	YQ==
--> a bc	69B7	NULL	a bc
--> abc	69B7	0ABC	abc

-- case: AES in ECB, GCM and CBC modes
select hex(aes_encrypt(s, 'abcdefghijklmnop', 'ECB')), hex(aes_encrypt(s, 'abcdefghijklmnop', 'GCM', 'NONE', unhex(repeat('00', 12)), 'more')), string(aes_decrypt(aes_encrypt(s, 'abcdefghijklmnop', 'CBC'), 'abcdefghijklmnop', 'CBC')) from s;
--> 426D49FF405BBDFF58294E9E871B8205	00000000000000000000000077A6B5EE6D85E2A85CF46987D24BB2AFC2	a
--> 8E64CE873F174DBB2423FCD814580E15	000000000000000000000000CE6EA196AB616528A2A3A295A2200075	
--> C8FB0FF91C2106FEE2DC9B5F5A500C86	000000000000000000000000776639A530633691FB6D8602CF93ACC3F427A96DA060A36FEE	añ 数*~
--> E77407684DBC4F010555720EC87DC29A2E86F463033E2E3F85B3D55A66CA928BA1AE1E9E209D673EDC8E7AFABC921347	0000000000000000000000006EDCF2FDAF8CFEC2FF13BF345B59F3237049552571C15835F4E9745047A23A727C4DDEA418FAC1E157F6E7F21621488C5943F4C480AA13AA9B82E49F5A	xyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyz
--> NULL	NULL	NULL

-- case: try_aes_decrypt gives NULL for the wrong key
select try_aes_decrypt(aes_encrypt('a', 'abcdefghijklmnop'), 'abcdefghijklmnoq');
--> NULL

-- case: an AES key of the wrong length raises an error
select aes_encrypt('a', 'short');
--! INVALID_PARAMETER_VALUE.AES_KEY_LENGTH

-- case: to_binary raises an error for malformed input
select to_binary('xy');
--! CONVERSION_INVALID_INPUT

-- case: a character outside the character set raises an error
select encode(s, 'us-ascii') from s;
--! MALFORMED_CHARACTER_CODING

-- case: a character set outside Spark's list is refused
select encode('a', 'gbk');
--! INVALID_PARAMETER_VALUE.CHARSET

-- case: the legacy settings allow other character sets and replace bad characters
set spark.sql.legacy.javaCharsets=true;
set spark.sql.legacy.codingErrorAction=true;
select hex(encode(s, 'gbk')), string(encode(s, 'us-ascii')), decode(x'cafdff', 'GBK') from s;
--> 		数�
--> 61	a	数�
--> 613F20CAFD2A7E	a? ?*~	数�
--> 78797A78797A78797A78797A78797A78797A78797A78797A78797A78797A78797A78797A78797A78797A78797A	xyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyzxyz	数�
--> NULL	NULL	数�
