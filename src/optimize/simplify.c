/* simplify.c: folds constants, and puts logic and comparisons in the forms that other rewrites look for. */
#include "eval/eval.h"
#include "optimize/rewrites.h"
#include "vector/compare.h"

/* Repeats are looked for among this many operands of an AND or an OR. */
enum { MAX_COMPARED_OPERANDS = 64 };

typedef const Expr *Simplification(Optimizer *optimizer, const Expr *expr);

static Simplification simplify_case;

static const struct {
    const char *name, *mirrored, *negated;
} comparisons[] = {
    {.name = "=", .mirrored = "=", .negated = "!="}, {.name = "!=", .mirrored = "!=", .negated = "="},
    {.name = "<", .mirrored = ">", .negated = ">="}, {.name = "<=", .mirrored = ">=", .negated = ">"},
    {.name = ">", .mirrored = "<", .negated = "<="}, {.name = ">=", .mirrored = "<=", .negated = "<"},
};

static size_t find_comparison(const Expr *expr) {
    size_t at = 0;
    while (at < COUNT_OF(comparisons) && !expr_calls(expr, comparisons[at].name)) {
        at++;
    }
    return at;
}

static const Expr *with_operands(Optimizer *optimizer, const Expr *expr, ExprList operands) {
    Expr node = *expr;
    node.children = operands;
    return expr_make(optimizer->arena, node);
}

/* What fails is left to fail when a row reaches it, which may be never. */
static const Expr *fold(Optimizer *optimizer, const Expr *expr) {
    bool foldable =
        expr->kind == EXPR_CALL || expr->kind == EXPR_CAST || expr->kind == EXPR_IN || expr->kind == EXPR_GET_FIELD;
    for (size_t at = 0; foldable && at < expr->children.count; at++) {
        foldable = expr_child(expr, at)->kind == EXPR_LITERAL;
    }
    Error ignored;
    const Vector *value =
        foldable && expr_is_deterministic(expr) ? eval_constant(optimizer->arena, expr, &ignored) : NULL;
    return value ? expr_literal(optimizer->arena, value) : expr;
}

static bool widens_exactly(const Expr *expr) {
    if (expr->kind != EXPR_CAST) {
        return false;
    }
    const Type *from = expr_child(expr, 0)->type, *to = expr->type;
    return (type_is_integral(from) && type_is_integral(to) && from->id < to->id) ||
           (from->id == TYPE_DECIMAL && to->id == TYPE_DECIMAL && from->scale <= to->scale &&
            from->precision - from->scale <= to->precision - to->scale);
}

/* The literal in `type`, or NULL if that would change it. */
static const Expr *narrowed(Optimizer *optimizer, const Expr *literal, const Type *type) {
    Arena *arena = optimizer->arena;
    Semantics semantics = optimizer->request->semantics;
    Error ignored;
    const Vector *narrow =
        expr_value(literal) ? cast_vector(arena, expr_value(literal), type, CAST_TRY, semantics, &ignored) : NULL;
    const Vector *back = narrow ? cast_vector(arena, narrow, literal->type, CAST_TRY, semantics, &ignored) : NULL;
    return back && vector_rows_equal(back, 0, expr_value(literal), 0) ? expr_literal(arena, narrow) : NULL;
}

/* CAST(x AS wider) compared with literals is x compared with narrower ones, which statistics can decide. */
static const Expr *unwrap_cast(Optimizer *optimizer, const Expr *expr) {
    if (!widens_exactly(expr_child(expr, 0))) {
        return expr;
    }
    ExprList operands = EXPR_LIST(optimizer->arena, expr_child(expr_child(expr, 0), 0));
    for (size_t at = 1; at < expr->children.count; at++) {
        list_push(optimizer->arena, &operands, narrowed(optimizer, expr_child(expr, at), operands.items[0]->type));
        if (!operands.items[at]) {
            return expr;
        }
    }
    return with_operands(optimizer, expr, operands);
}

static const Expr *push_negation(Optimizer *optimizer, const Expr *negation) {
    const Expr *inner = expr_child(negation, 0);
    size_t comparison = find_comparison(inner);
    if (comparison < COUNT_OF(comparisons)) {
        return build_call(optimizer, comparisons[comparison].negated, inner->children);
    }
    if (expr_calls(inner, "isnull") || expr_calls(inner, "isnotnull")) {
        return build_call(optimizer, expr_calls(inner, "isnull") ? "isnotnull" : "isnull", inner->children);
    }
    return expr_calls(inner, "not") ? expr_child(inner, 0) : negation;
}

