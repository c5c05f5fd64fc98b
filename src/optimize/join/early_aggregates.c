/* early_aggregates.c: aggregates the rows of a large input before it is joined, where that leaves far fewer.
 *
 *     aggregate(join(facts, names))  =>  aggregate of states(join(aggregate to states(facts), names))
 *
 * The early aggregate is grouped by every column of its input that is read above it, other than by the calls. A row of
 * states is then joined just as each of its rows would have been. The side of a semi or anti join that is only tested
 * for a match loses its repeated rows in the same way. */
#include "optimize/aggregate/states.h"
#include "optimize/cost/estimates.h"

#include <math.h>

/* Below this, nothing is to be gained. */
#define LEAST_ROWS 1e5
/* The rewrite must be estimated to cost at most this share, and to leave at most that share of the rows. */
#define MOST_COST_SHARE 0.7
#define MOST_GROUP_SHARE 0.25
/* More groups than this do not fit in a cache. */
#define CACHED_GROUPS 3e4
enum { MAX_DEPTH = 32 };

/* About the nanoseconds that each takes. */
enum {
    ROW_COST = 2,
    NUMBER_KEY_COST = 1,
    STRING_KEY_COST = 4,
    UNCACHED_ROW_COST = 4,
    UNCACHED_STRING_COST = 12, /* more for each key, whose bytes lie apart from its row */
    GROUP_COST = 50,
    RANKED_PROBE_COST = 2,
    HASHED_PROBE_COST = 10,
    STORED_PAIR_COST = 16, /* of a join that pads its left side */
    BUILT_ROW_COST = 12,
};

/* A node on the way down from the reader of the rows, with what the nodes above it ask of it. */
typedef struct Step {
    const Plan *plan;
    ExprList keys;  /* its columns that are read above it, other than by the calls */
    ExprList calls; /* in terms of its columns */
    double cost;    /* of the joins above it and of the reader */
    double kept;    /* the share of its rows that the filters of those joins let through */
} Step;

static double row_cost(ExprList keys, double groups) {
    double cost = ROW_COST + (groups > CACHED_GROUPS ? UNCACHED_ROW_COST : 0);
    double string_cost = STRING_KEY_COST + (groups > CACHED_GROUPS ? UNCACHED_STRING_COST : 0);
    for (size_t at = 0; at < keys.count; at++) {
        cost += keys.items[at]->type->storage >= STORAGE_STRING ? string_cost : NUMBER_KEY_COST;
    }
    return cost;
}

static double probe_cost(const Plan *join) {
    const Expr *key = join->join.keys.items[0];
    bool is_ranked =
        join->join.keys.count == 1 && expr_calls(key, "=") && expr_child(key, 0)->type->storage <= STORAGE_INT64;
    return is_ranked ? RANKED_PROBE_COST : HASHED_PROBE_COST + row_cost(join->join.keys, 0);
}

static bool is_plain_join(const Plan *plan) {
    return plan->kind == PLAN_JOIN && plan->join.keys.count && !plan->join.ranking && !plan->join.calls.count &&
           plan_node_is_deterministic(plan);
}

static ColumnMap columns_read(Arena *arena, ExprList expressions) {
    ColumnMap read = {.arena = arena};
    for (size_t at = 0; at < expressions.count; at++) {
        column_map_add_read(&read, expressions.items[at]);
    }
    return read;
}

static bool step_below_projection(Optimizer *optimizer, const Step *above, Step *below) {
    Arena *arena = optimizer->arena;
    const Plan *project = above->plan;
    ColumnMap keys = column_map_of(arena, above->keys), defined = column_map_of(arena, project->project.items);
    ColumnMap read = columns_read(arena, expr_list_among(arena, project->project.items, &keys));
    *below = (Step){.plan = plan_child(project, 0), .cost = above->cost, .kept = above->kept};
    below->keys = expr_list_among(arena, below->plan->output, &read);
    for (size_t at = 0; at < above->calls.count; at++) {
        const Expr *call = expr_substitute(optimizer, above->calls.items[at], &defined);
        if (expr_is_larger_than(call, MAX_CONDITION_NODES)) {
            return false;
        }
        list_push(arena, &below->calls, call);
    }
    return true;
}

/* A padded row has NULL for its states, which counts as no row at all. */
static bool ignores_padded_rows(const Expr *alias) {
    const Expr *call = expr_unaliased(alias);
    return call->children.count && expr_child(call, 0)->kind == EXPR_COLUMN && !call->call.filter &&
           !(expr_function(call)->flags & FUNCTION_SEES_NULLS);
}

