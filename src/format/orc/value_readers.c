/* Decodes the values of each ORC type that is not nested. */
#include "format/orc/column_reader.h"

#include "base/os/simd.h"
#include "value/datetime/calendar.h"
#include "value/number/decimal.h"

enum { WIDE_VARINT_SIZE = 19 };

static int64_t *next_integers(IntegerDecoder *decoder, Arena *scratch, uint32_t count, Error *err) {
    int64_t *values = arena_allocate(scratch, (count + ORC_LONGEST_RUN) * sizeof(*values));
    return orc_read_integers(decoder, values, count, err) ? values : NULL;
}

static Vector *vector_over(Arena *scratch, const Type *type, void *values, uint32_t count) {
    return values ? arena_copy(scratch, &(Vector){.type = type, .count = count, .values = values}, sizeof(Vector))
                  : NULL;
}

static const Vector *read_bytes(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    uint8_t *values = arena_allocate(scratch, count + ORC_LONGEST_RUN);
    bool ok =
        (reader->stored->kind == ORC_BOOLEAN ? orc_read_booleans : orc_read_bytes)(reader->bytes, values, count, err);
    return ok ? vector_over(scratch, reader->stored_type, values, count) : NULL;
}

/* Returns the bits that are set in any of the wide values. */
static ALWAYS_INLINE uint64_t narrow_body(const int64_t *restrict wide, uint32_t *restrict out, size_t count,
                                          uint32_t *highest) {
    uint64_t bits = 0;
    uint32_t most = 0;
    for (size_t at = 0; at < count; at++) {
        out[at] = (uint32_t)wide[at];
        bits |= (uint64_t)wide[at];
        most = MAX(most, (uint32_t)wide[at]);
    }
    *highest = most;
    return bits;
}
SIMD_FUNCTION(uint64_t, narrow, (const int64_t *wide, uint32_t *out, size_t count, uint32_t *highest),
              (wide, out, count, highest))

static const Vector *read_integers(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    int64_t *wide = next_integers(reader->integers, scratch, count, err);
    if (!wide || reader->stored_type->storage == STORAGE_INT64) {
        return vector_over(scratch, reader->stored_type, wide, count);
    }
    Vector *values = vector_new(scratch, reader->stored_type, count);
    if (values->type->storage == STORAGE_INT16) {
        for (size_t at = 0; at < count; at++) {
            ((int16_t *)values->values)[at] = (int16_t)wide[at];
        }
        return values;
    }
    narrow(wide, values->values, count, &(uint32_t){0});
    int32_t *days = values->values;
    for (size_t at = 0; reader->stored->kind == ORC_DATE && reader->context->tail->is_julian && at < count; at++) {
        if (UNLIKELY(days[at] < CALENDAR_GREGORIAN_START_DAY)) {
            days[at] = calendar_julian_to_gregorian_days(days[at]);
        }
    }
    return values;
}

static const Vector *read_reals(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    size_t size = (size_t)count * reader->stored_type->width;
    const char *stored = orc_stream_take(reader->data, size, err);
    return stored ? vector_over(scratch, reader->stored_type, arena_copy(scratch, stored, size), count) : NULL;
}

/* ---- Strings ---- */

static bool take_strings(const ColumnReader *reader, OrcStream *data, const int64_t *sizes, uint32_t count,
                         StringView *views, Error *err) {
    uint64_t total = 0, bits = 0;
    for (size_t at = 0; at < count; at++) {
        total += (uint64_t)sizes[at];
        bits |= (uint64_t)sizes[at];
    }
    if (bits > VIEW_MAX_SIZE) {
        return orc_stream_corrupt(data, "a string is too long", err);
    }
    const char *next = orc_stream_take(data, total, err);
    for (size_t at = 0; next && at < count; next += sizes[at++]) {
        uint32_t size = (uint32_t)sizes[at];
        while (reader->stored->kind == ORC_CHAR && size > 0 && next[size - 1] == ' ') {
            size--;
        }
        views[at] = view_make_padded(next, size);
    }
    return next;
}

