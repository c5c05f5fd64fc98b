/* key_packer.c: ranges of integers, numbered values, and the loops that pack them. */
#include "function/aggregate/table/key_packer.h"

#include "base/os/simd.h"
#include "vector/widen.h"

enum { MOST_NUMBERED = 1 << 15, KEPT_NUMBERED = 1 << 10, LARGEST_REMEMBERED = 1 << 17, LOOSENING_BITS = 12 };

/* The values that a column other than an integer has had. */
typedef struct Numbering {
    KeyStore values;
    /* For the input dictionary with this id: the number plus one of each entry and then of NULL, or 0. */
    uint64_t dictionary_id;
    Growable numbers;
} Numbering;

/* What an integer column has held. */
typedef struct Span {
    int64_t low;
    int64_t high;
    bool has_null;
} Span;

struct KeyField {
    Numbering *numbering; /* NULL for an integer */
    uint64_t base;
    unsigned bits; /* of the distance or number */
    bool nullable; /* a bit above those marks NULL */
    bool outgrown; /* a value fell outside an earlier range, so more are likely to */
    bool fitted;
    unsigned shift;
};

void key_packer_init(KeyPacker *packer, Arena *arena, TypeList types) {
    *packer =
        (KeyPacker){.field_count = types.count, .fields = ARENA_ARRAY(arena, KeyField, types.count), .usable = true};
    for (size_t at = 0; at < types.count; at++) {
        if (types.items[at]->storage > STORAGE_INT64) {
            Numbering *numbering = packer->fields[at].numbering = ARENA_NEW(arena, Numbering);
            key_store_init(&numbering->values, arena, (TypeList){.items = &types.items[at], .count = 1});
            growable_init(&numbering->numbers, arena);
        }
    }
}

void key_packer_clear(KeyPacker *packer) {
    for (size_t at = 0; at < packer->field_count; at++) {
        Numbering *numbering = packer->fields[at].numbering;
        if (numbering && numbering->values.count > KEPT_NUMBERED) {
            key_store_clear(&numbering->values);
            numbering->dictionary_id = 0;
        }
        packer->fields[at].fitted = false;
    }
}

static uint64_t low_bits(unsigned bits) { return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1; }
static unsigned bits_for(uint64_t largest) { return largest ? 64 - (unsigned)__builtin_clzll(largest) : 0; }

/* ---- Numbering values ---- */

static bool number_rows(Numbering *numbering, Arena *scratch, const Vector *column, KeyMatches *matches, Error *err) {
    return key_store_find(&numbering->values, scratch,
                          &(Batch){.rows = column->count, .column_count = 1, .columns = &column}, matches, err);
}

/* A NULL row stands for the entry past the dictionary's last. */
static const uint32_t *entries_of(const Vector *column, uint32_t *room) {
    if (!column->validity) {
        return column->indexes;
    }
    for (uint32_t row = 0; row < column->count; row++) {
        room[row] = bitmap_get(column->validity, row) ? column->indexes[row] : column->dictionary->count;
    }
    return room;
}

/* Whether every entry had a number already. */
static bool recall(const Numbering *numbering, const uint32_t *entries, uint32_t rows, uint32_t *ids) {
    const uint32_t *numbers = numbering->numbers.data;
    uint32_t all = 0;
    for (uint32_t row = 0; row < rows; row++) {
        all |= ids[row] = numbers[entries[row]] - 1;
    }
    return all != UINT32_MAX;
}

/* Numbers the entries that have no number yet, looking each up only once. */
static bool learn(Numbering *numbering, Arena *scratch, const Vector *column, const uint32_t *entries,
                  KeyMatches *matches, Error *err) {
    uint32_t *numbers = numbering->numbers.data;
    uint32_t rows[BATCH_ROWS];
    uint32_t count = 0;
    for (uint32_t row = 0; row < column->count; row++) {
        if (!numbers[entries[row]]) {
            numbers[entries[row]] = UINT32_MAX;
            rows[count++] = row;
        }
    }
    if (!number_rows(numbering, scratch, vector_select(scratch, column, (Selection){.rows = rows, .count = count}),
                     matches, err)) {
        return false;
    }
    for (uint32_t at = 0; at < count; at++) {
        numbers[entries[rows[at]]] = matches->ids[at] + 1;
    }
    return true;
}

