/* estimates.c: the table of column estimates, and the rows of each kind of node. */
#include "optimize/cost/estimates.h"

#include "optimize/shared_parts.h"

#include <math.h>

/* An entry of the map. The map holds expressions, so an entry begins with one. */
typedef struct Described {
    Expr column;
    ColumnEstimate estimate;
} Described;

enum { GUESSED_ELEMENTS = 4 };
#define HAVING_SHARE 0.1

Estimates *estimates_new(Arena *arena) {
    Estimates *estimates = ARENA_NEW(arena, Estimates);
    estimates->columns.arena = arena;
    estimates->sampled_files.arena = arena;
    return estimates;
}

void estimate_record(Optimizer *optimizer, const Expr *column, ColumnEstimate estimate) {
    Described *described = ARENA_NEW(optimizer->arena, Described);
    described->estimate = estimate;
    column_map_put(&optimizer->estimates->columns, column->id, &described->column);
}

bool estimate_number(const Vector *value, size_t row, double *number) {
    if (!value || !vector_is_valid(value, row) || value->type->storage > STORAGE_DOUBLE) {
        return false;
    }
    *number = type_is_floating(value->type) ? vector_double_at(value, row) : (double)vector_integer_at(value, row);
    return isfinite(*number);
}

ColumnEstimate estimate_of(const Optimizer *optimizer, const Expr *expr, double rows) {
    if (expr->kind == EXPR_COLUMN) {
        const Described *described = (const Described *)column_map_get(&optimizer->estimates->columns, expr->id);
        return described ? described->estimate : (ColumnEstimate){.distinct = MAX(rows, 1), .table_rows = MAX(rows, 1)};
    }
    ColumnEstimate estimate = {.distinct = 1, .table_rows = 1, .counted = true};
    for (size_t at = 0; at < expr->children.count; at++) {
        ColumnEstimate part = estimate_of(optimizer, expr_child(expr, at), rows);
        if (expr->kind == EXPR_ALIAS ||
            (expr->kind == EXPR_CAST && type_is_integral(expr->type) && type_is_integral(expr_child(expr, 0)->type))) {
            return part;
        }
        estimate.table_rows = MAX(estimate.table_rows, part.table_rows);
        estimate.distinct = MIN(estimate.distinct * part.distinct, estimate.table_rows);
        estimate.counted = false;
    }
    ValueBounds bounds =
        type_is_integral(expr->type) && expr_calls(expr, "%") ? estimate_bounds(optimizer, expr) : (ValueBounds){0};
    if (bounds.is_known && bounds.high - bounds.low < estimate.distinct) {
        estimate.distinct = fmax(bounds.high - bounds.low, 1);
        estimate.counted = true;
    }
    if (expr->kind == EXPR_AGGREGATE || expr->kind == EXPR_WINDOW || !expr_is_deterministic(expr)) {
        return (ColumnEstimate){.distinct = MAX(rows, 1), .table_rows = MAX(rows, 1)};
    }
    return estimate;
}

/* Whether it looks like the key of a table that the other column's refers to. */
static bool is_key_for(ColumnEstimate key, ColumnEstimate other) {
    bool is_dense = key.has_range && key.distinct >= key.high - key.low;
    return key.counted && (is_dense || key.distinct >= key.table_rows) && key.table_rows < other.table_rows;
}

/* One side is taken to hold the other's values, as a key and a foreign key do. A side whose range is much the wider,
 * such as a calendar, is taken to be filtered to within the other's first. */
double estimate_join_domain(ColumnEstimate a, double a_rows, ColumnEstimate b, double b_rows) {
    double domain = MIN(a.distinct, b.distinct);
    if (a.has_range && b.has_range && a.high - a.low > 2 * (b.high - b.low)) {
        domain = MAX(domain, MIN(a.distinct, a_rows));
    } else if (a.has_range && b.has_range && b.high - b.low > 2 * (a.high - a.low)) {
        domain = MAX(domain, MIN(b.distinct, b_rows));
    } else if (is_key_for(a, b) || is_key_for(b, a)) {
        domain = is_key_for(a, b) ? a.distinct : b.distinct;
    }
    return MAX(domain, 1);
}

static void describe_aliases(Optimizer *optimizer, ExprList named, double rows) {
    for (size_t at = 0; at < named.count; at++) {
        if (named.items[at]->kind == EXPR_ALIAS) {
            ColumnEstimate estimate = estimate_of(optimizer, named.items[at], rows);
            estimate.computed_bounds = estimate_bounds(optimizer, named.items[at]);
            estimate_record(optimizer, named.items[at], estimate);
        }
    }
}

static double estimate_window(Optimizer *optimizer, const Plan *plan, double input) {
    if (!plan->window.rank_limit) {
        return input;
    }
    ExprList keys = {.items = plan->window.keys.items, .count = plan_partition_key_count(plan)};
    return fmin(input, estimate_groups(optimizer, plan_child(plan, 0), keys) * (double)plan->window.rank_limit);
}

