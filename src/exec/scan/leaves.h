/* leaves.h: the RDDs that read files and blocks through a scan filter. `filters` are the broadcast dependencies of the
 * joins that the leaf's `keys` name. */
#pragma once

#include "exec/lower.h"

const Rdd *lower_scan(const Lowering *lowering, const Plan *scan, DependencyList filters, Error *err);
/* lower_aggregate, but that counts, minimums and maximums of a scan come from its statistics wherever they can. */
LowerUnary lower_any_aggregate;
/* A leaf whose `columns` are those of a one-to-one dependency. */
const Rdd *lower_stored(const Lowering *lowering, const Plan *leaf, Dependency rows, DependencyList filters);

/* Whether tasks in other processes would have to read blocks that only this one has. `rows` may be NULL. */
bool stored_rows_must_be_sent(const Lowering *lowering, const StoredRows *rows);
/* A partition for each block, which travels with the stage. */
const Rdd *lower_sent_blocks(const Lowering *lowering, StoredRows rows, const Type *schema, Error *err);

/* The paths of the files that all rows of a partition descend from, by narrow steps; else none. A partition's key gives
 * them as one word, a space, and the paths with NULs between them. */
StrList partition_files(Arena *arena, const Rdd *rdd, uint32_t partition);

/* Holds rows for later statements. */
extern const SinkKind compacting_sink;
/* For each column of a sealed block, whose types were those of `schema` before it was compacted. Bounds only save work,
 * so a block that cannot be read, or is on another node, just has none. */
ColumnStatistics *block_measure(Arena *arena, Block *block, const Type *schema);
