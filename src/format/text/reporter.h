/* reporter.h: errors and warnings that name a line of a text file.
 *
 * Spark reads many files wrongly without a word. A strict reader puts right what the file leaves no doubt about, and
 * stops at a doubt. Any other gives Spark's rows, and at most warns. */
#pragma once

#include "base/warning_log.h"
#include "format/format.h"

typedef struct Line {
    Str text;        /* BYTE_SEARCH_PADDING bytes past it may be read */
    uint64_t number; /* in its split, from 0 */
} Line;

/* The number of the line in which `at` lies, where a record has several; of its first, if `at` is not in it. */
uint64_t reporter_line_number_at(const Line *record, const char *at);

enum { COUNTED_WARNINGS = 8 };

/* The lines that have had the same warning as an earlier one since the last reporter_flush. It starts zeroed. */
typedef struct RepeatedLines {
    struct {
        const char *format;
        uint64_t last_line;
        uint64_t count;
    } warnings[COUNTED_WARNINGS];
} RepeatedLines;

typedef struct Reporter {
    File *file;
    uint64_t offset;          /* of the split */
    char line_end;            /* the byte that counts the lines before it */
    const Warnings *warnings; /* may be NULL */
    RepeatedLines *repeated;  /* may be NULL, and then each line takes the log's lock */
    Arena *scratch;
    bool is_strict;
    bool has_mode; /* the format has the option `mode`, which turns strictness off */
} Reporter;

/* In these calls `line` counts from 0 in the split. No text ends in a full stop. */

/* From 1, or 0 if it cannot be known. It reads the earlier splits, so it is only for a message. */
uint64_t reporter_line_in_file(const Reporter *reporter, uint64_t line);

/* A record that the options refuse. The file is not damaged, so ignoreCorruptFiles does not apply. Returns false. */
PRINTF_LIKE(4) bool reporter_failure(const Reporter *reporter, uint64_t line, Error *err, const char *cause, ...);
/* Fails if the reader is strict. Otherwise it warns and returns true. */
MUST_USE PRINTF_LIKE(5) bool reporter_doubt(const Reporter *reporter, uint64_t line, const char *fix, Error *err,
                                            const char *cause, ...);
/* A warning about one line. The lines that get the same `format` are counted. */
PRINTF_LIKE(3) void reporter_line(const Reporter *reporter, uint64_t line, const char *format, ...);
/* A warning about `found`, whose file and split are filled in here. */
PRINTF_LIKE(4)
void reporter_counted(const Reporter *reporter, uint64_t line, Occurrences found, const char *format, ...);
/* Adds the repeated lines to the counts of their warnings. */
void reporter_flush(const Reporter *reporter);

/* The start of `text`, fit to be quoted in one line of a message. */
const char *reporter_excerpt(const Reporter *reporter, Str text);

/* Counts the bytes `end` in a range of a file. If `first` is given, stops at the first and stores the offset after it.
 */
MUST_USE bool reporter_count_line_ends(File *file, char end, Split range, uint64_t *count, uint64_t *first, Error *err);