static const Vector *read_strings(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    const int64_t *sizes = next_integers(reader->integers, scratch, count, err);
    Vector *strings = vector_new_uninitialised(scratch, reader->stored_type, count);
    return sizes && take_strings(reader, reader->data, sizes, count, strings->values, err) ? strings : NULL;
}

static bool load_dictionary(ColumnReader *reader, Error *err) {
    Arena *arena = reader->context->arena;
    uint64_t count = reader->context->columns[reader->stored->column].dictionary_size;
    IntegerDecoder *sizes = column_reader_integers(reader, ORC_LENGTH, false);
    if (!orc_stream_want(reader->data, SIZE_MAX, err)) {
        return false;
    }
    /* Its entries differ, so at most one is empty. */
    if (count > MIN(reader->data->bytes.size + 1, INT32_MAX)) {
        return orc_stream_corrupt(reader->data, "the dictionary is malformed", err);
    }
    StringView *views = arena_try(arena, count + 1, sizeof(*views), err);
    for (uint32_t first = 0; views && first < count; first += BATCH_ROWS) {
        int64_t piece[BATCH_ROWS + ORC_LONGEST_RUN];
        uint32_t size = (uint32_t)MIN(count - first, BATCH_ROWS);
        if (!orc_read_integers(sizes, piece, size, err) ||
            !take_strings(reader, reader->data, piece, size, views + first, err)) {
            return false;
        }
    }
    reader->dictionary = vector_over(arena, reader->stored_type, views, (uint32_t)count);
    reader->dictionary_id = vector_new_dictionary_id();
    return views;
}

static const Vector *read_coded_strings(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    const int64_t *wide = next_integers(reader->integers, scratch, count, err);
    if (!wide || (!reader->dictionary && !load_dictionary(reader, err))) {
        return NULL;
    }
    uint32_t *indexes = arena_allocate(scratch, count * sizeof(*indexes)), highest;
    if (narrow(wide, indexes, count, &highest) > UINT32_MAX || highest >= reader->dictionary->count) {
        orc_stream_corrupt(reader->data, "a dictionary index is out of range", err);
        return NULL;
    }
    Vector coded = {.type = reader->stored_type,
                    .form = VECTOR_DICTIONARY,
                    .count = count,
                    .dictionary = reader->dictionary,
                    .indexes = indexes,
                    .dictionary_id = reader->dictionary_id};
    return arena_copy(scratch, &coded, sizeof(coded));
}

/* ---- Decimals: each is a varint of any length, with a scale of its own ---- */

static Int128 wide_varint(ByteReader *in) {
    UInt128 value = 0;
    for (unsigned shift = 0; shift < 128 && in->next < in->end; shift += 7) {
        uint8_t byte = (uint8_t)*in->next++;
        value |= (UInt128)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return (Int128)(value >> 1 ^ -(value & 1));
        }
    }
    in->failed = true;
    return 0;
}

/* Reads numbers of up to eight bytes without a branch on their size, and returns how many there were in a row. */
static ALWAYS_INLINE size_t short_varints_body(ByteReader *in, int64_t *out, size_t count) {
    const char *next = in->next;
    size_t at = 0;
    for (; at < count; at++) {
        uint64_t word;
        memcpy(&word, next, sizeof(word));
        uint64_t ends = ~word & 0x8080808080808080U;
        size_t size = ends ? (size_t)__builtin_ctzll(ends) / 8 + 1 : SIZE_MAX;
        if (UNLIKELY(size > (size_t)(in->end - next))) {
            break;
        }
        out[at] = (int64_t)(word & (ends ^ (ends - 1)));
        next += size;
    }
    in->next = next;
    for (size_t done = 0; done < at; done++) {
        uint64_t word = (uint64_t)out[done];
        word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
        word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
        out[done] = zigzag_decode((word & 0x0fffffffU) | (word & 0x0fffffff00000000U) >> 4);
    }
    return at;
}
SIMD_FUNCTION(size_t, short_varints, (ByteReader * in, int64_t *out, size_t count), (in, out, count))

