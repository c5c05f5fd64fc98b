/* arithmetic.h: what the arithmetic of integers, floating-point numbers and decimals shares. */
#pragma once

#include "function/lanes/lane_kernel.h"

/* A row's `variant` is one of these, with ARITHMETIC_TRY in a function that gives NULL instead of an error. */
typedef enum Operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, REMAINDER, POSITIVE_REMAINDER } Operation;
enum { ARITHMETIC_TRY = 1 << 8 };

static inline Operation operation_of(const Function *function) { return function->variant & ~ARITHMETIC_TRY; }
static inline bool arithmetic_is_try(const Call *call) { return call->function->variant & ARITHMETIC_TRY; }
static inline bool arithmetic_raises(const Call *call) { return call->semantics.ansi && !arithmetic_is_try(call); }

/* An error, or NULL. */
bool arithmetic_divided_by_zero(const Row *row);

/* A QUOTIENT or either remainder of small whole numbers. A division by zero is deferred. */
static ALWAYS_INLINE int64_t arithmetic_divide_lane(double a, double b, Operation operation) {
    double quotient = trunc(a / b), remainder = a - quotient * b;
    double lift = lane_choose(operation == POSITIVE_REMAINDER, b, 0);
    remainder += lane_choose((remainder < 0) & (lift > 0), lift, 0);
    int64_t result = lane_to_integer(lane_choose(operation == QUOTIENT, quotient, remainder));
    return b == 0 ? DEFERRED_64 : result;
}

/* The type of an operation on two decimals, other than QUOTIENT. */
const Type *decimal_result_type(Operation operation, const Type *a, const Type *b, Semantics semantics);
Kernel decimal_arithmetic;
