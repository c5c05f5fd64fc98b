/* plain.c: converts values from their storage in a vector to their physical type. */
#include "format/parquet/write/plain.h"

#include "value/datetime/calendar.h"
#include "vector/gather.h"

enum { THOUSAND = 1000 };

static ALWAYS_INLINE int32_t int32_at(const void *values, size_t at, Storage storage) {
    switch (storage) {
    case STORAGE_INT8: return ((const int8_t *)values)[at];
    case STORAGE_INT16: return ((const int16_t *)values)[at];
    default: return (int32_t)((const int64_t *)values)[at];
    }
}

static ALWAYS_INLINE void to_int32(const void *values, size_t count, char *out, Storage storage) {
    for (size_t at = 0; at < count; at++) {
        int32_t value = int32_at(values, at, storage);
        memcpy(out + at * sizeof(value), &value, sizeof(value));
    }
}

static void to_millis(const int64_t *micros, size_t count, char *out) {
    for (size_t at = 0; at < count; at++) {
        int64_t millis = floor_divide(micros[at], THOUSAND);
        memcpy(out + at * sizeof(millis), &millis, sizeof(millis));
    }
}

static void to_int96(const int64_t *micros, size_t count, char *out) {
    for (size_t at = 0; at < count; at++, out += INT96_SIZE) {
        int32_t day = (int32_t)floor_divide(micros[at], MICROS_PER_DAY) + JULIAN_DAY_OF_EPOCH;
        int64_t rest = micros[at] % MICROS_PER_DAY;
        int64_t nanos = (rest < 0 ? rest + MICROS_PER_DAY : rest) * THOUSAND;
        memcpy(out, &nanos, sizeof(nanos));
        memcpy(out + sizeof(nanos), &day, sizeof(day));
    }
}

/* Each value is stored as 16 bytes, of which the next overwrites the excess. */
static void to_big_endian(const WriteLeaf *leaf, const void *values, size_t count, char *out) {
    bool wide = leaf->type->storage == STORAGE_INT128;
    size_t width = leaf->physical_width;
    for (size_t at = 0; at < count; at++, out += width) {
        Int128 value = wide ? ((const Int128 *)values)[at] : ((const int64_t *)values)[at];
        UInt128 aligned = (UInt128)value << (8 * (sizeof(value) - width));
        uint64_t words[2] = {__builtin_bswap64((uint64_t)(aligned >> 64)), __builtin_bswap64((uint64_t)aligned)};
        memcpy(out, words, sizeof(words));
    }
}

static void convert(const WriteLeaf *leaf, const void *values, size_t count, char *out) {
    if (leaf->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY) {
        to_big_endian(leaf, values, count, out);
    } else if (leaf->physical == PHYSICAL_INT96) {
        to_int96(values, count, out);
    } else if (leaf->in_millis) {
        to_millis(values, count, out);
    } else if (leaf->type->storage == STORAGE_INT8) {
        to_int32(values, count, out, STORAGE_INT8);
    } else if (leaf->type->storage == STORAGE_INT16) {
        to_int32(values, count, out, STORAGE_INT16);
    } else {
        to_int32(values, count, out, STORAGE_INT64);
    }
}

static bool append_strings(const StringView *views, size_t count, Growable *page, Error *err) {
    size_t total = 0;
    for (size_t at = 0; at < count; at++) {
        total += sizeof(uint32_t) + views[at].size;
    }
    char *out = growable_reserve(page, total, err);
    if (!out) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        /* A short view is already its own plain form: the size, then the bytes. */
        const StringView *view = &views[at];
        memcpy(out, view, sizeof(*view));
        if (!view_is_inline(view)) {
            gather_copy_long(out + sizeof(uint32_t), view->pointer, view->size);
        }
        out += sizeof(uint32_t) + view->size;
    }
    page->size += total;
    return true;
}

bool plain_append(const WriteLeaf *leaf, const void *values, size_t count, Growable *out, Error *err) {
    if (leaf->physical == PHYSICAL_BYTE_ARRAY) {
        return append_strings(values, count, out, err);
    }
    bool is_same = leaf->physical_width == leaf->type->width && leaf->physical != PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    if (leaf->physical == PHYSICAL_BOOLEAN || (is_same && !leaf->in_millis)) {
        return growable_append(out, values, count * leaf->type->width, err);
    }
    char *room = growable_reserve(out, count * leaf->physical_width, err);
    if (!room) {
        return false;
    }
    convert(leaf, values, count, room);
    out->size += count * leaf->physical_width;
    return true;
}

bool plain_encode_bounds(const ValueBounds *bounds, const WriteLeaf *leaf, Arena *arena, Str encoded[2], Error *err) {
    encoded[BOUND_LOW] = encoded[BOUND_HIGH] = (Str){0};
    Storage storage = leaf->type->storage;
    /* The format gives INT96 no order. */
    bool is_known = bounds->any && !bounds->unusable && leaf->physical != PHYSICAL_INT96;
    for (int side = BOUND_LOW; side <= BOUND_HIGH && is_known; side++) {
        if (storage == STORAGE_STRING) {
            encoded[side] = growable_str(&bounds->strings[side]);
            continue;
        }
        /* The first bytes of a wide integer are the same number in any narrower storage. */
        float narrow = (float)bounds->reals[side];
        const void *value = &bounds->integers[side];
        if (storage == STORAGE_FLOAT) {
            value = &narrow;
        } else if (storage == STORAGE_DOUBLE) {
            value = &bounds->reals[side];
        }
        Growable *bytes = ARENA_NEW(arena, Growable);
        growable_init(bytes, arena);
        if (!plain_append(leaf, value, 1, bytes, err)) {
            return false;
        }
        encoded[side] = growable_str(bytes);
    }
    return true;
}
