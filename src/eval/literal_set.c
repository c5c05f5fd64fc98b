/* literal_set.c: a few integers are compared one by one, integers in a narrow range index a table, and anything else is
 * hashed. */
#include "eval/literal_set.h"

#include "base/os/simd.h"
#include "vector/compare.h"

enum {
    FEW_ITEMS = 8,
    SLOTS_FOR_AN_ITEM = 8, /* so that most misses end at a free slot */
    SMALL_TABLE = 1 << 10,
    TABLE_ENTRIES_FOR_AN_ITEM = 32,
};

typedef struct MemberSlot {
    uint64_t hash;
    uint32_t item; /* from 1; 0 if the slot is free */
} MemberSlot;

struct LiteralSet {
    const Vector *items;
    /* Either: the position of `least` + i, and then one more entry for every other value. */
    uint32_t *table;
    uint64_t least;
    uint64_t span;
    /* Or: no two different items have one hash, so a row has at most one candidate. */
    MemberSlot *slots;
    size_t mask;
};

static bool holds_integers(const Vector *items) { return items->type->storage <= STORAGE_INT64; }

static ALWAYS_INLINE int64_t integer_at(const void *values, size_t row, size_t width) {
    switch (width) {
    case 1: return ((const int8_t *)values)[row];
    case 2: return ((const int16_t *)values)[row];
    case 4: return ((const int32_t *)values)[row];
    default: return ((const int64_t *)values)[row];
    }
}

static bool fill_table(Arena *arena, LiteralSet *set) {
    const Vector *items = set->items;
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (uint32_t item = 0; item < items->count; item++) {
        if (vector_is_valid(items, item)) {
            least = MIN(least, integer_at(items->values, item, items->type->width));
            most = MAX(most, integer_at(items->values, item, items->type->width));
        }
    }
    uint64_t distance = (uint64_t)most - (uint64_t)least;
    if (least > most || distance >= SMALL_TABLE + (uint64_t)items->count * TABLE_ENTRIES_FOR_AN_ITEM) {
        return false;
    }
    set->least = (uint64_t)least;
    set->span = distance + 1;
    set->table = arena_allocate(arena, (set->span + 1) * sizeof(uint32_t));
    for (size_t at = 0; at <= set->span; at++) {
        set->table[at] = items->count;
    }
    for (uint32_t item = items->count; item-- > 0;) {
        if (vector_is_valid(items, item)) {
            set->table[(uint64_t)integer_at(items->values, item, items->type->width) - set->least] = item;
        }
    }
    return true;
}

static MemberSlot *find_slot(const LiteralSet *set, uint64_t hash) {
    size_t at = hash & set->mask;
    while (set->slots[at].item && set->slots[at].hash != hash) {
        at = (at + 1) & set->mask;
    }
    return &set->slots[at];
}

static bool fill_slots(Arena *arena, LiteralSet *set) {
    const Vector *items = set->items;
    size_t capacity = next_power_of_two((size_t)items->count * SLOTS_FOR_AN_ITEM);
    set->slots = ARENA_ARRAY(arena, MemberSlot, capacity);
    set->mask = capacity - 1;
    uint64_t *hashes = ARENA_ARRAY(arena, uint64_t, items->count);
    vectors_hash(&items, 1, items->count, hashes);
    for (uint32_t item = 0; item < items->count; item++) {
        MemberSlot *slot = find_slot(set, hashes[item]);
        if (!slot->item) {
            *slot = (MemberSlot){.hash = hashes[item], .item = item + 1};
        } else if (!vector_rows_equal(items, item, items, slot->item - 1)) {
            return false;
        }
    }
    return true;
}

const LiteralSet *literal_set_new(Arena *arena, const Vector *items) {
    LiteralSet *set = ARENA_NEW(arena, LiteralSet);
    set->items = items;
    return (holds_integers(items) && fill_table(arena, set)) || fill_slots(arena, set) ? set : NULL;
}

static ALWAYS_INLINE void find_in_table(const LiteralSet *set, const Vector *values, uint32_t *restrict positions,
                                        size_t width) {
    const uint32_t *table = set->table;
    const void *integers = values->values;
    uint64_t least = set->least, span = set->span;
    for (size_t row = 0, count = values->count; row < count; row++) {
        uint64_t offset = (uint64_t)integer_at(integers, row, width) - least;
        positions[row] = table[MIN(offset, span)];
    }
}

static void find_by_hash(const LiteralSet *set, Arena *scratch, const Vector *values, uint32_t *positions) {
    uint64_t *hashes = arena_allocate(scratch, values->count * sizeof(uint64_t));
    uint32_t *rows = arena_allocate(scratch, values->count * sizeof(uint32_t));
    uint32_t *items = arena_allocate(scratch, values->count * sizeof(uint32_t));
    vectors_hash(&values, 1, values->count, hashes);
    uint32_t absent = set->items->count;
    size_t candidates = 0;
    for (uint32_t row = 0; row < values->count; row++) {
        uint32_t item = find_slot(set, hashes[row])->item;
        positions[row] = absent;
        rows[candidates] = row;
        items[candidates] = item - 1;
        candidates += item != 0;
    }
    uint8_t *equal = memset(arena_allocate(scratch, candidates), 1, candidates);
    vector_match(values, rows, set->items, items, candidates, equal);
    for (size_t at = 0; at < candidates; at++) {
        positions[rows[at]] = equal[at] ? items[at] : absent;
    }
}

void literal_set_find(const LiteralSet *set, Arena *scratch, const Vector *values, uint32_t *positions) {
    switch (set->table ? values->type->width : 0) {
    case 1: find_in_table(set, values, positions, 1); break;
    case 2: find_in_table(set, values, positions, 2); break;
    case 4: find_in_table(set, values, positions, 4); break;
    case 8: find_in_table(set, values, positions, 8); break;
    default: find_by_hash(set, scratch, values, positions); break;
    }
}

#define MARK_EQUAL(T)                                                                                                  \
    for (size_t row = 0; row < count; row++) {                                                                         \
        found[row] |= ((const T *)integers)[row] == (T)item;                                                           \
    }

static ALWAYS_INLINE void mark_equal_body(uint8_t *restrict found, const Vector *values, int64_t item) {
    const void *integers = values->values;
    size_t count = values->count;
    switch (values->type->width) {
    case 1: MARK_EQUAL(int8_t) break;
    case 2: MARK_EQUAL(int16_t) break;
    case 4: MARK_EQUAL(int32_t) break;
    default: MARK_EQUAL(int64_t) break;
    }
}
SIMD_WIDE_PROCEDURE(mark_equal, (uint8_t *restrict found, const Vector *values, int64_t item), (found, values, item))

void literal_set_contains(const LiteralSet *set, Arena *scratch, const Vector *values, uint8_t *found) {
    const Vector *items = set->items;
    if (holds_integers(items) && items->count <= FEW_ITEMS) {
        memset(found, 0, values->count);
        for (uint32_t item = 0; item < items->count; item++) {
            if (vector_is_valid(items, item)) {
                mark_equal(found, values, integer_at(items->values, item, items->type->width));
            }
        }
        return;
    }
    uint32_t *positions = arena_allocate(scratch, values->count * sizeof(uint32_t));
    literal_set_find(set, scratch, values, positions);
    for (size_t row = 0, count = values->count, absent = items->count; row < count; row++) {
        found[row] = positions[row] != absent;
    }
}
