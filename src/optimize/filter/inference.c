/* inference.c: NULL rejection, and conditions implied by others. */
#include "optimize/filter/inference.h"

/* These keep the work in proportion to the plan, however long its chains of joins or conditions. */
enum { MAX_FACT_DEPTH = 16, MAX_FACTS = 256 };

static bool becomes_null(const Expr *expr, const ColumnMap *columns) {
    switch (expr->kind) {
    case EXPR_COLUMN: return column_map_get(columns, expr->id);
    case EXPR_CAST:
    case EXPR_GET_FIELD:
    case EXPR_IN: return expr->children.count > (expr->kind == EXPR_IN) && becomes_null(expr_child(expr, 0), columns);
    case EXPR_CALL:
        for (size_t at = 0; !(expr_function(expr)->flags & FUNCTION_SEES_NULLS) && at < expr->children.count; at++) {
            if (becomes_null(expr_child(expr, at), columns)) {
                return true;
            }
        }
        return false;
    default: return false;
    }
}

static bool rejects_nulls(const Expr *condition, const ColumnMap *columns) {
    if (condition->kind == EXPR_AND) {
        return infer_rejects_nulls(condition->children, columns);
    }
    if (condition->kind != EXPR_OR) {
        return becomes_null(expr_calls(condition, "isnotnull") ? expr_child(condition, 0) : condition, columns);
    }
    for (size_t at = 0; at < condition->children.count; at++) {
        if (!rejects_nulls(expr_child(condition, at), columns)) {
            return false;
        }
    }
    return true;
}

bool infer_rejects_nulls(ExprList conditions, const ColumnMap *columns) {
    for (size_t at = 0; at < conditions.count; at++) {
        if (rejects_nulls(conditions.items[at], columns)) {
            return true;
        }
    }
    return false;
}

static bool equates_columns(const Expr *expr) {
    return expr_calls(expr, "=") && expr_child(expr, 0)->kind == EXPR_COLUMN &&
           expr_child(expr, 1)->kind == EXPR_COLUMN && type_equal(expr_child(expr, 0)->type, expr_child(expr, 1)->type);
}

static bool compares_with_literals(const Expr *expr) {
    bool compares = expr->kind == EXPR_IN || expr_calls(expr, "=") || expr_calls(expr, "<") || expr_calls(expr, "<=") ||
                    expr_calls(expr, ">") || expr_calls(expr, ">=");
    for (size_t at = 0; compares && at < expr->children.count; at++) {
        compares = expr_child(expr, at)->kind == (at ? EXPR_LITERAL : EXPR_COLUMN);
    }
    return compares;
}

/* Which conditions, besides equalities of columns, are worth knowing of. */
typedef bool FactTest(const Expr *condition);

static void add_facts(Optimizer *optimizer, ExprList conditions, FactTest *is_fact, ExprList *facts) {
    for (size_t at = 0; at < conditions.count && facts->count < MAX_FACTS; at++) {
        if (equates_columns(conditions.items[at]) || is_fact(conditions.items[at])) {
            list_push(optimizer->arena, facts, conditions.items[at]);
        }
    }
}

/* A renamed column is treated as equal to its source. Both are NULL together, and no inferred comparison passes one. */
static void add_renamings(Optimizer *optimizer, ExprList named, ExprList *facts) {
    for (size_t at = 0; facts->count && at < named.count && facts->count < MAX_FACTS; at++) {
        const Expr *alias = named.items[at];
        if (alias->kind != EXPR_ALIAS || expr_child(alias, 0)->kind != EXPR_COLUMN) {
            continue;
        }
        ColumnMap source = column_map_of(optimizer->arena, alias->children);
        if (expr_reads_any(expr_and(optimizer->arena, *facts), &source)) {
            list_push(optimizer->arena, facts,
                      CALL(optimizer, "=", expr_child(alias, 0), expr_column_of(optimizer->arena, alias)));
        }
    }
}

static void gather_facts(Optimizer *optimizer, const Plan *plan, int depth, FactTest *is_fact, ExprList *facts) {
    bool is_join = plan_is_any_join(plan), is_inner = is_join && plan->join.type == JOIN_INNER;
    bool keeps_first = plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT || plan->kind == PLAN_SORT ||
                       plan->kind == PLAN_WINDOW || (plan->kind == PLAN_AGGREGATE && plan->aggregate.keys.count) ||
                       (is_join && join_gives_left(plan->join.type) && !join_pads_left(plan->join.type));
    if (depth < MAX_FACT_DEPTH && keeps_first) {
        gather_facts(optimizer, plan_child(plan, 0), depth + 1, is_fact, facts);
    }
    if (depth < MAX_FACT_DEPTH && is_inner) {
        gather_facts(optimizer, plan_child(plan, 1), depth + 1, is_fact, facts);
    }
    if (is_inner || plan->kind == PLAN_FILTER) {
        add_facts(optimizer, expr_conjuncts(optimizer->arena, plan_condition(plan)), is_fact, facts);
    } else if (plan->kind == PLAN_PROJECT || plan->kind == PLAN_AGGREGATE) {
        add_renamings(optimizer, plan->kind == PLAN_PROJECT ? plan->project.items : plan->aggregate.keys, facts);
    }
}

