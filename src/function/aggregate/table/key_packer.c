/* key_packer.c: the ranges of fields, and the loops that pack them. */
#include "function/aggregate/table/key_packer.h"

#include "base/os/simd.h"
#include "function/aggregate/table/numbering.h"
#include "vector/narrowing.h"
#include "vector/widen.h"

enum { MOST_NUMBERED = 1 << 15, LOOSENING_BITS = 12 };

/* What an integer column has held. */
typedef struct Span {
    int64_t low;
    int64_t high;
    bool has_null;
} Span;

struct KeyField {
    Numbering *numbering; /* NULL for an integer */
    bool is_code;         /* an integer that counts up from 0, as a number does */
    uint64_t base;
    unsigned bits; /* of the distance or number */
    bool nullable; /* a bit above those marks NULL */
    bool outgrown; /* a value fell outside an earlier range, so more are likely to */
    bool fitted;
    unsigned shift;
};

/* ---- Fields. A struct has one that only tells whether it is NULL, and then those of its own fields. ---- */

static void add_field_types(Arena *arena, const Type *type, TypeList *types) {
    list_push(arena, types, type->id == TYPE_STRUCT ? type_of(TYPE_BOOLEAN) : type);
    for (size_t at = 0; type->id == TYPE_STRUCT && at < type->fields.count; at++) {
        add_field_types(arena, type_child(type, at), types);
    }
}

/* Most values of a wide decimal type fit a word. It stays as it is if one does not. */
static const Vector *in_words(Arena *scratch, const Vector *wide) {
    wide = vector_flatten(scratch, wide);
    return vector_with_width(scratch, wide, type_narrowest(scratch, wide, type_of(TYPE_BIGINT)));
}

static bool is_too_wide(const Vector *field) { return field->type->storage == STORAGE_INT128; }

static void add_field_columns(Arena *scratch, const Vector *column, Batch *fields) {
    if (column->type->id != TYPE_STRUCT) {
        fields->columns[fields->column_count++] = is_too_wide(column) ? in_words(scratch, column) : column;
        return;
    }
    column = vector_flatten(scratch, column);
    Vector *presence = vector_new(scratch, type_of(TYPE_BOOLEAN), fields->rows);
    presence->validity = column->validity;
    fields->columns[fields->column_count++] = presence;
    for (size_t at = 0; at < column->type->fields.count; at++) {
        Vector *child = arena_copy(scratch, column->children[at], sizeof(Vector));
        child->count = fields->rows;
        if (column->validity) {
            uint64_t *both = arena_copy(scratch, column->validity, bitmap_words(fields->rows) * sizeof(uint64_t));
            for (size_t word = 0; child->validity && word < bitmap_words(fields->rows); word++) {
                both[word] &= child->validity[word];
            }
            child->validity = both;
        }
        add_field_columns(scratch, child, fields);
    }
}

/* A column for each field. */
static Batch fields_of(const KeyPacker *packer, Arena *scratch, const Batch *keys) {
    Batch fields = batch_new(scratch, packer->field_count, keys->rows);
    fields.column_count = 0;
    for (size_t at = 0; at < keys->column_count; at++) {
        add_field_columns(scratch, keys->columns[at], &fields);
    }
    ASSERT(fields.column_count == packer->field_count);
    return fields;
}

void key_packer_init(KeyPacker *packer, Arena *arena, TypeList key_types) {
    TypeList types = {0};
    LIST_OF(size_t) codes = {0};
    for (size_t at = 0; at < key_types.count; at++) {
        if (key_types.items[at]->storage == STORAGE_STRING) {
            list_push(arena, &codes, types.count);
            list_push(arena, &types, type_of(TYPE_INT));
        } else {
            add_field_types(arena, key_types.items[at], &types);
        }
    }
    *packer =
        (KeyPacker){.field_count = types.count, .fields = ARENA_ARRAY(arena, KeyField, types.count), .usable = true};
    for (size_t at = 0; at < types.count; at++) {
        if (types.items[at]->storage > STORAGE_INT128) {
            packer->fields[at].numbering = numbering_new(arena, types.items[at]);
        }
    }
    for (size_t at = 0; at < codes.count; at++) {
        packer->fields[codes.items[at]].is_code = true;
    }
}

void key_packer_clear(KeyPacker *packer) {
    for (size_t at = 0; at < packer->field_count; at++) {
        if (packer->fields[at].numbering) {
            numbering_trim(packer->fields[at].numbering);
        }
        packer->fields[at].fitted = false;
    }
}

size_t key_packer_size(const KeyPacker *packer) {
    size_t size = 0;
    for (size_t at = 0; packer->usable && at < packer->field_count; at++) {
        size += packer->fields[at].numbering ? key_store_size(&packer->fields[at].numbering->values) : 0;
    }
    return size;
}

static uint64_t low_bits(unsigned bits) { return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1; }
static unsigned bits_for(uint64_t largest) { return largest ? 64 - (unsigned)__builtin_clzll(largest) : 0; }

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

