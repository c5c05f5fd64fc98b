/* execute.c: what ExecutePlan runs: a query, whose rows go out as Arrow, or a command. */
#include "arrow/ipc.h"
#include "command/ddl/view.h"
#include "command/pipelines/graph.h"
#include "command/retry.h"
#include "connect/observers.h"
#include "connect/pipelines.h"
#include "connect/rdds.h"
#include "connect/results/batches.h"
#include "connect/translate/cache_names.h"
#include "connect/translate/writes.h"
#include "dataframe/checkpoints.h"
#include "dataframe/observers.h"
#include "dataframe/row_buffer.h"
#include "session/query.h"

static Wire__ExecuteResponse *new_response(Arena *arena) { return WIRE_NEW(arena, execute_response); }

/* ---- Queries. ---- */

/* Sends the frame's metrics, and gives the plan of the rows that they describe. */
static const Plan *observe(Execute *execute, FrameBuilder *request, const Frame *frame) {
    return observers_respond(execute->operation, request, frame)
               ? observers_apply(request, frame, frame_plan(request->arena, frame))
               : NULL;
}

static bool run_relation(Execute *execute, FrameBuilder *request, const Wire__Relation *message) {
    Arena *arena = request->arena;
    const Frame *frame = translate_relation(request, message);
    const Plan *plan = frame ? observe(execute, request, frame) : NULL;
    PreparedQuery query;
    if (!plan || !query_prepare(request->request, plan, &query, request->err)) {
        return false;
    }
    execute->phase = PHASE_RUNNING;
    ResultShape shape = {.schema = expr_schema(arena, relation_columns(arena, frame->relation)),
                         .zone = request->command.semantics.zone};
    Wire__ExecuteResponse *response = new_response(arena);
    response->schema = wire_schema(arena, frame);
    operation_end_turn(execute->operation); /* a prepared query needs no more of its session */
    bool ran = operation_respond(execute->operation, response, request->err) &&
               results_send(execute->operation, &query, shape, request->err);
    operation_take_turn(execute->operation);
    return ran;
}

/* ---- spark.sql. A command runs at once, and gives back its rows. A query is only resolved. ---- */

static void begin_answer(void *context, ResultShape shape) {
    RowBuffer *answer = context;
    *answer = row_buffer_new(answer->arena, type_copy(answer->arena, shape.schema));
}

static Wire__Relation *answer_of(FrameBuilder *request, const Statement *statement) {
    Arena *arena = request->arena;
    RowBuffer answer = row_buffer_new(arena, type_struct(arena, (FieldList){0}));
    request->request->sink = (ResultSink){.begin = begin_answer, .receive = row_buffer_append, .context = &answer};
    if (!command_run(request->request, statement, request->err)) {
        return NULL;
    }
    Batch rows = row_buffer_batch(&answer);
    Buffer stream = {.arena = arena};
    if (!arrow_write_stream(arena, answer.schema, STR("UTC"), &rows, &stream, request->err)) {
        return NULL;
    }
    Wire__Relation *relation = WIRE_NEW(arena, relation);
    relation->kind_case = WIRE__RELATION__KIND_LOCAL;
    relation->local = WIRE_NEW(arena, local_relation);
    relation->local->has_arrow = true;
    relation->local->arrow = wire_binary((Str){.data = stream.data, .size = stream.size});
    return relation;
}

/* The client gives the relation a plan id of its own, and sends it back whenever it uses the DataFrame. */
static Wire__Relation *bound_query(FrameBuilder *request, Wire__Relation *message) {
    message->common = message->common ? message->common : WIRE_NEW(request->arena, relation_common);
    message->common->has_plan_id = true;
    message->common->plan_id = INT64_MAX - (int64_t)column_id_new(); /* no DataFrame's, so it is resolved afresh */
    if (!translate_relation(request, message)) {
        return NULL;
    }
    message->common->has_same_as = true;
    message->common->same_as = message->common->plan_id;
    return message;
}

static bool run_sql(Execute *execute, FrameBuilder *request, Wire__Relation *message) {
    /* A flow's query is resolved when its pipeline runs, and so are the DataFrames that its text names. */
    bool is_deferred = execute->caller == CALLER_FLOW;
    bool names_frames = message->kind_case == WIRE__RELATION__KIND_WITH_RELATIONS;
    const Statement *statement =
        translate_statement(request, is_deferred && names_frames ? message->with_relations->root : message);
    if (statement && execute->caller != CALLER_PROGRAM &&
        !pipeline_check_command(request->request, statement, request->err)) {
        return false;
    }
    Wire__ExecuteResponse *response = new_response(request->arena);
    response->sql_result = WIRE_NEW(request->arena, relation_holder);
    if (statement && statement->kind == STATEMENT_QUERY) {
        response->sql_result->relation = is_deferred ? message : bound_query(request, message);
    } else if (statement) {
        response->sql_result->relation = answer_of(request, statement);
    }
    return response->sql_result->relation && operation_respond(execute->operation, response, request->err);
}

/* ---- The other commands. ---- */

static bool create_view(FrameBuilder *request, const Wire__CreateView *message) {
    StrList name = translate_table_name(request, message->name);
    const Frame *frame = translate_relation(request, message->input);
    if (!frame || name.count > 1) {
        return frame && error_set(request->err, ERR_TEMP_VIEW_NAME_TOO_MANY_PARTS, param_name("actualName", name));
    }
    const Plan *plan = frame_plan(request->arena, frame);
    checkpoints_pin(request->store, plan);
    return command_create_view_of_plan(request->request,
                                       name_of_temporary_view(request->request, name.items[0], message->is_global),
                                       plan, message->replace, request->err);
}

