/* python_tables.c: Python table functions that take a TABLE(...), or whose `analyze` method decides their columns.
 *
 * The table reaches the function as one struct for each row, with each of its partitions together and in order. */
#include "analyze/call/calls.h"
#include "analyze/call/python_calls.h"
#include "analyze/expression/casts.h"
#include "analyze/generators.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "analyze/relations.h"
#include "eval/eval.h"
#include "sql/grammar.h"

static bool is_table(const Expr *argument) {
    argument = argument->kind == EXPR_NAMED_ARGUMENT ? argument->children.items[0] : argument;
    return argument->kind == EXPR_SUBQUERY && argument->subquery.kind == SUBQUERY_TABLE;
}

static size_t find_table(ExprList arguments, size_t from) {
    for (size_t at = from; at < arguments.count; at++) {
        if (is_table(arguments.items[at])) {
            return at;
        }
    }
    return SIZE_MAX;
}

bool python_table_takes_table(const Analyzer *analyzer, const Plan *function) {
    const Expr *call =
        function->table_function.arguments.count == 1 ? function->table_function.arguments.items[0] : NULL;
    return call && str_is(function->table_function.name, "inline") && python_function_find(analyzer, call) &&
           find_table(call->children, 0) != SIZE_MAX;
}

bool python_table_analyze(const Analyzer *analyzer, PythonFunction *function, ExprList arguments, TableLayout *layout) {
    const Vector **values = ARENA_ARRAY(analyzer->arena, const Vector *, arguments.count);
    for (size_t at = 0; at < arguments.count; at++) {
        if (analyzer_is_constant(arguments.items[at]) &&
            !(values[at] = eval_constant(analyzer->arena, arguments.items[at], analyzer->err))) {
            return false;
        }
    }
    PythonQuestion question = {.function = function,
                               .types = expr_list_types(analyzer->arena, arguments),
                               .values = values,
                               .zone = analyzer->semantics.zone};
    return analyzer->analysis->ask_python(analyzer->analysis->definitions, &question, layout, analyzer->err);
}

/* ---- The table. ---- */

typedef struct TableCall {
    const Analyzer *analyzer;
    PythonFunction function;
    ExprList arguments; /* as written */
    size_t position;    /* of the table among them */
    Relation input;
    ExprList keys; /* unresolved: the partition keys, and then the sort keys */
    bool single_partition;
    SymbolList fields; /* what the function sees of each row */
} TableCall;

static const Expr *keyword(Arena *arena, Str name, const Expr *value) {
    return expr_make(arena, (Expr){.kind = EXPR_NAMED_ARGUMENT, .name = name, .children = EXPR_LIST(arena, value)});
}

/* The call's arguments with `row` for the table. */
static ExprList with_row(const TableCall *call, const Expr *row) {
    Arena *arena = call->analyzer->arena;
    ExprList arguments = expr_list(arena, call->arguments.items, call->arguments.count);
    const Expr **table = &arguments.items[call->position];
    *table = (*table)->kind == EXPR_NAMED_ARGUMENT ? keyword(arena, (*table)->name, row) : row;
    return arguments;
}

static bool parse_each(const Analyzer *analyzer, StrList texts, bool as_sort_keys, ExprList *parsed) {
    for (size_t at = 0; at < texts.count; at++) {
        Parser parser = parser_start(analyzer->arena, texts.items[at], analyzer->semantics, analyzer->err);
        parser.hides_origins = true;
        list_append(analyzer->arena, parsed,
                    as_sort_keys ? parse_sort_keys(&parser) : parse_named_expression_list(&parser));
        if (!parser_finish(&parser)) {
            return false;
        }
    }
    return true;
}

static bool select_fields(TableCall *call, StrList texts) {
    Scope scope = {.analyzer = call->analyzer, .input = call->input.symbols};
    ExprList items = {0};
    if (!parse_each(call->analyzer, texts, false, &items)) {
        return false;
    }
    call->fields = items.count ? (SymbolList){0} : call->fields;
    for (size_t at = 0; at < items.count; at++) {
        Symbol field = {.name = column_name_given(items.items[at]),
                        .value = resolve_expression(&scope, items.items[at])};
        if (!field.value) {
            return false;
        }
        if (!field.name.data) {
            return error_set(call->analyzer->err, ERR_UDTF_SELECTION_NEEDS_ALIAS,
                             param_str("expression", texts.items[0]));
        }
        list_push(call->analyzer->arena, &call->fields, field);
    }
    return true;
}

