-- A value that Spark's order of evaluation skips raises no error, and one that it computes does. Row 2 is the bad one.

-- setup
CREATE TABLE sale USING parquet AS SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 2, 10, '6', 3, array(1)), (2, 0, 0, 'n/a', NULL, NULL), (3, 5, 20, '8', 2, array(2)) AS t(id, units, cash, raw, boxes, items);

-- case: a NULL operand hides those to its right, and not those to its left
SELECT boxes + CAST(raw AS INT) FROM sale;
--> 10
--> 9
--> NULL
SELECT CAST(raw AS INT) + boxes FROM sale;
--! CAST_INVALID_INPUT

-- case: a divisor is computed first
SELECT CAST(raw AS INT) / boxes FROM sale;
--> 2.0
--> 4.0
--> NULL
SELECT pmod(CAST(raw AS INT), boxes) FROM sale;
--> 0
--> 0
--> NULL
SELECT boxes / CAST(raw AS INT) FROM sale;
--! CAST_INVALID_INPUT

-- case: a zero divisor hides the dividend only where it gives NULL
SELECT try_divide(CAST(raw AS INT), units) FROM sale;
--> 1.6
--> 3.0
--> NULL
SELECT CAST(raw AS INT) / units FROM sale;
--! CAST_INVALID_INPUT

-- case: IN stops at a NULL value, and at the first match
SELECT boxes IN (CAST(raw AS INT), 2) FROM sale;
--> NULL
--> false
--> true
SELECT units IN (0, CAST(raw AS INT)) FROM sale;
--> false
--> false
--> true
SELECT units IN (CAST(raw AS INT), 0) FROM sale;
--! CAST_INVALID_INPUT

-- case: exists and forall stop at the item that decides
SELECT exists(array('9', raw), x -> CAST(x AS INT) > id) FROM sale;
--> true
--> true
--> true
SELECT forall(array(NULL, '2', raw), x -> CAST(x AS INT) != id) FROM sale;
--> NULL
--> NULL
--> false
SELECT exists(array('2', raw), x -> CAST(x AS INT) > id) FROM sale;
--! CAST_INVALID_INPUT

-- case: elt computes the argument that it chooses
SELECT elt(if(units = 0, 1, 2), 'none', string(cash / units)) FROM sale;
--> 4.0
--> 5.0
--> none
SELECT elt(2, 'none', string(cash / units)) FROM sale;
--! DIVIDE_BY_ZERO

-- case: some functions that see NULLs still stop at a NULL first argument
SELECT array_append(items, CAST(raw AS INT)) FROM sale;
--> NULL
--> [1,6]
--> [2,8]
SELECT aggregate(items, CAST(raw AS INT), (a, b) -> a + b) FROM sale;
--> 10
--> 7
--> NULL
SELECT concat_ws(string(boxes), string(cash / units)) FROM sale;
--! DIVIDE_BY_ZERO

-- case: try arithmetic on times catches the errors of its operands
SELECT try_add(DATE '2026-01-01', CAST(raw AS INT)) FROM sale;
--> 2026-01-07
--> 2026-01-09
--> NULL
SELECT try_subtract(DATE '2026-01-09', CAST(raw AS INT)) FROM sale;
--> 2026-01-01
--> 2026-01-03
--> NULL
SELECT try_multiply(INTERVAL 1 YEAR, CAST(raw AS INT)) = INTERVAL 6 YEAR FROM sale;
--> NULL
--> false
--> true
SELECT try_divide(INTERVAL 6 YEAR, CAST(raw AS INT)) = INTERVAL 1 YEAR FROM sale;
--> NULL
--> false
--> true

-- case: try_to_binary and try_aes_decrypt catch the errors of their arguments
SELECT hex(try_to_binary(string(cash div units + 10))) FROM sale;
--> 14
--> 15
--> NULL
SELECT try_aes_decrypt(binary(string(cash div units)), '0123456789abcdef') FROM sale;
--> NULL
--> NULL
--> NULL

-- case: try arithmetic on numbers does not catch the errors of its operands
SELECT try_add(1, CAST(raw AS INT)) FROM sale;
--! CAST_INVALID_INPUT

-- case: the error is that of the first row that fails, whichever column has it
SELECT 1 / (id - 3), CAST(raw AS INT) FROM sale;
--! CAST_INVALID_INPUT

-- case: a LIMIT that is met before the bad row hides its error
SELECT id FROM sale WHERE CAST(raw AS INT) > 1 LIMIT 1;
--> 1
SELECT id FROM sale WHERE CAST(raw AS INT) > 1 LIMIT 2;
--! CAST_INVALID_INPUT
SELECT explode(array(cash div units)) FROM sale LIMIT 1;
--> 5

-- case: a random value is computed once for a row, and only for the rows that reach it
SELECT nullif(monotonically_increasing_id(), 1) FROM range(0, 3, 1, 1);
--> 0
--> 2
--> NULL
SELECT monotonically_increasing_id() BETWEEN 1 AND if(id = 2, NULL, 3) FROM range(0, 5, 1, 1);
--> NULL
--> false
--> false
--> true
--> true
SELECT id, nullif(id % 2, 0) + monotonically_increasing_id() FROM range(0, 4, 1, 1);
--> 0	NULL
--> 1	1
--> 2	NULL
--> 3	2
SELECT nanvl(rand(1), id / 0) < 1 FROM range(2);
--> true
--> true

-- case: an overflow in an insert has a condition of its own
CREATE TABLE narrow (n INT, d DECIMAL(3, 1), a ARRAY<INT>) USING parquet;
INSERT INTO narrow SELECT id * 3000000000, 1, items FROM sale;
--! CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO narrow SELECT id, cash * 10, items FROM sale;
--! CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO narrow SELECT id, 1, array(id * 3000000000) FROM sale;
--! CAST_OVERFLOW_IN_TABLE_INSERT
INSERT INTO narrow SELECT CAST(id * 3000000000 AS INT), 1, items FROM sale;
--! CAST_OVERFLOW
