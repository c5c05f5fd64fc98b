/* tail.h: what the end of an ORC file says: its types, its stripes and their statistics. */
#pragma once

#include "base/memory/hash_index.h"
#include "format/format.h"
#include "format/orc/stream.h"

typedef struct OrcType OrcType;
struct OrcType {
    OrcKind kind;
    uint32_t column; /* its number, which streams and statistics go by */
    uint64_t precision;
    uint64_t scale;
    Str spark_type; /* may be absent */
    LIST_OF(const OrcType *) children;
    StrList names; /* of a struct's children */
    HashIndex name_index;
};

typedef struct OrcStripe {
    ByteRange streams;
    ByteRange footer;
    uint64_t rows;
    StrList statistics; /* a message for each column, or none */
} OrcStripe;

/* A file of no bytes, which Hive leaves for an empty bucket, has no columns and no stripes. */
typedef struct OrcTail {
    FileSummary base; /* a split for each stripe */
    Codec codec;
    size_t chunk_size;
    uint64_t writer;
    uint64_t writer_version;   /* says which of that writer's faults were mended */
    bool is_julian;            /* ancient dates are in the calendar that Java's old classes use */
    bool has_integer_decimals; /* a decimal of up to 18 digits is stored as a BIGINT is, as in the draft of ORC 2 */
    OrcType *types;            /* the first is the row's, a struct */
    size_t type_count;
    LIST_OF(OrcStripe) stripes;
} OrcTail;

MUST_USE const OrcTail *orc_tail_read(Arena *arena, File *file, Error *err);

/* The SQL type that Spark infers, in `arena`. */
MUST_USE const Type *orc_sql_type(Arena *arena, const OrcType *type, Error *err);

/* The child of a struct that a field is read from, or NULL. Old Hive files name their columns _col0, _col1 and so on;
 * those are matched by `position`, which is SIZE_MAX below the top level. */
const OrcType *orc_find_field(const OrcType *parent, Str name, size_t position, const FormatContext *context,
                              bool *ambiguous);
