/* lineages.h: where plans and the RDDs that users hold meet, and the steps that both kinds share. */
#pragma once

#include "exec/exec.h"
#include "rdd/lineage.h"

/* The rows of an optimized plan, under the names of `schema`. It takes over `arena`, a root that keeps the plan and the
 * execution's arena alive, unless it fails. The plan's subqueries run now. */
MUST_USE Lineage *lineage_of_plan(Arena *arena, const Execution *execution, const Plan *plan, const Type *schema,
                                  Error *err);

/* What a leaf holds. `keeper` keeps the lineage, and must outlive every plan, view and cache made from the leaf. */
const PlanHandle *lineage_handle(Arena *keeper, Lineage *lineage);
/* A PLAN_STORED leaf with new columns. */
const Plan *plan_of_lineage(Arena *arena, const PlanHandle *handle);
/* NULL for the handle of any other leaf. */
Lineage *lineage_of_handle(const PlanHandle *handle);

/* An RDD whose partition is those that its narrow dependencies name, one after another. */
Rdd rdd_concatenating(const Type *schema, uint32_t partition_count, DependencyList dependencies);
/* An RDD whose partitions are the buckets of a shuffle of the parent's rows by their last column: an INT below
 * `partition_count`, which is dropped. */
MUST_USE bool rdd_shuffled(Arena *arena, const Rdd *parent, uint32_t partition_count, Rdd *rdd, Error *err);

enum { MAX_SHUFFLE_PARTITIONS = 1 << 20 };
