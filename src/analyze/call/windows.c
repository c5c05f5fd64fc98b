/* windows.c: calls with OVER. Each becomes a column of a window that its select list computes first. */
#include "analyze/call/aggregates.h"
#include "analyze/call/calls.h"
#include "analyze/call/rewritten_functions.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "eval/eval.h"
#include "function/aggregate/window.h"
#include "function/registry.h"
#include "vector/compare.h"

/* An OVER as it is being resolved. */
typedef struct Window {
    const Analyzer *analyzer;
    const Expr *over;
    ExprList keys;
    size_t sort_key_count;
    WindowFrame frame;
    const Expr *offsets[2];
} Window;

static ExprList written_keys(const Expr *over) {
    return (ExprList){.items = over->children.items + 1, .count = over->children.count - 3};
}

static bool has_offset(WindowFrame frame) { return frame.start == BOUND_OFFSET || frame.end == BOUND_OFFSET; }

static bool is_whole_partition(WindowFrame frame) {
    return frame.start == BOUND_UNBOUNDED && frame.end == BOUND_UNBOUNDED;
}

static bool fail_frame(const Window *window, ErrorCondition condition, const Type *type) {
    return error_set(window->analyzer->err, condition, param_expr(window->analyzer, "sqlExpr", window->over),
                     param_type("exprType", type ? type : type_of(TYPE_NULL)));
}

static bool resolve_keys(const Scope *scope, Window *window) {
    const Analyzer *analyzer = scope->analyzer;
    ExprList written = written_keys(window->over);
    for (size_t at = 0; at < written.count; at++) {
        bool sorts = written.items[at]->kind == EXPR_SORT_KEY;
        const Expr *key = resolve_expression(scope, written.items[at]);
        if (!key) {
            return false;
        }
        if (type_contains(key->type, TYPE_MAP)) {
            return error_set(analyzer->err, ERR_EXPRESSION_TYPE_IS_NOT_ORDERABLE, param_expr(analyzer, "expr", key),
                             param_type("exprType", key->type));
        }
        window->sort_key_count += sorts;
        list_push(analyzer->arena, &window->keys, key);
    }
    return true;
}

/* ---- Frames. ---- */

static WindowFrame default_frame(const Function *function, bool ordered) {
    if (function->window && function->window->kind != WINDOW_NTH_VALUE) {
        return (WindowFrame){
            .by_range = function->window->kind == WINDOW_CUME_DIST, .start = BOUND_UNBOUNDED, .end = BOUND_CURRENT_ROW};
    }
    return (WindowFrame){
        .by_range = ordered, .start = BOUND_UNBOUNDED, .end = ordered ? BOUND_CURRENT_ROW : BOUND_UNBOUNDED};
}

/* By range, an offset takes the type of the sort key, unless that is a date or a time. */
static const Expr *coerce_offset(const Window *window, const Expr *offset) {
    if (!window->frame.by_range || window->sort_key_count != 1) {
        return offset;
    }
    const Type *key = window->keys.items[window->keys.count - 1]->type;
    bool castable = cast_is_allowed(offset->type, key, cast_session_mode(window->analyzer->semantics));
    return castable && !type_is_datetime(key) ? coerce_to(window->analyzer, offset, key) : offset;
}

static bool resolve_offset(Window *window, size_t side) {
    const Analyzer *analyzer = window->analyzer;
    const Expr *written = side ? expr_frame_end(window->over) : expr_frame_start(window->over);
    if (analyzer_contains_kind(written, EXPR_NAME) || analyzer_contains_kind(written, EXPR_SUBQUERY)) {
        return error_set(analyzer->err, ERR_FRAME_BOUND_NOT_LITERAL);
    }
    const Expr *offset = resolve_expression(&(Scope){.analyzer = analyzer}, written);
    if (!offset) {
        return false;
    }
    offset = coerce_offset(window, offset);
    const Type *type = offset->type;
    if (window->frame.by_range ? !type_is_numeric(type) && !type_is_interval(type) : type->id != TYPE_INT) {
        return fail_frame(window, ERR_FRAME_UNACCEPTED_TYPE, type);
    }
    const Vector *value = analyzer_is_constant(offset) ? eval_constant(analyzer->arena, offset, analyzer->err) : NULL;
    if (analyzer_is_constant(offset) && !value) {
        return false;
    }
    if (!value || !vector_is_valid(value, 0)) {
        return error_set(analyzer->err, ERR_FRAME_BOUND_NOT_LITERAL);
    }
    window->offsets[side] = expr_literal(analyzer->arena, value);
    return true;
}

