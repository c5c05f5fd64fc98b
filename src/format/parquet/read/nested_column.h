/* nested_column.h: assembles structs, arrays and maps from the levels of their leaves.
 *
 * Only the fields of the requested type are read. They are matched by name, and those that the file lacks are NULL. */
#pragma once

#include "format/parquet/read/chunk_reader.h"

typedef struct NestedColumn NestedColumn;

MUST_USE NestedColumn *nested_column_open(GroupContext *context, const SchemaNode *node, const Field *field,
                                          Error *err);

/* As flat_column_limit_batch. */
MUST_USE bool nested_column_limit_batch(NestedColumn *column, int64_t first_row, uint32_t *rows, Error *err);
/* As flat_column_read. */
MUST_USE const Vector *nested_column_read(NestedColumn *column, int64_t first_row, Selection selection, Error *err);

/* Sets `*node` to the field of `parent` that holds `field`, or to NULL if every value of it is NULL. */
MUST_USE bool nested_column_find_field(const GroupContext *context, const SchemaNode *parent, const Field *field,
                                       const SchemaNode **node, Error *err);
