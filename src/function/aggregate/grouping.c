/* grouping.c: the functions that tell the grouping sets of ROLLUP, CUBE and GROUPING SETS apart. */
#include "function/function.h"

static const Function functions[] = {
    {.name = "grouping",
     .signature = "any -> tinyint",
     .summary = "1 if a grouping set leaves the column out, else 0.",
     .rule = RULE_GROUPING},
    {.name = "grouping_id",
     .signature = "any... -> bigint",
     .summary = "The bits of grouping for each column.",
     .rule = RULE_GROUPING_ID},
};
FUNCTION_FAMILY(grouping, functions);
