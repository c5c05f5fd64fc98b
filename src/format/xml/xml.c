/* The format `xml`: a row for each element that the option rowTag names. A file is read whole, and parsed row by row.
 */
#include "format/formats.h"

#include "format/text/line_writer.h"
#include "format/text/malformed.h"
#include "format/xml/rows.h"
#include "record/xml_values.h"

typedef struct XmlFile {
    ReadRequest request;
    const XmlOptions *options;
    LineReader *lines;
    XmlRows rows;
    Arena *scratch; /* for one batch */
    Malformed malformed;
    Batch batch;
} XmlFile;

static bool check_options(const FormatContext *context, Error *err) {
    return (options_get(context->options, "rowTag").size || error_set(err, ERR_XML_ROW_TAG_MISSING)) &&
           line_writer_check(context, err);
}

static LineLayout layout_of(const FormatContext *context) {
    Str encoding = options_get(context->options, "encoding");
    return (LineLayout){.encoding = encoding.data ? encoding : options_get(context->options, "charset"),
                        .encoding_advice = "name it in the option encoding",
                        .whole_file = true};
}

static XmlFile *open_file(Arena *arena, const ReadRequest *request, Error *err) {
    const FormatContext *context = &request->context;
    LineLayout layout = layout_of(context);
    XmlFile *file = ARENA_NEW(arena, XmlFile);
    Lines whole;
    *file =
        (XmlFile){*request, xml_options_parse(arena, context->options, context->semantics, PATTERN_FOR_PARSING, err),
                  .scratch = arena_child(arena)};
    file->lines = file->options ? lines_open(arena, request, &layout, err) : NULL;
    if (!file->lines || !lines_next(file->lines, 1, &whole, err)) {
        return NULL;
    }
    Line text = whole.count ? whole.items[0] : (Line){0};
    file->rows = (XmlRows){file->options->row_name, text};
    return file;
}

/* ---- Inferring. ---- */

static const Type *row_type(const XmlFile *file, const Line *row, Error *err) {
    const XmlNode *element;
    const RecordOptions *options = &file->options->record;
    if (!xml_parse(file->scratch, row->text, &element, err) ||
        (!element && options->mode == MODE_FAIL_FAST &&
         !lines_fail(file->lines, row, err, "[MALFORMED_RECORD_IN_PARSING] a row is not well-formed XML"))) {
        return NULL;
    }
    FieldList corrupt = {0};
    if (!element && options->mode == MODE_PERMISSIVE) {
        list_push(file->scratch, &corrupt, (Field){options->corrupt_column, type_of(TYPE_STRING), true});
    }
    return element ? xml_infer_struct(file->options, file->scratch, element) : type_struct(file->scratch, corrupt);
}

static const Type *infer_schema(Arena *arena, const FormatContext *context, File *input, Error *err) {
    Arena *own = arena_child(arena);
    XmlFile *file = open_file(own, &(ReadRequest){{context->options, context->semantics}, input}, err);
    const Type *schema = file ? type_struct(own, (FieldList){0}) : NULL;
    for (Line row; schema && xml_next_row(&file->rows, &row); arena_reset(file->scratch)) {
        const Type *type = row_type(file, &row, err);
        type = type ? xml_merge_types(file->options->value_name, file->scratch, schema, type) : NULL;
        schema = !type || !arena_check(own, err) ? NULL : type_equal(type, schema) ? schema : type_copy(own, type);
    }
    schema = schema ? type_copy(arena, schema) : NULL;
    arena_free(own);
    return schema;
}

static bool infers_from_all(UNUSED const FormatContext *context) { return true; }

static const Type *merge_schemas(Arena *arena, const FormatContext *context, const Type *a, const Type *b,
                                 UNUSED Error *err) {
    return xml_merge_types(option_text(context->options, "valueTag", "_VALUE"), arena, a, b);
}

static const Type *finish_schema(Arena *arena, UNUSED const FormatContext *context, const Type *schema) {
    return xml_settle_struct(arena, schema);
}

/* ---- Reading. ---- */

static const FileSummary *summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    LineLayout layout = layout_of(context);
    return lines_summarize(arena, file, &layout, err);
}

static Reader *open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    XmlFile *file = open_file(arena, request, err);
    return file && malformed_start(&file->malformed, &file->options->record, request, file->lines, err) ? (Reader *)file
                                                                                                        : NULL;
}

