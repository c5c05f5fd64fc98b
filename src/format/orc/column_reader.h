/* column_reader.h: one column of a stripe, and those nested in it.
 *
 * A column has an entry for each row in which its parent is not NULL, and a value for each entry that is present. */
#pragma once

#include "format/orc/conversion.h"
#include "format/orc/run_decoders.h"
#include "format/orc/tail.h"

typedef struct StoredColumn {
    ByteRange streams[ORC_STREAM_KINDS];
    uint64_t encoding;
    uint64_t dictionary_size;
} StoredColumn;

/* What the readers of one stripe's columns share. */
typedef struct StripeContext {
    Arena *arena;
    FormatContext format;
    const OrcTail *tail;
    OrcSource source;
    StoredColumn *columns;
    uint64_t offset; /* of the stripe */
    Str writer_zone; /* may be absent */
} StripeContext;

typedef struct ColumnReader ColumnReader;

/* Gives the next `count` values, from 1 to BATCH_ROWS, in `scratch`. They borrow from the reader until its next call.
 */
typedef const Vector *ReadValues(ColumnReader *reader, Arena *scratch, uint32_t count, Error *err);

struct ColumnReader {
    StripeContext *context;
    const OrcType *stored;
    Str name;                /* of the top-level column */
    const Type *type;        /* that was asked for */
    const Type *stored_type; /* of what `read_values` gives */
    ReadValues *read_values;

    /* Each is NULL where the column has no use for it. */
    ByteDecoder *present;
    ByteDecoder *bytes;
    IntegerDecoder *integers; /* values, lengths, dictionary indexes, scales or seconds */
    IntegerDecoder *nanos;
    OrcStream *data;
    const Vector *dictionary;
    uint64_t dictionary_id;
    const Zone *writer_zone;
    const Zone *reader_zone;
    OrcConversion *conversion;
    ColumnReader **children; /* for each field of `type`; NULL for one that the file lacks */
};

/* Consumes `count` entries, and gives the chosen ones. */
MUST_USE const Vector *column_reader_read(ColumnReader *reader, Arena *scratch, uint32_t count, Selection selection,
                                          Error *err);
/* Looks `field` up in `parent`. One that is missing gives no reader and no error. */
MUST_USE bool column_reader_open_field(StripeContext *context, const OrcType *parent, const Field *field,
                                       size_t position, Str name, ColumnReader **reader, Error *err);

/* In batch_size.c. About the most bytes that a column's vectors take for BATCH_ROWS rows of the stripe. `reader` may be
 * NULL, and is not advanced. A dictionary does not count, since batches share it. */
double orc_full_batch_size(const OrcStripe *stripe, const ColumnReader *reader);

/* For value_readers.c, which sets up a column that is not nested. */
MUST_USE bool value_reader_open(ColumnReader *reader, Error *err);
IntegerDecoder *column_reader_integers(const ColumnReader *reader, OrcStreamKind kind, bool is_signed);
void column_reader_stream(const ColumnReader *reader, OrcStreamKind kind, OrcStream *stream);
