-- setup
CREATE TEMP VIEW t AS VALUES (1, 'a', array(1, 2)), (2, 'b', array(3)) AS t(k, s, a);

-- case: LIMIT needs an INT
SELECT k FROM t LIMIT 1L;
--! INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE

-- case: LIMIT may not be NULL
SELECT k FROM t LIMIT CAST(NULL AS INT);
--! INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL

-- case: OFFSET skips rows without a LIMIT
SELECT k FROM t ORDER BY k OFFSET 1;
--> 2

-- case: a position in ORDER BY must be in the select list
SELECT k FROM t ORDER BY 2;
--! ORDER_BY_POS_OUT_OF_RANGE

-- case: a map is not a sort key
SELECT k FROM t ORDER BY map(k, s);
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

-- case: a table alias names every column or none
SELECT * FROM t AS u(x);
--! ASSIGNMENT_ARITY_MISMATCH

-- case: a table function's alias names every column or none
SELECT * FROM range(1) AS u(x, y);
--! NUM_TABLE_VALUE_ALIASES_MISMATCH

-- case: the alias of VALUES names every column
SELECT * FROM VALUES (1, 2) AS u(x);
--! INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH

-- case: VALUES may not be random
SELECT * FROM VALUES (rand());
--! INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE

-- case: range takes one to four arguments
SELECT * FROM range();
--! WRONG_NUM_ARGS.WITHOUT_SUGGESTION

-- case: range counts down with a negative step
SELECT * FROM range(5, 0, -2);
--> 1
--> 3
--> 5

-- case: range refuses a step of zero
SELECT * FROM range(0, 5, 0);
--! FAILED_FUNCTION_CALL

-- case: an unknown table function is refused
SELECT * FROM nothing(1);
--! UNRESOLVABLE_TABLE_VALUED_FUNCTION

-- case: several aliases need a generator
SELECT k AS (x, y) FROM t;
--! MULTI_ALIAS_WITHOUT_GENERATOR

-- case: LATERAL VIEW needs a generator
SELECT * FROM t LATERAL VIEW abs(k) v AS x;
--! UNSUPPORTED_GENERATOR.NOT_GENERATOR

-- case: stack needs a constant, positive count
SELECT stack(k, 1, 2) FROM t;
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT
SELECT stack(0, 1, 2);
--! DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

-- case: the rows of stack must have the same types
SELECT stack(2, 1, 'a');
--! DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES

-- case: json_tuple takes only strings
SELECT json_tuple(1, 'a');
--! DATATYPE_MISMATCH.NON_STRING_TYPE

-- case: a lateral alias that is defined twice is ambiguous
SELECT 1 AS x, 2 AS x, x + 1;
--! AMBIGUOUS_LATERAL_COLUMN_ALIAS

-- case: a field that a struct has twice is ambiguous
SELECT named_struct('f', 1, 'F', 2).f;
--! AMBIGUOUS_REFERENCE_TO_FIELDS

-- case: a star expands only a struct
SELECT a.* FROM t;
--! _LEGACY_ERROR_TEMP_1050

-- case: a lambda's variables must differ
SELECT transform(a, (x, x) -> x) FROM t;
--! INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES

-- case: a lambda may not hold a subquery
SELECT transform(a, x -> x + (SELECT 1)) FROM t;
--! UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION

-- case: a positional argument may not follow a named one
SELECT mask(str => 'a', 'x');
--! UNEXPECTED_POSITIONAL_ARGUMENT

-- case: a named argument must be known
SELECT mask('a', nothing => 'x');
--! UNRECOGNIZED_PARAMETER_NAME

-- case: a required argument must be given, by name or by position
SELECT mask(upperChar => 'x');
--! REQUIRED_PARAMETER_NOT_FOUND

-- case: the values of an IN list need a common type
SELECT k IN (1, array(1)) FROM t;
--! DATATYPE_MISMATCH.DATA_DIFF_TYPES

-- case: maps cannot be compared with IN
SELECT map(1, 1) IN (map(1, 1));
--! DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

-- case: the column of an IN subquery must fit the value
SELECT k FROM t WHERE k IN (SELECT a FROM t);
--! DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH

-- case: VALUES in a lateral subquery may not read the outer row
SELECT k, x FROM t, LATERAL (VALUES (k), (k * 10)) AS v(x);
--! INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE

-- case: both sides of a join in a lateral subquery read the outer row
SELECT k, x, y FROM t, LATERAL (SELECT * FROM (SELECT k + 1 AS x) JOIN (SELECT k * 2 AS y) ON x <= y);
--> 1	2	2
--> 2	3	4
