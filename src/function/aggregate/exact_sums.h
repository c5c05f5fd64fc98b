/* exact_sums.h: states that add up integers of any width without loss, and count them. */
#pragma once

#include "function/aggregate/aggregate.h"

typedef Int128 LooseInt128 __attribute__((aligned(8)));

typedef struct ExactSum {
    LooseInt128 sum;
    uint64_t count;
} ExactSum;

/* Values of 128 bits can take a sum out of that range, and back. */
typedef struct WideSum {
    ExactSum wrapped;
    int64_t wraps; /* upwards, less those downwards */
} WideSum;

/* `states` are WideSums for values of 128 bits, and else ExactSums. */
void exact_sums_add(void *states, const Vector *values, Groups groups);

/* An aggregate's `combine`, for each of the two. */
void exact_sums_combine(const Call *call, void *states, const void *later, Groups groups);
void exact_sums_combine_wide(const Call *call, void *states, const void *later, Groups groups);
