/* Walks a plan, and hands each node to its operator.
 *
 * Two things must be known before the rest of the graph can be made: the value of a scalar subquery, and the size of a
 * build side that may be too large to broadcast. For each, lowering asks the scheduler to run just that stage. A plan
 * that is used twice comes as a PLAN_SHARED, and is lowered once. */
#include "exec/lower_plan.h"

#include "eval/eval.h"
#include "exec/first_distinct.h"
#include "exec/join/filters.h"
#include "exec/join/join.h"
#include "exec/lineages.h"
#include "exec/scan/leaves.h"
#include "optimize/sharing.h"
#include "plan/search/search.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/profile/explain.h"

enum { MAX_TOP_ROWS = 100000 };

typedef struct SharedStage {
    uint64_t id;
    Stage *stage;
} SharedStage;

typedef struct SubqueryValue {
    const Plan *plan;
    uint64_t signature;
    const Expr *literal;
} SubqueryValue;

struct Subplans {
    LIST_OF(SharedStage) shared;
    LIST_OF(SubqueryValue) values;
    Buffer *explanation;
    StageList explained;
    size_t broadcast_size; /* of the measured tables of the joins above the node in hand */
};

static LowerUnary *const unary_operators[PLAN_KIND_COUNT] = {
    [PLAN_PROJECT] = lower_project, [PLAN_FILTER] = lower_filter, [PLAN_AGGREGATE] = lower_any_aggregate,
    [PLAN_SORT] = lower_sort,       [PLAN_LIMIT] = lower_limit,   [PLAN_REPARTITION] = lower_repartition,
    [PLAN_WINDOW] = lower_window,   [PLAN_SCRIPT] = lower_script, [PLAN_GENERATE] = lower_repeater,
    [PLAN_EXPAND] = lower_repeater, [PLAN_PYTHON] = lower_python, [PLAN_PYTHON_MAP] = lower_python,
};

bool lower_only_explains(const Lowering *lowering) { return lowering->subplans->explanation; }

Lowering lowering_new(const Execution *execution, Buffer *explanation) {
    Subplans *subplans = ARENA_NEW(execution->arena, Subplans);
    subplans->explanation = explanation;
    return (Lowering){.arena = execution->arena,
                      .execution = execution,
                      .parallelism = execution->run.executor->parallelism,
                      .labelled = explanation || execution->run.profile,
                      .subplans = subplans};
}

Stage *lower_and_run(const Lowering *lowering, const Plan *plan, Error *err) {
    Lowering collecting = *lowering;
    collecting.shows_only_order = true;
    const Rdd *rdd = lower_plan(&collecting, plan, err);
    if (!rdd) {
        return NULL;
    }
    Stage *stage = stage_new(lowering->arena, rdd, &materialize_sink, NULL, rdd->partition_count);
    if (lowering->subplans->explanation) {
        stage_explain(lowering->arena, stage, &lowering->subplans->explained, lowering->subplans->explanation);
        return stage;
    }
    return scheduler_run(&lowering->execution->run, stage, err) ? stage : NULL;
}

static const Expr *run_subquery(const Lowering *lowering, const Expr *subquery, Error *err) {
    Arena *arena = lowering->arena;
    Plan first_two = *plan_limit(arena, expr_subquery(subquery), 2, 0);
    Stage *stage = lower_and_run(
        lowering, expr_subquery(subquery)->estimated_rows > 2 ? &first_two : expr_subquery(subquery), err);
    BatchList batches;
    if (!stage || !blocks_read(stage->output->blocks, arena, &batches, err)) {
        return NULL;
    }
    if (blocks_rows(stage->output->blocks) > 1) {
        error_set(err, ERR_SCALAR_SUBQUERY_TOO_MANY_ROWS);
        error_at(err, subquery->origin);
        return NULL;
    }
    return batches.count ? expr_literal(arena, vector_copy(arena, batches.items[0].columns[0]))
                         : expr_null(arena, subquery->type);
}

