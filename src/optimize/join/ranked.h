/* ranked.h: the ends of a PLAN_RANKED_JOIN. */
#pragma once

#include "optimize/rewrites.h"

/* The PLAN_JOIN that runs it. Its children have their estimates. */
const Plan *ranked_join_finish(Optimizer *optimizer, const Plan *ranked);

/* The same rows from ordinary joins and a window, in which any expression can be computed for each pair. It gives the
 * join's columns and more. For an early step that has finished with the join's children. */
const Plan *ranked_join_as_window(Optimizer *optimizer, const Plan *ranked);