static const Expr *compare_flag(Optimizer *optimizer, const Expr *comparison, bool flag) {
    const Expr *number = with_operands(optimizer, expr_child(comparison, 0),
                                       EXPR_LIST(optimizer->arena, expr_boolean(optimizer->arena, flag)));
    ExprList operands = EXPR_LIST(optimizer->arena, fold(optimizer, number), expr_child(comparison, 1));
    return fold(optimizer, with_operands(optimizer, comparison, operands));
}

/* CAST(b AS INT) > 0 is b, whose parts can then be tested one by one. */
static const Expr *unwrap_flag(Optimizer *optimizer, const Expr *comparison) {
    const Expr *number = expr_child(comparison, 0);
    if (number->kind != EXPR_CAST || expr_child(number, 0)->type->id != TYPE_BOOLEAN ||
        !expr_value(expr_child(comparison, 1))) {
        return comparison;
    }
    const Expr *flag = expr_child(number, 0), *if_true = compare_flag(optimizer, comparison, true);
    if (!expr_is_boolean(compare_flag(optimizer, comparison, false), false)) {
        return comparison;
    }
    if (expr_is_boolean(if_true, false)) { /* it is never true, and NULL where the flag is */
        Arena *arena = optimizer->arena;
        return expr_and(arena, EXPR_LIST(arena, CALL(optimizer, "isnull", flag), expr_null(arena, flag->type)));
    }
    return expr_is_boolean(if_true, true) ? flag : comparison;
}

static bool has_null_argument(const Expr *call) {
    for (size_t at = 0; at < call->children.count; at++) {
        if (expr_is_null(expr_child(call, at))) {
            return true;
        }
    }
    return false;
}

/* array(a, b)[1] is b. As in Spark, a position past either end then gives NULL in ANSI mode too, unless the array is
 * a constant, which is a literal by now. */
static const Expr *item_of_array(Optimizer *optimizer, const Expr *lookup) {
    ExprList items = expr_child(lookup, 0)->children;
    Int128 position = vector_integer_at(expr_value(expr_child(lookup, 1)), 0);
    bool is_there = position >= 0 && position < (Int128)items.count;
    return is_there ? items.items[(size_t)position] : expr_null(optimizer->arena, lookup->type);
}

/* map(k, v, ...)[key] is CASE WHEN key = k THEN v ... END, which computes one value and checks no key. A map of
 * literals that is still here has failed to fold, and must fail when a row reaches it. */
static const Expr *item_of_map(Optimizer *optimizer, const Expr *lookup) {
    enum { MAX_COPIED_NODES = 32 };
    Arena *arena = optimizer->arena;
    const Expr *map = expr_child(lookup, 0), *key = expr_child(lookup, 1);
    if (!expr_contains_kind(map, EXPR_COLUMN) || !expr_is_deterministic(lookup) ||
        expr_is_larger_than(key, MAX_COPIED_NODES) || expr_contains_kind(key, EXPR_SUBQUERY) ||
        semantics_has(map->call.semantics, WITH_LAST_KEY_WINS)) {
        return lookup;
    }
    ExprList branches = {0};
    for (size_t at = 0; at < map->children.count; at += 2) {
        list_push(arena, &branches, simplify_expression(optimizer, CALL(optimizer, "=", key, expr_child(map, at))));
        list_push(arena, &branches, expr_child(map, at + 1));
    }
    list_push(arena, &branches, expr_null(arena, lookup->type));
    Expr choice = {.kind = EXPR_CASE, .type = lookup->type, .nullable = true, .children = branches};
    return simplify_case(optimizer, expr_make(arena, choice));
}

/* By its form alone, since `nullable` cannot be trusted here. */
static bool is_never_null(const Expr *expr) {
    while (expr->kind == EXPR_CAST && type_is_nested(expr->type) && expr->cast.mode != CAST_TRY) {
        expr = expr_child(expr, 0);
    }
    return expr->kind == EXPR_CALL && (expr_function(expr)->flags & FUNCTION_NEVER_NULL);
}