static bool offset_fits_key(const Type *offset, const Type *key) {
    if (key->id == TYPE_DATE) {
        return offset->id == TYPE_INT || offset->id == TYPE_YEAR_MONTH ||
               (offset->id == TYPE_DAY_TIME && offset->last_unit == UNIT_DAY);
    }
    return type_is_datetime(key) ? type_is_interval(offset) : type_equal(offset, key);
}

static bool check_frame(const Window *window) {
    const Expr *start = window->offsets[0];
    const Expr *end = window->offsets[1];
    if (start && end && start->type->id != end->type->id) {
        return fail_frame(window, ERR_FRAME_DIFF_TYPES, NULL);
    }
    if (start && end && vector_compare_rows(expr_value(start), 0, expr_value(end), 0) > 0) {
        return fail_frame(window, ERR_FRAME_WRONG_COMPARISON, NULL);
    }
    if (!window->frame.by_range || is_whole_partition(window->frame)) {
        return true;
    }
    if (window->sort_key_count == 0) {
        return fail_frame(window, ERR_RANGE_FRAME_WITHOUT_ORDER, NULL);
    }
    if (!start && !end) {
        return true;
    }
    if (window->sort_key_count > 1) {
        return fail_frame(window, ERR_RANGE_FRAME_MULTI_ORDER, NULL);
    }
    const Type *key = window->keys.items[window->keys.count - 1]->type;
    return offset_fits_key((start ? start : end)->type, key) || fail_frame(window, ERR_RANGE_FRAME_INVALID_TYPE, key);
}

/* A decimal key gains a digit, so that adding an offset cannot overflow. */
static void widen_decimal_key(Window *window) {
    const Expr **key = &window->keys.items[window->keys.count - 1];
    const Type *type = (*key)->type;
    if (type->id == TYPE_DECIMAL && type->precision < DECIMAL_MAX_PRECISION) {
        const Type *wider = type_decimal(type->precision + 1, type->scale);
        *key =
            make_sort_key(window->analyzer->arena, *key, coerce_to(window->analyzer, (*key)->children.items[0], wider));
    }
}

/* The offset as the window operator takes it: a number of rows, or the key's value at the bound. */
static const Expr *bound_of(const Window *window, const Expr *offset) {
    const Analyzer *analyzer = window->analyzer;
    if (!offset) {
        return expr_null(analyzer->arena, type_of(TYPE_BIGINT));
    }
    if (!window->frame.by_range) {
        return make_integer(analyzer->arena, TYPE_BIGINT, (int64_t)vector_integer_at(expr_value(offset), 0));
    }
    const Expr *key = window->keys.items[window->keys.count - 1];
    const Expr *value = rewritten_function_repeat(analyzer, key->children.items[0]);
    if (!value) {
        return NULL;
    }
    const Expr *bound =
        make_call(analyzer, key->sort_key.descending ? STR("-") : STR("+"), EXPR_LIST(analyzer->arena, value, offset));
    return bound ? coerce_to(analyzer, bound, key->type) : NULL;
}

static bool resolve_frame(Window *window, const Function *function) {
    window->frame = window->over->over.has_default_frame ? default_frame(function, window->sort_key_count)
                                                         : window->over->over.frame;
    return (window->frame.start != BOUND_OFFSET || resolve_offset(window, 0)) &&
           (window->frame.end != BOUND_OFFSET || resolve_offset(window, 1)) && check_frame(window);
}

/* ---- The call. ---- */

/* Whether the frame is the one row that lag or lead reads. Spark wants both bounds written as that literal, which in
 * SQL `1 PRECEDING` is not. */
static bool is_implied_frame(const Window *window, const Expr *call) {
    const Expr *distance = call->children.count > 1 ? call->children.items[1] : NULL;
    const Vector *given = distance ? eval_constant(window->analyzer->arena, distance, window->analyzer->err) : NULL;
    if (window->frame.by_range || (distance && !given)) {
        return false;
    }
    Int128 rows = given ? vector_integer_at(given, 0) : 1;
    rows = expr_function(call)->window->kind == WINDOW_LAG ? -rows : rows;
    const Expr *written[] = {expr_frame_start(window->over), expr_frame_end(window->over)};
    for (size_t side = 0; side < 2; side++) {
        const Expr *offset = window->offsets[side];
        if (!offset || written[side]->kind != EXPR_LITERAL || vector_integer_at(expr_value(offset), 0) != rows) {
            return false;
        }
    }
    return true;
}

