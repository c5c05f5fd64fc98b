/* Ordering, matching and hashing rows. */
#include "vector/compare.h"

#include "base/hash.h"
#include "base/os/simd.h"
#include "vector/gather.h"

#define NULL_KEY UINT64_C(0x7a3c9d1e5b68f247)
#define SLOT(T, base, slot) (((const T *)(base)->values)[slot])

static int compare_lists(const Vector *a, ListEntry a_list, const Vector *b, ListEntry b_list) {
    for (size_t item = 0; item < MIN(a_list.size, b_list.size); item++) {
        for (size_t at = 0; at < a->type->fields.count; at++) {
            int order =
                vector_compare_rows(a->children[at], a_list.offset + item, b->children[at], b_list.offset + item);
            if (order) {
                return order;
            }
        }
    }
    return (a_list.size > b_list.size) - (a_list.size < b_list.size);
}

static int compare_structs(const Vector *a, size_t a_slot, const Vector *b, size_t b_slot) {
    int order = 0;
    for (size_t at = 0; !order && at < a->type->fields.count; at++) {
        order = vector_compare_rows(a->children[at], a_slot, b->children[at], b_slot);
    }
    return order;
}

int vector_compare_rows(const Vector *a, size_t a_row, const Vector *b, size_t b_row) {
    bool a_valid = vector_is_valid(a, a_row), b_valid = vector_is_valid(b, b_row);
    if (!a_valid || !b_valid) {
        return a_valid - b_valid;
    }
    ASSERT(a->type->storage == b->type->storage);
    size_t a_slot = vector_slot(a, a_row), b_slot = vector_slot(b, b_row);
    a = vector_base(a);
    b = vector_base(b);
#define ORDER(T) ((SLOT(T, a, a_slot) > SLOT(T, b, b_slot)) - (SLOT(T, a, a_slot) < SLOT(T, b, b_slot)))
    switch (a->type->storage) {
    case STORAGE_INT8: return ORDER(int8_t);
    case STORAGE_INT16: return ORDER(int16_t);
    case STORAGE_INT32: return ORDER(int32_t);
    case STORAGE_INT64: return ORDER(int64_t);
    case STORAGE_INT128: return ORDER(Int128);
    case STORAGE_FLOAT: return spark_doubles_compare(SLOT(float, a, a_slot), SLOT(float, b, b_slot));
    case STORAGE_DOUBLE: return spark_doubles_compare(SLOT(double, a, a_slot), SLOT(double, b, b_slot));
    case STORAGE_STRING: return view_compare(&SLOT(StringView, a, a_slot), &SLOT(StringView, b, b_slot));
    case STORAGE_LIST: return compare_lists(a, SLOT(ListEntry, a, a_slot), b, SLOT(ListEntry, b, b_slot));
    default: return compare_structs(a, a_slot, b, b_slot);
    }
#undef ORDER
}

static bool is_array_of_plain_integers(const Vector *base) {
    return base->type->id == TYPE_ARRAY && base->children[0]->type->storage <= STORAGE_INT128 &&
           !base->children[0]->validity;
}

bool vector_rows_equal(const Vector *a, size_t a_row, const Vector *b, size_t b_row) {
    if (is_array_of_plain_integers(vector_base(a)) && is_array_of_plain_integers(vector_base(b)) &&
        vector_is_valid(a, a_row) && vector_is_valid(b, b_row)) {
        const Vector *a_items = vector_base(a)->children[0], *b_items = vector_base(b)->children[0];
        ListEntry a_list = VECTOR_AT(ListEntry, a, a_row), b_list = VECTOR_AT(ListEntry, b, b_row);
        size_t width = a_items->type->width;
        return a_list.size == b_list.size &&
               (!a_list.size || !memcmp((const char *)a_items->values + a_list.offset * width,
                                        (const char *)b_items->values + b_list.offset * width, a_list.size * width));
    }
    return vector_compare_rows(a, a_row, b, b_row) == 0;
}

/* ---- Matching ---- */

static ALWAYS_INLINE bool slots_equal(const void *a, size_t a_slot, const void *b, size_t b_slot, Storage storage) {
#define BOTH(T) ((const T *)a)[a_slot], ((const T *)b)[b_slot]
#define SAME(T) (((const T *)a)[a_slot] == ((const T *)b)[b_slot])
    switch (storage) {
    case STORAGE_INT8: return SAME(int8_t);
    case STORAGE_INT16: return SAME(int16_t);
    case STORAGE_INT32: return SAME(int32_t);
    case STORAGE_INT64: return SAME(int64_t);
    case STORAGE_INT128: return SAME(Int128);
    case STORAGE_FLOAT: return spark_doubles_equal(BOTH(float));
    case STORAGE_DOUBLE: return spark_doubles_equal(BOTH(double));
    default: return view_equal((const StringView *)a + a_slot, (const StringView *)b + b_slot);
    }
#undef SAME
#undef BOTH
}

