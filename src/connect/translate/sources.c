/* sources.c: the relations that have no input: tables, files, SQL, ranges and checkpoints. */
#include "connect/checkpoints.h"
#include "connect/translate/translate.h"
#include "plan/identity.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"
#include "session/settings/default_file_system.h"
#include "session/settings/source_options.h"
#include "session/settings/variables.h"

/* A column of a table keeps its comment as metadata. */
static void note_comments(Translation *translation, const Type *schema) {
    ExprList columns = relation_columns(translation->arena, translation->frame->relation);
    Wire__DataType *described = wire_type(translation->request->arena, schema);
    for (size_t at = 0; at < MIN(columns.count, schema->fields.count); at++) {
        frame_note_metadata(translation, columns.items[at], described->record->fields[at]->metadata);
    }
}

static bool read_table(Translation *translation, const Wire__NamedTable *message) {
    Plan table = {.kind = PLAN_RELATION, .relation.name = translate_table_name(translation, message->name)};
    Object object;
    if (!translation_analyze(translation, plan_make(translation->arena, table))) {
        return false;
    }
    if (!command_find_object(translation->request, table.relation.name, &object, translation->err) || !object.table) {
        return true;
    }
    Options options = wire_options(translation->arena, message->options, message->n_options);
    Relation *relation = &translation->frame->relation;
    if (options.count) {
        relation->plan =
            source_options_read_table(&translation->command, &object, relation->plan, options, translation->err);
    }
    if (!relation->plan) {
        return translation_fail(translation);
    }
    if (!object.temporary) {
        note_comments(translation,
                      type_struct(translation->arena, table_columns(translation->request->arena, object.table)));
    }
    return true;
}

/* Has each new scan of a path keep the files that it has just listed. A view's text lists them at each use. */
static const Plan *keep_listings(const Plan *plan, void *arena, Error *err) {
    if (plan->identity || plan->kind == PLAN_VIEW) {
        return plan;
    }
    if (plan->kind != PLAN_SCAN || plan->scan.source->table.data || plan->scan.source->is_pinned) {
        return plan_map_inputs(arena, plan, keep_listings, arena, err);
    }
    Plan scan = *plan;
    scan.scan.source = source_pin(arena, plan_source(plan), err);
    return scan.scan.source ? plan_make(arena, scan) : NULL;
}

static bool scan_paths(Translation *translation, Str format, StrList paths, Options options, const Type *schema) {
    Arena *arena = translation->arena;
    PathRequest request = {.provider = format, .paths = paths, .options = options, .schema = schema};
    const Source *source = command_resolve_paths(&translation->command, request, translation->err);
    if (!source) {
        return false;
    }
    bool adopted = translation_adopt(translation, keep_listings(plan_scan(arena, source), arena, translation->err));
    note_comments(translation, source->data_schema);
    return adopted;
}

static bool read_files(Translation *translation, const Wire__Files *message) {
    Arena *arena = translation->arena;
    Options options = wire_options(arena, message->options, message->n_options);
    StrList paths = wire_strs(arena, message->paths, message->n_paths);
    Str format = *message->format ? wire_str(arena, message->format)
                                  : settings_text(translation->command.session->settings, "spark.sql.sources.default");
    const Type *schema = *message->schema ? translate_type_text(translation, str_from(message->schema)) : NULL;
    if (schema && schema->id != TYPE_STRUCT) {
        return translation_refuse(translation, ERR_INVALID_PLAN_INPUT,
                                  param_text("reason", "a schema must be a struct"));
    }
    const Format *file_format;
    if (translation->failed || !table_provider_find(format, &file_format, translation->err)) {
        return false;
    }
    if (!paths.count && !options_get(options, "path").data) {
        return error_set(translation->err, ERR_READ_WITHOUT_PATH, param_str("format", format));
    }
    paths = paths.count ? paths : names_of_one(arena, options_get(options, "path"));
    for (Str *path = paths.items; path < paths.items + paths.count; path++) {
        if (!default_file_system_qualify(arena, translation->command.session->settings, *path, path,
                                         translation->err)) {
            return false;
        }
    }
    return scan_paths(translation, format, paths, options, schema ? type_as_read(arena, schema) : NULL);
}

bool frame_read(Translation *translation, const Wire__Relation *message) {
    const Wire__Read *read = message->read;
    if (read->is_streaming) {
        return translation_unsupported(translation, "streaming");
    }
    return read->table   ? read_table(translation, read->table)
           : read->files ? read_files(translation, read->files)
                         : wire_refuse(translation->err, "a read names no source");
}

/* ---- SQL. ---- */

/* The DataFrames that the text names, as in spark.sql("... {df}", df=df), become tables of WITH. */
static const Plan *with_tables(Translation *translation, PlanList tables, const Plan *query) {
    if (!query || !tables.count) {
        return query;
    }
    list_push(translation->arena, &tables, query);
    return plan_make(translation->arena, (Plan){.kind = PLAN_WITH, .children = tables});
}

