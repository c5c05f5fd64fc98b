/* item_set.c: open addressing, with linear probing. */
#include "function/collection/item_set.h"

struct ItemSet {
    Picker items;
    uint64_t **hashes; /* of each row of each source */
    Pick *slots;       /* a free one has the source PICK_NULL */
    size_t mask;
    size_t capacity;
};

ItemSet *item_set_new(const Picker *picker) {
    ItemSet *set = ARENA_NEW(picker->scratch, ItemSet);
    set->items = *picker;
    set->hashes = ARENA_ARRAY(picker->scratch, uint64_t *, picker->source_count);
    for (size_t at = 0; at < picker->source_count; at++) {
        set->hashes[at] = arena_allocate(picker->scratch, picker->sources[at]->count * sizeof(uint64_t));
        vectors_hash(&picker->sources[at], 1, picker->sources[at]->count, set->hashes[at]);
    }
    return set;
}

ItemSet *item_set_like(const ItemSet *set) {
    ItemSet *other = ARENA_NEW(set->items.scratch, ItemSet);
    *other = (ItemSet){.items = set->items, .hashes = set->hashes};
    return other;
}

void item_set_clear(ItemSet *set, size_t count) {
    /* A small set is kept sparse, so that a search seldom meets another item and its branches are predicted. */
    enum { SPARSE_ITEMS = 256 };
    size_t size = next_power_of_two(2 * count + 6 * MIN(count, SPARSE_ITEMS) + 1);
    if (size > set->capacity) {
        set->slots = arena_allocate(set->items.scratch, size * sizeof(Pick));
        set->capacity = size;
    }
    set->mask = size - 1;
    memset(set->slots, 0xff, size * sizeof(Pick));
}

static ALWAYS_INLINE Pick *find_slot(const ItemSet *set, const Vector *values, uint32_t row, uint64_t hash) {
    const Vector *const *sources = set->items.sources;
    for (size_t at = hash & set->mask;; at = (at + 1) & set->mask) {
        Pick *slot = &set->slots[at];
        if (slot->source == PICK_NULL || (set->hashes[slot->source][slot->row] == hash &&
                                          items_equal(sources[slot->source], slot->row, values, row))) {
            return slot;
        }
    }
}

static ALWAYS_INLINE Pick *slot_of(const ItemSet *set, Pick item) {
    return find_slot(set, set->items.sources[item.source], item.row, set->hashes[item.source][item.row]);
}

const Pick *item_set_find(const ItemSet *set, Pick item) {
    const Pick *slot = slot_of(set, item);
    return slot->source == PICK_NULL ? NULL : slot;
}

const Pick *item_set_find_value(const ItemSet *set, const Vector *values, uint32_t row, uint64_t hash) {
    const Pick *slot = find_slot(set, values, row, hash);
    return slot->source == PICK_NULL ? NULL : slot;
}

bool item_set_add(ItemSet *set, Pick item) {
    Pick *slot = slot_of(set, item);
    bool is_new = slot->source == PICK_NULL;
    *slot = is_new ? item : *slot;
    return is_new;
}

void item_set_load(ItemSet *set, uint32_t source, ListEntry list) {
    item_set_clear(set, list.size);
    for (uint32_t at = 0; at < list.size; at++) {
        item_set_add(set, (Pick){.source = source, .row = list.offset + at});
    }
}
