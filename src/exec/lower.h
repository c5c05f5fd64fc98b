/* lower.h: from plan nodes to RDDs. Private to src/exec.
 *
 * Each operator gives one function here, which is handed its inputs as RDDs, and lists its kinds in kinds.def. An RDD's
 * batches have the columns of its plan node's output, in order. */
#pragma once

#include "exec/exec.h"
#include "rdd/task.h"

typedef struct Subplans Subplans;

typedef struct Lowering {
    Arena *arena;
    const Execution *execution;
    size_t parallelism;
    bool labelled;          /* the graph will be shown to someone */
    Subplans *subplans;     /* the shared plans and subqueries met so far */
    bool hides_partitions;  /* an aggregate takes the rows, and nothing on the way can tell their partitions */
    bool shows_only_order;  /* whatever takes the rows may see their order, but not where their partitions end */
    bool keeps_files_apart; /* no partition of a scan has rows of two files */
} Lowering;

/* For kinds whose parameters are a plan node, as lower_parameters gives it. */
extern const ParameterCodec plan_parameters;

/* Whether the graph is only to be shown, so that no stage may be run early. */
bool lower_only_explains(const Lowering *lowering);

/* A guess at the bytes that the node's rows would take in blocks. */
double plan_estimated_size(const Plan *plan);

/* The node alone: each child is replaced by an empty leaf with the same output and estimate. */
const Plan *lower_parameters(const Lowering *lowering, const Plan *plan);

/* An RDD with the node's output and label, and lower_parameters(plan) as its parameters. */
const Rdd *lower_rdd(const Lowering *lowering, const RddKind *kind, const Plan *plan, uint32_t partition_count,
                     DependencyList dependencies);

/* The same, where partition i reads partition i of `input`. */
const Rdd *lower_map(const Lowering *lowering, const RddKind *kind, const Plan *plan, const Rdd *input);

/* A projection that gives the columns of `source`, whose rows are `input`, and then each of `expressions` that is not
 * one of them. `source` becomes that projection, and `columns` the column of each expression. */
const Rdd *lower_with_columns(const Lowering *lowering, const Plan **source, const Rdd *input, ExprList expressions,
                              ExprList *columns);

/* `input`, with neighbouring partitions joined if it has more than `most`. */
const Rdd *lower_in_runs(const Lowering *lowering, const Rdd *input, size_t most);

/* A stage that partitions the rows of `input` into buckets by its last column, an INT, which it drops. */
Stage *lower_shuffle(const Lowering *lowering, const Rdd *input, uint32_t bucket_count);

/* A stage that partitions the rows of `input` into buckets by the hash of `keys`, which are columns of `source`. */
Stage *lower_hash_partition(const Lowering *lowering, const Plan *source, const Rdd *input, ExprList keys,
                            uint32_t buckets);

#define RDD_KIND(name) extern const RddKind name;
#define SINK_KIND(name) extern const SinkKind name;
#include "exec/kinds.def"
#undef RDD_KIND
#undef SINK_KIND

/* An operator with one input. */
typedef const Rdd *LowerUnary(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err);

LowerUnary lower_aggregate;
LowerUnary lower_project;
LowerUnary lower_filter;
LowerUnary lower_sort;
LowerUnary lower_limit;
LowerUnary lower_repartition;
LowerUnary lower_window;
LowerUnary lower_python;
LowerUnary lower_script;
LowerUnary lower_repeater; /* a generate or an expand */

/* Drops some of the rows that a window with a limit has no use for. Its keys are columns of `input`. */
const Rdd *lower_window_limit(const Lowering *lowering, const Plan *window, const Rdd *input);
/* The first `count` rows of the sort `plan`, in one partition. */
const Rdd *lower_top(const Lowering *lowering, const Plan *plan, const Rdd *input, uint32_t count);
const Rdd *lower_values(const Lowering *lowering, const Plan *plan);
const Rdd *lower_local(const Lowering *lowering, const Plan *plan);
const Rdd *lower_range(const Lowering *lowering, const Plan *plan);
const Rdd *lower_union(const Lowering *lowering, const Plan *plan, const Rdd *const *inputs, Error *err);
