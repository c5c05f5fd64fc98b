/* lineage.h: RDDs that a user holds, across many actions.
 *
 * A lineage is a counted graph of rdd.h with kept outputs: those of the stages that its last RDD reads, such as a
 * shuffle, and its own partitions if it is cached. Other graphs read it through lineage_rdd, be they a statement's or
 * a younger lineage's. A job (job.h) works back from the partitions that it wants and stops at whatever is kept.
 *
 * Every call is safe from any thread, and jobs may run at once: two that lack the same output both compute it, and the
 * first to finish keeps it. No call recurses over a chain of lineages. */
#pragma once

#include "rdd/block/block_set.h"
#include "rdd/executor.h"

typedef struct Lineage Lineage;

/* Takes over `arena`, which is a root that keeps all of the graph alive but the lineages that it reads. Those it
 * retains. It has one reference, and runs nothing. From now on only jobs may run the graph's stages. */
Lineage *lineage_new(Arena *arena, const Rdd *graph);
/* The same for rows that the user sees as a source, such as a query's: it shows no parents, and `schema` gives its
 * columns their names. */
Lineage *lineage_new_source(Arena *arena, const Rdd *graph, const Type *schema);

Lineage *lineage_retain(Lineage *lineage);
/* NULL is ignored. */
void lineage_release(Lineage *lineage);
/* Adds a reference that ends with `arena`. */
void lineage_keep(Arena *arena, Lineage *lineage);

/* The node that stands for it in other graphs. It has no dependencies of its own, and lasts as long as the lineage. */
const Rdd *lineage_rdd(const Lineage *lineage);
/* NULL for any other node. */
Lineage *lineage_of_rdd(const Rdd *rdd);

static inline const Type *lineage_schema(const Lineage *lineage) { return lineage_rdd(lineage)->schema; }
static inline uint32_t lineage_partition_count(const Lineage *lineage) { return lineage_rdd(lineage)->partition_count; }

/* ---- Its dependencies on other lineages, as a user sees them. A checkpoint has none. ---- */

size_t lineage_parent_count(Lineage *lineage);
/* False if there is no such parent. */
bool lineage_parent_is_wide(Lineage *lineage, size_t parent);
/* The parent's partitions that a child partition reads. None if there is no such parent or child. */
PartitionRange lineage_parent_partitions(Lineage *lineage, size_t parent, uint32_t child);

/* ---- What is kept. ---- */

/* Partitions are cached as jobs compute them. They spill, and are never evicted. A checkpoint keeps its own. */
void lineage_persist(Lineage *lineage, Persistence persistence);
/* Caches every partition now, and lets go of the parents. */
MUST_USE bool lineage_checkpoint(const Run *run, Lineage *lineage, Error *err);
/* Lets go of the parents, and from now on computes its partitions as `source` does. False, with nothing changed,
 * unless that is another lineage, with as many partitions, that has a graph and reads no lineage. */
MUST_USE bool lineage_replace(Lineage *lineage, Lineage *source);
/* Drops the outputs of its stages, which run again when they are next needed. */
void lineage_forget_shuffles(Lineage *lineage);

/* The action. It gives a complete stage, valid as long as `arena`, whose bucket i holds partition i if that was wanted.
 * `wanted` may be in any order; with NULL items it is every partition. */
MUST_USE const Stage *lineage_collect(Arena *arena, const Run *run, Lineage *lineage, PartitionNumbers wanted,
                                      Error *err);
