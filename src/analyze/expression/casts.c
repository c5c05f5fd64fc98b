/* casts.c: casts that a query spells out, and those that bring values to one type. */
#include "analyze/expression/casts.h"

#include "analyze/expression/sized_strings.h"
#include "analyze/naming/messages.h"
#include "eval/eval.h"
#include "function/coerce.h"
#include "value/datetime/calendar.h"
#include "value/datetime/date_text.h"

TypeList expr_list_types(Arena *arena, ExprList expressions) {
    TypeList types = {0};
    for (size_t at = 0; at < expressions.count; at++) {
        list_push(arena, &types, expressions.items[at]->type);
    }
    return types;
}

/* `type` with the field names of `model`, wherever the two have the same shape. */
static const Type *with_names_of(Arena *arena, const Type *type, const Type *model) {
    if (!type_is_nested(type) || type->id != model->id || type->fields.count != model->fields.count) {
        return type;
    }
    Type *renamed = arena_copy(arena, type, sizeof(*type));
    renamed->fields = (FieldList){0};
    for (size_t at = 0; at < type->fields.count; at++) {
        Field field = type->fields.items[at];
        field.name = model->fields.items[at].name;
        field.type = with_names_of(arena, field.type, type_child(model, at));
        list_push(arena, &renamed->fields, field);
    }
    return renamed;
}

const Type *coerce_comparison_type(const Analyzer *analyzer, TypeList types) {
    TypeList renamed = {0};
    const Type *model = types.items[0];
    for (size_t at = 0; at < types.count; at++) {
        model = model->id == TYPE_NULL ? types.items[at] : model;
        list_push(analyzer->arena, &renamed, with_names_of(analyzer->arena, types.items[at], model));
    }
    return coerce_common(analyzer->arena, renamed.items, renamed.count, analyzer->semantics.ansi);
}

/* Today in the session's zone, in days since the epoch. */
static int64_t current_day(const Analyzer *analyzer) {
    return floor_divide(zone_to_local(analyzer->semantics.zone, analyzer->analysis->now), MICROS_PER_DAY);
}

/* The date or time that a word such as 'today' stands for, or NULL if the text is no such word. */
static const Vector *special_datetime(const Analyzer *analyzer, Str text, const Type *type) {
    static const char *const days[] = {"yesterday", "today", "tomorrow"};
    const Zone *zone = analyzer->semantics.zone;
    Str word = date_text_special_word(text);
    if (str_is_fold(word, "epoch")) {
        return value_integer(analyzer->arena, type, 0);
    }
    int64_t instant = analyzer->analysis->now;
    bool known = str_is_fold(word, "now");
    for (int64_t at = 0; at < (int64_t)COUNT_OF(days); at++) {
        if (str_is_fold(word, days[at])) {
            instant = zone_to_instant(zone, (current_day(analyzer) + at - 1) * MICROS_PER_DAY);
            known = true;
        }
    }
    int64_t value = type->id == TYPE_TIMESTAMP ? instant : zone_to_local(zone, instant);
    value = type->id == TYPE_DATE ? floor_divide(value, MICROS_PER_DAY) : value;
    return known ? value_integer(analyzer->arena, type, value) : NULL;
}

const Expr *make_special_datetime(const Analyzer *analyzer, const Expr *value, const Type *type) {
    if (value->type->id != TYPE_STRING || !type_is_datetime(type) || !analyzer_is_constant(value)) {
        return NULL;
    }
    Error ignored;
    const Vector *text = expr_value(value) ? expr_value(value) : eval_constant(analyzer->arena, value, &ignored);
    if (!text || !vector_is_valid(text, 0)) {
        return NULL;
    }
    const Vector *special = special_datetime(analyzer, vector_str_at(text, 0), type);
    return special ? expr_literal(analyzer->arena, special) : NULL;
}

const Expr *coerce_to(const Analyzer *analyzer, const Expr *expr, const Type *type) {
    const Expr *special = make_special_datetime(analyzer, expr, type);
    return special
               ? special
               : expr_cast(analyzer->arena, expr, type, cast_session_mode(analyzer->semantics), analyzer->semantics);
}

static void refuse_cast(const Analyzer *analyzer, const Expr *cast) {
    const Type *from = cast->children.items[0]->type;
    const Type *to = cast->type;
    ErrorParam shown = param_expr(analyzer, "sqlExpr", cast);
    ErrorParam source = param_type("srcType", from);
    ErrorParam target = param_type("targetType", to);
    const char *function = NULL;
    if (type_is_numeric(from) && to->id == TYPE_DATE) {
        function = "`DATE_FROM_UNIX_DATE`";
    } else if (from->id == TYPE_DATE && type_is_numeric(to)) {
        function = "`UNIX_DATE`";
    }
    if (function && cast->cast.mode != CAST_LEGACY) {
        error_set(analyzer->err, ERR_CAST_WITH_FUNC_SUGGESTION, shown, source, target,
                  param_text("functionNames", function));
    } else if (cast->cast.mode == CAST_ANSI && cast_is_allowed(from, to, CAST_LEGACY)) {
        error_set(analyzer->err, ERR_CAST_WITH_CONF_SUGGESTION, shown, source, target,
                  param_text("config", "\"spark.sql.ansi.enabled\""), param_text("configVal", "'false'"));
    } else {
        error_set(analyzer->err, ERR_CAST_WITHOUT_SUGGESTION, shown, source, target);
    }
}

const Expr *make_cast(const Analyzer *analyzer, const Expr *value, const Type *type, bool is_try) {
    const Expr *special = make_special_datetime(analyzer, value, type);
    if (special) {
        return special;
    }
    /* An integer literal meets a decimal with only the digits that it has, and the cast of one does not. */
    if (type_equal(value->type, type) && (value->kind != EXPR_LITERAL || !type_is_integral(type))) {
        return value;
    }
    Expr cast = {.kind = EXPR_CAST,
                 .type = type,
                 .children = EXPR_LIST(analyzer->arena, value),
                 .cast.semantics = analyzer->semantics,
                 .cast.mode = is_try ? CAST_TRY : cast_session_mode(analyzer->semantics)};
    if (!cast_is_allowed(value->type, type, cast.cast.mode)) {
        refuse_cast(analyzer, &cast);
        return NULL;
    }
    cast.nullable = value->nullable || cast_may_give_null(value->type, type, cast.cast.mode);
    return expr_make(analyzer->arena, cast);
}

const Expr *resolve_cast(const Scope *scope, const Expr *expr) {
    const Expr *value = resolve_expression(scope, expr->children.items[0]);
    const Type *type = type_without_lengths(scope->analyzer->arena, expr->type);
    value = value ? make_cast(scope->analyzer, value, type, expr->cast.mode == CAST_TRY) : NULL;
    return sized_strings_fit_cast(scope->analyzer, value, expr);
}