static ALWAYS_INLINE bool all_fit_body(const int64_t *values, const int64_t *scales, size_t count, const Type *type) {
    int64_t limit = decimal_powers_64[MIN(type->precision, DECIMAL_MAX_PRECISION_64)], scale = type->scale, misfits = 0;
    for (size_t at = 0; at < count; at++) {
        misfits |= (scales[at] ^ scale) | ((limit - 1 - values[at]) | (limit - 1 + values[at])) >> 63;
    }
    return !misfits;
}
SIMD_FUNCTION(bool, all_fit, (const int64_t *values, const int64_t *scales, size_t count, const Type *type),
              (values, scales, count, type))

/* Writers drop trailing zeroes, so the scale may be lower than the type's, or negative. */
static bool fit_decimal(Int128 value, int64_t scale, const Type *type, Int128 *result) {
    *result = 0;
    if (value == 0 || scale > DECIMAL_MAX_PRECISION || scale < type->scale - DECIMAL_MAX_PRECISION ||
        !decimal_fits(value, DECIMAL_MAX_PRECISION)) {
        return value == 0;
    }
    if (scale > type->scale) {
        return decimal_rescale((Decimal){.unscaled = value, .scale = (int)scale}, type, result);
    }
    int added = (int)(type->scale - scale);
    bool fits = added <= type->precision && decimal_fits(value, type->precision - added);
    *result = fits ? value * decimal_powers[added] : 0;
    return fits;
}

static const Vector *read_decimals(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    const Type *type = reader->stored_type;
    const int64_t *scales = next_integers(reader->integers, scratch, count, err);
    if (!scales || !orc_stream_want(reader->data, (size_t)count * WIDE_VARINT_SIZE, err)) {
        return NULL;
    }
    ByteReader *in = &reader->data->in;
    int64_t *shorts = arena_allocate(scratch, count * sizeof(*shorts));
    size_t short_count = short_varints(in, shorts, count);
    if (short_count == count && type->storage == STORAGE_INT64 && all_fit(shorts, scales, count, type)) {
        return vector_over(scratch, type, shorts, count);
    }
    Vector *decimals = vector_new(scratch, type, count);
    for (size_t at = 0; at < count; at++) {
        Int128 value;
        if (!fit_decimal(at < short_count ? shorts[at] : wide_varint(in), scales[at], type, &value)) {
            vector_set_null(scratch, decimals, at);
        }
        decimal_store(decimals->values, at, type->width, value);
    }
    return !in->failed || orc_stream_corrupt(reader->data, "a decimal is malformed or cut short", err) ? decimals
                                                                                                       : NULL;
}

/* ---- Timestamps: seconds since the writer's clock showed 2015, and nanoseconds without their trailing zeroes ---- */

