/* reader.c: a line, or with multiLine a file, holds one object or an array of them. Each batch of lines is parsed at
 * once, and its rows are handed out in slices, since an array may give any number. */
#include "format/json/json.h"

#include "base/growable.h"
#include "column/utf8.h"
#include "format/formats.h"
#include "format/text/malformed.h"
#include "record/json_infer.h"
#include "record/json_values.h"

/* The line that a row came from. */
typedef struct RowSource {
    uint32_t line;
    bool is_malformed;
} RowSource;

typedef struct JsonFileReader {
    ReadRequest request;
    const JsonOptions *options;
    LineReader *lines;
    JsonPlan *plan;
    Malformed malformed;
    bool is_quiet; /* the user has said what becomes of malformed records */
    Lines records;
    Growable sources;
    bool any_malformed;
    const Vector *rows;
    uint32_t rows_given;
    Batch batch;
} JsonFileReader;

static JsonOptions *options_of(Arena *arena, const FormatContext *context, Error *err) {
    JsonOptions *options = json_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err);
    if (options) {
        options->ignores_case = !context->semantics.case_sensitive;
        options->keeps_spelling = !options->record.encoding.data;
    }
    return options;
}

/* As in Spark, a file that is one document may name its encoding with a byte-order mark. */
static Str encoding_of(const JsonOptions *options, File *file) {
    char bytes[4];
    Str start = {bytes, sizeof(bytes)};
    Error ignored; /* reading the lines meets it again */
    if (options->record.encoding.data || !options->record.multi_line || file_status(file).size < start.size ||
        !file_read(file, 0, bytes, start.size, &ignored)) {
        return options->record.encoding;
    }
    if (str_equal(start, STR("\xff\xfe\0\0")) || str_equal(start, STR("\0\0\xfe\xff"))) {
        return STR("UTF-32");
    }
    return str_starts_with(start, STR("\xff\xfe")) || str_starts_with(start, STR("\xfe\xff")) ? STR("UTF-16")
                                                                                              : (Str){0};
}

static LineLayout layout_of(const JsonOptions *options, File *file) {
    return (LineLayout){.encoding = encoding_of(options, file),
                        .encoding_advice = "name it in the option encoding",
                        .separator = options->record.line_separator,
                        .whole_file = options->record.multi_line};
}

static JsonCursor cursor_over(const JsonOptions *options, const LineReader *lines, Str text) {
    JsonCursor cursor = json_cursor(lines_scratch(lines), options->syntax, text);
    size_t valid = lines_are_valid(lines) ? text.size : utf8_valid_size(text);
    if (valid < text.size) {
        cursor.next += valid;
        json_fail(&cursor);
    }
    return cursor;
}

/* The line of the file in which `at` lies, where a record has several. */
static Line line_at(const Line *record, const char *at) {
    Line line = *record;
    for (const char *byte = record->text.data; byte < at; byte++) {
        if (*byte == '\n') {
            line = (Line){{byte + 1, record->text.size - (size_t)(byte + 1 - record->text.data)}, line.number + 1};
        }
    }
    return line;
}

static bool infer_record(Arena *arena, const JsonOptions *options, LineReader *lines, const Line *line, Shape *root,
                         Error *err) {
    JsonCursor cursor = cursor_over(options, lines, line->text), check = cursor;
    char opener = json_peek(&cursor);
    if (!cursor.fault && json_at_end(&cursor)) {
        return true;
    }
    json_skip(&check);
    bool fits = !check.fault && (opener == '{' || opener == '[' || opener == 'n');
    if (fits && opener == '{') {
        return json_infer(arena, options, &cursor, root, err);
    }
    if (fits && opener == '[') {
        json_enter(&cursor);
        JsonCursor items = cursor;
        for (bool first = true; json_next_item(&items, first); first = false) {
            fits &= json_peek(&items) == '{' || json_peek(&items) == 'n';
            json_skip(&items);
        }
        for (bool first = true; fits && json_next_item(&cursor, first); first = false) {
            if (!json_infer(arena, options, &cursor, root, err)) {
                return false;
            }
        }
    }
    if (fits || options->record.mode == MODE_DROP_MALFORMED) {
        return true;
    }
    if (options->record.mode == MODE_FAIL_FAST) {
        Line place = line_at(line, check.fault ? check.fault : line->text.data);
        return lines_fail(lines, &place, err, "[MALFORMED_RECORD_IN_PARSING] a record is no JSON object");
    }
    Shape *corrupt = shape_field(arena, root, options->record.corrupt_column, err);
    return corrupt && shape_add_type(arena, corrupt, type_of(TYPE_STRING), err);
}

const Type *json_infer_schema(Arena *arena, const FormatContext *context, File *file, Error *err) {
    Arena *scratch = arena_child(arena);
    const JsonOptions *options = options_of(scratch, context, err);
    LineLayout layout = options ? layout_of(options, file) : (LineLayout){0};
    ReadRequest request = {{context->options, context->semantics}, file};
    LineReader *lines = options ? lines_open(scratch, &request, &layout, err) : NULL;
    Shape root = {TYPE_STRUCT};
    bool ok = lines;
    for (Lines batch = {.count = 1}; ok && batch.count;) {
        ok = lines_next(lines, BATCH_ROWS, &batch, err);
        for (size_t at = 0; ok && at < batch.count; at++) {
            ok = infer_record(scratch, options, lines, &batch.items[at], &root, err);
        }
    }
    const Type *schema = ok ? type_copy(arena, shape_type(scratch, &root)) : NULL;
    arena_free(scratch);
    return schema;
}

const FileSummary *json_summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    const JsonOptions *options = options_of(arena, context, err);
    LineLayout layout = options ? layout_of(options, file) : (LineLayout){0};
    return options ? lines_summarize(arena, file, &layout, err) : NULL;
}

Reader *json_open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    const JsonOptions *options = options_of(arena, &request->context, err);
    LineLayout layout = options ? layout_of(options, request->file) : (LineLayout){0};
    return options ? json_open_lines(arena, request, &layout, err) : NULL;
}

Reader *json_open_lines(Arena *arena, const ReadRequest *request, const LineLayout *layout, Error *err) {
    JsonFileReader *reader = ARENA_NEW(arena, JsonFileReader);
    const JsonOptions *options = options_of(arena, &request->context, err);
    if (!options) {
        return NULL;
    }
    *reader = (JsonFileReader){*request, options, lines_open(arena, request, layout, err)};
    if (!reader->lines || !malformed_start(&reader->malformed, &options->record, request, reader->lines, err)) {
        return NULL;
    }
    bool *wanted = ARENA_ARRAY(arena, bool, request->schema->fields.count);
    for (size_t column = 0; column < request->column_count; column++) {
        wanted[request->columns[column]] = column != reader->malformed.text_column;
    }
    reader->plan = json_plan(arena, options, request->schema, wanted);
    reader->is_quiet = options->record.mode != MODE_PERMISSIVE;
    growable_init(&reader->sources, arena);
    return (Reader *)reader;
}

static void explain_fault(const JsonFileReader *reader, const Line *record, const JsonReader *json, Buffer *out) {
    const char *fault = json->cursor.fault;
    const LineReader *lines = reader->lines;
    if (!fault) {
        Str name = json->misfit_name;
        buffer_format(out, "%s is not a valid %s", lines_excerpt(lines, json->misfit_text),
                      name.data ? type_sql(out->arena, json->misfit_type).data : "record");
        if (name.data) {
            buffer_format(out, " for `%.*s`", STR_ARG(name));
        }
    } else if (fault == json->cursor.end) {
        buffer_format(out, "the JSON in '%s' is not complete", lines_excerpt(lines, record->text));
    } else {
        buffer_format(out, "there is no valid JSON at '%s'",
                      lines_excerpt(lines, (Str){fault, (size_t)(json->cursor.end - fault)}));
    }
}

static const char *advice_for(const JsonFileReader *reader, const JsonReader *json) {
    if (json->cursor.fault && json->cursor.fault < json->cursor.end && *json->cursor.fault == '/') {
        return "If it is a comment, set the option allowComments to true";
    }
    if (json->cursor.fault || !json->misfit_name.data) {
        return reader->options->record.multi_line ? "Repair the file"
                                                  : "If records span several lines, set the option multiLine to true";
    }
    return json->misfit_type->id == TYPE_DATE ? "Give its pattern in the option dateFormat"
           : type_is_datetime(json->misfit_type)
               ? "Give its pattern in the option timestampFormat or timestampNTZFormat"
               : "Declare a type that holds it, or read it as a STRING and convert it";
}

static NEVER_INLINE bool report_fault(const JsonFileReader *reader, const Line *record, const JsonReader *json,
                                      Error *err) {
    bool fails = reader->options->record.mode == MODE_FAIL_FAST;
    bool is_syntax = json->cursor.fault || !json->misfit_name.data;
    /* A corrupt-record column under the default name may have been inferred, and so be news to the user. */
    bool is_kept = reader->malformed.text_column != SIZE_MAX &&
                   (!is_syntax || !str_is(reader->options->record.corrupt_column, "_corrupt_record"));
    if (!fails && (reader->is_quiet || is_kept ||
                   !lines_should_warn(reader->lines, is_syntax ? STR("syntax") : json->misfit_name))) {
        return true;
    }
    Buffer cause = {.arena = lines_scratch(reader->lines)};
    Line line = line_at(record, json->cursor.fault ? json->cursor.fault : json->misfit_text.data);
    explain_fault(reader, record, json, &cause);
    if (fails) {
        return lines_fail(reader->lines, &line, err, "[MALFORMED_RECORD_IN_PARSING] %s", buffer_str(&cause).data);
    }
    lines_warn(reader->lines, &line, "%s, so it is read as NULL. %s; or set the option mode to FAILFAST to refuse it.",
               buffer_str(&cause).data, advice_for(reader, json));
    return true;
}

static void warn_of_rest(const JsonFileReader *reader, const Line *record, const JsonCursor *cursor) {
    if (lines_should_warn(reader->lines, STR("rest"))) {
        Line line = line_at(record, cursor->next);
        lines_warn(reader->lines, &line, "'%s' follows a complete record, and is not read. %s.",
                   lines_excerpt(reader->lines, (Str){cursor->next, (size_t)(cursor->end - cursor->next)}),
                   reader->options->record.multi_line
                       ? "If the file has a record on each line, leave out the option multiLine"
                       : "Put each record on a line of its own, or set the option multiLine to true for an array");
    }
}

/* Whether it was an object. */
static bool read_row(JsonFileReader *reader, JsonReader *json, Slots *rows) {
    const char *start = json_peek(&json->cursor) ? json->cursor.next : json->cursor.end;
    json->failed = json->failed || !slots_add(rows, json->err);
    if (json->failed) {
        return json_fail(&json->cursor);
    }
    size_t row = rows->vector.count - 1;
    json_read_value(json, reader->plan, rows, row);
    if (!slots_is_valid(rows, row) && !json->misfit_type) {
        json->misfit_type = rows->vector.type;
        json->misfit_text = (Str){start, (size_t)(json->cursor.next - start)};
    }
    return slots_is_valid(rows, row);
}

/* Of a record that is cut off just after a name in one of its own objects, Spark keeps the fields before that object.
 * Returns the size of their text, or 0 for any other record. */
static size_t size_before_cut(Str text) {
    if (LIKELY(text.size && text.data[text.size - 1] == '}') || !str_ends_with(str_trim(text), STR(":"))) {
        return 0;
    }
    size_t objects = 0, arrays = 0, size = 0;
    bool quoted = false;
    for (size_t at = 0; at < text.size; at++) {
        char next = text.data[at];
        quoted ^= next == '"';
        at += quoted && next == '\\';
        if (!quoted) {
            objects += (size_t)(next == '{') - (size_t)(next == '}');
            arrays += (size_t)(next == '[') - (size_t)(next == ']');
            size = next == ',' && objects == 1 && !arrays ? at + 1 : size;
        }
    }
    return objects == 2 && !arrays && !quoted ? size : 0;
}