static bool read_row(XmlFile *file, const Line *row, Slots *slots, Error *err) {
    const XmlNode *element;
    size_t at = slots->vector.count;
    bool fits = false;
    if (!slots_add(slots, err) || !xml_parse(file->scratch, row->text, &element, err) ||
        (element && !xml_read_struct(file->options, element, slots, at, &fits, err))) {
        return false;
    }
    file->malformed.rows[at] = !fits;
    file->malformed.any |= !fits;
    if (!fits && file->malformed.mode == MODE_PERMISSIVE && file->malformed.text_column == SIZE_MAX &&
        lines_should_warn(file->lines, STR("malformed"))) {
        lines_warn(file->lines, row, "'%s' %s, so it is read as NULL. Set the option mode to FAILFAST to refuse it.",
                   lines_excerpt(file->lines, row->text),
                   element ? "has a value of another type" : "is not well formed");
    }
    return true;
}

static bool read_batch(XmlFile *file, Error *err) {
    arena_reset(file->scratch);
    Slots *slots = slots_new(file->scratch, file->request.schema);
    Line *rows = ARENA_ARRAY(file->scratch, Line, BATCH_ROWS);
    file->malformed.any = false;
    while (slots->vector.count < BATCH_ROWS && xml_next_row(&file->rows, &rows[slots->vector.count])) {
        if (!read_row(file, &rows[slots->vector.count], slots, err)) {
            return false;
        }
    }
    const Vector *all = slots_finish(slots);
    file->batch = batch_new(file->scratch, file->request.column_count, all->count);
    for (size_t column = 0; column < file->request.column_count; column++) {
        file->batch.columns[column] = all->children[file->request.columns[column]];
    }
    return arena_check(file->scratch, err) &&
           (!all->count || malformed_apply(&file->malformed, rows, &file->batch, err));
}

static bool next(Reader *reader, uint32_t *rows, Error *err) {
    XmlFile *file = (XmlFile *)reader;
    for (*rows = 0; !*rows && file->rows.rest.text.size; *rows = file->batch.rows) {
        if (!read_batch(file, err)) {
            return false;
        }
    }
    return true;
}

static const Vector *column(Reader *reader, size_t position, Selection selection, UNUSED Error *err) {
    XmlFile *file = (XmlFile *)reader;
    return vector_select(file->scratch, file->batch.columns[position], selection);
}

/* ---- Writing. ---- */

typedef struct XmlOutput {
    const XmlOptions *options;
    const Type *schema;
} XmlOutput;

static bool append_row(const void *context, const Batch *batch, size_t row, UNUSED Buffer *spare, Buffer *out,
                       Error *err) {
    const XmlOutput *output = context;
    Vector rows = {output->schema, .count = batch->rows, .children = batch->columns};
    buffer_append(out, output->options->indent);
    return xml_append_struct(output->options, &rows, row, 1, out, err);
}

static TextRules rules_of(const XmlOptions *options) {
    return (TextRules){
        .format = &xml_format,
        .name = "XML",
        .escaped = STR("\t\n\r"),
        .null_text = options->null_text,
        .doubts_all = true,
        .trims = options->trims,
        .times = &options->record,
        .fixes.not_utf8 = FIX_NOT_UTF8,
        .fixes.null_text = "Set the option nullValue to a text that no value equals",
    };
}

static Writer *open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    Options options = request->context.options;
    XmlOutput own = {xml_options_parse(arena, options, request->context.semantics, PATTERN_FOR_FORMATTING, err),
                     request->schema};
    if (!own.options) {
        return NULL;
    }
    Str root = option_text(options, "rootTag", "ROWS");
    Str declaration = option_text(options, "declaration", "version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"");
    LineOutput output = {
        layout_of(&request->context).encoding,
        .header = declaration.size ? arena_format(arena, "<?xml %.*s?>\n<%.*s>", STR_ARG(declaration), STR_ARG(root))
                                   : arena_format(arena, "<%.*s>", STR_ARG(root)),
        .footer = arena_format(arena, "</%.*s>", (int)MIN(str_find(root, STR(" ")), root.size), root.data),
        .append_row = append_row,
        .context = arena_copy(arena, &own, sizeof(own)),
        .rules = rules_of(own.options),
    };
    return line_writer_open(arena, request, output, err);
}

static Str file_suffix(Arena *arena, const FormatContext *context) {
    return line_writer_suffix(arena, context, ".xml");
}

const Format xml_format = {
    .name = "xml",
    .check_options = check_options,
    .infer_schema = infer_schema,
    .infers_from_all = infers_from_all,
    .merge_schemas = merge_schemas,
    .finish_schema = finish_schema,
    .summarize = summarize,
    .open_reader = open_reader,
    .next = next,
    .column = column,
    .open_writer = open_writer,
    LINE_WRITER_MEMBERS,
    .file_suffix = file_suffix,
};
