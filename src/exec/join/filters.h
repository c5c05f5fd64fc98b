/* filters.h: carrying a join's key filters down the plan, to the leaves that can apply them first. */
#pragma once

#include "plan/plan.h"
#include "rdd/rdd.h"

/* Rows whose `column` is not among key `key` of the table will be dropped by a join above. */
typedef struct JoinFilter {
    const Expr *column;
    Stage *table;
    uint32_t key;
    /* It has passed an aggregate, so it must drop all of a group or none: a partial group could raise an error. */
    bool whole_groups;
} JoinFilter;

typedef LIST_OF(JoinFilter) JoinFilters;

/* Whether the key is a column on the left, and a left row that fails its filter cannot affect the result. */
bool join_sends_filter(const Plan *join, size_t key);

/* Those that can be applied to a child of `plan` instead of its output, in terms of that child's columns. */
JoinFilters join_filters_for_child(Arena *arena, const Plan *plan, size_t child, JoinFilters filters);

/* Adds what `join` sends to its left side. */
JoinFilters join_filters_add(Arena *arena, const Plan *join, Stage *table, JoinFilters filters);

/* The leaf with the filters as its `keys`, as exec/scan/scan_filter.h describes, and their dependencies. */
const Plan *join_filters_attach(Arena *arena, const Plan *leaf, JoinFilters filters, DependencyList *dependencies);
