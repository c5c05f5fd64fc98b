/* joins.c: joins with ON, with USING, and NATURAL and LATERAL ones. */
#include "analyze/call/calls.h"
#include "analyze/expression/conditionals.h"
#include "analyze/expression/subqueries.h"
#include "analyze/generators.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/symbol_search.h"
#include "analyze/relations.h"
#include "plan/column_map.h"

/* The positions, among each side's symbols, of a column that the join is on. */
typedef struct KeyPair {
    size_t left;
    size_t right;
} KeyPair;

typedef LIST_OF(KeyPair) KeyPairList;

/* The symbols of a side as the join outputs them, nullable where it pads them. */
static SymbolList joined_symbols(Arena *arena, const ColumnMap *output, SymbolList side) {
    SymbolList symbols = {0};
    for (size_t at = 0; at < side.count; at++) {
        Symbol symbol = side.items[at];
        symbol.value = column_map_get(output, symbol.value->id);
        if (symbol.value) {
            list_push(arena, &symbols, symbol);
        }
    }
    return symbols;
}

static Scope scope_of_pairs(const Analyzer *analyzer, const Relation sides[2]) {
    Scope scope = {.analyzer = analyzer, .input = sides[0].symbols};
    list_append(analyzer->arena, &scope.input, sides[1].symbols);
    return scope;
}

static const Expr *resolve_on(const Analyzer *analyzer, const Plan *join, const Relation sides[2]) {
    const Expr *written = join->join.condition;
    Scope scope = scope_of_pairs(analyzer, sides);
    const Expr *condition = resolve_expression(&scope, written);
    if (!condition) {
        return NULL;
    }
    if (condition->type->id != TYPE_BOOLEAN) {
        error_set(analyzer->err, ERR_JOIN_CONDITION_NOT_BOOLEAN, param_expr(analyzer, "joinCondition", condition),
                  param_type("conditionType", condition->type));
    } else if (!expr_is_deterministic(condition)) {
        error_set(analyzer->err,
                  join->join.is_lateral ? ERR_LATERAL_CONDITION_NON_DETERMINISTIC
                                        : ERR_INVALID_NON_DETERMINISTIC_EXPRESSIONS,
                  param_expr(analyzer, "sqlExprs", written));
    } else {
        return condition;
    }
    error_at(analyzer->err, written->origin);
    return NULL;
}

/* The position of the first visible symbol of that name, or SIZE_MAX. */
static size_t find_symbol(const Analyzer *analyzer, SymbolList symbols, Str name) {
    PositionList named = symbols_named(analyzer, symbols, name);
    for (size_t at = 0; at < named.count; at++) {
        if (!symbols.items[named.items[at]].hidden) {
            return named.items[at];
        }
    }
    return SIZE_MAX;
}

static StrList common_names(const Analyzer *analyzer, const Relation sides[2]) {
    StrList names = {0};
    for (size_t at = 0; at < sides[0].symbols.count; at++) {
        Str name = sides[0].symbols.items[at].name;
        if (find_symbol(analyzer, sides[0].symbols, name) == at &&
            find_symbol(analyzer, sides[1].symbols, name) != SIZE_MAX) {
            list_push(analyzer->arena, &names, name);
        }
    }
    return names;
}

static bool resolve_using(const Analyzer *analyzer, StrList names, const Relation sides[2], KeyPairList *pairs,
                          const Expr **condition) {
    ExprList equalities = {0};
    for (size_t at = 0; at < names.count; at++) {
        KeyPair pair = {.left = find_symbol(analyzer, sides[0].symbols, names.items[at]),
                        .right = find_symbol(analyzer, sides[1].symbols, names.items[at])};
        if (pair.left == SIZE_MAX || pair.right == SIZE_MAX) {
            bool on_right = pair.left != SIZE_MAX;
            return error_set(
                analyzer->err, ERR_UNRESOLVED_USING_COLUMN, param_id("colName", names.items[at]),
                param_text("side", on_right ? "right" : "left"),
                param_columns(analyzer, "suggestion", relation_plan(analyzer->arena, sides[on_right])->output));
        }
        const Expr *equality =
            MAKE_CALL(analyzer, "=", sides[0].symbols.items[pair.left].value, sides[1].symbols.items[pair.right].value);
        if (!equality) {
            return false;
        }
        list_push(analyzer->arena, &equalities, equality);
        list_push(analyzer->arena, pairs, pair);
    }
    *condition = expr_and(analyzer->arena, equalities);
    return true;
}

/* In a full join a key may come from either side, so it is a new column. */
static bool add_full_join_key(const Analyzer *analyzer, Symbol *left, Symbol *right, ExprList *outputs,
                              SymbolList *keys) {
    Arena *arena = analyzer->arena;
    Expr shown = {.kind = EXPR_COALESCE, .children = EXPR_LIST(arena, left->value, right->value)};
    const Expr *either = make_coalesce(analyzer, &shown, shown.children);
    if (!either) {
        return false;
    }
    const Expr *alias = expr_alias(arena, either, left->name);
    list_push(arena, outputs, alias);
    list_push(arena, keys, symbol_of(expr_column_of(arena, alias), (StrList){0}));
    return true;
}

/* A side may have selected one column twice. */
static void hide_copies(SymbolList side, const Symbol *key) {
    for (size_t at = 0; at < side.count; at++) {
        side.items[at].hidden |= side.items[at].identity == key->identity;
    }
}

