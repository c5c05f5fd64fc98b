/* like_pattern.h: a pattern of LIKE, compiled. It is the runs between its % signs, each found by plain comparison.
 *
 *     'ab%c_d%'      runs:  "ab"   "c" LIKE_ANY_CHARACTER "d"   ""
 *
 * The first run must start the text and the last must end it. Only those two can be empty. */
#pragma once

#include "base/os/thread.h"

/* Stands in a run for an unescaped `_`. Valid UTF-8 has no such byte. */
#define LIKE_ANY_CHARACTER '\xff'

typedef struct LikeRun {
    const char *text;
    uint32_t size;
    uint32_t head_size; /* what comes before the first LIKE_ANY_CHARACTER */
} LikeRun;

typedef struct LikePattern {
    /* NULL unless the caller sets it. A long run with a `_` is tried at each place, which ends once this is requested.
     * The result then means nothing. */
    const Cancel *cancel;
    uint32_t run_count;
    bool has_any_character;
    bool has_replacement; /* a U+FFFD */
    LikeRun runs[];
} LikePattern;

/* The bytes that compiling `source` needs. */
size_t like_pattern_size(Str source);

/* `source` is valid UTF-8, and `escape` one character. The result lives in `room`, and borrows nothing. */
MUST_USE LikePattern *like_pattern_compile(void *room, Str source, Str escape, Error *err);

/* Whether the text must be made valid first, as invalid bytes are U+FFFD to Spark's regular expression. */
static inline bool like_pattern_sees_invalid_bytes(const LikePattern *pattern) {
    return pattern->has_any_character || pattern->has_replacement;
}

bool like_pattern_matches(const LikePattern *pattern, Str text);