static const Expr *subquery_value(const Lowering *lowering, const Expr *subquery, Error *err) {
    Subplans *subplans = lowering->subplans;
    uint64_t signature = sharing_signature(expr_subquery(subquery));
    for (size_t at = 0; at < subplans->values.count; at++) {
        if (subplans->values.items[at].signature == signature &&
            plan_same_result(lowering->arena, subplans->values.items[at].plan, expr_subquery(subquery))) {
            return subplans->values.items[at].literal;
        }
    }
    const Expr *literal = run_subquery(lowering, subquery, err);
    if (literal) {
        list_push(lowering->arena, &subplans->values,
                  (SubqueryValue){.plan = expr_subquery(subquery), .signature = signature, .literal = literal});
    }
    return literal;
}

/* A cast of the value is folded too, so that statistics can be compared with it. */
static const Expr *replace_subquery(const Expr *expr, void *context, Error *err) {
    const Lowering *lowering = context;
    if (expr->kind == EXPR_SUBQUERY) {
        const Expr *literal = subquery_value(lowering, expr, err);
        return literal && lowering->subplans->explanation
                   ? expr_new_column(lowering->arena, STR("subquery"), expr->type, true)
                   : literal;
    }
    if (expr->kind == EXPR_CAST && expr->children.items[0]->kind == EXPR_LITERAL) {
        Error left_for_later;
        const Vector *value = eval_constant(lowering->arena, expr, &left_for_later);
        return value ? expr_literal(lowering->arena, value) : expr;
    }
    return expr;
}

static const Expr *replace_subqueries(const Expr *expr, void *context, Error *err) {
    return expr_rewrite_up(((const Lowering *)context)->arena, expr, replace_subquery, context, err);
}

static const Plan *without_subqueries(const Lowering *lowering, const Plan *plan, Error *err) {
    return plan_map_expressions(lowering->arena, plan, replace_subqueries, (void *)lowering, err);
}

static const Rdd *lower_filtered(const Lowering *lowering, const Plan *plan, JoinFilters filters, Error *err);

static bool reorders_all_rows(const Plan *plan) {
    return plan->kind == PLAN_LIMIT ||
           (plan->kind == PLAN_SORT && !plan->sort.within_partitions && !plan->sort.range_count) ||
           (plan->kind == PLAN_WINDOW && plan_partition_key_count(plan) == 0);
}

static const Rdd *lower_child(const Lowering *lowering, const Plan *plan, size_t child, JoinFilters filters,
                              Error *err) {
    Lowering below = *lowering;
    bool passes_rows_on = plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER;
    bool gathers_rows = plan->kind == PLAN_AGGREGATE && !plan->aggregate.within_partitions;
    below.hides_partitions =
        (gathers_rows || (passes_rows_on && lowering->hides_partitions)) && plan_node_is_deterministic(plan);
    below.shows_only_order =
        (gathers_rows || reorders_all_rows(plan) || (passes_rows_on && lowering->shows_only_order)) &&
        plan_node_is_deterministic(plan);
    return lower_filtered(&below, plan_child(plan, child),
                          join_filters_for_child(lowering->arena, plan, child, filters), err);
}

static Stage *shared_stage(const Lowering *lowering, const Plan *plan, Error *err) {
    Subplans *subplans = lowering->subplans;
    for (size_t at = 0; at < subplans->shared.count; at++) {
        if (subplans->shared.items[at].id == plan->shared.id) {
            return subplans->shared.items[at].stage;
        }
    }
    Lowering below = *lowering;
    below.shows_only_order = false;
    const Rdd *rdd = lower_plan(&below, plan_child(plan, 0), err);
    if (!rdd) {
        return NULL;
    }
    Stage *stage = dependency_materialized(lowering->arena, rdd).stage;
    stage->keep = true;
    list_push(lowering->arena, &subplans->shared, (SharedStage){.id = plan->shared.id, .stage = stage});
    return stage;
}

static Stage *stored_stage(const Lowering *lowering, const Plan *plan) {
    const StoredRows *rows = plan_handle(plan)->rows;
    BlockList blocks = {0};
    for (size_t at = 0; rows && at < rows->count; at++) {
        list_push(lowering->arena, &blocks, rows->items[at]->block);
    }
    return stage_of_blocks(lowering->arena,
                           arena_format(lowering->arena, "Blocks of %.*s", STR_ARG(plan_handle(plan)->name)),
                           expr_schema(lowering->arena, plan->columns), blocks);
}

