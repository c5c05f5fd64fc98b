/* The format `text`: a row for each line, in one string column. */
#include "format/formats.h"

#include "format/text/lines.h"
#include "format/text/write/line_writer.h"
#include "io/charset.h"

static const OptionRule option_rules[] = {
    {.names = "compression codec encoding lineSep", .treatment = OPTION_HONOURED},
    {.names = "wholetext", .treatment = OPTION_HONOURED, .type = OPTION_FLAG},
};

static const OptionTable option_table = {.rules = option_rules, .count = COUNT_OF(option_rules)};

typedef struct TextReader {
    LineReader *lines;
    Lines batch;
} TextReader;

static bool layout_of(const FormatContext *context, LineLayout *layout, Error *err) {
    Options options = context->options;
    *layout = (LineLayout){.is_strict = semantics_is_strict(context->semantics),
                           .encoding = options_get(options, "encoding"),
                           .encoding_option = "the option encoding",
                           .separator = options_get(options, "lineSep")};
    return option_flag(options, "wholetext", &layout->whole_file, err) &&
           (charset_exists(layout->encoding) ||
            option_refuse(options, "encoding", "it is not a known encoding", err)) &&
           (layout->separator.size || !layout->separator.data ||
            option_refuse(options, "lineSep", "it must not be empty", err));
}

static bool check_options(const FormatContext *context, Error *err) {
    LineLayout layout;
    return layout_of(context, &layout, err) && line_writer_check(context, err);
}

static bool holds_type(const Type *type) { return type->id == TYPE_STRING; }

static bool check_schema(const Type *schema, Error *err) {
    return format_check_types(&text_format, schema, err) &&
           (schema->fields.count == 1 ||
            error_set(err, ERR_TEXT_HAS_ONE_COLUMN, param_int("count", (int64_t)schema->fields.count)));
}

static const Type *infer_schema(Arena *arena, UNUSED const FormatContext *context, UNUSED File *file,
                                UNUSED Error *err) {
    FieldList columns = {0};
    list_push(arena, &columns, (Field){.name = STR("value"), .type = type_of(TYPE_STRING), .nullable = true});
    return type_struct(arena, columns);
}

static const FileSummary *summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    LineLayout layout;
    return layout_of(context, &layout, err) ? lines_summarize(arena, file, &layout, err) : NULL;
}

static Reader *open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    LineLayout layout;
    TextReader *reader = ARENA_NEW(arena, TextReader);
    if (check_schema(request->schema, err) && layout_of(&request->context, &layout, err)) {
        reader->lines = lines_open(arena, request, &layout, err);
    }
    return reader->lines ? (Reader *)reader : NULL;
}

static bool next(Reader *opaque, uint32_t *rows, Error *err) {
    TextReader *reader = (TextReader *)opaque;
    bool ok = lines_next(reader->lines, BATCH_ROWS, &reader->batch, err);
    *rows = reader->batch.count;
    return ok;
}

static const Vector *column(Reader *opaque, UNUSED size_t position, Selection selection, UNUSED Error *err) {
    TextReader *reader = (TextReader *)opaque;
    Vector *values = vector_new_uninitialised(lines_scratch(reader->lines), type_of(TYPE_STRING), selection.count);
    for (size_t at = 0; at < selection.count; at++) {
        Str text = reader->batch.items[selection_at(selection, at)].text;
        ((StringView *)values->values)[at] = view_make_padded(text.data, (uint32_t)text.size);
    }
    return values;
}

static bool append_row(UNUSED const void *context, const Batch *batch, size_t row, UNUSED Buffer *spare, Buffer *out,
                       UNUSED Error *err) {
    if (vector_is_valid(batch->columns[0], row)) {
        buffer_append(out, vector_str_at(batch->columns[0], row));
    }
    return true;
}

static Writer *open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    LineLayout layout;
    if (!check_schema(request->schema, err) || !layout_of(&request->context, &layout, err)) {
        return NULL;
    }
    TextRules rules = {
        .format = &text_format,
        .name = "text",
        .fixes.line_break = "Set the option lineSep to a text that no value contains",
        .fixes.lost_null = "Replace it, as with coalesce(value, '')",
        .fixes.other = layout.whole_file ? "Write through a table that lacks the option wholetext" : NULL,
    };
    LineOutput output = {
        .encoding = layout.encoding, .separator = layout.separator, .append_row = append_row, .rules = rules};
    return line_writer_open(arena, request, output, err);
}

static Str file_suffix(Arena *arena, const FormatContext *context) {
    return line_writer_suffix(arena, context, ".txt");
}

const Format text_format = {
    .name = "text",
    .options = &option_table,
    .check_options = check_options,
    .holds_type = holds_type,
    .infer_schema = infer_schema,
    .summarize = summarize,
    .open_reader = open_reader,
    .next = next,
    .column = column,
    .open_writer = open_writer,
    LINE_WRITER_MEMBERS,
    .file_suffix = file_suffix,
};
