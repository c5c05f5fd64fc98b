/* table_reader.c: a table of fields for each batch, and a column converted when it is asked for. */
#include "format/hive/table_reader.h"

#include "format/text/bad_values.h"
#include "format/text/table_head.h"
#include "record/plain_values.h"

/* Bounds the table of fields, whatever the number of columns. */
enum { FIELDS_IN_BATCH = 64 << 10 };

typedef struct HiveReader {
    HiveSplitter splitter;
    ReadRequest request;
    LineReader *lines;
    const Reporter *reporter;
    TableSyntax syntax;
    TableHead head;
    BadValues *bad_values;
    size_t width;
    uint32_t most_rows;
    Str *fields;
    Lines batch;
} HiveReader;

/* ---- The header. ---- */

static StrList cut_fields(const void *context, Arena *arena, Str line, Str delimiter) {
    HiveSplitter splitter = *(const HiveSplitter *)context;
    splitter.delimiter = delimiter.data[0];
    size_t room = 1;
    for (size_t at = 0; at < line.size; at++) {
        room += line.data[at] == splitter.delimiter;
    }
    StrList fields = {.items = ARENA_ARRAY(arena, Str, room)};
    fields.count = splitter.split(&splitter, arena, line, fields.items, room);
    return fields;
}

/* A header that was written here is blank lines and then the columns' names. Columns may have been added since. */
static bool has_written_header(const HiveReader *reader, Lines first, uint64_t header_lines) {
    const Line *line = first.items, *end = first.items + MIN(first.count, header_lines);
    while (line < end && !line->text.size) {
        line++;
    }
    if (line == end) {
        return header_lines > first.count && first.count > 1; /* there are more blank lines than can be seen */
    }
    Arena *scratch = reader->reporter->scratch;
    StrList names =
        cut_fields(&reader->splitter, scratch, line->text, (Str){.data = &reader->splitter.delimiter, .size = 1});
    FieldList columns = reader->request.schema->fields;
    size_t found = header_match(scratch, names, columns).found;
    return line->number + 1 == header_lines && found && found == MIN(names.count, columns.count);
}

/* The last of the skipped lines is taken for the header. */
static bool find_head(Arena *arena, HiveReader *reader, uint64_t header_lines, Error *err) {
    HiveSplitter *splitter = &reader->splitter;
    Lines first;
    if (!lines_peek(reader->lines, &first, err)) {
        return false;
    }
    if (header_lines && hive_file_is_from_spark(reader->request.file) &&
        !has_written_header(reader, first, header_lines)) {
        header_lines = 0;
    }
    Str delimiter = arena_str(arena, (Str){.data = &splitter->delimiter, .size = 1});
    HeadRequest request = {.reporter = reader->reporter,
                           .syntax = reader->syntax,
                           .records = {.items = first.items},
                           .columns = reader->request.schema->fields,
                           .delimiter = delimiter,
                           .keeps_delimiter = reader->request.schema->fields.count == 1,
                           .keeps_positions = splitter->dialect.last_takes_rest,
                           .has_header = header_lines > 0,
                           .refuses_repairs = reader->request.context.refuses_repairs};
    for (const Line *line = first.items; line < first.items + first.count; line++) {
        if (line->number + 1 >= header_lines && str_trim(line->text).size) {
            request.records.items[request.records.count++] = *line;
        }
    }
    if (!table_head_find(arena, &request, &reader->head, err)) {
        return false;
    }
    splitter->delimiter = reader->head.delimiter.data[0];
    bool is_lower = reader->head.has_declared_names || reader->head.has_title;
    lines_set_header(reader->lines, is_lower ? reader->head.line + 1 : header_lines);
    return true;
}

/* ---- Lines. ---- */

static const char *value_advice(UNUSED const Type *type, Str text) {
    if (text.data[0] == '"') {
        return "Quoted fields need OpenCSVSerde, or USING csv";
    }
    if (bad_value_means_missing(text)) {
        return "If it stands for a missing value, name it in the SerDe property serialization.null.format";
    }
    return "Declare the column as a STRING and convert it";
}

