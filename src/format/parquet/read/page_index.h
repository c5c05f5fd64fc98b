/* page_index.h: the rows of a chunk that its Bloom filter or the statistics of its pages rule out.
 *
 * Both are optional, and one that is malformed is not used. */
#pragma once

#include "format/parquet/read/conversion.h"

/* Of a row group. */
typedef struct RowSpan {
    int64_t first;
    int64_t end;
} RowSpan;

typedef LIST_OF(RowSpan) RowSpans;

/* A top-level leaf's chunk. */
typedef struct IndexedChunk {
    Arena *arena; /* gets what is read, and the result */
    File *file;
    const Footer *footer;
    const RowGroup *group;
    const SchemaNode *leaf;
    const Conversion *conversion;
} IndexedChunk;

/* `condition` is true of no row in `*excluded`, whose spans rise and do not touch. */
MUST_USE bool page_index_exclude(const IndexedChunk *chunk, const ColumnCondition *condition, RowSpans *excluded,
                                 Error *err);
