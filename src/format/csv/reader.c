/* reader.c: each batch of records is cut into a table of fields, and a column is converted when it is asked for.
 * Where the mode or the corrupt-record column must know which records are malformed, all are converted at once. */
#include "format/csv/reader.h"

#include "format/csv/source.h"
#include "format/formats.h"
#include "format/text/bad_values.h"
#include "format/text/malformed.h"
#include "record/csv/values.h"

/* Bounds the table of fields, whatever the number of columns. */
enum { FIELDS_IN_BATCH = 64 << 10 };

typedef struct CsvReader {
    Arena *arena;
    ReadRequest request;
    const CsvOptions *options; /* as they were given */
    const CsvSource *source;
    FieldList columns;     /* those that have a field in the file */
    size_t corrupt_column; /* in the schema */
    Malformed malformed;
    BadValues *bad_values;
    bool is_eager;
    bool reads_all;     /* so a record with another number of fields is malformed */
    bool has_started;   /* the header has been passed */
    size_t field_count; /* that a record should have */
    size_t width;       /* the fields that are kept of each record */
    uint32_t most_rows;
    Str *fields;
    Lines records;
    bool is_malformed[BATCH_ROWS];
} CsvReader;

static const CsvOptions *options_of(Arena *arena, const FormatContext *context, Error *err) {
    return csv_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err);
}

const FileSummary *csv_summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    const CsvOptions *options = options_of(arena, context, err);
    if (!options) {
        return NULL;
    }
    LineLayout layout = csv_layout(options, false);
    return lines_summarize(arena, file, &layout, err);
}

/* ---- Opening. ---- */

/* Of a requested column, or FIELD_MISSING. The corrupt-record column has no field in the file. */
static uint32_t field_position(const CsvReader *reader, size_t column) {
    uint32_t position = reader->request.columns[column];
    if (position == reader->corrupt_column) {
        return FIELD_MISSING;
    }
    return table_field_of(&reader->source->head, position - (position > reader->corrupt_column));
}

static const char *value_advice(const Type *type, Str text) {
    if (str_trim(text).size < text.size) {
        return "Set the options ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace to true to trim its spaces";
    }
    if (bad_value_means_missing(text)) {
        return "If it stands for a missing value, name it in the option nullValue";
    }
    return bad_value_advice(type, text);
}

static void plan_reading(CsvReader *reader) {
    const ReadRequest *request = &reader->request;
    const CsvSource *source = reader->source;
    const CsvOptions *options = &source->options;
    for (size_t column = 0; column < request->column_count; column++) {
        uint32_t position = field_position(reader, column);
        if (position != FIELD_MISSING) {
            reader->width = MAX(reader->width, (size_t)position + 1);
        }
    }
    bool keeps_corrupt = reader->malformed.text_column != SIZE_MAX;
    reader->reads_all = !options->prunes_columns || request->column_count - keeps_corrupt == reader->columns.count;
    reader->field_count = source->head.has_declared_names ? source->head.names.count : reader->columns.count;
    reader->is_eager = malformed_are_handled(&reader->malformed);
    reader->malformed.filters_first = true;
    reader->has_started = !lines_start_file(source->lines);
    reader->most_rows = (uint32_t)MIN(BATCH_ROWS, 1 + FIELDS_IN_BATCH / (reader->width + 1));
    reader->fields = arena_allocate(reader->arena, sizeof(Str) * reader->width * reader->most_rows);
    BadValueRules rules = {
        .format = &csv_format,
        .advice = value_advice,
        .header_advice = "The line seems to be a header. Only the first line can be one, with the option header",
        .has_decimal_comma = options->record.decimals.has_decimal_comma,
        /* Spreadsheets write semicolons where the comma is the decimal mark. */
        .doubts_thousands = str_is(options->delimiter, ";") && !options_get(request->context.options, "locale").data};
    reader->bad_values = bad_values_new(reader->arena, request, source->reporter, rules);
}

Reader *csv_open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    CsvReader *reader = ARENA_NEW(arena, CsvReader);
    const CsvOptions *options = options_of(arena, &request->context, err);
    if (!options || !format_check_types(&csv_format, request->schema, err) ||
        !record_find_corrupt_column(&options->record, request->schema, &reader->corrupt_column, err)) {
        return NULL;
    }
    reader->arena = arena;
    reader->request = *request;
    reader->options = options;
    for (size_t at = 0; at < request->schema->fields.count; at++) {
        if (at != reader->corrupt_column) {
            list_push(arena, &reader->columns, request->schema->fields.items[at]);
        }
    }
    bool is_strict = record_is_strict(&options->record, request->context.semantics, request->schema);
    reader->source = csv_source_open(arena, request, options, reader->columns, is_strict, err);
    if (!reader->source ||
        !malformed_start(&reader->malformed, &options->record, request, reader->source->reporter, err)) {
        return NULL;
    }
    plan_reading(reader);
    return (Reader *)reader;
}

