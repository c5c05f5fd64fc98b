/* generators.c: functions that give any number of rows, in a select list, a LATERAL VIEW or FROM. Each explodes one
 * array or map; those that give several columns explode an array of structs. */
#include "analyze/generators.h"
#include "analyze/call/calls.h"
#include "analyze/call/named_arguments.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "analyze/relations.h"
#include "eval/eval.h"
#include "function/registry.h"

/* What a generator explodes, from its resolved arguments. */
typedef const Expr *Collect(const Analyzer *analyzer, const Expr *call, ExprList arguments);

static const Expr *wrong_type(const Analyzer *analyzer, const Expr *call, const Expr *argument, const char *required) {
    error_set(analyzer->err, ERR_UNEXPECTED_INPUT_TYPE, param_expr(analyzer, "sqlExpr", call),
              param_ordinal("paramIndex", 0), param_text("requiredType", required),
              param_expr(analyzer, "inputSql", argument), param_type("inputType", argument->type));
    return NULL;
}

static const Expr *collect_items(const Analyzer *analyzer, const Expr *call, ExprList arguments) {
    if (arguments.count != 1) {
        analyzer_fail_argument_count(analyzer, call->name, "1", arguments.count);
        return NULL;
    }
    const Expr *list = arguments.items[0];
    bool valid = list->type->id == TYPE_ARRAY || list->type->id == TYPE_MAP;
    return valid ? list : wrong_type(analyzer, call, list, "(\"ARRAY\" or \"MAP\")");
}

static const Expr *collect_structs(const Analyzer *analyzer, const Expr *call, ExprList arguments) {
    const Expr *list = collect_items(analyzer, call, arguments);
    bool valid = !list || (list->type->id == TYPE_ARRAY && type_child(list->type, 0)->id == TYPE_STRUCT);
    return valid ? list : wrong_type(analyzer, call, list, "\"ARRAY<STRUCT>\"");
}

static const Expr *collect_json_fields(const Analyzer *analyzer, const Expr *call, ExprList arguments) {
    if (arguments.count < 2) {
        analyzer_fail_argument_count(analyzer, call->name, "> 1", arguments.count);
        return NULL;
    }
    for (size_t at = 0; at < arguments.count; at++) {
        if (arguments.items[at]->type->id != TYPE_STRING) {
            error_set(analyzer->err, ERR_GENERATOR_NON_STRING_TYPE, param_id("funcName", call->name));
            return NULL;
        }
    }
    const Expr *fields = make_call(analyzer, STR("json_tuple_fields"), arguments);
    return fields ? MAKE_CALL(analyzer, "array", fields) : NULL;
}

static bool stack_height(const Analyzer *analyzer, const Expr *call, const Expr *given, size_t *height) {
    enum { MAX_HEIGHT = 100000 };
    if (given->type->id != TYPE_INT) {
        return wrong_type(analyzer, call, given, "\"INT\"");
    }
    if (!analyzer_is_constant(given)) {
        return error_set(analyzer->err, ERR_INPUT_NOT_CONSTANT, param_expr(analyzer, "sqlExpr", call),
                         param_id("inputName", STR("n")), param_type("inputType", given->type),
                         param_expr(analyzer, "inputExpr", given));
    }
    const Vector *value = eval_constant(analyzer->arena, given, analyzer->err);
    if (!value) {
        return false;
    }
    int64_t rows = vector_is_valid(value, 0) ? (int64_t)vector_integer_at(value, 0) : 0;
    if (rows < 1) {
        return error_set(analyzer->err, ERR_ARGUMENT_OUT_OF_RANGE, param_expr(analyzer, "sqlExpr", call),
                         param_id("exprName", STR("n")), param_text("valueRange", "(0, 2147483647]"),
                         param_int("currentValue", rows));
    }
    *height = (size_t)rows;
    return rows <= MAX_HEIGHT || error_limit(analyzer->err, "The number of rows of stack", MAX_HEIGHT);
}

/* The type that every value of one column has, apart from NULLs. */
static const Type *stack_column_type(const Analyzer *analyzer, const Expr *call, ExprList values, size_t column,
                                     size_t width) {
    const Type *type = type_of(TYPE_NULL);
    for (size_t at = column; at < values.count; at += width) {
        const Type *own = values.items[at]->type;
        if (type->id != TYPE_NULL && own->id != TYPE_NULL && !type_equal(type, own)) {
            error_set(analyzer->err, ERR_STACK_COLUMN_DIFF_TYPES, param_expr(analyzer, "sqlExpr", call),
                      param_int("columnIndex", (int64_t)column), param_type("leftType", type),
                      param_type("rightType", own));
            return NULL;
        }
        type = type->id == TYPE_NULL ? own : type;
    }
    return type;
}

static const Expr *collect_stack(const Analyzer *analyzer, const Expr *call, ExprList arguments) {
    Arena *arena = analyzer->arena;
    size_t height = 1;
    if (arguments.count < 2 ? !analyzer_fail_argument_count(analyzer, call->name, "> 1", arguments.count)
                            : !stack_height(analyzer, call, arguments.items[0], &height)) {
        return NULL;
    }
    ExprList values = {.items = arguments.items + 1, .count = arguments.count - 1};
    size_t width = (values.count + height - 1) / height;
    SymbolList *rows = ARENA_ARRAY(arena, SymbolList, height);
    for (size_t column = 0; column < width; column++) {
        const Type *type = stack_column_type(analyzer, call, values, column, width);
        if (!type) {
            return NULL;
        }
        Str name = arena_format(arena, "col%zu", column);
        for (size_t row = 0, at = column; row < height; row++, at += width) {
            const Expr *value =
                at < values.count ? coerce_to(analyzer, values.items[at], type) : expr_null(arena, type);
            list_push(arena, &rows[row], (Symbol){.name = name, .value = value});
        }
    }
    ExprList structs = {0};
    for (size_t row = 0; row < height; row++) {
        list_push(arena, &structs, make_struct(analyzer, rows[row]));
        if (!structs.items[row]) {
            return NULL;
        }
    }
    return make_call(analyzer, STR("array"), structs);
}

