/* reader.c: each batch of records is cut into a table of fields, and a column is converted when it is asked for.
 * Where the mode or the corrupt-record column must know which records are malformed, all are converted at once. */
#include "format/csv/reader.h"

#include "format/csv/diagnose.h"
#include "format/formats.h"
#include "format/text/malformed.h"
#include "record/csv_values.h"

/* Bounds the table of fields, whatever the number of columns. */
enum { FIELDS_IN_BATCH = 64 << 10 };

typedef struct CsvReader {
    CsvSource source;
    ReadRequest request;
    size_t corrupt_column; /* in the schema */
    Malformed malformed;
    bool is_eager;
    bool reads_all;   /* so a record with another number of fields is malformed */
    bool has_started; /* the header has been passed */
    bool is_quiet;    /* the cause of what follows has been reported */
    size_t width;     /* the fields that are kept of each record */
    uint32_t most_rows;
    Str *fields;
    Lines records;
    Batch converted;
} CsvReader;

static size_t record_size(const void *options, Str text) { return csv_record_size(options, text); }

static LineLayout layout_of(const CsvOptions *options) {
    return (LineLayout){.encoding = options->record.encoding,
                        .encoding_advice = "name it in the option encoding",
                        .invalid_text = INVALID_TEXT_REPLACED,
                        .separator = options->record.line_separator,
                        .record_size = options->record.multi_line ? record_size : NULL,
                        .context = options};
}

static const CsvOptions *options_of(Arena *arena, const FormatContext *context, Error *err) {
    return csv_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err);
}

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

/* The next lines that are neither blank nor comments. */
static bool next_records(const CsvSource *source, uint32_t most, Lines *records, Error *err) {
    const CsvOptions *options = source->options;
    Lines lines;
    do {
        if (!lines_next(source->lines, most, &lines, err)) {
            return false;
        }
        *records = (Lines){lines.items, 0};
        for (Line *line = lines.items; line < lines.items + lines.count; line++) {
            if (options->record.multi_line && lines_end_in_crlf(source->lines) &&
                memchr(line->text.data, '\r', line->text.size)) {
                line->text = without_returns(lines_scratch(source->lines), line->text);
            }
            if (holds_record(options, line->text)) {
                records->items[records->count++] = *line;
            }
        }
    } while (lines.count && !records->count);
    return true;
}

static bool infer_columns(Arena *arena, CsvSource *source, Error *err) {
    const CsvOptions *options = source->options;
    Arena *scratch = lines_scratch(source->lines);
    Lines records;
    bool ok = next_records(source, BATCH_ROWS, &records, err);
    if (!ok || !records.count) {
        return ok;
    }
    StrList fields = csv_split_all(options, arena, records.items[0].text);
    if (csv_split(options, scratch, records.items[0].text, NULL, 0).count > CSV_MAX_COLUMNS) {
        return error_limit(err, "The number of columns", CSV_MAX_COLUMNS);
    }
    FieldList columns = source->columns =
        csv_columns(options, arena, source->semantics, options->header ? fields.items : NULL, fields.count);
    for (size_t first = options->header; options->infers_types && ok && records.count; first = 0) {
        for (size_t row = first; row < records.count; row++) {
            csv_split(options, scratch, records.items[row].text, fields.items, fields.count);
            for (size_t at = 0; at < fields.count; at++) {
                columns.items[at].type = csv_infer_type(options, scratch, columns.items[at].type, fields.items[at]);
            }
        }
        ok = next_records(source, BATCH_ROWS, &records, err);
    }
    return ok;
}

const Type *csv_infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err) {
    Arena *scratch = arena_child(arena);
    CsvSource source = {options_of(scratch, context, err), .semantics = context->semantics};
    if (source.options) {
        LineLayout layout = layout_of(source.options);
        source.lines = lines_open(scratch, &(ReadRequest){{context->options, context->semantics}, file}, &layout, err);
    }
    const Type *schema = source.lines && infer_columns(scratch, &source, err)
                             ? type_copy(arena, type_struct(scratch, source.columns))
                             : NULL;
    arena_free(scratch);
    return schema;
}

const FileSummary *csv_summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    const CsvOptions *options = options_of(arena, context, err);
    if (!options) {
        return NULL;
    }
    LineLayout layout = layout_of(options);
    return lines_summarize(arena, file, &layout, err);
}

/* The corrupt-record column has no field in the file. */
static size_t field_position(const CsvReader *reader, size_t column) {
    uint32_t position = reader->request.columns[column];
    return position - (position > reader->corrupt_column);
}

static void plan_reading(Arena *arena, CsvReader *reader) {
    const ReadRequest *request = &reader->request;
    const CsvOptions *options = reader->source.options;
    for (size_t at = 0; at < request->schema->fields.count; at++) {
        if (at != reader->corrupt_column) {
            list_push(arena, &reader->source.columns, request->schema->fields.items[at]);
        }
    }
    bool keeps_corrupt = reader->malformed.text_column != SIZE_MAX;
    for (size_t column = 0; column < request->column_count; column++) {
        if (column != reader->malformed.text_column) {
            reader->width = MAX(reader->width, field_position(reader, column) + 1);
        }
    }
    reader->reads_all =
        !options->prunes_columns || request->column_count - keeps_corrupt == reader->source.columns.count;
    reader->width = reader->reads_all ? reader->source.columns.count : reader->width;
    reader->is_eager = options->record.mode != MODE_PERMISSIVE || keeps_corrupt;
    reader->is_quiet = reader->is_eager;
    reader->most_rows = (uint32_t)MIN(BATCH_ROWS, 1 + FIELDS_IN_BATCH / (reader->width + 1));
    reader->fields = arena_allocate(arena, sizeof(Str) * reader->width * reader->most_rows);
}

Reader *csv_open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    CsvReader *reader = ARENA_NEW(arena, CsvReader);
    const CsvOptions *options = options_of(arena, &request->context, err);
    if (!options || !format_check_types(&csv_format, request->schema, err) ||
        !record_find_corrupt_column(&options->record, request->schema, &reader->corrupt_column, err)) {
        return NULL;
    }
    LineLayout layout = layout_of(options);
    LineReader *lines = lines_open(arena, request, &layout, err);
    if (!lines || !malformed_start(&reader->malformed, &options->record, request, lines, err)) {
        return NULL;
    }
    reader->source = (CsvSource){options, lines, request->context.semantics};
    reader->request = *request;
    reader->has_started = !lines_start_file(lines);
    plan_reading(arena, reader);
    return (Reader *)reader;
}

static bool check_header(const CsvSource *source, const Line *header, Error *err) {
    StrList names = csv_split_all(source->options, lines_scratch(source->lines), header->text);
    if (names.count != source->columns.count) {
        return lines_fail(source->lines, header, err, "its header has %zu names for %zu columns", names.count,
                          source->columns.count);
    }
    for (size_t at = 0; at < names.count; at++) {
        if (!semantics_same_name(source->semantics, names.items[at], source->columns.items[at].name)) {
            return lines_fail(source->lines, header, err, "its header has '%s' in the place of the column `%.*s`",
                              lines_excerpt(source->lines, names.items[at]), STR_ARG(source->columns.items[at].name));
        }
    }
    return true;
}

static bool pass_header(CsvReader *reader, Error *err) {
    const CsvOptions *options = reader->source.options;
    reader->has_started = true;
    reader->is_quiet |= csv_diagnose_start(&reader->source, reader->records);
    if (!options->header) {
        return true;
    }
    reader->records.count--;
    const Line *header = reader->records.items++;
    return options->enforces_schema || check_header(&reader->source, header, err);
}

