/* line_writer.c: gathering lines and writing them out. */
#include "format/text/write/line_writer.h"

#include "format/text/write/refusal.h"
#include "io/charset.h"
#include "io/compression/file_codec.h"

enum { WRITE_SIZE = 1 << 20 };

typedef struct LineWriter {
    LineOutput output;
    File *file;
    Arena *arena;
    const FileCodec *codec;
    CharsetEncoder *encoder;
    const Type *schema;
    CharsetTester *tester; /* may be NULL, as may `read_back` */
    ReadBack *read_back;
    bool has_written;
    Arena *scratch; /* holds `lines` and `spare`, until a flush */
    Buffer lines, spare;
    Growable encoded, compressed;
} LineWriter;

static bool find_codec(const FormatContext *context, const FileCodec **codec, Error *err) {
    Str name = options_get(context->options, "compression");
    return file_codec_find(name.data ? name : option_text(context->options, "codec", "none"), codec, err);
}

bool line_writer_check(const FormatContext *context, Error *err) {
    Str extension = options_get(context->options, "extension");
    for (size_t at = 0; at < extension.size; at++) {
        if (str_lower_byte(extension.data[at]) == str_upper_byte(extension.data[at])) {
            return option_refuse(context->options, "extension", "it must contain only letters", err);
        }
    }
    return find_codec(context, &(const FileCodec *){NULL}, err);
}

Str line_writer_suffix(Arena *arena, const FormatContext *context, const char *suffix) {
    const FileCodec *codec = NULL;
    Error ignored;
    Str extension = options_get(context->options, "extension");
    find_codec(context, &codec, &ignored);
    return arena_format(arena, "%s%.*s%s", extension.size ? "." : suffix, STR_ARG(extension), file_codec_suffix(codec));
}

static void end_line(LineWriter *writer) { buffer_append(&writer->lines, writer->output.separator); }

static bool open_encoder(LineWriter *writer, const WriteRequest *request, Error *err) {
    Str encoding = writer->output.encoding;
    if (charset_is_utf8(encoding)) {
        return true;
    }
    writer->encoder = charset_encoder(writer->arena, encoding, err);
    if (!writer->encoder || !semantics_is_strict(request->context.semantics)) {
        return writer->encoder;
    }
    writer->tester = charset_tester(writer->arena, encoding, request->is_table, err);
    return writer->tester;
}

/* `batch` is NULL for the header. */
static bool check_encoding(const LineWriter *writer, const Batch *batch, size_t row, Str line, Error *err) {
    Str lacking = writer->tester ? charset_find_lacking(writer->tester, line) : (Str){0};
    if (!lacking.data) {
        return true;
    }
    WrittenRow written = {.schema = writer->schema, .batch = batch, .row = row, .line = line};
    return refusal_of_character(writer->scratch, &writer->output.rules, &written, writer->output.encoding, lacking,
                                err);
}

Writer *line_writer_open(Arena *arena, const WriteRequest *request, LineOutput output, Error *err) {
    LineWriter *writer = ARENA_NEW(arena, LineWriter);
    output.separator = output.separator.data ? output.separator : STR("\n");
    *writer = (LineWriter){.output = output,
                           .file = request->file,
                           .arena = arena,
                           .schema = request->schema,
                           .scratch = arena_child(arena)};
    writer->lines = writer->spare = (Buffer){.arena = writer->scratch};
    growable_init(&writer->encoded, arena);
    growable_init(&writer->compressed, arena);
    if (output.header.data) {
        buffer_append(&writer->lines, output.header);
        end_line(writer);
    }
    TextFrame frame = {.header = buffer_str(&writer->lines), .separator = output.separator};
    if (read_back_applies(request)) {
        writer->read_back = read_back_new(arena, request, &writer->output.rules, frame);
    }
    bool ok = open_encoder(writer, request, err) && check_encoding(writer, NULL, 0, frame.header, err) &&
              line_writer_check(&request->context, err) && find_codec(&request->context, &writer->codec, err);
    return ok ? (Writer *)writer : NULL;
}

/* Even a file with no lines is a valid compressed file. */
static bool write_lines(LineWriter *writer, Error *err) {
    Str bytes = buffer_str(&writer->lines);
    if (!bytes.size && writer->has_written) {
        return true;
    }
    writer->has_written = true;
    writer->lines.size = writer->encoded.size = writer->compressed.size = 0;
    if (writer->encoder && bytes.size) {
        if (!charset_encode(writer->encoder, bytes, &writer->encoded, err)) {
            return false;
        }
        bytes = growable_str(&writer->encoded);
    }
    if (writer->codec) {
        if (!file_codec_compress(writer->codec, bytes, &writer->compressed, err)) {
            return false;
        }
        bytes = growable_str(&writer->compressed);
    }
    return arena_check(writer->scratch, err) && file_write(writer->file, bytes.data, bytes.size, err);
}

bool line_writer_write(Writer *opaque, const Batch *batch, Error *err) {
    LineWriter *writer = (LineWriter *)opaque;
    const LineOutput *output = &writer->output;
    for (size_t row = 0; row < batch->rows; row++) {
        size_t start = writer->lines.size;
        if (!output->append_row(output->context, batch, row, &writer->spare, &writer->lines, err)) {
            return false;
        }
        if (writer->lines.size > start || !output->skips_empty_lines) {
            end_line(writer);
        }
        Str line = str_slice(buffer_str(&writer->lines), start, writer->lines.size);
        if (!check_encoding(writer, batch, row, line, err) ||
            (writer->read_back && !read_back_add(writer->read_back, batch, row, line, err))) {
            return false;
        }
        if (writer->lines.size >= WRITE_SIZE && !write_lines(writer, err)) {
            return false;
        }
    }
    return !writer->read_back || read_back_settle(writer->read_back, batch, err);
}

size_t line_writer_buffered_size(const Writer *writer) {
    const LineWriter *own = (const LineWriter *)writer;
    return arena_size(own->scratch) + own->encoded.capacity + own->compressed.capacity;
}

bool line_writer_flush(Writer *opaque, Error *err) {
    LineWriter *writer = (LineWriter *)opaque;
    Arena *arena = writer->arena;
    if (!write_lines(writer, err)) {
        return false;
    }
    arena_free(writer->scratch);
    writer->scratch = arena_child(arena);
    writer->lines = writer->spare = (Buffer){.arena = writer->scratch};
    growable_release(&writer->encoded);
    growable_release(&writer->compressed);
    return true;
}

bool line_writer_finish(Writer *opaque, Error *err) {
    LineWriter *writer = (LineWriter *)opaque;
    if (writer->output.footer.data) {
        buffer_append(&writer->lines, writer->output.footer);
        end_line(writer);
    }
    return line_writer_flush(opaque, err);
}
