/* item_search.h: finding one item in each list of a batch. A result has a position for each row, which counts from 1,
 * and is 0 where there is no such item. It is NULL, with `err` set, if the statement is cancelled. */
#pragma once

#include "function/function.h"

/* The first item, or key, that equals the row of `values`. Rows that are NULL by `validity` are not searched, and it
 * covers those of both vectors. `lists` is the call's first argument, and `call->state` is kept for this function. */
MUST_USE const uint32_t *item_search_find(Call *call, const Vector *lists, const Vector *values,
                                          const uint64_t *validity, Error *err);

/* The first of the greatest items that are not NULL if `sign` is 1, and of the least if it is -1. */
MUST_USE const uint32_t *item_search_extreme(const Call *call, const Vector *lists, int sign, Error *err);
