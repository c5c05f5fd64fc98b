-- setup
CREATE TEMPORARY VIEW visits AS SELECT who, timestamp_seconds(at) at FROM VALUES ('a', 0), ('a', 60), ('a', 60), ('a', 121), ('b', 30), ('a', NULL), ('b', 500), (NULL, 10) t(who, at);

-- case: events within the gap join one session for each key
SELECT who, session_window, count(*) FROM visits GROUP BY who, session_window(at, '1 minute');
--> NULL	{"start":1970-01-01 00:00:10,"end":1970-01-01 00:01:10}	1
--> a	{"start":1970-01-01 00:00:00,"end":1970-01-01 00:02:00}	3
--> a	{"start":1970-01-01 00:02:01,"end":1970-01-01 00:03:01}	1
--> b	{"start":1970-01-01 00:00:30,"end":1970-01-01 00:01:30}	1
--> b	{"start":1970-01-01 00:08:20,"end":1970-01-01 00:09:20}	1

-- case: a session window is grouped by position
SELECT session_window(at, '1 minute') s, count(*) FROM visits GROUP BY 1;
--> {"start":1970-01-01 00:00:00,"end":1970-01-01 00:02:00}	5
--> {"start":1970-01-01 00:02:01,"end":1970-01-01 00:03:01}	1
--> {"start":1970-01-01 00:08:20,"end":1970-01-01 00:09:20}	1

-- case: the gap may vary by row, and a zero gap drops the row
SELECT session_window.end, count(*) FROM visits GROUP BY session_window(at, CASE who WHEN 'a' THEN '10 minutes' WHEN 'b' THEN '1 second' ELSE '0 seconds' END);
--> 1970-01-01 00:12:01	6

-- case: a session window outside GROUP BY covers one event
SELECT session_window(at, '1 day') FROM visits WHERE who = 'b';
--> {"start":1970-01-01 00:00:30,"end":1970-01-02 00:00:30}
--> {"start":1970-01-01 00:08:20,"end":1970-01-02 00:08:20}
