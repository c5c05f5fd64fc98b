/* formats.c: dates and timestamps to and from text, by a pattern or as a cast would. */
#include "function/coerce.h"
#include "function/datetime/temporal_lanes.h"
#include "function/registry.h"
#include "value/datetime/pattern/columns.h"

/* The pattern that a call site compiled last, and room for one row's text. */
typedef struct Formatter {
    Arena *pattern_arena;
    StringView source;
    const DatePattern *pattern;
    Buffer text;
} Formatter;

static bool prepare_formatter(Call *call, UNUSED Error *err) {
    Formatter *formatter = ARENA_NEW(call->arena, Formatter);
    formatter->pattern_arena = arena_child(call->arena);
    formatter->text.arena = call->arena;
    call->state = formatter;
    return true;
}

/* The second argument, or the default where there is none. */
static const DatePattern *pattern_argument(const Row *row, PatternUse use) {
    Formatter *formatter = row->call->state;
    bool given = row->call->count > 1;
    if (formatter->pattern && (!given || view_equal(&formatter->source, &ROW_ARGUMENT(StringView, row, 1)))) {
        return formatter->pattern;
    }
    arena_reset(formatter->pattern_arena);
    Str source = arena_str(formatter->pattern_arena, given ? row_str(row, 1) : STR("yyyy-MM-dd HH:mm:ss"));
    formatter->source = view_make(source);
    if (row->out->type->id != TYPE_TIMESTAMP_NTZ) {
        formatter->pattern =
            date_pattern_compile_for(formatter->pattern_arena, source, use, row->call->semantics, row->err);
        return formatter->pattern;
    }
    /* Spark 2 had no TIMESTAMP_NTZ, so its patterns do not apply, nor for a literal the errors that point to them. */
    formatter->pattern = date_pattern_compile(formatter->pattern_arena, source, use, row->err);
    if (!formatter->pattern && row->call->constants[1]) {
        error_set(row->err, ERR_INVALID_DATETIME_PATTERN, param_str("pattern", source));
    }
    return formatter->pattern;
}

static bool return_formatted(const Row *row, int64_t instant) {
    const DatePattern *pattern = pattern_argument(row, PATTERN_FOR_FORMATTING);
    if (!pattern) {
        return false;
    }
    Buffer *text = &((Formatter *)row->call->state)->text;
    text->size = 0;
    date_pattern_format(pattern, TYPE_TIMESTAMP, instant, row->call->semantics.zone, text);
    return row_return_str(row, (Str){.data = text->data, .size = text->size});
}

/* The pattern if all rows have the same one, and it is valid. */
static const DatePattern *common_pattern(Call *call, const Vector *const *args, Vector *out, PatternUse use) {
    Error ignored;
    Row row = {.call = call, .args = args, .out = out, .err = &ignored};
    return call->count < 2 || lanes_have_literal(call, 1) ? pattern_argument(&row, use) : NULL;
}

/* Spark lets a count of seconds wrap. */
static int64_t instant_of_seconds(int64_t seconds) { return (int64_t)((uint64_t)seconds * MICROS_PER_SECOND); }

static bool format_instant_row(Row *row) {
    int64_t value = ROW_ARGUMENT(int64_t, row, 0);
    return return_formatted(row, row->args[0]->type->id == TYPE_BIGINT ? instant_of_seconds(value) : value);
}

static bool format_instant(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Row row = {.call = call, .args = args, .out = out, .err = err};
    const DatePattern *pattern = common_pattern(call, args, out, PATTERN_FOR_FORMATTING);
    size_t row_room = pattern && simd_level != SIMD_PORTABLE ? date_pattern_row_room(pattern) : 0;
    if (!row_room) {
        return row_for_each(row, format_instant_row);
    }
    char *room = arena_try(call->scratch, out->count, row_room, err);
    if (!room) {
        return false;
    }
    InstantColumn column = {.instants = args[0]->values, .count = out->count, .zone = call->semantics.zone};
    if (args[0]->type->id == TYPE_BIGINT) {
        Vector instants = {.count = out->count, .values = lanes_room(call, out)};
        EACH_LANE(int64_t, &instants, instant_of_seconds(column.instants[at]));
        column.instants = instants.values;
    }
    date_pattern_format_column(pattern, column, call->scratch, room, out->values);
    return lanes_finish(row, format_instant_row);
}

/* Gives a timestamp as the result's type: itself, its date, or its seconds since the epoch. */
static bool return_timestamp(const Row *row, int64_t micros) {
    switch (row->out->type->id) {
    case TYPE_DATE: return ROW_RETURN(int32_t, row, temporal_wall_time(row->call->semantics.zone, micros).days);
    case TYPE_BIGINT: return ROW_RETURN(int64_t, row, micros / MICROS_PER_SECOND);
    default: return ROW_RETURN(int64_t, row, micros);
    }
}