void infer_facts(Optimizer *optimizer, const Plan *plan, ExprList *facts) {
    ExprList found = {0};
    gather_facts(optimizer, plan, 0, compares_with_literals, &found);
    list_append(optimizer->arena, facts, found);
}

static ExprList equal_columns(Arena *arena, ExprList facts, const Expr *column) {
    ExprList equal = EXPR_LIST(arena, column);
    for (size_t known = 0; known < equal.count; known++) {
        for (size_t at = 0; at < facts.count; at++) {
            if (equates_columns(facts.items[at]) &&
                expr_find_column(facts.items[at]->children, equal.items[known]->id) != SIZE_MAX) {
                expr_collect_columns(arena, facts.items[at], &equal);
            }
        }
    }
    return equal;
}

/* NULL if the condition says nothing of the side alone. */
static const Expr *part_on_side(Arena *arena, const Expr *condition, const ColumnMap *side) {
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR) {
        bool usable = expr_reads_only(condition, side) && expr_is_deterministic(condition) && !expr_may_fail(condition);
        return usable ? condition : NULL;
    }
    ExprList parts = {0};
    for (size_t at = 0; at < condition->children.count; at++) {
        const Expr *part = part_on_side(arena, expr_child(condition, at), side);
        if (part) {
            list_push(arena, &parts, part);
        } else if (condition->kind == EXPR_OR) {
            return NULL;
        }
    }
    return condition->kind == EXPR_OR ? expr_or(arena, parts) : expr_and(arena, parts);
}

/* Adds what a fact about one `column` says of the side's columns that equal it. */
static void share_fact(Optimizer *optimizer, ExprList facts, const Expr *fact, const Expr *column,
                       const ColumnMap *side, ExprList *inferred) {
    Arena *arena = optimizer->arena;
    ExprList equal = expr_list_among(arena, equal_columns(arena, facts, column), side);
    for (size_t at = 0; at < equal.count; at++) {
        ColumnMap swap = column_map_between(arena, (ExprList){.items = &column, .count = 1},
                                            (ExprList){.items = equal.items + at, .count = 1});
        const Expr *shared = expr_substitute(optimizer, fact, &swap);
        if (!expr_list_contains(facts, shared) && !expr_list_contains(*inferred, shared)) {
            list_push(arena, inferred, expr_as_inferred(arena, shared));
        }
    }
}

ExprList infer_for_side(Optimizer *optimizer, ExprList facts, const ColumnMap *side) {
    Arena *arena = optimizer->arena;
    facts.count = MIN(facts.count, MAX_FACTS);
    ExprList inferred = {0};
    for (size_t at = 0; at < facts.count; at++) {
        const Expr *fact = facts.items[at];
        const Expr *part =
            fact->kind == EXPR_OR && !expr_reads_only(fact, side) ? part_on_side(arena, fact, side) : NULL;
        if (part) {
            list_push(arena, &inferred, part);
        }
        if (compares_with_literals(fact)) {
            share_fact(optimizer, facts, fact, expr_child(fact, 0), side, &inferred);
        }
    }
    return inferred;
}

ExprList infer_not_null(Optimizer *optimizer, ExprList conditions, const ColumnMap *columns) {
    Arena *arena = optimizer->arena;
    ExprList read = {0}, inferred = {0};
    conditions.count = MIN(conditions.count, MAX_FACTS);
    for (size_t at = 0; at < conditions.count; at++) {
        expr_collect_columns(arena, conditions.items[at], &read);
    }
    read = expr_list_among(arena, read, columns);
    for (size_t at = 0; at < read.count; at++) {
        ColumnMap column = column_map_of(arena, (ExprList){.items = read.items + at, .count = 1});
        if (read.items[at]->nullable && infer_rejects_nulls(conditions, &column)) {
            list_push(arena, &inferred, expr_as_inferred(arena, CALL(optimizer, "isnotnull", read.items[at])));
        }
    }
    return inferred;
}

bool infer_is_added_not_null(const Expr *condition) {
    return is_inferred(condition) && expr_calls(condition, "isnotnull");
}

static bool is_safe_to_repeat(const Expr *condition) {
    return expr_is_deterministic(condition) && !expr_may_fail(condition) &&
           !expr_contains_kind(condition, EXPR_SUBQUERY);
}

/* Equal floating-point numbers can differ, as 0.0 and -0.0 do, and so can values that hold them. */
static bool equal_values_are_the_same(const Type *type) { return !type_is_floating(type) && !type_is_nested(type); }

ExprList infer_guards(Optimizer *optimizer, ExprList facts, const ColumnMap *side, const Plan *other) {
    Arena *arena = optimizer->arena;
    ExprList inferred = {0}, more = {0};
    gather_facts(optimizer, other, 0, is_safe_to_repeat, &more);
    facts.count = MIN(facts.count, MAX_FACTS);
    list_append(arena, &more, facts);
    for (size_t at = 0; at < more.count; at++) {
        ExprList read = {0};
        expr_collect_columns(arena, more.items[at], &read);
        if (read.count == 1 && equal_values_are_the_same(read.items[0]->type) && is_safe_to_repeat(more.items[at])) {
            share_fact(optimizer, more, more.items[at], read.items[0], side, &inferred);
        }
    }
    return inferred;
}
