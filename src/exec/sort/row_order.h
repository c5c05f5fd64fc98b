/* row_order.h: a stable sort of row numbers by several keys.
 *
 * Each key is cut into 64-bit words that order as its values do. Rows are radix-sorted by as much of the first words as
 * fits in one, and only the runs that tie go on, so later keys and long strings cost nothing where they decide nothing.
 */
#pragma once

#include "base/os/thread.h"
#include "plan/expr.h"

typedef struct OrderKey {
    const Vector *values; /* of any form */
    bool descending;
    bool nulls_first;
} OrderKey;

/* Turns the order of two values, ascending with NULLs first, into the key's. */
static inline int order_key_direct(const OrderKey *key, bool one_is_null, int order) {
    bool is_reversed = one_is_null ? !key->nulls_first : key->descending;
    return is_reversed ? -order : order;
}

/* The keys of a sort whose EXPR_SORT_KEY nodes each hold one of `columns`, over a batch of those columns. A bare column
 * ascends. */
OrderKey *order_keys(Arena *arena, ExprList sort_keys, ExprList columns, const Batch *batch);

/* The numbers 0 to `rows` - 1 in order, in `arena`. */
MUST_USE const uint32_t *row_order_sort(Arena *arena, const OrderKey *keys, size_t key_count, uint32_t rows,
                                        const Cancel *cancel, Error *err);

/* A coarse rank for each of the chosen rows: a row with a lower rank sorts earlier, and equal ranks decide nothing. */
void row_order_ranks(const OrderKey *key, Selection selection, uint64_t *ranks);

/* The nearest double to the number that has this rank; of a decimal, to its unscaled value within 64 bits. */
double row_order_number_of_rank(const Type *type, bool descending, uint64_t rank);
