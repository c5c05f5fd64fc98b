/* Which stored types can be read as which SQL types, and the loops that do it. */
#include "format/parquet/read/conversion.h"

#include "value/datetime/calendar.h"
#include "value/number/decimal.h"

enum { INT32_DIGITS = 10, INT64_DIGITS = 20, NANOS_PER_MICRO = 1000 };

static ALWAYS_INLINE void gather(const char *restrict values, size_t width, Selection picks, char *restrict out) {
#pragma GCC unroll 8
    for (size_t at = 0; at < picks.count; at++) {
        memcpy(out + at * width, values + picks.rows[at] * width, width);
    }
}

void conversion_gather_values(const void *values, size_t width, Selection picks, void *out) {
    switch (picks.rows ? width : 0) {
    case 1: gather(values, 1, picks, out); break;
    case 2: gather(values, 2, picks, out); break;
    case 4: gather(values, 4, picks, out); break;
    case 8: gather(values, 8, picks, out); break;
    case 16: gather(values, 16, picks, out); break;
    default: memcpy(out, values, picks.count * width);
    }
}

static void load_same(const Conversion *conversion, const char *stored, Selection picks, void *out) {
    conversion_gather_values(stored, conversion->type->width, picks, out);
}

#define DEFINE_LOAD(name, Stored, Result)                                                                              \
    static void name(UNUSED const Conversion *conversion, const char *stored, Selection picks, void *out) {            \
        typedef Stored Unaligned __attribute__((aligned(1)));                                                          \
        const Unaligned *values = (const Unaligned *)stored;                                                           \
        Result *restrict results = out;                                                                                \
        for (size_t at = 0; !picks.rows && at < picks.count; at++) {                                                   \
            results[at] = (Result)values[at];                                                                          \
        }                                                                                                              \
        for (size_t at = 0; picks.rows && at < picks.count; at++) {                                                    \
            results[at] = (Result)values[picks.rows[at]];                                                              \
        }                                                                                                              \
    }

DEFINE_LOAD(load_int32_as_int8, int32_t, int8_t)
DEFINE_LOAD(load_int32_as_int16, int32_t, int16_t)
DEFINE_LOAD(load_int32_as_int64, int32_t, int64_t)
DEFINE_LOAD(load_int32_as_int128, int32_t, Int128)
DEFINE_LOAD(load_int32_as_double, int32_t, double)
DEFINE_LOAD(load_uint32_as_int64, uint32_t, int64_t)
DEFINE_LOAD(load_int64_as_int128, int64_t, Int128)
DEFINE_LOAD(load_uint64_as_int128, uint64_t, Int128)
DEFINE_LOAD(load_float_as_double, float, double)