static void plan_reading(Arena *arena, HiveReader *reader) {
    const ReadRequest *request = &reader->request;
    for (size_t column = 0; column < request->column_count; column++) {
        uint32_t field = table_field_of(&reader->head, request->columns[column]);
        if (field != FIELD_MISSING) {
            reader->width = MAX(reader->width, (size_t)field + 1);
        }
    }
    reader->splitter.dialect.last_takes_rest &= reader->width == request->schema->fields.count;
    reader->most_rows = (uint32_t)MIN(BATCH_ROWS, 1 + FIELDS_IN_BATCH / (reader->width + 1));
    reader->fields = arena_allocate(arena, sizeof(Str) * reader->width * reader->most_rows);
    BadValueRules rules = {
        .format = reader->splitter.format, .advice = value_advice, .header_advice = reader->syntax.header_fix};
    reader->bad_values = bad_values_new(arena, request, reader->reporter, rules);
}

Reader *hive_open_reader(Arena *arena, const ReadRequest *request, const HiveSplitter *splitter, Error *err) {
    HiveReader *reader = ARENA_NEW(arena, HiveReader);
    LineLayout layout;
    if (!hive_layout(&request->context, &layout, err)) {
        return NULL;
    }
    if (hive_file_is_from_spark(request->file)) {
        layout.footer_lines = 0;
    }
    *reader =
        (HiveReader){.splitter = *splitter, .request = *request, .lines = lines_open(arena, request, &layout, err)};
    if (!reader->lines) {
        return NULL;
    }
    reader->reporter = lines_reporter(reader->lines);
    reader->syntax =
        (TableSyntax){.cut = cut_fields,
                      .context = &reader->splitter,
                      .delimiter_fix = splitter->delimiter_advice,
                      .title_fix = "Count every line above the rows in the table property skip.header.line.count",
                      .order_fix = "Declare the columns with the header's names",
                      .header_fix = "Set the table property skip.header.line.count to skip a header"};
    if (!find_head(arena, reader, layout.header_lines, err)) {
        return NULL;
    }
    plan_reading(arena, reader);
    return (Reader *)reader;
}

static NEVER_INLINE void warn_of_few_fields(const HiveReader *reader, const Line *line, size_t count) {
    if (!str_trim(line->text).size) {
        if (reader->request.schema->fields.count > 1) {
            reporter_line(reader->reporter, line->number, "the line is blank, and is read as a row");
        }
    } else if (!reader->head.has_declared_names || count < reader->head.names.count) {
        reporter_line(
            reader->reporter, line->number,
            "the line fills only %zu of %zu columns, so the last columns are NULL. A title is skipped with the "
            "table property skip.header.line.count; a value with a line break needs USING csv with multiLine",
            count, reader->request.schema->fields.count);
    }
}

static NEVER_INLINE void warn_if_empty(const HiveReader *reader, const Line *line) {
    size_t size = 0;
    while (size < line->text.size && line->text.data[size] == reader->splitter.delimiter) {
        size++;
    }
    if (size && size == line->text.size) {
        reporter_line(reader->reporter, line->number, "the line has only separators, and is read as a row");
    }
}

static bool opens_quote(Str field) {
    return field.size && field.data[0] == '"' && (field.size == 1 || field.data[field.size - 1] != '"');
}

/* LazySimpleSerDe knows no quotes, and so splits a quoted value at the delimiter in it. */
static NEVER_INLINE bool check_quotes(const HiveReader *reader, const Line *line, Error *err) {
    StrList fields = cut_fields(&reader->splitter, reader->reporter->scratch, line->text, reader->head.delimiter);
    size_t columns = reader->request.schema->fields.count;
    bool is_open = false;
    for (size_t at = 0; fields.count != columns && at < fields.count; at++) {
        if (is_open && fields.count > columns && str_ends_with(fields.items[at], STR("\""))) {
            return reporter_doubt(reader->reporter, line->number, "Quoted fields need OpenCSVSerde, or USING csv", err,
                                  "a quoted value contains the delimiter, which shifts the fields after it");
        }
        is_open |= opens_quote(fields.items[at]);
    }
    Str last = fields.items[fields.count - 1];
    bool is_broken = fields.count < columns && opens_quote(last) && !memchr(last.data + 1, '"', last.size - 1);
    return !is_broken || reporter_doubt(reader->reporter, line->number,
                                        "A value with a line break needs USING csv, with the option multiLine", err,
                                        "a quoted value is not closed on its line");
}

