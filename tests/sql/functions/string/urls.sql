-- setup
create temporary view u as select * from values ('https://me:pw@example.com:8080/a/b%20c?k=v&e=&q=%41#top'), ('http://[::1]/'), ('http://a_b.example/x'), ('mailto:a@example.com'), ('/only/path?k=1'), ('file:///tmp/é'), ('http://a b'), ('http://10.0.0.1?k=a|b'), (''), (null) t(u);

-- case: try_parse_url gives each part, or NULL for a malformed URL
select u, try_parse_url(u, 'HOST'), try_parse_url(u, 'PATH'), try_parse_url(u, 'QUERY'), try_parse_url(u, 'REF'), try_parse_url(u, 'PROTOCOL'), try_parse_url(u, 'FILE'), try_parse_url(u, 'AUTHORITY'), try_parse_url(u, 'USERINFO'), try_parse_url(u, 'QUERY', 'k'), try_parse_url(u, 'host') from u;
--> 	NULL		NULL	NULL	NULL		NULL	NULL	NULL	NULL
--> /only/path?k=1	NULL	/only/path	k=1	NULL	NULL	/only/path?k=1	NULL	NULL	1	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> file:///tmp/é	NULL	/tmp/é	NULL	NULL	file	/tmp/é	NULL	NULL	NULL	NULL
--> http://10.0.0.1?k=a|b	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> http://[::1]/	[::1]	/	NULL	NULL	http	/	[::1]	NULL	NULL	NULL
--> http://a b	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> http://a_b.example/x	NULL	/x	NULL	NULL	http	/x	a_b.example	NULL	NULL	NULL
--> https://me:pw@example.com:8080/a/b%20c?k=v&e=&q=%41#top	example.com	/a/b%20c	k=v&e=&q=%41	top	https	/a/b%20c?k=v&e=&q=%41	me:pw@example.com:8080	me:pw	v	NULL
--> mailto:a@example.com	NULL	NULL	NULL	NULL	mailto	NULL	NULL	NULL	NULL	NULL

-- case: parse_url raises an error for a malformed URL
select parse_url(u, 'HOST') from u;
--! INVALID_URL

-- case: without ANSI mode, a malformed URL is NULL and an empty parameter is not
set spark.sql.ansi.enabled=false;
select u, parse_url(u, 'QUERY', 'e') from u;
--> 	NULL
--> /only/path?k=1	NULL
--> NULL	NULL
--> file:///tmp/é	NULL
--> http://10.0.0.1?k=a|b	NULL
--> http://[::1]/	NULL
--> http://a b	NULL
--> http://a_b.example/x	NULL
--> https://me:pw@example.com:8080/a/b%20c?k=v&e=&q=%41#top	
--> mailto:a@example.com	NULL
