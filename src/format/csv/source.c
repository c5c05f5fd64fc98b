/* source.c: finding a file's dialect, and its records. */
#include "format/csv/source.h"

#include "base/text/byte_search.h"
#include "value/scanner.h"

static size_t record_size(const void *options, Str text) { return csv_record_size(options, text); }

static size_t size_to_line_end(const void *context, Str text) {
    const CsvSource *source = context;
    CsvOptions options = source->options;
    options.record.line_separator = source->ends_in_crlf ? STR("\r\n") : STR("\n");
    return csv_record_size(&options, text);
}

LineLayout csv_layout(const CsvOptions *options, bool is_strict) {
    return (LineLayout){.is_strict = is_strict,
                        .has_mode = true,
                        .encoding = options->record.encoding,
                        .encoding_option = "the option encoding",
                        .invalid_text = INVALID_TEXT_REPLACED,
                        .separator = options->record.line_separator,
                        .records = {.size = options->record.multi_line ? record_size : NULL, .context = options}};
}

/* ---- Records. ---- */

/* In a file whose lines end in CRLF, those inside quotes become LF. */
static Str without_returns(Arena *scratch, Str record) {
    Buffer out = {.arena = scratch};
    for (size_t found; (found = str_find(record, STR("\r\n"))) != SIZE_MAX;) {
        buffer_append(&out, str_slice(record, 0, found));
        record = str_slice(record, found + 1, record.size);
    }
    buffer_append(&out, record);
    return buffer_str(&out);
}

static bool holds_record(const CsvOptions *options, Str line) {
    if (!line.size || (options->comment && line.data[0] == options->comment)) {
        return false;
    }
    return (unsigned char)line.data[0] > ' ' || options->record.multi_line || str_trim(line).size;
}

static Lines keep_records(const CsvSource *source, Lines lines) {
    Lines records = {.items = lines.items};
    for (Line *line = lines.items; line < lines.items + lines.count; line++) {
        if (source->ends_in_crlf && memchr(line->text.data, '\r', line->text.size)) {
            line->text = without_returns(source->reporter->scratch, line->text);
        }
        /* Another program has added lines with its own ends. */
        if (source->options.record.multi_line && source->reporter->is_strict &&
            str_ends_with(line->text, source->ends_in_crlf ? STR("\n") : STR("\r"))) {
            line->text.size--;
        }
        if (holds_record(&source->options, line->text)) {
            records.items[records.count++] = *line;
        }
    }
    return records;
}

bool csv_source_next(const CsvSource *source, uint32_t most, Lines *records, Error *err) {
    Lines lines;
    do {
        if (!lines_next(source->lines, most, &lines, err)) {
            return false;
        }
        *records = keep_records(source, lines);
    } while (lines.count && !records->count);
    return true;
}

/* ---- The dialect. ---- */

/* As in Spark, the first line break of a multiLine file says what ends its records. */
static bool find_line_end(CsvSource *source, Error *err) {
    Str text;
    if (!lines_peek_text(source->lines, &text, &(bool){0}, err)) {
        return false;
    }
    const char *end = text.data + text.size, *first = bytes_find_either(text.data, end, '\n', '\r');
    source->ends_in_crlf = str_starts_with((Str){.data = first, .size = (size_t)(end - first)}, STR("\r\n"));
    if (source->ends_in_crlf || (first < end && *first == '\n')) {
        lines_set_records(source->lines, (RecordFinder){.size = size_to_line_end, .context = source});
    }
    return true;
}

static StrList cut_fields(const void *context, Arena *arena, Str line, Str delimiter) {
    CsvOptions options = *(const CsvOptions *)context;
    options.delimiter = delimiter;
    return csv_split_all(&options, arena, line);
}

/* What Excel's line `sep=;` names, or absent for any other line. */
static Str hinted_delimiter(Str line) {
    if (line.size >= 2 && line.data[0] == '"' && line.data[line.size - 1] == '"') {
        line = str_slice(line, 1, line.size - 1);
    }
    size_t size = STR("sep=").size;
    bool is_hint = line.size == size + 1 && str_is_fold(str_slice(line, 0, size), "sep=") &&
                   !ascii_is_letter(line.data[size]) && !ascii_is_digit(line.data[size]);
    return is_hint ? str_slice(line, size, line.size) : (Str){0};
}

