/* source.c: feeding the parser, and weighing how the file ends. */
#include "format/xml/source.h"

#include "format/text/unpack.h"
#include "format/xml/row_scan.h"
#include "io/charset.h"

enum { CHUNK_SIZE = 256 << 10 };

struct XmlSource {
    Arena *arena;
    File *file;
    const XmlOptions *options;
    XmlRowTaker taker;
    Reporter reporter;
    Str text; /* absent until it is needed */
    /* For a stream. */
    Decoding decoding;
    Stream *stream;
    XmlRowParser *parser;
    char *chunk;
    bool has_content;
    uint64_t decoded_size; /* before the chunk, as are the lines; both only where a charset is named */
    uint64_t decoded_lines;
    /* For rows that are parsed alone. */
    XmlRows scan;
};

LineLayout xml_layout(const XmlOptions *options, bool is_strict) {
    return (LineLayout){.is_strict = is_strict,
                        .has_mode = true,
                        .encoding = options->record.encoding,
                        .encoding_option = "the option encoding",
                        .starts_in_ascii = true,
                        .whole_file = true};
}

bool xml_source_text(XmlSource *source, Str *text, Error *err) {
    if (!source->text.data) {
        LineLayout layout = xml_layout(source->options, source->reporter.is_strict);
        LineReader *lines = lines_open(source->arena, &(ReadRequest){.file = source->file}, &layout, err);
        Lines whole;
        if (!lines || !lines_next(lines, 1, &whole, err)) {
            return false;
        }
        source->text = whole.count ? whole.items[0].text : STR("");
    }
    *text = source->text;
    return true;
}

static bool take_row(void *context, const XmlNode *element, uint64_t line, Error *err) {
    const XmlRowTaker *taker = context;
    return taker->take(taker->context, element, &(Line){.number = line}, err);
}

static bool open_stream(XmlSource *source, Error *err) {
    const XmlOptions *options = source->options;
    uint64_t size = file_status(source->file).size;
    file_expect(source->file, 0, size);
    source->stream = unpack_open(source->arena, &source->reporter, size, &(bool){0}, err);
    source->decoding = (Decoding){.charset = options->record.encoding, .follows_mark = true};
    if (source->stream && options->record.encoding.data) {
        source->stream = charset_open(source->arena, source->stream, &source->decoding, err);
    }
    XmlRowRequest rows = {.name = options->row_name,
                          .ignores_prefix = options->drops_prefixes,
                          .is_utf8 = options->record.encoding.data,
                          .take = take_row,
                          .context = &source->taker};
    source->chunk = arena_allocate(source->arena, CHUNK_SIZE);
    source->parser = source->stream ? xml_rows_open(source->arena, rows, err) : NULL;
    return source->parser;
}

XmlSource *xml_source_open(Arena *arena, const ReadRequest *request, const XmlOptions *options, bool is_strict,
                           XmlRowTaker taker, Error *err) {
    XmlSource *source = ARENA_NEW(arena, XmlSource);
    *source = (XmlSource){.arena = arena, .file = request->file, .options = options, .taker = taker};
    source->reporter = (Reporter){.file = request->file,
                                  .warnings = request->context.warnings,
                                  .scratch = arena_child(arena),
                                  .is_strict = is_strict,
                                  .has_mode = true};
    source->scan.tag = options->row_name;
    bool ok =
        options->parses_rows_alone ? xml_source_text(source, &source->scan.rest.text, err) : open_stream(source, err);
    return ok ? source : NULL;
}

static bool scan_rows(XmlSource *source, bool *has_ended, Error *err) {
    Line row;
    for (size_t count = 0; count < BATCH_ROWS && xml_next_row(&source->scan, &row); count++) {
        const XmlNode *element;
        if (!xml_parse(source->reporter.scratch, row.text, &element, err)) {
            return false;
        }
        if (!element && source->options->record.mode == MODE_PERMISSIVE) {
            reporter_line(&source->reporter, row.number, "'%s' is not well formed, so it is read as a row of NULLs",
                          reporter_excerpt(&source->reporter, row.text));
        }
        if (!source->taker.take(source->taker.context, element, &row, err)) {
            return false;
        }
    }
    *has_ended = !source->scan.rest.text.size;
    return true;
}

