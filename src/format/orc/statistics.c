/* The bounds and NULL counts of a stripe, where its writer is known to have got them right. */
#include "base/text/protobuf.h"
#include "format/orc/reader.h"
#include "value/datetime/calendar.h"
#include "value/number/decimal.h"
#include "vector/compare.h"

#include <math.h>

/* The versions of the Java writer that mended the bounds of strings, of timestamps and of short decimals. */
enum { SOUND_STRINGS = 1, SOUND_TIMESTAMPS = 6, SOUND_DECIMALS = 7 };

typedef enum StatisticsField {
    FIELD_VALUE_COUNT = 1,
    FIELD_INTEGERS,
    FIELD_DOUBLES,
    FIELD_STRINGS,
    FIELD_DECIMALS = 6,
    FIELD_DATES,
    FIELD_BINARY,
    FIELD_TIMESTAMPS,
    FIELD_HAS_NULL,
    FIELD_COUNT
} StatisticsField;

/* The last field of each number below `count`. One that is missing has the number 0. */
static bool index_fields(Str message, ProtoField *fields, size_t count) {
    memset(fields, 0, count * sizeof(*fields));
    ByteReader in = bytes_reader(message);
    for (ProtoField field; protobuf_next(&in, &field);) {
        fields[field.number < count ? field.number : 0] = field;
    }
    return !in.failed;
}

static StatisticsField bounds_field(const OrcTail *tail, OrcKind kind) {
    uint64_t version = tail->writer == ORC_WRITER_JAVA ? tail->writer_version : UINT64_MAX;
    switch (kind) {
    case ORC_BYTE:
    case ORC_SHORT:
    case ORC_INT:
    case ORC_LONG: return FIELD_INTEGERS;
    case ORC_FLOAT:
    case ORC_DOUBLE: return FIELD_DOUBLES;
    case ORC_DATE: return FIELD_DATES;
    case ORC_STRING:
    case ORC_VARCHAR: return version >= SOUND_STRINGS ? FIELD_STRINGS : FIELD_COUNT;
    case ORC_DECIMAL: return version >= SOUND_DECIMALS ? FIELD_DECIMALS : FIELD_COUNT;
    case ORC_TIMESTAMP:
    case ORC_INSTANT: return version >= SOUND_TIMESTAMPS ? FIELD_TIMESTAMPS : FIELD_COUNT;
    default: return FIELD_COUNT;
    }
}

static const Vector *integer_bound(Arena *arena, const Type *type, Int128 value) {
    Int128 limit = (Int128)1 << (8 * type->width - 1);
    return value >= -limit && value < limit ? value_integer(arena, type, value) : NULL;
}

/* The Java writer puts U+FFFD in place of bytes that are not UTF-8. */
static bool is_exact_text(Str bound) { return bound.data && str_find(bound, STR("\xef\xbf\xbd")) == SIZE_MAX; }

static const Vector *decode_bound(Arena *arena, StatisticsField kind, ProtoField stored, const Type *type, int side) {
    int64_t integer = zigzag_decode(stored.value);
    double real;
    memcpy(&real, &stored.value, sizeof(real));
    Int128 unscaled;
    switch (stored.number ? kind : FIELD_COUNT) {
    case FIELD_INTEGERS: return integer_bound(arena, type, integer);
    case FIELD_DATES: return integer >= CALENDAR_GREGORIAN_START_DAY ? integer_bound(arena, type, integer) : NULL;
    case FIELD_DOUBLES: return isnan(real) ? NULL : value_double(arena, type, real);
    case FIELD_STRINGS: return is_exact_text(stored.bytes) ? value_str(arena, type, stored.bytes) : NULL;
    case FIELD_DECIMALS:
        return decimal_parse(stored.bytes, type, &unscaled) == DECIMAL_PARSED ? value_integer(arena, type, unscaled)
                                                                              : NULL;
    case FIELD_TIMESTAMPS:
        /* These are milliseconds on a wall clock, which is less than a day from the instant in any zone. */
        return integer / (MICROS_PER_DAY / MICROS_PER_MILLI) > CALENDAR_GREGORIAN_START_DAY
                   ? integer_bound(arena, type, (Int128)integer * MICROS_PER_MILLI + (Int128)side * MICROS_PER_DAY)
                   : NULL;
    default: return NULL;
    }
}

