-- case: reciprocal trigonometric functions are infinite at their poles
SELECT round(cot(1), 12), round(sec(1), 12), round(csc(1), 12), cot(0), csc(-0.0D), sec(NULL);
--> 0.642092615934	1.850815717681	1.188395105778	Infinity	-Infinity	NULL

-- case: pow of fractional exponents matches Java's
SELECT pow(2, 0.5), pow(10, -3), pow(1.0000001, 1e7), pow(0.5, 1074), pow(-8, 1D / 3), pow(-2, 3), pow(7, 2.5);
--> 1.4142135623730951	0.001	2.7182816941320818	4.9E-324	NaN	-8.0	129.64181424216494

-- case: zeroifnull and nullifzero keep the type of their argument
SELECT zeroifnull(x), nullifzero(x), typeof(zeroifnull(x)), typeof(nullifzero(x)) FROM VALUES (0L), (5L), (NULL) t(x);
--> 0	NULL	bigint	bigint
--> 0	NULL	bigint	bigint
--> 5	5	bigint	bigint

-- case: narrow integers and floats are compared in their own type
SELECT s < t, s = t, f < g, f = g, greatest(s, t), least(f, g) FROM VALUES (-1S, 1S, 0.0F, -0.0F), (7S, 7S, 1.0F, float('NaN')) v(s, t, f, g);
--> false	true	true	false	7	1.0
--> true	false	false	true	1	0.0

-- case: integral division of the smallest BIGINT by -1 overflows
SELECT -9223372036854775808L div -1;
--! ARITHMETIC_OVERFLOW

-- case: conv raises an error on overflow
SELECT conv('FFFFFFFFFFFFFFFFF', 16, 10);
--! ARITHMETIC_OVERFLOW

-- case: the places of round must be constant
SELECT round(1.5, int(id)) FROM range(1);
--! DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

-- case: abs refuses a date
SELECT abs(DATE '2020-01-01');
--! DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

-- case: bit_get refuses a position beyond the type
SELECT bit_get(1Y, 8);
--! INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE
