/* equalities.c: collecting equalities, and searching through chains of them. */
#include "incremental/plan/equalities.h"

#include "incremental/plan/restating.h"

/* The function that undoes a step of a date or an integer, or NULL. */
static const char *inverse_of(const Expr *step) {
    static const char *const pairs[] = {"+", "-", "date_add", "date_sub"};
    bool is_exact = step->type->id == TYPE_DATE || type_is_integral(step->type);
    for (size_t at = 0; is_exact && step->children.count == 2 && at < COUNT_OF(pairs); at++) {
        if (expr_calls(step, pairs[at])) {
            return pairs[at ^ 1];
        }
    }
    return NULL;
}

static bool is_known_amount(const Expr *amount) {
    bool is_widened = amount->kind == EXPR_CAST && type_is_integral(amount->type);
    const Expr *literal = is_widened ? expr_child(amount, 0) : amount;
    return literal->kind == EXPR_LITERAL && !expr_is_null(literal) && type_is_integral(literal->type) &&
           !amount->nullable;
}

/* From b.day = a.day - 1 it follows that a.day = b.day + 1. */
static void add_inverse(Arena *arena, Equalities *equalities, const Expr *step, const Expr *other) {
    const char *inverse = inverse_of(step);
    if (!inverse || !is_known_amount(expr_child(step, 1)) || !type_equal(expr_child(step, 0)->type, step->type)) {
        return;
    }
    Error ignored;
    ExprList arguments = EXPR_LIST(arena, other, expr_child(step, 1));
    const Expr *back = expr_call(arena, str_from(inverse), arguments, step->call.semantics, &ignored);
    if (back && type_equal(back->type, step->type)) {
        list_push(arena, equalities, (Equality){.sides = {expr_child(step, 0), back}});
    }
}

void equalities_add_condition(Arena *arena, Equalities *equalities, const Expr *condition) {
    ExprList conjuncts = expr_conjuncts(arena, condition);
    for (size_t at = 0; at < conjuncts.count; at++) {
        const Expr *test = conjuncts.items[at];
        if (!(expr_calls(test, "=") || expr_calls(test, "<=>")) || !restate_is_possible(test)) {
            continue;
        }
        const Expr *left = expr_child(test, 0), *right = expr_child(test, 1);
        bool has_constant = !expr_contains_kind(left, EXPR_COLUMN) || !expr_contains_kind(right, EXPR_COLUMN);
        if (!has_constant && type_equal(left->type, right->type) && type_has_exact_equality(left->type)) {
            list_push(arena, equalities, (Equality){.sides = {left, right}});
            add_inverse(arena, equalities, left, right);
            add_inverse(arena, equalities, right, left);
        }
    }
}

void equalities_add_plan(Arena *arena, Equalities *equalities, const Plan *plan) {
    if (plan->kind != PLAN_FILTER && (plan->kind != PLAN_JOIN || plan->join.type != JOIN_INNER)) {
        return;
    }
    equalities_add_condition(arena, equalities, plan_condition(plan));
    for (size_t at = 0; at < plan->children.count; at++) {
        equalities_add_plan(arena, equalities, plan_child(plan, at));
    }
}

typedef struct Restatement {
    Arena *arena;
    Equalities equalities;
    ExprList columns;
} Restatement;

static bool is_within(const Restatement *restatement, const Expr *expr) {
    return exprs_read_only((ExprList){.items = &expr, .count = 1}, restatement->columns);
}

static const Expr *find_equal(const Restatement *restatement, const Expr *expr) {
    ExprList equal = EXPR_LIST(restatement->arena, expr);
    for (size_t next = 0; next < equal.count; next++) {
        if (is_within(restatement, equal.items[next])) {
            return equal.items[next];
        }
        for (size_t at = 0; at < 2 * restatement->equalities.count; at++) {
            const Expr *const *sides = restatement->equalities.items[at / 2].sides;
            if (expr_equal(sides[at % 2], equal.items[next]) && !expr_list_contains(equal, sides[1 - at % 2])) {
                list_push(restatement->arena, &equal, sides[1 - at % 2]);
            }
        }
    }
    return NULL;
}

static const Expr *restate(const Expr *expr, void *context, Error *err) {
    const Restatement *restatement = context;
    const Expr *equal = find_equal(restatement, expr);
    if (equal || expr->kind == EXPR_COLUMN) {
        return equal;
    }
    return expr_map_children(restatement->arena, expr, restate, context, err);
}

/* An expression of a padded row must be NULL for coalesce to pass over it, so only columns count. */
static const Expr *find_coalesced(const Restatement *restatement, const Expr *a, const Expr *b) {
    if (a->kind != EXPR_COLUMN || b->kind != EXPR_COLUMN || is_within(restatement, a) == is_within(restatement, b)) {
        return NULL;
    }
    for (size_t at = 0; at < 2 * restatement->equalities.count; at++) {
        const Expr *const *sides = restatement->equalities.items[at / 2].sides;
        if (expr_equal(sides[at % 2], a) && expr_equal(sides[1 - at % 2], b)) {
            return is_within(restatement, a) ? a : b;
        }
    }
    return NULL;
}

static const Expr *restate_coalesced(const Expr *expr, void *context, Error *err) {
    const Restatement *restatement = context;
    const Expr *side = expr->kind == EXPR_COALESCE && expr->children.count == 2
                           ? find_coalesced(restatement, expr_child(expr, 0), expr_child(expr, 1))
                           : NULL;
    if (side || expr->kind == EXPR_COLUMN) {
        return side;
    }
    return expr_map_children(restatement->arena, expr, restate_coalesced, context, err);
}

static const ExprList *restate_all(Restatement restatement, ExprRewrite *rewrite, ExprList expressions) {
    Error impossible;
    return expr_map_list(restatement.arena, &expressions, rewrite, &restatement, &impossible)
               ? arena_copy(restatement.arena, &expressions, sizeof(expressions))
               : NULL;
}

const ExprList *equalities_restate(Arena *arena, Equalities equalities, ExprList expressions, ExprList columns) {
    Restatement restatement = {.arena = arena, .equalities = equalities, .columns = columns};
    return restate_all(restatement, restate, expressions);
}

const ExprList *equalities_restate_coalesced(Arena *arena, Equalities equalities, ExprList expressions,
                                             ExprList columns) {
    Restatement restatement = {.arena = arena, .equalities = equalities, .columns = columns};
    return restate_all(restatement, restate_coalesced, expressions);
}
