/* merged_subqueries.c: computes in one scan the scalar subqueries that aggregate the same table.
 *
 *     (SELECT max(a) FROM t WHERE p), (SELECT sum(b) FROM t WHERE q)
 *         =>  two columns of SELECT max(a) FILTER (WHERE p), sum(b) FILTER (WHERE q) FROM t WHERE p OR q
 *
 * Every scalar subquery that is left is run, so no call is computed that would not have been. */
#include "optimize/cost/estimates.h"
#include "optimize/filter/scan_filters.h"

#include <math.h>

/* Each reader has a column for every call. */
enum { MOST_CALLS = 32 };
/* A filter that keeps less than this does better in a scan of its own, which decodes few values. With no filter at
 * all, footers may have the answer. */
#define LEAST_MERGED_SHARE 0.05

typedef struct MergedScan {
    const Plan *scan; /* of the first member, in whose columns all the rest is */
    ExprList calls;
    ExprList filters; /* for each call; NULL where its scan had none */
    size_t member_count;
    bool filters_differ;
    bool is_broad; /* every member has a filter, and none is below LEAST_MERGED_SHARE */
    const Plan *shared;
} MergedScan;

typedef struct Membership {
    MergedScan *merged;
    size_t first_call;
} Membership;

typedef struct Merging {
    Optimizer *optimizer;
    LIST_OF(MergedScan *) scans;
    NodeMap members; /* by the address of each aggregate */
    bool has_merged;
} Merging;

static bool can_merge(Optimizer *optimizer, const Plan *plan) {
    if (!plan_is_global_aggregate(plan) || plan_child(plan, 0)->kind != PLAN_SCAN ||
        !plan_node_is_deterministic(plan) || plan->aggregate.calls.count > MOST_CALLS / 2) {
        return false;
    }
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        const Expr *call = expr_unaliased(plan->aggregate.calls.items[at]);
        if (call->call.is_distinct || call->call.filter || expr_contains_kind(call, EXPR_SUBQUERY)) {
            return false;
        }
    }
    return !plan_may_fail(plan) && scan_filters_can_move(optimizer, plan_child(plan, 0));
}

static bool same_filter(const Expr *a, const Expr *b) { return a && b ? expr_equal(a, b) : a == b; }

/* False if it does not belong there. */
static bool add_member(Merging *merging, MergedScan *merged, const Plan *aggregate) {
    Optimizer *optimizer = merging->optimizer;
    Arena *arena = optimizer->arena;
    const Plan *scan = plan_child(aggregate, 0);
    if (merged->calls.count + aggregate->aggregate.calls.count > MOST_CALLS ||
        !scans_read_same_rows(scan, merged->scan)) {
        return false;
    }
    ColumnMap renamed = column_map_between(arena, scan->columns, merged->scan->columns);
    const Expr *filter = expr_and(arena, scan->leaf.filters);
    filter = filter ? expr_substitute(optimizer, filter, &renamed) : NULL;
    bool differs = merged->filters_differ || (merged->calls.count && !same_filter(filter, merged->filters.items[0]));
    bool is_broad = merged->is_broad && filter &&
                    estimate_selectivity(optimizer, scan->leaf.filters, scan->estimated_rows) >= LEAST_MERGED_SHARE;
    if (differs && !is_broad) {
        return false;
    }
    Membership membership = {.merged = merged, .first_call = merged->calls.count};
    node_map_put(&merging->members, aggregate, arena_copy(arena, &membership, sizeof(membership)));
    for (size_t at = 0; at < aggregate->aggregate.calls.count; at++) {
        list_push(arena, &merged->calls,
                  expr_substitute(optimizer, expr_unaliased(aggregate->aggregate.calls.items[at]), &renamed));
        list_push(arena, &merged->filters, filter);
    }
    merged->filters_differ = differs;
    merged->is_broad = is_broad;
    merging->has_merged |= ++merged->member_count > 1;
    return true;
}

static const Plan *under_projections(const Plan *plan) {
    return plan->kind == PLAN_PROJECT ? under_projections(plan_child(plan, 0)) : plan;
}

static const Plan *note_subqueries(const Plan *plan, void *context, Error *err);

