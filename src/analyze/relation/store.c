/* store.c: fitting a query's columns to those of the table that it is inserted into. */
#include "analyze/naming/messages.h"
#include "config/settings.h"
#include "function/coerce.h"

/* What the STRICT policy allows: no value can fail or lose digits. */
static bool only_widens(const Analysis *analysis, const Type *from, const Type *to) {
    if (from->id == TYPE_NULL || !type_is_nested(from)) {
        const Type *common = coerce_common_without_strings(analysis->arena, (const Type *[]){from, to}, 2, false);
        bool rounds = from->id == TYPE_DECIMAL && type_is_floating(to);
        return to->id == TYPE_STRING || (common && type_equal(common, to) && !rounds);
    }
    bool widens = true;
    for (size_t at = 0; widens && at < from->fields.count; at++) {
        widens = only_widens(analysis, type_child(from, at), type_child(to, at));
    }
    return widens;
}

/* The cast bears the column's name, for its error. */
static const Expr *cast_into(const Analysis *analysis, const Expr *value, Str column, const Type *type, CastMode mode) {
    const Expr *cast = expr_cast(analysis->arena, value, type, mode, analysis->semantics);
    if (cast == value) {
        return value;
    }
    Expr named = *cast;
    named.cast.target_column = column;
    return expr_make(analysis->arena, named);
}

const Plan *analyze_store(const Analysis *analysis, const Plan *query, const Type *columns, Str table, Error *err) {
    Arena *arena = analysis->arena;
    const Analyzer analyzer = analyzer_for(analysis, err);
    Str policy = settings_text(analysis->settings, "spark.sql.storeAssignmentPolicy");
    CastMode mode = str_is_fold(policy, "legacy") ? CAST_LEGACY : CAST_STORE;
    FieldList fields = columns->fields;
    if (query->output.count != fields.count) {
        error_set(err, query->output.count > fields.count ? ERR_INSERT_TOO_MANY_COLUMNS : ERR_INSERT_TOO_FEW_COLUMNS,
                  param_str("tableName", table), param_names(&analyzer, "tableColumns", fields),
                  param_columns(&analyzer, "dataColumns", query->output));
        return NULL;
    }
    ExprList stored = {0};
    for (size_t at = 0; at < fields.count; at++) {
        const Expr *value = query->output.items[at];
        const Field *field = &fields.items[at];
        const Type *type = type_without_lengths(arena, field->type);
        if (!cast_is_allowed(value->type, type, mode) ||
            (str_is_fold(policy, "strict") && !only_widens(analysis, value->type, type))) {
            error_set(err, ERR_CANNOT_SAFELY_CAST, param_str("tableName", table), param_id("colName", field->name),
                      param_type("srcType", value->type), param_type("targetType", field->type));
            return NULL;
        }
        value = analyze_stored_value(analysis, cast_into(analysis, value, field->name, type, mode), field->type, err);
        if (!value) {
            return NULL;
        }
        list_push(arena, &stored, expr_alias(arena, value, field->name));
    }
    return plan_project(arena, query, stored);
}