static bool find_head(Arena *arena, CsvSource *source, const FormatContext *context, FieldList columns, Error *err) {
    CsvOptions *options = &source->options;
    Lines first;
    if (!lines_peek(source->lines, &first, err)) {
        return false;
    }
    Str hinted = first.count ? arena_str(arena, hinted_delimiter(first.items[0].text)) : (Str){0};
    if (hinted.data) {
        first = (Lines){.items = first.items + 1, .count = first.count - 1};
    }
    HeadRequest request = {.reporter = source->reporter,
                           .syntax = source->syntax,
                           .records = keep_records(source, first),
                           .columns = columns,
                           .delimiter = hinted.data ? hinted : options->delimiter,
                           .keeps_delimiter = hinted.data || !table_delimiter_is_usual(options->delimiter),
                           .keeps_positions = options->names_enforcement,
                           .has_header = options->header,
                           .has_hint = hinted.data,
                           .refuses_repairs = context->refuses_repairs};
    if (!table_head_find(arena, &request, &source->head, err)) {
        return false;
    }
    const TableHead *head = &source->head;
    options->delimiter = head->delimiter;
    lines_set_header(source->lines, MAX(head->line, (uint64_t)(hinted.data != NULL)));
    return true;
}

CsvSource *csv_source_open(Arena *arena, const ReadRequest *request, const CsvOptions *options, FieldList columns,
                           bool is_strict, Error *err) {
    CsvSource *source = ARENA_NEW(arena, CsvSource);
    source->options = *options;
    source->syntax = (TableSyntax){
        .cut = cut_fields,
        .context = &source->options,
        .delimiter_fix = "Set the option sep to",
        .title_fix =
            "Declare the columns with the header's names, or name the title's first character in the option comment",
        .order_fix = "Declare the columns with the header's names, or set the option enforceSchema to true to match "
                     "them by position",
        .header_fix = "Set the option header to true"};
    LineLayout layout = csv_layout(&source->options, is_strict);
    source->lines = lines_open(arena, request, &layout, err);
    if (!source->lines) {
        return NULL;
    }
    source->reporter = lines_reporter(source->lines);
    if (options->record.multi_line && !options->record.line_separator.data && !find_line_end(source, err)) {
        return NULL;
    }
    return !is_strict || find_head(arena, source, &request->context, columns, err) ? source : NULL;
}

/* ---- Checks. ---- */

static bool report_unclosed(const CsvSource *source, const Line *record, Error *err) {
    if (source->options.record.multi_line || lines_lacks_end(source->lines, record)) {
        return reporter_doubt(source->reporter, record->number,
                              "Copy the file again, or if its values are not quoted, set the option quote to ''", err,
                              "a quote is never closed, so the file may be cut short");
    }
    return reporter_doubt(
        source->reporter, record->number,
        "If the value contains a line break, set the option multiLine to true. If it ends in a backslash, "
        "set the option escape to '\"'. If values are not quoted, set the option quote to ''",
        err, "a quoted value is not closed on its line");
}

bool csv_check_quotes(const CsvSource *source, const Line *record, CsvShape shape, size_t expected, Error *err) {
    const CsvOptions *options = &source->options;
    if (shape.stray && options->stray_quotes == STRAY_RAISE_ERROR) {
        return reporter_failure(source->reporter, record->number, err,
                                "a quoted value contains a quote that is not escaped");
    }
    if (shape.unclosed) {
        return report_unclosed(source, record, err);
    }
    if (options->names_quote_handling) {
        return true;
    }
    CsvOptions doubling = *options;
    doubling.escape = doubling.quote;
    doubling.escape_of_escape = '\0';
    CsvShape doubled = csv_split(&doubling, source->reporter->scratch, record->text, NULL, 0);
    const char *fix = "If the file doubles its quotes, as spreadsheets do, set the option escape to '\"'. Otherwise "
                      "see the option unescapedQuoteHandling";
    if (shape.count != (doubled.stray || doubled.unclosed ? expected : doubled.count)) {
        return reporter_doubt(source->reporter, record->number, fix, err,
                              "a quoted value contains a quote that is not escaped, which shifts the fields after it");
    }
    reporter_line(source->reporter, record->number,
                  "a quoted value contains a quote that is not escaped, so it keeps its quotes. %s", fix);
    return true;
}

bool csv_check_limits(const CsvSource *source, const Line *record, CsvShape shape, StrList fields, Error *err) {
    const char *option = csv_exceeded_limit(&source->options, shape, fields.items, fields.count);
    return !option || reporter_failure(source->reporter, record->number, err,
                                       "the record is over the limit that the option %s sets", option);
}

bool csv_check_related(const CsvSource *source, StrList other_names, const char *other_path, Error *err) {
    const Reporter *reporter = source->reporter;
    StrList names = source->head.names;
    size_t field = header_difference(reporter->scratch, names, other_names);
    return field == SIZE_MAX ||
           reporter_doubt(
               reporter, source->head.line,
               "Read the files separately, or set the option enforceSchema to true to match their fields by position",
               err, "its header has '%s' as field %zu, where that of %s has '%s'",
               reporter_excerpt(reporter, names.items[field]), field + 1, other_path,
               reporter_excerpt(reporter, other_names.items[field]));
}
