/* lines.c: finding splits, and cutting a stream into lines. */
#include "format/text/lines.h"

#include "base/byte_search.h"
#include "base/hash.h"
#include "column/utf8.h"
#include "io/charset.h"
#include "io/file_codec.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    SPLIT_SIZE = 8 << 20,
    /* Small enough to stay in the processor's cache while its lines are parsed. */
    CHUNK_SIZE = 256 << 10,
    PROBE_SIZE = 16 << 10,
    ASSUMED_COMPRESSION = 4,
    ASSUMED_LINE_SIZE = 100,
    EXCERPT_CHARACTERS = 60,
};

struct LineReader {
    LineLayout layout;
    File *file;
    Split split;
    const Warnings *warnings;
    uint64_t source_key;
    Arena *scratch;
    Stream *stream;
    InvalidBytes undecodable;
    Growable text;
    size_t next;         /* the offset in `text` of the first line that has not been given */
    uint64_t dropped;    /* the bytes that came before `text` */
    bool ended;          /* nothing follows `text` */
    bool has_return;     /* `text` holds a CR */
    bool is_valid;       /* `text` is known to be UTF-8 */
    size_t first_ending; /* the size of the first line's end */
    bool has_invalid;    /* among the current lines */
    uint64_t number;     /* of the next line */
    uint64_t end_number; /* of the first line of the footer */
    Line lines[BATCH_ROWS];
};

static bool can_split(File *file, const LineLayout *layout) {
    return !file_codec_of_path(str_from(file_path(file))) && !layout->whole_file && !layout->record_size &&
           !layout->footer_lines && layout->header_lines <= 1 &&
           (layout->separator.data ? layout->separator.size == 1 && charset_is_utf8(layout->encoding)
                                   : charset_keeps_lines(layout->encoding));
}

static char last_of_line(const LineLayout *layout) {
    return (char)(layout->separator.data ? layout->separator.data[layout->separator.size - 1] : '\n');
}

/* Counts the line ends in a range. If `first` is given, stops at the first of them and stores the offset after it. */
static bool scan_line_ends(File *file, char end, Split range, uint64_t *count, uint64_t *first, Error *err) {
    char probe[PROBE_SIZE];
    for (uint64_t done = 0; done < range.size; done += sizeof(probe)) {
        size_t size = MIN(sizeof(probe), range.size - done);
        if (!file_read(file, range.offset + done, probe, size, err)) {
            return false;
        }
        for (const char *at = probe; (at = memchr(at, end, size - (size_t)(at - probe))); at++) {
            ++*count;
            if (first) {
                *first = range.offset + done + (uint64_t)(at - probe) + 1;
                return true;
            }
        }
    }
    return true;
}

const FileSummary *lines_summarize(Arena *arena, File *file, const LineLayout *layout, Error *err) {
    FileSummary *summary = ARENA_NEW(arena, FileSummary);
    uint64_t size = file_status(file).size, count = 0;
    bool splits = size > SPLIT_SIZE && can_split(file, layout);
    for (uint64_t start = 0, end; start < size; start = end) {
        end = size;
        Split rest = {start + SPLIT_SIZE, size - start - SPLIT_SIZE};
        if (splits && rest.offset < size && !scan_line_ends(file, last_of_line(layout), rest, &count, &end, err)) {
            return NULL;
        }
        list_push(arena, &summary->splits, (Split){start, end - start, -1});
    }
    if (file_codec_of_path(str_from(file_path(file)))) {
        summary->estimated_rows = 1 + (double)size * ASSUMED_COMPRESSION / ASSUMED_LINE_SIZE;
        return summary;
    }
    Split sample = {0, MIN(size, PROBE_SIZE)};
    count = 0;
    if (!scan_line_ends(file, last_of_line(layout), sample, &count, NULL, err)) {
        return NULL;
    }
    summary->estimated_rows = size ? (double)MAX(count, 1) * (double)size / (double)sample.size : 0;
    return summary;
}

/* From 1. Only a message needs it, so the lines of earlier splits are counted here. */
static uint64_t number_in_file(const LineReader *reader, const Line *line) {
    uint64_t before = 0;
    Error ignored;
    scan_line_ends(reader->file, last_of_line(&reader->layout), (Split){0, reader->split.offset}, &before, NULL,
                   &ignored);
    return before + line->number + 1;
}

bool lines_fail(const LineReader *reader, const Line *line, Error *err, const char *cause, ...) {
    char text[ERROR_PARAM_SIZE];
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(text, sizeof(text), cause, arguments);
    va_end(arguments);
    error_corrupt(err, reader->file, "%s", text);
    return error_in(err, "file %s, line %" PRIu64, file_path(reader->file), number_in_file(reader, line));
}

bool lines_should_warn(const LineReader *reader, Str topic) {
    return warnings_first_time(reader->warnings, hash_combine(reader->source_key, hash_bytes(topic.data, topic.size)));
}

void lines_warn(const LineReader *reader, const Line *line, const char *format, ...) {
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    warnings_report(reader->warnings, "%s, line %" PRIu64 ": %s", file_path(reader->file), number_in_file(reader, line),
                    text);
}

