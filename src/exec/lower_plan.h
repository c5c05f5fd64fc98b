/* lower_plan.h: a whole plan as an RDD graph. */
#pragma once

#include "exec/lower.h"
#include "rdd/scheduler.h"

/* With `explanation`, nothing runs, and the stages of subqueries are appended to it. Otherwise subqueries run while the
 * plan is lowered, and their values take their place. */
Lowering lowering_new(const Execution *execution, Buffer *explanation);

MUST_USE const Rdd *lower_plan(const Lowering *lowering, const Plan *plan, Error *err);

/* A stage that keeps the plan's rows, in order. It has run, or been explained. */
MUST_USE Stage *lower_and_run(const Lowering *lowering, const Plan *plan, Error *err);