static bool check_window_function(const Window *window, const Expr *call) {
    Error *err = window->analyzer->err;
    WindowKind kind = expr_function(call)->window->kind;
    ErrorParam name = param_text("prettyName", expr_function(call)->name);
    if (window->sort_key_count == 0) {
        return error_set(err, ERR_WINDOW_NEEDS_ORDER, name);
    }
    if (window->over->over.has_default_frame || kind == WINDOW_NTH_VALUE) {
        return true;
    }
    if (!window_kind_ranks(kind)) {
        return is_implied_frame(window, call) || error_set(err, ERR_OFFSET_FUNCTION_WITH_FRAME, name);
    }
    WindowFrame required = default_frame(expr_function(call), true);
    WindowFrame given = window->frame;
    return (given.by_range == required.by_range && given.start == required.start && given.end == required.end) ||
           error_set(err, ERR_FRAME_NOT_AS_REQUIRED, name);
}

static bool check_call(const Window *window, const Expr *written, const Expr *call) {
    const Analyzer *analyzer = window->analyzer;
    if (call->call.is_distinct) {
        return error_set(analyzer->err, ERR_DISTINCT_WINDOW_FUNCTION, param_expr(analyzer, "windowExpr", written));
    }
    if (expr_filter(call)) {
        return error_set(analyzer->err, ERR_WINDOW_WITH_FILTER);
    }
    if (expr_function(call)->window) {
        return check_window_function(window, call);
    }
    bool has_own_order = expr_function(call)->flags & FUNCTION_NEEDS_WHOLE_PARTITION;
    return !has_own_order || (!window->sort_key_count && is_whole_partition(window->frame)) ||
           error_set(analyzer->err, ERR_INVALID_WINDOW_SPEC_FOR_AGGREGATION, param_expr(analyzer, "aggFunc", written));
}

static const Expr *resolve_call(const Scope *scope, const Expr *written) {
    const Analyzer *analyzer = scope->analyzer;
    const Function *function = written->kind == EXPR_FUNCTION ? function_find(written->name) : NULL;
    if (function && function->aggregate) {
        return resolve_aggregate_call(scope, written);
    }
    if (function && function->window) {
        ExprList arguments;
        bool resolved =
            resolve_check_plain_call(analyzer, written) && resolve_arguments(scope, written->children, &arguments);
        return resolved ? make_call(analyzer, written->name, arguments) : NULL;
    }
    if (resolve_expression(scope, written)) {
        error_set(analyzer->err, ERR_UNSUPPORTED_EXPR_FOR_WINDOW, param_expr(analyzer, "sqlExpr", written));
    }
    return NULL;
}

static bool check_place(const Scope *scope, const Expr *over) {
    const Analyzer *analyzer = scope->analyzer;
    if (over->name.data) {
        return error_set(analyzer->err, ERR_MISSING_WINDOW_SPECIFICATION, param_id("windowName", over->name));
    }
    if (scope->in_aggregate) {
        return error_set(analyzer->err, ERR_WINDOW_IN_AGGREGATE);
    }
    if (scope->clause == CLAUSE_WHERE || scope->clause == CLAUSE_HAVING) {
        return error_set(analyzer->err, ERR_WINDOW_IN_FILTER,
                         param_text("clauseName", scope->clause == CLAUSE_WHERE ? "WHERE" : "HAVING"));
    }
    return scope->steps ||
           error_set(analyzer->err, ERR_UNSUPPORTED_EXPR_FOR_OPERATOR, param_expr(analyzer, "invalidExprSqls", over));
}

static const Expr *make_window_call(Window *window, const Expr *written, const Expr *call) {
    Arena *arena = window->analyzer->arena;
    if (window->frame.by_range && has_offset(window->frame)) {
        widen_decimal_key(window);
    }
    const Expr *start = bound_of(window, window->offsets[0]);
    const Expr *end = start ? bound_of(window, window->offsets[1]) : NULL;
    if (!end) {
        return NULL;
    }
    Expr node = *call;
    node.kind = EXPR_WINDOW;
    node.origin = window->over->origin;
    node.call.frame = window->frame;
    node.call.ignore_nulls = written->call.ignore_nulls;
    list_append(arena, &node.children, EXPR_LIST(arena, start, end));
    return expr_make(arena, node);
}

const Expr *resolve_over(const Scope *scope, const Expr *over) {
    Arena *arena = scope->analyzer->arena;
    if (!check_place(scope, over)) {
        return NULL;
    }
    Scope inside = *scope;
    inside.in_window = true;
    inside.variables = (SymbolList){0};
    Window window = {.analyzer = scope->analyzer, .over = over};
    const Expr *written = over->children.items[0];
    const Expr *call = resolve_call(&inside, written);
    if (!call || !resolve_keys(&inside, &window) || !resolve_frame(&window, expr_function(call)) ||
        !check_call(&window, written, call) || !(call = make_window_call(&window, written, call))) {
        return NULL;
    }
    const Expr *alias = expr_alias(arena, call, str_from(expr_function(call)->name));
    list_push(
        arena, scope->steps,
        plan_make(arena,
                  (Plan){.kind = PLAN_WINDOW, .window.keys = window.keys, .window.calls = EXPR_LIST(arena, alias)}));
    return expr_column_of(arena, alias);
}

