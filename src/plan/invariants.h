/* invariants.h: what must hold of every resolved plan, for assertions. */
#pragma once

#include "plan/plan.h"

/* Whether each node reads and outputs only columns that its children give or that it defines, the sides of a join share
 * no id, and the children of a union, a reference or a shared plan fit its columns. It prints the first node that
 * breaks a rule to stderr, since an assertion is about to fail. */
bool plan_is_well_formed(Arena *parent, const Plan *plan);
