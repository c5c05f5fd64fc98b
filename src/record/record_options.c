/* record_options.c: reading the shared options, and applying the time formats among them. */
#include "record/record_options.h"

#include "column/date_text.h"
#include "io/charset.h"

static const struct {
    const char *option;
    const char *written;
} time_options[] = {
    {"dateFormat", "yyyy-MM-dd"},
    {"timestampFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]"},
    {"timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss[.SSS]"},
};

static bool parse_times(Arena *arena, Options options, Semantics semantics, PatternUse use, RecordOptions *parsed,
                        Error *err) {
    bool falls_back = semantics_has(semantics, WITH_LEGACY_TIME_PARSER);
    if (!option_flag(options, "enableDateTimeParsingFallback", &falls_back, err)) {
        return false;
    }
    for (size_t at = 0; at < COUNT_OF(time_options); at++) {
        Str pattern = options_get(options, time_options[at].option);
        if (!pattern.data && use == PATTERN_FOR_PARSING) {
            continue;
        }
        pattern = pattern.data ? pattern : str_from(time_options[at].written);
        parsed->times[at] = (TimeFormat){date_pattern_compile_for(arena, pattern, use, semantics, err),
                                         falls_back && TYPE_DATE + at != TYPE_TIMESTAMP_NTZ};
        if (!parsed->times[at].pattern) {
            return false;
        }
    }
    return true;
}

/* As in Spark, a mode that is not known is the default. */
static ParseMode parse_mode(Str name) {
    return str_is_fold(name, "FAILFAST")        ? MODE_FAIL_FAST
           : str_is_fold(name, "DROPMALFORMED") ? MODE_DROP_MALFORMED
                                                : MODE_PERMISSIVE;
}

bool record_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use, RecordOptions *parsed,
                          Error *err) {
    const char *encoding = options_get(options, "encoding").data ? "encoding" : "charset";
    Str zone = options_get(options, "timeZone"), locale = options_get(options, "locale");
    Str corrupt_column = options_get(options, "columnNameOfCorruptRecord");
    *parsed = (RecordOptions){.mode = parse_mode(options_get(options, "mode")),
                              .corrupt_column = corrupt_column.data ? corrupt_column : STR("_corrupt_record"),
                              .encoding = options_get(options, encoding),
                              .infers_local = semantics_has(semantics, WITH_TIMESTAMP_IS_NTZ),
                              .line_separator = options_get(options, "lineSep"),
                              .zone = zone.data ? zone_find(zone, err) : semantics.zone};
    if (locale.data && !str_is_fold(locale, "en-US") && !str_is_fold(locale, "en")) {
        return error_unsupported(err, "the locale %.*s", STR_ARG(locale));
    }
    if (parsed->line_separator.data && !parsed->line_separator.size) {
        return option_refuse(options, "lineSep", "it must not be empty", err);
    }
    return parsed->zone && option_flag(options, "multiLine", &parsed->multi_line, err) &&
           (charset_exists(parsed->encoding) || option_refuse(options, encoding, "no encoding has this name", err)) &&
           parse_times(arena, options, semantics, use, parsed, err);
}

bool record_find_corrupt_column(const RecordOptions *options, const Type *schema, size_t *position, Error *err) {
    *position = SIZE_MAX;
    for (size_t at = 0; schema->id == TYPE_STRUCT && at < schema->fields.count; at++) {
        *position = str_equal(schema->fields.items[at].name, options->corrupt_column) ? at : *position;
    }
    return *position == SIZE_MAX || type_child(schema, *position)->id == TYPE_STRING ||
           error_set(err, ERR_INVALID_CORRUPT_RECORD_TYPE, param_id("columnName", options->corrupt_column),
                     param_type("actualType", type_child(schema, *position)));
}

bool record_has_corrupt_column(const RecordOptions *options, const Type *schema) {
    size_t position;
    return !record_find_corrupt_column(options, schema, &position, &(Error){0}) || position != SIZE_MAX;
}

bool record_parse_time(const RecordOptions *options, TypeId type, Str text, int64_t *value) {
    const TimeFormat *format = record_time_format(options, type);
    if (format->pattern && date_pattern_parse(format->pattern, type, text, options->zone, value)) {
        return true;
    }
    if (format->pattern && !format->falls_back) {
        return false;
    }
    if (type == TYPE_DATE) {
        int32_t days = 0;
        bool ok = date_parse(text, &days);
        *value = days;
        return ok;
    }
    return type == TYPE_TIMESTAMP ? timestamp_parse(text, options->zone, value)
                                  : !timestamp_text_has_zone(text) && timestamp_parse_local(text, value);
}

const Type *record_infer_timestamp(const RecordOptions *options, Str text) {
    int64_t unused;
    if (options->infers_local && record_parse_time(options, TYPE_TIMESTAMP_NTZ, text, &unused)) {
        return type_of(TYPE_TIMESTAMP_NTZ);
    }
    return record_parse_time(options, TYPE_TIMESTAMP, text, &unused) ? type_of(TYPE_TIMESTAMP) : NULL;
}

void record_append_time(const RecordOptions *options, const Vector *vector, size_t row, Buffer *out) {
    TypeId type = vector->type->id;
    date_pattern_format(record_time_format(options, type)->pattern, type, (int64_t)vector_integer_at(vector, row),
                        options->zone, out);
}
