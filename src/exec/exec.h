/* exec.h: running an optimized plan. Each call turns the plan into an RDD graph and runs its stages. */
#pragma once

#include "plan/plan.h"
#include "rdd/block/block_set.h"
#include "rdd/executor.h"

typedef struct Execution {
    Arena *arena; /* the statement's */
    Run run;
    uint32_t shuffle_partitions; /* spark.sql.shuffle.partitions, for where a user can see partitions */
    bool takes_no_shortcuts;     /* spark.firesteel.optimizer is off, so every row is read that the plan reads */
} Execution;

/* Every kind of RDD and sink that a plan can become. */
extern const KindTable exec_kinds;

typedef bool ResultCallback(void *context, const Batch *batch, Error *err);

/* Hands over the rows in order, on the calling thread, and only once all are computed. */
MUST_USE bool exec_collect(const Execution *execution, const Plan *plan, ResultCallback *receive, void *context,
                           Error *err);

/* A block that borrows nothing from the plan or the statement. */
typedef struct StoredBlock {
    BlockSet *set; /* of just this block, so that a cache can keep some and drop others. It frees this struct too */
    Arena *arena;  /* the set's notes */
    Block *block;
    StrList run;                        /* in place of `file`: several that are in no other run. See reduction.h */
    Str file;                           /* that all of its rows descend from, by narrow steps; else absent */
    const ColumnStatistics *statistics; /* one for each column, or NULL */
} StoredBlock;

typedef LIST_OF(const StoredBlock *) StoredRows;

/* Of no file and with no statistics. It takes over the sealed block even if it fails. The caller releases its set. */
MUST_USE StoredBlock *stored_block_new(Budget *budget, Block *block, Error *err);

/* The list lives in the execution's arena, and the caller releases each block's set. */
MUST_USE bool exec_store(const Execution *execution, const Plan *plan, StoredRows *rows, Error *err);
/* A PLAN_STORED leaf that gives `output`. It borrows `name` and `rows`. */
const Plan *plan_stored(Arena *arena, Str name, StoredRows rows, ExprList output);

/* Appends the stages that the plan would run as, with each dependency's kind. */
MUST_USE bool exec_explain(const Execution *execution, const Plan *plan, Buffer *out, Error *err);
