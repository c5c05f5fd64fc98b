/* within_group.c: aggregates with WITHIN GROUP (ORDER BY ...). The order becomes more arguments. */
#include "analyze/call/aggregates.h"
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"

ExprList within_group_keys(const Expr *call) {
    size_t first = call->children.count;
    while (first > 0 && call->children.items[first - 1]->kind == EXPR_SORT_KEY) {
        first--;
    }
    return first < call->children.count
               ? (ExprList){.items = call->children.items + first, .count = call->children.count - first}
               : (ExprList){0};
}

bool within_group_applies(const Expr *call) {
    const Function *function = built_in_function(call);
    switch (function ? function->rule : RULE_ORDINARY) {
    case RULE_ORDERED_PERCENTILE: return true;
    case RULE_LISTAGG: return within_group_keys(call).count;
    case RULE_MODE: return within_group_keys(call).count || !call->children.count;
    default: return false;
    }
}

/* The sort keys become one struct, and their directions two bits each of one BIGINT. */
static const Expr *bind_listagg(const Analyzer *analyzer, const Expr *call, ExprList arguments, ExprList keys) {
    enum { MOST_KEYS = 31 };
    Arena *arena = analyzer->arena;
    const Expr *plain = make_call(analyzer, call->name, arguments);
    if (!plain || (keys.count > MOST_KEYS && !error_limit(analyzer->err, "The number of keys of listagg", MOST_KEYS))) {
        return NULL;
    }
    if (call->call.is_distinct &&
        (keys.count > 1 || !expr_equal(keys.items[0]->children.items[0], arguments.items[0]))) {
        error_set(analyzer->err, ERR_WITHIN_GROUP_MISMATCH_WITH_DISTINCT, param_id("funcName", call->name));
        return NULL;
    }
    SymbolList fields = {0};
    int64_t directions = 0;
    for (size_t at = 0; at < keys.count; at++) {
        list_push(arena, &fields, (Symbol){.name = STR("key"), .value = keys.items[at]->children.items[0]});
        directions |= (int64_t)(keys.items[at]->sort_key.descending | keys.items[at]->sort_key.nulls_first << 1)
                      << (2 * at);
    }
    const Expr *delimiter = plain->children.count > 1 ? plain->children.items[1] : expr_null(arena, plain->type);
    const Expr *order = make_struct(analyzer, fields);
    return order ? MAKE_CALL(analyzer, "ordered_listagg", plain->children.items[0], delimiter, order,
                             make_integer(arena, TYPE_BIGINT, directions))
                 : NULL;
}

/* The percentiles and mode are ordered by exactly one key, which is the value that they aggregate. */
static bool check_one_key(const Analyzer *analyzer, const Expr *call, ExprList keys) {
    ErrorParam name = param_id("funcName", call->name);
    if (call->call.is_distinct) {
        return error_set(analyzer->err, ERR_WITHIN_GROUP_DISTINCT, name);
    }
    return keys.count == 1 ||
           error_set(analyzer->err, keys.count ? ERR_WITHIN_GROUP_WRONG_NUM_ORDERINGS : ERR_WITHIN_GROUP_MISSING, name);
}

const Expr *within_group_bind(const Analyzer *analyzer, const Expr *call, ExprList resolved) {
    ASSERT(within_group_applies(call));
    size_t key_count = within_group_keys(call).count;
    ExprList arguments = {.items = resolved.items, .count = resolved.count - key_count};
    ExprList keys = {.items = key_count ? resolved.items + arguments.count : NULL, .count = key_count};
    for (size_t at = 0; at < keys.count; at++) {
        if (!analyzer_check_sort_key(analyzer, keys.items[at])) {
            return NULL;
        }
    }
    FunctionRule rule = built_in_function(call)->rule;
    if (rule == RULE_LISTAGG) {
        return bind_listagg(analyzer, call, arguments, keys);
    }
    if (rule == RULE_MODE && arguments.count) {
        error_set(analyzer->err, ERR_WITHIN_GROUP_WRONG_NUM_ORDERINGS, param_id("funcName", call->name));
        return NULL;
    }
    if (rule == RULE_ORDERED_PERCENTILE && arguments.count != 1) {
        analyzer_fail_argument_count(analyzer, call->name, "1", arguments.count);
        return NULL;
    }
    if (!check_one_key(analyzer, call, keys)) {
        return NULL;
    }
    const Expr *value = keys.items[0]->children.items[0];
    const Expr *descending = expr_boolean(analyzer->arena, keys.items[0]->sort_key.descending);
    if (rule == RULE_MODE) {
        return MAKE_CALL(analyzer, "ordered_mode", value, descending);
    }
    return make_call(analyzer, call->name, EXPR_LIST(analyzer->arena, value, arguments.items[0], descending));
}

/* Spark writes the direction of mode the other way round. */
Str within_group_name(Arena *arena, const Expr *shown) {
    ExprList keys = within_group_keys(shown);
    bool is_listagg = built_in_has_rule(shown, RULE_LISTAGG);
    bool is_percentile = built_in_has_rule(shown, RULE_ORDERED_PERCENTILE);
    Expr call = *shown;
    call.call.filter = NULL;
    call.children = (ExprList){.items = shown->children.items, .count = shown->children.count - keys.count};
    if (is_listagg && call.children.count == 1) {
        list_push(arena, &call.children, expr_null(arena, type_of(TYPE_NULL)));
    }
    Buffer text = {.arena = arena};
    buffer_append(&text, expr_text(arena, &call));
    for (size_t at = 0; at < keys.count; at++) {
        const Expr *key = keys.items[at];
        buffer_append_text(&text, at ? ", " : " WITHIN GROUP (ORDER BY ");
        buffer_append(&text, expr_text(arena, is_listagg ? key : key->children.items[0]));
        buffer_append_text(&text, !is_listagg && key->sort_key.descending == is_percentile ? " DESC" : "");
    }
    buffer_append_char(&text, ')');
    if (expr_filter(shown)) {
        buffer_format(&text, " FILTER (WHERE %.*s)", STR_ARG(expr_text(arena, expr_filter(shown))));
    }
    return buffer_str(&text);
}