static bool calls_can_go_left(Arena *arena, const Plan *join, ExprList calls) {
    ColumnMap own = column_map_of(arena, plan_child(join, 0)->output);
    bool is_padded = join_pads_left(join->join.type);
    for (size_t at = 0; at < calls.count; at++) {
        const Expr *call = calls.items[at];
        if (!expr_reads_only(call, &own) || (is_padded && !ignores_padded_rows(call))) {
            return false;
        }
    }
    return true;
}

/* Goes on to the probing side, which has most of the rows. */
static bool step_below_join(Optimizer *optimizer, const Step *above, Step *below) {
    Arena *arena = optimizer->arena;
    const Plan *join = above->plan;
    if (!join_gives_left(join->join.type) || !calls_can_go_left(arena, join, above->calls)) {
        return false;
    }
    ExprList read = above->keys;
    list_append(arena, &read, join->join.keys);
    list_append(arena, &read, expr_conjuncts(arena, join->join.condition));
    ColumnMap wanted = columns_read(arena, read);
    *below = (Step){.plan = plan_child(join, 0), .calls = above->calls, .kept = above->kept};
    below->keys = expr_list_among(arena, below->plan->output, &wanted);
    bool filters = join->join.keys.count == 1 && !join->join.condition && join->join.type != JOIN_LEFT_ANTI &&
                   probe_cost(join) == RANKED_PROBE_COST;
    below->kept *= filters ? fmin(join->estimated_rows / below->plan->estimated_rows, 1) : 1;
    below->cost = above->cost + below->plan->estimated_rows * below->kept * probe_cost(join);
    below->cost += join_pads_left(join->join.type) ? join->estimated_rows * STORED_PAIR_COST : 0;
    return true;
}

static bool step_below(Optimizer *optimizer, const Step *above, Step *below) {
    if (above->plan->kind == PLAN_PROJECT && plan_node_is_deterministic(above->plan)) {
        return step_below_projection(optimizer, above, below);
    }
    return is_plain_join(above->plan) && step_below_join(optimizer, above, below);
}

/* The calls would see rows that a join drops. */
static bool calls_may_fail(Arena *arena, ExprList calls) {
    for (size_t at = 0; at < calls.count; at++) {
        const Expr *call = expr_unaliased(calls.items[at]);
        if (states_row_may_fail(arena, call) || (call->call.filter && expr_may_fail(call->call.filter))) {
            return true;
        }
    }
    return false;
}

static bool can_be_grouped(const Type *type) { return !type_is_nested(type) && !type_is_floating(type); }

/* What an aggregate at this step would save, or 0. It would lose a key's negative zeroes. */
static double saving_at(Optimizer *optimizer, const Step *step, double *share) {
    double rows = step->plan->estimated_rows * step->kept;
    for (size_t at = 0; at < step->keys.count; at++) {
        rows = can_be_grouped(step->keys.items[at]->type) ? rows : 0;
    }
    if (rows < LEAST_ROWS || !step->keys.count || calls_may_fail(optimizer->arena, step->calls)) {
        return 0;
    }
    *share = estimate_most_groups(optimizer, step->plan, step->keys) / step->plan->estimated_rows;
    double groups = rows * *share;
    double cost = rows * row_cost(step->keys, groups) + groups * GROUP_COST + step->cost * *share;
    return *share <= MOST_GROUP_SHARE && cost <= MOST_COST_SHARE * step->cost ? step->cost - cost : 0;
}

/* The step's node over `child`, which also passes on the columns of `states`. */
static const Plan *rebuild(Optimizer *optimizer, const Step *step, const Plan *child, ExprList states, double share) {
    Arena *arena = optimizer->arena;
    Plan node = *step->plan;
    if (node.kind == PLAN_PROJECT) {
        ColumnMap keys = column_map_of(arena, step->keys);
        ExprList items = expr_list_among(arena, node.project.items, &keys);
        list_append(arena, &items, states);
        node = *plan_project(arena, child, items);
    } else {
        node.children = PLAN_LIST(arena, child, plan_child(step->plan, 1));
        node.output = plan_join_output(arena, &node);
    }
    node.estimated_rows = fmax(step->plan->estimated_rows * share, 1);
    return plan_make(arena, node);
}

