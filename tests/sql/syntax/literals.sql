-- case: suffixes choose the type of a number
SELECT typeof(1Y), typeof(1S), typeof(1), typeof(1L), typeof(1F), typeof(1D), typeof(1BD), typeof(1.0), typeof(1e0);
--> tinyint	smallint	int	bigint	float	double	decimal(1,0)	decimal(2,1)	double

-- case: an integer takes the smallest of INT, BIGINT and DECIMAL that holds it
SELECT typeof(-2147483648), typeof(2147483648), typeof(-9223372036854775808), typeof(9223372036854775808);
--> int	bigint	bigint	decimal(19,0)

-- case: an integer beyond the type of its suffix is refused
SELECT 128Y;
--! INVALID_NUMERIC_LITERAL_RANGE
SELECT -32769S;
--! INVALID_NUMERIC_LITERAL_RANGE
SELECT 9223372036854775808L;
--! INVALID_NUMERIC_LITERAL_RANGE

-- case: a float beyond the type of its suffix is refused
SELECT 3.5E38F;
--! INVALID_NUMERIC_LITERAL_RANGE
SELECT 1E309D;
--! INVALID_NUMERIC_LITERAL_RANGE

-- case: a decimal of more than 38 digits is refused
SELECT 123456789012345678901234567890123456789;
--! DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION

-- case: a typed literal must be valid for its type
SELECT DATE '2023-02-29';
--! INVALID_TYPED_LITERAL
SELECT X'GG';
--! INVALID_TYPED_LITERAL

-- case: only some types have typed literals
SELECT INT '1';
--! UNSUPPORTED_TYPED_LITERAL

-- case: escapes in strings name characters by letter and by number
SELECT hex('\0\b\n\r\t\Z'), '\u0041\U0001F600\101', '\%\_\q', r'\n';
--> 00080A0D091A	A😀A	\%\_q	\n

-- case: neighbouring strings are one literal
SELECT 'a' "b" 'c';
--> abc

-- case: an interval of several units takes the widest and narrowest as its type
SELECT typeof(INTERVAL 1 DAY 2 MINUTES), string(INTERVAL -1 YEAR 13 MONTHS), string(INTERVAL '1 week 1.5 seconds');
--> interval day to minute	INTERVAL '0-1' YEAR TO MONTH	INTERVAL '7 00:00:01.5' DAY TO SECOND

-- case: a sign may stand outside and inside the text of an interval
SELECT string(INTERVAL -'-1:30' HOUR TO MINUTE), string(INTERVAL -'1-2' YEAR TO MONTH);
--> INTERVAL '01:30' HOUR TO MINUTE	INTERVAL '-1-2' YEAR TO MONTH

-- case: months and days may not share an interval
SELECT INTERVAL 1 MONTH 1 DAY;
--! _LEGACY_ERROR_TEMP_0029

-- case: an interval has at most one range of units
SELECT INTERVAL '1-1' YEAR TO MONTH '1-1' YEAR TO MONTH;
--! _LEGACY_ERROR_TEMP_0024

-- case: a range of units needs a string
SELECT INTERVAL 1 YEAR TO MONTH;
--! _LEGACY_ERROR_TEMP_0027

-- case: a range of units must be of one kind
SELECT INTERVAL '1' YEAR TO SECOND;
--! INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION

-- case: the text of an interval must match its range
SELECT INTERVAL '1 2 3' DAY TO HOUR;
--! INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE
SELECT INTERVAL '1:2' YEAR TO MONTH;
--! INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING

-- case: only seconds may have a fraction
SELECT INTERVAL 1.5 DAYS;
--! INVALID_INTERVAL_FORMAT.INVALID_FRACTION

-- case: the text of a literal casts back to its interval
SELECT string(CAST("INTERVAL '1-2' YEAR TO MONTH" AS INTERVAL YEAR TO MONTH)), string(CAST("interval -'3 04' day to hour" AS INTERVAL DAY TO HOUR));
--> INTERVAL '1-2' YEAR TO MONTH	INTERVAL '-3 04' DAY TO HOUR
