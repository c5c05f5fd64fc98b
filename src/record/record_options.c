/* record_options.c: reading the shared options, and applying the time formats among them. */
#include "record/record_options.h"

#include "config/settings.h"
#include "io/charset.h"
#include "value/datetime/date_text.h"
#include "value/scanner.h"

static const OptionRule rules[] = {
    {.names = "mode",
     .treatment = OPTION_HONOURED,
     .type = OPTION_CHOICE,
     .only = OPTIONS_FOR_READING,
     .choices = "PERMISSIVE DROPMALFORMED FAILFAST"},
    {.names = "columnNameOfCorruptRecord encoding charset compression codec locale timeZone",
     .treatment = OPTION_HONOURED},
    {.names = "dateFormat timestampFormat timestampNTZFormat", .treatment = OPTION_HONOURED},
    {.names = "multiLine enableDateTimeParsingFallback", .treatment = OPTION_HONOURED, .type = OPTION_FLAG},
    /* Every record counts in inference, which is one of the samples that Spark might draw. */
    {.names = "samplingRatio", .treatment = OPTION_HARMLESS, .type = OPTION_NUMBER},
    /* Jobs hand one set of options to all three formats, and Spark passes over those that a format does not have. */
    {.names = "nullValue preferDate prefersDecimal header inferSchema", .treatment = OPTION_HARMLESS},
    {.names = "singleVariantColumn", .treatment = OPTION_REFUSED, .feature = "the type VARIANT"},
};

const OptionTable record_option_table = {.rules = rules, .count = COUNT_OF(rules)};

static const struct {
    const char *option;
    const char *written;
} time_options[] = {
    {.option = "dateFormat", .written = "yyyy-MM-dd"},
    {.option = "timestampFormat", .written = "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXXXX]"},
    {.option = "timestampNTZFormat", .written = "yyyy-MM-dd'T'HH:mm:ss[.SSS]"},
};