static bool follow_analyze_method(TableCall *call, const Expr *written) {
    const Analyzer *analyzer = call->analyzer;
    const Expr *row = make_struct(analyzer, call->fields);
    Expr shown = *written;
    PythonFunction function = call->function;
    ExprList values = {0}, arguments;
    TableLayout layout;
    shown.children = row ? with_row(call, row) : shown.children;
    if (!row || !python_split_keywords(analyzer, &shown, &function, &values) ||
        !resolve_arguments(&(Scope){.analyzer = analyzer}, values, &arguments) ||
        !python_table_analyze(analyzer, &function, arguments, &layout)) {
        return false;
    }
    function.keywords = (StrList){0};
    call->function = function;
    if ((layout.single_partition || layout.partition_keys.count || layout.sort_keys.count) &&
        (call->single_partition || call->keys.count)) {
        return error_set(analyzer->err, ERR_UDTF_LAYOUT_GIVEN_TWICE, param_id("functionName", function.name));
    }
    if (layout.single_partition ? layout.partition_keys.count
                                : layout.sort_keys.count && !layout.partition_keys.count) {
        return error_set(analyzer->err, ERR_UDTF_LAYOUT_INVALID, param_id("functionName", function.name));
    }
    call->single_partition |= layout.single_partition;
    return parse_each(analyzer, layout.partition_keys, false, &call->keys) &&
           parse_each(analyzer, layout.sort_keys, true, &call->keys) && select_fields(call, layout.selection);
}

/* Outputs the row, and then the value of each key. */
static const Plan *project_keys(const TableCall *call) {
    const Analyzer *analyzer = call->analyzer;
    Scope scope = {.analyzer = analyzer, .input = call->input.symbols};
    ExprList outputs = {0};
    const Expr *value = make_struct(analyzer, call->fields);
    for (size_t at = 0; value; at++) {
        list_push(analyzer->arena, &outputs, expr_alias(analyzer->arena, value, at ? STR("key") : STR("row")));
        if (at == call->keys.count) {
            return plan_project(analyzer->arena, call->input.plan, outputs);
        }
        const Expr *key = call->keys.items[at];
        value = resolve_expression(&scope, key->kind == EXPR_SORT_KEY ? key->children.items[0] : key);
        if (value && type_contains(value->type, TYPE_MAP)) {
            error_set(analyzer->err, ERR_INVALID_ORDERING_TYPE, param_expr(analyzer, "sqlExpr", key),
                      param_id("functionName", STR("sortorder")), param_type("dataType", value->type));
            return NULL;
        }
    }
    return NULL;
}

static const Plan *arrange_rows(const TableCall *call, const Plan *rows, SymbolList *partition) {
    static const Expr ascending = {.kind = EXPR_SORT_KEY, .sort_key.nulls_first = true};
    Arena *arena = call->analyzer->arena;
    ExprList order = {0};
    for (size_t at = 0; at < call->keys.count; at++) {
        const Expr *key = call->keys.items[at], *column = rows->output.items[at + 1];
        list_push(arena, &order, make_sort_key(arena, key->kind == EXPR_SORT_KEY ? key : &ascending, column));
        if (key->kind != EXPR_SORT_KEY) {
            list_push(arena, partition, (Symbol){.name = arena_format(arena, "_%zu", at), .value = column});
        }
    }
    if (partition->count || call->single_partition) {
        rows = plan_make(arena, (Plan){.kind = PLAN_REPARTITION,
                                       .children = PLAN_LIST(arena, rows),
                                       .output = rows->output,
                                       .repartition.keys = symbol_values(arena, *partition),
                                       .repartition.partition_count = !partition->count});
    }
    return order.count ? plan_sort(arena, rows, order, true) : rows;
}

bool resolve_python_table(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    const Expr *written = plan->table_function.arguments.items[0];
    TableCall call = {.analyzer = analyzer,
                      .function = python_function_of(arena, python_function_find(analyzer, written)),
                      .arguments = written->children,
                      .position = find_table(written->children, 0)};
    const Expr *table = call.arguments.items[call.position];
    table = table->kind == EXPR_NAMED_ARGUMENT ? table->children.items[0] : table;
    if (find_table(call.arguments, call.position + 1) != SIZE_MAX) {
        return error_set(analyzer->err, ERR_UDTF_TOO_MANY_TABLES, param_id("functionName", call.function.name));
    }
    if (!resolve_relation(analyzer, expr_subquery(table), &call.input)) {
        return false;
    }
    call.keys = table->children;
    call.single_partition = table->subquery.is_single_partition;
    call.fields = symbols_visible(arena, call.input.symbols);
    call.function.settings = options_with(arena, call.function.settings, STR(PYTHON_TABLE_POSITION),
                                          arena_format(arena, "%zu", call.position));
    bool is_typed = call.function.type->id == TYPE_STRUCT || follow_analyze_method(&call, written);
    const Plan *rows = is_typed ? project_keys(&call) : NULL;
    if (!rows) {
        return false;
    }
    SymbolList partition = {0};
    *relation = (Relation){.plan = arrange_rows(&call, rows, &partition)};
    ExprList arguments = with_row(&call, rows->output.items[0]);
    if (partition.count) {
        list_push(arena, &arguments, keyword(arena, STR(PYTHON_PARTITION_KEYWORD), make_struct(analyzer, partition)));
    }
    Plan generator = *plan;
    generator.table_function.arguments = EXPR_LIST(arena, python_function_call(arena, &call.function, arguments));
    return generator_join(analyzer, &generator, false, relation);
}
