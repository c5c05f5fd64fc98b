/* call_names.c: where Spark does not name a call's column as the call was written. The function's row says how. */
#include "analyze/naming/call_names.h"
#include "analyze/call/calls.h"

#include "function/registry.h"
#include "function/signature.h"
#include "value/number/decimal.h"

const Expr *call_name_verbatim(Arena *arena, Str text) {
    return expr_make(arena, (Expr){.kind = EXPR_COLUMN, .name = text});
}

const Expr *call_name_from_pattern(Arena *arena, const char *pattern, ExprList arguments) {
    Buffer text = {.arena = arena};
    for (; *pattern; pattern++) {
        if (*pattern == '$') {
            size_t index = (size_t)(*++pattern - '1');
            ASSERT(index < arguments.count);
            buffer_append(&text, expr_text(arena, arguments.items[index]));
        } else {
            buffer_append_char(&text, *pattern);
        }
    }
    return call_name_verbatim(arena, buffer_str(&text));
}

static ExprList shown_arguments(Arena *arena, const Function *function, ExprList given) {
    if (!function->defaults && !function->column.hides_last_argument) {
        return given;
    }
    size_t most = signature_parse(function->signature).most;
    if (function->column.hides_last_argument) {
        return (ExprList){.items = given.items, .count = MIN(given.count, most - 1)};
    }
    size_t first_default = most - words_count(function->defaults);
    ExprList shown = expr_list(arena, given.items, given.count);
    while (shown.count >= first_default && shown.count < most) {
        list_push(arena, &shown, call_name_verbatim(arena, str_from(function->defaults[shown.count - first_default])));
    }
    return shown;
}

const Expr *call_name_spell(Arena *arena, const Expr *call) {
    const Function *function = built_in_function(call);
    if (!function) {
        return call;
    }
    const char *pattern = pattern_for_count(function->column.patterns, call->children.count);
    if (pattern && !function->column.only_if_chosen) {
        return call_name_from_pattern(arena, pattern, call->children);
    }
    Expr shown = *call;
    shown.children = shown_arguments(arena, function, call->children);
    if (function->column.name) {
        shown.name = str_from(function->column.name);
    }
    return expr_make(arena, shown);
}

/* ---- Names that depend on the arguments' types. ---- */

static bool is_any_interval(const Type *type) { return type_is_interval(type) || type->id == TYPE_CALENDAR; }

/* `$t` stands for the time, and `$a` for the amount that it is moved by. */
static const char *form_of_move(bool adds, const Type *amount, const Type *result) {
    if (result->id != TYPE_DATE || amount->id == TYPE_YEAR_MONTH || amount->id == TYPE_CALENDAR) {
        return adds ? "$t + $a" : "$t - $a";
    }
    if (amount->id == TYPE_DAY_TIME) {
        return adds ? "date_add($t, extractansiintervaldays($a))" : "date_add($t, (- extractansiintervaldays($a)))";
    }
    return adds ? "date_add($t, $a)" : "date_sub($t, $a)";
}

/* Spark names the time first, whichever side it is written on. */
static const char *pattern_of_move(Arena *arena, bool adds, const Type *const types[2], const Type *result) {
    if (is_any_interval(result) || type_is_numeric(result)) {
        return NULL;
    }
    size_t time = !type_is_datetime(types[0]) && (type_is_datetime(types[1]) || is_any_interval(types[0]));
    const char *form = form_of_move(adds, types[!time], result);
    char *pattern = arena_copy(arena, form, strlen(form) + 1);
    strstr(pattern, "$t")[1] = time ? '2' : '1';
    strstr(pattern, "$a")[1] = time ? '1' : '2';
    return pattern;
}

/* Beside an integer, a decimal literal is shown as the integer that gives the same outcome. */
static const char *pattern_of_bound(Arena *arena, Str symbol, ExprList arguments) {
    size_t side = type_is_integral(arguments.items[0]->type);
    const Expr *literal = arguments.items[side];
    if (literal->kind != EXPR_LITERAL || literal->type->id != TYPE_DECIMAL ||
        !vector_is_valid(expr_value(literal), 0) || !type_is_integral(arguments.items[!side]->type)) {
        return NULL;
    }
    bool floors = ((symbol.data[0] == '>') == (symbol.size == 1)) == (side == 1);
    Int128 bound = decimal_round_quotient(vector_integer_at(expr_value(literal), 0),
                                          decimal_powers[literal->type->scale], floors ? ROUND_FLOOR : ROUND_CEILING);
    if (bound != (int64_t)bound) {
        return NULL;
    }
    const char *number = arena_format(arena, "%lld", (long long)bound).data;
    return arena_format(arena, "(%s %.*s %s)", side ? "$1" : number, STR_ARG(symbol), side ? number : "$2").data;
}

/* Spark names the interval first. */
static const char *pattern_of_scaling(bool multiplies, const Type *const types[2], const Type *result) {
    if (result->id != TYPE_CALENDAR) {
        return type_is_interval(types[1]) ? "($2 * $1)" : NULL;
    }
    if (!multiplies) {
        return "divide_interval($1, $2)";
    }
    return types[0]->id == TYPE_CALENDAR ? "multiply_interval($1, $2)" : "multiply_interval($2, $1)";
}

static const char *pattern_by_types(Arena *arena, const Expr *call, ExprList arguments, const Expr *resolved) {
    const Function *chosen = expr_function(resolved);
    if (chosen && chosen->column.only_if_chosen) {
        return pattern_for_count(chosen->column.patterns, arguments.count);
    }
    const Function *function = built_in_function(call);
    if (arguments.count != 2 || (function->flags & FUNCTION_TRY_OPERATOR)) {
        return NULL;
    }
    const Type *const types[] = {arguments.items[0]->type, arguments.items[1]->type};
    switch (function->rule) {
    case RULE_ADD:
    case RULE_SUBTRACT: return pattern_of_move(arena, function->rule == RULE_ADD, types, resolved->type);
    case RULE_MULTIPLY:
    case RULE_DIVIDE: return pattern_of_scaling(function->rule == RULE_MULTIPLY, types, resolved->type);
    case RULE_ORDERING: return pattern_of_bound(arena, call->name, arguments);
    default: return NULL;
    }
}

void call_name_note_types(const Analyzer *analyzer, const Expr *call, ExprList arguments, const Expr *resolved) {
    if (!analyzer->spellings || arguments.count != call->children.count) { /* a pattern cannot show a star */
        return;
    }
    const char *pattern = pattern_by_types(analyzer->arena, call, arguments, resolved);
    if (pattern) {
        list_push(analyzer->arena, analyzer->spellings, (TypedSpelling){.call = call, .pattern = pattern});
    }
}

const char *call_name_noted_pattern(const Analyzer *analyzer, const Expr *call) {
    for (size_t at = analyzer->spellings ? analyzer->spellings->count : 0; at-- > 0;) {
        if (analyzer->spellings->items[at].call == call) {
            return analyzer->spellings->items[at].pattern;
        }
    }
    return NULL;
}
