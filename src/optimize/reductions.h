/* reductions.h: optimizing an operator that is put over a plan which is optimized already. */
#pragma once

#include "plan/plan.h"

/* `plan` is an aggregate, or a sort with `top_rows`, within partitions. The result gives the same columns. It has had
 * the rewrites that join such an operator with those under it, so that it costs no more than the whole one would. */
const Plan *reductions_optimize(Arena *arena, const Plan *plan);
