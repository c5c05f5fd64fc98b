/* time_windows.c: window(time, length, slide, offset). It becomes the column `window` of the SELECT's input, which
 * then has a row for each window that the time lies in. */
#include "analyze/block.h"

typedef struct Search {
    Block *block;
    const Expr *call; /* the first that was found */
    Symbol column;
} Search;

static bool add_windows(Search *search) {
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
    Search *search = context;
    Arena *arena = search->block->analyzer->arena;
    if (expr->kind != EXPR_FUNCTION || !str_is(expr->name, "window")) {
        return expr;
    }
    if (search->call && !expr_equal(search->call, expr)) {
        error_set(err, ERR_SEVERAL_TIME_WINDOWS);
        return NULL;
    }
    if (!search->call) {
        search->call = expr;
        if (!add_windows(search)) {
            return NULL;
        }
    }
    Expr column = *search->column.value;
    column.name = search->column.name;
    return expr_make(arena, column);
}

static const Expr *replace_calls(const Expr *expr, void *search, Error *err) {
    return expr_rewrite_up(((Search *)search)->block->analyzer->arena, expr, replace_call, search, err);
}

bool resolve_time_windows(Block *block, Plan *select) {
    const Analyzer *analyzer = block->analyzer;
    Search search = {block};
    if (!expr_map_list(analyzer->arena, &select->keys, replace_calls, &search, analyzer->err)) {
        return false;
    }
    if (search.call) {
        list_push(analyzer->arena, &block->input.symbols, search.column);
    }
    return expr_map_list(analyzer->arena, &select->expressions, replace_calls, &search, analyzer->err);
}
