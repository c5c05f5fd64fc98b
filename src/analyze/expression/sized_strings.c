/* sized_strings.c: CHAR(n) and VARCHAR(n). Only a table's declaration has them: values are checked and padded as they
 * are stored, padded again as they are read, and a CHAR column is compared as if the other side were padded too. */
#include "analyze/expression/sized_strings.h"
#include "analyze/call/calls.h"
#include "analyze/expression/conditionals.h"
#include "analyze/naming/names.h"
#include "eval/eval.h"

typedef struct Fitting {
    const Analyzer *analyzer;
    bool storing;
    uint32_t variable_count;
} Fitting;

static bool needs_fitting(const Type *declared, bool storing) {
    bool needs = declared->length && (storing || declared->padded);
    for (size_t at = 0; !needs && at < declared->fields.count; at++) {
        needs = needs_fitting(type_child(declared, at), storing);
    }
    return needs;
}

static const Expr *fit(Fitting fitting, const Expr *value, const Type *declared);

static const Expr *fit_struct(Fitting fitting, const Expr *value, const Type *declared) {
    const Analyzer *analyzer = fitting.analyzer;
    SymbolList fields = star_struct_fields(analyzer->arena, value);
    for (size_t at = 0; at < fields.count; at++) {
        if (!(fields.items[at].value = fit(fitting, fields.items[at].value, type_child(declared, at)))) {
            return NULL;
        }
    }
    const Expr *fitted = make_struct(analyzer, fields);
    const Expr *present = fitted ? MAKE_CALL(analyzer, "isnotnull", value) : NULL;
    return present ? make_case(analyzer, value, EXPR_LIST(analyzer->arena, present, fitted)) : NULL;
}

/* The items of an array, or the keys or the values of a map. */
static const Expr *fit_part(Fitting fitting, const Expr *list, const Type *declared, size_t part) {
    Arena *arena = fitting.analyzer->arena;
    ExprList children = EXPR_LIST(arena, list);
    for (size_t at = 0; at < declared->fields.count; at++) {
        Field field = list->type->fields.items[at];
        list_push(arena, &children,
                  expr_make(arena, (Expr){.kind = EXPR_VARIABLE,
                                          .type = field.type,
                                          .nullable = field.nullable,
                                          .name = field.name,
                                          .variable.number = fitting.variable_count++}));
    }
    const Expr *body = children.items[0] = fit(fitting, children.items[1 + part], type_child(declared, part));
    if (!body) {
        return NULL;
    }
    const Expr *lambda = expr_make(
        arena, (Expr){.kind = EXPR_LAMBDA, .type = body->type, .nullable = body->nullable, .children = children});
    Str of_map = part ? STR("transform_values") : STR("transform_keys");
    Str function = declared->id == TYPE_ARRAY ? STR("transform") : of_map;
    return make_call(fitting.analyzer, function, EXPR_LIST(arena, list, lambda));
}

static const Expr *fit(Fitting fitting, const Expr *value, const Type *declared) {
    if (!needs_fitting(declared, fitting.storing)) {
        return value;
    }
    if (declared->id == TYPE_STRING) {
        Arena *arena = fitting.analyzer->arena;
        Str store = declared->padded ? STR("store_char") : STR("store_varchar");
        Str function = fitting.storing ? store : STR("pad_char");
        return make_call(fitting.analyzer, function,
                         EXPR_LIST(arena, value, make_integer(arena, TYPE_INT, declared->length - 1)));
    }
    if (declared->id == TYPE_STRUCT) {
        return fit_struct(fitting, value, declared);
    }
    for (size_t part = 0; value && part < declared->fields.count; part++) {
        value = needs_fitting(type_child(declared, part), fitting.storing) ? fit_part(fitting, value, declared, part)
                                                                           : value;
    }
    return value;
}

const Expr *analyze_stored_value(const Analysis *analysis, const Expr *value, const Type *declared, Error *err) {
    if (semantics_has(analysis->semantics, WITH_CHAR_AS_STRING)) {
        return value;
    }
    Analyzer analyzer = analyzer_for(analysis, err);
    return fit((Fitting){.analyzer = &analyzer, .storing = true}, value, declared);
}