/* The plan of `top` with an early aggregate, or NULL if none pays. `calls` becomes those that go on from its states. */
static const Plan *with_early_aggregate(Optimizer *optimizer, Step top, bool may_be_at_top, ExprList *calls) {
    Arena *arena = optimizer->arena;
    Step steps[MAX_DEPTH] = {top};
    size_t best = SIZE_MAX;
    double best_saving = 0, best_share = 1;
    bool is_allowed = may_be_at_top;
    for (size_t depth = 0; depth < MAX_DEPTH; depth++) {
        if (depth > 0 && !step_below(optimizer, &steps[depth - 1], &steps[depth])) {
            break;
        }
        is_allowed |= depth > 0 && steps[depth - 1].plan->kind == PLAN_JOIN;
        double share = 1, saving = is_allowed ? saving_at(optimizer, &steps[depth], &share) : 0;
        if (saving > best_saving) {
            best = depth;
            best_saving = saving;
            best_share = share;
        }
    }
    if (best == SIZE_MAX) {
        return NULL;
    }
    ExprList to_states = {0}, states = {0};
    for (size_t at = 0; at < steps[best].calls.count; at++) {
        SplitCall split;
        if (!states_split_call(arena, steps[best].calls.items[at], &split)) {
            return NULL;
        }
        list_push(arena, &to_states, split.to_states);
        list_push(arena, &states, expr_column_of(arena, split.to_states));
        list_push(arena, calls, split.from_states);
    }
    Plan early = *plan_aggregate(arena, steps[best].plan, steps[best].keys, to_states);
    early.estimated_rows = fmax(steps[best].plan->estimated_rows * best_share, 1);
    const Plan *plan = plan_make(arena, early);
    while (best-- > 0) {
        plan = rebuild(optimizer, &steps[best], plan, states, best_share);
    }
    return plan;
}

static Step top_step(Arena *arena, const Plan *plan, ExprList readers, double cost_of_row) {
    ColumnMap read = columns_read(arena, readers);
    return (Step){.plan = plan,
                  .keys = expr_list_among(arena, plan->output, &read),
                  .cost = plan->estimated_rows * cost_of_row,
                  .kept = 1};
}

/* States of a fixed size cost no more to join than a few columns do. */
static bool has_small_states(Arena *arena, ExprList calls) {
    for (size_t at = 0; at < calls.count; at++) {
        const Aggregate *aggregate = states_aggregate_of(arena, expr_unaliased(calls.items[at]));
        if (aggregate->packing || (!aggregate->combine && !aggregate->save)) {
            return false;
        }
    }
    return true;
}

static const Plan *under_aggregate(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    const Plan *child = plan_child(plan, 0);
    if (plan->aggregate.within_partitions || !plan_node_is_deterministic(plan) || child->estimated_rows < LEAST_ROWS ||
        !has_small_states(arena, plan->aggregate.calls)) {
        return plan;
    }
    Step top = top_step(arena, child, plan->aggregate.keys, row_cost(plan->aggregate.keys, plan->estimated_rows));
    top.calls = plan->aggregate.calls;
    Plan node = *plan;
    node.aggregate.calls = (ExprList){0};
    child = with_early_aggregate(optimizer, top, false, &node.aggregate.calls);
    if (!child) {
        return plan;
    }
    node.children = PLAN_LIST(arena, child);
    return plan_make(arena, node);
}

static const Plan *under_existence_test(Optimizer *optimizer, const Plan *join) {
    Arena *arena = optimizer->arena;
    size_t side = join_gives_left(join->join.type);
    ExprList readers = join->join.keys, no_calls = {0};
    list_append(arena, &readers, expr_conjuncts(arena, join->join.condition));
    Step top = top_step(arena, plan_child(join, side), readers, probe_cost(join) + (side ? BUILT_ROW_COST : 0));
    const Plan *tested = with_early_aggregate(optimizer, top, true, &no_calls);
    if (!tested) {
        return join;
    }
    Plan node = *join;
    node.children = plan_list(arena, join->children.items, 2);
    node.children.items[side] = tested;
    return plan_make(arena, node);
}

/* From the top down, so that an aggregate is placed for all the joins between it and its reader. */
const Plan *rewrite_aggregate_early(Optimizer *optimizer, const Plan *plan) {
    if (plan->kind == PLAN_AGGREGATE) {
        plan = under_aggregate(optimizer, plan);
    } else if (is_plain_join(plan) && join_gives_left(plan->join.type) != join_gives_right(plan->join.type)) {
        plan = under_existence_test(optimizer, plan);
    }
    return rewrite_children(optimizer, plan, rewrite_aggregate_early);
}
