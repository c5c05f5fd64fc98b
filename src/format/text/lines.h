/* lines.h: a text file as batches of lines in UTF-8, for every format that is made of them.
 *
 * The file is decompressed by its name's ending, decoded, and freed of a byte-order mark. A line ends at LF, CRLF or
 * CR, or at the end of the file. Splits begin where lines do, so each is read alone. */
#pragma once

#include "format/format.h"
#include "io/stream.h"

/* What becomes of bytes that are not UTF-8. Either way there is a warning. */
typedef enum InvalidText { INVALID_TEXT_KEPT, INVALID_TEXT_REPLACED } InvalidText;

typedef struct LineLayout {
    Str encoding;                /* absent: UTF-8 */
    const char *encoding_advice; /* how to name the encoding, such as "set the option encoding" */
    InvalidText invalid_text;
    Str separator;   /* absent: the usual three */
    bool whole_file; /* it is all one line */
    /* Optional, where a record may hold line breaks: the offset of the one that ends it, or the size of `text`. */
    size_t (*record_size)(const void *context, Str text);
    const void *context;
    uint64_t header_lines; /* left out */
    uint64_t footer_lines;
} LineLayout;

typedef struct Line {
    Str text;        /* BYTE_SEARCH_PADDING bytes past it may be read */
    uint64_t number; /* in its split, from 0 */
} Line;

typedef struct Lines {
    Line *items; /* the caller may change them */
    uint32_t count;
} Lines;

typedef struct LineReader LineReader;

/* The longest line, or whole file, that is read. */
#define LINE_MAX_SIZE ((size_t)1 << 30)

MUST_USE const FileSummary *lines_summarize(Arena *arena, File *file, const LineLayout *layout, Error *err);

/* Reads the split of `request`, or without a summary, all of its file. Its schema may be NULL. */
MUST_USE LineReader *lines_open(Arena *arena, const ReadRequest *request, const LineLayout *layout, Error *err);
/* Gives up to `most` lines, at most BATCH_ROWS, and none at the end. Earlier lines become invalid. */
MUST_USE bool lines_next(LineReader *reader, uint32_t most, Lines *lines, Error *err);
/* Lasts as long as the current lines. */
Arena *lines_scratch(const LineReader *reader);
bool lines_start_file(const LineReader *reader);
/* Whether the first line ended in CRLF. */
bool lines_end_in_crlf(const LineReader *reader);
/* True if the current lines are known to be valid UTF-8. */
bool lines_are_valid(const LineReader *reader);

/* FAILED_READ_FILE, with the file and the line. The cause is a clause with no full stop. Returns false. */
PRINTF_LIKE(4) bool lines_fail(const LineReader *reader, const Line *line, Error *err, const char *cause, ...);

/* Whether a warning is due: true once for each `topic` among the files of one source. */
bool lines_should_warn(const LineReader *reader, Str topic);
PRINTF_LIKE(3) void lines_warn(const LineReader *reader, const Line *line, const char *format, ...);
/* The start of `text`, fit to be quoted in one line of a message. */
const char *lines_excerpt(const LineReader *reader, Str text);