const char *lines_excerpt(const LineReader *reader, Str text) {
    Buffer out = {.arena = reader->scratch};
    size_t size = utf8_skip(text, 0, EXCERPT_CHARACTERS);
    utf8_append_valid(&out, (Str){text.data, size});
    for (size_t at = 0; at < out.size; at++) {
        out.data[at] = (char)((unsigned char)out.data[at] < ' ' ? ' ' : out.data[at]);
    }
    buffer_append_text(&out, size < text.size ? "..." : "");
    return buffer_str(&out).data;
}

static void warn_of_bytes(const LineReader *reader, const Line *line, Str bytes) {
    if (!lines_should_warn(reader, STR("encoding"))) {
        return;
    }
    Buffer spelled = {.arena = reader->scratch};
    for (size_t at = 0; at < MIN(bytes.size, sizeof(reader->undecodable.bytes)); at++) {
        buffer_format(&spelled, at ? " %02X" : "%02X", (unsigned char)bytes.data[at]);
    }
    Str encoding = reader->layout.encoding.data ? reader->layout.encoding : STR("UTF-8");
    lines_warn(reader, line, "the bytes %s are not valid %.*s text. If the file has another encoding, %s.",
               buffer_str(&spelled).data, STR_ARG(encoding), reader->layout.encoding_advice);
}

static void check_encoding(LineReader *reader, Line *line) {
    InvalidBytes *undecodable = &reader->undecodable;
    if (undecodable->size && undecodable->offset < reader->dropped + reader->next) {
        warn_of_bytes(reader, line, (Str){undecodable->bytes, undecodable->size});
        undecodable->offset = UINT64_MAX;
    }
    size_t valid = reader->is_valid ? line->text.size : utf8_valid_size(line->text);
    if (valid < line->text.size) {
        reader->has_invalid = true;
        warn_of_bytes(reader, line, str_slice(line->text, valid, line->text.size));
        if (reader->layout.invalid_text == INVALID_TEXT_REPLACED) {
            Buffer replaced = {.arena = reader->scratch};
            utf8_append_valid(&replaced, line->text);
            line->text = buffer_str(&replaced);
        }
    }
}

/* The mark is passed over. UTF-16 without one is valid UTF-8, but has a zero in every other byte. */
static void check_start(LineReader *reader) {
    Str text = growable_str(&reader->text), mark = STR("\xef\xbb\xbf");
    reader->next = str_starts_with(text, mark) ? mark.size : 0;
    if (text.size >= 4 && ((!text.data[0] && !text.data[2]) || (!text.data[1] && !text.data[3]))) {
        warn_of_bytes(reader, &(Line){0}, text);
    }
}

enum { TRAIT_RETURN = 1, TRAIT_NOT_ASCII = 0x80 };

static ALWAYS_INLINE unsigned text_traits_body(const unsigned char *text, size_t size) {
    unsigned char traits = 0;
    for (size_t at = 0; at < size; at++) {
        traits |= (text[at] & TRAIT_NOT_ASCII) | (text[at] == '\r');
    }
    return traits;
}
SIMD_FUNCTION(unsigned, text_traits, (const unsigned char *text, size_t size), (text, size))

/* Keeps the line that is not complete, and reads at least as much again, so that a long one takes linear time. */
static bool fill(LineReader *reader, Error *err) {
    Growable *text = &reader->text;
    bool is_first = !text->data;
    size_t kept = text->size - reader->next, added = 1;
    if (kept > LINE_MAX_SIZE) {
        error_limit(err, "The size of a record", LINE_MAX_SIZE);
        return error_in(err, "file %s", file_path(reader->file));
    }
    if (kept) {
        memmove(text->data, (char *)text->data + reader->next, kept);
    }
    reader->dropped += reader->next;
    reader->next = 0;
    text->size = kept;
    size_t wanted = CHUNK_SIZE + (kept < CHUNK_SIZE / 2 ? 0 : MIN(2 * kept, LINE_MAX_SIZE));
    if (!growable_reserve(text, wanted - kept, err)) {
        return false;
    }
    while (added && wanted - text->size >= STREAM_LEAST_ROOM) {
        if (!reader->stream->read(reader->stream, (char *)text->data + text->size, wanted - text->size, &added, err)) {
            return err->condition == ERR_CORRUPT_COMPRESSED_DATA &&
                   error_corrupt(err, reader->file, "its compressed data is damaged or cut short");
        }
        text->size += added;
    }
    reader->ended = !added;
    unsigned traits = text_traits(text->data, text->size);
    reader->has_return = traits & TRAIT_RETURN;
    reader->is_valid = !(traits & TRAIT_NOT_ASCII) || !charset_is_utf8(reader->layout.encoding);
    if (is_first && lines_start_file(reader)) {
        check_start(reader);
    }
    return true;
}

