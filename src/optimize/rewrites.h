/* rewrites.h: the optimizer's rewrites, and what they share. Private to src/optimize.
 *
 * A rewrite takes a whole plan, without the plans of its subqueries, and gives one with the same output. It always
 * gives a valid plan: one that meets a failure records it with optimizer_fail and carries on, and the driver stops
 * after it. Rewrites that move a column past an outer join do not keep `nullable` true, so later ones ignore it.
 *
 * No plan computes an expression that may fail for a row that Spark's plan would not compute it for. So wherever Spark
 * drops rows earlier than the query says, a rewrite here does too, and no rewrite moves such an expression to more
 * rows. Where nothing may fail, these rewrites change nothing. */
#pragma once

#include "optimize/optimize.h"
#include "plan/column_map.h"

/* A condition does not pass a projection that would make it larger than this, as a chain of them can double it. */
enum { MAX_CONDITION_NODES = 2000 };

/* About the most rows that Spark broadcasts. */
#define MAX_BROADCAST_ROWS 2e6

typedef struct Estimates Estimates;
typedef struct SharedPart SharedPart;
typedef LIST_OF(SharedPart *) SharedParts;

typedef struct Optimizer {
    Arena *arena;
    const Optimization *request;
    Estimates *estimates;
    /* See shared_parts.h. Most statements have no parts. */
    NodeMap parts;         /* by their ids */
    SharedParts new_parts; /* those that are yet to be optimized, each after any that it reads */
    size_t next_step;      /* among the early steps: the one after that which is running */
    PlanList listed_scans; /* whose listings may have summaries that another scan can use */
    Error *err;
    bool failed;
} Optimizer;

typedef const Plan *Rewrite(Optimizer *optimizer, const Plan *plan);

Rewrite rewrite_normalize;
Rewrite rewrite_merge_wide_projections;
Rewrite rewrite_simplify;
Rewrite rewrite_push_subquery_filters;
Rewrite rewrite_flatten_subqueries;
Rewrite rewrite_delay_python_calls, rewrite_push_python_filters, rewrite_defer_python_columns;
Rewrite rewrite_extract_python_calls;
Rewrite rewrite_push_filters;
Rewrite rewrite_push_semi_joins;
Rewrite rewrite_remove_failing_sorts;
Rewrite rewrite_aggregate_arguments;
Rewrite rewrite_empty_inputs;
Rewrite rewrite_check_implicit_products;
Rewrite rewrite_push_limits;
Rewrite rewrite_limit_windows;
Rewrite rewrite_prune_columns;
Rewrite rewrite_list_scans;
Rewrite rewrite_order_joins;
Rewrite rewrite_defer_failing_columns;
Rewrite rewrite_distinct_aggregates;
Rewrite rewrite_roll_up_grouping_sets;
Rewrite rewrite_unmatched_rows;
Rewrite rewrite_rank_in_joins;
Rewrite rewrite_group_joins;
Rewrite rewrite_remove_needless_distincts;
Rewrite rewrite_share_scans;
Rewrite rewrite_aggregate_early;
Rewrite rewrite_hoist_product_operands;
Rewrite rewrite_window_partitions;
Rewrite rewrite_merge_json_lookups;
Rewrite rewrite_prune_fields;
/* These two see the subqueries too. */
Rewrite rewrite_merge_subqueries;
Rewrite rewrite_share_subplans;

/* What some of those do at one node. All but the last take an aggregate. */
Rewrite roll_up_grouping_sets, group_in_join, rank_in_join_under_aggregate;
const Plan *rank_in_join_under_sort(Optimizer *optimizer, const Plan *sort, int64_t limit);

/* Keeps the first failure. */
void optimizer_fail(Optimizer *optimizer, const Error *err);

/* Folds constants and tidies logic. As a condition, the result may give false for NULL. */
const Expr *simplify_expression(Optimizer *optimizer, const Expr *expr);
const Expr *simplify_aggregate(Optimizer *optimizer, const Expr *expr); /* the call, and not its operands */
ExprList simplify_conditions(Optimizer *optimizer, ExprList conditions);