static void add_bounds(Arena *arena, StatisticsField kind, Str message, const Type *type,
                       ColumnStatistics *statistics) {
    ProtoField fields[5];
    size_t first = kind == FIELD_TIMESTAMPS ? 3 : 1;
    if (!index_fields(message, fields, COUNT_OF(fields))) {
        return;
    }
    const Vector *minimum = decode_bound(arena, kind, fields[first], type, -1);
    const Vector *maximum = decode_bound(arena, kind, fields[first + 1], type, 1);
    if (minimum && maximum && vector_compare_rows(minimum, 0, maximum, 0) <= 0) {
        statistics->minimum = minimum;
        /* Writers leave NaN out, and it is above every number. */
        statistics->maximum = kind == FIELD_DOUBLES ? NULL : maximum;
    }
}

/* The Java writer gathers a stripe's statistics only along with its row index. With no index, they claim that there is
 * no value and no NULL. So they are believed only where the count and the flag agree. */
static bool counts_agree(ProtoField values, ProtoField has_null, uint64_t rows) {
    if (!values.number || values.value > rows) {
        return false;
    }
    if (!has_null.number) { /* older than the flag */
        return values.value > 0;
    }
    return (has_null.value != 0) == (values.value < rows);
}

ColumnStatistics orc_statistics(Arena *arena, const FormatContext *context, const FileSummary *summary, size_t split,
                                const Type *schema, size_t column) {
    const OrcTail *tail = (const OrcTail *)summary;
    const OrcStripe *stripe = &tail->stripes.items[split];
    const Field *field = &schema->fields.items[column];
    ColumnStatistics statistics = {.null_count = -1, .distinct_count = -1};
    bool ambiguous;
    const OrcType *stored = orc_find_field(tail->types, field->name, column, context, &ambiguous);
    if (!stored) {
        return (ColumnStatistics){.null_count = (int64_t)stripe->rows};
    }
    Error ignored;
    const Type *type = orc_sql_type(arena, stored, &ignored);
    ProtoField fields[FIELD_COUNT + 1];
    if (ambiguous || !type || type_is_nested(type) || !type_equal(type, field->type) ||
        stored->column >= stripe->statistics.count ||
        !index_fields(stripe->statistics.items[stored->column], fields, COUNT_OF(fields)) ||
        !counts_agree(fields[FIELD_VALUE_COUNT], fields[FIELD_HAS_NULL], stripe->rows)) {
        return statistics;
    }
    /* A decimal that does not fit its type is read as NULL, and only Hive 0.11 wrote those. */
    bool is_exact = stored->kind != ORC_DECIMAL || stored->precision > 0;
    if (is_exact) {
        statistics.null_count = (int64_t)(stripe->rows - fields[FIELD_VALUE_COUNT].value);
    }
    StatisticsField kind = bounds_field(tail, stored->kind);
    if (kind != FIELD_COUNT) {
        add_bounds(arena, kind, fields[kind].bytes, type, &statistics);
    }
    return statistics;
}

OrcAmounts orc_amounts(const OrcStripe *stripe, uint32_t column) {
    enum { BINARY_SUM = 1, STRING_SUM = 3 };
    ProtoField fields[FIELD_COUNT], details[STRING_SUM + 1];
    if (column >= stripe->statistics.count || !index_fields(stripe->statistics.items[column], fields, FIELD_COUNT)) {
        return (OrcAmounts){0};
    }
    OrcAmounts amounts = {.values = fields[FIELD_VALUE_COUNT].value};
    bool is_binary = fields[FIELD_BINARY].number;
    Str message = fields[is_binary ? FIELD_BINARY : FIELD_STRINGS].bytes;
    if (message.data && index_fields(message, details, COUNT_OF(details))) {
        amounts.bytes = (uint64_t)MAX(zigzag_decode(details[is_binary ? BINARY_SUM : STRING_SUM].value), 0);
    }
    return amounts;
}
