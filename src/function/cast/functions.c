/* functions.c: the functions that are casts, such as int(x), and typeof. */
#include "function/function.h"

#define CAST(type_name, id)                                                                                            \
    .name = type_name, .signature = "any -> " type_name, .summary = "A cast to this type.", .variant = id,             \
    .rule = RULE_CAST

static const Function functions[] = {
    {.name = "cast", .signature = "any -> ?", .summary = "CAST(value AS type).", .rule = RULE_SYNTAX},
    {CAST("boolean", TYPE_BOOLEAN)},
    {CAST("tinyint", TYPE_TINYINT)},
    {CAST("smallint", TYPE_SMALLINT)},
    {CAST("int", TYPE_INT)},
    {CAST("bigint", TYPE_BIGINT)},
    {CAST("float", TYPE_FLOAT)},
    {CAST("double", TYPE_DOUBLE)},
    {CAST("decimal", TYPE_DECIMAL)},
    {CAST("string", TYPE_STRING)},
    {CAST("binary", TYPE_BINARY)},
    {CAST("date", TYPE_DATE)},
    {CAST("timestamp", TYPE_TIMESTAMP)},
    {.name = "typeof", .signature = "any -> string", .summary = "The name of a value's type.", .rule = RULE_TYPEOF},
};
FUNCTION_FAMILY(casts, functions);
