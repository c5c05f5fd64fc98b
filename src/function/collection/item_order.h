/* item_order.h: sorting the items of each list of a batch. Equal items keep their order. */
#pragma once

#include "function/function.h"

typedef struct ItemOrder {
    const uint8_t *ascends; /* for each list; NULL if all do */
    bool nulls_go_last;     /* else a NULL is below every value */
} ItemOrder;

/* The compact `lists` with their items sorted, or a map's entries by their keys. Sets all but the validity of `out`. */
MUST_USE bool item_order_sort(const Call *call, const Vector *lists, ItemOrder order, Vector *out, Error *err);
