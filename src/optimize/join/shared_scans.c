/* shared_scans.c: reads a table once where a join and one below it both want its rows for the same few keys.
 *
 * A subquery that is correlated with its own table has this shape:
 *
 *     join(scan t, join(aggregate(scan t), few))  =>  join(rows, join(aggregate(rows), few))
 *                                                     where rows = scan t SEMI JOIN few, computed once */
#include "optimize/cost/estimates.h"
#include "optimize/filter/scan_filters.h"

#include <math.h>

#define LEAST_TABLE_ROWS 1e5
/* The rows that are kept for both readers must be estimated at no more than this share of the table. */
#define MOST_KEPT_SHARE 0.05
/* The filters of other joins do not reach a shared scan. One that keeps less than this may spare most of the reading.
 */
#define LEAST_LOST_FILTER_SHARE 0.1

/* Of a plain equality of two columns, in a join to which a left row with no match means nothing. */
static bool is_filtering_key(const Plan *join, const Expr *key) {
    JoinType type = join->join.type;
    return (type == JOIN_INNER || type == JOIN_LEFT_SEMI || type == JOIN_RIGHT_OUTER || !join_gives_left(type)) &&
           !join->join.ranking && plan_node_is_deterministic(join) && expr_calls(key, "=") &&
           expr_child(key, 0)->kind == EXPR_COLUMN && expr_child(key, 1)->kind == EXPR_COLUMN;
}

/* Moves to the child that gives `column` unchanged, if dropping some of its values there only drops them here. */
static bool follow_column(const Plan **plan, const Expr **column) {
    const Plan *node = *plan;
    size_t side = 0;
    if (!plan_node_is_deterministic(node)) {
        return false;
    }
    if (node->kind == PLAN_PROJECT || node->kind == PLAN_AGGREGATE) {
        ExprList named = node->kind == PLAN_PROJECT ? node->project.items : node->aggregate.keys;
        size_t position = expr_find_column(named, (*column)->id);
        if (position == SIZE_MAX || expr_unaliased(named.items[position])->kind != EXPR_COLUMN) {
            return false;
        }
        *column = expr_unaliased(named.items[position]);
    } else if (node->kind == PLAN_JOIN && node->join.type == JOIN_INNER && !node->join.ranking) {
        side = expr_find_column(plan_child(node, 0)->output, (*column)->id) == SIZE_MAX;
    } else if (node->kind != PLAN_FILTER) {
        return false;
    }
    *plan = plan_child(node, side);
    return true;
}

typedef struct RepeatedScan {
    const Plan *scans[2]; /* the upper join's, and the lower one's */
    size_t position;      /* of the key, among the columns of each */
    const Plan *few;      /* the lower join's right side */
    const Expr *key;      /* the lower join's */
} RepeatedScan;

static bool find_lower_scan(const Plan *plan, const Expr *column, RepeatedScan *found) {
    double kept = 1;
    for (const Plan *above = plan; follow_column(&plan, &column); above = plan) {
        kept *= above->kind == PLAN_JOIN ? fmin(above->estimated_rows / plan->estimated_rows, 1) : 1;
    }
    found->scans[1] = plan;
    return plan->kind == PLAN_SCAN && kept >= LEAST_LOST_FILTER_SHARE && scans_read_same_rows(plan, found->scans[0]) &&
           expr_find_column(plan->columns, column->id) == found->position;
}

/* Looks for a join that takes the values of `column` from its right side, and reads the table on its left. */
static bool find_lower_join(const Plan *plan, const Expr *column, RepeatedScan *found) {
    do {
        for (size_t at = 0; plan->kind == PLAN_JOIN && at < plan->join.keys.count; at++) {
            const Expr *key = plan->join.keys.items[at];
            bool has_column = expr_child(key, 0)->id == column->id || expr_child(key, 1)->id == column->id;
            if (has_column && is_filtering_key(plan, key) &&
                find_lower_scan(plan_child(plan, 0), expr_child(key, 0), found)) {
                found->few = plan_child(plan, 1);
                found->key = key;
                return true;
            }
        }
    } while (follow_column(&plan, &column));
    return false;
}

/* Of the rows that both scans are to be given; INFINITY if they should not be shared. */
static double shared_rows(Optimizer *optimizer, const RepeatedScan *found) {
    const Plan *scan = found->scans[0];
    ColumnEstimate key = estimate_of(optimizer, scan->columns.items[found->position], scan->estimated_rows);
    double share = found->few->estimated_rows / key.distinct;
    bool pays = key.counted && key.table_rows >= LEAST_TABLE_ROWS && share <= MOST_KEPT_SHARE;
    return pays && !plan_is_large(found->few) && scan_filters_can_move(optimizer, scan) &&
                   scan_filters_can_move(optimizer, found->scans[1])
               ? fmax(key.table_rows * share, 1)
               : INFINITY;
}

