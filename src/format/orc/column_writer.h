/* column_writer.h: one ORC column, and those nested in it, a stripe at a time. */
#pragma once

#include "format/format.h"
#include "format/orc/constants.h"
#include "format/value_bounds.h"
#include "format/write_dictionary.h"

/* What the statistics of a stripe, or of the file, say of one column. */
typedef struct ColumnTotals {
    uint64_t values;
    bool has_null;
    uint64_t sum; /* of the strings' sizes, or of the booleans */
    ValueBounds bounds;
} ColumnTotals;

typedef struct ColumnWriter ColumnWriter;
typedef LIST_OF(ColumnWriter *) ColumnWriters;

struct ColumnWriter {
    const Type *type;
    uint32_t number;
    const Zone *zone; /* on whose clock timestamps are stored */
    ColumnWriters children;

    Growable streams[ORC_STREAM_KINDS]; /* encoded, and not yet compressed */
    Growable present;                   /* a byte for each entry; empty while none is NULL */
    Growable booleans;
    /* Strings are coded until their dictionary is full or plainly does not pay. */
    bool is_coded;
    WriteDictionary dictionary;
    Growable codes;

    ColumnTotals stripe;
    ColumnTotals file;
};

/* Adds the writer of `type` and those of its parts to `all`, in the order of their numbers. */
ColumnWriter *column_writer_new(Arena *arena, const Type *type, const Zone *zone, ColumnWriters *all);

/* Takes up to BATCH_ROWS entries. */
MUST_USE bool column_writer_append(ColumnWriter *writer, Arena *scratch, const Vector *vector, Error *err);
/* The memory that the column holds, without its children. */
size_t column_writer_size(const ColumnWriter *writer);

/* Completes the streams and the totals of the stripe. */
MUST_USE bool column_writer_end_stripe(ColumnWriter *writer, Arena *scratch, Error *err);
/* Frees the streams, and begins the next stripe. */
void column_writer_restart(ColumnWriter *writer);

/* In write_metadata.c. Each appends the fields of one of the format's messages. */
void orc_put_type(const ColumnWriter *writer, Buffer *out);
void orc_put_statistics(const ColumnWriter *writer, const ColumnTotals *totals, Buffer *out);
