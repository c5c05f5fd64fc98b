/* sources.c: the relations that have no input: tables, files, SQL, ranges and checkpoints. */
#include "analyze/call/calls.h"
#include "connect/translate/translate.h"
#include "dataframe/checkpoints.h"
#include "plan/identity.h"
#include "session/history/time_travel.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"
#include "session/settings/default_file_system.h"
#include "session/settings/source_options.h"
#include "session/settings/variables.h"

/* A column of a table keeps its comment as metadata. */
static void note_comments(FrameBuilder *builder, const Type *schema) {
    ExprList columns = relation_columns(builder->arena, builder->frame->relation);
    Wire__DataType *described = wire_type(builder->request->arena, schema);
    for (size_t at = 0; at < MIN(columns.count, schema->fields.count); at++) {
        frame_builder_note_metadata(builder, columns.items[at], described->record->fields[at]->metadata);
    }
}

static bool read_table(FrameBuilder *builder, const Wire__NamedTable *message) {
    Plan table = {.kind = PLAN_RELATION, .relation.name = translate_table_name(builder, message->name)};
    Options options = wire_options(builder->arena, message->options, message->n_options);
    Object object;
    if (!time_travel_move_options(&builder->command, &options, &table, builder->err) ||
        !frame_builder_analyze(builder, plan_make(builder->arena, table))) {
        return false;
    }
    Command *command = builder->request;
    StandInRequest stand_in = {.name = table.relation.name, .current = command->session->current, .is_statement = true};
    if (!stand_ins_find(command->session->stand_ins, command, &stand_in, builder->err)) {
        return false;
    }
    if (stand_in.plan) { /* one that has a database is read as a table, with its options, once that has been written */
        return !message->n_options || stand_in.qualifier.count > 1 ||
               frame_builder_unsupported(builder, "a reader's options for a temporary view of a pipeline");
    }
    if (!command_find_object(builder->request, table.relation.name, &object, builder->err) || !object.table) {
        return true;
    }
    Relation *relation = &builder->frame->relation;
    if (options.count) {
        relation->plan = source_options_read_table(&builder->command, &object, relation->plan, options, builder->err);
    }
    if (!relation->plan) {
        return frame_builder_fail(builder);
    }
    if (!object.temporary && !table.relation.as_of) {
        note_comments(builder, type_struct(builder->arena, table_columns(builder->request->arena, object.table)));
    }
    return true;
}

/* Has each new scan of a path keep the files that it has just listed. A view's text lists them at each use. */
static const Plan *keep_listings(const Plan *plan, void *context, Error *err) {
    PlanMemo *memo = context;
    Arena *arena = memo->arena;
    if (plan->identity || plan->kind == PLAN_VIEW) {
        return plan;
    }
    if (plan->kind != PLAN_SCAN || plan->scan.source->table.data || plan->scan.source->is_pinned) {
        return plan_rewrite_inputs(memo, plan, keep_listings, memo, err);
    }
    Plan scan = *plan;
    scan.scan.source = source_pin(arena, plan_source(plan), err);
    return scan.scan.source ? plan_make(arena, scan) : NULL;
}

static bool scan_paths(FrameBuilder *builder, Str format, StrList paths, Options options, const Type *schema) {
    Arena *arena = builder->arena;
    PathRequest request = {.provider = format, .paths = paths, .options = options, .schema = schema};
    const Source *source = command_resolve_paths(&builder->command, request, builder->err);
    if (!source) {
        return false;
    }
    bool adopted = frame_builder_adopt(
        builder, keep_listings(plan_scan(arena, source), &(PlanMemo){.arena = arena}, builder->err));
    note_comments(builder, source->data_schema);
    return adopted;
}

static bool read_files(FrameBuilder *builder, const Wire__Files *message) {
    Arena *arena = builder->arena;
    Options options = wire_options(arena, message->options, message->n_options);
    StrList paths = wire_strs(arena, message->paths, message->n_paths);
    Str format = *message->format ? wire_str(arena, message->format)
                                  : settings_text(builder->command.session->settings, "spark.sql.sources.default");
    const Type *schema = *message->schema ? translate_type_text(builder, str_from(message->schema)) : NULL;
    if (schema && schema->id != TYPE_STRUCT) {
        return frame_builder_refuse(builder, ERR_INVALID_PLAN_INPUT, param_text("reason", "a schema must be a struct"));
    }
    const Format *file_format;
    if (builder->failed || !table_provider_find(format, &file_format, builder->err)) {
        return false;
    }
    if (!paths.count && !options_get(options, "path").data) {
        return error_set(builder->err, ERR_READ_WITHOUT_PATH, param_str("format", format));
    }
    paths = paths.count ? paths : names_of_one(arena, options_get(options, "path"));
    for (Str *path = paths.items; path < paths.items + paths.count; path++) {
        if (!default_file_system_qualify(arena, builder->command.session->settings, *path, path, builder->err)) {
            return false;
        }
    }
    return scan_paths(builder, format, paths, options, schema ? type_as_read(arena, schema) : NULL);
}

bool translate_read(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Read *read = message->read;
    if (read->is_streaming) {
        return frame_builder_unsupported(builder, "streaming");
    }
    if (read->table) {
        return read_table(builder, read->table);
    }
    return read->files ? read_files(builder, read->files) : wire_refuse(builder->err, "a read names no source");
}

/* ---- SQL. ---- */

