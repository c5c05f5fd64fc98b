/* options.c: reading and checking the options. */
#include "record/csv/options.h"

static const OptionRule rules[] = {
    {.names = "sep delimiter quote escape charToEscapeQuoteEscaping comment lineSep extension",
     .treatment = OPTION_HONOURED},
    {.names = "nullValue emptyValue nanValue positiveInf negativeInf", .treatment = OPTION_HONOURED},
    {.names = "header inferSchema enforceSchema preferDate columnPruning quoteAll escapeQuotes",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG},
    {.names = "ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace", .treatment = OPTION_HONOURED, .type = OPTION_FLAG},
    {.names = "maxColumns maxCharsPerColumn", .treatment = OPTION_HONOURED, .type = OPTION_INTEGER},
    {.names = "unescapedQuoteHandling",
     .treatment = OPTION_HONOURED,
     .type = OPTION_CHOICE,
     .choices = "STOP_AT_DELIMITER STOP_AT_CLOSING_QUOTE BACK_TO_DELIMITER SKIP_VALUE RAISE_ERROR"},
    {.names = "inputBufferSize", .treatment = OPTION_HARMLESS, .type = OPTION_INTEGER},
};

const OptionTable csv_option_table = {.rules = rules, .count = COUNT_OF(rules), .includes = {&record_option_table}};

/* As in Spark. */
enum { DEFAULT_MAX_COLUMNS = 20480 };

/* A negative number is no limit. */
static size_t parse_limit(Options options, const char *name, size_t otherwise) {
    int64_t limit;
    if (!str_to_int64(options_get(options, name), &limit)) {
        return otherwise;
    }
    return limit < 0 ? SIZE_MAX : (size_t)limit;
}

static bool parse_character(Options options, const char *name, char *character, Error *err) {
    Str text = options_get(options, name);
    if (text.size > 1) {
        return option_refuse(options, name, "it must be one ASCII character", err);
    }
    if (text.data) {
        *character = (char)(text.size ? text.data[0] : '\0');
    }
    return true;
}

/* The delimiter may spell characters with a backslash. */
static bool parse_delimiter(Arena *arena, Options options, Str *delimiter, Error *err) {
    static const char letters[] = "trbf\"'\\", meanings[] = "\t\r\b\f\"'\\";
    const char *name = options_get(options, "sep").data ? "sep" : "delimiter";
    Str text = option_text(options, name, ",");
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        Str rest = str_slice(text, at, text.size);
        const char *letter = rest.size > 1 ? memchr(letters, rest.data[1], sizeof(letters) - 1) : NULL;
        if (rest.data[0] != '\\') {
            buffer_append_char(&out, rest.data[0]);
        } else if (str_starts_with(rest, STR("\\u0000"))) {
            buffer_append_char(&out, '\0');
            at += STR("u0000").size;
        } else if (letter) {
            buffer_append_char(&out, meanings[letter - letters]);
            at++;
        } else {
            return option_refuse(options, name, "a backslash must be followed by t, r, b, f, a quote or a backslash",
                                 err);
        }
    }
    *delimiter = buffer_str(&out);
    return delimiter->size || option_refuse(options, name, "it must not be empty", err);
}

static bool parse_stray_quotes(Options options, StrayQuotes *choice, Error *err) {
    static const char *const names[] = {"STOP_AT_DELIMITER", "STOP_AT_CLOSING_QUOTE", "SKIP_VALUE", "RAISE_ERROR"};
    Str name = option_text(options, "unescapedQuoteHandling", names[0]);
    for (*choice = 0; *choice < COUNT_OF(names); (*choice)++) {
        if (str_is_fold(name, names[*choice])) {
            return true;
        }
    }
    return error_unsupported(err, "unescapedQuoteHandling=%.*s", STR_ARG(name));
}

static bool parse_flags(Options options, CsvOptions *csv, Error *err) {
    csv->prunes_columns = !csv->record.multi_line;
    return option_flag(options, "header", &csv->header, err) &&
           option_flag(options, "inferSchema", &csv->infers_types, err) &&
           option_flag(options, "enforceSchema", &csv->enforces_schema, err) &&
           option_flag(options, "preferDate", &csv->prefers_dates, err) &&
           option_flag(options, "columnPruning", &csv->prunes_columns, err) &&
           option_flag(options, "ignoreLeadingWhiteSpace", &csv->trims_start, err) &&
           option_flag(options, "ignoreTrailingWhiteSpace", &csv->trims_end, err) &&
           option_flag(options, "quoteAll", &csv->quotes_all, err) &&
           option_flag(options, "escapeQuotes", &csv->quotes_quotes, err);
}

const CsvOptions *csv_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use, Error *err) {
    bool writes = use == PATTERN_FOR_FORMATTING;
    bool quotes_nulls = writes && semantics_has(semantics, WITH_CSV_QUOTES_NULLS);
    CsvOptions *csv = ARENA_NEW(arena, CsvOptions);
    *csv = (CsvOptions){.quote = '"',
                        .escape = '\\',
                        .trims_start = writes,
                        .trims_end = writes,
                        .enforces_schema = true,
                        .names_enforcement = options_get(options, "enforceSchema").data,
                        .prefers_dates = true,
                        .quotes_quotes = true,
                        .names_quote_handling = options_get(options, "unescapedQuoteHandling").data,
                        .max_columns = parse_limit(options, "maxColumns", DEFAULT_MAX_COLUMNS),
                        .max_characters = parse_limit(options, "maxCharsPerColumn", SIZE_MAX),
                        .null_text = option_text(options, "nullValue", quotes_nulls ? "\"\"" : ""),
                        .empty_text = option_text(options, "emptyValue", writes ? "\"\"" : ""),
                        .nan_text = option_text(options, "nanValue", "NaN"),
                        .infinity_text = option_text(options, "positiveInf", "Inf"),
                        .negative_infinity_text = option_text(options, "negativeInf", "-Inf")};
    bool ok =
        record_options_parse(arena, options, semantics, use, &csv->record, err) && parse_flags(options, csv, err) &&
        parse_delimiter(arena, options, &csv->delimiter, err) && parse_character(options, "quote", &csv->quote, err) &&
        parse_character(options, "escape", &csv->escape, err) &&
        parse_character(options, "comment", &csv->comment, err) && parse_stray_quotes(options, &csv->stray_quotes, err);
    csv->prefers_dates &= !semantics_has(semantics, WITH_LEGACY_TIME_PARSER);
    csv->escape_of_escape = (char)(csv->escape == csv->quote ? '\0' : csv->escape);
    return ok && parse_character(options, "charToEscapeQuoteEscaping", &csv->escape_of_escape, err) ? csv : NULL;
}
