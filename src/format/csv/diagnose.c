/* diagnose.c: recognising the usual mistakes in reading a CSV file. */
#include "format/csv/diagnose.h"

#include "column/scanner.h"

enum { RECORDS_LOOKED_AT = 8 };

static size_t count_fields(const CsvSource *source, const CsvOptions *options, const Line *line) {
    return csv_split(options, lines_scratch(source->lines), line->text, NULL, 0).count;
}

/* Another delimiter fits if it cuts each of the first records into as many fields, and more than the present one. */
static bool find_other_delimiter(const CsvSource *source, Lines first) {
    static const char *const delimiters[] = {";", "\t", "|", ",", "\x01"};
    static const char *const spellings[] = {";", "\\t", "|", ",", "\\u0001"};
    size_t present = count_fields(source, source->options, &first.items[0]);
    bool is_declared = source->columns.count > 1;
    if (present == source->columns.count && is_declared) {
        return false;
    }
    for (size_t at = 0; at < COUNT_OF(delimiters); at++) {
        CsvOptions other = *source->options;
        other.delimiter = str_from(delimiters[at]);
        size_t count = count_fields(source, &other, &first.items[0]), fitting = 1;
        while (fitting < first.count && count_fields(source, &other, &first.items[fitting]) == count) {
            fitting++;
        }
        if (count > present && (fitting == first.count || count == source->columns.count)) {
            if (lines_should_warn(source->lines, STR("delimiter"))) {
                lines_warn(
                    source->lines, &first.items[0],
                    "the fields seem to be separated by '%s', and are not split there. Set the option sep to '%s'.",
                    spellings[at], spellings[at]);
            }
            return true;
        }
    }
    return false;
}

static size_t count_filled(const CsvSource *source, const Line *line) {
    StrList fields = csv_split_all(source->options, lines_scratch(source->lines), line->text);
    size_t filled = 0;
    for (size_t at = 0; at < fields.count; at++) {
        filled += fields.items[at].size > 0;
    }
    return filled;
}

/* A title fills one cell at most, or has fewer fields than two lines below it that agree. */
static bool find_title(const CsvSource *source, Lines first) {
    const CsvOptions *options = source->options;
    const Line *top = &first.items[0];
    size_t filled = count_filled(source, top), fields = count_fields(source, options, top), before = 0;
    bool is_narrow = false, is_sparse = false;
    for (const Line *line = top + 1; line < top + first.count; line++) {
        size_t below = count_fields(source, options, line);
        is_narrow |= fields < below && below == before;
        is_sparse |= options->header && filled <= 1 && count_filled(source, line) > 2;
        before = below;
    }
    if (!is_sparse && !(is_narrow && (options->header || filled <= 1))) {
        return false;
    }
    if (lines_should_warn(source->lines, STR("title"))) {
        lines_warn(
            source->lines, top,
            "'%s' has fewer fields than the lines below it, and is read as %s. If it is a title above the header, "
            "remove it, or start it with a character that the option comment names.",
            lines_excerpt(source->lines, top->text), source->options->header ? "the header" : "a row");
    }
    return true;
}

static size_t find_column(const CsvSource *source, Str name) {
    size_t at = 0;
    while (at < source->columns.count && !str_equal_fold(str_trim(name), source->columns.items[at].name)) {
        at++;
    }
    return at;
}

/* Columns are matched by position, whatever the first line calls them. */
static bool check_names(const CsvSource *source, const Line *top) {
    StrList names = csv_split_all(source->options, lines_scratch(source->lines), top->text);
    size_t in_place = 0;
    for (size_t at = 0; at < names.count; at++) {
        size_t column = find_column(source, names.items[at]);
        in_place += column == at && column < source->columns.count;
        if (source->options->header && column != at && column < source->columns.count &&
            lines_should_warn(source->lines, STR("order"))) {
            lines_warn(
                source->lines, top,
                "the header has `%s` as field %zu, but it is column %zu. Fields are matched by position: declare "
                "the columns in the file's order, or set the option enforceSchema to false to refuse such a file.",
                lines_excerpt(source->lines, names.items[at]), at + 1, column + 1);
        }
    }
    if (!source->options->header && in_place == names.count && lines_should_warn(source->lines, STR("header"))) {
        lines_warn(source->lines, top, "the columns' names are read as a row. Set the option header to true.");
    }
    return !source->options->header && in_place == names.count;
}

