/* item_numbers.h: numbers from 0 for the different items of the right rows. Read-only once built.
 *
 * Items are told apart as the array functions do it (vector/compare.h). NULL is one of them. */
#pragma once

#include "base/os/thread.h"
#include "vector/vector.h"

#define ITEM_UNKNOWN UINT32_MAX

/* The items of some rows, with their hashes. A NULL row has none. */
typedef struct RowItems {
    const Vector *items;
    const uint64_t *hashes;
    const ListEntry *lists; /* end to end */
    uint32_t longest;
} RowItems;

/* `operand` is FLAT: arrays, maps, or if `is_single` one item for each row. The result borrows from it. */
MUST_USE bool row_items_of(Arena *arena, const Vector *operand, bool is_single, RowItems *rows, Error *err);

typedef struct ItemSlot ItemSlot;

typedef struct ItemNumbers {
    uint32_t count;
    const Vector *items;
    ItemSlot *slots;
    size_t mask;
} ItemNumbers;

/* Writes each item's number to `numbers`. The table borrows `rows->items`. */
MUST_USE bool item_numbers_build(Arena *arena, const RowItems *rows, const Cancel *cancel, ItemNumbers *table,
                                 uint32_t *numbers, Error *err);
/* Changes each number n to `changes[n]`. */
void item_numbers_change(ItemNumbers *table, const uint32_t *changes);
/* The number of one of `rows->items`, or ITEM_UNKNOWN. */
uint32_t item_numbers_find(const ItemNumbers *table, const RowItems *rows, uint32_t item);
