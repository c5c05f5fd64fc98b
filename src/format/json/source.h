/* source.h: the records of one JSON file, for reading it and for inferring its columns.
 *
 * A record is a line, or with multiLine the whole file. A strict reader also reads a file whose first values span
 * lines, as indented ones do: each value is then a record. */
#pragma once

#include "format/text/lines.h"
#include "record/json/options.h"

typedef struct JsonSource {
    const JsonOptions *options;
    LineReader *lines;
    const Reporter *reporter;
    Arena *finder_scratch;
    bool is_indented;
    bool has_started;
} JsonSource;

MUST_USE JsonOptions *json_file_options(Arena *arena, const FormatContext *context, Error *err);
LineLayout json_layout(const JsonOptions *options, bool is_strict);

MUST_USE JsonSource *json_source_open(Arena *arena, const ReadRequest *request, const JsonOptions *options,
                                      const LineLayout *layout, Error *err);
/* As lines_next. It doubts a file that starts with nothing but lines that are no JSON. */
MUST_USE bool json_source_next(JsonSource *source, uint32_t most, Lines *records, Error *err);

/* Over a record, or its start. It has failed already if the text is not UTF-8. */
JsonCursor json_source_cursor(const JsonSource *source, Str text);
/* Why `cursor` failed in `record`: a clause with no full stop. */
const char *json_explain_fault(const JsonSource *source, const Line *record, const JsonCursor *cursor);

/* Takes a cursor that has failed in a record, or has passed its value. A strict reader stops if more than that one
 * record would be lost: a file is cut short, a document is malformed, or other records follow in the same one. */
MUST_USE bool json_check_record(const JsonSource *source, const Line *record, JsonCursor *cursor, Error *err);
