/* store.c: fitting a query's columns to those of the table that it is inserted into. */
#include "analyze/analyzer.h"

static bool choose_mode(const Analysis *analysis, CastMode *mode, Error *err) {
    Str policy = options_get(analysis->settings, "spark.sql.storeAssignmentPolicy");
    *mode = str_is_fold(policy, "legacy") ? CAST_LEGACY : CAST_STORE;
    return !str_is_fold(policy, "strict") || error_unsupported(err, "the STRICT store assignment policy");
}

const Plan *analyze_store(const Analysis *analysis, const Plan *query, const Type *columns, Str table, Error *err) {
    Arena *arena = analysis->arena;
    const Analyzer analyzer = analyzer_for(analysis, err);
    CastMode mode = CAST_STORE;
    if (!choose_mode(analysis, &mode, err)) {
        return NULL;
    }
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
        if (!cast_is_allowed(value->type, type, mode)) {
            error_set(err, ERR_CANNOT_SAFELY_CAST, param_str("tableName", table), param_id("colName", field->name),
                      param_type("srcType", value->type), param_type("targetType", field->type));
            return NULL;
        }
        value = store_sized_strings(&analyzer, expr_cast(arena, value, type, mode, analysis->semantics), field->type);
        if (!value) {
            return NULL;
        }
        list_push(arena, &stored, expr_alias(arena, value, field->name));
    }
    return plan_project(arena, query, stored);
}
