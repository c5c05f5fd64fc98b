/* recursion.c: tables of WITH RECURSIVE that read themselves. */
#include "analyze/expression/casts.h"
#include "analyze/expression/subqueries.h"
#include "analyze/relations.h"
#include "config/settings.h"

typedef struct Reference {
    Semantics semantics;
    Str name;
} Reference;

static bool reads_table(const Plan *plan, const Reference *reference);

static bool subquery_reads_table(const Expr *expr, void *reference) {
    return expr_subquery(expr) && reads_table(expr_subquery(expr), reference);
}

/* An inner WITH may give the name another meaning. */
static bool reads_table(const Plan *plan, const Reference *reference) {
    if (plan->kind == PLAN_RELATION) {
        return plan->relation.name.count == 1 &&
               semantics_same_name(reference->semantics, plan->relation.name.items[0], reference->name);
    }
    for (size_t at = 0; at < plan->children.count; at++) {
        const Plan *child = plan_child(plan, at);
        bool hides = plan->kind == PLAN_WITH && at + 1 < plan->children.count &&
                     semantics_same_name(reference->semantics, child->alias.name, reference->name);
        if (!(hides && child->alias.is_recursive) && reads_table(child, reference)) {
            return true;
        }
        if (hides) {
            return false;
        }
    }
    return plan_any_expression(plan, subquery_reads_table, (void *)reference);
}

bool cte_is_recursive(const Analyzer *analyzer, const Plan *cte) {
    return cte->alias.is_recursive &&
           reads_table(cte, &(Reference){.semantics = analyzer->semantics, .name = cte->alias.name});
}

static bool is_previous_level(const Plan *plan, void *id) {
    return plan->kind == PLAN_PREVIOUS_LEVEL && plan->previous_level.recursion_id == *(const uint64_t *)id;
}

/* A level must give more rows when the one before has more. */
static bool misplaces_previous_level(const Plan *plan, void *id) {
    if (plan->kind == PLAN_AGGREGATE) {
        return plan->aggregate.calls.count && plan_any(plan, is_previous_level, id);
    }
    if (plan->kind == PLAN_WINDOW || plan->kind == PLAN_SORT) {
        return plan_any(plan, is_previous_level, id);
    }
    if (plan->kind == PLAN_RANKED_JOIN) {
        return plan_any(plan_child(plan, 1), is_previous_level, id);
    }
    if (plan->kind != PLAN_JOIN) {
        return false;
    }
    return (join_pads_left(plan->join.type) && plan_any(plan_child(plan, 0), is_previous_level, id)) ||
           ((join_pads_right(plan->join.type) || !join_gives_right(plan->join.type)) &&
            plan_any(plan_child(plan, 1), is_previous_level, id));
}

/* The first parts of a union, which do not read the table, or the others; under the WITH that was around it. */
static const Plan *half_of(Arena *arena, const Plan *body, size_t anchors, bool first) {
    if (body->kind == PLAN_WITH) {
        Plan with = *body;
        with.children = plan_list(arena, body->children.items, body->children.count);
        size_t last = with.children.count - 1;
        with.children.items[last] = half_of(arena, plan_child(body, last), anchors, first);
        return plan_make(arena, with);
    }
    Plan half = *body;
    half.children = first
                        ? (PlanList){.items = body->children.items, .count = anchors}
                        : (PlanList){.items = body->children.items + anchors, .count = body->children.count - anchors};
    return half.children.count == 1 ? half.children.items[0] : plan_make(arena, half);
}

