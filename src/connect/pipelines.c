/* pipelines.c: a client's pipelines by id, their definitions, and the events of their runs. */
#include "connect/pipelines.h"

#include "base/os/uuid.h"
#include "command/pipelines/run.h"
#include "connect/translate/translate.h"
#include "dataframe/checkpoints.h"
#include "value/utf8.h"

#include <time.h>

/* It lives in its pipeline's arena. */
struct ClientPipeline {
    Pipeline *pipeline;
    Str id;
    ClientPipeline *next;
};

static ClientPipeline **find_link(const Execute *execute, const char *id, Error *err) {
    for (ClientPipeline **link = &connect_state(execute->client)->pipelines; *link; link = &(*link)->next) {
        if (str_is((*link)->id, id)) {
            return link;
        }
    }
    error_set(err, ERR_PIPELINE_NOT_FOUND, param_text("graphId", id));
    return NULL;
}

static Pipeline *find_pipeline(const Execute *execute, const char *id, Error *err) {
    ClientPipeline **link = find_link(execute, id, err);
    return link ? (*link)->pipeline : NULL;
}

static void remove_pipeline(ClientPipeline **link) {
    Arena *arena = (*link)->pipeline->arena;
    *link = (*link)->next;
    arena_free(arena);
}

void pipelines_free(ConnectState *state) {
    while (state->pipelines) {
        remove_pipeline(&state->pipelines);
    }
}

bool pipelines_find_caller(Arena *arena, const Wire__User *user, SqlCaller *caller, Error *err) {
    *caller = CALLER_PROGRAM;
    for (size_t at = 0; user && at < user->n_extensions; at++) {
        const Wire__Any *extension = user->extensions[at];
        if (strcmp(extension->type_url, "type.googleapis.com/spark.connect.PipelineAnalysisContext") != 0) {
            continue;
        }
        const Wire__PipelineContext *context =
            wire_read(arena, &wire__pipeline_context__descriptor, wire_bytes(extension->value), err);
        if (!context) {
            return false;
        }
        *caller = context->flow || *caller == CALLER_FLOW ? CALLER_FLOW : CALLER_PIPELINE;
    }
    return true;
}

/* ---- Defining. ---- */

static Str optional_text(Arena *arena, const char *text) { return text ? wire_str(arena, text) : (Str){0}; }

/* Unlike a source's options, settings have keys whose case counts. */
static Options settings_of(Arena *arena, Wire__KeyValue *const *pairs, size_t count) {
    Options settings = {0};
    for (size_t at = 0; at < count; at++) {
        settings_put(arena, &settings, settings_current_name(str_from(pairs[at]->key)),
                     str_from(pairs[at]->value ? pairs[at]->value : ""));
    }
    return settings;
}

static bool create(Execute *execute, FrameBuilder *request, const Wire__NewPipeline *message,
                   Wire__PipelineResult *result) {
    Arena *arena = request->arena;
    Str id;
    if (!uuid_random(arena, &id, request->err)) {
        return false;
    }
    Pipeline *pipeline =
        pipeline_new(request->request, optional_text(arena, message->catalog), optional_text(arena, message->database),
                     settings_of(arena, message->settings, message->n_settings), request->err);
    if (!pipeline) {
        return false;
    }
    ConnectState *state = connect_state(execute->client);
    ClientPipeline *entry = ARENA_NEW(pipeline->arena, ClientPipeline);
    *entry = (ClientPipeline){.pipeline = pipeline, .id = arena_str(pipeline->arena, id), .next = state->pipelines};
    state->pipelines = entry;
    result->created = WIRE_NEW(arena, pipeline_name);
    result->created->id = wire_text(arena, id);
    return true;
}

static bool drop(const Execute *execute, const Wire__PipelineName *message, Error *err) {
    ClientPipeline **link = find_link(execute, message->id, err);
    if (link) {
        remove_pipeline(link);
    }
    return link;
}

static Wire__DatasetNameHolder *wire_name(Arena *arena, ObjectName name) {
    Wire__DatasetNameHolder *holder = WIRE_NEW(arena, dataset_name_holder);
    holder->name = WIRE_NEW(arena, dataset_name);
    holder->name->name = wire_text(arena, name.name);
    if (name.database.data) {
        holder->name->catalog = wire_text(arena, name.catalog);
        holder->name->database = arena_copy(arena, &(char *){wire_text(arena, name.database)}, sizeof(char *));
        holder->name->n_database = 1;
    }
    return holder;
}

