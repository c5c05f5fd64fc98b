/* scripts.c: TRANSFORM. Where its rows are ROW FORMAT DELIMITED, the script itself sees only strings. */
#include "analyze/call/calls.h"
#include "analyze/relations.h"
#include "plan/external/script.h"

static bool uses_casts(const Analyzer *analyzer, const Plan *script, const char *side) {
    return options_get(script_settings(analyzer->arena, script, side), SCRIPT_USES_CASTS).data;
}

static const Expr *convert(const Analyzer *analyzer, const Expr *value, const Type *type) {
    Arena *arena = analyzer->arena;
    if (type_is_nested(value->type)) {
        return make_call(analyzer, STR("to_json"), EXPR_LIST(arena, value));
    }
    return type_is_nested(type) ? make_call(analyzer, STR("from_json"),
                                            EXPR_LIST(arena, value, expr_literal(arena, value_null(arena, type))))
                                : expr_cast(arena, value, type, CAST_TRY, analyzer->semantics);
}

/* The child's columns as the types of `columns`, or if there are none, as strings. */
static const Plan *convert_all(const Analyzer *analyzer, const Plan *child, ExprList columns) {
    ExprList converted = {0};
    for (size_t at = 0; at < child->output.count; at++) {
        const Expr *column = child->output.items[at];
        const Expr *value = convert(analyzer, column, columns.count ? columns.items[at]->type : type_of(TYPE_STRING));
        if (!value) {
            return NULL;
        }
        list_push(analyzer->arena, &converted, expr_alias(analyzer->arena, value, column->name));
    }
    return plan_project(analyzer->arena, child, converted);
}

/* ADD FILE and --files list them in spark.files. */
static Options added_files(const Analyzer *analyzer) {
    Options files = {0};
    for (Str rest = options_get(analyzer->analysis->settings, "spark.files"); rest.size;) {
        size_t comma = str_find(rest, STR(",")), size = MIN(comma, rest.size);
        list_push(analyzer->arena, &files, (Option){.key = str_slice(rest, 0, size), .value = STR("")});
        rest = str_slice(rest, MIN(size + 1, rest.size), rest.size);
    }
    return files;
}

bool resolve_script(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    const Plan *child = resolve_query(analyzer, plan_child(plan, 0));
    child = child && uses_casts(analyzer, plan, SCRIPT_INPUT) ? convert_all(analyzer, child, (ExprList){0}) : child;
    if (!child) {
        return false;
    }
    bool casts_output = uses_casts(analyzer, plan, SCRIPT_OUTPUT);
    Options zone = options_with(arena, (Options){0}, STR("timeZone"), zone_name(analyzer->semantics.zone));
    Plan script = {.kind = PLAN_SCRIPT, .children = PLAN_LIST(arena, child), .script.command = plan->script.command};
    script.script.settings = script_add_settings(arena, script_add_settings(arena, plan->script.settings, "", zone),
                                                 SCRIPT_FILE, added_files(analyzer));
    for (size_t at = 0; at < plan->columns.count; at++) {
        const Expr *column = plan->columns.items[at];
        list_push(arena, &script.columns,
                  expr_new_column(arena, column->name, casts_output ? type_of(TYPE_STRING) : column->type, true));
    }
    script.output = script.columns;
    const Plan *result = plan_make(arena, script);
    result = casts_output ? convert_all(analyzer, result, plan->columns) : result;
    if (result) {
        *relation = relation_of(arena, result, (StrList){0});
    }
    return result;
}