/* Going by a dictionary's entries pays if later batches will share it, or if it is much shorter than the batch. */
static bool number_column(Numbering *numbering, Arena *scratch, const Vector *column, KeyMatches *matches, Error *err) {
    uint32_t worthwhile = column->dictionary_id ? LARGEST_REMEMBERED : column->count / 2;
    if (column->form != VECTOR_DICTIONARY || column->dictionary->count > worthwhile) {
        return number_rows(numbering, scratch, column, matches, err);
    }
    if (!column->dictionary_id || column->dictionary_id != numbering->dictionary_id) {
        numbering->dictionary_id = column->dictionary_id;
        numbering->numbers.size = 0;
    }
    uint32_t room[BATCH_ROWS];
    const uint32_t *entries = entries_of(column, room);
    return growable_zero_to(&numbering->numbers, (column->dictionary->count + 1) * sizeof(uint32_t), err) &&
           (recall(numbering, entries, column->count, matches->ids) ||
            (learn(numbering, scratch, column, entries, matches, err) &&
             recall(numbering, entries, column->count, matches->ids)));
}

/* ---- Fitting ---- */

static ALWAYS_INLINE void span_widen_body(Span *span, const Vector *flat) {
    int64_t room[BATCH_ROWS];
    const int64_t *values = integers_widen(flat, room);
    int64_t low = span->low;
    int64_t high = span->high;
    for (size_t row = 0; !flat->validity && row < flat->count; row++) {
        low = MIN(low, values[row]);
        high = MAX(high, values[row]);
    }
    for (size_t row = 0; flat->validity && row < flat->count; row++) {
        bool valid = bitmap_get(flat->validity, row);
        low = valid ? MIN(low, values[row]) : low;
        high = valid ? MAX(high, values[row]) : high;
        span->has_null |= !valid;
    }
    span->low = low;
    span->high = high;
}
SIMD_PROCEDURE(span_widen, (Span * span, const Vector *flat), (span, flat))

/* Keys more often rise than fall, so most of the spare room goes above. Distances wrap around harmlessly. */
static void fit_range(KeyField *field, Arena *scratch, const Vector *stored, const Vector *column) {
    Span span = {.low = INT64_MAX, .high = INT64_MIN, .has_null = false};
    for (uint32_t first = 0; first < stored->count; first += BATCH_ROWS) {
        uint32_t rows = MIN(stored->count - first, (uint32_t)BATCH_ROWS);
        span_widen(&span, vector_flatten(scratch, vector_slice(scratch, stored, first, rows)));
    }
    span_widen(&span, vector_flatten(scratch, column));
    span.low = MIN(span.low, span.high);
    uint64_t width = (uint64_t)span.high - (uint64_t)span.low;
    uint64_t offset = (uint64_t)span.low - field->base;
    uint64_t room = low_bits(field->bits);
    field->outgrown |= field->fitted && (offset > room || width > room - offset);
    uint64_t spare = field->outgrown ? width : width / 16;
    field->bits = width >> 62 ? 64 : bits_for(width + spare);
    field->base = (uint64_t)span.low - (low_bits(field->bits) - width) / 4;
    field->nullable = span.has_null;
    field->fitted = true;
}

static void lay_out(KeyPacker *packer) {
    packer->bits = 0;
    for (size_t at = 0; at < packer->field_count; at++) {
        KeyField *field = &packer->fields[at];
        field->shift = packer->bits % 64; /* a field that starts at 64 has no bits */
        packer->bits += field->bits + field->nullable;
    }
}

