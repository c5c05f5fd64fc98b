/* key_candidates.c: marking the columns that descend from partition columns, from the scans up. */
#include "incremental/plan/key_candidates.h"

#include "incremental/plan/equalities.h"
#include "plan/column_map.h"

static bool is_marked(const ColumnMap *marked, const Expr *expr) {
    return expr_reads_any(expr, marked) && expr_reads_only(expr, marked);
}

static void mark_defined(ColumnMap *marked, ExprList named) {
    for (size_t at = 0; at < named.count; at++) {
        if (named.items[at]->kind == EXPR_ALIAS && is_marked(marked, named.items[at])) {
            column_map_put(marked, named.items[at]->id, named.items[at]);
        }
    }
}

static void mark_by_position(ColumnMap *marked, ExprList columns, ExprList values) {
    for (size_t at = 0; at < MIN(columns.count, values.count); at++) {
        if (is_marked(marked, values.items[at])) {
            column_map_put(marked, columns.items[at]->id, columns.items[at]);
        }
    }
}

static void mark_equal(ColumnMap *marked, const Expr *condition) {
    Equalities equalities = {0};
    equalities_add_condition(marked->arena, &equalities, condition);
    for (size_t at = 0; at < 2 * equalities.count; at++) {
        const Expr *const *sides = equalities.items[at / 2].sides, *column = sides[at % 2];
        if (column->kind == EXPR_COLUMN && is_marked(marked, sides[1 - at % 2])) {
            column_map_put(marked, column->id, column);
        }
    }
}

static void mark(ColumnMap *marked, const Plan *plan) {
    for (size_t at = 0; at < plan->children.count; at++) {
        mark(marked, plan_child(plan, at));
    }
    switch (plan->kind) {
    case PLAN_SCAN: column_map_add(marked, plan_scan_partition_columns(plan)); break;
    case PLAN_PROJECT: mark_defined(marked, plan->project.items); break;
    case PLAN_AGGREGATE: mark_defined(marked, plan->aggregate.keys); break;
    case PLAN_EXPAND: mark_by_position(marked, plan->columns, plan->expand.cells); break;
    case PLAN_VIEW:
    case PLAN_REFERENCE:
    case PLAN_UNION:
    case PLAN_INTERSECT:
    case PLAN_EXCEPT:
        for (size_t at = 0; at < plan->children.count; at++) {
            mark_by_position(marked, plan->output, plan_child(plan, at)->output);
        }
        break;
    default: mark_equal(marked, plan_condition(plan));
    }
}

ExprList key_candidates(Arena *arena, const Plan *plan, ExprList columns) {
    ColumnMap marked = {.arena = arena_child(arena)};
    mark(&marked, plan);
    ExprList candidates = {0};
    for (size_t at = 0; at < columns.count; at++) {
        if (column_map_get(&marked, columns.items[at]->id)) {
            list_push(arena, &candidates, columns.items[at]);
        }
    }
    arena_free(marked.arena);
    return candidates;
}