/* Each key shows once, before the other columns. The sides' own copies are hidden. */
static bool merge_keys(const Analyzer *analyzer, KeyPairList pairs, size_t left_count, Relation *joined) {
    Arena *arena = analyzer->arena;
    JoinType type = joined->plan->join.type;
    ExprList outputs = joined->plan->output;
    SymbolList symbols = {0};
    for (size_t at = 0; at < pairs.count; at++) {
        Symbol *left = &joined->symbols.items[pairs.items[at].left];
        Symbol *right = join_gives_right(type) ? &joined->symbols.items[left_count + pairs.items[at].right] : left;
        if (type != JOIN_FULL_OUTER) {
            Symbol key = type == JOIN_RIGHT_OUTER ? *right : *left;
            key.hidden = false; /* a key that is named twice shows twice */
            list_push(arena, &symbols, key);
        } else if (!add_full_join_key(analyzer, left, right, &outputs, &symbols)) {
            return false;
        }
        hide_copies((SymbolList){.items = joined->symbols.items, .count = left_count}, left);
        if (right != left) {
            hide_copies(
                (SymbolList){.items = joined->symbols.items + left_count, .count = joined->symbols.count - left_count},
                right);
        }
    }
    ColumnMap shown = column_map_of(arena, symbol_values(arena, symbols));
    for (size_t at = 0; at < joined->symbols.count; at++) {
        if (!column_map_get(&shown, joined->symbols.items[at].value->id)) {
            list_push(arena, &symbols, joined->symbols.items[at]);
        }
    }
    joined->symbols = symbols;
    joined->plan = type == JOIN_FULL_OUTER ? plan_project(arena, joined->plan, outputs) : joined->plan;
    return true;
}

/* A lateral join with a generator needs no join, unless it is outer and has a condition. */
static bool only_generates(const Analyzer *analyzer, const Plan *join) {
    const Plan *right = plan_child(join, 1);
    right = right->kind == PLAN_ALIAS ? plan_child(right, 0) : right;
    return join->join.is_lateral && right->kind == PLAN_TABLE_FUNCTION &&
           generator_exists(right->table_function.name) && !python_table_takes_table(analyzer, right) &&
           (join->join.type == JOIN_INNER || !join->join.condition);
}

static bool generate(const Analyzer *analyzer, const Plan *join, Relation *relation) {
    if (!generator_join(analyzer, plan_child(join, 1), join->join.type == JOIN_LEFT_OUTER, relation)) {
        return false;
    }
    const Expr *condition = join->join.condition ? resolve_on(analyzer, join, (Relation[2]){*relation}) : NULL;
    relation->plan = condition ? plan_filter(analyzer->arena, relation->plan, condition) : relation->plan;
    return condition || !join->join.condition;
}

static bool has_one_row(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_VIEW || plan->kind == PLAN_REFERENCE ||
           plan->kind == PLAN_FILTER) {
        plan = plan_child(plan, 0);
    }
    return plan_row_bound(plan) == 1 || (plan->kind == PLAN_AGGREGATE && !plan->aggregate.keys.count);
}

static bool is_python_generator(const Plan *plan, UNUSED void *context) {
    return plan->kind == PLAN_GENERATE && expr_is_python_call(plan->generate.collection);
}

/* A Python table function counts as random, because it may keep state. One that reads no outer row runs just once. */
static bool only_calls_python(const Analyzer *analyzer, const Plan *plan) {
    return plan_any(plan, is_python_generator, NULL) && !subquery_outer_columns(analyzer->arena, plan).count;
}

static bool resolve_right_side(const Analyzer *analyzer, const Plan *join, Relation sides[2]) {
    if (!join->join.is_lateral) {
        return resolve_relation(analyzer, plan_child(join, 1), &sides[1]);
    }
    Scope left = {.analyzer = analyzer, .input = sides[0].symbols};
    Analyzer inner = *analyzer;
    inner.outer = &left;
    return resolve_relation(&inner, plan_child(join, 1), &sides[1]) &&
           (!plan_is_random(sides[1].plan) || has_one_row(sides[0].plan) ||
            only_calls_python(analyzer, sides[1].plan) ||
            error_set(analyzer->err, ERR_NON_DETERMINISTIC_LATERAL_SUBQUERY));
}

bool resolve_join(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    Relation sides[2];
    if (only_generates(analyzer, plan)) {
        return resolve_relation(analyzer, plan_child(plan, 0), relation) && generate(analyzer, plan, relation);
    }
    if (!resolve_relation(analyzer, plan_child(plan, 0), &sides[0]) || !resolve_right_side(analyzer, plan, sides)) {
        return false;
    }
    KeyPairList pairs = {0};
    const Expr *condition = plan->join.condition ? resolve_on(analyzer, plan, sides) : NULL;
    StrList names = plan->join.is_natural ? common_names(analyzer, sides) : plan->join.using_columns;
    if (plan->join.condition ? !condition : !resolve_using(analyzer, names, sides, &pairs, &condition)) {
        return false;
    }
    Plan join = *plan_join(arena, plan->join.type, sides[0].plan, sides[1].plan, condition);
    join.join.is_implicit = plan->join.is_implicit && !plan->join.is_lateral;
    join.join.is_lateral = plan->join.is_lateral && subquery_outer_columns(arena, sides[1].plan).count;
    Scope scope = scope_of_pairs(analyzer, sides);
    relation->plan = plan->kind == PLAN_RANKED_JOIN ? resolve_ranked_join(&scope, plan, join) : plan_make(arena, join);
    if (!relation->plan) {
        return false;
    }
    ColumnMap output = column_map_of(arena, relation->plan->output);
    relation->symbols = joined_symbols(arena, &output, sides[0].symbols);
    list_append(arena, &relation->symbols, joined_symbols(arena, &output, sides[1].symbols));
    return !pairs.count || merge_keys(analyzer, pairs, sides[0].symbols.count, relation);
}
