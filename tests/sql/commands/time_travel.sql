-- Spark keeps no versions of plain tables, so these answers follow docs/undo.md.

-- setup
CREATE TABLE t (v INT, p INT) USING parquet PARTITIONED BY (p);
INSERT INTO t VALUES (1, 1), (2, 2);
INSERT OVERWRITE t VALUES (3, 2), (4, 3);

-- case: every spelling of AS OF reads the version
SELECT (SELECT count(*) FROM t VERSION AS OF 0), (SELECT sum(v) FROM t FOR VERSION AS OF '1'),
  (SELECT sum(x.v) FROM t FOR SYSTEM_VERSION AS OF 2 x), (SELECT sum(v) FROM default.t SYSTEM_VERSION AS OF 2 - 1),
  (SELECT sum(v) FROM t TIMESTAMP AS OF now()), (SELECT sum(v) FROM t FOR SYSTEM_TIME AS OF string(now()) AS y);
--> 0	3	7	3	7	7
SELECT version.v FROM t version WHERE p = 3;
--> 4

-- case: an old version joins the current one and has its partitions pruned
SELECT old.v, t.v FROM t VERSION AS OF 1 old FULL JOIN t USING (p);
--> 1	NULL
--> 2	3
--> NULL	4
SELECT * FROM t VERSION AS OF 1 EXCEPT SELECT * FROM t WHERE p = 2;
--> 1	1
--> 2	2
SELECT v FROM t VERSION AS OF 1 WHERE p = 1;
--> 1

-- case: a table takes rows from its own past
CREATE TABLE refilled LIKE t;
INSERT INTO refilled SELECT * FROM t VERSION AS OF 1;
INSERT OVERWRITE refilled TABLE t;
INSERT INTO refilled SELECT * FROM refilled VERSION AS OF 1 WHERE p = 1;
MERGE INTO refilled USING refilled VERSION AS OF 1 AS old ON refilled.p = old.p WHEN MATCHED THEN UPDATE SET v = old.v * 10;
TABLE refilled;
--> 10	1
--> 20	2
--> 4	3

-- case: a view reads its version until that expires
CREATE TABLE viewed LIKE t;
INSERT INTO viewed SELECT * FROM t VERSION AS OF 1;
INSERT OVERWRITE viewed TABLE t;
CREATE VIEW first AS SELECT sum(v) AS total FROM viewed VERSION AS OF 1;
TRUNCATE TABLE viewed;
DELETE FROM viewed WHERE false;
INSERT INTO viewed VALUES (5, 5);
TABLE first;
--> 3
INSERT INTO viewed VALUES (6, 6);
TABLE first;
--! VERSION_NOT_AVAILABLE

-- case: caches of two versions stay apart and a write reaches only the current one
CREATE TABLE cached LIKE t;
INSERT INTO cached SELECT * FROM t VERSION AS OF 1;
INSERT OVERWRITE cached TABLE t;
CACHE TABLE cached;
CACHE TABLE old AS SELECT * FROM cached VERSION AS OF 1;
CACHE TABLE last AS SELECT * FROM cached VERSION AS OF 2;
SELECT sum(v) FROM cached VERSION AS OF 1;
--> 3
INSERT OVERWRITE cached SELECT * FROM cached VERSION AS OF 0;
SELECT (SELECT count(*) FROM cached), (SELECT sum(v) FROM old), (SELECT sum(v) FROM last);
--> 0	3	7

-- case: an old version has the columns that it had
CREATE TABLE widened LIKE t;
INSERT INTO widened SELECT * FROM t VERSION AS OF 1;
INSERT OVERWRITE widened TABLE t;
ALTER TABLE widened ADD COLUMNS (w STRING);
INSERT INTO widened VALUES (5, 'five', 5);
SELECT * FROM widened VERSION AS OF 2 WHERE p = 3;
--> 4	3
SELECT * FROM widened VERSION AS OF 3 WHERE p = 3;
--> 4	NULL	3

-- case: a version that the table never had is refused
SELECT * FROM t VERSION AS OF 3;
--! VERSION_NOT_FOUND
RESTORE TABLE t TO VERSION AS OF -1;
--! VERSION_NOT_FOUND
SELECT * FROM t VERSION AS OF 'main';
--! INVALID_TIME_TRAVEL_VERSION
SELECT * FROM t TIMESTAMP AS OF '2001-01-01';
--! TIMESTAMP_OUTSIDE_HISTORY
SELECT * FROM t TIMESTAMP AS OF now() + INTERVAL 1 DAY;
--! TIMESTAMP_OUTSIDE_HISTORY

-- case: AS OF takes only a constant of the right type
SELECT * FROM t TIMESTAMP AS OF 'yesterday evening';
--! INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT
SELECT * FROM t TIMESTAMP AS OF 5;
--! INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT
SELECT * FROM t VERSION AS OF int(rand());
--! INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.UNEVALUABLE
RESTORE TABLE t;
--! PARSE_SYNTAX_ERROR
VACUUM t RETAIN (-1) HOURS;
--! OPERATION_NOT_ALLOWED

-- case: only a stored table has versions
CREATE VIEW plain AS TABLE t;
SELECT * FROM plain VERSION AS OF 0;
--! UNSUPPORTED_FEATURE.TIME_TRAVEL
WITH t AS (SELECT 1) SELECT * FROM t VERSION AS OF 0;
--! UNSUPPORTED_FEATURE.TIME_TRAVEL
DESCRIBE HISTORY plain;
--! EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE
VACUUM nothing;
--! TABLE_OR_VIEW_NOT_FOUND

-- case: a materialized view has a past but cannot be restored
CREATE TABLE summed LIKE t;
INSERT INTO summed SELECT * FROM t VERSION AS OF 1;
INSERT OVERWRITE summed TABLE t;
CREATE MATERIALIZED VIEW total AS SELECT sum(v) AS v FROM summed;
INSERT INTO summed VALUES (5, 5);
REFRESH MATERIALIZED VIEW total;
SELECT * FROM total VERSION AS OF 0, total AS now;
--> 7	12
RESTORE total VERSION AS OF 0;
--! EXPECT_TABLE_NOT_VIEW.MATERIALIZED_VIEW

-- case: a table that is named history can be described
CREATE TABLE history (a INT) USING csv;
DESCRIBE history;
--> a                   	int                 	                    
