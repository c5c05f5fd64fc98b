/* table_reader.c: a table of fields for each batch, and a column converted when it is asked for. */
#include "format/hive/table_reader.h"

#include "record/plain_values.h"

/* Bounds the table of fields, whatever the number of columns. */
enum { FIELDS_IN_BATCH = 64 << 10 };

typedef struct HiveReader {
    HiveSplitter splitter;
    ReadRequest request;
    LineReader *lines;
    bool is_quiet; /* the cause of what follows has been reported */
    size_t width;
    uint32_t most_rows;
    Str *fields;
    Lines batch;
} HiveReader;

Reader *hive_open_reader(Arena *arena, const ReadRequest *request, const HiveSplitter *splitter, Error *err) {
    HiveReader *reader = ARENA_NEW(arena, HiveReader);
    LineLayout layout;
    if (!hive_layout(&request->context, &layout, err)) {
        return NULL;
    }
    *reader = (HiveReader){*splitter, *request, lines_open(arena, request, &layout, err)};
    for (size_t column = 0; column < request->column_count; column++) {
        reader->width = MAX(reader->width, request->columns[column] + 1);
    }
    reader->splitter.dialect.last_takes_rest &= reader->width == request->schema->fields.count;
    reader->most_rows = (uint32_t)MIN(BATCH_ROWS, 1 + FIELDS_IN_BATCH / (reader->width + 1));
    reader->fields = arena_allocate(arena, sizeof(Str) * reader->width * reader->most_rows);
    return reader->lines ? (Reader *)reader : NULL;
}

static NEVER_INLINE void warn_of_few_fields(HiveReader *reader, const Line *line, size_t count) {
    static const char others[] = ",\t|;\x01";
    static const char *const spellings[] = {",", "\\t", "|", ";", "\\001"};

    for (size_t at = 0; count == 1 && at < COUNT_OF(spellings); at++) {
        if (others[at] != reader->splitter.delimiter && memchr(line->text.data, others[at], line->text.size)) {
            reader->is_quiet = true;
            if (lines_should_warn(reader->lines, STR("delimiter"))) {
                lines_warn(reader->lines, line,
                           "the fields seem to be separated by '%s', and are not split there. %s '%s'.", spellings[at],
                           reader->splitter.delimiter_advice, spellings[at]);
            }
            return;
        }
    }
    if (!lines_should_warn(reader->lines, STR("fields"))) {
        return;
    }
    lines_warn(reader->lines, line,
               "the line fills only %zu of %zu columns, so the last columns are NULL. A title is skipped with the "
               "table property skip.header.line.count; a value with a line break needs USING csv with multiLine.",
               count, reader->request.schema->fields.count);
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
        size_t count = reader->splitter.split(&reader->splitter, lines_scratch(reader->lines), line->text,
                                              reader->fields + row * reader->width, reader->width);
        if (UNLIKELY(count < reader->width) && !reader->is_quiet && str_trim(line->text).size) {
            warn_of_few_fields(reader, line, count);
        }
    }
    return true;
}

static NEVER_INLINE bool convert_generally(const HiveReader *reader, uint32_t position, size_t row, Slots *slots,
                                           size_t at, Error *err) {
    HiveParser parser = {&reader->splitter.dialect, lines_scratch(reader->lines)};
    Str name = reader->request.schema->fields.items[position].name;
    if (!hive_parse_value(&parser, reader->fields[row * reader->width + position], 1, slots, at, err)) {
        return false;
    }
    bool is_header = parser.misfit.data && str_equal_fold(parser.misfit, name);
    if (parser.misfit.data && !reader->is_quiet && lines_should_warn(reader->lines, is_header ? STR("header") : name)) {
        lines_warn(reader->lines, &reader->batch.items[row], "'%s' is not a valid %s, so it is NULL in `%.*s`. %s.",
                   lines_excerpt(reader->lines, parser.misfit), type_sql(parser.scratch, parser.misfit_type).data,
                   STR_ARG(name),
                   is_header ? "Set the table property skip.header.line.count to skip a header"
                   : parser.misfit.data[0] == '"'
                       ? "Quoted fields need OpenCSVSerde, or USING csv"
                       : "Name a missing value in the SerDe property serialization.null.format, or declare a "
                         "STRING and convert it");
    }
    return true;
}

static ALWAYS_INLINE bool convert(const HiveReader *reader, uint32_t position, Selection selection, TypeId id,
                                  Slots *slots, Error *err) {
    size_t null_size = reader->splitter.dialect.null_text.size;
    Vector out = slots->vector;
    for (size_t at = 0; at < selection.count; at++) {
        size_t row = selection_at(selection, at);
        Str text = reader->fields[row * reader->width + position];
        if (LIKELY(text.data && (text.size != null_size || !str_equal(text, reader->splitter.dialect.null_text)) &&
                   plain_value(text, id, &out, at))) {
            bitmap_set(out.validity, at);
        } else if (!convert_generally(reader, position, row, slots, at, err)) {
            return false;
        }
    }
    return true;
}

const Vector *hive_column(Reader *opaque, size_t column, Selection selection, Error *err) {
    const HiveReader *reader = (HiveReader *)opaque;
    uint32_t position = reader->request.columns[column];
    const Type *type = type_child(reader->request.schema, position);
    Slots *slots = slots_new(lines_scratch(reader->lines), type);
    if (!slots_reserve(slots, selection.count, err)) {
        return NULL;
    }
    slots->vector.count = selection.count;
    bool ok;
    switch (type->id == TYPE_STRING && reader->splitter.dialect.has_escape ? TYPE_NULL : type->id) {
#define CONVERT(id)                                                                                                    \
    case id: ok = convert(reader, position, selection, id, slots, err); break;
        EACH_PLAIN_TYPE(CONVERT)
    default: ok = convert(reader, position, selection, TYPE_NULL, slots, err);
    }
    return ok ? slots_finish(slots) : NULL;
}
