/* CSV's row in the table of formats. */
#include "format/formats.h"

#include "format/csv/reader.h"
#include "format/text/line_writer.h"
#include "record/csv_values.h"
#include "record/csv_write.h"

static bool holds_type(const Type *type) { return !type_is_nested(type) && type->id != TYPE_NULL; }

static bool infers_from_all(const FormatContext *context) {
    return str_is_fold(options_get(context->options, "inferSchema"), "true");
}

/* The first file that has a record names the columns. */
static const Type *merge_schemas(Arena *arena, const FormatContext *context, const Type *a, const Type *b, Error *err) {
    const CsvOptions *options =
        csv_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err);
    if (!options) {
        return NULL;
    }
    FieldList columns = {0};
    for (size_t at = 0; at < a->fields.count; at++) {
        Field column = a->fields.items[at];
        column.type = at < b->fields.count ? csv_common_type(options, column.type, type_child(b, at)) : column.type;
        list_push(arena, &columns, column);
    }
    return columns.count ? type_struct(arena, columns) : b;
}

static const Type *finish_schema(Arena *arena, UNUSED const FormatContext *context, const Type *schema) {
    return csv_finish_schema(arena, schema);
}

static bool append_row(const void *options, const Batch *batch, size_t row, Buffer *spare, Buffer *out,
                       UNUSED Error *err) {
    csv_append_row(options, batch, row, spare, out);
    return true;
}

static Writer *open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    const FormatContext *context = &request->context;
    const CsvOptions *options =
        csv_options_parse(arena, context->options, context->semantics, PATTERN_FOR_FORMATTING, err);
    if (!options || !format_check_types(&csv_format, request->schema, err)) {
        return NULL;
    }
    LineOutput output = {options->record.encoding, options->record.line_separator, .skips_empty_lines = true,
                         .append_row = append_row, .context = options};
    if (options->header) {
        Buffer header = {.arena = arena};
        csv_append_header(options, request->schema, &header);
        output.header = buffer_str(&header);
    }
    return line_writer_open(arena, request, output, err);
}

static Str file_suffix(Arena *arena, const FormatContext *context) {
    return line_writer_suffix(arena, context, ".csv");
}

const Format csv_format = {
    .name = "csv",
    .check_options = line_writer_check,
    .holds_type = holds_type,
    .infer_schema = csv_infer_schema,
    .infers_from_all = infers_from_all,
    .merge_schemas = merge_schemas,
    .finish_schema = finish_schema,
    .summarize = csv_summarize,
    .open_reader = csv_open_reader,
    .next = csv_next,
    .column = csv_column,
    .open_writer = open_writer,
    LINE_WRITER_MEMBERS,
    .file_suffix = file_suffix,
};