const Expr *sized_strings_fit_cast(const Analyzer *analyzer, const Expr *value, const Expr *cast) {
    if (!value || !semantics_has(analyzer->semantics, WITH_CHAR_IN_CASTS) || !needs_fitting(cast->type, true)) {
        return value;
    }
    if (cast->cast.mode == CAST_TRY) {
        error_unsupported(analyzer->err, "TRY_CAST to CHAR or VARCHAR with spark.sql.preserveCharVarcharTypeInfo");
        return NULL;
    }
    return fit((Fitting){.analyzer = analyzer, .storing = true}, value, cast->type);
}

const Type *analyze_declared_type(Arena *arena, Semantics semantics, const Type *type) {
    if (!semantics_has(semantics, WITH_CHAR_AS_VARCHAR) || !needs_fitting(type, false)) {
        return type;
    }
    if (type->id == TYPE_STRING) {
        return type_sized_string(arena, type->length - 1, false);
    }
    FieldList fields = {0};
    for (size_t at = 0; at < type->fields.count; at++) {
        Field field = type->fields.items[at];
        field.type = analyze_declared_type(arena, semantics, field.type);
        list_push(arena, &fields, field);
    }
    return type_nested(arena, type->id, fields);
}

const Plan *analyze_read(const Analysis *analysis, const Plan *table, FieldList declared, Error *err) {
    if (semantics_has(analysis->semantics, WITH_CHAR_AS_STRING)) {
        return table;
    }
    Analyzer analyzer = analyzer_for(analysis, err);
    bool pads = !semantics_has(analysis->semantics, WITH_NO_PADDING_ON_READ);
    ExprList columns = {0};
    bool changed = false;
    for (size_t at = 0; at < declared.count; at++) {
        const Type *type = declared.items[at].type;
        const Expr *column = table->output.items[at];
        const Expr *value = pads ? fit((Fitting){.analyzer = &analyzer}, column, type) : column;
        if (!value) {
            return NULL;
        }
        if (value != column || type->padded) {
            Expr alias = *expr_alias(analysis->arena, value, column->name);
            alias.char_length = type->padded ? type->length - 1 : 0;
            column = expr_make(analysis->arena, alias);
            changed = true;
        }
        list_push(analysis->arena, &columns, column);
    }
    return changed ? plan_project(analysis->arena, table, columns) : table;
}

/* The characters in a CHAR column or a constant string, or -1 for anything else. */
static int64_t compared_length(const Analyzer *analyzer, const Expr *operand) {
    if (operand->char_length) {
        return operand->char_length;
    }
    bool is_text = operand->type->id == TYPE_STRING && analyzer_is_constant(operand);
    const Expr *length = is_text ? MAKE_CALL(analyzer, "length", operand) : NULL;
    const Vector *value = length ? eval_constant(analyzer->arena, length, analyzer->err) : NULL;
    if (value && vector_is_valid(value, 0)) {
        return (int64_t)vector_integer_at(value, 0);
    }
    return value || operand->type->id == TYPE_NULL ? 0 : -1;
}

ExprList sized_strings_pad_for_comparison(const Analyzer *analyzer, ExprList operands) {
    Semantics semantics = analyzer->semantics;
    if (semantics_has(semantics, WITH_CHAR_IN_CASTS) || semantics_has(semantics, WITH_CHAR_AS_STRING)) {
        return operands;
    }
    bool is_full_length =
        !semantics_has(semantics, WITH_NO_PADDING_ON_READ) || semantics_has(semantics, WITH_NO_PADDING_IN_COMPARISONS);
    bool has_char = false;
    for (size_t at = 0; at < operands.count; at++) {
        has_char |= operands.items[at]->char_length > 0;
    }
    int64_t longest = 0;
    for (size_t at = 0; has_char && at < operands.count; at++) {
        int64_t length = compared_length(analyzer, operands.items[at]);
        has_char = length >= 0;
        longest = MAX(longest, length);
    }
    ExprList padded = {0};
    for (size_t at = 0; has_char && at < operands.count; at++) {
        const Expr *operand = operands.items[at];
        const Expr *longer =
            is_full_length && operand->char_length == longest
                ? NULL
                : MAKE_CALL(analyzer, "pad_char", operand, make_integer(analyzer->arena, TYPE_INT, longest));
        list_push(analyzer->arena, &padded, longer ? longer : operand);
    }
    return has_char ? padded : operands;
}