/* ---- The name of the column. ---- */

/* Spark no longer recognises PRECEDING in an offset that it has cast. */
static void name_bound(Buffer *out, FrameBound bound, const Expr *offset, bool is_cast, const char *unbounded) {
    if (bound != BOUND_OFFSET) {
        buffer_append_text(out, bound == BOUND_UNBOUNDED ? unbounded : "CURRENT ROW");
        return;
    }
    bool precedes = offset->kind == EXPR_FUNCTION && str_is(offset->name, "negative");
    Str text = expr_text(out->arena, precedes ? offset->children.items[0] : offset);
    if (precedes && is_cast) {
        buffer_format(out, "(- %.*s) FOLLOWING", STR_ARG(text));
    } else {
        buffer_format(out, "%.*s %s", STR_ARG(text), precedes ? "PRECEDING" : "FOLLOWING");
    }
}

static bool offset_is_cast(const Scope *scope, const Expr *over, const Expr *written) {
    Scope trial = *scope;
    trial.steps = &(PlanList){0};
    Window window = {.analyzer = scope->analyzer, .over = over, .frame = over->over.frame};
    const Expr *offset = over->over.frame.by_range && has_offset(over->over.frame) &&
                                 !analyzer_contains_kind(over, EXPR_SUBQUERY) && resolve_keys(&trial, &window)
                             ? resolve_expression(&trial, written)
                             : NULL;
    return offset && coerce_offset(&window, offset) != offset;
}

static void name_frame(Buffer *out, const Scope *scope, const Expr *over, const Function *function, bool ordered) {
    const Expr *call = over->children.items[0];
    if (function->window && (function->window->kind == WINDOW_LEAD || function->window->kind == WINDOW_LAG)) {
        const Expr *given = call->children.count > 1 ? call->children.items[1] : make_integer(out->arena, TYPE_INT, 1);
        given = resolve_expression(scope, given);
        const Vector *value = given ? eval_constant(out->arena, given, scope->analyzer->err) : NULL;
        long long rows = value && type_is_integral(value->type) ? (long long)vector_integer_at(value, 0) : 0;
        rows = function->window->kind == WINDOW_LAG ? -rows : rows;
        buffer_format(out, "ROWS BETWEEN %lld FOLLOWING AND %lld FOLLOWING", rows, rows);
        return;
    }
    WindowFrame frame = over->over.has_default_frame ? default_frame(function, ordered) : over->over.frame;
    const Expr *start = expr_frame_start(over);
    const Expr *end = expr_frame_end(over);
    buffer_append_text(out, frame.by_range ? "RANGE BETWEEN " : "ROWS BETWEEN ");
    name_bound(out, frame.start, start, offset_is_cast(scope, over, start), "UNBOUNDED PRECEDING");
    buffer_append_text(out, " AND ");
    name_bound(out, frame.end, end, offset_is_cast(scope, over, end), "UNBOUNDED FOLLOWING");
}

Str window_name(const Scope *scope, const Expr *over) {
    Buffer out = {.arena = scope->analyzer->arena};
    const Function *function = function_find(over->children.items[0]->name);
    buffer_append(&out, expr_text(out.arena, column_name_display(scope, over->children.items[0])));
    if (function->window && function->window->kind == WINDOW_NTH_VALUE && over->children.items[0]->call.ignore_nulls) {
        buffer_append_text(&out, " ignore nulls");
    }
    buffer_append_text(&out, " OVER (");
    ExprList keys = written_keys(over);
    bool ordered = false;
    for (size_t at = 0; at < keys.count; at++) {
        bool starts_order = !ordered && keys.items[at]->kind == EXPR_SORT_KEY;
        if (starts_order) {
            buffer_append_text(&out, at ? " ORDER BY " : "ORDER BY ");
        } else {
            buffer_append_text(&out, at ? ", " : "PARTITION BY ");
        }
        buffer_append(&out, expr_text(out.arena, column_name_display(scope, keys.items[at])));
        ordered |= starts_order;
    }
    buffer_append_text(&out, keys.count ? " " : "");
    name_frame(&out, scope, over, function, ordered);
    buffer_append_char(&out, ')');
    return buffer_str(&out);
}
