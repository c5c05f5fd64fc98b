/* expr_text.c: expressions as text, for the names of columns and for plans. */
#include "function/registry.h"
#include "plan/external/python_function.h"
#include "plan/plan.h"
#include "vector/value_text.h"

#include <inttypes.h>

typedef struct ExprPrinter {
    Buffer *out;
    bool for_plan;
} ExprPrinter;

static void print_expr(const ExprPrinter *printer, const Expr *expr);

/* `$n` stands for argument n, and a `$` alone for the next argument. */
static void print_pattern(const ExprPrinter *printer, const char *pattern, const Expr *const *arguments) {
    for (; *pattern; pattern++) {
        if (*pattern == '$' && pattern[1] >= '1' && pattern[1] <= '9') {
            print_expr(printer, arguments[*++pattern - '1']);
        } else if (*pattern == '$') {
            print_expr(printer, *arguments++);
        } else {
            buffer_append_char(printer->out, *pattern);
        }
    }
}

static void print_separated(const ExprPrinter *printer, ExprList items, size_t first, const char *separator) {
    for (size_t at = first; at < items.count; at++) {
        buffer_append_text(printer->out, at > first ? separator : "");
        print_expr(printer, items.items[at]);
    }
}

static void print_call(const ExprPrinter *printer, const Expr *call, Str name) {
    if (expr_is_python_call(call)) {
        buffer_format(printer->out, "%.*s(", STR_ARG(python_call_name(call)));
        print_separated(printer, python_call_arguments(call), 0, ", ");
        buffer_append_char(printer->out, ')');
        return;
    }
    const Function *function =
        expr_function(call) ? expr_function(call) : function_for_call(name, call->children.count);
    const char *pattern = function ? pattern_for_count(function->syntax, call->children.count) : NULL;
    if (pattern) {
        print_pattern(printer, pattern, call->children.items);
        return;
    }
    if (call->children.count == 2 && name.size && strchr("+-*/%&|^<=>", name.data[0])) {
        print_pattern(printer, "($ ", call->children.items);
        buffer_append(printer->out, name);
        print_pattern(printer, " $)", call->children.items + 1);
        return;
    }
    bool is_distinct = expr_is_call(call) && call->call.is_distinct;
    buffer_format(printer->out, "%.*s(%s", STR_ARG(name), is_distinct ? "DISTINCT " : "");
    print_separated(printer, call->children, 0, ", ");
    bool counts_rows = function && function->rule == RULE_COUNT && !call->children.count;
    buffer_append_text(printer->out, counts_rows ? "1)" : ")");
    if (expr_filter(call)) {
        print_pattern(printer, " FILTER (WHERE $)", &call->call.filter);
    }
}

static void print_literal(const ExprPrinter *printer, const Vector *value) {
    if (!vector_is_valid(value, 0)) {
        buffer_append_text(printer->out, "NULL");
        return;
    }
    bool bare = type_is_numeric(value->type) || (value->type->id == TYPE_STRING && !printer->for_plan);
    value_format(printer->out, value, 0, bare ? TEXT_CAST : TEXT_SQL, zone_utc());
}

static void print_name(const ExprPrinter *printer, const Expr *named) {
    buffer_append(printer->out, named->name);
    if (printer->for_plan) {
        buffer_format(printer->out, "#%" PRIu64, named->id);
    }
}

static void print_parts(const ExprPrinter *printer, const Expr *expr) {
    StrList parts = expr->kind == EXPR_STAR ? expr->star.qualifier : expr->reference.parts;
    for (size_t at = 0; at < parts.count; at++) {
        buffer_format(printer->out, "%s%.*s", at ? "." : "", STR_ARG(parts.items[at]));
    }
    if (expr->kind == EXPR_STAR) {
        buffer_append_text(printer->out, parts.count ? ".*" : "*");
    }
}

static void print_cast(const ExprPrinter *printer, const Expr *cast) {
    if ((cast->cast.is_implicit && !printer->for_plan) || !cast->type) {
        print_expr(printer, cast->children.items[0]);
        return;
    }
    print_pattern(printer, cast->cast.mode == CAST_TRY ? "TRY_CAST($ AS " : "CAST($ AS ", cast->children.items);
    Str type = type_sql(printer->out->arena, type_without_lengths(printer->out->arena, cast->type));
    buffer_format(printer->out, "%.*s)", STR_ARG(type));
}

/* Spark's AND and OR have two operands, so a name nests them to the left. */
static void print_connective(const ExprPrinter *printer, const Expr *expr) {
    ExprList operands = expr->children;
    for (size_t at = printer->for_plan ? operands.count - 1 : 1; at < operands.count; at++) {
        buffer_append_char(printer->out, '(');
    }
    print_expr(printer, operands.items[0]);
    for (size_t at = 1; at < operands.count; at++) {
        print_pattern(printer, expr->kind == EXPR_AND ? " AND $" : " OR $", operands.items + at);
        buffer_append_text(printer->out, !printer->for_plan || at + 1 == operands.count ? ")" : "");
    }
}

