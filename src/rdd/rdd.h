/* rdd.h: the graph that everything runs as. It knows nothing of SQL.
 *
 * An RDD is a number of partitions, dependencies on its parents, and a kind, whose `compute` pushes one partition into
 * a consumer as column batches. A stage is an RDD and a sink that turns its rows into blocks. Narrow parents are
 * computed inside the child's task; a wide or broadcast dependency names the stage whose blocks the child reads:
 *
 *     scan -narrow- filter -narrow- probe => [partial aggregate] -wide- final aggregate => [collect]
 *                                     |
 *     scan => [join table] ---- broadcast
 *
 * The graph is data: it lives in an arena, and each node's parameters have a form with no pointers. What changes while
 * a task runs is in task.h. A graph that outlives one statement is a lineage (lineage.h), and scheduler.h runs both. */
#pragma once

#include "base/os/thread.h"
#include "rdd/block/block.h"

typedef struct Rdd Rdd;
typedef struct Stage Stage;
typedef struct StageOutput StageOutput;
typedef struct KeptOutput KeptOutput;
typedef struct Operator Operator;
typedef struct Consumer Consumer;
typedef struct Sink Sink;
typedef struct Task Task;

typedef enum DependencyKind { DEPENDENCY_NARROW, DEPENDENCY_WIDE, DEPENDENCY_BROADCAST } DependencyKind;

/* Which parent partitions child partition i reads through a narrow dependency. */
typedef enum NarrowRule {
    NARROW_SHIFT,     /* i - `operand`, if the parent has it: a map, or one side of a union */
    NARROW_QUOTIENT,  /* i / `operand`: the left of a cartesian product */
    NARROW_REMAINDER, /* i % `operand`: its right */
    NARROW_SHARE,     /* the i-th of `operand` equal runs: a coalesce */
    NARROW_LISTED,    /* listed[offsets[i]] up to listed[offsets[i + 1]]. It has no form in bytes */
    NARROW_ALL,       /* every one: the side of a cartesian product that is not divided */
} NarrowRule;

typedef struct Dependency {
    DependencyKind kind;
    const Rdd *parent;
    NarrowRule rule;
    uint32_t operand;
    const uint32_t *offsets;
    const uint32_t *listed;
    /* The stage over `parent` whose blocks are read. A narrow dependency has one only if the parent is materialized
     * ("held", in EXPLAIN), so that a partition with many children is computed once. Nothing is shuffled then, and
     * bucket i is the parent's partition i. */
    Stage *stage;
} Dependency;

typedef LIST_OF(Dependency) DependencyList;

typedef struct PartitionRange {
    uint32_t first;
    uint32_t count;
    const uint32_t *listed; /* NULL, or the list in which `first` is a position */
} PartitionRange;

static inline uint32_t partition_range_at(PartitionRange range, uint32_t step) {
    return range.listed ? range.listed[range.first + step] : range.first + step;
}

typedef LIST_OF(uint32_t) PartitionNumbers;

/* Sorts them in place, and drops repeats. */
PartitionNumbers partitions_in_order_once(PartitionNumbers list);
bool partitions_contain(PartitionNumbers rising, uint32_t partition);

typedef struct ParameterCodec {
    bool (*encode)(const void *parameters, Buffer *out, Error *err);
    const void *(*decode)(ByteReader *in, Arena *arena, Error *err);
} ParameterCodec;

typedef struct RddKind {
    const char *name;
    const ParameterCodec *codec; /* NULL if it has no parameters */
    /* Optional. Sets self->state, once for each task that computes a partition of it. */
    bool (*open)(Operator *self, Error *err);
    bool (*compute)(Operator *self, uint32_t partition, Consumer *out, Error *err);
    /* Optional. Names what a partition is computed from, whatever its number: equal keys mean equal input. */
    Str (*partition_key)(Arena *arena, const Rdd *rdd, uint32_t partition);
    /* Optional, for a leaf: about how many bytes a partition reads. A cluster's tasks are sized by it. */
    uint64_t (*partition_size)(const Rdd *rdd, uint32_t partition);
    /* Its part of RDD_MAX_WEIGHT. 0 counts as 1. */
    uint32_t weight;
} RddKind;

