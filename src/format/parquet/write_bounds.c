/* write_bounds.c: the minimum and maximum of a column chunk. */
#include "format/parquet/write_plain.h"

#include "base/simd.h"
#include "column/string_view.h"

#include <math.h>

enum { LOW, HIGH, LONGEST_BOUND = 2048 };

void bounds_init(ValueBounds *bounds, Arena *arena) {
    bounds_clear(bounds);
    growable_init(&bounds->strings[LOW], arena);
    growable_init(&bounds->strings[HIGH], arena);
}

void bounds_clear(ValueBounds *bounds) {
    bounds->any = bounds->unusable = false;
    bounds->integers[HIGH] = (Int128)((UInt128)1 << 127);
    bounds->integers[LOW] = ~bounds->integers[HIGH];
    bounds->reals[LOW] = INFINITY;
    bounds->reals[HIGH] = -INFINITY;
}

#define WIDEN_INTEGERS(T)                                                                                              \
    do {                                                                                                               \
        const T *items = values;                                                                                       \
        T low = items[0];                                                                                              \
        T high = items[0];                                                                                             \
        for (size_t at = 0; at < count; at++) {                                                                        \
            low = MIN(low, items[at]);                                                                                 \
            high = MAX(high, items[at]);                                                                               \
        }                                                                                                              \
        range[LOW] = MIN(range[LOW], low);                                                                             \
        range[HIGH] = MAX(range[HIGH], high);                                                                          \
    } while (0)

static ALWAYS_INLINE void widen_integers_body(Int128 *range, Storage storage, const void *values, size_t count) {
    switch (storage) {
    case STORAGE_INT8: WIDEN_INTEGERS(int8_t); break;
    case STORAGE_INT16: WIDEN_INTEGERS(int16_t); break;
    case STORAGE_INT32: WIDEN_INTEGERS(int32_t); break;
    case STORAGE_INT64: WIDEN_INTEGERS(int64_t); break;
    default: WIDEN_INTEGERS(Int128); break;
    }
}
SIMD_PROCEDURE(widen_integers, (Int128 * range, Storage storage, const void *values, size_t count),
               (range, storage, values, count))

static void widen_reals(ValueBounds *bounds, bool is_float, const void *values, size_t count) {
    double low = bounds->reals[LOW];
    double high = bounds->reals[HIGH];
    bool has_nan = false;
    for (size_t at = 0; at < count; at++) {
        double value = is_float ? ((const float *)values)[at] : ((const double *)values)[at];
        low = value < low ? value : low;
        high = value > high ? value : high;
        has_nan |= isnan(value) != 0;
    }
    /* The format asks for zeroes that take in both signs. */
    bounds->reals[LOW] = low == 0 ? -0.0 : low;
    bounds->reals[HIGH] = high == 0 ? 0.0 : high;
    bounds->unusable |= has_nan;
}

/* Starts from the bounds so far, so that nearly every value is settled by its prefix alone. */
static bool widen_strings(ValueBounds *bounds, const StringView *views, size_t count, Error *err) {
    StringView kept[2];
    for (int side = LOW; side <= HIGH; side++) {
        kept[side] = bounds->any ? view_make(growable_str(&bounds->strings[side])) : views[0];
    }
    const StringView *found[2] = {&kept[LOW], &kept[HIGH]};
    for (size_t at = 0; at < count; at++) {
        if (UNLIKELY(view_compare(&views[at], found[LOW]) < 0)) {
            found[LOW] = &views[at];
        } else if (UNLIKELY(view_compare(&views[at], found[HIGH]) > 0)) {
            found[HIGH] = &views[at];
        }
    }
    for (int side = LOW; side <= HIGH; side++) {
        Str text = view_str(found[side]);
        bounds->unusable |= text.size > LONGEST_BOUND;
        if (!bounds->unusable && (!bounds->any || found[side] != &kept[side])) {
            bounds->strings[side].size = 0;
            if (!growable_append(&bounds->strings[side], text.data, text.size, err)) {
                return false;
            }
        }
    }
    return true;
}

bool bounds_widen(ValueBounds *bounds, const WriteLeaf *leaf, const void *values, size_t count, Error *err) {
    /* The format gives INT96 no order. */
    if (count == 0 || bounds->unusable || leaf->physical == PHYSICAL_INT96) {
        return true;
    }
    Storage storage = leaf->type->storage;
    if (storage <= STORAGE_INT128) {
        widen_integers(bounds->integers, storage, values, count);
    } else if (storage != STORAGE_STRING) {
        widen_reals(bounds, storage == STORAGE_FLOAT, values, count);
    } else if (!widen_strings(bounds, values, count, err)) {
        return false;
    }
    bounds->any = true;
    return true;
}

bool bounds_encode(const ValueBounds *bounds, const WriteLeaf *leaf, Arena *arena, Str encoded[2], Error *err) {
    encoded[LOW] = encoded[HIGH] = (Str){0};
    Storage storage = leaf->type->storage;
    for (int side = LOW; side <= HIGH && bounds->any && !bounds->unusable; side++) {
        if (storage == STORAGE_STRING) {
            encoded[side] = growable_str(&bounds->strings[side]);
            continue;
        }
        /* The first bytes of a wide integer are the same number in any narrower storage. */
        float narrow = (float)bounds->reals[side];
        const void *value = storage == STORAGE_FLOAT    ? (const void *)&narrow
                            : storage == STORAGE_DOUBLE ? (const void *)&bounds->reals[side]
                                                        : (const void *)&bounds->integers[side];
        Growable *bytes = ARENA_NEW(arena, Growable);
        growable_init(bytes, arena);
        if (!plain_append(leaf, value, 1, bytes, err)) {
            return false;
        }
        encoded[side] = growable_str(bytes);
    }
    return true;
}
