/* limits.c: undoes the steps one by one, from the outermost. */
#include "exec/join/search/vectors/limits.h"

#include <float.h>
#include <math.h>

/* The limit on a value that is within `error` of one that rounds to at most `limit`. Rounding may overflow or
 * underflow. The shares are several units in the last place, which covers the arithmetic here too. */
static double before_rounding(double limit, double error, bool is_float) {
    double share = is_float ? 0x1p-20 : 0x1p-48;
    limit = fmax(limit, is_float ? -FLT_MAX : -DBL_MAX);
    return limits_loosen(limit, share) + error * (1 + share) + (is_float ? 0x1p-140 : 0x1p-700);
}

double limits_on_quotient(const VectorSearch *search, double limit) {
    double sign = search->is_upper ? 1 : -1;
    limit *= sign;
    for (size_t at = 0; at < search->steps.count; at++) {
        const ScoreStep *step = &search->steps.items[at];
        limit = before_rounding(limit, step->error, step->is_float);
        if (!step->is_root) {
            limit = (limit - sign * step->shift) / fabs(step->scale);
            sign = step->scale < 0 ? -sign : sign;
        } else if (sign > 0) {
            limit = limit > 0 ? limit * limit : 0;
        } else {
            limit = limit < 0 ? -limit * limit : INFINITY;
        }
    }
    return before_rounding(limit, 0, search->divides_by_floats);
}