static ALWAYS_INLINE void match_piece(const Vector *a, RowSet a_set, const Vector *b, RowSet b_set,
                                      uint8_t *restrict equal, Storage storage) {
    uint32_t a_room[GATHER_PIECE_ROWS], b_room[GATHER_PIECE_ROWS];
    const uint32_t *a_slots = gather_slots(a_room, a, a_set), *b_slots = gather_slots(b_room, b, b_set);
    const void *a_values = vector_base(a)->values, *b_values = vector_base(b)->values;
    if (!a->validity && !b->validity) {
        for (size_t at = 0; at < a_set.count; at++) {
            equal[at] &= -slots_equal(a_values, a_slots[at], b_values, b_slots[at], storage);
        }
        return;
    }
    uint64_t a_valid[GATHER_PIECE_ROWS / 64], b_valid[GATHER_PIECE_ROWS / 64];
    gather_nulls(memset(a_valid, 0xff, sizeof(a_valid)), 0, a, a_set);
    gather_nulls(memset(b_valid, 0xff, sizeof(b_valid)), 0, b, b_set);
    for (size_t at = 0; at < a_set.count; at++) {
        bool valid = bitmap_get(a_valid, at);
        bool same = slots_equal(a_values, a_slots[at], b_values, b_slots[at], storage);
        equal[at] &= -((valid == bitmap_get(b_valid, at)) & (same | !valid));
    }
}

/* Such a struct is taken a field at a time. Doing so at every depth would need too much of the stack. */
static bool has_no_struct_field(const Type *type) {
    for (size_t at = 0; at < type->fields.count; at++) {
        if (type_child(type, at)->id == TYPE_STRUCT) {
            return false;
        }
    }
    return true;
}

static void match_nested(const Vector *a, RowSet a_set, const Vector *b, RowSet b_set, uint8_t *equal) {
    if (a->type->id == TYPE_STRUCT && !a->validity && !b->validity && has_no_struct_field(a->type)) {
        uint32_t a_room[GATHER_PIECE_ROWS], b_room[GATHER_PIECE_ROWS];
        const uint32_t *a_slots = gather_slots(a_room, a, a_set), *b_slots = gather_slots(b_room, b, b_set);
        for (size_t at = 0; at < a->type->fields.count; at++) {
            vector_match(vector_base(a)->children[at], a_slots, vector_base(b)->children[at], b_slots, a_set.count,
                         equal);
        }
        return;
    }
    for (size_t at = 0; at < a_set.count; at++) {
        if (equal[at] && !vector_rows_equal(a, row_set_at(a_set, at), b, row_set_at(b_set, at))) {
            equal[at] = 0;
        }
    }
}

void vector_match(const Vector *a, const uint32_t *a_rows, const Vector *b, const uint32_t *b_rows, size_t count,
                  uint8_t *equal) {
    ASSERT(a->type->storage == b->type->storage);
    for (size_t at = 0; at < count; at += GATHER_PIECE_ROWS) {
        RowSet a_set = row_set_piece((RowSet){.rows = a_rows, .first = 0, .count = (uint32_t)count}, at);
        RowSet b_set = row_set_piece((RowSet){.rows = b_rows, .first = 0, .count = (uint32_t)count}, at);
        switch (a->type->storage) {
#define MATCH(storage)                                                                                                 \
    case storage: match_piece(a, a_set, b, b_set, equal + at, storage); break;
            EACH_PLAIN_STORAGE(MATCH)
#undef MATCH
        default: match_nested(a, a_set, b, b_set, equal + at); break;
        }
    }
}

/* ---- Hashing. A value's key is 64 bits, not yet mixed, that equal values share. ---- */

