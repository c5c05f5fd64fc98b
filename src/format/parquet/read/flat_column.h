/* flat_column.h: reads a top-level leaf, where every row has one value or a NULL.
 *
 * Only the chosen rows are decoded, and a page that holds none of them is never loaded. */
#pragma once

#include "format/parquet/read/chunk_reader.h"

typedef struct FlatColumn FlatColumn;

MUST_USE FlatColumn *flat_column_open(GroupContext *context, const SchemaNode *leaf, const Field *field, Error *err);
const Conversion *flat_column_conversion(const FlatColumn *column);

/* Lowers `*rows`, to no less than 1, where that many from `first_row` on might take far too much memory. */
MUST_USE bool flat_column_limit_batch(FlatColumn *column, int64_t first_row, uint32_t *rows, Error *err);

/* The rows `first_row` + `selection` of the row group, which lie after all that were read before. The result lasts
 * until the next read or the end of the batch. Values that all come from the dictionary may be in DICTIONARY form. */
MUST_USE const Vector *flat_column_read(FlatColumn *column, int64_t first_row, Selection selection, Error *err);