/* ---- The header. ---- */

static bool check_enforced_names(const CsvReader *reader, const Line *header, StrList names, Error *err) {
    const Reporter *reporter = reader->source->reporter;
    if (names.count != reader->columns.count) {
        return reporter_failure(reporter, header->number, err, "its header has %zu names for %zu columns", names.count,
                                reader->columns.count);
    }
    for (size_t at = 0; at < names.count; at++) {
        Str column = reader->columns.items[at].name;
        if (!semantics_same_name(reader->request.context.semantics, names.items[at], column)) {
            return reporter_failure(reporter, header->number, err,
                                    "its header has '%s' in the place of the column `%.*s`",
                                    reporter_excerpt(reporter, names.items[at]), STR_ARG(column));
        }
    }
    return true;
}

/* Compares the header with that of the nearest file on one side that is not empty. If that file cannot be read, its own
 * reader says so. */
static bool check_neighbour(const CsvReader *reader, bool is_before, Error *err) {
    FileSet files = reader->request.files;
    size_t file = reader->request.file_index;
    do {
        file = is_before ? file - 1 : file + 1;
    } while (file < files.count && !files.size(files.context, file));
    if (file >= files.count) {
        return true;
    }
    Error ignored;
    Arena *scratch = arena_child(reader->arena);
    ReadRequest request = {.file = files.open(files.context, scratch, file, &ignored)};
    const CsvSource *other =
        request.file ? csv_source_open(scratch, &request, reader->options, reader->columns, true, &ignored) : NULL;
    bool ok = !other || csv_check_related(reader->source, other->head.names, file_path(request.file), err);
    file_close(request.file);
    arena_free(scratch);
    return ok;
}

/* Names that are not the columns' may have been renamed on purpose, but then every file has the same ones. */
static bool check_other_headers(const CsvReader *reader, Error *err) {
    const CsvSource *source = reader->source;
    if (!source->reporter->is_strict || source->head.has_declared_names || source->options.names_enforcement) {
        return true;
    }
    return check_neighbour(reader, true, err) && check_neighbour(reader, false, err);
}

static bool pass_header(CsvReader *reader, Error *err) {
    const CsvSource *source = reader->source;
    const CsvOptions *options = &source->options;
    reader->has_started = true;
    if (!options->header) {
        return true;
    }
    reader->records.count--;
    const Line *header = reader->records.items++;
    CsvShape shape = csv_split(options, source->reporter->scratch, header->text, NULL, 0);
    StrList names = csv_split_all(options, source->reporter->scratch, header->text);
    if (shape.unclosed && !csv_check_quotes(source, header, shape, shape.count, err)) {
        return false;
    }
    if (reader->reads_all && source->head.has_declared_names && header_count_filled(names) > reader->columns.count) {
        reporter_line(source->reporter, header->number,
                      "the header has %zu names for %zu columns, and the other fields are not read",
                      header_count_filled(names), reader->columns.count);
    }
    return (options->enforces_schema || check_enforced_names(reader, header, names, err)) &&
           check_other_headers(reader, err);
}

/* ---- Records. ---- */

static bool check_count(const CsvReader *reader, const Line *record, size_t count, Error *err) {
    const CsvSource *source = reader->source;
    size_t expected = reader->field_count;
    if (count > expected && source->ends_in_crlf && count + 1 >= 2 * source->head.names.count &&
        memchr(record->text.data, '\n', record->text.size)) {
        return reporter_doubt(source->reporter, record->number,
                              "Save the file with one kind of line end, or leave out the option multiLine", err,
                              "a line ends in LF where the first ends in CRLF, so it is joined to the next");
    }
    /* Declaring only the first columns of a file is common, so more fields are no surprise unless all are read. */
    if (!reader->is_eager && (reader->reads_all || count < expected)) {
        reporter_line(source->reporter, record->number,
                      "the number of fields is %zu and not %zu, so %s. Check the options sep and quote", count,
                      expected, count < expected ? "the last columns are NULL" : "the last fields are dropped");
    }
    return true;
}

static NEVER_INLINE bool check_shape(CsvReader *reader, size_t row, CsvShape shape, Error *err) {
    const CsvSource *source = reader->source;
    const Line *record = &reader->records.items[row];
    reader->is_malformed[row] = reader->reads_all && shape.count != reader->field_count;
    if (!csv_check_limits(source, record, shape, (StrList){0}, err)) {
        return false;
    }
    if (shape.unclosed || shape.stray) {
        size_t expected =
            source->options.header && source->head.names.count ? source->head.names.count : reader->field_count;
        return csv_check_quotes(source, record, shape, expected, err);
    }
    if (shape.count != reader->field_count) {
        return check_count(reader, record, shape.count, err);
    }
    if (source->options.header && shape.count == record->text.size + 1) {
        reporter_line(source->reporter, record->number, "the line has only separators, and is read as a row of NULLs");
    }
    return true;
}

