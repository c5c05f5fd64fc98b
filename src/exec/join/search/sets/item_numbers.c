/* item_numbers.c: a hash table with linear probing, which doubles while it is built. */
#include "exec/join/search/sets/item_numbers.h"

#include "function/collection/lists.h"
#include "vector/compare.h"

bool row_items_of(Arena *arena, const Vector *operand, bool is_single, RowItems *rows, Error *err) {
    *rows = (RowItems){.items = operand};
    if (is_single) {
        ListEntry *lists = arena_try(arena, operand->count, sizeof(ListEntry), err);
        for (uint32_t row = 0; lists && row < operand->count; row++) {
            lists[row] = (ListEntry){.offset = row, .size = vector_is_valid(operand, row)};
        }
        rows->lists = lists;
    } else {
        const Vector *compact = lists_compact(arena, operand, NULL, err);
        if (!compact) {
            return false;
        }
        rows->items = compact->children[0];
        rows->lists = compact->values;
    }
    uint64_t *hashes = rows->lists ? arena_try(arena, rows->items->count, sizeof(uint64_t), err) : NULL;
    if (!hashes) {
        return false;
    }
    vectors_hash(&rows->items, 1, rows->items->count, hashes);
    rows->hashes = hashes;
    for (uint32_t row = 0; row < operand->count; row++) {
        rows->longest = MAX(rows->longest, rows->lists[row].size);
    }
    return true;
}

struct ItemSlot {
    uint32_t hash;   /* its low bits */
    uint32_t number; /* ITEM_UNKNOWN: the slot is free */
    uint32_t item;   /* the first with that number */
};

static ALWAYS_INLINE ItemSlot *slot_for(const ItemNumbers *table, const RowItems *rows, uint32_t item) {
    uint32_t hash = (uint32_t)rows->hashes[item];
    for (size_t at = hash & table->mask;; at = (at + 1) & table->mask) {
        ItemSlot *slot = &table->slots[at];
        if (slot->number == ITEM_UNKNOWN ||
            (slot->hash == hash && items_equal(table->items, slot->item, rows->items, item))) {
            return slot;
        }
    }
}

static bool resize(Arena *arena, ItemNumbers *table, size_t size, Error *err) {
    ItemSlot *slots = arena_try(arena, size, sizeof(ItemSlot), err);
    if (!slots) {
        return false;
    }
    memset(slots, 0xff, size * sizeof(ItemSlot));
    for (size_t old = 0; table->slots && old <= table->mask; old++) {
        if (table->slots[old].number != ITEM_UNKNOWN) {
            size_t at = table->slots[old].hash & (size - 1);
            while (slots[at].number != ITEM_UNKNOWN) {
                at = (at + 1) & (size - 1);
            }
            slots[at] = table->slots[old];
        }
    }
    table->slots = slots;
    table->mask = size - 1;
    return true;
}

bool item_numbers_build(Arena *arena, const RowItems *rows, const Cancel *cancel, ItemNumbers *table, uint32_t *numbers,
                        Error *err) {
    enum { FIRST_SIZE = 512 };
    *table = (ItemNumbers){.items = rows->items};
    Arena *room = arena_child(arena);
    if (!resize(room, table, FIRST_SIZE, err)) {
        return false;
    }
    for (uint32_t item = 0; item < rows->items->count; item++) {
        ItemSlot *slot = slot_for(table, rows, item);
        if (slot->number == ITEM_UNKNOWN) {
            *slot = (ItemSlot){.hash = (uint32_t)rows->hashes[item], .number = table->count++, .item = item};
        }
        numbers[item] = slot->number;
        if (table->count > table->mask / 2) {
            Arena *outgrown = room;
            room = arena_child(arena);
            if (!resize(room, table, 2 * (table->mask + 1), err)) {
                return false;
            }
            arena_free(outgrown);
        }
        if (item % BATCH_ROWS == 0 && !cancel_check(cancel, err)) {
            return false;
        }
    }
    return true;
}

void item_numbers_change(ItemNumbers *table, const uint32_t *changes) {
    for (ItemSlot *slot = table->slots; slot <= table->slots + table->mask; slot++) {
        if (slot->number != ITEM_UNKNOWN) {
            slot->number = changes[slot->number];
        }
    }
}

uint32_t item_numbers_find(const ItemNumbers *table, const RowItems *rows, uint32_t item) {
    return slot_for(table, rows, item)->number;
}
