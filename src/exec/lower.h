/* lower.h: from plan nodes to RDDs. Private to src/exec.
 *
 * Each operator gives one function here, which is handed its inputs as RDDs, and lists its kinds in kinds.def. An RDD's
 * batches have the columns of its plan node's output, in order. */
#pragma once

#include "exec/exec.h"
#include "rdd/task.h"

typedef struct Lowering {
    Arena *arena;
    const Execution *execution;
    size_t parallelism;
} Lowering;

/* For kinds whose parameters are a plan node, as lower_parameters gives it. */
extern const ParameterCodec plan_parameters;

/* The node alone: each child is replaced by an empty leaf with the same output and estimate. */
const Plan *lower_parameters(const Lowering *lowering, const Plan *plan);

/* An RDD with the node's output and label, and lower_parameters(plan) as its parameters. */
const Rdd *lower_rdd(const Lowering *lowering, const RddKind *kind, const Plan *plan, uint32_t partition_count,
                     DependencyList dependencies);

#define RDD_KIND(name) extern const RddKind name;
#define SINK_KIND(name) extern const SinkKind name;
#include "exec/kinds.def"
#undef RDD_KIND
#undef SINK_KIND

/* An operator with one input. */
typedef const Rdd *LowerUnary(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err);

LowerUnary lower_aggregate;
