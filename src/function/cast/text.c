/* text.c: casts to and from strings and binary. */
#include "function/cast/kernels.h"
#include "function/cast/text_lanes.h"
#include "function/datetime/temporal.h"
#include "function/lanes/texts.h"
#include "value/datetime/date_text.h"
#include "value/datetime/interval_text.h"
#include "value/number/number_text.h"

static ALWAYS_INLINE size_t write_number(const Vector *in, size_t row, char *text) {
    switch (in->type->id) {
    case TYPE_FLOAT: return number_write_float(text, ((const float *)in->values)[row]);
    case TYPE_DOUBLE: return number_write_double(text, ((const double *)in->values)[row]);
    case TYPE_DECIMAL:
        return number_write_decimal(text, decimal_load(in->values, row, in->type->width), in->type->scale);
    case TYPE_BIGINT: return number_write_integer(text, ((const int64_t *)in->values)[row]);
    default: return number_write_integer(text, (int64_t)vector_integer_at(in, row));
    }
}

static bool number_to_string_row(Row *row) {
    char *text = row_text_room(row, NUMBER_TEXT_SIZE);
    return text && row_return_written(row, write_number(row->args[0], row->at, text));
}

static bool number_to_string(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (simd_level == SIMD_PORTABLE || !cast_write_numbers(call, args, out)) {
        return texts_write(call, args[0], out, write_number);
    }
    return lanes_finish((Row){.call = call, .args = args, .out = out, .err = err}, number_to_string_row);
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
LANE_KERNEL_OVER(date_to_string, cast_write_times)

static inline bool timestamp_to_string_row(Row *row) {
    timestamp_format_in(row_start_text(row), temporal_zone(row->call, row->args[0]->type),
                        ROW_ARGUMENT(int64_t, row, 0));
    return row_return_text(row);
}
LANE_KERNEL_OVER(timestamp_to_string, cast_write_times)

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
LANE_KERNEL_OVER(string_to_integer, cast_read_texts)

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
LANE_KERNEL_OVER(string_to_decimal, cast_read_texts)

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
LANE_KERNEL_OVER(string_to_any, cast_read_texts)

/* A legacy cast gives an exponent to a decimal whose first digit comes after this many places. */
enum { MOST_PLAIN_PLACES = 6 };

static bool decimal_to_any_style(Call *call, const Vector *const *args, Vector *out, Error *err) {
    bool is_plain = cast_mode(call) != CAST_LEGACY || args[0]->type->scale <= MOST_PLAIN_PLACES;
    return (is_plain ? number_to_string : any_to_string)(call, args, out, err);
}

static Kernel *choose_writer(const Type *from) {
    switch (from->id) {
    case TYPE_BOOLEAN: return boolean_to_string;
    case TYPE_FLOAT:
    case TYPE_DOUBLE: return number_to_string;
    case TYPE_DECIMAL: return decimal_to_any_style;
    case TYPE_DATE: return date_to_string;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ: return timestamp_to_string;
    default: return type_is_integral(from) ? number_to_string : any_to_string;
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