/* The DataFrames that the text names, as in spark.sql("... {df}", df=df), become tables of WITH. */
static const Plan *with_tables(FrameBuilder *builder, PlanList tables, const Plan *query) {
    if (!query || !tables.count) {
        return query;
    }
    list_push(builder->arena, &tables, query);
    return plan_make(builder->arena, (Plan){.kind = PLAN_WITH, .children = tables});
}

static PlanList referenced_tables(FrameBuilder *builder, const Wire__WithRelations *message) {
    PlanList tables = {0};
    for (size_t at = 0; message && at < message->n_references; at++) {
        const Wire__Relation *reference = message->references[at];
        const Frame *frame =
            reference->kind_case == WIRE__RELATION__KIND_ALIAS ? translate_relation(builder, reference) : NULL;
        if (frame) {
            checkpoints_pin(builder->store, frame->relation.plan);
            Plan alias = {.kind = PLAN_ALIAS, .alias.name = wire_str(builder->arena, reference->alias->name)};
            list_push(builder->arena, &tables, unresolved_over(builder, frame_plan(builder->arena, frame), alias));
        }
    }
    return tables;
}

const Statement *translate_statement(FrameBuilder *builder, const Wire__Relation *message) {
    Arena *arena = builder->arena;
    const Wire__WithRelations *with =
        message->kind_case == WIRE__RELATION__KIND_WITH_RELATIONS ? message->with_relations : NULL;
    message = with ? with->root : message;
    if (message->kind_case != WIRE__RELATION__KIND_SQL) {
        wire_refuse(builder->err, "the command holds no SQL");
        return NULL;
    }
    const Wire__Sql *sql = message->sql;
    ExprList parameters = translate_expressions(builder, sql->positional_arguments, sql->n_positional_arguments);
    for (size_t at = 0; at < sql->n_named_arguments; at++) {
        const Expr *value = translate_expression(builder, sql->named_arguments[at]->value);
        Str name = wire_str(arena, sql->named_arguments[at]->name);
        if (value->kind == EXPR_LITERAL) {
            session_note_secret_value(builder->command.session, name, expr_value(value));
        }
        list_push(arena, &parameters, unresolved_alias(builder, value, name));
    }
    PlanList tables = referenced_tables(builder, with);
    Str text;
    Str unset_variable;
    if (builder->failed || !variables_substitute(builder->request->arena, builder->command.session,
                                                 wire_bytes(sql->text), &text, &unset_variable, builder->err)) {
        return NULL;
    }
    doubt_inherit(builder->command.doubt, unset_variable);
    builder->request->text = text;
    ParseContext context = command_parse_context(&builder->command);
    context.arguments = parameters;
    const Statement *parsed = statement_parse(arena, text, builder->command.semantics, &context, builder->err);
    if (!parsed) {
        frame_builder_fail_parsing(builder);
        return NULL;
    }
    Statement *statement = arena_copy(arena, parsed, sizeof(Statement));
    statement->query = with_tables(builder, tables, statement->query);
    for (size_t at = 0; at < statement->inserts.count; at++) {
        statement->inserts.items[at].query = with_tables(builder, tables, statement->inserts.items[at].query);
    }
    return statement;
}

bool translate_sql(FrameBuilder *builder, const Wire__Relation *message) {
    const Statement *statement = translate_statement(builder, message);
    if (statement && statement->kind != STATEMENT_QUERY) {
        return frame_builder_unsupported(builder, "a command where a query is expected");
    }
    if (!statement || !frame_builder_analyze(builder, statement->query)) {
        return false;
    }
    Relation *relation = &builder->frame->relation;
    relation->symbols = symbols_visible(builder->arena, relation->symbols);
    relation->plan = keep_listings(relation->plan, &(PlanMemo){.arena = builder->arena}, builder->err);
    return relation->plan;
}

/* ---- The others. ---- */

bool translate_range(FrameBuilder *builder, const Wire__Relation *message) {
    Arena *arena = builder->arena;
    const Wire__Range *range = message->range;
    Plan call = {.kind = PLAN_TABLE_FUNCTION, .table_function.name = STR("range")};
    call.table_function.arguments =
        EXPR_LIST(arena, make_integer(arena, TYPE_BIGINT, range->start), make_integer(arena, TYPE_BIGINT, range->end),
                  make_integer(arena, TYPE_BIGINT, range->step));
    if (range->has_partitions) {
        list_push(arena, &call.table_function.arguments, make_integer(arena, TYPE_INT, range->partitions));
    }
    return frame_builder_analyze(builder, plan_make(arena, call));
}

bool translate_table_function(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__FunctionCall *call = message->table_function;
    return frame_builder_analyze(
        builder,
        plan_make(builder->arena, (Plan){.kind = PLAN_TABLE_FUNCTION,
                                         .table_function.name = arena_lower(builder->arena, str_from(call->name)),
                                         .table_function.arguments =
                                             translate_expressions(builder, call->arguments, call->n_arguments)}));
}

bool translate_checkpoint(FrameBuilder *builder, const Wire__Relation *message) {
    const Checkpoint *checkpoint = checkpoint_find(builder->store, str_from(message->checkpoint->id));
    if (!checkpoint) {
        return wire_refuse(builder->err, "the checkpoint has been released");
    }
    builder->frame->relation = frame_builder_add_input(builder, checkpoint->frame, builder->enclosing)->relation;
    return true;
}