static const Rdd *lower_leaf(const Lowering *lowering, const Plan *plan, JoinFilters filters, Error *err) {
    DependencyList dependencies;
    const Plan *leaf = join_filters_attach(lowering->arena, plan, filters, &dependencies);
    if (plan->kind == PLAN_SCAN) {
        return lower_scan(lowering, leaf, dependencies, err);
    }
    if (plan->kind == PLAN_STORED && lineage_of_handle(plan->stored.handle)) {
        const Rdd *rows = lineage_rdd(lineage_of_handle(plan_handle(plan)));
        return lower_stored(lowering, leaf, dependency_one_to_one(rows), dependencies);
    }
    const StoredRows *stored = plan_handle(plan) ? plan_handle(plan)->rows : NULL;
    if (stored_rows_must_be_sent(lowering, stored)) {
        const Rdd *sent = lower_sent_blocks(lowering, *stored, expr_schema(lowering->arena, plan->columns), err);
        return sent ? lower_stored(lowering, leaf, dependency_one_to_one(sent), dependencies) : NULL;
    }
    Stage *rows = plan->kind == PLAN_SHARED ? shared_stage(lowering, plan, err) : stored_stage(lowering, plan);
    return rows ? lower_stored(lowering, leaf, (Dependency){.parent = rows->rdd, .stage = rows}, dependencies) : NULL;
}

/* Where a join's right side could be too large to broadcast, it is run now and measured. `size` is 0 where
 * it surely fits. */
static bool measure_table(const Lowering *lowering, const Plan *join, Stage *table, size_t *size, Error *err) {
    *size = 0;
    /* An index can be far larger than its input, and costs far more than the wait. */
    bool is_indexed = !join->join.keys.count && !join_is_small(join) && plan_child(join, 1)->estimated_rows > 1;
    if (lowering->subplans->explanation ||
        (!is_indexed && join_table_surely_fits(join, memory_broadcast_size(arena_budget(lowering->arena))))) {
        return true;
    }
    /* A plain scan's rows are known, and measuring one that is far too large would only spill it twice. */
    const Rdd *rows = table->rdd->kind == &coalesce_rdd ? table->rdd->dependencies.items[0].parent : table->rdd;
    double estimate = rows->kind == &scan_rdd && !rows->dependencies.count && !plan_child(join, 1)->leaf.filters.count
                          ? plan_estimated_size(plan_child(join, 1))
                          : 0;
    if (!join->join.is_null_aware && estimate > 2 * (double)memory_broadcast_size(arena_budget(lowering->arena))) {
        *size = (size_t)(2 * estimate);
        return true;
    }
    if (!scheduler_run(&lowering->execution->run, table, err)) {
        return false;
    }
    *size = join_table_size(join, table->output->blocks);
    return true;
}

/* The table is kept meanwhile, because stages that are run early may use it as a filter. */
static const Rdd *lower_probing_side(const Lowering *lowering, const Plan *join, Stage *table, size_t size,
                                     JoinFilters filters, Error *err) {
    filters = join_filters_add(lowering->arena, join, table, join_filters_for_child(lowering->arena, join, 0, filters));
    lowering->subplans->broadcast_size += size;
    table->keep = true;
    Lowering below = *lowering;
    below.shows_only_order = false;
    const Rdd *left = lower_filtered(&below, plan_child(join, 0), filters, err);
    table->keep = false;
    lowering->subplans->broadcast_size -= size;
    return left;
}

