/* decimal_operators.h: the operators on whole vectors of decimals (lane_kernel.h). The sizes of a batch's numbers
 * choose the method, not their types. Rows that overflow, divide by zero or need a long division are deferred. */
#pragma once

#include "function/lanes/decimal_lanes.h"
#include "function/math/arithmetic.h"

typedef enum DecimalOutcome { DECIMALS_COMPUTED, DECIMALS_SOME_DEFERRED, DECIMALS_ALL_DEFERRED } DecimalOutcome;

/* ADD, SUBTRACT and MULTIPLY. */
DecimalOutcome decimals_combine(const Call *call, Operation operation, const Vector *const *args, Vector *out);
/* DIVIDE. */
DecimalOutcome decimals_divide(const Call *call, const Vector *const *args, Vector *out);
/* QUOTIENT, REMAINDER and POSITIVE_REMAINDER. */
DecimalOutcome decimals_divide_whole(const Call *call, Operation operation, const Vector *const *args, Vector *out);