/* The RDDs that one task runs inside one another weigh about this much at most, which bounds its stack and whatever
 * else each of them holds. A longer chain of lineages is cut by materializing one. */
enum { RDD_MAX_WEIGHT = 1024 };

struct Rdd {
    const RddKind *kind;
    const void *parameters;
    Str label;          /* for people; may be absent */
    const Type *schema; /* a struct type */
    uint32_t partition_count;
    DependencyList dependencies;
};

/* What a broadcast's value is built from and in. */
typedef struct ShareRequest {
    const Stage *stage;
    BlockList blocks; /* they outlive the value */
    Arena *arena;     /* holds the value */
    ThreadPool *pool;
    const Cancel *cancel;
} ShareRequest;

typedef struct SinkKind {
    const char *name;
    const ParameterCodec *codec;
    /* One sink takes all the partitions of one task, in rising order. It lives in task->arena. */
    Sink *(*open)(Task *task, const Stage *stage, Error *err);
    bool (*start_partition)(Sink *sink, uint32_t partition, Error *err); /* optional */
    /* Emits the blocks that it still holds. Not called after a failure. */
    bool (*finish)(Sink *sink, Error *err);
    /* Optional. Called on a task's thread once a partition has failed, and will not run again. */
    void (*note_failure)(const Stage *stage, uint32_t partition);
    /* For a stage that is broadcast: builds the read-only value, once in each process that needs it. */
    const void *(*share)(const ShareRequest *request, Error *err);
    /* Optional. How many of the first buckets hold just the partition of their number. `share` reads none of them. */
    uint32_t (*own_buckets)(const Stage *stage);
    bool keeps_rows; /* its blocks are a result or a cache, whose values must be the same if they are made again */
} SinkKind;

struct Stage {
    const Rdd *rdd;
    const SinkKind *sink;
    const void *parameters;
    uint32_t bucket_count;
    PartitionNumbers chosen; /* the partitions to compute, in rising order; with NULL items, all */
    bool task_per_partition;
    bool keep;               /* its output stays for later jobs, and is not released once its readers have finished */
    bool bucket_is_position; /* its blocks were made elsewhere, and their tags do not count */
    StageOutput *output;     /* the one part of the graph that changes: empty until the stage has run */
    KeptOutput *kept;        /* in a lineage: where jobs, which each run a copy of the stage, leave its output */
};

typedef LIST_OF(Stage *) StageList;

const Rdd *rdd_make(Arena *arena, Rdd rdd);
/* The output is released with `arena` at the latest. */
Stage *stage_new(Arena *arena, const Rdd *rdd, const SinkKind *sink, const void *parameters, uint32_t bucket_count);

/* How many partitions it computes. */
static inline uint32_t stage_width(const Stage *stage) {
    return stage->chosen.items ? (uint32_t)stage->chosen.count : stage->rdd->partition_count;
}

/* The partition at a position below the stage's width. */
static inline uint32_t stage_partition_at(const Stage *stage, uint32_t position) {
    return stage->chosen.items ? stage->chosen.items[position] : position;
}

/* The dependencies at which the stage's tasks read blocks, in the order of the graph. */
DependencyList stage_inputs(Arena *arena, const Stage *stage);
/* The position of `stage`, or SIZE_MAX. */
size_t stage_list_find(StageList stages, const Stage *stage);

/* Child i reads the parent's partition i. */
Dependency dependency_one_to_one(const Rdd *parent);
/* Child i reads bucket i of the stage. */
Dependency dependency_wide(Stage *stage);
Dependency dependency_broadcast(Stage *stage);
DependencyList dependency_list(Arena *arena, Dependency only);

/* The parent partitions that a child partition reads: all of them, unless the dependency is narrow. */
PartitionRange dependency_partitions(const Dependency *dependency, uint32_t child);

/* The kind's own key, or that of the one narrow parent partition. Absent if the partition has no such lineage. */
Str rdd_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition);