static const Plan *note_subquery(const Plan *subquery, void *context, Error *err) {
    enum { MOST_TRIED = 16 };
    Merging *merging = context;
    const Plan *aggregate = under_projections(subquery);
    if (!can_merge(merging->optimizer, aggregate) || node_map_get(&merging->members, aggregate)) {
        return note_subqueries(subquery, context, err);
    }
    for (size_t tried = 1; tried <= MIN(merging->scans.count, MOST_TRIED); tried++) {
        if (add_member(merging, merging->scans.items[merging->scans.count - tried], aggregate)) {
            return subquery;
        }
    }
    MergedScan *merged = ARENA_NEW(merging->optimizer->arena, MergedScan);
    *merged = (MergedScan){.scan = plan_child(aggregate, 0), .is_broad = true};
    add_member(merging, merged, aggregate);
    list_push(merging->optimizer->arena, &merging->scans, merged);
    return subquery;
}

/* The copies of a shared plan are left alone, since only one of them runs. */
static const Plan *note_subqueries(const Plan *plan, void *context, Error *err) {
    Arena *arena = ((Merging *)context)->optimizer->arena;
    if (plan->kind == PLAN_SHARED) {
        return plan;
    }
    return plan_map_subqueries(arena, plan_map_children(arena, plan, note_subqueries, context, err), note_subquery,
                               context, err);
}

static const Plan *merged_aggregate(Optimizer *optimizer, const MergedScan *merged) {
    Arena *arena = optimizer->arena;
    ExprList calls = {0}, choices = {0};
    ColumnMap read = {.arena = arena};
    for (size_t at = 0; at < merged->calls.count; at++) {
        const Expr *filter = merged->filters.items[at];
        Expr call = *merged->calls.items[at];
        call.call.filter = merged->filters_differ ? filter : NULL;
        list_push(arena, &calls, expr_alias(arena, expr_make(arena, call), call.name));
        column_map_add_read(&read, calls.items[at]);
        if (filter && !expr_list_contains(choices, filter)) {
            list_push(arena, &choices, filter);
        }
    }
    Plan scan = *merged->scan;
    scan.output = expr_list_among(arena, scan.columns, &read);
    if (merged->filters_differ) {
        double rows = estimate_scan(optimizer, &scan);
        scan.leaf.filters = simplify_conditions(optimizer, EXPR_LIST(arena, expr_or(arena, choices)));
        scan.estimated_rows = fmax(rows * estimate_selectivity(optimizer, scan.leaf.filters, rows), 1);
    }
    Plan aggregate = *plan_aggregate(arena, plan_make(arena, scan), (ExprList){0}, calls);
    aggregate.estimated_rows = 1;
    return plan_make(arena, aggregate);
}

static const Plan *replace_members(const Plan *plan, void *context, Error *err) {
    Merging *merging = context;
    Arena *arena = merging->optimizer->arena;
    const Membership *member = node_map_get(&merging->members, plan);
    if (!member || member->merged->member_count == 1) {
        return plan_map_subqueries(arena, plan_map_children(arena, plan, replace_members, context, err),
                                   replace_members, context, err);
    }
    MergedScan *merged = member->merged;
    if (!merged->shared) {
        merged->shared = build_shared(arena, merged_aggregate(merging->optimizer, merged));
    }
    Plan reader = *merged->shared;
    reader.output = plan->output;
    reader.columns = (ExprList){0};
    for (size_t at = 0; at < merged->calls.count; at++) {
        const Expr *other = merged->shared->columns.items[at];
        bool is_own = at >= member->first_call && at - member->first_call < plan->output.count;
        list_push(arena, &reader.columns,
                  is_own ? plan->output.items[at - member->first_call]
                         : expr_new_column(arena, other->name, other->type, other->nullable));
    }
    return plan_make(arena, reader);
}

const Plan *rewrite_merge_subqueries(Optimizer *optimizer, const Plan *plan) {
    Merging merging = {.optimizer = optimizer, .members = {.arena = optimizer->arena}};
    note_subqueries(plan, &merging, NULL);
    return merging.has_merged ? replace_members(plan, &merging, NULL) : plan;
}