static bool end_at_fault(XmlSource *source, const XmlProgress *progress, Error *err) {
    const Reporter *reporter = &source->reporter;
    bool goes_on;
    if (progress->is_cut_short) {
        goes_on = reporter_doubt(reporter, progress->fault_line, "Copy the file again", err,
                                 "the file is cut short, since its elements are not all closed");
    } else {
        goes_on = reporter_doubt(reporter, progress->fault_line,
                                 "Repair it, name its encoding in the option encoding, or set the option "
                                 "useLegacyXMLParser to true to parse each row alone",
                                 err, "it is not well-formed XML from here on: %.*s", STR_ARG(progress->fault));
    }
    if (!goes_on || (progress->is_cut_short && !progress->is_in_row)) {
        return goes_on;
    }
    return source->taker.take(source->taker.context, NULL, &(Line){.number = progress->fault_line}, err);
}

static bool end_stream(XmlSource *source, Error *err) {
    const XmlProgress *progress = xml_rows_progress(source->parser);
    if (progress->fault.data && source->has_content) {
        return end_at_fault(source, progress, err);
    }
    return progress->rows || !progress->similar_name.data ||
           reporter_doubt(&source->reporter, progress->similar_line, "Specify that name in the option rowTag", err,
                          "no element is named '%.*s', but there is '%.*s'", STR_ARG(source->options->row_name),
                          STR_ARG(progress->similar_name));
}

/* libxml2 finds invalid bytes itself, unless they were replaced on the way to it. */
static bool check_decoded(XmlSource *source, Str chunk, Error *err) {
    InvalidBytes *invalid = &source->decoding.invalid;
    uint64_t offset = invalid->offset - source->decoded_size;
    bool is_here = invalid->size && offset < chunk.size;
    source->decoded_lines = reporter_line_number_at(&(Line){.text = chunk, .number = source->decoded_lines},
                                                    chunk.data + (is_here ? offset : chunk.size));
    source->decoded_size += chunk.size;
    return !is_here ||
           reporter_doubt(&source->reporter, source->decoded_lines, "Name the file's encoding in the option encoding",
                          err, "it has bytes that are not valid %.*s text", STR_ARG(source->decoding.charset));
}

bool xml_source_next(XmlSource *source, bool *has_ended, Error *err) {
    if (!source->parser) {
        return scan_rows(source, has_ended, err);
    }
    Str bytes = {.data = source->chunk};
    if (!source->stream->read(source->stream, source->chunk, CHUNK_SIZE, &bytes.size, err) ||
        (source->decoding.charset.data && !check_decoded(source, bytes, err)) ||
        !xml_rows_feed(source->parser, bytes, err)) {
        return false;
    }
    source->has_content |= str_trim(bytes).size > 0;
    *has_ended = !bytes.size || (source->has_content && xml_rows_progress(source->parser)->fault.data);
    return !*has_ended || end_stream(source, err);
}

const Reporter *xml_source_reporter(const XmlSource *source) { return &source->reporter; }

bool xml_source_lacks_rows(const XmlSource *source) {
    const XmlProgress *progress = source->parser ? xml_rows_progress(source->parser) : NULL;
    return progress && !progress->rows && !progress->fault.data && progress->other_elements > 1;
}

bool xml_report_no_rows(const Reporter *reporter, const XmlOptions *options, Error *err) {
    return reporter_doubt(reporter, 0, "Name the elements that are rows in the option rowTag", err,
                          "no element is named '%.*s'", STR_ARG(options->row_name));
}
