/* operators.c: the order and the first casts of an operator's operands. */
#include "analyze/call/operators.h"

#include "analyze/expression/casts.h"
#include "analyze/expression/sized_strings.h"
#include "function/coerce.h"

/* Whether adding it moves a time by days and microseconds. */
static bool is_duration(const Type *type) { return type->id == TYPE_DAY_TIME || type->id == TYPE_CALENDAR; }

static bool moves_right_operand(const Type *left, const Type *right) {
    if (type_is_datetime(right)) {
        return !type_is_datetime(left) || (right->id == TYPE_DATE && left->id != TYPE_DATE);
    }
    return is_duration(left) && !is_duration(right) && !(left->id == TYPE_DAY_TIME && right->id == TYPE_NULL);
}

static bool scales_right_operand(const Type *left, const Type *right) {
    if (right->id == TYPE_CALENDAR || left->id == TYPE_CALENDAR) {
        return left->id != TYPE_CALENDAR;
    }
    return type_is_interval(right) && !type_is_interval(left);
}

/* In ANSI mode a string beside an integer must be an integer too, though both are then divided as doubles. */
static const Expr *as_divided(const Analyzer *analyzer, const Expr *operand, const Expr *other, bool is_try) {
    if (!analyzer->semantics.ansi || operand->type->id != TYPE_STRING || !type_is_integral(other->type)) {
        return operand;
    }
    return make_cast(analyzer, operand, type_of(TYPE_BIGINT), is_try);
}

/* Structs are compared by position, whatever their fields are called. */
static ExprList align_structs(const Analyzer *analyzer, ExprList arguments) {
    if (!type_is_nested(arguments.items[0]->type)) {
        return arguments;
    }
    TypeList types = expr_list_types(analyzer->arena, arguments);
    bool names_agree = coerce_common(analyzer->arena, types.items, types.count, analyzer->semantics.ansi);
    const Type *type = names_agree ? NULL : coerce_comparison_type(analyzer, types);
    if (!type || !type_contains(type, TYPE_STRUCT)) {
        return arguments;
    }
    return EXPR_LIST(analyzer->arena, coerce_to(analyzer, arguments.items[0], type),
                     coerce_to(analyzer, arguments.items[1], type));
}

static Operands arrange_move(const Analyzer *analyzer, const Expr *moved, const Expr *amount) {
    bool moves_text = moved->type->id == TYPE_STRING && is_duration(amount->type);
    if (moves_text) {
        moved = coerce_to(analyzer, moved, type_of(TYPE_TIMESTAMP));
    }
    return (Operands){.items = EXPR_LIST(analyzer->arena, moved, amount), .gives_text = moves_text};
}

Operands operands_arrange(const Analyzer *analyzer, const Function *function, ExprList arguments) {
    if (!function || arguments.count != 2) {
        return (Operands){.items = arguments};
    }
    Arena *arena = analyzer->arena;
    const Expr *left = arguments.items[0], *right = arguments.items[1];
    bool is_try = function->flags & FUNCTION_TRY_OPERATOR;
    switch (function->rule) {
    case RULE_ADD:
        return moves_right_operand(left->type, right->type) ? arrange_move(analyzer, right, left)
                                                            : arrange_move(analyzer, left, right);
    case RULE_SUBTRACT: return arrange_move(analyzer, left, right);
    case RULE_MULTIPLY:
        return (Operands){.items = scales_right_operand(left->type, right->type) ? EXPR_LIST(arena, right, left)
                                                                                 : arguments};
    case RULE_DIVIDE:
        return (Operands){.items = EXPR_LIST(arena, as_divided(analyzer, left, right, is_try),
                                             as_divided(analyzer, right, left, is_try))};
    case RULE_EQUALITY:
    case RULE_ORDERING:
        return (Operands){.items = sized_strings_pad_for_comparison(analyzer, align_structs(analyzer, arguments))};
    default: return (Operands){.items = arguments};
    }
}
