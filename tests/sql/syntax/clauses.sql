-- case: a comment may nest
SELECT /* outer /* inner */ still outer */ 1;
--> 1

-- case: IS tests for true, false and unknown
SELECT x IS TRUE, x IS NOT TRUE, x IS FALSE, x IS NOT FALSE, x IS UNKNOWN, x IS NOT UNKNOWN FROM VALUES (true), (false), (NULL) t(x);
--> false	true	false	true	true	false
--> false	true	true	false	false	true
--> true	false	false	true	false	true

-- case: IS takes no other word
SELECT 1 IS MAYBE;
--! PARSE_SYNTAX_ERROR

-- case: a double colon casts
SELECT '12'::INT + 1, 1.5::STRING::DOUBLE;
--> 13	1.5

-- case: POSITION, SUBSTRING and TRIM take SQL's keywords
SELECT POSITION('b' IN 'abc'), SUBSTRING('abcde' FROM 2 FOR 2), TRIM(TRAILING 'x' FROM 'xax');
--> 2	bc	xa

-- case: the escape of LIKE is one character
SELECT 'a' LIKE 'a' ESCAPE 'ab';
--! INVALID_ESC

-- case: LIKE ANY needs a pattern
SELECT 'a' LIKE ANY ();
--! _LEGACY_ERROR_TEMP_0064

-- case: the unit of timestampadd is not a string
SELECT timestampadd('DAY', 1, TIMESTAMP '2020-01-01');
--! INVALID_PARAMETER_VALUE.DATETIME_UNIT

-- case: a decimal type has at most 38 digits
SELECT CAST(1 AS DECIMAL(39, 0));
--! DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION

-- case: CHAR needs a length
SELECT CAST('a' AS CHAR);
--! DATATYPE_MISSING_SIZE

-- case: an unknown type is refused
SELECT CAST(1 AS WHOLE);
--! UNSUPPORTED_DATATYPE

-- case: a parameter needs a value
SELECT :missing;
--! UNBOUND_SQL_PARAMETER

-- case: IDENTIFIER needs a string that is not NULL
SELECT IDENTIFIER(1);
--! NOT_A_CONSTANT_STRING.WRONG_TYPE
SELECT IDENTIFIER(CAST(NULL AS STRING));
--! NOT_A_CONSTANT_STRING.NULL

-- case: a window's name is defined once
SELECT rank() OVER w FROM range(1) WINDOW w AS (ORDER BY id), w AS (ORDER BY -id);
--! INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION

-- case: a named window may be another's alias
SELECT id, rank() OVER v FROM range(2) WINDOW w AS (ORDER BY id DESC), v AS w;
--> 0	2
--> 1	1

-- case: ORDER BY does not combine with DISTRIBUTE BY
SELECT id FROM range(2) ORDER BY id DISTRIBUTE BY id;
--! UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES

-- case: a natural join is neither a cross join nor lateral
SELECT * FROM range(1) a NATURAL CROSS JOIN range(1) b;
--! INCOMPATIBLE_JOIN_TYPES
SELECT * FROM range(1) a NATURAL JOIN LATERAL (SELECT 1);
--! INCOMPATIBLE_JOIN_TYPES

-- case: LATERAL needs a subquery or a function
SELECT * FROM range(1) a JOIN LATERAL a;
--! INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC

-- case: a sample is at most the whole table
SELECT * FROM (SELECT 1) TABLESAMPLE (101 PERCENT);
--! _LEGACY_ERROR_TEMP_0064

-- case: a pipe SET takes a plain name
FROM range(1) t |> SET t.id = 1;
--! _LEGACY_ERROR_TEMP_0035

-- case: a pipe AGGREGATE needs an aggregate
FROM range(1) |> AGGREGATE id;
--! PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION

-- case: a pipe AGGREGATE takes no grouping sets
FROM range(1) |> AGGREGATE count(*) GROUP BY ROLLUP (id);
--! UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE

-- case: a pipe AGGREGATE groups by position and puts its keys first
FROM range(5) |> EXTEND id % 2 AS parity |> AGGREGATE sum(id) GROUP BY 2;
--> 0	6
--> 1	4

-- case: a property is given once
CREATE TABLE t (a INT) USING parquet TBLPROPERTIES (k = '1', k = '2');
--! DUPLICATE_KEY

-- case: a clause of CREATE TABLE is given once
CREATE TABLE t (a INT) USING parquet COMMENT 'a' COMMENT 'b';
--! DUPLICATE_CLAUSES

-- case: a table has at least one bucket
CREATE TABLE t (a INT) USING parquet CLUSTERED BY (a) INTO 0 BUCKETS;
--! INVALID_BUCKET_COUNT