bool csv_diagnose_start(const CsvSource *source, Lines first) {
    first.count = MIN(first.count, RECORDS_LOOKED_AT);
    return find_other_delimiter(source, first) || find_title(source, first) || check_names(source, &first.items[0]);
}

void csv_diagnose_shape(const CsvSource *source, const Line *line, CsvShape shape) {
    if (shape.unclosed && lines_should_warn(source->lines, STR("unclosed"))) {
        lines_warn(source->lines, line, "%s",
                   source->options->record.multi_line
                       ? "a quote is never closed, so its value runs to the end of the file. The file may be cut short."
                       : "a quoted value is not closed on its line. If it holds a line break, set the option multiLine "
                         "to true; otherwise its record is split into several rows.");
    } else if (shape.stray && !shape.unclosed && lines_should_warn(source->lines, STR("stray"))) {
        lines_warn(
            source->lines, line,
            "a quoted value holds a quote that is not escaped, so it may keep its quotes or be split. If the file "
            "doubles its quotes, as spreadsheets do, set the option escape to '\"'.");
    } else if (!shape.unclosed && !shape.stray && lines_should_warn(source->lines, STR("count"))) {
        lines_warn(source->lines, line,
                   "the number of fields is %zu and not %zu, so %s. Check the options sep and quote, or set the option "
                   "mode to FAILFAST to refuse such records.",
                   shape.count, source->columns.count,
                   shape.count < source->columns.count ? "the last columns are NULL" : "the last fields are dropped");
    }
}

static const char *value_advice(const Field *column, Str text) {
    const Type *type = column->type;
    if (str_equal_fold(text, column->name)) {
        return "The line seems to be a header, and only the first line can be one: remove what is above it";
    }
    if (str_trim(text).size < text.size) {
        return "Set the options ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace to true to drop its blanks";
    }
    bool has_digit = false;
    for (size_t at = 0; at < text.size; at++) {
        has_digit |= ascii_is_digit(text.data[at]);
    }
    return !has_digit                       ? "If it stands for a missing value, name it in the option nullValue"
           : type->id == TYPE_DATE          ? "Give its pattern in the option dateFormat"
           : type->id == TYPE_TIMESTAMP     ? "Give its pattern in the option timestampFormat"
           : type->id == TYPE_TIMESTAMP_NTZ ? "Give its pattern in the option timestampNTZFormat"
                                            : "Declare a type that holds it, or read it as a STRING and convert it";
}

void csv_diagnose_value(const CsvSource *source, const Line *line, const Field *column, Str text) {
    if (lines_should_warn(source->lines, column->name)) {
        lines_warn(source->lines, line,
                   "'%s' is not a valid %s, so `%.*s` is NULL. %s; or set the option mode to FAILFAST to refuse it.",
                   lines_excerpt(source->lines, text), type_sql(lines_scratch(source->lines), column->type).data,
                   STR_ARG(column->name), value_advice(column, text));
    }
}

void csv_diagnose_comma(const CsvSource *source, const Line *line, const Field *column, Str text) {
    const char *comma = memrchr(text.data, ',', text.size);
    Scanner after = {comma + 1, text.data + text.size};
    bool groups = scanner_take_digits(&after).size == 3 && !memchr(text.data, '.', (size_t)(comma - text.data));
    if (!groups && lines_should_warn(source->lines, column->name)) {
        lines_warn(
            source->lines, line,
            "the comma of '%s' in `%.*s` is dropped, as one between thousands. If it is a decimal comma, read the "
            "column as a STRING and convert it.",
            lines_excerpt(source->lines, text), STR_ARG(column->name));
    }
}