static const Rdd *lower_any_join(const Lowering *lowering, const Plan *join, JoinFilters filters, Error *err) {
    Arena *arena = lowering->arena;
    const Rdd *right = lower_child(lowering, join, 1, filters, err);
    if (!right) {
        return NULL;
    }
    if (join_keeps_parent_partitions(join, right)) {
        const Rdd *left = lower_child(lowering, join, 0, filters, err);
        return left ? lower_cartesian(lowering, join, left, right, err) : NULL;
    }
    Stage *table = lower_join_table(lowering, join, right);
    size_t size;
    if (!measure_table(lowering, join, table, &size, err)) {
        return NULL;
    }
    bool is_large = size && size + lowering->subplans->broadcast_size > memory_broadcast_size(arena_budget(arena));
    if (is_large && join->join.is_null_aware) {
        Stage *null_key = lower_table_of_null_key(lowering, table, err);
        if (!null_key || !scheduler_run(&lowering->execution->run, null_key, err)) {
            return NULL;
        }
        is_large = blocks_rows(null_key->output->blocks) == 0;
        table = is_large ? table : null_key;
        size = is_large ? size : 0;
    }
    if (is_large) {
        const Rdd *left = lower_child(lowering, join, 0, filters, err);
        if (left && join->join.rank_rule == RANK_EXACTLY_FIRST) {
            return lower_large_ranked_join(lowering, join, left, table, size, err);
        }
        return left ? lower_large_join(lowering, join, left, table, size) : NULL;
    }
    const Rdd *left = lower_probing_side(lowering, join, table, size, filters, err);
    return left ? lower_join(lowering, join, left, table) : NULL;
}

static const Rdd *lower_branches(const Lowering *lowering, const Plan *plan, JoinFilters filters, Error *err) {
    const Rdd **inputs = ARENA_ARRAY(lowering->arena, const Rdd *, plan->children.count);
    for (size_t at = 0; at < plan->children.count; at++) {
        inputs[at] = lower_child(lowering, plan, at, filters, err);
        if (!inputs[at]) {
            return NULL;
        }
    }
    return lower_union(lowering, plan, inputs, err);
}

/* The plan, of which only the first `count` rows are wanted. A sort under its projections keeps no more than that. */
static const Rdd *lower_first_rows(const Lowering *lowering, const Plan *plan, uint32_t count, Error *err) {
    bool sorts = plan->kind == PLAN_SORT && !plan->sort.within_partitions && plan->sort.keys.count > 0;
    if (!sorts && plan->kind != PLAN_PROJECT) {
        plan = first_distinct_plan(lowering, plan, count, err);
        return plan ? lower_plan(lowering, plan, err) : NULL;
    }
    plan = without_subqueries(lowering, plan, err);
    if (!plan) {
        return NULL;
    }
    const Plan *child = plan_child(plan, 0);
    Lowering below = *lowering;
    below.shows_only_order &= plan_node_is_deterministic(plan);
    const Rdd *input = sorts ? lower_plan(&below, child, err) : lower_first_rows(&below, child, count, err);
    if (!input) {
        return NULL;
    }
    return sorts ? lower_top(lowering, plan, input, count) : lower_project(lowering, plan, input, err);
}

static const Rdd *lower_unary(const Lowering *lowering, const Plan *plan, JoinFilters filters, Error *err) {
    if (!unary_operators[plan->kind]) {
        error_internal(err, "No operator runs '%.*s'", STR_ARG(plan_describe(lowering->arena, plan)));
        return NULL;
    }
    bool few =
        plan->kind == PLAN_LIMIT && plan->limit.count > 0 && plan->limit.count <= MAX_TOP_ROWS - plan->limit.offset;
    const Rdd *input =
        few ? lower_first_rows(lowering, plan_child(plan, 0), (uint32_t)(plan->limit.count + plan->limit.offset), err)
            : lower_child(lowering, plan, 0, filters, err);
    return input ? unary_operators[plan->kind](lowering, plan, input, err) : NULL;
}

static const Rdd *lower_filtered(const Lowering *lowering, const Plan *plan, JoinFilters filters, Error *err) {
    plan = without_subqueries(lowering, plan, err);
    if (!plan) {
        return NULL;
    }
    switch (plan->kind) {
    case PLAN_VALUES: return lower_values(lowering, plan);
    case PLAN_LOCAL: return lower_local(lowering, plan);
    case PLAN_RANGE: return lower_range(lowering, plan);
    case PLAN_SCAN:
    case PLAN_STORED:
    case PLAN_SHARED: return lower_leaf(lowering, plan, filters, err);
    case PLAN_JOIN: return lower_any_join(lowering, plan, filters, err);
    case PLAN_UNION: return lower_branches(lowering, plan, filters, err);
    default: return lower_unary(lowering, plan, filters, err);
    }
}

const Rdd *lower_plan(const Lowering *lowering, const Plan *plan, Error *err) {
    return lower_filtered(lowering, plan, (JoinFilters){0}, err);
}