/* The offset of the line break that ends the first record, or the size. */
static ALWAYS_INLINE size_t find_end(const LineReader *reader, Str rest) {
    const LineLayout *layout = &reader->layout;
    if (layout->whole_file) {
        return rest.size;
    }
    if (layout->record_size) {
        return layout->record_size(layout->context, rest);
    }
    if (layout->separator.data) {
        size_t found = str_find(rest, layout->separator);
        return MIN(found, rest.size);
    }
    const char *end = reader->has_return ? bytes_find_either(rest.data, rest.data + rest.size, '\n', '\r')
                                         : memchr(rest.data, '\n', rest.size);
    return end ? (size_t)(end - rest.data) : rest.size;
}

static uint64_t count_line_feeds(Str text) {
    uint64_t count = 0;
    for (size_t at = 0; at < text.size; at++) {
        count += text.data[at] == '\n';
    }
    return count;
}

/* Takes the next line, if all of it has been read. */
static ALWAYS_INLINE bool take_line(LineReader *reader, Line *line) {
    Str rest = {(char *)reader->text.data + reader->next, reader->text.size - reader->next};
    size_t size = find_end(reader, rest);
    if (!rest.size || (size + 1 >= rest.size && !reader->ended)) {
        return false; /* the last byte may be the first of CRLF */
    }
    size_t ending = reader->layout.separator.data
                        ? reader->layout.separator.size
                        : 1U + (size + 1 < rest.size && rest.data[size] == '\r' && rest.data[size + 1] == '\n');
    *line = (Line){{rest.data, size}, reader->number};
    reader->next += MIN(size + ending, rest.size);
    reader->first_ending = reader->number ? reader->first_ending : ending;
    reader->number += 1 + (reader->layout.record_size ? count_line_feeds(line->text) : 0);
    return true;
}

bool lines_next(LineReader *reader, uint32_t most, Lines *lines, Error *err) {
    uint64_t first = lines_start_file(reader) ? reader->layout.header_lines : 0;
    uint32_t count = 0;
    arena_reset(reader->scratch);
    reader->has_invalid = false;
    while (count < most && reader->number < reader->end_number) {
        Line *line = &reader->lines[count];
        if (reader->text.data && take_line(reader, line)) {
            if (UNLIKELY(!reader->is_valid || reader->undecodable.size)) {
                check_encoding(reader, line);
            }
            count += line->number >= first;
        } else if (count || reader->ended) {
            break;
        } else if (!fill(reader, err)) {
            return false;
        }
    }
    *lines = (Lines){reader->lines, count};
    return true;
}

/* The files of one source lie under one folder, above their partitions, and have the same columns and options. */
static uint64_t source_key(Arena *arena, const ReadRequest *request) {
    Str folder = path_parent(arena, str_from(file_path(request->file)));
    size_t partition = str_find(folder, STR("="));
    Buffer key = {.arena = arena};
    buffer_append(&key, str_slice(folder, 0, MIN(partition, folder.size)));
    options_encode(request->context.options, &key);
    if (request->schema) {
        type_encode(request->schema, &key);
    }
    return hash_bytes(key.data, key.size);
}

static bool find_footer(Arena *arena, const ReadRequest *request, LineReader *reader, Error *err) {
    LineLayout whole = reader->layout;
    whole.footer_lines = 0;
    Arena *scratch = arena_child(arena);
    LineReader *counter = lines_open(scratch, request, &whole, err);
    bool ok = counter;
    for (Lines lines = {.count = 1}; ok && lines.count;) {
        ok = lines_next(counter, BATCH_ROWS, &lines, err);
    }
    reader->end_number = ok ? counter->number - MIN(counter->number, reader->layout.footer_lines) : 0;
    arena_free(scratch);
    return ok;
}

LineReader *lines_open(Arena *arena, const ReadRequest *request, const LineLayout *layout, Error *err) {
    LineReader *reader = ARENA_NEW(arena, LineReader);
    reader->layout = *layout;
    reader->file = request->file;
    reader->split =
        request->summary ? request->summary->splits.items[request->split] : (Split){0, file_status(request->file).size};
    reader->warnings = request->context.warnings;
    reader->source_key = source_key(arena, request);
    reader->scratch = arena_child(arena);
    reader->end_number = UINT64_MAX;
    growable_init(&reader->text, arena);
    file_expect(request->file, reader->split.offset, reader->split.size);
    reader->stream = stream_of_file(arena, request->file, reader->split.offset, reader->split.size);
    const FileCodec *codec = file_codec_of_path(str_from(file_path(request->file)));
    if (codec) {
        reader->stream = file_codec_open(arena, codec, reader->stream);
    }
    if (!charset_is_utf8(layout->encoding)) {
        reader->stream = charset_open(arena, layout->encoding, reader->stream, &reader->undecodable, err);
    }
    if (!reader->stream) {
        error_in(err, "file %s", file_path(request->file));
        return NULL;
    }
    return !layout->footer_lines || find_footer(arena, request, reader, err) ? reader : NULL;
}

Arena *lines_scratch(const LineReader *reader) { return reader->scratch; }

bool lines_start_file(const LineReader *reader) { return reader->split.offset == 0; }

bool lines_are_valid(const LineReader *reader) { return !reader->has_invalid; }

bool lines_end_in_crlf(const LineReader *reader) { return reader->first_ending == 2 && !reader->layout.separator.data; }