static void widen_spans(KeyPacker *packer, Arena *scratch, const Batch *keys, Span *spans) {
    Batch fields = fields_of(packer, scratch, keys);
    for (size_t at = 0; at < packer->field_count; at++) {
        if (is_too_wide(fields.columns[at])) {
            packer->usable = false;
        } else if (!packer->fields[at].numbering) {
            span_widen(&spans[at], vector_flatten(scratch, fields.columns[at]));
        }
    }
}

static Span *spans_of(KeyPacker *packer, Arena *scratch, KeyStore *store, const Batch *keys) {
    Span *spans = ARENA_ARRAY(scratch, Span, packer->field_count);
    for (size_t at = 0; at < packer->field_count; at++) {
        spans[at] = (Span){.low = INT64_MAX, .high = INT64_MIN, .has_null = false};
    }
    Arena *arena = arena_child(scratch);
    for (uint32_t first = 0; first < store->count; first += BATCH_ROWS) {
        Batch stored = key_store_slice(store, arena, first, MIN(store->count - first, (uint32_t)BATCH_ROWS));
        widen_spans(packer, arena, &stored, spans);
        arena_reset(arena);
    }
    widen_spans(packer, arena, keys, spans);
    arena_free(arena);
    return spans;
}

/* Keys more often rise than fall, so most of the spare room goes above. Distances wrap around harmlessly. */
static void fit_range(KeyField *field, Span span) {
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
    if (!packer->usable) {
        return true;
    }
    const Span *spans = spans_of(packer, scratch, store, keys);
    Batch fields = fields_of(packer, scratch, keys);
    for (size_t at = 0; at < packer->field_count && packer->usable; at++) {
        KeyField *field = &packer->fields[at];
        uint32_t numbers[BATCH_ROWS];
        if (field->is_code) {
            field->bits = bits_for((uint64_t)MAX(spans[at].high, 0));
        } else if (!field->numbering) {
            fit_range(field, spans[at]);
        } else if (numbering_find(field->numbering, scratch, fields.columns[at], numbers, err)) {
            field->bits = bits_for(field->numbering->values.count - 1);
            packer->usable = field->numbering->values.count <= MOST_NUMBERED;
        } else {
            return false;
        }
    }
    lay_out(packer);
    packer->usable = packer->usable && packer->bits <= 64;
    if (!packer->usable) {
        key_packer_clear(packer);
    }
    return true;
}

void key_packer_loosen(KeyPacker *packer) {
    ASSERT(packer->usable && packer->bits <= 64);
    unsigned share = MIN((64 - packer->bits) / (unsigned)packer->field_count, (unsigned)LOOSENING_BITS);
    for (size_t at = 0; at < packer->field_count; at++) {
        KeyField *field = &packer->fields[at];
        if (field->numbering) {
            field->bits = MIN(field->bits + share, bits_for(MOST_NUMBERED - 1));
        } else if (field->is_code) {
            field->bits += share;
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
SIMD_WIDE_FUNCTION(uint64_t, pack_numbers,
                   (const KeyField *field, const uint32_t *numbers, size_t rows, uint64_t *packed),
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
    uint64_t has_null = 0;
    for (size_t row = 0; !validity && row < rows; row++) {
        uint64_t distance = (uint64_t)values[row] - base;
        all |= distance;
        packed[row] |= distance << shift;
    }
    for (size_t first = 0; validity && first < rows; first += 64) {
        uint64_t word = validity[first / 64];
        for (size_t bit = 0, count = MIN(rows - first, 64); bit < count; bit++) {
            uint64_t is_null = (word >> bit & 1) - 1;
            uint64_t distance = ((uint64_t)values[first + bit] - base) & ~is_null;
            all |= distance;
            has_null |= is_null;
            packed[first + bit] |= (distance | (null_code & is_null)) << shift;
        }
    }
    return (all & ~low_bits(field->bits)) | (has_null && !field->nullable);
}
SIMD_WIDE_FUNCTION(uint64_t, pack_distances, (const KeyField *field, const Vector *flat, uint64_t *packed),
                   (field, flat, packed))

bool key_packer_pack(KeyPacker *packer, Arena *scratch, const Batch *keys, uint64_t *packed, bool *fits, Error *err) {
    ASSERT(packer->usable && keys->rows <= BATCH_ROWS);
    Batch fields = fields_of(packer, scratch, keys);
    memset(packed, 0, keys->rows * sizeof(*packed));
    *fits = true;
    for (size_t at = 0; at < packer->field_count && *fits; at++) {
        const KeyField *field = &packer->fields[at];
        uint32_t numbers[BATCH_ROWS];
        if (field->is_code) {
            *fits = !pack_numbers(field, fields.columns[at]->values, keys->rows, packed);
        } else if (!field->numbering) {
            *fits = !is_too_wide(fields.columns[at]) &&
                    !pack_distances(field, vector_flatten(scratch, fields.columns[at]), packed);
        } else if (numbering_find(field->numbering, scratch, fields.columns[at], numbers, err)) {
            *fits = !pack_numbers(field, numbers, keys->rows, packed);
        } else {
            return false;
        }
    }
    return true;
}
