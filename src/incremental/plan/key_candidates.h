/* key_candidates.h: ruling out, in one pass over a plan, most columns that cannot be a key (key_trace.h). */
#pragma once

#include "plan/plan.h"

/* Those of the output `columns` that may be computed from partition columns alone. */
ExprList key_candidates(Arena *arena, const Plan *plan, ExprList columns);