static Collect *const collectors[FUNCTION_RULE_COUNT] = {
    [RULE_EXPLODE] = collect_items,
    [RULE_INLINE] = collect_structs,
    [RULE_JSON_TUPLE] = collect_json_fields,
    [RULE_STACK] = collect_stack,
};

bool generator_exists(Str name) {
    const Function *function = function_for_call(name, 1);
    return function && function_is_generator(function);
}

bool resolve_generator(const Scope *scope, const Expr *call, bool outer, Generator *generator) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    const Function *function = built_in_function(call);
    Scope inside = *scope;
    inside.in_generator = true;
    const Expr *positional = resolve_check_plain_call(analyzer, call) ? named_arguments_place(analyzer, call) : NULL;
    ExprList arguments;
    if (!positional || !resolve_arguments(&inside, positional->children, &arguments)) {
        return error_at(analyzer->err, call->origin);
    }
    const Expr *collection = collectors[function->rule](analyzer, call, arguments);
    if (!collection) {
        return error_at(analyzer->err, call->origin);
    }
    generator->step =
        plan_generate(arena, plan_empty(arena, (ExprList){0}), collection, function->variant & GENERATOR_WITH_POSITION,
                      outer || (function->variant & GENERATOR_OUTER));
    generator->columns = function->rule != RULE_EXPLODE ? star_struct_fields(arena, generator->step->columns.items[0])
                                                        : relation_of(arena, generator->step, (StrList){0}).symbols;
    return true;
}

bool generator_name_columns(const Analyzer *analyzer, Generator *generator, StrList names) {
    if (names.count && names.count != generator->columns.count) {
        return error_set(analyzer->err, ERR_UDTF_ALIAS_NUMBER_MISMATCH,
                         param_int("aliasesSize", (int64_t)generator->columns.count),
                         param_str("aliasesNames", names_quoted(analyzer->arena, names)));
    }
    for (size_t at = 0; at < names.count; at++) {
        generator->columns.items[at].name = names.items[at];
    }
    return true;
}

const Plan *generator_attach(Arena *arena, const Plan *step, const Plan *child) {
    Plan node = *step;
    node.children = PLAN_LIST(arena, child);
    node.output = child->output;
    list_append(arena, &node.output, step->columns);
    return plan_make(arena, node);
}

/* Adds the generator's columns to the relation that it was resolved over. */
static void apply_generator(Arena *arena, Generator generator, StrList qualifier, Relation *relation) {
    ExprList outputs = relation->plan->output;
    for (size_t at = 0; at < generator.columns.count; at++) {
        const Expr *alias = expr_alias(arena, generator.columns.items[at].value, generator.columns.items[at].name);
        list_push(arena, &outputs, alias);
        list_push(arena, &relation->symbols, symbol_of(expr_column_of(arena, alias), qualifier));
    }
    relation->plan = plan_project(arena, generator_attach(arena, generator.step, relation->plan), outputs);
}

bool generator_join(const Analyzer *analyzer, const Plan *table, bool outer, Relation *relation) {
    Arena *arena = analyzer->arena;
    const Plan *alias = table->kind == PLAN_ALIAS ? table : NULL;
    const Plan *function = alias ? plan_child(alias, 0) : table;
    const Expr *call = expr_make(arena, (Expr){.kind = EXPR_FUNCTION,
                                               .origin = function->origin,
                                               .name = function->table_function.name,
                                               .children = function->table_function.arguments});
    Generator generator;
    if (!resolve_generator(&(Scope){.analyzer = analyzer, .input = relation->symbols}, call, outer, &generator) ||
        (alias && !(resolve_check_alias_count(analyzer, alias, generator.columns.count) &&
                    generator_name_columns(analyzer, &generator, alias->alias.column_names)))) {
        return false;
    }
    apply_generator(arena, generator, alias ? names_of_one(arena, alias->alias.name) : (StrList){0}, relation);
    return true;
}

bool resolve_lateral_view(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    const Expr *call = plan->lateral_view.call;
    if (!resolve_relation(analyzer, plan_child(plan, 0), relation)) {
        return false;
    }
    if (!generator_exists(call->name)) {
        return function_find(call->name)
                   ? error_set(analyzer->err, ERR_NOT_GENERATOR, param_id("functionName", call->name))
                   : error_set(analyzer->err, ERR_UNRESOLVED_ROUTINE, param_id("routineName", call->name));
    }
    Generator generator;
    if (!resolve_generator(&(Scope){.analyzer = analyzer, .input = relation->symbols}, call,
                           plan->lateral_view.is_outer, &generator) ||
        !generator_name_columns(analyzer, &generator, plan->lateral_view.column_aliases)) {
        return false;
    }
    apply_generator(analyzer->arena, generator, names_of_one(analyzer->arena, plan->lateral_view.table_alias),
                    relation);
    return true;
}