bool key_packer_fit(KeyPacker *packer, Arena *scratch, KeyStore *store, const Batch *keys, Error *err) {
    for (size_t at = 0; at < packer->field_count && packer->usable; at++) {
        KeyField *field = &packer->fields[at];
        KeyMatches matches;
        if (!field->numbering) {
            fit_range(field, scratch, builder_vector(store->columns[at]), keys->columns[at]);
        } else if (number_column(field->numbering, scratch, keys->columns[at], &matches, err)) {
            field->bits = bits_for(field->numbering->values.count - 1);
            packer->usable = field->numbering->values.count <= MOST_NUMBERED;
        } else {
            return false;
        }
    }
    lay_out(packer);
    packer->usable = packer->usable && packer->bits <= 64;
    return true;
}

void key_packer_loosen(KeyPacker *packer) {
    ASSERT(packer->usable && packer->bits <= 64);
    unsigned share = MIN((64 - packer->bits) / (unsigned)packer->field_count, (unsigned)LOOSENING_BITS);
    for (size_t at = 0; at < packer->field_count; at++) {
        KeyField *field = &packer->fields[at];
        if (field->numbering) {
            field->bits = MIN(field->bits + share, bits_for(MOST_NUMBERED - 1));
        } else {
            field->base -= (low_bits(field->bits + share) - low_bits(field->bits)) / 2;
            field->bits += share;
        }
    }
    lay_out(packer);
}

/* ---- Packing. Each loop returns the bits that did not fit. ---- */

static ALWAYS_INLINE uint64_t pack_numbers_body(const KeyField *field, const uint32_t *restrict numbers, size_t rows,
                                                uint64_t *restrict packed) {
    unsigned shift = field->shift;
    uint32_t all = 0;
    for (size_t row = 0; row < rows; row++) {
        all |= numbers[row];
        packed[row] |= (uint64_t)numbers[row] << shift;
    }
    return all & ~low_bits(field->bits);
}
SIMD_FUNCTION(uint64_t, pack_numbers, (const KeyField *field, const uint32_t *numbers, size_t rows, uint64_t *packed),
              (field, numbers, rows, packed))

static ALWAYS_INLINE uint64_t pack_distances_body(const KeyField *field, const Vector *flat,
                                                  uint64_t *restrict packed) {
    int64_t room[BATCH_ROWS];
    const int64_t *values = integers_widen(flat, room);
    const uint64_t *validity = flat->validity;
    size_t rows = flat->count;
    uint64_t base = field->base;
    unsigned shift = field->shift;
    uint64_t null_code = low_bits(field->bits) + 1;
    uint64_t all = 0;
    bool has_null = false;
    for (size_t row = 0; !validity && row < rows; row++) {
        uint64_t distance = (uint64_t)values[row] - base;
        all |= distance;
        packed[row] |= distance << shift;
    }
    for (size_t row = 0; validity && row < rows; row++) {
        bool valid = bitmap_get(validity, row);
        uint64_t distance = valid ? (uint64_t)values[row] - base : 0;
        all |= distance;
        has_null |= !valid;
        packed[row] |= (valid ? distance : null_code) << shift;
    }
    return (all & ~low_bits(field->bits)) | (has_null && !field->nullable);
}
SIMD_FUNCTION(uint64_t, pack_distances, (const KeyField *field, const Vector *flat, uint64_t *packed),
              (field, flat, packed))

bool key_packer_pack(KeyPacker *packer, Arena *scratch, const Batch *keys, uint64_t *packed, bool *fits, Error *err) {
    ASSERT(packer->usable && keys->rows <= BATCH_ROWS && keys->column_count == packer->field_count);
    memset(packed, 0, keys->rows * sizeof(*packed));
    *fits = true;
    for (size_t at = 0; at < packer->field_count && *fits; at++) {
        const KeyField *field = &packer->fields[at];
        KeyMatches matches;
        if (!field->numbering) {
            *fits = !pack_distances(field, vector_flatten(scratch, keys->columns[at]), packed);
        } else if (number_column(field->numbering, scratch, keys->columns[at], &matches, err)) {
            *fits = !pack_numbers(field, matches.ids, keys->rows, packed);
        } else {
            return false;
        }
    }
    return true;
}
