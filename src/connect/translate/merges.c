/* merges.c: DataFrame.mergeInto and writeTo().overwrite(), each as a MERGE statement. */
#include "connect/translate/writes.h"
#include "session/names.h"

static Statement merge_of(FrameBuilder *request, const char *table, const Plan *rows) {
    return (Statement){.kind = STATEMENT_CHANGE_ROWS,
                       .name = translate_table_name(request, table),
                       .rows = {.source = rows, .source_alias = STR("source")}};
}

bool translate_overwrite_where(FrameBuilder *request, const Wire__WriteTo *message, const Plan *rows) {
    Arena *arena = request->arena;
    if (!message->condition) {
        return wire_refuse(request->err, "an overwrite needs a condition");
    }
    Statement merge = merge_of(request, message->name, rows);
    merge.rows.match = expr_boolean(arena, false);
    list_push(arena, &merge.rows.actions,
              (RowAction){.rows = ROWS_ONLY_IN_TARGET,
                          .verb = ROW_DELETE,
                          .condition = translate_expression(request, message->condition)});
    list_push(arena, &merge.rows.actions,
              (RowAction){.rows = ROWS_ONLY_IN_SOURCE, .verb = ROW_INSERT, .takes_all = true});
    const Table *table =
        request->failed ? NULL : command_get_table(request->request, merge.name, "overwrite", request->err);
    for (size_t at = 0; table && at < rows->output.count; at++) {
        Str name = rows->output.items[at]->name;
        if (command_find_column(request->request, table_columns(arena, table), name) == SIZE_MAX) {
            return error_set(request->err, ERR_INSERT_EXTRA_COLUMNS, param_object("tableName", table_name(table)),
                             param_id("extraColumns", name));
        }
    }
    return table && run_change_rows(request->request, &merge, request->err);
}

typedef struct MergeTranslation {
    FrameBuilder *request;
    RowChange *change;
} MergeTranslation;

/* The statement reads its source under new ids, so `df.name` goes back to being a name. */
static const Expr *column_as_name(const Expr *expr, void *context, UNUSED Error *err) {
    const MergeTranslation *merge = context;
    Arena *arena = merge->request->arena;
    if (expr->kind != EXPR_COLUMN) {
        return expr;
    }
    return expr_make(arena,
                     (Expr){.kind = EXPR_NAME,
                            .reference.parts = name_parts(
                                arena, (ObjectName){.database = merge->change->source_alias, .name = expr->name})});
}

static const Expr *translate_over_source(MergeTranslation *merge, const Wire__Expression *message) {
    FrameBuilder *request = merge->request;
    return expr_rewrite_up(request->arena, translate_expression(request, message), column_as_name, merge, request->err);
}

static void add_action(MergeTranslation *merge, MergeRows rows, const Wire__MergeAction *message) {
    FrameBuilder *request = merge->request;
    Wire__MergeVerb verb = message->verb;
    bool inserts = verb == WIRE__MERGE_VERB__MERGE_INSERT || verb == WIRE__MERGE_VERB__MERGE_INSERT_ALL;
    RowVerb change = verb == WIRE__MERGE_VERB__MERGE_DELETE ? ROW_DELETE : ROW_UPDATE;
    RowAction action = {.rows = rows,
                        .verb = inserts ? ROW_INSERT : change,
                        .condition = message->condition ? translate_over_source(merge, message->condition) : NULL,
                        .takes_all =
                            verb == WIRE__MERGE_VERB__MERGE_INSERT_ALL || verb == WIRE__MERGE_VERB__MERGE_UPDATE_ALL};
    bool valid = inserts == (rows == ROWS_ONLY_IN_SOURCE);
    for (size_t at = 0; at < message->n_assignments; at++) {
        const Expr *column = translate_expression(request, message->assignments[at]->column);
        valid &= column->kind == EXPR_NAME;
        list_push(request->arena, &action.assignments,
                  (Assignment){.column = column->reference.parts,
                               .value = translate_over_source(merge, message->assignments[at]->value)});
    }
    if (!valid) {
        frame_builder_refuse(request, ERR_INVALID_PLAN_INPUT,
                             param_text("reason", "an action of a merge is malformed"));
    }
    list_push(request->arena, &merge->change->actions, action);
}

static void add_actions(MergeTranslation *merge, MergeRows rows, Wire__MergeStep *const *steps, size_t count) {
    for (size_t at = 0; at < count; at++) {
        add_action(merge, rows, steps[at]->action);
    }
}

bool merge_frame(FrameBuilder *request, const Wire__Merge *message, Frame *source, const Plan *rows) {
    if (message->evolves_schema) {
        return error_unsupported(request->err, "a merge with schema evolution");
    }
    Statement statement = merge_of(request, message->table, rows);
    MergeTranslation merge = {.request = request, .change = &statement.rows};
    SymbolList symbols = frame_builder_add_input(request, source, false)->relation.symbols;
    if (symbols.count && symbols.items[0].qualifier.count) {
        statement.rows.source_alias = symbols.items[0].qualifier.items[symbols.items[0].qualifier.count - 1];
    }
    request->request->text = arena_format(request->arena, "mergeInto(%s)", message->table);
    statement.rows.match = translate_over_source(&merge, message->condition);
    add_actions(&merge, ROWS_MATCHED, message->matched, message->n_matched);
    add_actions(&merge, ROWS_ONLY_IN_SOURCE, message->only_in_source, message->n_only_in_source);
    add_actions(&merge, ROWS_ONLY_IN_TARGET, message->only_in_target, message->n_only_in_target);
    return !request->failed && (statement.rows.actions.count || error_set(request->err, ERR_MERGE_WITHOUT_WHEN)) &&
           run_change_rows(request->request, &statement, request->err);
}
