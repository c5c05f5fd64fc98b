/* java_values.h: text to numbers and booleans as Java's own parsers read it, which is stricter than a cast. */
#pragma once

#include "column/vector.h"

/* Long.parseLong: a sign and digits, with no blanks. */
MUST_USE bool java_parse_integer(Str text, int64_t *value);
/* Double.parseDouble: blanks are allowed, and the only words are NaN and Infinity. */
MUST_USE bool java_parse_double(Str text, double *value);
/* Those two, new BigDecimal(text) and "true" or "false" in any case, into a row of a FLAT vector of such a type. */
MUST_USE bool java_parse_value(Str text, Vector *into, size_t row);
/* The same with any commas dropped, as Spark reads decimals, and every number in XML. */
MUST_USE bool java_parse_grouped(Arena *scratch, Str text, Vector *into, size_t row);

/* Into a float or a double. */
void java_store_floating(Vector *into, size_t row, double value);

/* The narrowest decimal type of a number as it is spelled, or NULL. */
const Type *java_decimal_type(Arena *scratch, Str text);
