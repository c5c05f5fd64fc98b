/* bad_values.c: counting, and telling a stray value from a column that is misread. */
#include "format/text/bad_values.h"

#include "format/text/lines.h"
#include "record/java_values.h"
#include "value/scanner.h"

#include <stdatomic.h>

typedef struct Example {
    const Type *type; /* NULL while there is none */
    Str text;
    uint64_t line;
} Example;

typedef struct ColumnTally {
    /* In the current batch. */
    uint64_t count;
    Example first;
    Example first_meant; /* as a value, and not as a missing one */
    Example doubtful;    /* a decimal comma, or a count of days */
    /* In the split. */
    uint64_t reported;
    uint64_t meant;
    bool has_value; /* somewhere in the file */
} ColumnTally;

struct BadValues {
    Arena *arena;
    const ReadRequest *request;
    const Reporter *reporter;
    BadValueRules rules;
    ColumnTally *columns; /* NULL until a value is added */
};

BadValues *bad_values_new(Arena *arena, const ReadRequest *request, const Reporter *reporter, BadValueRules rules) {
    BadValues *bad = ARENA_NEW(arena, BadValues);
    *bad = (BadValues){.arena = arena, .request = request, .reporter = reporter, .rules = rules};
    return bad;
}

bool bad_value_means_missing(Str text) {
    static const char *const words[] = {"",    "null", "(null)", "<null>", "\\N", "na", "n/a", "#n/a", "<na>",
                                        "nan", "nat",  "none",   "nil",    "-",   "--", "?",   "."};
    text = str_trim(text);
    for (size_t at = 0; at < COUNT_OF(words); at++) {
        if (str_is_fold(text, words[at])) {
            return true;
        }
    }
    return str_starts_with(text, STR("0000-00-00")); /* MySQL's missing date */
}

const char *bad_value_advice(const Type *type, UNUSED Str text) {
    switch (type->id) {
    case TYPE_DATE: return "Specify its pattern in the option dateFormat";
    case TYPE_TIMESTAMP: return "Specify its pattern in the option timestampFormat";
    case TYPE_TIMESTAMP_NTZ: return "Specify its pattern in the option timestampNTZFormat";
    default: return "Declare a type that holds it, or read it as a STRING and convert it";
    }
}

/* Such as 1,5 or 1.234,5: digits after the only comma, and before it digits in any groups. */
static bool is_number_with_one_comma(Str text) {
    Scanner in = scanner_over(str_trim(text));
    scanner_take_sign(&in);
    bool has_digits;
    do {
        has_digits = scanner_take_digits(&in).size;
    } while (has_digits && (scanner_take(&in, '.') || scanner_take(&in, ' ') || scanner_take(&in, '\'') ||
                            scanner_take_word(&in, "\u00a0") || scanner_take_word(&in, "\u202f")));
    return has_digits && scanner_take(&in, ',') && scanner_take_digits(&in).size && scanner_done(&in);
}

static bool has_decimal_comma(const BadValueRules *rules, const Type *type, Str text, bool is_read) {
    if (!type_is_numeric(type) || (rules->has_decimal_comma && type->id == TYPE_DECIMAL)) {
        return false;
    }
    if (is_number_with_one_comma(text)) {
        return rules->doubts_thousands || !java_commas_group_thousands(text);
    }
    return is_read && !java_commas_group_thousands(text);
}

static void keep_first(Example *example, const Line *record, const Type *type, Str text) {
    if (!example->type) {
        *example = (Example){.type = type, .text = text, .line = reporter_line_number_at(record, text.data)};
    }
}

static Str column_name(const BadValues *bad, size_t column) { return bad->request->schema->fields.items[column].name; }

static bool is_name(const BadValues *bad, size_t column, Str text) {
    return bad->rules.header_advice && str_equal_fold(str_trim(text), column_name(bad, column));
}

void bad_values_add(BadValues *bad, const Line *record, size_t column, const Type *type, Str text, bool is_read) {
    if (!bad->columns) {
        bad->columns = ARENA_ARRAY(bad->arena, ColumnTally, bad->request->schema->fields.count);
    }
    ColumnTally *tally = &bad->columns[column];
    if (has_decimal_comma(&bad->rules, type, text, is_read) || (is_read && type_is_datetime(type))) {
        keep_first(&tally->doubtful, record, type, text);
    }
    if (is_read) {
        return;
    }
    tally->count++;
    keep_first(&tally->first, record, type, text);
    if (!tally->has_value && !bad_value_means_missing(text) && !is_name(bad, column, text)) {
        tally->meant++;
        keep_first(&tally->first_meant, record, type, text);
    }
}

/* ---- A column in which nothing parses. ---- */

static bool has_value(const Vector *values) {
    for (size_t row = 0; row < values->count; row++) {
        if (vector_is_valid(values, row)) {
            return true;
        }
    }
    return false;
}

/* Reads the column from the start of the file to its first value, so the verdict depends on no filter, limit or split.
 * That reader has no summary, and so makes no such search itself. */