static bool parsed_in_spark_2(const Row *row) {
    Semantics legacy = {.flags = 1 << WITH_LEGACY_TIME_PARSER, .zone = row->call->semantics.zone};
    Str source = view_str(&((Formatter *)row->call->state)->source);
    const DatePattern *pattern =
        date_pattern_compile_for(row->call->scratch, source, PATTERN_FOR_PARSING, legacy, row->err);
    int64_t ignored;
    return pattern && date_pattern_parse(pattern, TYPE_TIMESTAMP, row_str(row, 0), legacy.zone, &ignored);
}

static bool unparsable(const Row *row) {
    if (semantics_has(row->call->semantics, WITH_CHECKED_TIME_PARSER) && row->out->type->id != TYPE_TIMESTAMP_NTZ &&
        parsed_in_spark_2(row)) {
        return error_set(row->err, ERR_PARSED_ONLY_BY_LEGACY, row_param(row, "datetime", 0));
    }
    if (temporal_cast_mode(row->call) != CAST_ANSI) {
        return row_return_null(row);
    }
    Str pattern = view_str(&((Formatter *)row->call->state)->source);
    return error_set(row->err, ERR_CANNOT_PARSE_TIMESTAMP,
                     param_format("message", "The text '%.*s' is not a time of the form '%.*s'",
                                  STR_ARG(row_str(row, 0)), STR_ARG(pattern)),
                     param_id("func", row->out->type->id == TYPE_DATE ? STR("try_to_date") : STR("try_to_timestamp")));
}

static inline bool parse_by_pattern_row(Row *row) {
    const DatePattern *pattern = pattern_argument(row, PATTERN_FOR_PARSING);
    if (!pattern) {
        return false;
    }
    TypeId type = row->out->type->id == TYPE_TIMESTAMP_NTZ ? TYPE_TIMESTAMP_NTZ : TYPE_TIMESTAMP;
    int64_t micros;
    return date_pattern_parse(pattern, type, row_str(row, 0), row->call->semantics.zone, &micros)
               ? return_timestamp(row, micros)
               : unparsable(row);
}

/* Gives timestamps as the result's type, as return_timestamp does. */
static bool give_timestamps(Call *call, const Vector *timestamps, Vector *out) {
    const int64_t *micros = timestamps->values;
    if (out->type->id == TYPE_DATE) {
        temporal_days_of_locals(temporal_locals(call, call->semantics.zone, timestamps), out);
    } else if (out->type->id == TYPE_BIGINT) {
        EACH_LANE(int64_t, out, micros[at] == DEFERRED_64 ? DEFERRED_64 : micros[at] / MICROS_PER_SECOND);
    } else {
        memcpy(out->values, micros, out->count * sizeof(int64_t));
    }
    return true;
}

static bool parse_column(Call *call, const Vector *const *args, Vector *out) {
    const DatePattern *pattern = common_pattern(call, args, out, PATTERN_FOR_PARSING);
    Vector times = {.count = out->count, .values = lanes_room(call, out)};
    const Zone *zone = out->type->id == TYPE_TIMESTAMP_NTZ ? NULL : call->semantics.zone;
    return pattern && date_pattern_parse_column(pattern, args[0]->values, out->count, zone, times.values) &&
           give_timestamps(call, &times, out);
}
LANE_KERNEL_OVER(parse_by_pattern, parse_column)

/* A pattern says nothing about a value that is already a time, even if it is NULL. Spark takes the value's number for
 * an instant, whether it has a zone or not. */
static inline bool take_instant_row(Row *row) {
    int64_t micros = (int64_t)row_integer(row, 0);
    if (row->args[0]->type->id == TYPE_DATE && !zone_instant_of(row->call->semantics.zone, micros, 0, &micros)) {
        return temporal_overflowed(row);
    }
    return return_timestamp(row, micros);
}

static bool take_instants(Call *call, const Vector *const *args, Vector *out) {
    if (args[0]->type->id != TYPE_DATE) {
        return give_timestamps(call, args[0], out);
    }
    Vector starts = {.count = out->count, .values = lanes_room(call, out)};
    temporal_starts_of_days(call->semantics.zone, args[0]->values, &starts);
    return give_timestamps(call, &starts, out);
}
LANE_KERNEL_OVER(take_instant, take_instants)

static void add_nulls(const Call *call, const Vector *source, Vector *out) {
    if (source->validity && !out->validity) {
        out->validity = bitmap_new_full(call->scratch, out->count);
    }
    for (size_t word = 0; source->validity && word < bitmap_words(out->count); word++) {
        out->validity[word] &= source->validity[word];
    }
}

