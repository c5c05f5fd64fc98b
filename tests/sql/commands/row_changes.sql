-- Spark refuses these statements on plain tables, so the answers follow its rules for tables that allow them.

-- setup
CREATE TABLE t (id INT, qty INT, day INT) USING parquet PARTITIONED BY (day);
INSERT INTO t VALUES (1, 10, 1), (2, NULL, 1), (3, 0, 2), (4, 40, NULL);

-- case: UPDATE changes matching rows and moves them between partitions
UPDATE t SET qty = 100 DIV qty, day = 2 WHERE qty <> 0 AND id < 4;
UPDATE t AS x SET x.qty = x.qty + (SELECT max(id) FROM t) WHERE day IS NULL;
SELECT * FROM t;
--> 1	10	2
--> 2	NULL	1
--> 3	0	2
--> 4	44	NULL

-- case: DELETE removes matching rows and keeps emptied partitions
DELETE FROM t WHERE qty > 5 AND id NOT IN (SELECT 4);
DELETE FROM t WHERE day = 1;
DELETE FROM t WHERE id = 99;
SELECT * FROM t;
--> 3	0	2
--> 4	44	NULL
SHOW PARTITIONS t;
--> day=1
--> day=2
--> day=__HIVE_DEFAULT_PARTITION__

-- case: UPDATE raises the error of its expression
UPDATE t SET qty = 1 DIV qty;
--! DIVIDE_BY_ZERO

-- case: UPDATE refuses a value of the wrong type
UPDATE t SET qty = 'many';
--! INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST

-- case: UPDATE refuses an unknown column even when no row matches
UPDATE t SET nothing = 1 WHERE false;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION

-- case: UPDATE refuses two assignments to one column
UPDATE t SET qty = 1, QTY = 2;
--! DATATYPE_MISMATCH.INVALID_ROW_LEVEL_OPERATION_ASSIGNMENTS

-- case: MERGE applies the first clause whose condition holds
CREATE TEMPORARY VIEW news AS VALUES (3, 1, 2), (5, 50, 5), (6, -1, 2) AS v (id, qty, day);
MERGE INTO t USING news ON t.id = news.id
WHEN MATCHED THEN UPDATE SET *
WHEN NOT MATCHED AND qty > 0 THEN INSERT *
WHEN NOT MATCHED THEN INSERT (id, day) VALUES (id, day)
WHEN NOT MATCHED BY SOURCE AND qty > 100 THEN DELETE
WHEN NOT MATCHED BY SOURCE THEN UPDATE SET qty = -qty;
SELECT * FROM t;
--> 3	1	2
--> 4	-44	NULL
--> 5	50	5
--> 6	NULL	2

-- case: MERGE refuses a target row that two source rows update
CREATE TEMPORARY VIEW twice AS VALUES (3), (3), (7) AS v (id);
MERGE INTO t USING twice s ON t.id = s.id WHEN MATCHED THEN UPDATE SET qty = 0;
--! MERGE_CARDINALITY_VIOLATION

-- case: duplicate source rows are allowed without a MATCHED clause
MERGE INTO t USING twice s ON t.id = s.id WHEN NOT MATCHED BY SOURCE AND id = 6 THEN DELETE;
MERGE INTO t USING twice s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, day) VALUES (s.id, 2);
SELECT id FROM t;
--> 3
--> 4
--> 5
--> 7

-- case: duplicate source rows are allowed for an unconditional DELETE
MERGE INTO t USING (SELECT * FROM twice) s (key) ON id = key WHEN MATCHED THEN DELETE;
SELECT id FROM t;
--> 4
--> 5

-- case: only the last MATCHED clause may omit its condition
MERGE INTO t USING twice s ON t.id = s.id WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE;
--! NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION

-- case: MERGE needs a WHEN clause
MERGE INTO t USING twice s ON t.id = s.id;
--! MERGE_WITHOUT_WHEN

-- case: DELETE refuses a view
DELETE FROM twice;
--! EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE

-- case: UPDATE, DELETE and MERGE work on a table without partitions
CREATE TABLE flat USING parquet AS SELECT id, array(id) AS list FROM range(4);
UPDATE flat SET list = array(id, id) WHERE id = 1;
DELETE FROM flat WHERE id >= 2;
MERGE INTO flat f USING (SELECT 9 AS id) s ON f.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (id);
SELECT * FROM flat;
--> 0	[0]
--> 1	[1,1]
--> 9	NULL

-- case: DELETE without WHERE empties the table
DELETE FROM flat;
SELECT count(*) FROM flat;
--> 0

-- case: UPDATE assigns nested fields, even of a NULL struct
CREATE TABLE nested (id INT, s STRUCT<a: BIGINT, inner: STRUCT<b: STRING, c: INT>>) USING parquet;
INSERT INTO nested VALUES (1, (1, ('x', 2))), (2, NULL), (3, (3, ('z', 4)));
UPDATE nested n SET n.s.inner.c = s.a + 10, s.A = 7 WHERE id < 3;
SELECT * FROM nested;
--> 1	{"a":7,"inner":{"b":"x","c":11}}
--> 2	{"a":7,"inner":{"b":null,"c":null}}
--> 3	{"a":3,"inner":{"b":"z","c":4}}

-- case: UPDATE refuses an unknown nested field
UPDATE nested SET s.nope = 1;
--! UNRESOLVED_COLUMN.WITH_SUGGESTION