static bool check_shape(const Analyzer *analyzer, const Plan *cte, size_t *anchors) {
    const Plan *body = plan_child(cte, 0);
    const Plan *parts = body;
    while (parts->kind == PLAN_WITH) {
        parts = plan_child(parts, parts->children.count - 1);
    }
    *anchors = parts->children.count - 1;
    if (parts->kind != PLAN_UNION ||
        reads_table(half_of(analyzer->arena, body, *anchors, true),
                    &(Reference){.semantics = analyzer->semantics, .name = cte->alias.name})) {
        return error_set(analyzer->err, ERR_INVALID_RECURSIVE_CTE, param_id("name", cte->alias.name));
    }
    return !parts->set_operation.is_distinct || error_set(analyzer->err, ERR_UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE);
}

static ExprList nullable_copies(Arena *arena, ExprList columns) {
    ExprList copies = {0};
    for (size_t at = 0; at < columns.count; at++) {
        const Expr *column = columns.items[at];
        list_push(arena, &copies, expr_new_column(arena, column->name, type_as_nullable(arena, column->type), true));
    }
    return copies;
}

/* Every level has the types of the first. */
static const Plan *fit_step(const Analyzer *analyzer, const Plan *step, ExprList columns) {
    if (step->output.count != columns.count) {
        error_set(analyzer->err, ERR_NUM_COLUMNS_MISMATCH, param_text("operator", "UNION ALL"),
                  param_int("firstNumColumns", (int64_t)columns.count), param_ordinal("invalidOrdinalNum", 1),
                  param_int("invalidNumColumns", (int64_t)step->output.count));
        return NULL;
    }
    for (size_t at = 0; at < columns.count; at++) {
        const Type *pair[] = {columns.items[at]->type, step->output.items[at]->type};
        const Type *common = coerce_comparison_type(analyzer, (TypeList){.items = pair, .count = 2});
        if (!common || !type_equal(common, pair[0])) {
            error_set(analyzer->err, ERR_RECURSION_CHANGES_TYPE, param_type("left", pair[0]),
                      param_type("right", pair[1]));
            return NULL;
        }
    }
    return coerce_columns(analyzer, step, expr_list_types(analyzer->arena, columns));
}

static int64_t level_limit(const Analyzer *analyzer, const Plan *cte) {
    int64_t limit = settings_integer(analyzer->analysis->settings, "spark.sql.cteRecursionLevelLimit");
    return cte->alias.max_levels ? cte->alias.max_levels : limit;
}

const Plan *resolve_recursion(const Analyzer *analyzer, const Plan *cte) {
    Arena *arena = analyzer->arena;
    size_t anchors = 0;
    if (!check_shape(analyzer, cte, &anchors)) {
        return NULL;
    }
    Plan named_anchor = *cte;
    named_anchor.children = PLAN_LIST(arena, half_of(arena, plan_child(cte, 0), anchors, true));
    const Plan *anchor = resolve_query(analyzer, &named_anchor);
    if (!anchor) {
        return NULL;
    }
    uint64_t id = column_id_new();
    ExprList columns = nullable_copies(arena, anchor->output);
    Analyzer inner = analyzer_with_cte(
        analyzer, cte->alias.name,
        plan_make(arena, (Plan){.kind = PLAN_PREVIOUS_LEVEL, .output = columns, .previous_level.recursion_id = id}));
    const Plan *step = resolve_query(&inner, half_of(arena, plan_child(cte, 0), anchors, false));
    if (step && plan_any(step, misplaces_previous_level, &id)) {
        error_set(analyzer->err, ERR_RECURSIVE_REFERENCE_PLACE);
        return NULL;
    }
    if (step && (subquery_outer_columns(arena, anchor).count || subquery_outer_columns(arena, step).count)) {
        error_unsupported(analyzer->err, "a recursive table that reads the columns of an enclosing query");
        return NULL;
    }
    step = step ? fit_step(analyzer, step, columns) : NULL;
    return step ? plan_make(arena, (Plan){.kind = PLAN_RECURSION,
                                          .children = PLAN_LIST(arena, anchor, step),
                                          .output = nullable_copies(arena, columns),
                                          .recursion.max_levels = level_limit(analyzer, cte),
                                          .recursion.id = id})
                : NULL;
}
