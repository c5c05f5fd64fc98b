/* nested_leaf.h: reads whole rows of a leaf inside a struct, list or map, as levels and values. */
#pragma once

#include "format/parquet/read/chunk_reader.h"

typedef struct NestedLeaf NestedLeaf;

/* Valid until the leaf's next read or the end of the batch. */
typedef struct LeafRows {
    const uint8_t *repetitions;
    const uint8_t *definitions;
    size_t level_count;
    /* One for each item of the innermost list, or for each row if there is no list, whether it is NULL or not. */
    void *values;
} LeafRows;

/* `item_levels` are those of the innermost list's items, or zeroes. If `type` is NULL no values are read. */
MUST_USE NestedLeaf *nested_leaf_open(GroupContext *context, const SchemaNode *node, Levels item_levels,
                                      const Type *type, Str column, Error *err);

/* As flat_column_limit_batch. What was read before becomes invalid. */
MUST_USE bool nested_leaf_limit_batch(NestedLeaf *leaf, int64_t first_row, uint32_t *rows, Error *err);

/* Reads the rows `first_row` + `chosen` of the row group, which lie after all that were read before. */
MUST_USE bool nested_leaf_read(NestedLeaf *leaf, int64_t first_row, Selection chosen, LeafRows *rows, Error *err);

/* For levels that contradict each other. Returns false. */
bool nested_leaf_corrupt(const NestedLeaf *leaf, Error *err);