static ALWAYS_INLINE uint64_t double_key(double value) {
    uint64_t bits;
    value = isnan(value) ? NAN : value + 0.0; /* the sum turns -0.0 into 0.0 */
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

/* Reads `pairs` pairs of words, of which those that would pass the end are moved back. So no branch asks for the size.
 */
static ALWAYS_INLINE uint64_t short_text_key(const char *text, size_t size, size_t pairs) {
    static const uint64_t secrets[] = {0xc2b2ae3d27d4eb4fU, 0x8cb92ba72f3d8dd7U, 0xd1b54a32d192ed03U,
                                       0xaef17502108ef2d9U, 0xdb4f0b9175ae2165U, 0xbbe0563303a4615fU,
                                       0xa0f2ec75a1fe1575U, 0x89e182857d9ed689U};
    uint64_t key = size;
#pragma GCC unroll 4
    for (size_t pair = 0; pair < pairs; pair++) {
        uint64_t first, second;
        memcpy(&first, text + MIN(16 * pair, size - 8), sizeof(first));
        memcpy(&second, text + MIN(16 * pair + 8, size - 8), sizeof(second));
        UInt128 product = (UInt128)(first ^ secrets[2 * pair]) * (second ^ secrets[2 * pair + 1]);
        key += (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return key;
}

static ALWAYS_INLINE uint64_t string_key(const StringView *view) {
    enum { SHORT_PAIRS = 4 };
    if (view_is_inline(view)) {
        return hash_integer(view->words[1]) + view->words[0];
    }
    return view->size <= 16 * SHORT_PAIRS ? short_text_key(view->pointer, view->size, SHORT_PAIRS)
                                          : hash_bytes(view->pointer, view->size);
}

/* A value that fits a word is its own key, as in any narrower type. */
static ALWAYS_INLINE uint64_t wide_key(Int128 value) {
    uint64_t excess = (uint64_t)(value >> 64) ^ (uint64_t)((int64_t)value >> 63);
    return hash_integer(excess) - hash_integer(0) + (uint64_t)value;
}

static uint64_t nested_key(const Vector *base, size_t slot);

static ALWAYS_INLINE uint64_t slot_key(const Vector *base, size_t slot, Storage storage) {
    switch (storage) {
    case STORAGE_INT8: return (uint64_t)(int64_t)SLOT(int8_t, base, slot);
    case STORAGE_INT16: return (uint64_t)SLOT(int16_t, base, slot);
    case STORAGE_INT32: return (uint64_t)SLOT(int32_t, base, slot);
    case STORAGE_INT64: return SLOT(uint64_t, base, slot);
    case STORAGE_INT128: return wide_key(SLOT(Int128, base, slot));
    case STORAGE_FLOAT: return double_key(SLOT(float, base, slot));
    case STORAGE_DOUBLE: return double_key(SLOT(double, base, slot));
    case STORAGE_STRING: return string_key(&SLOT(StringView, base, slot));
    default: return nested_key(base, slot);
    }
}

uint64_t vector_hash_key(const Vector *flat, size_t slot) { return slot_key(flat, slot, flat->type->storage); }

static ALWAYS_INLINE uint64_t mix_in_parts(uint64_t key, const Vector *child, ListEntry parts, Storage storage) {
    for (size_t row = parts.offset; row < parts.offset + parts.size; row++) {
        key = hash_combine(key, vector_is_valid(child, row) ? slot_key(child, row, storage) : NULL_KEY);
    }
    return key;
}

static uint64_t nested_key(const Vector *base, size_t slot) {
    ListEntry parts =
        base->type->id == TYPE_STRUCT ? (ListEntry){.offset = (uint32_t)slot, .size = 1} : SLOT(ListEntry, base, slot);
    uint64_t key = parts.size;
    for (size_t at = 0; at < base->type->fields.count; at++) {
        const Vector *child = base->children[at];
        switch (child->type->storage) {
        case STORAGE_INT32: key = mix_in_parts(key, child, parts, STORAGE_INT32); break;
        case STORAGE_INT64: key = mix_in_parts(key, child, parts, STORAGE_INT64); break;
        default: key = mix_in_parts(key, child, parts, child->type->storage);
        }
    }
    return key;
}

static ALWAYS_INLINE void mix_in(const Vector *column, uint32_t rows, uint64_t *restrict hashes, Storage storage) {
    const Vector base = *vector_base(column);
    const uint32_t *indexes = column->form == VECTOR_DICTIONARY ? column->indexes : NULL;
    const uint64_t *validity = column->validity;
    if (validity) {
        for (size_t row = 0; row < rows; row++) {
            uint64_t key = slot_key(&base, indexes ? indexes[row] : row, storage);
            hashes[row] = hash_combine(hashes[row], bitmap_get(validity, row) ? key : NULL_KEY);
        }
    } else if (indexes) {
        for (size_t row = 0; row < rows; row++) {
            hashes[row] = hash_combine(hashes[row], slot_key(&base, indexes[row], storage));
        }
    } else {
        for (size_t row = 0; row < rows; row++) {
            hashes[row] = hash_combine(hashes[row], slot_key(&base, row, storage));
        }
    }
}

/* Strings that are chosen from a large vector, as a join's are, lie all over memory. Hashing branches on each, so their
 * loads would not overlap by themselves. It is inlined because GCC drops a call that only prefetches. */
static ALWAYS_INLINE void prefetch_strings(const Vector *column, uint32_t rows) {
    enum { LEAST_UNCACHED_STRINGS = 1 << 13 };
    if (column->type->storage != STORAGE_STRING || column->form != VECTOR_DICTIONARY ||
        column->dictionary->count < LEAST_UNCACHED_STRINGS) {
        return;
    }
    const StringView *views = column->dictionary->values;
    for (size_t row = 0; row < rows; row++) {
        const StringView *view = &views[column->indexes[row]];
        uintptr_t is_long = -(uintptr_t)!view_is_inline(view);
        uintptr_t first = ((uintptr_t)view->pointer & is_long) | ((uintptr_t)view & ~is_long);
        __builtin_prefetch((const void *)first);
        __builtin_prefetch((const void *)(first + (view->size & is_long)));
    }
}

static ALWAYS_INLINE void mix_in_rows_body(const Vector *column, uint32_t rows, uint64_t *hashes) {
    switch (column->type->storage) {
#define MIX(storage)                                                                                                   \
    case storage: mix_in(column, rows, hashes, storage); break;
        EACH_PLAIN_STORAGE(MIX)
#undef MIX
    default: mix_in(column, rows, hashes, STORAGE_STRUCT); break;
    }
}
SIMD_PROCEDURE(mix_in_rows, (const Vector *column, uint32_t rows, uint64_t *hashes), (column, rows, hashes))

/* The keys of a small dictionary's entries are a dictionary of BIGINTs that hashes the same. */
static void mix_in_entries(const Vector *column, uint32_t rows, uint64_t *hashes) {
    uint64_t keys[BATCH_ROWS / 2];
    for (size_t slot = 0; slot < column->dictionary->count; slot++) {
        keys[slot] = vector_hash_key(column->dictionary, slot);
    }
    Vector entries = {.type = type_of(TYPE_BIGINT), .values = keys}, keyed = *column;
    keyed.type = entries.type;
    keyed.dictionary = &entries;
    mix_in_rows(&keyed, rows, hashes);
}

/* So are those of a FLAT struct's rows, which can be made a field at a time. */
static void mix_in_fields(const Vector *column, uint32_t rows, uint64_t *hashes) {
    uint64_t keys[BATCH_ROWS];
    for (size_t row = 0; row < rows; row++) {
        keys[row] = 1;
    }
    for (size_t at = 0; at < column->type->fields.count; at++) {
        mix_in_rows(column->children[at], rows, keys);
    }
    mix_in_rows(&(Vector){.type = type_of(TYPE_BIGINT), .values = keys, .validity = column->validity}, rows, hashes);
}

void vectors_hash(const Vector *const *columns, size_t column_count, uint32_t rows, uint64_t *hashes) {
    if (!rows) {
        return;
    }
    memset(hashes, 0, rows * sizeof(uint64_t));
    for (size_t at = 0; at < column_count; at++) {
        const Vector *column = columns[at];
        if (column->form == VECTOR_CONSTANT) {
            uint64_t key = vector_is_valid(column, 0) ? vector_hash_key(column, 0) : NULL_KEY;
            for (size_t row = 0; row < rows; row++) {
                hashes[row] = hash_combine(hashes[row], key);
            }
        } else if (column->form == VECTOR_DICTIONARY && column->type->storage >= STORAGE_STRING &&
                   column->dictionary->count <= MIN(rows, BATCH_ROWS) / 2) {
            mix_in_entries(column, rows, hashes);
        } else if (column->form == VECTOR_FLAT && column->type->id == TYPE_STRUCT && rows <= BATCH_ROWS) {
            mix_in_fields(column, rows, hashes);
        } else {
            prefetch_strings(column, rows);
            mix_in_rows(column, rows, hashes);
        }
    }
}

uint64_t batch_checksum(const Batch *batch) {
    uint64_t hashes[BATCH_ROWS], sum = 0;
    vectors_hash(batch->columns, batch->column_count, batch->rows, hashes);
    for (uint32_t row = 0; row < batch->rows; row++) {
        sum += hashes[row];
    }
    return sum;
}