/* As in Spark, only the fields that are read count. */
static bool check_lengths(const CsvReader *reader, size_t row, Error *err) {
    for (size_t column = 0; column < reader->request.column_count; column++) {
        uint32_t position = field_position(reader, column);
        if (position != FIELD_MISSING &&
            !csv_check_limits(reader->source, &reader->records.items[row], (CsvShape){0},
                              (StrList){.items = &reader->fields[row * reader->width + position], .count = 1}, err)) {
            return false;
        }
    }
    return true;
}

static bool split_records(CsvReader *reader, Error *err) {
    const CsvSource *source = reader->source;
    const CsvOptions *options = &source->options;
    Arena *scratch = source->reporter->scratch;
    size_t width = reader->width, usual_count = MIN(reader->field_count, options->max_columns);
    memset(reader->is_malformed, 0, reader->records.count);
    for (size_t row = 0; row < reader->records.count; row++) {
        Str text = reader->records.items[row].text;
        CsvShape shape = csv_split(options, scratch, text, reader->fields + row * width, width);
        bool is_odd = shape.count != usual_count || shape.unclosed || shape.stray || text.size < shape.count;
        if (UNLIKELY(is_odd) && !check_shape(reader, row, shape, err)) {
            return false;
        }
    }
    for (size_t row = 0; options->max_characters != SIZE_MAX && row < reader->records.count; row++) {
        if (!check_lengths(reader, row, err)) {
            return false;
        }
    }
    return table_check_end(source->lines, &source->syntax, &source->head, reader->records, err);
}

/* ---- Values. ---- */

static NEVER_INLINE bool report_values(const CsvReader *reader, uint32_t column, CsvColumn fields, Selection selection,
                                       const Vector *values, Error *err) {
    for (size_t at = 0; at < selection.count; at++) {
        size_t row = selection_at(selection, at);
        Str text = fields.fields[row * fields.stride];
        bool is_read = vector_is_valid(values, at);
        bool is_bad = !is_read && text.size && !str_equal(text, reader->options->null_text);
        if (is_bad || (is_read && record_value_is_suspect(&reader->options->record, values->type, text))) {
            bad_values_add(reader->bad_values, &reader->records.items[row], column, values->type, text, is_read);
        }
    }
    return bad_values_settle(reader->bad_values, column, values, err);
}

static const Vector *convert(CsvReader *reader, size_t column, Selection selection, Error *err) {
    Arena *scratch = reader->source->reporter->scratch;
    uint32_t schema_column = reader->request.columns[column], position = field_position(reader, column);
    const Type *type = type_child(reader->request.schema, schema_column);
    if (position == FIELD_MISSING) {
        return vector_new_nulls(scratch, type, selection.count);
    }
    CsvColumn fields = {.fields = reader->fields + position, .stride = reader->width};
    CsvFaults faults = {.malformed = reader->is_malformed};
    const Vector *values = csv_column_values(reader->options, scratch, type, fields, selection, &faults);
    bool reports = (faults.any_malformed || faults.any_suspect) && !reader->is_eager;
    return !reports || report_values(reader, schema_column, fields, selection, values, err) ? values : NULL;
}

static bool convert_all(CsvReader *reader, Error *err) {
    Lines records = reader->records;
    Batch rows = batch_new(reader->source->reporter->scratch, reader->request.column_count, records.count);
    for (size_t column = 0; column < rows.column_count; column++) {
        rows.columns[column] = convert(reader, column, (Selection){.count = records.count}, err);
        if (!rows.columns[column]) {
            return false;
        }
    }
    for (uint32_t row = 0; row < records.count; row++) {
        if (reader->is_malformed[row]) {
            malformed_add(&reader->malformed, (MalformedRow){.row = row, .record = records.items[row]});
        }
    }
    malformed_hold(&reader->malformed, rows);
    return true;
}

bool csv_next(Reader *opaque, uint32_t *rows, Error *err) {
    CsvReader *reader = (CsvReader *)opaque;
    while (malformed_next(&reader->malformed, rows, err)) {
        if (*rows) {
            return true;
        }
        bool ok = csv_source_next(reader->source, reader->most_rows, &reader->records, err);
        if (!ok || !reader->records.count) {
            return ok;
        }
        if ((!reader->has_started && !pass_header(reader, err)) || !split_records(reader, err) ||
            (reader->is_eager && !convert_all(reader, err))) {
            return false;
        }
        if (!reader->is_eager && reader->records.count) {
            *rows = reader->records.count;
            return true;
        }
    }
    return false;
}

const Vector *csv_column(Reader *opaque, size_t column, Selection selection, Error *err) {
    CsvReader *reader = (CsvReader *)opaque;
    return reader->is_eager ? malformed_column(&reader->malformed, column, selection, err)
                            : convert(reader, column, selection, err);
}
