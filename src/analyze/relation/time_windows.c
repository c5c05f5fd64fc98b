/* time_windows.c: window(time, length, slide, offset). It becomes the column `window` of the SELECT's input, which
 * then has a row for each window that the time lies in. */
#include "analyze/call/calls.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/names.h"
#include "analyze/relation/block.h"

typedef struct TimeWindowSearch {
    QueryBlock *block;
    const Expr *call; /* the first that was found */
    Symbol column;
    const ExprList *other_keys; /* while GROUP BY is being searched */
} TimeWindowSearch;

static bool is_window_call(const Expr *expr, UNUSED void *context) {
    return expr->kind == EXPR_FUNCTION && (str_is(expr->name, "window") || str_is(expr->name, "session_window"));
}

static bool add_sessions(TimeWindowSearch *search) {
    const Expr *column = resolve_session_windows(search->block, search->call, search->other_keys);
    if (!column) {
        return error_at(search->block->analyzer->err, search->call->origin);
    }
    search->column = symbol_of(column, (StrList){0});
    search->column.name = search->call->name;
    return true;
}

static bool add_windows(TimeWindowSearch *search) {
    const Analyzer *analyzer = search->block->analyzer;
    Relation *input = &search->block->input;
    ExprList arguments;
    if (!resolve_arguments(&(Scope){.analyzer = analyzer, .input = input->symbols}, search->call->children,
                           &arguments)) {
        return false;
    }
    const Expr *windows = make_call(analyzer, STR("time_windows"), arguments);
    if (!windows) {
        return error_at(analyzer->err, search->call->origin);
    }
    input->plan = plan_generate(analyzer->arena, input->plan, windows, false, false);
    search->column = symbol_of(input->plan->columns.items[0], (StrList){0});
    search->column.name = STR("window");
    return true;
}

static const Expr *replace_call(const Expr *expr, void *context, Error *err) {
    TimeWindowSearch *search = context;
    Arena *arena = search->block->analyzer->arena;
    if (!is_window_call(expr, NULL)) {
        return expr;
    }
    if (search->call && !expr_equal(search->call, expr)) {
        error_set(err, ERR_SEVERAL_TIME_WINDOWS);
        return NULL;
    }
    if (!search->call) {
        search->call = expr;
        if (!(str_is(expr->name, "window") ? add_windows(search) : add_sessions(search))) {
            return NULL;
        }
    }
    Expr column = *search->column.value;
    column.name = search->column.name;
    return expr_make(arena, column);
}

static const Expr *replace_calls(const Expr *expr, void *search, Error *err) {
    return expr_rewrite_up(((TimeWindowSearch *)search)->block->analyzer->arena, expr, replace_call, search, err);
}

/* The item of the select list that a key stands for by its position or its alias, or else the key. */
static const Expr *spelled_out(const QueryBlock *block, const Plan *select, const Expr *key) {
    ExprList items = select->select.items;
    int64_t position = 0;
    if (ordering_is_ordinal(block, key, "spark.sql.groupByOrdinal", &position)) {
        return position >= 1 && position <= (int64_t)items.count ? expr_unaliased(items.items[position - 1]) : key;
    }
    bool may_be_alias =
        key->kind == EXPR_NAME && !symbols_match(block->analyzer, block->input.symbols, key->reference.parts);
    for (size_t at = 0; may_be_alias && at < items.count; at++) {
        if (items.items[at]->kind == EXPR_ALIAS &&
            semantics_same_name(block->analyzer->semantics, items.items[at]->name, column_name_given(key))) {
            return expr_unaliased(items.items[at]);
        }
    }
    return key;
}

static bool search_keys(TimeWindowSearch *search, Plan *select) {
    const Analyzer *analyzer = search->block->analyzer;
    ExprList windows = {0}, others = {0};
    for (size_t at = 0; at < select->select.group_by.count; at++) {
        const Expr *key = spelled_out(search->block, select, select->select.group_by.items[at]);
        list_push(analyzer->arena, expr_any(key, is_window_call, NULL) ? &windows : &others, key);
    }
    search->other_keys = &others;
    bool replaced = expr_map_list(analyzer->arena, &windows, replace_calls, search, analyzer->err) &&
                    expr_map_list(analyzer->arena, &select->select.group_by, replace_calls, search, analyzer->err);
    search->other_keys = NULL;
    return replaced;
}

static bool has_window_call(ExprList expressions) {
    for (size_t at = 0; at < expressions.count; at++) {
        if (expr_any(expressions.items[at], is_window_call, NULL)) {
            return true;
        }
    }
    return false;
}

bool resolve_time_windows(QueryBlock *block, Plan *select) {
    const Analyzer *analyzer = block->analyzer;
    TimeWindowSearch search = {.block = block};
    if (!has_window_call(select->select.group_by) && !has_window_call(select->select.items)) {
        return true;
    }
    if (!search_keys(&search, select)) {
        return false;
    }
    if (search.call) {
        list_push(analyzer->arena, &block->input.symbols, search.column);
    }
    return expr_map_list(analyzer->arena, &select->select.items, replace_calls, &search, analyzer->err);
}