static PlanList referenced_tables(Translation *translation, const Wire__WithRelations *message) {
    PlanList tables = {0};
    for (size_t at = 0; message && at < message->n_references; at++) {
        const Wire__Relation *reference = message->references[at];
        const Frame *frame =
            reference->kind_case == WIRE__RELATION__KIND_ALIAS ? translate_relation(translation, reference) : NULL;
        if (frame) {
            checkpoints_pin(translation->client, frame->relation.plan);
            Plan alias = {.kind = PLAN_ALIAS, .alias.name = wire_str(translation->arena, reference->alias->name)};
            list_push(translation->arena, &tables,
                      unresolved_over(translation, frame_plan(translation->arena, frame), alias));
        }
    }
    return tables;
}

const Statement *translate_statement(Translation *translation, const Wire__Relation *message) {
    Arena *arena = translation->arena;
    const Wire__WithRelations *with =
        message->kind_case == WIRE__RELATION__KIND_WITH_RELATIONS ? message->with_relations : NULL;
    message = with ? with->root : message;
    if (message->kind_case != WIRE__RELATION__KIND_SQL) {
        wire_refuse(translation->err, "the command holds no SQL");
        return NULL;
    }
    const Wire__Sql *sql = message->sql;
    ExprList parameters = translate_expressions(translation, sql->positional_arguments, sql->n_positional_arguments);
    for (size_t at = 0; at < sql->n_named_arguments; at++) {
        const Expr *value = translate_expression(translation, sql->named_arguments[at]->value);
        Str name = wire_str(arena, sql->named_arguments[at]->name);
        if (value->kind == EXPR_LITERAL) {
            session_note_secret_value(translation->command.session, name, expr_value(value));
        }
        list_push(arena, &parameters, unresolved_alias(translation, value, name));
    }
    PlanList tables = referenced_tables(translation, with);
    Str text;
    Str unset_variable;
    if (translation->failed || !variables_substitute(translation->request->arena, translation->command.session,
                                                     wire_bytes(sql->text), &text, &unset_variable, translation->err)) {
        return NULL;
    }
    doubt_inherit(translation->command.doubt, unset_variable);
    translation->request->text = text;
    ParseContext context = command_parse_context(&translation->command);
    context.arguments = parameters;
    const Statement *parsed = statement_parse(arena, text, translation->command.semantics, &context, translation->err);
    if (!parsed) {
        translation_fail_parsing(translation);
        return NULL;
    }
    Statement *statement = arena_copy(arena, parsed, sizeof(Statement));
    statement->query = with_tables(translation, tables, statement->query);
    for (size_t at = 0; at < statement->inserts.count; at++) {
        statement->inserts.items[at].query = with_tables(translation, tables, statement->inserts.items[at].query);
    }
    return statement;
}

bool frame_sql(Translation *translation, const Wire__Relation *message) {
    const Statement *statement = translate_statement(translation, message);
    if (statement && statement->kind != STATEMENT_QUERY) {
        return translation_unsupported(translation, "a command where a query is expected");
    }
    if (!statement || !translation_analyze(translation, statement->query)) {
        return false;
    }
    Relation *relation = &translation->frame->relation;
    relation->symbols = symbols_visible(translation->arena, relation->symbols);
    relation->plan = keep_listings(relation->plan, translation->arena, translation->err);
    return relation->plan;
}

/* ---- The others. ---- */

bool frame_range(Translation *translation, const Wire__Relation *message) {
    Arena *arena = translation->arena;
    const Wire__Range *range = message->range;
    Plan call = {.kind = PLAN_TABLE_FUNCTION, .table_function.name = STR("range")};
    call.table_function.arguments =
        EXPR_LIST(arena, make_integer(arena, TYPE_BIGINT, range->start), make_integer(arena, TYPE_BIGINT, range->end),
                  make_integer(arena, TYPE_BIGINT, range->step));
    if (range->has_partitions) {
        list_push(arena, &call.table_function.arguments, make_integer(arena, TYPE_INT, range->partitions));
    }
    return translation_analyze(translation, plan_make(arena, call));
}

bool frame_table_function(Translation *translation, const Wire__Relation *message) {
    const Wire__FunctionCall *call = message->table_function;
    return translation_analyze(
        translation, plan_make(translation->arena,
                               (Plan){.kind = PLAN_TABLE_FUNCTION,
                                      .table_function.name = arena_lower(translation->arena, str_from(call->name)),
                                      .table_function.arguments =
                                          translate_expressions(translation, call->arguments, call->n_arguments)}));
}

bool frame_checkpoint(Translation *translation, const Wire__Relation *message) {
    const Checkpoint *checkpoint = checkpoint_find(translation->client, str_from(message->checkpoint->id));
    if (!checkpoint) {
        return wire_refuse(translation->err, "the checkpoint has been released");
    }
    translation->frame->relation =
        translation_add_input(translation, checkpoint->frame, translation->enclosing)->relation;
    return true;
}