static bool to_instant(Call *call, const Vector *const *args, Vector *out, Error *err) {
    add_nulls(call, args[0], out);
    if (args[0]->type->id != TYPE_STRING) {
        return take_instant(call, args, out, err);
    }
    add_nulls(call, args[call->count - 1], out);
    return parse_by_pattern(call, args, out, err);
}

static bool convert(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (call->count > 1) {
        return to_instant(call, args, out, err);
    }
    const Vector *cast = cast_vector(call->scratch, args[0], out->type, temporal_cast_mode(call), call->semantics, err);
    if (!cast) {
        return false;
    }
    out->values = cast->values;
    add_nulls(call, cast, out);
    return true;
}

/* Any other single value is taken as text, but for a number on its way to a TIMESTAMP, which counts seconds. */
static bool bind_source(Binding *binding, Error *err) {
    const Type *source = binding->types[0];
    TypeId pattern = binding->count > 1 ? binding->given[1]->id : TYPE_NULL;
    if (binding->result->id == TYPE_BIGINT && pattern != TYPE_STRING && pattern != TYPE_NULL) {
        return binding_wrong_type(binding, 1, "\"STRING\"", err);
    }
    if (type_is_datetime(source) ||
        (type_is_numeric(source) && binding->count == 1 && binding->result->id == TYPE_TIMESTAMP)) {
        return true;
    }
    bool is_text = source->id == TYPE_STRING || source->id == TYPE_NULL;
    if (!is_text && (!coerce_is_implicit(source, type_of(TYPE_STRING), binding->semantics.ansi) ||
                     binding->result->id == TYPE_BIGINT)) {
        return binding_wrong_type(binding, 0, "(\"STRING\" or \"DATE\" or \"TIMESTAMP\" or \"TIMESTAMP_NTZ\")", err);
    }
    binding->types[0] = type_of(TYPE_STRING);
    return true;
}

static bool is_datetime(const Binding *binding) { return type_is_datetime(binding->types[0]); }

#define PARSER(sql_name, result, which, function, sentence)                                                            \
    .name = sql_name, .signature = "any, [string] -> " result, .summary = sentence,                                    \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_SEES_NULLS | FUNCTION_CASTS_ITS_ONLY_ARGUMENT, .variant = which,          \
    .bind = bind_source, .prepare = prepare_formatter, .kernel = function, .evaluation = EVALUATE_FIRST_DECIDES

static const Function functions[] = {
    {.name = "date_format",
     .signature = "timestamp, string -> string",
     .summary = "A timestamp as text, by a datetime pattern.",
     .prepare = prepare_formatter,
     .kernel = format_instant},
    {.name = "to_char",
     .aliases = WORDS("to_varchar"),
     .signature = "timestamp, string -> string",
     .summary = "The same as date_format.",
     .claims = is_datetime,
     .prepare = prepare_formatter,
     .kernel = format_instant,
     .column.name = "to_char",
     .column.patterns = BY_COUNT([2] = "date_format($1, $2)"),
     .column.only_if_chosen = true},
    {.name = "from_unixtime",
     .signature = "bigint, [string] -> string",
     .summary = "Seconds since the epoch as text, by a datetime pattern.",
     .flags = FUNCTION_MAY_BE_NULL,
     .prepare = prepare_formatter,
     .kernel = format_instant,
     .defaults = WORDS("yyyy-MM-dd HH:mm:ss")},
    {PARSER("to_date", "date", 0, convert, "Reads a date, by a datetime pattern or as a cast would.")},
    {PARSER("try_to_date", "date", TEMPORAL_TRY, convert, "As to_date, but NULL for text that does not fit.")},
    {PARSER("to_timestamp", "session_timestamp", 0, convert,
            "Reads a timestamp, by a datetime pattern or as a cast would.")},
    {PARSER("try_to_timestamp", "session_timestamp", TEMPORAL_TRY, convert,
            "As to_timestamp, but NULL for text that does not fit.")},
    {PARSER("to_timestamp_ltz", "timestamp", 0, convert, "The same as to_timestamp.")},
    {PARSER("to_timestamp_ntz", "timestamp_ntz", 0, convert, "Reads a timestamp that has no time zone.")},
    {PARSER("unix_timestamp", "bigint", 0, to_instant,
            "The seconds since the epoch of a time, or of text read by a pattern."),
     .defaults = WORDS("yyyy-MM-dd HH:mm:ss")},
    {.name = "unix_timestamp",
     .signature = "-> bigint",
     .variant = TYPE_BIGINT,
     .rule = RULE_CLOCK,
     .column.patterns = BY_COUNT([0] = "unix_timestamp(current_timestamp(), yyyy-MM-dd HH:mm:ss)")},
    {PARSER("to_unix_timestamp", "bigint", 0, to_instant, "The same as unix_timestamp with arguments."),
     .defaults = WORDS("yyyy-MM-dd HH:mm:ss")},
};
FUNCTION_FAMILY(date_formats, functions);
