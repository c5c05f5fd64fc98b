/* generators.c: functions that give any number of rows. They have no kernels: the analyzer makes each a plan node. */
#include "function/function.h"

#define EXPLODE(sql_name, options, sentence)                                                                           \
    .name = sql_name, .signature = "any -> ?", .summary = sentence, .variant = options, .rule = RULE_EXPLODE,          \
    .parameters = WORDS("collection")
#define INLINE(sql_name, options, sentence)                                                                            \
    .name = sql_name, .signature = "array -> ?", .summary = sentence, .variant = options, .rule = RULE_INLINE,         \
    .parameters = WORDS("input")

static const Function functions[] = {
    {EXPLODE("explode", 0, "A row for each item of an array or entry of a map.")},
    {EXPLODE("explode_outer", GENERATOR_OUTER, "As explode, with a row of NULLs where there is no item.")},
    {EXPLODE("posexplode", GENERATOR_WITH_POSITION, "As explode, with each item's position.")},
    {EXPLODE("posexplode_outer", GENERATOR_WITH_POSITION | GENERATOR_OUTER,
             "As posexplode, with a row of NULLs where there is no item.")},
    {INLINE("inline", 0, "A row for each struct of an array, with its fields as columns.")},
    {INLINE("inline_outer", GENERATOR_OUTER, "As inline, with a row of NULLs where there is no struct.")},
    {.name = "json_tuple",
     .signature = "string, string... -> ?",
     .summary = "A column for each named member of a JSON object.",
     .rule = RULE_JSON_TUPLE},
    {.name = "stack",
     .signature = "int, any... -> ?",
     .summary = "Lays the values out in some number of rows.",
     .rule = RULE_STACK},
    {.name = "window",
     .signature = "timestamp, string, [string], [string] -> struct",
     .summary = "The start and end of each time window that a row lies in, by a length, a slide and an offset.",
     .rule = RULE_SYNTAX},
    {.name = "range",
     .signature = "bigint, [bigint], [bigint], [int] -> ?",
     .summary = "In FROM: the integers up to an end, or from a start by a step, in some number of partitions.",
     .rule = RULE_SYNTAX},
};
FUNCTION_FAMILY(generators, functions);
