/* value_ranks.h: stands BIGINTs in for values that do not fit in 64 bits, such as strings, and keeps their order.
 *
 * The right rows' different values get the odd numbers. A left value that equals none of them gets the even number
 * between its neighbours. So any comparison of a left with a right value gives what that of their ranks gives. */
#pragma once

#include "exec/sort/row_order.h"

typedef struct ValueRanks ValueRanks;

/* Whether row_order_ranks alone does not tell all values of the type apart. */
static inline bool value_needs_rank(const Type *type) {
    return type->storage > STORAGE_INT64 && !type_is_floating(type);
}

/* Replaces `*values`, which has no NULL, by its ranks. The result borrows from it. */
MUST_USE const ValueRanks *value_ranks_build(Arena *arena, const Vector **values, const Cancel *cancel, Error *err);

/* The ranks of up to BATCH_ROWS values. That of a NULL means nothing. */
const Vector *value_ranks_find(const ValueRanks *ranks, Arena *scratch, const Vector *values);