static double estimate_union(Optimizer *optimizer, const Plan *plan) {
    double rows = 0;
    for (size_t branch = 0; branch < plan->children.count; branch++) {
        rows += plan_child(plan, branch)->estimated_rows;
    }
    for (size_t at = 0; at < plan->output.count; at++) {
        ColumnEstimate all = {.counted = true, .has_range = true, .low = INFINITY, .high = -INFINITY};
        for (size_t branch = 0; branch < plan->children.count; branch++) {
            const Plan *child = plan_child(plan, branch);
            ColumnEstimate one = estimate_of(optimizer, child->output.items[at], child->estimated_rows);
            all = (ColumnEstimate){.distinct = MAX(all.distinct, one.distinct),
                                   .table_rows = all.table_rows + one.table_rows,
                                   .counted = all.counted && one.counted,
                                   .has_range = all.has_range && one.has_range,
                                   .low = MIN(all.low, one.low),
                                   .high = MAX(all.high, one.high)};
        }
        estimate_record(optimizer, plan->output.items[at], all);
    }
    return rows;
}

/* Returns `rows`. */
static double describe_like(Optimizer *optimizer, ExprList columns, ExprList models, double rows) {
    for (size_t at = 0; at < columns.count; at++) {
        estimate_record(optimizer, columns.items[at], estimate_of(optimizer, models.items[at], rows));
    }
    return rows;
}

static double estimate_unfiltered(Optimizer *optimizer, const Plan *leaf) {
    if (leaf->kind == PLAN_SCAN) {
        return estimate_scan(optimizer, leaf);
    }
    if (leaf->kind == PLAN_STORED) {
        return estimate_stored(optimizer, leaf);
    }
    const SharedPart *part = shared_part_of(optimizer, leaf);
    if (part) {
        return describe_like(optimizer, leaf->columns, part->columns, part->plan->estimated_rows);
    }
    return describe_like(optimizer, leaf->columns, plan_child(leaf, 0)->output, plan_child(leaf, 0)->estimated_rows);
}

static double estimate_leaf(Optimizer *optimizer, const Plan *leaf) {
    double rows = estimate_unfiltered(optimizer, leaf);
    ExprList filters = {0};
    for (size_t at = 0; at < leaf->leaf.filters.count; at++) {
        if (leaf->kind != PLAN_SCAN ||
            !scan_condition_decides_partitions(optimizer, leaf, leaf->leaf.filters.items[at])) {
            list_push(optimizer->arena, &filters, leaf->leaf.filters.items[at]);
        }
    }
    return rows * estimate_selectivity(optimizer, filters, rows);
}

static double estimate_range(Optimizer *optimizer, const Plan *plan) {
    double start = (double)plan->range.start, end = (double)plan->range.end;
    double rows = MAX(ceil((end - start) / (double)plan->range.step), 0);
    estimate_record(optimizer, plan->output.items[0],
                    (ColumnEstimate){.distinct = MAX(rows, 1),
                                     .table_rows = MAX(rows, 1),
                                     .counted = true,
                                     .has_range = true,
                                     .low = MIN(start, end),
                                     .high = MAX(start, end)});
    return rows;
}

/* A HAVING that compares a total with something mostly looks for the few groups that stand out. */
static double estimate_filter(Optimizer *optimizer, const Plan *plan, double input) {
    double share = estimate_selectivity(optimizer, expr_conjuncts(optimizer->arena, plan->filter.condition), input);
    const Plan *source = plan_child(plan, 0);
    while (source->kind == PLAN_PROJECT) {
        source = plan_child(source, 0);
    }
    return input * (source->kind == PLAN_AGGREGATE && share < 0.5 ? fmin(share, HAVING_SHARE) : share);
}

static double estimate_rows(Optimizer *optimizer, const Plan *plan) {
    double input = plan->children.count ? plan_child(plan, 0)->estimated_rows : 0;
    switch (plan->kind) {
    case PLAN_LOCAL: return (double)plan->local.row_count;
    case PLAN_VALUES: return (double)plan->values.row_count;
    case PLAN_RANGE: return estimate_range(optimizer, plan);
    case PLAN_UNION: return estimate_union(optimizer, plan);
    case PLAN_FILTER: return estimate_filter(optimizer, plan, input);
    case PLAN_AGGREGATE:
        describe_aliases(optimizer, plan->aggregate.keys, input);
        return estimate_groups(optimizer, plan_child(plan, 0), plan->aggregate.keys);
    case PLAN_WINDOW: return estimate_window(optimizer, plan, input);
    case PLAN_LIMIT: return plan->limit.count < 0 ? input : MIN(input, (double)plan->limit.count);
    case PLAN_GENERATE: return input * GUESSED_ELEMENTS;
    case PLAN_EXPAND: return input * (double)plan->expand.copies;
    default: return plan_is_leaf_with_filters(plan) ? estimate_leaf(optimizer, plan) : input;
    }
}

const Plan *estimate_node(Optimizer *optimizer, const Plan *plan) {
    Plan node = *plan;
    node.estimated_rows = fmax(estimate_rows(optimizer, plan), 1);
    describe_aliases(optimizer, plan_items(plan), node.estimated_rows);
    return plan_make(optimizer->arena, node);
}
