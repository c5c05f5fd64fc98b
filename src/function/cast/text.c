/* text.c: casts to and from strings and binary. */
#include "function/cast/kernels.h"
#include "function/cast/short_numbers.h"
#include "function/datetime/temporal_lanes.h"
#include "function/lanes/decimal_lanes.h"
#include "function/lanes/texts.h"
#include "value/datetime/date_text.h"
#include "value/datetime/date_words.h"
#include "value/datetime/interval_text.h"
#include "value/number/number_text.h"

static ALWAYS_INLINE size_t write_integer(const Vector *in, size_t row, char *text) {
    return number_write_integer(text, ((const int64_t *)in->values)[row]);
}

static bool integer_to_string(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    Vector longs = {.count = out->count, .values = (void *)lanes_integers(call, args[0])};
    return texts_write(call, &longs, out, write_integer);
}

static ALWAYS_INLINE size_t write_decimal(const Vector *in, size_t row, char *text) {
    return number_write_decimal(text, decimal_load(in->values, row, in->type->width), in->type->scale);
}

static bool decimal_to_string(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    return texts_write(call, args[0], out, write_decimal);
}

static ALWAYS_INLINE size_t write_floating(const Vector *in, size_t row, char *text) {
    return in->type->id == TYPE_FLOAT ? number_write_float(text, ((const float *)in->values)[row])
                                      : number_write_double(text, ((const double *)in->values)[row]);
}

static bool floating_to_string(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    return texts_write(call, args[0], out, write_floating);
}

static bool boolean_to_string(UNUSED Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    const StringView words[] = {view_make(STR("false")), view_make(STR("true"))};
    const uint8_t *truths = args[0]->values;
    for (size_t row = 0; row < out->count; row++) {
        ((StringView *)out->values)[row] = words[truths[row]];
    }
    return true;
}

static inline bool date_to_string_row(Row *row) {
    date_format(row_start_text(row), ROW_ARGUMENT(int32_t, row, 0));
    return row_return_text(row);
}

static ALWAYS_INLINE bool date_to_string_lanes(UNUSED Call *call, const Vector *const *args, Vector *out) {
    const int32_t *days = args[0]->values;
    uint64_t *restrict words = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        DateWords text = date_words_of(days[row]);
        uint64_t rest = text.head >> 32 | text.tail << 32;
        words[2 * row] = DATE_TEXT_SIZE | text.head << 32;
        words[2 * row + 1] = date_has_four_digits(days[row]) ? rest : (uint64_t)DEFERRED_64;
    }
    return true;
}
LANE_KERNEL(date_to_string)

static inline bool timestamp_to_string_row(Row *row) {
    timestamp_format_in(row_start_text(row), temporal_zone(row->call, row->args[0]->type),
                        ROW_ARGUMENT(int64_t, row, 0));
    return row_return_text(row);
}

static ALWAYS_INLINE bool timestamp_to_string_lanes(Call *call, const Vector *const *args, Vector *out) {
    const int64_t *locals = temporal_locals(call, temporal_zone(call, args[0]->type), args[0]);
    size_t count = out->count;
    char *restrict texts = arena_allocate(call->scratch, count * TIMESTAMP_TEXT_ROOM);
    uint64_t *restrict words = out->values;
    for (size_t row = 0; row < count; row++) {
        LaneTime time = calendar_split(locals[row]);
        TimestampWords text = timestamp_words_of(time);
#pragma GCC unroll 4
        for (size_t at = 0; at < COUNT_OF(text.words); at++) {
            ((uint64_t *)texts)[row * COUNT_OF(text.words) + at] = text.words[at];
        }
        uint64_t pointer = (uintptr_t)texts + row * TIMESTAMP_TEXT_ROOM;
        words[2 * row] = text.size | text.words[0] << 32;
        words[2 * row + 1] = date_has_four_digits(time.days) ? pointer : (uint64_t)DEFERRED_64;
    }
    return true;
}
LANE_KERNEL(timestamp_to_string)

static bool any_to_string(Call *call, const Vector *const *args, Vector *out, Error *err) {
    TextStyle style = cast_mode(call) == CAST_LEGACY ? TEXT_LEGACY_CAST : TEXT_CAST;
    Buffer text = {.arena = call->scratch};
    for (size_t row = 0; row < out->count; row++) {
        if (!vector_is_valid(out, row)) {
            continue;
        }
        text.size = 0;
        if (semantics_has(call->semantics, WITH_BRACKETS_IN_CASTS)) {
            value_format_with_old_brackets(&text, args[0], row, style, call->semantics.zone);
        } else {
            value_format(&text, args[0], row, style, call->semantics.zone);
        }
        if (text.size > VIEW_MAX_SIZE) {
            return error_limit(err, "The size of a string", VIEW_MAX_SIZE);
        }
        vector_set_str(call->scratch, out, row, (Str){.data = text.data, .size = text.size});
        if (text.size > VIEW_INLINE_SIZE && !arena_check(call->scratch, err)) {
            return false;
        }
    }
    return true;
}