/* The rows that either scan wants, in the columns of the first. Sets `is_read` for the columns that it gives. */
static const Plan *scan_for_both(Optimizer *optimizer, const RepeatedScan *found, bool *is_read) {
    Arena *arena = optimizer->arena;
    Plan both = *found->scans[0];
    ExprList choices = {0};
    for (size_t which = 0; which < 2; which++) {
        const Plan *scan = found->scans[which];
        const Expr *filter = expr_and(arena, scan->leaf.filters);
        ColumnMap read = column_map_of(arena, scan->output),
                  renamed = column_map_between(arena, scan->columns, both.columns);
        column_map_add_read(&read, filter);
        for (size_t at = 0; at < scan->columns.count; at++) {
            is_read[at] |= column_map_get(&read, scan->columns.items[at]->id) != NULL;
        }
        if (filter) {
            list_push(arena, &choices, expr_substitute(optimizer, filter, &renamed));
        }
    }
    both.leaf.filters =
        choices.count == 2 ? simplify_conditions(optimizer, EXPR_LIST(arena, expr_or(arena, choices))) : (ExprList){0};
    both.output = (ExprList){0};
    for (size_t at = 0; at < both.columns.count; at++) {
        if (is_read[at]) {
            list_push(arena, &both.output, both.columns.items[at]);
        }
    }
    return plan_make(arena, both);
}

/* A use of `shared` that takes the place of `scan`. */
static const Plan *reader_for(Arena *arena, const Plan *shared, const Plan *scan, const bool *is_read) {
    Plan reader = *plan_duplicate(arena, shared);
    reader.columns = (ExprList){0};
    for (size_t at = 0; at < scan->columns.count; at++) {
        if (is_read[at]) {
            list_push(arena, &reader.columns, scan->columns.items[at]);
        }
    }
    reader.output = scan->output;
    reader.leaf.filters = scan->leaf.filters;
    reader.estimated_rows = fmin(shared->estimated_rows, scan->estimated_rows);
    return plan_make(arena, reader);
}

typedef struct Replacements {
    Arena *arena;
    const Plan *from[3], *to[3];
} Replacements;

static const Plan *replace(const Plan *plan, void *context, Error *err) {
    const Replacements *replacements = context;
    for (size_t at = 0; at < COUNT_OF(replacements->from); at++) {
        if (plan == replacements->from[at]) {
            return replacements->to[at];
        }
    }
    return plan->kind == PLAN_SHARED ? plan : plan_map_children(replacements->arena, plan, replace, context, err);
}

static const Plan *share_scans(Optimizer *optimizer, const Plan *join, const RepeatedScan *found, double rows) {
    Arena *arena = optimizer->arena;
    bool *is_read = ARENA_ARRAY(arena, bool, found->scans[0]->columns.count);
    const Plan *scan = scan_for_both(optimizer, found, is_read), *few = build_shared(arena, found->few);
    Plan semi = *plan_join(arena, JOIN_LEFT_SEMI, scan, few, NULL);
    semi.join.keys =
        EXPR_LIST(arena, CALL(optimizer, "=", scan->columns.items[found->position], expr_child(found->key, 1)));
    semi.estimated_rows = rows;
    const Plan *shared = build_shared(arena, plan_make(arena, semi));
    Replacements replacements = {.arena = arena,
                                 .from = {found->scans[0], found->scans[1], found->few},
                                 .to = {reader_for(arena, shared, found->scans[0], is_read),
                                        reader_for(arena, shared, found->scans[1], is_read), few}};
    return replace(join, &replacements, NULL);
}

const Plan *rewrite_share_scans(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_share_scans);
    if (plan->kind != PLAN_JOIN || plan_child(plan, 0)->kind != PLAN_SCAN) {
        return plan;
    }
    for (size_t at = 0; at < plan->join.keys.count; at++) {
        const Expr *key = plan->join.keys.items[at];
        RepeatedScan found = {.scans = {plan_child(plan, 0)}};
        if (!is_filtering_key(plan, key)) {
            continue;
        }
        found.position = expr_find_column(found.scans[0]->columns, expr_child(key, 0)->id);
        double rows = find_lower_join(plan_child(plan, 1), expr_child(key, 1), &found) ? shared_rows(optimizer, &found)
                                                                                       : INFINITY;
        if (isfinite(rows)) {
            return share_scans(optimizer, plan, &found, rows);
        }
    }
    return plan;
}