/* ---- Expressions. ---- */

const Expr *build_call(Optimizer *optimizer, const char *name, ExprList arguments);
#define CALL(optimizer, name, ...) build_call(optimizer, name, EXPR_LIST((optimizer)->arena, __VA_ARGS__))
const Expr *build_integer(Optimizer *optimizer, TypeId type, int64_t value);
const Expr *build_coalesce(Optimizer *optimizer, const Expr *first, const Expr *second);

bool expr_is_boolean(const Expr *expr, bool value);
/* A condition that the query does not state is marked `implicit`. The mark is a hint, which a rewrite may lose. */
const Expr *expr_as_inferred(Arena *arena, const Expr *condition);
static inline bool is_inferred(const Expr *condition) { return condition->is_inferred; }
bool expr_contains_python(const Expr *expr);
/* For expr_any: whether it is a subquery that rewrite_flatten_subqueries turns into a join. */
bool subquery_needs_join(const Expr *expr, void *context);
bool expr_list_is_deterministic(ExprList expressions);
static inline bool expr_is_larger_than(const Expr *expr, size_t nodes) { return expr->tree_size > nodes; }

/* Adds the columns that `expr`, which may be NULL, reads. */
void column_map_add_read(ColumnMap *columns, const Expr *expr);
/* Those of the columns or aliases that are in `wanted`, in order. */
ExprList expr_list_among(Arena *arena, ExprList named, const ColumnMap *wanted);
/* Replaces each column that `values` holds. An alias there stands for its child. */
const Expr *expr_substitute(Optimizer *optimizer, const Expr *expr, const ColumnMap *values);

/* ---- Plans. ---- */

const Plan *rewrite_children(Optimizer *optimizer, const Plan *plan, Rewrite *rewrite);
/* The node over other children. One that passes on its child's columns passes on the new child's. */
const Plan *build_with_children(Optimizer *optimizer, const Plan *plan, PlanList children);
const Plan *build_with_child(Optimizer *optimizer, const Plan *plan, const Plan *child);
/* `plan` itself if there are none. */
const Plan *build_with_conditions(Optimizer *optimizer, const Plan *plan, ExprList conditions);
/* A plan that gives exactly `output`, of the columns of `plan`. */
const Plan *build_with_output(Optimizer *optimizer, const Plan *plan, ExprList output);
/* The same where the columns of `plan` take the ids of `output` by position. */
const Plan *build_with_renamed_output(Optimizer *optimizer, const Plan *plan, ExprList output);
/* Its own columns, followed by `named`. */
const Plan *build_with_more_columns(Optimizer *optimizer, const Plan *plan, ExprList named);

/* Of each group, `count` rows after its first `offset`, with their numbers as one more column. `keys` are a window's,
 * and a `count` of -1 is all. */
const Plan *build_limit_of_each_group(Optimizer *optimizer, const Plan *plan, ExprList keys, int64_t offset,
                                      int64_t count);

/* The same rows, for several readers. An early step should use shared_parts_share. */
const Plan *build_shared(Arena *arena, const Plan *plan);

/* Those of a window's partition keys that are columns. */
ExprList plan_partition_columns(Arena *arena, const Plan *window);

/* Whether some row can make an expression fail, in the node or below it. An aggregate's own overflow does not count. */
bool plan_may_fail(const Plan *plan);
/* Whether computing one of the columns may fail, in the projections from which rewrite_defer_failing_columns could
 * raise it. */
bool plan_columns_may_fail(Arena *arena, const Plan *plan, ExprList columns);
/* Whether the join gives the columns of this side, and never pads them with NULLs. */
static inline bool join_passes_on(JoinType type, size_t side) {
    return side ? join_gives_right(type) && !join_pads_right(type) : join_gives_left(type) && !join_pads_left(type);
}
static inline bool plan_is_global_aggregate(const Plan *plan) {
    return plan->kind == PLAN_AGGREGATE && !plan->aggregate.keys.count;
}