static inline bool integer_to_binary_row(Row *row) {
    uint64_t big_endian = __builtin_bswap64((uint64_t)row_integer(row, 0));
    size_t width = row->args[0]->type->width;
    return row_return_str(row, (Str){.data = (const char *)&big_endian + sizeof(big_endian) - width, .size = width});
}
ROW_KERNEL(integer_to_binary)

static inline bool string_to_integer_row(Row *row) {
    CastMode mode = cast_mode(row->call);
    int64_t value;
    bool parsed = mode == CAST_LEGACY ? number_parse_truncated(row_str(row, 0), &value)
                                      : number_parse_integer(row_str(row, 0), &value);
    return parsed && row_result_holds(row, value) ? row_return_integer(row, value)
                                                  : cast_malformed(row, cast_mode_raises(mode));
}

static ALWAYS_INLINE int64_t integer_of(const StringView *text) {
    ShortNumber number = short_number_read(text, false);
    int64_t value;
    if (UNLIKELY(!number.is_read)) {
        return number_parse_integer(view_str(text), &value) ? value : DEFERRED_64;
    }
    return (int64_t)(number.digits ^ -(uint64_t)number.negative) + number.negative;
}

static ALWAYS_INLINE bool string_to_integer_lanes(Call *call, const Vector *const *args, Vector *out) {
    const StringView *texts = args[0]->values;
    Vector results = lanes_integer_results(call, out);
    EACH_LANE(int64_t, &results, integer_of(&texts[at]));
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL(string_to_integer)

static inline bool string_to_decimal_row(Row *row) {
    bool raises = cast_mode_raises(cast_mode(row->call));
    Int128 unscaled;
    DecimalParse outcome = decimal_parse(row_str(row, 0), row->out->type, &unscaled);
    if (outcome == DECIMAL_MALFORMED) {
        outcome = decimal_parse(utf8_with_ascii_digits(row->call->scratch, row_str(row, 0)), row->out->type, &unscaled);
    }
    switch (outcome) {
    case DECIMAL_PARSED: return row_return_integer(row, unscaled);
    case DECIMAL_MALFORMED: return cast_malformed(row, raises);
    case DECIMAL_OVERFLOW: return cast_out_of_decimal_range(row, raises);
    case DECIMAL_TOO_MANY_DIGITS: break;
    }
    return raises ? error_set(row->err, ERR_NUMERIC_OUT_OF_SUPPORTED_RANGE, param_str("value", row_str(row, 0)))
                  : row_return_null(row);
}

static ALWAYS_INLINE bool string_to_decimal_lanes(UNUSED Call *call, const Vector *const *args, Vector *out) {
    const StringView *texts = args[0]->values;
    void *results = out->values;
    size_t width = out->type->width;
    int scale = out->type->scale, whole_digits = out->type->precision - scale;
    for (size_t row = 0, count = out->count; row < count; row++) {
        ShortNumber number = short_number_read(&texts[row], true);
        int places = (int)number.places, shift = scale - places;
        UInt128 size = number.digits * (UInt128)decimal_powers[MAX(shift, 0)];
        bool fits = number.digits < (uint64_t)decimal_powers_64[MIN(whole_digits + places, DECIMAL_MAX_PRECISION_64)];
        if (shift < 0) {
            uint64_t unit = (uint64_t)decimal_powers_64[-shift];
            size = (number.digits + unit / 2) / unit;
            fits = size < (UInt128)decimal_powers[whole_digits + scale];
        }
        decimal_store_if(results, row, width, wide_with_sign(size, -number.negative), number.is_read & fits);
    }
    return true;
}
LANE_KERNEL(string_to_decimal)

static inline bool string_to_interval_row(Row *row) {
    int64_t value;
    if (interval_parse(row_str(row, 0), row->out->type, &value, row->err)) {
        return row_return_integer(row, value);
    }
    return cast_mode(row->call) == CAST_TRY && row_return_null(row);
}
ROW_KERNEL(string_to_interval)

/* Malformed text gives NULL in every mode. */
static inline bool string_to_calendar_row(Row *row) {
    IntervalParts parts;
    if (!interval_parse_units(row_str(row, 0), &parts, row->err)) {
        return row_return_null(row);
    }
    ((CalendarInterval *)row->out->values)[row->at] =
        (CalendarInterval){.micros = parts.micros, .days = parts.days, .months = parts.months};
    return true;
}
ROW_KERNEL(string_to_calendar)

static inline bool string_to_any_row(Row *row) {
    return value_parse(row->call->scratch, row_str(row, 0), row->call->semantics.zone, row->out, row->at) ||
           cast_malformed(row, cast_mode_raises(cast_mode(row->call)));
}

static ALWAYS_INLINE double double_of(const StringView *text) {
    ShortNumber number = short_number_read(text, true);
    double value;
    if (UNLIKELY(!number.is_read || number.digits >> 53)) {
        return number_parse_double(view_str(text), &value) ? value : DEFERRED_DOUBLE;
    }
    /* Both operands are exact, so there is one rounding. */
    value = (double)(int64_t)number.digits / (double)decimal_powers_64[number.places];
    return lane_from_bits(lane_bits(value) | (uint64_t)number.negative << 63);
}

static ALWAYS_INLINE int8_t boolean_of(const StringView *text) {
    const StringView yes = view_make(STR("true")), no = view_make(STR("false"));
    bool is_true = text->words[0] == yes.words[0];
    bool is_false = (text->words[0] == no.words[0]) & (text->words[1] == no.words[1]);
    return (int8_t)(is_true | is_false ? is_true : INT8_MIN);
}

static ALWAYS_INLINE int32_t date_of(const StringView *view) {
    Str text = view_str(view);
    bool may_fit =
        text.size == DATE_TEXT_SIZE ||
        (text.size > DATE_TEXT_SIZE && (text.data[DATE_TEXT_SIZE] == ' ' || text.data[DATE_TEXT_SIZE] == 'T'));
    return may_fit ? date_words_read(text.data) : DEFERRED_32;
}

static ALWAYS_INLINE int64_t local_of(const StringView *text) {
    int64_t local = 0;
    size_t size = timestamp_words_read(view_str(text), &local);
    return size && size == text->size ? local : DEFERRED_64;
}

static ALWAYS_INLINE bool string_to_any_lanes(Call *call, const Vector *const *args, Vector *out) {
    const StringView *texts = args[0]->values;
    switch (out->type->id) {
    case TYPE_BOOLEAN: EACH_LANE(int8_t, out, boolean_of(&texts[at])); return true;
    case TYPE_FLOAT: EACH_LANE(float, out, lane_to_float(double_of(&texts[at]))); return true;
    case TYPE_DOUBLE: EACH_LANE(double, out, double_of(&texts[at])); return true;
    case TYPE_DATE: EACH_LANE(int32_t, out, date_of(&texts[at])); return true;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        EACH_LANE(int64_t, out, local_of(&texts[at]));
        return temporal_to_instants(temporal_zone(call, out->type), out);
    default: return false;
    }
}
LANE_KERNEL(string_to_any)

/* A legacy cast gives an exponent to a decimal whose first digit comes after this many places. */
enum { MOST_PLAIN_PLACES = 6 };

static bool decimal_to_any_style(Call *call, const Vector *const *args, Vector *out, Error *err) {
    bool is_plain = cast_mode(call) != CAST_LEGACY || args[0]->type->scale <= MOST_PLAIN_PLACES;
    return (is_plain ? decimal_to_string : any_to_string)(call, args, out, err);
}

static Kernel *choose_writer(const Type *from) {
    switch (from->id) {
    case TYPE_BOOLEAN: return boolean_to_string;
    case TYPE_FLOAT:
    case TYPE_DOUBLE: return floating_to_string;
    case TYPE_DECIMAL: return decimal_to_any_style;
    case TYPE_DATE: return date_to_string;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ: return timestamp_to_string;
    default: return type_is_integral(from) ? integer_to_string : any_to_string;
    }
}

static Kernel *choose_reader(const Type *to) {
    switch (to->id) {
    case TYPE_YEAR_MONTH:
    case TYPE_DAY_TIME: return string_to_interval;
    case TYPE_CALENDAR: return string_to_calendar;
    case TYPE_DECIMAL: return string_to_decimal;
    default: return type_is_integral(to) ? string_to_integer : string_to_any;
    }
}

Kernel *cast_choose_for_text(const Type *from, const Type *to) {
    if (from->storage == to->storage) {
        return cast_share_values;
    }
    if (to->id == TYPE_BINARY) {
        return integer_to_binary;
    }
    return to->storage == STORAGE_STRING ? choose_writer(from) : choose_reader(to);
}
