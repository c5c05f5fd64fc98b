/* recursion.h: running the recursive tables of WITH. Each level is a query of its own, planned for the rows of the
 * level before. */
#pragma once

#include "session/context.h"

/* The plan with the stored rows of each PLAN_RECURSION in its place. They last as long as the command. Unless `run`,
 * nothing runs, and a recursion stands for its first two levels, as EXPLAIN shows it. */
MUST_USE const Plan *recursions_unroll(Command *command, const Plan *plan, bool run, Error *err);