/* The result lives in `arena`. */
static Definition definition_of(FrameBuilder *request, Arena *arena, const Wire__DatasetDefinition *message) {
    Definition definition = {.comment = optional_text(arena, message->comment)};
    const Wire__DatasetTable *table = message->table;
    if (!table) {
        return definition;
    }
    definition.provider = optional_text(arena, table->format);
    definition.properties = wire_options(arena, table->properties, table->n_properties);
    definition.cluster_columns = wire_strs(arena, table->cluster_columns, table->n_cluster_columns);
    for (size_t at = 0; at < table->n_partition_columns; at++) {
        list_push(arena, &definition.partition_columns, (Field){.name = wire_str(arena, table->partition_columns[at])});
    }
    if (!table->schema && !table->schema_text) {
        return definition;
    }
    const Type *schema = table->schema ? translate_type(request, table->schema)
                                       : translate_type_text(request, str_from(table->schema_text));
    if (schema->id != TYPE_STRUCT || !schema->fields.count) {
        frame_builder_invalid(request, "the schema of a dataset must be a list of columns");
    } else {
        definition.columns = type_copy(arena, schema)->fields;
    }
    return definition;
}

static Str place_of(Arena *arena, const Wire__DefinitionPlace *message) {
    return message && message->file ? arena_format(arena, "%s, line %d", message->file, message->line)
                                    : STR("an unknown place");
}

static bool define_dataset(const Execute *execute, FrameBuilder *request, const Wire__DatasetDefinition *message,
                           Wire__PipelineResult *result) {
    Error *err = request->err;
    DatasetKind kind;
    switch (message->kind) {
    case WIRE__OUTPUT_KIND__OUTPUT_MATERIALIZED_VIEW: kind = DATASET_MATERIALIZED_VIEW; break;
    case WIRE__OUTPUT_KIND__OUTPUT_TEMPORARY_VIEW: kind = DATASET_TEMPORARY_VIEW; break;
    case WIRE__OUTPUT_KIND__OUTPUT_STREAMING_TABLE:
        return error_unsupported(err, "streaming tables, such as %s", param_id("", str_from(message->name)).value);
    case WIRE__OUTPUT_KIND__OUTPUT_SINK: return error_unsupported(err, "the sinks of pipelines");
    default: return wire_refuse_kind(err, "dataset");
    }
    if (kind == DATASET_TEMPORARY_VIEW && message->table) {
        return wire_refuse(err, "a temporary view has no table");
    }
    Pipeline *pipeline = find_pipeline(execute, message->pipeline, err);
    if (!pipeline) {
        return false;
    }
    StrList name = translate_table_name(request, message->name);
    Definition definition = definition_of(request, pipeline->arena, message);
    Str place = place_of(request->arena, message->place);
    Dataset *dataset =
        request->failed ? NULL : pipeline_add(pipeline, request->request, kind, pipeline->current, name, place, err);
    if (!dataset) {
        return error_in(err, "%s", place.data);
    }
    dataset->definition = definition;
    result->dataset = wire_name(request->arena, dataset->name);
    return true;
}

/* The client releases a checkpoint along with the module that made it, which is before the run. */
static void pin_checkpoints(const FrameStore *store, Str query) {
    for (size_t at = 0; at < store->checkpoints.count; at++) {
        Checkpoint *checkpoint = &store->checkpoints.items[at];
        if (checkpoint->frame && checkpoint->name.size && str_find(query, checkpoint->name) != SIZE_MAX) {
            checkpoint->is_pinned = true;
        }
    }
}

static bool define_flow(const Execute *execute, FrameBuilder *request, const Wire__FlowDefinition *message,
                        Wire__PipelineResult *result) {
    Arena *arena = request->arena;
    if (!message->query) {
        return wire_refuse(request->err, "a flow needs a query");
    }
    StrList target = translate_table_name(request, message->target);
    StrList name = translate_table_name(request, message->name);
    Pipeline *pipeline = request->failed ? NULL : find_pipeline(execute, message->pipeline, request->err);
    if (!pipeline) {
        return false;
    }
    Str query = wire_write(arena, message->query);
    pin_checkpoints(request->store, query);
    const Dataset *dataset =
        pipeline_set_frame(pipeline, request->request, target, name, query,
                           settings_of(arena, message->settings, message->n_settings), request->err);
    result->flow = dataset ? wire_name(arena, dataset->name) : NULL;
    return dataset;
}

static bool define_sql(const Execute *execute, FrameBuilder *request, const Wire__PipelineSql *message) {
    Pipeline *pipeline = find_pipeline(execute, message->pipeline, request->err);
    return pipeline && pipeline_add_sql(pipeline, request->request, str_from(message->path), wire_bytes(message->text),
                                        request->err);
}

/* ---- Running. ---- */

static const Plan *resolve_frame(void *context, Command *command, Str frame, Error *err) {
    const Execute *execute = context;
    const Wire__FlowQuery *query = wire_read(command->arena, &wire__flow_query__descriptor, frame, err);
    return query ? translate_afresh(execute->client, command, query->relation, err) : NULL;
}