/* The sum wraps, as it did when Spark wrote the far future. */
static void load_int96(UNUSED const Conversion *conversion, const char *stored, Selection picks, void *out) {
    for (size_t at = 0; at < picks.count; at++) {
        const char *value = stored + (size_t)selection_at(picks, at) * INT96_SIZE;
        int64_t nanos;
        int32_t day;
        memcpy(&nanos, value, sizeof(nanos));
        memcpy(&day, value + sizeof(nanos), sizeof(day));
        ((uint64_t *)out)[at] =
            (uint64_t)((int64_t)day - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + (uint64_t)(nanos / NANOS_PER_MICRO);
    }
}

static void load_fixed_bytes(const Conversion *conversion, const char *stored, Selection picks, void *out) {
    size_t width = conversion->stored_width;
    for (size_t at = 0; at < picks.count; at++) {
        ((StringView *)out)[at] = view_make_padded(stored + selection_at(picks, at) * width, (uint32_t)width);
    }
}

/* A two's-complement number of `size` bytes, the highest first. 16 bytes from `bytes` can be read. */
static ALWAYS_INLINE Int128 big_endian_integer(const char *bytes, size_t size) {
    uint64_t halves[2];
    size_t surplus = size > sizeof(halves) ? size - sizeof(halves) : 0; /* these only repeat the sign */
    memcpy(halves, bytes + surplus, sizeof(halves));
    Int128 value = (Int128)((UInt128)__builtin_bswap64(halves[0]) << 64 | __builtin_bswap64(halves[1]));
    return size == 0 ? 0 : value >> 8 * (sizeof(halves) - (size - surplus));
}

static void load_fixed_decimal(const Conversion *conversion, const char *stored, Selection picks, void *out) {
    size_t size = conversion->stored_width;
    size_t width = conversion->type->width;
    for (size_t at = 0; at < picks.count; at++) {
        decimal_store(out, at, width, big_endian_integer(stored + selection_at(picks, at) * size, size));
    }
}

static void load_short_fixed_decimal(const Conversion *conversion, const char *stored, Selection picks, void *out) {
    size_t size = conversion->stored_width;
    for (size_t at = 0; at < picks.count; at++) {
        uint64_t bytes;
        memcpy(&bytes, stored + selection_at(picks, at) * size, sizeof(bytes));
        ((int64_t *)out)[at] = (int64_t)__builtin_bswap64(bytes) >> 8 * (sizeof(bytes) - size);
    }
}

static void load_binary_decimal(const Conversion *conversion, const char *stored, Selection picks, void *out) {
    for (size_t at = 0; at < picks.count; at++) {
        StringView padded[2] = {((const StringView *)stored)[selection_at(picks, at)]};
        Str bytes = view_str(padded);
        decimal_store(out, at, conversion->type->width, big_endian_integer(bytes.data, bytes.size));
    }
}

/* Only a decimal that holds every stored value exactly will do. A plain integer counts as one with no fraction. */
static bool find_decimal_factor(const LeafType *leaf, Conversion *conversion) {
    int64_t precision = leaf->precision;
    int64_t scale = leaf->scale;
    if (leaf->logical != LOGICAL_DECIMAL) {
        bool is_integer = leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64;
        if (!is_integer || (leaf->logical != LOGICAL_NONE && leaf->logical != LOGICAL_INTEGER) ||
            (leaf->is_unsigned && leaf->physical == PHYSICAL_INT32)) {
            return false;
        }
        precision = leaf->physical == PHYSICAL_INT32 ? INT32_DIGITS : INT64_DIGITS;
        scale = 0;
    }
    int64_t added = conversion->type->scale - scale;
    if (scale < 0 || added < 0 || conversion->type->precision - precision < added) {
        return false;
    }
    conversion->factor = decimal_powers[added];
    return true;
}

static LoadValues *choose_for_decimal(const LeafType *leaf, Conversion *conversion) {
    bool is_short = conversion->type->storage == STORAGE_INT64;
    if (!find_decimal_factor(leaf, conversion)) {
        return NULL;
    }
    switch (leaf->physical) {
    case PHYSICAL_INT32: return is_short ? load_int32_as_int64 : load_int32_as_int128;
    case PHYSICAL_INT64:
        if (is_short) {
            return load_same;
        }
        return leaf->is_unsigned ? load_uint64_as_int128 : load_int64_as_int128;
    case PHYSICAL_BYTE_ARRAY: return load_binary_decimal;
    case PHYSICAL_FIXED_LEN_BYTE_ARRAY:
        return is_short && conversion->stored_width <= sizeof(int64_t) ? load_short_fixed_decimal : load_fixed_decimal;
    default: return NULL;
    }
}

/* The bits, with a sign, that the leaf's integers need. */
static int integer_bits(const LeafType *leaf) {
    if (leaf->logical == LOGICAL_INTEGER) {
        return leaf->bits + leaf->is_unsigned;
    }
    return leaf->physical == PHYSICAL_INT32 ? 32 : 64;
}

/* An INT32 is read as a DOUBLE by way of an INT. */
static int readable_bits(const Type *type) { return type->id == TYPE_DOUBLE ? 32 : 8 * type->width; }

static LoadValues *choose_for_int32(const LeafType *leaf, const Calendars *calendars, Conversion *conversion) {
    TypeId id = conversion->type->id;
    conversion->keeps_order = integer_bits(leaf) <= readable_bits(conversion->type);
    conversion->is_date = id == TYPE_DATE || id == TYPE_TIMESTAMP_NTZ;
    conversion->rebase = conversion->is_date ? calendars->datetime : REBASE_CORRECTED;
    switch (id) {
    case TYPE_TINYINT: return load_int32_as_int8;
    case TYPE_SMALLINT: return load_int32_as_int16;
    case TYPE_INT:
    case TYPE_DATE:
    case TYPE_YEAR_MONTH: return load_same;
    case TYPE_BIGINT: return leaf->is_unsigned ? load_uint32_as_int64 : load_int32_as_int64;
    case TYPE_DOUBLE: return load_int32_as_double;
    case TYPE_TIMESTAMP_NTZ:
        conversion->factor = MICROS_PER_DAY;
        return leaf->logical == LOGICAL_DATE ? load_int32_as_int64 : NULL;
    default: return NULL;
    }
}

static LoadValues *choose_for_int64(const LeafType *leaf, const Calendars *calendars, Conversion *conversion) {
    TypeId id = conversion->type->id;
    conversion->keeps_order = !leaf->is_unsigned;
    if (id == TYPE_BIGINT || id == TYPE_DAY_TIME) {
        return load_same;
    }
    if ((id != TYPE_TIMESTAMP && id != TYPE_TIMESTAMP_NTZ) || leaf->logical != LOGICAL_TIMESTAMP ||
        (leaf->unit != TIME_UNIT_MILLIS && leaf->unit != TIME_UNIT_MICROS)) {
        return NULL;
    }
    conversion->factor = leaf->unit == TIME_UNIT_MILLIS ? MICROS_PER_MILLI : 1;
    conversion->rebase = id == TYPE_TIMESTAMP ? calendars->datetime : REBASE_CORRECTED;
    return load_same;
}

static LoadValues *choose_load(const LeafType *leaf, const Calendars *calendars, Conversion *conversion) {
    TypeId id = conversion->type->id;
    if (id == TYPE_DECIMAL) {
        return choose_for_decimal(leaf, conversion);
    }
    switch (leaf->physical) {
    case PHYSICAL_BOOLEAN: return id == TYPE_BOOLEAN ? load_same : NULL;
    case PHYSICAL_INT32: return choose_for_int32(leaf, calendars, conversion);
    case PHYSICAL_INT64: return choose_for_int64(leaf, calendars, conversion);
    case PHYSICAL_INT96:
        conversion->keeps_order = false;
        conversion->rebase = id == TYPE_TIMESTAMP ? calendars->int96 : REBASE_CORRECTED;
        return id == TYPE_TIMESTAMP || id == TYPE_TIMESTAMP_NTZ ? load_int96 : NULL;
    case PHYSICAL_FLOAT:
        if (id == TYPE_DOUBLE) {
            return load_float_as_double;
        }
        return id == TYPE_FLOAT ? load_same : NULL;
    case PHYSICAL_DOUBLE: return id == TYPE_DOUBLE ? load_same : NULL;
    case PHYSICAL_BYTE_ARRAY:
        conversion->keeps_order = leaf->logical == LOGICAL_NONE || leaf->logical == LOGICAL_STRING;
        return id == TYPE_STRING || id == TYPE_BINARY ? load_same : NULL;
    default:
        conversion->keeps_order = leaf->logical == LOGICAL_NONE;
        return id == TYPE_BINARY ? load_fixed_bytes : NULL;
    }
}

bool conversion_find(const LeafType *leaf, const Type *type, const Calendars *calendars, bool is_strict,
                     Conversion *conversion) {
    *conversion = (Conversion){.type = type,
                               .stored_width = file_schema_leaf_width(leaf),
                               .factor = 1,
                               .rebase_zone = calendars->zone,
                               .is_unsigned = leaf->is_unsigned,
                               .keeps_order = true};
    conversion->load = choose_load(leaf, calendars, conversion);
    bool is_integer = leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64;
    if (is_strict && is_integer && type->id != TYPE_DECIMAL) {
        conversion->checks_range = integer_bits(leaf) > readable_bits(type);
        if (leaf->logical == LOGICAL_DECIMAL && leaf->scale != 0) {
            return false;
        }
    }
    conversion->is_copy = conversion->load == load_same && conversion->factor == 1 &&
                          conversion->rebase == REBASE_CORRECTED && !conversion->checks_range;
    return conversion->load != NULL;
}

static Int128 stored_integer(const Conversion *conversion, const char *stored, size_t at) {
    if (conversion->stored_width == sizeof(int32_t)) {
        int32_t value;
        memcpy(&value, stored + at * sizeof(value), sizeof(value));
        return conversion->is_unsigned ? (Int128)(uint32_t)value : value;
    }
    int64_t value;
    memcpy(&value, stored + at * sizeof(value), sizeof(value));
    return conversion->is_unsigned ? (Int128)(uint64_t)value : value;
}

static bool check_range(const Conversion *conversion, const char *stored, Selection picks, Error *err) {
    Int128 limit = (Int128)1 << (readable_bits(conversion->type) - 1);
    for (size_t at = 0; at < picks.count; at++) {
        Int128 value = stored_integer(conversion, stored, selection_at(picks, at));
        if (value < -limit || value >= limit) {
            return error_set(err, ERR_STORED_INTEGER_WRAPS, param_type("type", conversion->type));
        }
    }
    return true;
}

static bool multiply(const Conversion *conversion, void *values, size_t count, Error *err) {
    bool overflowed = false;
    if (conversion->type->storage == STORAGE_INT128) {
        for (Int128 *value = values; value < (Int128 *)values + count; value++) {
            *value = (Int128)((UInt128)*value * (UInt128)conversion->factor);
        }
    } else {
        int64_t factor = (int64_t)conversion->factor;
        for (int64_t *value = values; value < (int64_t *)values + count; value++) {
            overflowed |= __builtin_mul_overflow(*value, factor, value);
        }
    }
    return !overflowed || error_set(err, ERR_STORED_VALUE_OVERFLOW, param_type("type", conversion->type));
}

static bool rebase(const Conversion *conversion, void *values, size_t count, Error *err) {
    Rebase calendar = {.mode = conversion->rebase, .zone = conversion->rebase_zone};
    TypeId id = conversion->is_date ? TYPE_DATE : TYPE_TIMESTAMP;
    bool is_narrow = conversion->type->storage == STORAGE_INT32;
    for (size_t at = 0; at < count; at++) {
        int64_t value = is_narrow ? ((int32_t *)values)[at] : ((int64_t *)values)[at];
        if (LIKELY(!rebase_is_ancient(id, value))) {
            continue;
        }
        if (!rebase_read(&calendar, id, &value, err)) {
            return false;
        }
        if (is_narrow) {
            ((int32_t *)values)[at] = (int32_t)value;
        } else {
            ((int64_t *)values)[at] = value;
        }
    }
    return true;
}

bool conversion_apply(const Conversion *conversion, const void *stored, Selection picks, void *out, Error *err) {
    if (conversion->checks_range && !check_range(conversion, stored, picks, err)) {
        return false;
    }
    conversion->load(conversion, stored, picks, out);
    /* Dates are rebased as days, and instants as microseconds. */
    bool rebases = conversion->rebase != REBASE_CORRECTED;
    return (!rebases || !conversion->is_date || rebase(conversion, out, picks.count, err)) &&
           (conversion->factor == 1 || multiply(conversion, out, picks.count, err)) &&
           (!rebases || conversion->is_date || rebase(conversion, out, picks.count, err));
}

bool conversion_may_fail(const Conversion *conversion) {
    bool may_overflow = conversion->factor != 1 && conversion->type->id != TYPE_DECIMAL;
    return conversion->checks_range || may_overflow || conversion->rebase == REBASE_EXCEPTION;
}

bool conversion_cuts_nanoseconds(const Conversion *conversion, const void *stored, Selection picks) {
    for (size_t at = 0; conversion->load == load_int96 && at < picks.count; at++) {
        int64_t nanos;
        memcpy(&nanos, (const char *)stored + (size_t)selection_at(picks, at) * INT96_SIZE, sizeof(nanos));
        if (nanos % NANOS_PER_MICRO != 0) {
            return true;
        }
    }
    return false;
}