static bool parse_times(Arena *arena, Options options, Semantics semantics, PatternUse use, RecordOptions *parsed,
                        Error *err) {
    bool is_legacy = semantics_has(semantics, WITH_LEGACY_TIME_PARSER), falls_back = is_legacy;
    if (!option_flag(options, "enableDateTimeParsingFallback", &falls_back, err)) {
        return false;
    }
    for (size_t at = 0; at < COUNT_OF(time_options); at++) {
        TypeId type = TYPE_DATE + (TypeId)at;
        Str pattern = options_get(options, time_options[at].option);
        if (!pattern.data && is_legacy && type == TYPE_TIMESTAMP) {
            pattern = STR("yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        }
        if (!pattern.data && use == PATTERN_FOR_PARSING) {
            continue;
        }
        Semantics own = semantics;
        if (type == TYPE_TIMESTAMP_NTZ) { /* it is newer than the legacy parser */
            own.flags &= ~((uint64_t)1 << WITH_LEGACY_TIME_PARSER);
        }
        pattern = pattern.data ? pattern : str_from(time_options[at].written);
        parsed->times[at] = (TimeFormat){.pattern = date_pattern_compile_for(arena, pattern, use, own, err),
                                         .falls_back = falls_back && type != TYPE_TIMESTAMP_NTZ};
        if (!parsed->times[at].pattern) {
            return false;
        }
    }
    return true;
}

/* The table refuses a mode that is not known, but a table that is already stored may have one. */
static ParseMode parse_mode(Str name) {
    if (str_is_fold(name, "FAILFAST")) {
        return MODE_FAIL_FAST;
    }
    return str_is_fold(name, "DROPMALFORMED") ? MODE_DROP_MALFORMED : MODE_PERMISSIVE;
}

/* Locales with a decimal comma, and what Java 17 puts between their thousands. */
static const struct {
    const char *tag;
    const char *thousands;
} comma_locales[] = {
    {.tag = "de-DE", .thousands = "."},      {.tag = "es-ES", .thousands = "."},
    {.tag = "it-IT", .thousands = "."},      {.tag = "nl-NL", .thousands = "."},
    {.tag = "pt-BR", .thousands = "."},      {.tag = "pl-PL", .thousands = "\u00a0"},
    {.tag = "ru-RU", .thousands = "\u00a0"}, {.tag = "fr-FR", .thousands = "\u202f"},
};

/* Whether a pattern may hold a word, such as a month's name. */
static bool has_words(Str pattern) {
    static const char *const fields[] = {"MMM", "LLL", "QQQ", "qqq", "E", "G", "a", "O", "v", "z", "ZZZZ"};
    for (size_t at = 0; pattern.size && at < COUNT_OF(fields); at++) {
        if (str_find(pattern, str_from(fields[at])) != SIZE_MAX) {
            return true;
        }
    }
    return false;
}

static bool parse_locale(Options options, NumberStyle *decimals, Error *err) {
    Str locale = option_text(options, "locale", "en");
    *decimals = NUMBER_STYLE_US;
    if (str_is_fold(locale, "en-US") || str_is_fold(locale, "en")) {
        return true;
    }
    for (size_t at = 0; at < COUNT_OF(time_options); at++) {
        if (has_words(options_get(options, time_options[at].option))) {
            return error_unsupported(err, "the words of the locale %.*s in %s", STR_ARG(locale),
                                     time_options[at].option);
        }
    }
    for (size_t at = 0; at < COUNT_OF(comma_locales); at++) {
        Str tag = str_from(comma_locales[at].tag), language = str_slice(tag, 0, 2);
        if (str_equal_fold(locale, tag) || str_equal_fold(locale, language)) {
            *decimals = (NumberStyle){.thousands = str_from(comma_locales[at].thousands), .has_decimal_comma = true};
            return true;
        }
    }
    return error_unsupported(err, "the locale %.*s", STR_ARG(locale));
}

bool record_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use, RecordOptions *parsed,
                          Error *err) {
    const char *encoding = options_get(options, "encoding").data ? "encoding" : "charset";
    Str zone = options_get(options, "timeZone"), mode = options_get(options, "mode");
    *parsed =
        (RecordOptions){.mode = parse_mode(mode),
                        .names_mode = mode.data,
                        .corrupt_column = option_text(options, "columnNameOfCorruptRecord",
                                                      settings_default("spark.sql.columnNameOfCorruptRecord").data),
                        .names_corrupt_column = options_get(options, "columnNameOfCorruptRecord").data,
                        .encoding = options_get(options, encoding),
                        .infers_local = semantics_has(semantics, WITH_TIMESTAMP_IS_NTZ),
                        .line_separator = options_get(options, "lineSep"),
                        .zone = zone.data ? zone_find(zone, err) : semantics.zone};
    if (parsed->line_separator.data && !parsed->line_separator.size) {
        return option_refuse(options, "lineSep", "it must not be empty", err);
    }
    return parsed->zone && parse_locale(options, &parsed->decimals, err) &&
           option_flag(options, "multiLine", &parsed->multi_line, err) &&
           (charset_exists(parsed->encoding) || option_refuse(options, encoding, "it is not a known encoding", err)) &&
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

bool record_is_strict(const RecordOptions *options, Semantics semantics, const Type *schema) {
    return semantics_is_strict(semantics) && !options->names_mode &&
           !(schema && record_has_corrupt_column(options, schema));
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

bool record_value_is_suspect(const RecordOptions *options, const Type *type, Str text) {
    if (!type_is_datetime(type)) {
        return type_is_numeric(type) && memchr(text.data, ',', text.size);
    }
    Scanner in = scanner_over(text);
    return scanner_take_digits(&in).size > STR("9999").size && scanner_done(&in) &&
           !record_time_format(options, type->id)->pattern;
}

/* Inference never falls back from a pattern. */
static bool is_time(const RecordOptions *options, TypeId type, Str text) {
    const DatePattern *pattern = record_time_format(options, type)->pattern;
    int64_t unused;
    return pattern ? date_pattern_parse(pattern, type, text, options->zone, &unused)
                   : record_parse_time(options, type, text, &unused);
}

const Type *record_infer_timestamp(const RecordOptions *options, Str text) {
    if (options->infers_local && is_time(options, TYPE_TIMESTAMP_NTZ, text)) {
        return type_of(TYPE_TIMESTAMP_NTZ);
    }
    return is_time(options, TYPE_TIMESTAMP, text) ? type_of(TYPE_TIMESTAMP) : NULL;
}

void record_append_time(const RecordOptions *options, const Vector *vector, size_t row, Buffer *out) {
    TypeId type = vector->type->id;
    date_pattern_format(record_time_format(options, type)->pattern, type, (int64_t)vector_integer_at(vector, row),
                        options->zone, out);
}

void record_append_binary(Str bytes, Buffer *out) {
    buffer_append_char(out, '[');
    for (size_t at = 0; at < bytes.size; at++) {
        buffer_format(out, at ? " %02X" : "%02X", (unsigned char)bytes.data[at]);
    }
    buffer_append_char(out, ']');
}