static NEVER_INLINE bool note_shape(CsvReader *reader, size_t row, CsvShape shape, Error *err) {
    const CsvSource *source = &reader->source;
    const Line *line = &reader->records.items[row];
    if (shape.stray && source->options->stray_quotes == STRAY_RAISE_ERROR) {
        return lines_fail(source->lines, line, err, "a quoted value holds a quote that is not escaped");
    }
    if (reader->reads_all && shape.count != reader->width) {
        reader->malformed.rows[row] = reader->malformed.any = true;
    }
    /* Declaring only the first columns of a file is common, so more fields are no surprise unless all are read. */
    bool surprises = reader->reads_all || shape.count < source->columns.count;
    if (shape.unclosed || shape.stray || (surprises && !reader->is_quiet)) {
        csv_diagnose_shape(source, line, shape);
    }
    reader->is_quiet |= shape.unclosed && !source->options->record.multi_line;
    return true;
}

static bool split_records(CsvReader *reader, Error *err) {
    const CsvOptions *options = reader->source.options;
    Arena *scratch = lines_scratch(reader->source.lines);
    size_t width = reader->width;
    memset(reader->malformed.rows, 0, reader->records.count);
    reader->malformed.any = false;
    for (size_t row = 0; row < reader->records.count; row++) {
        Str text = reader->records.items[row].text;
        CsvShape shape = csv_split(options, scratch, text, reader->fields + row * width, width);
        if (UNLIKELY(shape.count != reader->source.columns.count || shape.unclosed || shape.stray) &&
            !note_shape(reader, row, shape, err)) {
            return false;
        }
    }
    return true;
}

static void diagnose_column(CsvReader *reader, const Field *field, CsvColumn column, Selection selection,
                            const Vector *values) {
    const CsvSource *source = &reader->source;
    for (size_t at = 0; at < selection.count; at++) {
        size_t row = selection_at(selection, at);
        Str text = column.fields[row * column.stride];
        const Line *line = &reader->records.items[row];
        if (!vector_is_valid(values, at) && text.size && !str_equal(text, source->options->null_text)) {
            csv_diagnose_value(source, line, field, text);
            return;
        }
        if (field->type->id == TYPE_DECIMAL && vector_is_valid(values, at) && memchr(text.data, ',', text.size)) {
            csv_diagnose_comma(source, line, field, text);
        }
    }
}

static const Vector *convert(CsvReader *reader, size_t column, Selection selection) {
    const Field *field = &reader->request.schema->fields.items[reader->request.columns[column]];
    CsvColumn fields = {reader->fields + field_position(reader, column), reader->width};
    CsvFaults faults = {reader->malformed.rows};
    const Vector *values = csv_column_values(reader->source.options, lines_scratch(reader->source.lines), field->type,
                                             fields, selection, &faults);
    reader->malformed.any |= faults.any_malformed;
    if ((faults.any_malformed && !reader->is_quiet) || faults.any_grouped_decimal) {
        diagnose_column(reader, field, fields, selection, values);
    }
    return values;
}

static bool convert_all(CsvReader *reader, Error *err) {
    Lines records = reader->records;
    reader->converted = batch_new(lines_scratch(reader->source.lines), reader->request.column_count, records.count);
    for (size_t column = 0; column < reader->request.column_count; column++) {
        if (column != reader->malformed.text_column) {
            reader->converted.columns[column] = convert(reader, column, (Selection){NULL, records.count});
        }
    }
    return malformed_apply(&reader->malformed, records.items, &reader->converted, err);
}

bool csv_next(Reader *opaque, uint32_t *rows, Error *err) {
    CsvReader *reader = (CsvReader *)opaque;
    for (*rows = 0; !*rows;) {
        bool ok = next_records(&reader->source, reader->most_rows, &reader->records, err);
        if (!ok || !reader->records.count) {
            return ok;
        }
        if ((!reader->has_started && !pass_header(reader, err)) || !split_records(reader, err) ||
            (reader->is_eager && !convert_all(reader, err))) {
            return false;
        }
        *rows = reader->is_eager ? reader->converted.rows : reader->records.count;
    }
    return true;
}

const Vector *csv_column(Reader *opaque, size_t column, Selection selection, UNUSED Error *err) {
    CsvReader *reader = (CsvReader *)opaque;
    return reader->is_eager
               ? vector_select(lines_scratch(reader->source.lines), reader->converted.columns[column], selection)
               : convert(reader, column, selection);
}
