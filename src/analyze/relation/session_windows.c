/* session_windows.c: session_window(time, gap). Each row reaches from its time to the gap after it. In GROUP BY, rows
 * with the same other keys whose stretches touch are one session:
 *
 *     reach    the latest end among the earlier rows
 *     number   how many rows so far begin after their reach
 *     session  the first start and the last end among the rows with that number */
#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/messages.h"
#include "analyze/relation/block.h"

typedef struct Sessions {
    const Analyzer *analyzer;
    const Plan *rows;
    ExprList keys;
} Sessions;

static const Expr *add_column(Sessions *sessions, const Expr *value) {
    Arena *arena = sessions->analyzer->arena;
    const Expr *alias = value ? expr_alias(arena, value, STR("session")) : NULL;
    sessions->rows = alias ? select_with_aliases(arena, sessions->rows, EXPR_LIST(arena, alias)) : sessions->rows;
    return alias ? expr_column_of(arena, alias) : NULL;
}

/* The aggregate of the rows up to `end`, in the order of `start` unless that is NULL. A BOUND_OFFSET is the row before.
 */
static const Expr *add_window(Sessions *sessions, const Expr *aggregate, const Expr *start, FrameBound end) {
    Arena *arena = sessions->analyzer->arena;
    const Expr *none = expr_null(arena, type_of(TYPE_BIGINT));
    Expr call = *aggregate;
    call.kind = EXPR_WINDOW;
    call.call.frame = (WindowFrame){.by_range = end == BOUND_CURRENT_ROW, .start = BOUND_UNBOUNDED, .end = end};
    list_append(arena, &call.children,
                EXPR_LIST(arena, none, end == BOUND_OFFSET ? make_integer(arena, TYPE_BIGINT, -1) : none));
    ExprList keys = sessions->keys;
    if (start) {
        list_push(arena, &keys,
                  make_sort_key(arena, &(Expr){.kind = EXPR_SORT_KEY, .sort_key.nulls_first = true}, start));
    }
    const Expr *alias = expr_alias(arena, expr_make(arena, call), STR("session"));
    sessions->rows = plan_window(arena, sessions->rows, keys, EXPR_LIST(arena, alias));
    return expr_column_of(arena, alias);
}

static void merge_stretches(Sessions *sessions, const Expr **start, const Expr **end) {
    const Analyzer *analyzer = sessions->analyzer;
    const Expr *reach = add_window(sessions, MAKE_CALL(analyzer, "max", *end), *start, BOUND_OFFSET);
    const Expr *opens = MAKE_CALL(analyzer, ">", *start, reach);
    const Expr *number = add_window(sessions, MAKE_CALL(analyzer, "count_if", opens), *start, BOUND_CURRENT_ROW);
    list_push(analyzer->arena, &sessions->keys, number);
    *start = add_window(sessions, MAKE_CALL(analyzer, "min", *start), NULL, BOUND_UNBOUNDED);
    *end = add_window(sessions, MAKE_CALL(analyzer, "max", *end), NULL, BOUND_UNBOUNDED);
}

/* Rows with no time, or a gap that is not positive, are in no session. */
static bool add_stretches(Sessions *sessions, ExprList arguments, const Expr **start, const Expr **end) {
    const Analyzer *analyzer = sessions->analyzer;
    const Expr *time = arguments.items[0], *gap = arguments.items[1];
    time = time->type->id == TYPE_TIMESTAMP_NTZ ? time : make_cast(analyzer, time, type_of(TYPE_TIMESTAMP), false);
    gap = gap->type->id == TYPE_STRING ? make_cast(analyzer, gap, type_of(TYPE_CALENDAR), false) : gap;
    *start = gap ? add_column(sessions, time) : NULL;
    *end = *start ? add_column(sessions, MAKE_CALL(analyzer, "+", *start, gap)) : NULL;
    if (*end) {
        sessions->rows = plan_filter(analyzer->arena, sessions->rows, MAKE_CALL(analyzer, ">", *end, *start));
    }
    return *end;
}

const Expr *resolve_session_windows(QueryBlock *block, const Expr *call, const ExprList *other_keys) {
    const Analyzer *analyzer = block->analyzer;
    Scope scope = {.analyzer = analyzer, .input = block->input.symbols};
    Sessions sessions = {.analyzer = analyzer, .rows = block->input.plan};
    ExprList arguments, keys = {0};
    const Expr *start, *end;
    if (!resolve_arguments(&scope, call->children, &arguments) ||
        (arguments.count != 2 && !analyzer_fail_argument_count(analyzer, call->name, "2", arguments.count)) ||
        (other_keys && !resolve_arguments(&scope, *other_keys, &keys)) ||
        !add_stretches(&sessions, arguments, &start, &end)) {
        return NULL;
    }
    for (size_t at = 0; at < keys.count; at++) {
        list_push(analyzer->arena, &sessions.keys, add_column(&sessions, keys.items[at]));
    }
    if (other_keys) {
        merge_stretches(&sessions, &start, &end);
    }
    Symbol ends[] = {{.name = STR("start"), .value = start}, {.name = STR("end"), .value = end}};
    const Expr *session =
        add_column(&sessions, make_struct(analyzer, (SymbolList){.items = ends, .count = COUNT_OF(ends)}));
    block->input.plan = sessions.rows;
    return session;
}
