/* value_ranks.h: stands BIGINTs in for values that do not fit in 64 bits, such as strings, and keeps their order.
 *
 * The right rows' different values get the odd numbers. A left value that equals none of them gets the even number
 * between its neighbours. So any comparison of a left with a right value gives what that of their ranks gives. */
#pragma once

#include "exec/sort/row_order.h"

typedef struct ValueRanks ValueRanks;

/* Whether row_order_ranks alone could not order each of these right values, and any left value among them. */
bool values_need_ranks(const Vector *values);

/* Replaces `*values`, which has no NULL, by its ranks. The result borrows from it. */
MUST_USE const ValueRanks *value_ranks_build(Arena *arena, const Vector **values, const Cancel *cancel, Error *err);

/* The ranks of up to BATCH_ROWS values. That of a NULL means nothing. */
const Vector *value_ranks_find(const ValueRanks *ranks, Arena *scratch, const Vector *values);
