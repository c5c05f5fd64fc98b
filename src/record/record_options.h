/* record_options.h: the options that CSV, JSON and XML share, in files and in SQL functions alike. */
#pragma once

#include "base/options.h"
#include "column/date_pattern.h"
#include "column/semantics.h"
#include "column/vector.h"

/* What becomes of a record that does not fit its schema. */
typedef enum ParseMode {
    MODE_PERMISSIVE, /* what cannot be read is NULL */
    MODE_DROP_MALFORMED,
    MODE_FAIL_FAST,
} ParseMode;

typedef struct TimeFormat {
    const DatePattern *pattern; /* NULL only in reading, where any form that a cast takes will do */
    bool falls_back;            /* to those forms, where the pattern does not fit */
} TimeFormat;

typedef struct RecordOptions {
    ParseMode mode;
    Str corrupt_column;
    Str encoding;       /* absent: UTF-8 */
    Str line_separator; /* absent: LF, CRLF or CR */
    bool multi_line;
    bool infers_local; /* a timestamp that names no zone is inferred as TIMESTAMP_NTZ */
    const Zone *zone;
    TimeFormat times[3]; /* by TypeId, from TYPE_DATE */
} RecordOptions;

MUST_USE bool record_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use,
                                   RecordOptions *parsed, Error *err);

/* The position of the column that takes the text of malformed records, or SIZE_MAX. It must be a string. */
MUST_USE bool record_find_corrupt_column(const RecordOptions *options, const Type *schema, size_t *position,
                                         Error *err);
bool record_has_corrupt_column(const RecordOptions *options, const Type *schema);

static inline const TimeFormat *record_time_format(const RecordOptions *options, TypeId type) {
    return &options->times[type - TYPE_DATE];
}

/* For a date or either timestamp. */
MUST_USE bool record_parse_time(const RecordOptions *options, TypeId type, Str text, int64_t *value);
/* The type of timestamp that `text` is, or NULL. */
const Type *record_infer_timestamp(const RecordOptions *options, Str text);
void record_append_time(const RecordOptions *options, const Vector *vector, size_t row, Buffer *out);