static const Expr *simplify_call(Optimizer *optimizer, const Expr *expr) {
    if (!(expr_function(expr)->flags & FUNCTION_SEES_NULLS) && has_null_argument(expr)) {
        return expr_null(optimizer->arena, expr->type);
    }
    if ((expr_calls(expr, "isnull") || expr_calls(expr, "isnotnull")) && is_never_null(expr_child(expr, 0))) {
        return expr_boolean(optimizer->arena, expr_calls(expr, "isnotnull"));
    }
    if (expr_calls(expr, "array_item") && expr_calls(expr_child(expr, 0), "array") && expr_value(expr_child(expr, 1))) {
        return item_of_array(optimizer, expr);
    }
    if (expr_calls(expr, "map_item") && expr_calls(expr_child(expr, 0), "map")) {
        return item_of_map(optimizer, expr);
    }
    if (expr_calls(expr, "not")) {
        return push_negation(optimizer, expr);
    }
    if (expr_calls(expr, "==") || expr_calls(expr, "equal_null")) {
        expr = build_call(optimizer, expr_calls(expr, "==") ? "=" : "<=>", expr->children);
    }
    size_t comparison = find_comparison(expr);
    if (comparison == COUNT_OF(comparisons)) {
        return expr;
    }
    if (expr_child(expr, 0)->kind == EXPR_LITERAL) {
        expr = CALL(optimizer, comparisons[comparison].mirrored, expr_child(expr, 1), expr_child(expr, 0));
    }
    /* Knowing the value may let a narrower type do. */
    if (expr_value(expr_child(expr, 1))) {
        expr = build_call(optimizer, expr_function(expr)->name, expr->children);
    }
    return unwrap_flag(optimizer, unwrap_cast(optimizer, expr));
}

static const Expr *simplify_in(Optimizer *optimizer, const Expr *expr) {
    bool is_equality = expr->children.count == 2 && !type_is_nested(expr_child(expr, 0)->type);
    return is_equality ? simplify_call(optimizer, build_call(optimizer, "=", expr->children))
                       : unwrap_cast(optimizer, expr);
}

static ExprList common_conjuncts(Optimizer *optimizer, ExprList branches) {
    Arena *arena = optimizer->arena;
    ExprList common = expr_conjuncts(arena, branches.items[0]);
    for (size_t branch = 1; branch < branches.count && common.count; branch++) {
        ExprList others = expr_conjuncts(arena, branches.items[branch]), kept = {0};
        for (size_t at = 0; at < MIN(common.count, MAX_COMPARED_OPERANDS); at++) {
            const Expr *conjunct = common.items[at];
            if (expr_list_contains(others, conjunct) && expr_is_deterministic(conjunct) && !expr_may_fail(conjunct)) {
                list_push(arena, &kept, conjunct);
            }
        }
        common = kept;
    }
    return common;
}

/* (a AND b) OR (a AND c) is a AND (b OR c), in which a join can find its key. */
static const Expr *factor_branches(Optimizer *optimizer, ExprList branches) {
    Arena *arena = optimizer->arena;
    ExprList common = common_conjuncts(optimizer, branches), rests = {0};
    if (!common.count) {
        return expr_or(arena, branches);
    }
    for (size_t branch = 0; branch < branches.count; branch++) {
        ExprList conjuncts = expr_conjuncts(arena, branches.items[branch]), rest = {0};
        for (size_t at = 0; at < conjuncts.count; at++) {
            if (!expr_list_contains(common, conjuncts.items[at])) {
                list_push(arena, &rest, conjuncts.items[at]);
            }
        }
        if (!rest.count) {
            return expr_and(arena, common);
        }
        list_push(arena, &rests, expr_and(arena, rest));
    }
    list_push(arena, &common, expr_or(arena, rests));
    return expr_and(arena, common);
}

static const Expr *simplify_junction(Optimizer *optimizer, const Expr *expr) {
    Arena *arena = optimizer->arena;
    bool decisive = expr->kind == EXPR_OR;
    ExprList kept = {0};
    for (size_t at = 0; at < expr->children.count; at++) {
        const Expr *child = expr_child(expr, at);
        if (expr_is_boolean(child, decisive)) {
            return child;
        }
        bool repeats =
            kept.count < MAX_COMPARED_OPERANDS && expr_list_contains(kept, child) && expr_is_deterministic(child);
        if (child->kind == expr->kind) {
            list_append(arena, &kept, child->children);
        } else if (!expr_is_boolean(child, !decisive) && !repeats) {
            list_push(arena, &kept, child);
        }
    }
    if (kept.count <= 1) {
        return kept.count ? kept.items[0] : expr_boolean(arena, !decisive);
    }
    return decisive ? factor_branches(optimizer, kept) : expr_and(arena, kept);
}

static bool always_gives_the_last(ExprList branches) {
    for (size_t at = 1; at < branches.count; at += 2) {
        if (!expr_equal(branches.items[at], branches.items[branches.count - 1])) {
            return false;
        }
    }
    return expr_list_is_deterministic(branches);
}

