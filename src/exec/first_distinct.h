/* first_distinct.h: DISTINCT under a small LIMIT, which the first rows of a large input often satisfy. */
#pragma once

#include "exec/lower.h"

/* A plan that gives at least `count` of the rows of `plan` from only the first rows of its input, or else `plan`
 * itself. It may run a small job to find out. */
MUST_USE const Plan *first_distinct_plan(const Lowering *lowering, const Plan *plan, uint32_t count, Error *err);