static bool read_record(JsonFileReader *reader, uint32_t line, Slots *rows, Error *err) {
    const Line *record = &reader->records.items[line];
    size_t kept_size = size_before_cut(record->text);
    Str text = kept_size ? str_slice(record->text, 0, kept_size) : record->text;
    JsonReader json = {cursor_over(reader->options, reader->lines, text), reader->options, err};
    JsonCursor *cursor = &json.cursor;
    uint32_t start = rows->vector.count;
    bool is_whole = true;
    if (json_peek(cursor) == '[') {
        json_enter(cursor);
        for (bool first = true; json_next_item(cursor, first); first = false) {
            is_whole &= read_row(reader, &json, rows);
        }
    } else if (cursor->fault || !json_at_end(cursor)) {
        is_whole = read_row(reader, &json, rows);
    }
    bool keeps_fields = kept_size && cursor->fault == cursor->end;
    if (UNLIKELY((cursor->fault && !keeps_fields) || !is_whole) &&
        !json.failed) { /* such a record gives one row of NULLs */
        while (rows->vector.count > start) {
            slots_set_null(rows, --rows->vector.count);
        }
        json.failed = !slots_add(rows, err);
    }
    RowSource source = {line, cursor->fault || json.misfit_type};
    RowSource *sources =
        json.failed ? NULL : growable_reserve(&reader->sources, sizeof(source) * (rows->vector.count - start + 1), err);
    if (!sources || (source.is_malformed && !report_fault(reader, record, &json, err))) {
        return false;
    }
    for (uint32_t row = start; row < rows->vector.count; row++) {
        sources[row - start] = source;
    }
    reader->sources.size = sizeof(source) * rows->vector.count;
    reader->any_malformed |= source.is_malformed;
    if (UNLIKELY(cursor->next < cursor->end) && !source.is_malformed && !json_at_end(cursor)) {
        warn_of_rest(reader, record, cursor);
    }
    return true;
}

static bool read_records(JsonFileReader *reader, Error *err) {
    enum { VALUES_IN_BATCH = 256 << 10 }; /* records may be far shorter than their schema */
    uint32_t most = (uint32_t)MIN(BATCH_ROWS, 1 + VALUES_IN_BATCH / (reader->request.schema->fields.count + 1));
    reader->rows = NULL;
    if (!lines_next(reader->lines, most, &reader->records, err)) {
        return false;
    }
    Slots *rows = slots_new(lines_scratch(reader->lines), reader->request.schema);
    reader->sources.size = reader->rows_given = reader->any_malformed = false;
    bool ok = slots_reserve(rows, reader->records.count, err);
    for (uint32_t line = 0; ok && line < reader->records.count; line++) {
        ok = read_record(reader, line, rows, err);
    }
    reader->rows = ok ? slots_finish(rows) : NULL;
    return ok;
}

static bool take_slice(JsonFileReader *reader, Error *err) {
    Arena *scratch = lines_scratch(reader->lines);
    uint32_t first = reader->rows_given, count = MIN(reader->rows->count - first, BATCH_ROWS);
    reader->rows_given += count;
    reader->batch = batch_new(scratch, reader->request.column_count, count);
    for (size_t column = 0; column < reader->request.column_count; column++) {
        reader->batch.columns[column] =
            vector_slice(scratch, reader->rows->children[reader->request.columns[column]], first, count);
    }
    Line *records = reader->any_malformed ? ARENA_ARRAY(scratch, Line, count) : NULL;
    const RowSource *sources = (const RowSource *)reader->sources.data + first;
    for (size_t row = 0; records && row < count; row++) {
        records[row] = reader->records.items[sources[row].line];
        reader->malformed.rows[row] = sources[row].is_malformed;
    }
    reader->malformed.any = reader->any_malformed;
    return malformed_apply(&reader->malformed, records, &reader->batch, err);
}

bool json_next(Reader *opaque, uint32_t *rows, Error *err) {
    JsonFileReader *reader = (JsonFileReader *)opaque;
    for (*rows = 0; !*rows;) {
        if (reader->rows && reader->rows_given < reader->rows->count) {
            if (!take_slice(reader, err)) {
                return false;
            }
            *rows = reader->batch.rows;
        } else if (!read_records(reader, err) || !reader->records.count) {
            return reader->rows;
        }
    }
    return true;
}

const Vector *json_column(Reader *opaque, size_t column, Selection selection, UNUSED Error *err) {
    JsonFileReader *reader = (JsonFileReader *)opaque;
    return vector_select(lines_scratch(reader->lines), reader->batch.columns[column], selection);
}
