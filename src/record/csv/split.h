/* split.h: cutting a CSV record into its fields, as Spark's parser does.
 *
 * A field borrows from the record unless an escape had to be removed. One that is empty and not quoted is absent.
 * BYTE_SEARCH_PADDING bytes past a record must be readable. */
#pragma once

#include "record/csv/options.h"

enum { CSV_MAX_COLUMNS = 20480 };

typedef struct CsvShape {
    size_t count;  /* of fields */
    bool unclosed; /* the record ends inside quotes */
    bool stray;    /* a quoted value contains a quote that nothing escapes */
} CsvShape;

/* Stores the first `room` fields, making those that the record lacks absent. */
CsvShape csv_split(const CsvOptions *options, Arena *scratch, Str record, Str *fields, size_t room);
/* Every field, up to CSV_MAX_COLUMNS. */
StrList csv_split_all(const CsvOptions *options, Arena *arena, Str record);
/* The option, maxColumns or maxCharsPerColumn, that a record of `shape` with these of its fields is over; or NULL. */
const char *csv_exceeded_limit(const CsvOptions *options, CsvShape shape, const Str *fields, size_t count);

/* Where a record that may span lines ends: at the first line break of `text` outside quotes, or at its size. */
size_t csv_record_size(const CsvOptions *options, Str text);
