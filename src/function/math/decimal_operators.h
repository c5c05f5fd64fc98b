/* decimal_operators.h: the operators on whole vectors of decimals, for a LANE_KERNEL. The sizes of a batch's numbers
 * choose the method, not their types: lanes where they fit 64 bits, and 128 bits where those do. What needs more,
 * overflows or divides by zero is deferred. Each returns false if it has no method for the scales. */
#pragma once

#include "function/lanes/decimal_lanes.h"
#include "function/math/arithmetic.h"

/* ADD, SUBTRACT and MULTIPLY. */
bool decimals_combine(Operation operation, const Vector *const *args, Vector *out);
/* DIVIDE. */
bool decimals_divide(const Call *call, const Vector *const *args, Vector *out);
/* QUOTIENT, REMAINDER and POSITIVE_REMAINDER. */
bool decimals_divide_whole(const Call *call, Operation operation, const Vector *const *args, Vector *out);
