/* lineage.h: RDDs that a user holds, across many actions.
 *
 * The graph of rdd.h lives for one run. A lineage is the lasting recipe for one, with what earlier actions left:
 * shuffle output and cached partitions. An action works back from the partitions that it wants, stops at whatever is
 * kept, and runs stages for just the rest. So nothing is computed twice unless it was lost, and then only that is.
 *
 * A lineage is counted and holds its parents. Every call is safe from any thread, and actions may run at once: two that
 * lack the same partition both compute it. No call recurses over the depth of a lineage. */
#pragma once

#include "io/file_system.h"
#include "rdd/executor.h"

typedef struct Lineage Lineage;

typedef struct LineageEdge {
    Lineage *parent;
    DependencyKind kind; /* narrow or wide */

    /* Narrow. If there are `offsets`, child i reads listed[offsets[i]] up to listed[offsets[i + 1]], and `rule` is
     * unused. */
    NarrowRule rule;
    uint32_t operand;
    const uint32_t *offsets;
    const uint32_t *listed;
    bool held; /* each partition of the parent is computed once in an action, and kept until its readers have run */

    /* Wide: the sink that deals the parent's rows into a bucket for each child partition. */
    const SinkKind *sink;
    const void *sink_parameters;
} LineageEdge;

typedef LIST_OF(LineageEdge) LineageEdges;

typedef struct InputFile {
    Str path;
    FileStatus status; /* when it was listed */
} InputFile;

typedef LIST_OF(InputFile) InputFiles;

/* The steps that one task runs inside one another weigh at most this. A longer chain is cut by holding a parent. */
enum { LINEAGE_MAX_WEIGHT = 1024 };

typedef struct Recipe {
    const RddKind *kind;
    const void *parameters;
    const Type *schema;
    uint32_t partition_count;
    LineageEdges edges;
    uint32_t weight; /* 0 counts as 1 */
    InputFiles inputs;
    /* In place of a kind and edges: a graph with stages of its own, which run when first needed and are kept. */
    const Rdd *graph;
} Recipe;

/* Takes over `arena`, a root in which all of the recipe lives. It has one reference. */
Lineage *lineage_new(Arena *arena, Recipe recipe);
Lineage *lineage_retain(Lineage *lineage);
/* NULL is ignored. */
void lineage_release(Lineage *lineage);
/* Adds a reference that ends with `arena`. */
void lineage_keep(Arena *arena, Lineage *lineage);

const Type *lineage_schema(const Lineage *lineage);
uint32_t lineage_partition_count(const Lineage *lineage);
/* A checkpoint has none. */
size_t lineage_edge_count(Lineage *lineage);

/* The parent partitions that a child partition reads. */
typedef struct EdgeReads {
    DependencyKind kind;
    PartitionRange range; /* of partitions, or of positions in `listed` */
    const uint32_t *listed;
} EdgeReads;

static inline uint32_t edge_read_at(EdgeReads reads, uint32_t at) {
    return reads.listed ? reads.listed[reads.range.first + at] : reads.range.first + at;
}

EdgeReads edge_reads(const LineageEdge *edge, uint32_t child);
/* None if there is no such edge or child. */
EdgeReads lineage_reads(Lineage *lineage, size_t edge, uint32_t child);

/* The two edges of a cartesian product, and its number of partitions. */
MUST_USE bool edges_cartesian(Arena *arena, Lineage *left, Lineage *right, Recipe *recipe, Error *err);

/* ---- What is kept. ---- */

typedef enum Persistence { PERSIST_NONE, PERSIST_IN_MEMORY, PERSIST_ON_DISK } Persistence;

/* Partitions are cached as actions compute them. They spill, and are never evicted. A checkpoint keeps its own. */
void lineage_persist(Lineage *lineage, Persistence persistence);
/* Caches every partition now, and lets go of the parents. */
MUST_USE bool lineage_checkpoint(const Run *run, Lineage *lineage, Error *err);
/* Lets go of the parents, and from now on reads `source`, which has none and gives the same partitions. */
void lineage_replace(Lineage *lineage, Lineage *source);

/* Reports the loss of a cached partition. It is rebuilt when next read, if no input file behind it has changed. */
void lineage_lose_partition(Lineage *lineage, uint32_t partition);
/* Drops what one partition of the parent wrote to the shuffle of a wide edge. */
void lineage_lose_shuffle_output(Lineage *lineage, size_t edge, uint32_t parent_partition);

/* ---- Actions. `wanted` may be in any order; with NULL items it is every partition. ---- */

/* A complete stage, valid as long as `arena`, whose bucket i holds partition i if that was wanted. */
MUST_USE const Stage *lineage_collect(Arena *arena, const Run *run, Lineage *lineage, PartitionNumbers wanted,
                                      Error *err);
/* Runs all but the last stage, and gives the RDD of that one, for a graph in `arena` to read. */
MUST_USE const Rdd *lineage_prepare(Arena *arena, const Run *run, Lineage *lineage, Error *err);
