/* canonical.h: a resolved plan as bytes that are the same in every process of one build. They cannot be read back.
 *
 * Two plans that have the same bytes give the same columns, under the same names, from the same files. Ids are numbered
 * as they first appear. Positions in the text, estimates, listings, and the names that no result shows are left out. */
#pragma once

#include "plan/plan.h"

/* Takes each shared node once. Of stored rows only the name is written, which does not stand for them. */
MUST_USE bool plan_encode_canonical(const Plan *plan, Buffer *out, Error *err);