static const Expr *simplify_case(Optimizer *optimizer, const Expr *expr) {
    ExprList kept = {0};
    size_t at = 0;
    for (; at + 1 < expr->children.count && !expr_is_boolean(expr_child(expr, at), true); at += 2) {
        if (expr_child(expr, at)->kind != EXPR_LITERAL) {
            list_push(optimizer->arena, &kept, expr_child(expr, at));
            list_push(optimizer->arena, &kept, expr_child(expr, at + 1));
        }
    }
    list_push(optimizer->arena, &kept, expr_child(expr, MIN(at + 1, expr->children.count - 1)));
    bool has_one_result = kept.count == 1 || always_gives_the_last(kept);
    return has_one_result ? kept.items[kept.count - 1] : with_operands(optimizer, expr, kept);
}

static const Expr *simplify_coalesce(Optimizer *optimizer, const Expr *expr) {
    ExprList kept = {0};
    for (size_t at = 0; at < expr->children.count && !(kept.count && expr_value(kept.items[kept.count - 1])); at++) {
        if (!expr_is_null(expr_child(expr, at))) {
            list_push(optimizer->arena, &kept, expr_child(expr, at));
        }
    }
    if (kept.count > 1) {
        return with_operands(optimizer, expr, kept);
    }
    return kept.count ? kept.items[0] : expr_child(expr, 0);
}

static const Expr *simplify_field(UNUSED Optimizer *optimizer, const Expr *expr) {
    const Expr *parent = expr_child(expr, 0);
    return expr_calls(parent, "named_struct") ? expr_child(parent, 2 * (size_t)expr->field.ordinal + 1) : expr;
}

/* sum(CASE WHEN c THEN x END) is sum(x) FILTER (WHERE c), which builds no column of NULLs. */
const Expr *simplify_aggregate(Optimizer *optimizer, const Expr *expr) {
    bool skips_nulls = expr_calls(expr, "sum") || expr_calls(expr, "count") || expr_calls(expr, "avg") ||
                       expr_calls(expr, "min") || expr_calls(expr, "max");
    const Expr *choice = skips_nulls && !expr_filter(expr) && expr->children.count == 1 ? expr_child(expr, 0) : NULL;
    if (!choice || choice->kind != EXPR_CASE || choice->children.count != 3 || !expr_is_null(expr_child(choice, 2)) ||
        expr_child(choice, 1)->height > 1) {
        return expr;
    }
    Expr node = *expr;
    node.call.filter = expr_child(choice, 0);
    return with_operands(optimizer, &node, EXPR_LIST(optimizer->arena, expr_child(choice, 1)));
}

static Simplification *const simplifications[EXPR_KIND_COUNT] = {
    [EXPR_AGGREGATE] = simplify_aggregate, [EXPR_CALL] = simplify_call,       [EXPR_IN] = simplify_in,
    [EXPR_AND] = simplify_junction,        [EXPR_OR] = simplify_junction,     [EXPR_CASE] = simplify_case,
    [EXPR_COALESCE] = simplify_coalesce,   [EXPR_GET_FIELD] = simplify_field,
};

static const Expr *simplify_node(const Expr *expr, void *context, UNUSED Error *err) {
    Optimizer *optimizer = context;
    expr = fold(optimizer, expr);
    const Expr *simple = simplifications[expr->kind] ? simplifications[expr->kind](optimizer, expr) : expr;
    return simple != expr && is_inferred(expr) ? expr_as_inferred(optimizer->arena, simple) : simple;
}

const Expr *simplify_expression(Optimizer *optimizer, const Expr *expr) {
    return expr_rewrite_up(optimizer->arena, expr, simplify_node, optimizer, NULL);
}

ExprList simplify_conditions(Optimizer *optimizer, ExprList conditions) {
    Arena *arena = optimizer->arena;
    const Expr *all = conditions.count ? simplify_expression(optimizer, expr_and(arena, conditions)) : NULL;
    ExprList conjuncts = expr_conjuncts(arena, all && expr_is_boolean(all, true) ? NULL : all);
    for (size_t at = 0; at < conjuncts.count; at++) {
        if (expr_is_null(conjuncts.items[at])) {
            return EXPR_LIST(arena, expr_boolean(arena, false));
        }
    }
    return conjuncts;
}

static const Expr *simplify_tree(const Expr *expr, void *optimizer, UNUSED Error *err) {
    return simplify_expression(optimizer, expr);
}

const Plan *rewrite_simplify(Optimizer *optimizer, const Plan *plan) {
    return plan_map_expressions(optimizer->arena, rewrite_children(optimizer, plan, rewrite_simplify), simplify_tree,
                                optimizer, NULL);
}