static const Vector *read_timestamps(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err) {
    static const uint64_t dropped_zeroes[8] = {1, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    int64_t *values = next_integers(reader->integers, scratch, count, err);
    const int64_t *fractions = values ? next_integers(reader->nanos, scratch, count, err) : NULL;
    if (!fractions) {
        return NULL;
    }
    int64_t epoch = zone_to_instant(reader->writer_zone, ORC_EPOCH_DAY * MICROS_PER_DAY) / MICROS_PER_SECOND;
    bool is_julian = reader->context->tail->is_julian;
    bool refuses_nanoseconds = reader->context->format.refuses_nanoseconds;
    for (size_t at = 0; at < count; at++) {
        int64_t nanos = (int64_t)((uint64_t)(fractions[at] >> 3) * dropped_zeroes[fractions[at] & 7]);
        if (refuses_nanoseconds && nanos % ORC_NANOS_PER_MICRO != 0) {
            error_set(err, ERR_STORED_NANOSECONDS);
            return NULL;
        }
        int64_t seconds = (int64_t)((uint64_t)values[at] + (uint64_t)epoch);
        /* Writers round the seconds toward zero if there is a whole millisecond beside them. */
        uint64_t whole = (uint64_t)seconds - (seconds < 0 && nanos >= ORC_NANOS_PER_MILLI);
        int64_t micros = (int64_t)(whole * MICROS_PER_SECOND + (uint64_t)floor_divide(nanos, ORC_NANOS_PER_MICRO));
        micros = is_julian ? zone_julian_to_gregorian(reader->writer_zone, micros) : micros;
        values[at] = reader->writer_zone == reader->reader_zone
                         ? micros
                         : zone_to_instant(reader->reader_zone, zone_to_local(reader->writer_zone, micros));
    }
    return vector_over(scratch, reader->stored_type, values, count);
}

/* As in Spark, a stored wall time is read on the machine's clock, whatever the session's zone is. */
static bool open_timestamps(ColumnReader *reader, Error *err) {
    Str name = reader->context->writer_zone;
    bool is_instant = reader->stored->kind == ORC_INSTANT;
    bool wants_wall_time = !is_instant && reader->type->id == TYPE_TIMESTAMP_NTZ;
    reader->reader_zone = is_instant || wants_wall_time ? zone_utc() : zone_system();
    if (is_instant) {
        reader->writer_zone = zone_utc();
    } else {
        reader->writer_zone = name.size ? zone_lookup(name) : zone_system();
    }
    if (!reader->writer_zone) {
        return error_corrupt(err, reader->context->source.file, "it was written in the unknown time zone %.*s",
                             STR_ARG(name));
    }
    if (zone_is_fixed(reader->writer_zone) && zone_is_fixed(reader->reader_zone) &&
        zone_offset(reader->writer_zone, 0) == zone_offset(reader->reader_zone, 0)) {
        reader->writer_zone = reader->reader_zone;
    }
    reader->stored_type = wants_wall_time ? reader->type : reader->stored_type;
    reader->integers = column_reader_integers(reader, ORC_DATA, true);
    reader->nanos = column_reader_integers(reader, ORC_SECONDARY, false);
    reader->read_values = read_timestamps;
    return true;
}

static bool is_integer_decimal(const ColumnReader *reader) {
    return reader->stored->kind == ORC_DECIMAL && reader->context->tail->has_integer_decimals &&
           reader->stored_type->precision <= DECIMAL_MAX_PRECISION_64;
}

bool value_reader_open(ColumnReader *reader, Error *err) {
    Arena *arena = reader->context->arena;
    uint64_t encoding = reader->context->columns[reader->stored->column].encoding;
    bool is_coded = encoding == ORC_DICTIONARY || encoding == ORC_DICTIONARY_V2;
    Storage storage = reader->stored_type->storage;
    reader->data = ARENA_NEW(arena, OrcStream);
    column_reader_stream(reader, is_coded ? ORC_DICTIONARY_DATA : ORC_DATA, reader->data);
    if (encoding > ORC_DICTIONARY_V2 || (is_coded && storage != STORAGE_STRING)) {
        return orc_stream_corrupt(reader->data, "the encoding is unknown", err);
    }
    if (reader->stored_type->id == TYPE_TIMESTAMP) {
        return open_timestamps(reader, err);
    }
    if (storage == STORAGE_INT8) {
        reader->bytes = ARENA_NEW(arena, ByteDecoder);
        column_reader_stream(reader, ORC_DATA, &reader->bytes->stream);
        reader->read_values = read_bytes;
    } else if (storage == STORAGE_STRING) {
        reader->integers = column_reader_integers(reader, is_coded ? ORC_DATA : ORC_LENGTH, false);
        reader->read_values = is_coded ? read_coded_strings : read_strings;
    } else if (type_is_floating(reader->stored_type)) {
        reader->read_values = read_reals;
    } else if (is_integer_decimal(reader)) {
        reader->integers = column_reader_integers(reader, ORC_DATA, true);
        reader->integers->is_version_2 = true;
        reader->read_values = read_integers;
    } else {
        bool is_decimal = reader->stored->kind == ORC_DECIMAL;
        reader->integers = column_reader_integers(reader, is_decimal ? ORC_SECONDARY : ORC_DATA, true);
        reader->read_values = is_decimal ? read_decimals : read_integers;
    }
    return true;
}
