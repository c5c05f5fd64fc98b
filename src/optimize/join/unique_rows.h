/* unique_rows.h: what follows from the rows of a plan being all different. */
#pragma once

#include "optimize/rewrites.h"

/* Whether it is a left outer join that gives each left row exactly once, as one to the keys of an aggregate does. */
bool join_gives_left_rows_once(Arena *arena, const Plan *plan);