static bool register_function(FrameBuilder *request, const Wire__UserFunction *message) {
    Session *session = request->command.session;
    PythonFunction function = translate_function(request, message);
    if (request->failed) {
        return false;
    }
    const Expr *call = python_function_call(session->arena, &function, (ExprList){0});
    list_push(session->arena, &session->python_functions, call);
    return true;
}

static bool take_checkpoint(Execute *execute, FrameBuilder *request, const Wire__Checkpoint *message) {
    Frame *frame = translate_relation(request, message->input);
    StorageLevel level = translate_level(request->request, message->level);
    Str cache_name = translate_cache_name(request, message->input, "checkpoint");
    Str name;
    if (!frame || !checkpoint_take(request, frame, cache_name, level, !message->eager, &name)) {
        return false;
    }
    Wire__ExecuteResponse *response = new_response(request->arena);
    response->checkpoint = WIRE_NEW(request->arena, checkpoint_holder);
    response->checkpoint->name = WIRE_NEW(request->arena, checkpoint_name);
    response->checkpoint->name->id = wire_text(request->arena, name);
    return operation_respond(execute->operation, response, request->err);
}

typedef struct FrameWrite {
    FrameBuilder *request;
    const Wire__Command *message;
    Frame *frame;
    const Plan *rows;
} FrameWrite;

static bool attempt_write(UNUSED Command *command, void *context, UNUSED Error *err) {
    const FrameWrite *write = context;
    const Wire__Command *message = write->message;
    switch (message->kind_case) {
    case WIRE__COMMAND__KIND_WRITE: return write_frame(write->request, message->write, write->rows);
    case WIRE__COMMAND__KIND_WRITE_TO: return write_frame_to(write->request, message->write_to, write->rows);
    default: return merge_frame(write->request, message->merge, write->frame, write->rows);
    }
}

static bool run_write(Execute *execute, FrameBuilder *request, const Wire__Command *message,
                      const Wire__Relation *input) {
    FrameWrite write = {.request = request, .message = message, .frame = translate_relation(request, input)};
    write.rows = write.frame ? observe(execute, request, write.frame) : NULL;
    return write.rows && command_retry(request->request, attempt_write, &write, request->err);
}

/* A client asks for its models to be cleaned up as it exits. There are none. */
static bool answer_machine_learning(Execute *execute, FrameBuilder *request, const Wire__MachineLearning *message) {
    Wire__ExecuteResponse *response = new_response(request->arena);
    response->machine_learning = WIRE_NEW(request->arena, empty);
    return message->clean_cache ? operation_respond(execute->operation, response, request->err)
                                : error_unsupported(request->err, "machine learning");
}

static bool run_command(Execute *execute, FrameBuilder *request, const Wire__Command *message) {
    switch (message->kind_case) {
    case WIRE__COMMAND__KIND_SQL: return run_sql(execute, request, message->sql->input);
    case WIRE__COMMAND__KIND_WRITE: return run_write(execute, request, message, message->write->input);
    case WIRE__COMMAND__KIND_WRITE_TO: return run_write(execute, request, message, message->write_to->input);
    case WIRE__COMMAND__KIND_MERGE: return run_write(execute, request, message, message->merge->source);
    case WIRE__COMMAND__KIND_CREATE_VIEW: return create_view(request, message->create_view);
    case WIRE__COMMAND__KIND_REGISTER_FUNCTION:
    case WIRE__COMMAND__KIND_REGISTER_TABLE_FUNCTION: return register_function(request, message->register_function);
    case WIRE__COMMAND__KIND_CHECKPOINT: return take_checkpoint(execute, request, message->checkpoint);
    case WIRE__COMMAND__KIND_REMOVE_CHECKPOINT:
        checkpoint_release(request->store, request->request, str_from(message->remove_checkpoint->name->id));
        return true;
    case WIRE__COMMAND__KIND_MACHINE_LEARNING:
        return answer_machine_learning(execute, request, message->machine_learning);
    case WIRE__COMMAND__KIND_PIPELINE: return pipelines_run_command(execute, request, message->pipeline);
    case WIRE__COMMAND__KIND_EXTENSION:
        return strcmp(message->extension->type_url, RDD_REQUEST_TYPE) == 0
                   ? rdds_run_request(execute, request, message->extension)
                   : error_unsupported(request->err, "the command %s", message->extension->type_url);
    default: return wire_refuse_kind(request->err, "command");
    }
}

bool execute_plan(Command *command, void *context, Error *err) {
    Execute *execute = context;
    const Wire__Plan *plan = execute->plan;
    FrameBuilder *request = translate_start(execute->client, command, err);
    command->text = STR("a DataFrame's action");
    bool succeeded;
    if (plan->root) {
        succeeded = run_relation(execute, request, plan->root);
    } else if (plan->command) {
        succeeded = run_command(execute, request, plan->command);
    } else {
        succeeded = wire_refuse(err, plan->compressed ? "plans cannot be compressed" : "the plan is empty");
    }
    if (request->failed_parsing) {
        execute->phase = PHASE_PARSING;
    }
    return succeeded;
}