static bool check_all_quotes(const HiveReader *reader, Error *err) {
    const HiveSplitter *splitter = &reader->splitter;
    Lines lines = reader->batch;
    if (splitter->quote || splitter->dialect.last_takes_rest || !lines.count ||
        !table_delimiter_is_usual(reader->head.delimiter)) {
        return true;
    }
    const Line *last = &lines.items[lines.count - 1];
    if (!memchr(lines.items->text.data, '"', (size_t)(last->text.data + last->text.size - lines.items->text.data))) {
        return true;
    }
    for (size_t row = 0; row < lines.count; row++) {
        bool has_open_quote = false;
        for (size_t field = 0; field < reader->width; field++) {
            has_open_quote |= opens_quote(reader->fields[row * reader->width + field]);
        }
        if (has_open_quote && !check_quotes(reader, &lines.items[row], err)) {
            return false;
        }
    }
    return true;
}

bool hive_next(Reader *opaque, uint32_t *rows, Error *err) {
    HiveReader *reader = (HiveReader *)opaque;
    if (!lines_next(reader->lines, reader->most_rows, &reader->batch, err)) {
        return false;
    }
    *rows = reader->batch.count;
    memset(reader->fields, 0, sizeof(Str) * reader->width * *rows);
    for (size_t row = 0; reader->width && row < *rows; row++) {
        const Line *line = &reader->batch.items[row];
        size_t count = reader->splitter.split(&reader->splitter, reader->reporter->scratch, line->text,
                                              reader->fields + row * reader->width, reader->width);
        if (UNLIKELY(count < reader->width)) {
            warn_of_few_fields(reader, line, count);
        } else if (UNLIKELY(line->text.size + 1 == reader->head.names.count) && reader->head.has_declared_names) {
            warn_if_empty(reader, line);
        }
    }
    return check_all_quotes(reader, err) &&
           table_check_end(reader->lines, &reader->syntax, &reader->head, reader->batch, err);
}

/* ---- Values. ---- */

/* A column of the schema, and its place among the fields. */
typedef struct Placement {
    uint32_t column;
    uint32_t field;
} Placement;

static NEVER_INLINE bool convert_generally(const HiveReader *reader, Placement place, size_t row, Slots *slots,
                                           size_t at, Error *err) {
    HiveParser parser = {.dialect = &reader->splitter.dialect, .scratch = reader->reporter->scratch};
    if (!hive_parse_value(&parser, reader->fields[row * reader->width + place.field], 1, slots, at, err)) {
        return false;
    }
    if (parser.misfit.data) {
        bad_values_add(reader->bad_values, &reader->batch.items[row], place.column, parser.misfit_type, parser.misfit,
                       false);
    }
    return true;
}

static ALWAYS_INLINE bool convert(const HiveReader *reader, Placement place, Selection selection, TypeId id,
                                  Slots *slots, Error *err) {
    size_t null_size = reader->splitter.dialect.null_text.size;
    Vector out = slots->vector;
    for (size_t at = 0; at < selection.count; at++) {
        size_t row = selection_at(selection, at);
        Str text = reader->fields[row * reader->width + place.field];
        if (LIKELY(text.data && (text.size != null_size || !str_equal(text, reader->splitter.dialect.null_text)) &&
                   plain_value(text, id, &out, at))) {
            bitmap_set(out.validity, at);
        } else if (!convert_generally(reader, place, row, slots, at, err)) {
            return false;
        }
    }
    return true;
}

const Vector *hive_column(Reader *opaque, size_t column, Selection selection, Error *err) {
    const HiveReader *reader = (HiveReader *)opaque;
    Placement place = {.column = reader->request.columns[column]};
    place.field = table_field_of(&reader->head, place.column);
    const Type *type = type_child(reader->request.schema, place.column);
    if (place.field == FIELD_MISSING) {
        return vector_new_nulls(reader->reporter->scratch, type, selection.count);
    }
    Slots *slots = slots_new(reader->reporter->scratch, type);
    if (!slots_reserve(slots, selection.count, err)) {
        return NULL;
    }
    slots->vector.count = selection.count;
    bool ok;
    switch (type->id == TYPE_STRING && reader->splitter.dialect.has_escape ? TYPE_NULL : type->id) {
#define CONVERT(id)                                                                                                    \
    case id: ok = convert(reader, place, selection, id, slots, err); break;
        EACH_PLAIN_TYPE(CONVERT)
    default: ok = convert(reader, place, selection, TYPE_NULL, slots, err);
    }
    const Vector *values = ok ? slots_finish(slots) : NULL;
    return ok && bad_values_settle(reader->bad_values, place.column, values, err) ? values : NULL;
}
