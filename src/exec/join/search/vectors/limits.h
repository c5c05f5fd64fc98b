/* limits.h: from the limit in a condition to one on the quotient under its steps (plan/search/vectors.h).
 *
 * A limit here is always an upper one, on a value or on its negative, and errs on the high side. */
#pragma once

#include "plan/search/vectors.h"

/* The most that `sign` times the quotient can be. `limit` is not NaN. The result allows for every rounding after the
 * sum, and may be infinite. */
double limits_on_quotient(const VectorSearch *search, double limit);

/* `limit` made larger by `share` of its size. */
static inline double limits_loosen(double limit, double share) { return limit * (limit > 0 ? 1 + share : 1 - share); }