static bool search_file(const BadValues *bad, uint32_t column, bool *found, Error *err) {
    const Format *format = bad->rules.format;
    ReadRequest whole = {.context = bad->request->context,
                         .file = bad->request->file,
                         .schema = bad->request->schema,
                         .columns = &column,
                         .column_count = 1};
    whole.context.warnings = NULL;
    Arena *scratch = arena_child(bad->arena);
    Reader *reader = format->open_reader(scratch, &whole, err);
    bool ok = reader;
    for (uint32_t rows; ok && !*found && (ok = format->next(reader, &rows, err)) && rows;) {
        const Vector *values = format->column(reader, 0, (Selection){.count = rows}, err);
        ok = values;
        *found = ok && has_value(values);
    }
    arena_free(scratch);
    return ok;
}

/* The file's other splits are spared the search. */
static bool find_value(const BadValues *bad, size_t column, bool *found, Error *err) {
    const LineSummary *summary = (const LineSummary *)bad->request->summary;
    _Atomic uint64_t *word = column < SUMMARIZED_COLUMNS ? &summary->columns_with_values[column / 64] : NULL;
    uint64_t bit = (uint64_t)1 << column % 64;
    *found = word && (atomic_load(word) & bit);
    if (!*found && !search_file(bad, (uint32_t)column, found, err)) {
        return false;
    }
    if (word && *found) {
        atomic_fetch_or(word, bit);
    }
    return true;
}

static const char *spell_type(const BadValues *bad, const Type *type) {
    return type_sql(bad->reporter->scratch, type).data;
}

static bool check_has_value(const BadValues *bad, size_t column, const Vector *values, Error *err) {
    ColumnTally *tally = &bad->columns[column];
    const Example *example = &tally->first_meant;
    /* Where the source has other files, one value alone in a small file is a stray one. */
    uint64_t least = bad->request->files.count > 1 ? 2 : 1;
    tally->has_value = tally->has_value || has_value(values);
    if (tally->has_value || !example->type || tally->meant < least || !bad->reporter->is_strict ||
        !bad->request->summary) {
        return true;
    }
    if (!find_value(bad, column, &tally->has_value, err)) {
        return false;
    }
    return tally->has_value ||
           reporter_doubt(bad->reporter, example->line, bad->rules.advice(example->type, example->text), err,
                          "no value of the column `%.*s` can be read, and '%s' is not a valid %s",
                          STR_ARG(column_name(bad, column)), reporter_excerpt(bad->reporter, example->text),
                          spell_type(bad, example->type));
}

/* ---- Reporting. ---- */

static bool check_doubtful(const BadValues *bad, size_t column, Error *err) {
    const Example *example = &bad->columns[column].doubtful;
    if (example->type && type_is_datetime(example->type)) {
        return reporter_doubt(
            bad->reporter, example->line,
            "If it is a spreadsheet's count of days, read it as an INT and add it to DATE '1899-12-30'", err,
            "'%s' in the column `%.*s` would be read as a year", reporter_excerpt(bad->reporter, example->text),
            STR_ARG(column_name(bad, column)));
    }
    const char *fix =
        bad->reporter->has_mode
            ? "For a DECIMAL, set the option locale, as to de-DE. Or read the column as a STRING and convert it"
            : "Declare the column as a STRING and convert it";
    return !example->type ||
           reporter_doubt(bad->reporter, example->line, fix, err,
                          "'%s' in the column `%.*s` seems to have a decimal comma",
                          reporter_excerpt(bad->reporter, example->text), STR_ARG(column_name(bad, column)));
}

static void warn(const BadValues *bad, size_t column) {
    const ColumnTally *tally = &bad->columns[column];
    const Example *example = &tally->first;
    Str name = column_name(bad, column);
    Occurrences found = {.topic = name, .unit = "value", .position = tally->reported, .count = tally->count};
    const char *advice = is_name(bad, column, example->text) ? bad->rules.header_advice
                                                             : bad->rules.advice(example->type, example->text);
    reporter_counted(bad->reporter, example->line, found, "'%s' is not a valid %s, so it is NULL in `%.*s`. %s",
                     reporter_excerpt(bad->reporter, example->text), spell_type(bad, example->type), STR_ARG(name),
                     advice);
}

bool bad_values_settle(BadValues *bad, size_t column, const Vector *values, Error *err) {
    ColumnTally *tally = bad->columns ? &bad->columns[column] : NULL;
    if (!tally || (!tally->count && !tally->doubtful.type)) {
        return true;
    }
    if (!check_doubtful(bad, column, err) || !check_has_value(bad, column, values, err)) {
        return false;
    }
    if (tally->count) {
        warn(bad, column);
    }
    *tally =
        (ColumnTally){.reported = tally->reported + tally->count, .meant = tally->meant, .has_value = tally->has_value};
    return true;
}

bool bad_values_settle_all(BadValues *bad, const Vector *records, Error *err) {
    for (size_t column = 0; bad->columns && column < records->type->fields.count; column++) {
        if (!bad_values_settle(bad, column, records->children[column], err)) {
            return false;
        }
    }
    return true;
}