static bool send_event(const Execute *execute, Arena *arena, Str text, Error *err) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    Buffer message = {.arena = arena};
    utf8_append_valid(&message, text);
    Wire__PipelineEvent *event = WIRE_NEW(arena, pipeline_event);
    event->message = (char *)buffer_str(&message).data;
    event->time = WIRE_NEW(arena, event_time);
    event->time->seconds = now.tv_sec;
    event->time->nanoseconds = (int32_t)now.tv_nsec;
    Wire__ExecuteResponse *response = WIRE_NEW(arena, execute_response);
    response->pipeline_event = WIRE_NEW(arena, pipeline_event_holder);
    response->pipeline_event->event = event;
    return operation_respond(execute->operation, response, err);
}

/* Warnings become events too, because the client fails on any other response during a run. */
static bool send_warnings(const Execute *execute, Arena *arena, Error *err) {
    StrList warnings = execute->client->warnings;
    bool ok = true;
    for (size_t at = 0; ok && at < warnings.count; at++) {
        ok = send_event(execute, arena, arena_format(arena, "Warning: %.*s", STR_ARG(warnings.items[at])), err);
    }
    client_clear_warnings(execute->client);
    return ok;
}

static bool report(void *context, Str event, Error *err) {
    const Execute *execute = context;
    Arena *scratch = arena_create(execute->client->clients->engine->budget, err);
    bool sent = scratch && send_warnings(execute, scratch, err) && send_event(execute, scratch, event, err);
    arena_free(scratch);
    return sent;
}

static DatasetNames names_of(FrameBuilder *request, char *const *texts, size_t count) {
    DatasetNames names = {0};
    for (size_t at = 0; at < count; at++) {
        list_push(request->arena, &names, translate_table_name(request, texts[at]));
    }
    return names;
}

/* Only streams keep anything there, but a spec that runs here should run on Spark too. */
static bool check_storage(Str storage, Error *err) {
    size_t scheme_size = str_find(storage, STR(":/"));
    return (scheme_size != SIZE_MAX && scheme_size > 0) ||
           error_set(err, ERR_PIPELINE_STORAGE_INVALID, param_str("storage_root", storage));
}

static bool start(Execute *execute, FrameBuilder *request, const Wire__PipelineStart *message) {
    Error *err = request->err;
    RunRequest run = {.refreshed = names_of(request, message->refreshed, message->n_refreshed),
                      .fully_refreshed = names_of(request, message->fully_refreshed, message->n_fully_refreshed),
                      .is_full = message->is_full,
                      .is_dry = message->is_dry,
                      .resolve_frame = resolve_frame,
                      .report = report,
                      .context = execute};
    const Pipeline *pipeline = request->failed ? NULL : find_pipeline(execute, message->pipeline, err);
    if (!pipeline || !check_storage(str_from(message->storage), err)) {
        return false;
    }
    if (run.is_full && (run.refreshed.count || run.fully_refreshed.count)) {
        return wire_refuse(err, "a full refresh of all datasets cannot also select some");
    }
    bool has_started;
    bool succeeded = pipeline_run(pipeline, request->request, &run, &has_started, err);
    if (has_started) {
        execute->phase = PHASE_RUNNING;
    }
    Error ignored;
    UNUSED bool sent = send_warnings(execute, request->arena, &ignored);
    return succeeded;
}

static bool run_command(Execute *execute, FrameBuilder *request, const Wire__PipelineCommand *message,
                        Wire__PipelineResult *result) {
    switch (message->kind_case) {
    case WIRE__PIPELINE_COMMAND__KIND_CREATE: return create(execute, request, message->create, result);
    case WIRE__PIPELINE_COMMAND__KIND_DEFINE_DATASET:
        return define_dataset(execute, request, message->define_dataset, result);
    case WIRE__PIPELINE_COMMAND__KIND_DEFINE_FLOW: return define_flow(execute, request, message->define_flow, result);
    case WIRE__PIPELINE_COMMAND__KIND_DEFINE_SQL: return define_sql(execute, request, message->define_sql);
    case WIRE__PIPELINE_COMMAND__KIND_START: return start(execute, request, message->start);
    case WIRE__PIPELINE_COMMAND__KIND_DROP: return drop(execute, message->drop, request->err);
    default: return wire_refuse_kind(request->err, "pipeline command");
    }
}

bool pipelines_run_command(Execute *execute, FrameBuilder *request, const Wire__PipelineCommand *message) {
    request->request->text = STR("a command of a pipeline");
    Wire__ExecuteResponse *response = WIRE_NEW(request->arena, execute_response);
    response->pipeline_result = WIRE_NEW(request->arena, pipeline_result);
    return run_command(execute, request, message, response->pipeline_result) &&
           operation_respond(execute->operation, response, request->err);
}
