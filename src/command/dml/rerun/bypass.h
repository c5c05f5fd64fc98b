/* bypass.h: whether a rerun had better read its files than fill the empty caches in its plan.
 *
 * A fill computes all rows, and then serves the job's other statements too. So it is put off only where this one needs
 * few of them. Either way the rows are the same. */
#pragma once

#include "command/dml/rerun/units.h"
#include "incremental/plan/division.h"

/* `units` have been compared. `division` is that of the states, and may have no parts. */
bool bypass_pays(Arena *scratch, const Source *target, const Survey *survey, const Units *units,
                 const Division *division);
