/* ROW FORMAT DELIMITED, which is Hive's LazySimpleSerDe. */
#include "format/formats.h"

#include "base/text/byte_search.h"
#include "base/warning_log.h"
#include "format/hive/table_reader.h"

typedef struct DelimitedOutput {
    HiveDialect dialect;
    const Type *schema;
    const Warnings *warnings; /* NULL where such a value as check_field warns of is refused */
} DelimitedOutput;

static size_t split_generally(const HiveSplitter *splitter, UNUSED Arena *scratch, Str line, Str *fields, size_t room) {
    size_t count = 0;
    for (; line.data && count < room; count++) {
        bool takes_rest = splitter->dialect.last_takes_rest && count + 1 == room;
        fields[count] = takes_rest ? line : hive_take_part(&splitter->dialect, &line, splitter->delimiter);
    }
    return count;
}

static size_t split_quickly(const HiveSplitter *splitter, UNUSED Arena *scratch, Str line, Str *fields, size_t room) {
    const char *start = line.data, *end = start + line.size;
    size_t count = 0;
    for (const char *block = start; block < end; block += 64) {
        for (uint64_t found = bytes_equal_mask(block, end, splitter->delimiter); found; found &= found - 1) {
            const char *stop = block + __builtin_ctzll(found);
            fields[count++] = (Str){.data = start, .size = (size_t)(stop - start)};
            if (count == room) {
                return count;
            }
            start = stop + 1;
        }
    }
    fields[count] = (Str){.data = start, .size = (size_t)(end - start)};
    return count + 1;
}

static Reader *open_reader(Arena *arena, const ReadRequest *request, Error *err) {
    HiveSplitter splitter = {.format = &hive_delimited_format,
                             .delimiter_advice = "Declare ROW FORMAT DELIMITED FIELDS TERMINATED BY"};
    HiveDialect *dialect = &splitter.dialect;
    if (!hive_dialect(request->context.options, request->context.semantics, request->schema, dialect, err)) {
        return NULL;
    }
    splitter.delimiter = dialect->separators[0];
    splitter.split = dialect->has_escape || dialect->last_takes_rest ? split_generally : split_quickly;
    return hive_open_reader(arena, request, &splitter, err);
}

/* Spark writes such a value as it is, and so shifts the columns or adds a row. */
static void check_field(const DelimitedOutput *output, size_t column, Str text) {
    const char *end = text.data + text.size;
    bool breaks = bytes_find_either(text.data, end, '\n', '\r') < end;
    bool splits = !output->dialect.has_escape && memchr(text.data, output->dialect.separators[0], text.size);
    Str name = output->schema->fields.items[column].name;
    Occurrences found = {.topic = name, .count = 1};
    if (UNLIKELY(breaks || splits) && warnings_count(output->warnings, &found)) {
        warnings_example(output->warnings, &found,
                         "A value of `%.*s` contains %s, so it will not be read back as it was. Declare ESCAPED BY%s.",
                         STR_ARG(name), breaks ? "a line break" : "the field delimiter",
                         breaks ? ", and set the SerDe property serialization.escape.crlf to true" : "");
    }
}

static bool append_row(const void *context, const Batch *batch, size_t row, UNUSED Buffer *spare, Buffer *out,
                       UNUSED Error *err) {
    const DelimitedOutput *output = context;
    for (size_t column = 0; column < batch->column_count; column++) {
        if (column) {
            buffer_append_char(out, output->dialect.separators[0]);
        }
        size_t start = out->size;
        hive_append_value(&output->dialect, batch->columns[column], row, 1, out);
        if (output->warnings && batch->columns[column]->type->storage >= STORAGE_STRING && out->size > start) {
            check_field(output, column, (Str){.data = out->data + start, .size = out->size - start});
        }
    }
    return true;
}

static TextRules rules_of(Arena *arena, const HiveDialect *dialect) {
    Str separators = {.data = dialect->separators, .size = HIVE_MAX_LEVELS};
    Buffer markup = {.arena = arena};
    buffer_append(&markup, separators);
    buffer_append_bytes(&markup, &dialect->escape, dialect->has_escape);
    return (TextRules){
        .format = &hive_delimited_format,
        .name = "Hive text",
        .markup = buffer_str(&markup),
        .escaped = dialect->has_escape ? separators : (Str){0},
        .null_text = dialect->null_text,
        .fixes.line_break = "Declare ESCAPED BY '\\\\', and set the SerDe property serialization.escape.crlf to true",
        .fixes.markup =
            dialect->has_escape ? "Choose other delimiters" : "Declare ESCAPED BY '\\\\', or choose other delimiters",
        .fixes.null_text =
            "Write NULL instead, or set the SerDe property serialization.null.format to a text that no value equals",
    };
}

static Writer *open_writer(Arena *arena, const WriteRequest *request, Error *err) {
    DelimitedOutput *output = ARENA_NEW(arena, DelimitedOutput);
    *output = (DelimitedOutput){.schema = request->schema,
                                .warnings = read_back_applies(request) ? NULL : request->context.warnings};
    if (!hive_dialect(request->context.options, request->context.semantics, request->schema, &output->dialect, err)) {
        return NULL;
    }
    Str names = hive_header(arena, request->schema, output->dialect.separators[0]);
    LineOutput lines = {
        .header = names, .append_row = append_row, .context = output, .rules = rules_of(arena, &output->dialect)};
    return hive_open_writer(arena, request, lines, err);
}

const Format hive_delimited_format = {
    .name = "hivetext",
    .options = &hive_text_option_table,
    .check_options = hive_check_options,
    .summarize = hive_summarize,
    .open_reader = open_reader,
    .next = hive_next,
    .column = hive_column,
    .open_writer = open_writer,
    LINE_WRITER_MEMBERS,
    .file_suffix = hive_file_suffix,
};
