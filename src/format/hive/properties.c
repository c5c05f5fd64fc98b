/* properties.c: encoding, headers and compression. */
#include "format/hive/properties.h"

#include "io/charset.h"
#include "value/scanner.h"

enum { MAX_SKIPPED_LINES = 10000 };

static const OptionRule rules[] = {
    {.names = "serialization.encoding textinputformat.record.delimiter", .treatment = OPTION_HONOURED},
    {.names = "skip.header.line.count skip.footer.line.count", .treatment = OPTION_HONOURED, .type = OPTION_INTEGER},
    {.names = "hive.exec.compress.output", .treatment = OPTION_HONOURED, .type = OPTION_FLAG},
    {.names = "compression mapreduce.output.fileoutputformat.compress.codec", .treatment = OPTION_HONOURED},
    /* LazySimpleSerDe. Hive 2 misspells the second. */
    {.names = "field.delim colelction.delim collection.delim mapkey.delim escape.delim", .treatment = OPTION_HONOURED},
    {.names = "serialization.format serialization.null.format", .treatment = OPTION_HONOURED},
    {.names = "serialization.escape.crlf serialization.last.column.takes.rest",
     .treatment = OPTION_HONOURED,
     .type = OPTION_FLAG},
    {.names = "timestamp.formats", .treatment = OPTION_REFUSED},
    /* OpenCSVSerde. */
    {.names = "separatorChar quoteChar escapeChar", .treatment = OPTION_HONOURED},
    /* Lines end where the input format ends them, Spark gives the columns itself, and it reads no boolean as T or 1. */
    {.names = "line.delim columns columns.types columns.comments column.name.delimiter fileFormat",
     .treatment = OPTION_HARMLESS},
    {.names = "serialization.lib serialization.ddl hive.lazysimple.extended_boolean_literal",
     .treatment = OPTION_HARMLESS},
    /* These choose how deep a type may be, and one deeper than HIVE_MAX_LEVELS is refused whatever they say. */
    {.names = "hive.serialization.extend.nesting.levels hive.serialization.extend.additional.nesting.levels",
     .treatment = OPTION_HARMLESS},
};

const OptionTable hive_text_option_table = {.rules = rules, .count = COUNT_OF(rules)};

static bool parse_count(Options options, const char *name, uint64_t *count, Error *err) {
    int64_t value = 0;
    bool ok = str_to_int64(option_text(options, name, "0"), &value) && value >= 0 && value <= MAX_SKIPPED_LINES;
    *count = (uint64_t)value;
    return ok || option_refuse(options, name, "it must be a number of lines up to 10000", err);
}

bool hive_layout(const FormatContext *context, LineLayout *layout, Error *err) {
    Options options = context->options;
    *layout = (LineLayout){.is_strict = semantics_is_strict(context->semantics),
                           .encoding = options_get(options, "serialization.encoding"),
                           .encoding_option = "the SerDe property serialization.encoding",
                           .separator = options_get(options, "textinputformat.record.delimiter")};
    layout->separator = layout->separator.size ? layout->separator : (Str){0};
    return parse_count(options, "skip.header.line.count", &layout->header_lines, err) &&
           parse_count(options, "skip.footer.line.count", &layout->footer_lines, err) &&
           (charset_exists(layout->encoding) ||
            option_refuse(options, "serialization.encoding", "it is not a known encoding", err));
}

/* Such as part-00000-UUID-c000.gz, or with a full stop before the c in a partition or a bucket. */
bool hive_file_is_from_spark(const File *file) {
    Scanner in = scanner_over(path_name(str_from(file_path(file))));
    if (!scanner_take_word(&in, "part-") || !scanner_take_digits(&in).size) {
        return false;
    }
    for (; !scanner_done(&in); in.next++) {
        Scanner counter = in;
        if ((scanner_take_word(&counter, "-c") || scanner_take_word(&counter, ".c")) &&
            scanner_take_digits(&counter).size == 3 &&
            (scanner_done(&counter) || scanner_peek(&counter) == '.' || scanner_take_word(&counter, "_copy"))) {
            return true;
        }
    }
    return false;
}

/* Hadoop's settings, as the option `compression`. */
static FormatContext with_compression(Arena *arena, const FormatContext *context) {
    FormatContext changed = *context;
    if (str_is_fold(options_get(context->options, "hive.exec.compress.output"), "true")) {
        Str codec = option_text(context->options, "mapreduce.output.fileoutputformat.compress.codec", "deflate");
        changed.options = options_with(arena, context->options, STR("compression"), codec);
    }
    return changed;
}

Str hive_header(Arena *arena, const Type *schema, char delimiter) {
    Buffer names = {.arena = arena};
    for (size_t at = 0; at < schema->fields.count; at++) {
        buffer_append_bytes(&names, &delimiter, at > 0);
        buffer_append(&names, schema->fields.items[at].name);
    }
    return buffer_str(&names);
}

Writer *hive_open_writer(Arena *arena, const WriteRequest *request, LineOutput output, Error *err) {
    LineLayout layout;
    if (!hive_layout(&request->context, &layout, err)) {
        return NULL;
    }
    if (layout.footer_lines) {
        error_unsupported(err, "writing a table that has skip.footer.line.count");
        return NULL;
    }
    output.encoding = layout.encoding;
    output.separator = layout.separator;
    Buffer header = {.arena = arena};
    for (uint64_t line = 1; line < layout.header_lines; line++) {
        buffer_append(&header, layout.separator.data ? layout.separator : STR("\n"));
    }
    buffer_append(&header, output.header);
    output.header = layout.header_lines ? buffer_str(&header) : (Str){0};
    WriteRequest changed = *request;
    changed.context = with_compression(arena, &request->context);
    return line_writer_open(arena, &changed, output, err);
}

bool hive_check_options(const FormatContext *context, Error *err) {
    LineLayout layout;
    return hive_layout(context, &layout, err) && line_writer_check(context, err);
}

const FileSummary *hive_summarize(Arena *arena, const FormatContext *context, File *file, Error *err) {
    LineLayout layout;
    return hive_layout(context, &layout, err) ? lines_summarize(arena, file, &layout, err) : NULL;
}

Str hive_file_suffix(Arena *arena, const FormatContext *context) {
    FormatContext changed = with_compression(arena, context);
    return line_writer_suffix(arena, &changed, "");
}
