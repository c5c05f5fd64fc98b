/* conditions.c: rewrites that keep the pairs for which a condition is true. */
#include "plan/search/conditions.h"

enum { MAX_IN_ITEMS = 8, MAX_CASE_BRANCHES = 6 };

typedef struct Normalizer {
    Arena *arena;
    const ColumnMap *sides;
} Normalizer;

static const Expr *normalize(const Normalizer *normalizer, const Expr *condition, bool negated);

static const Expr *normalize_junction(const Normalizer *normalizer, const Expr *junction, bool negated) {
    ExprKind kind = (junction->kind == EXPR_AND) != negated ? EXPR_AND : EXPR_OR;
    ExprList operands = {0};
    for (size_t at = 0; at < junction->children.count; at++) {
        const Expr *operand = normalize(normalizer, expr_child(junction, at), negated);
        list_append(normalizer->arena, &operands,
                    operand->kind == kind ? operand->children : EXPR_LIST(normalizer->arena, operand));
    }
    return kind == EXPR_AND ? expr_and(normalizer->arena, operands) : expr_or(normalizer->arena, operands);
}

/* NULL if it has no such form. */
static const Expr *as_disjunction(Arena *arena, const Expr *condition) {
    ExprList branches = {0};
    if (condition->kind == EXPR_IN && condition->children.count <= MAX_IN_ITEMS + 1) {
        for (size_t at = 1; at < condition->children.count; at++) {
            list_push(arena, &branches, SEARCH_CALL(arena, "=", expr_child(condition, 0), expr_child(condition, at)));
        }
    }
    if (expr_calls(condition, "isnull") && expr_calls(expr_child(condition, 0), "=")) {
        for (size_t at = 0; at < 2; at++) {
            list_push(arena, &branches, SEARCH_CALL(arena, "isnull", expr_child(expr_child(condition, 0), at)));
        }
    }
    return expr_or(arena, branches);
}

static bool is_never_true(const Expr *condition) {
    return expr_value(condition) && (expr_is_null(condition) || !vector_integer_at(expr_value(condition), 0));
}

/* A branch is taken where its WHEN is true and no earlier one is. NULL if no branch can be true. */
static const Expr *case_as_disjunction(Arena *arena, const Expr *choice) {
    ExprList branches = {0}, not_earlier = {0};
    for (size_t at = 0; at < choice->children.count; at += 2) {
        bool is_else = at + 1 == choice->children.count;
        const Expr *result = expr_child(choice, is_else ? at : at + 1);
        ExprList taken = not_earlier;
        if (!is_else) {
            const Expr *is_true = SEARCH_CALL(arena, "<=>", expr_child(choice, at), expr_boolean(arena, true));
            list_push(arena, &taken, expr_child(choice, at));
            list_push(arena, &not_earlier, SEARCH_CALL(arena, "not", is_true));
        }
        if (!is_never_true(result)) {
            list_push(arena, &taken, result);
            list_push(arena, &branches, expr_and(arena, taken));
        }
    }
    return expr_or(arena, branches);
}

/* A simpler condition that is true just where this one is, or NULL. */
static const Expr *without_choice(Arena *arena, const Expr *condition) {
    if (condition->kind == EXPR_COALESCE && condition->children.count == 2 && is_never_true(expr_child(condition, 1))) {
        return expr_child(condition, 0);
    }
    bool is_short_case = condition->kind == EXPR_CASE && condition->children.count <= 2 * MAX_CASE_BRANCHES;
    return is_short_case ? case_as_disjunction(arena, condition) : NULL;
}

static const Expr *normalize(const Normalizer *normalizer, const Expr *condition, bool negated) {
    Arena *arena = normalizer->arena;
    Inequality order;
    if (search_sides_read(normalizer->sides, condition) != READS_BOTH) {
        return negated ? SEARCH_CALL(arena, "not", condition) : condition;
    }
    if (expr_calls(condition, "not")) {
        return normalize(normalizer, expr_child(condition, 0), !negated);
    }
    if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) {
        return normalize_junction(normalizer, condition, negated);
    }
    const Expr *simpler = negated ? NULL : without_choice(arena, condition);
    if (simpler) {
        return normalize(normalizer, simpler, false);
    }
    if (!negated) {
        const Expr *disjunction = as_disjunction(arena, condition);
        return disjunction ? disjunction : condition;
    }
    if (search_as_inequality(condition, &order)) {
        return SEARCH_CALL(arena, order.is_strict ? ">=" : ">", order.lower, order.higher);
    }
    return SEARCH_CALL(arena, "not", condition);
}

const Expr *condition_normalize(Arena *arena, const ColumnMap sides[2], const Expr *condition) {
    return normalize(&(Normalizer){.arena = arena, .sides = sides}, condition, false);
}

bool condition_may_fail_for_a_pair(const ColumnMap sides[2], const Expr *condition) {
    if (condition->kind == EXPR_LAMBDA) {
        return expr_may_fail(condition);
    }
    if (search_sides_read(sides, condition) != READS_BOTH) {
        return false;
    }
    bool may_fail = expr_node_may_fail(condition);
    for (size_t at = 0; at < condition->children.count; at++) {
        may_fail = may_fail || condition_may_fail_for_a_pair(sides, expr_child(condition, at));
    }
    return may_fail;
}