static void print_case(const ExprPrinter *printer, ExprList parts) {
    buffer_append_text(printer->out, "CASE");
    for (size_t at = 0; at + 1 < parts.count; at += 2) {
        print_pattern(printer, " WHEN $ THEN $", parts.items + at);
    }
    const Expr *last = parts.items[parts.count - 1];
    if (parts.count % 2 && !(last->kind == EXPR_LITERAL && last->nullable)) {
        print_pattern(printer, " ELSE $", &last);
    }
    buffer_append_text(printer->out, " END");
}

static void print_subquery(const ExprPrinter *printer, const Expr *subquery) {
    if (subquery->subquery.kind != SUBQUERY_IN) {
        buffer_append_text(printer->out, subquery->subquery.kind == SUBQUERY_SCALAR ? "scalarsubquery()" : "exists()");
        return;
    }
    bool several = subquery->children.count > 1;
    buffer_append_text(printer->out, several ? "((" : "(");
    print_separated(printer, subquery->children, 0, ", ");
    buffer_append_text(printer->out, several ? ") IN (listquery()))" : " IN (listquery()))");
}

static void print_field(const ExprPrinter *printer, const Expr *expr) {
    const Expr *base = expr->children.items[0];
    print_pattern(printer, expr->children.count == 2 ? "$[$]" : "$.", expr->children.items);
    if (expr->children.count == 1) {
        buffer_append(printer->out,
                      expr->kind == EXPR_GET_FIELD ? base->type->fields.items[expr->field.ordinal].name : expr->name);
    }
}

static void print_bound(const ExprPrinter *printer, FrameBound bound, const Expr *offset, const char *unbounded) {
    switch (bound) {
    case BOUND_OFFSET: print_expr(printer, offset); break;
    case BOUND_UNBOUNDED: buffer_append_text(printer->out, unbounded); break;
    case BOUND_CURRENT_ROW: buffer_append_text(printer->out, "CURRENT ROW"); break;
    }
}

static void print_window_call(const ExprPrinter *printer, const Expr *window) {
    Expr call = *window;
    call.children = expr_window_arguments(window);
    print_call(printer, &call, str_from(expr_function(window)->name));
    buffer_append_text(printer->out, window->call.ignore_nulls ? " IGNORE NULLS" : "");
    buffer_append_text(printer->out, window->call.frame.by_range ? " RANGE BETWEEN " : " ROWS BETWEEN ");
    print_bound(printer, window->call.frame.start, expr_frame_start(window), "UNBOUNDED PRECEDING");
    buffer_append_text(printer->out, " AND ");
    print_bound(printer, window->call.frame.end, expr_frame_end(window), "UNBOUNDED FOLLOWING");
}

static void print_expr(const ExprPrinter *printer, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_WINDOW: print_window_call(printer, expr); break;
    case EXPR_OVER: print_pattern(printer, "$ OVER (...)", expr->children.items); break;
    case EXPR_LAMBDA: print_call(printer, expr, STR("lambdafunction")); break;
    case EXPR_VARIABLE:
        buffer_append(printer->out, printer->for_plan ? expr->name : STR("namedlambdavariable()"));
        break;
    case EXPR_NAMED_ARGUMENT:
        buffer_append(printer->out, expr->name);
        print_pattern(printer, " => $", expr->children.items);
        break;
    case EXPR_NAME:
    case EXPR_STAR: print_parts(printer, expr); break;
    case EXPR_EXTRACT:
    case EXPR_GET_FIELD: print_field(printer, expr); break;
    case EXPR_LITERAL: print_literal(printer, expr_value(expr)); break;
    case EXPR_JOIN_FILTER:
    case EXPR_COLUMN: print_name(printer, expr); break;
    case EXPR_OUTER_COLUMN:
        buffer_append_text(printer->out, "outer(");
        print_name(printer, expr);
        buffer_append_char(printer->out, ')');
        break;
    case EXPR_ALIAS:
        print_pattern(printer, "$ AS ", expr->children.items);
        print_name(printer, expr);
        break;
    case EXPR_CAST: print_cast(printer, expr); break;
    case EXPR_AND:
    case EXPR_OR: print_connective(printer, expr); break;
    case EXPR_CASE: print_case(printer, expr->children); break;
    case EXPR_COALESCE: print_call(printer, expr, STR("coalesce")); break;
    case EXPR_IN:
        print_pattern(printer, "($ IN (", expr->children.items);
        print_separated(printer, expr->children, 1, ", ");
        buffer_append_text(printer->out, "))");
        break;
    case EXPR_SUBQUERY: print_subquery(printer, expr); break;
    case EXPR_SORT_KEY:
        print_pattern(printer, expr->sort_key.descending ? "$ DESC" : "$ ASC", expr->children.items);
        buffer_append_text(printer->out, expr->sort_key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
        break;
    default: print_call(printer, expr, expr_function(expr) ? str_from(expr_function(expr)->name) : expr->name); break;
    }
}

Str expr_text(Arena *arena, const Expr *expr) {
    Buffer out = {.arena = arena};
    print_expr(&(ExprPrinter){.out = &out}, expr);
    return buffer_str(&out);
}

void expr_print(const Expr *expr, Buffer *out) { print_expr(&(ExprPrinter){.out = out, .for_plan = true}, expr); }
