/* Errors, sessions and SQL. */
#include "api/handles.h"

#include "api/loans.h"
#include "cluster/ray_cluster.h"
#include "command/ddl/view.h"
#include "exec/sort/external_sort.h"
#include "report/report.h"
#include "session/query.h"
#include "session/relations.h"
#include "session/secrets/redaction.h"
#include "session/site/site.h"

#include <stdio.h>
#include <stdlib.h>

const char *fst_version(void) { return FIRESTEEL_VERSION; }

struct fst_error {
    const char *condition;
    const char *sqlstate;
    char message[ERROR_MESSAGE_SIZE];
};

static fst_error no_memory = {
    .condition = "UNABLE_TO_ACQUIRE_MEMORY", .sqlstate = "53200", .message = "The system has no memory left."};

bool api_fail(fst_error **error, const Error *err) {
    if (error && !*error) {
        fst_error *made = malloc(sizeof(fst_error));
        if (made) {
            made->condition = error_condition_name(err);
            made->sqlstate = error_sqlstate(err);
            error_message(err, made->message);
            redact_message_alone((Options){0}, made->message);
        }
        *error = made ? made : &no_memory;
    }
    return false;
}

const char *fst_error_condition(const fst_error *error) { return error ? error->condition : ""; }
const char *fst_error_sqlstate(const fst_error *error) { return error ? error->sqlstate : ""; }
const char *fst_error_message(const fst_error *error) { return error ? error->message : ""; }

void fst_error_free(fst_error *error) {
    if (error != &no_memory) {
        free(error);
    }
}

static void pass_warning(void *context, const char *message) {
    fst_session *session = context;
    size_t size = strlen(message) + 1;
    pthread_mutex_lock(&session->warning_lock);
    if (session->on_warning) {
        session->on_warning(message, session->warning_data);
    } else if (!session->engine && session->opening_warnings_size + size <= sizeof(session->opening_warnings)) {
        memcpy(session->opening_warnings + session->opening_warnings_size, message, size);
        session->opening_warnings_size += size;
    }
    pthread_mutex_unlock(&session->warning_lock);
}

void fst_session_on_warning(fst_session *session, fst_warning_fn *receive, void *data) {
    if (!session) {
        return;
    }
    pthread_mutex_lock(&session->warning_lock);
    session->on_warning = receive;
    session->warning_data = data;
    const char *early = session->opening_warnings;
    for (size_t at = 0; receive && at < session->opening_warnings_size; at += strlen(early + at) + 1) {
        receive(early + at, data);
    }
    session->opening_warnings_size = 0;
    pthread_mutex_unlock(&session->warning_lock);
}

void fst_session_on_reuse(fst_session *session, fst_reuse_fn *receive, void *data) {
    if (!session) {
        return;
    }
    pthread_mutex_lock(&session->warning_lock);
    session->on_reuse = receive;
    session->reuse_data = data;
    pthread_mutex_unlock(&session->warning_lock);
}

/* Needs the turn. */
static void pass_reuse(fst_session *session) {
    ReuseList entries = session_reuse(session->sql);
    pthread_mutex_lock(&session->warning_lock);
    for (size_t at = 0; session->on_reuse && at < entries.count; at++) {
        Reuse reuse = entries.items[at];
        Arena *scratch = arena_child(session->views);
        session->on_reuse(&(fst_reuse){.subject = reuse.subject.data,
                                       .is_cache = reuse.is_cache,
                                       .unit = reuse.unit,
                                       .reused = reuse.reused,
                                       .computed = reuse.computed,
                                       .reason = reuse.reason.data,
                                       .message = reuse_line(scratch, reuse, REUSE_DONE).data},
                          session->reuse_data);
        arena_free(scratch);
    }
    pthread_mutex_unlock(&session->warning_lock);
}

static bool start_engine(fst_session *session, const char *const *settings, Arena *scratch, Error *err) {
    Options options = {0};
    if (!site_read_defaults(scratch, &options, err)) {
        return false;
    }
    for (; settings && *settings; settings++) {
        const char *equals = strchr(*settings, '=');
        if (!api_require(equals, "a setting must be written key=value", err)) {
            return false;
        }
        settings_put(scratch, &options, (Str){.data = *settings, .size = (size_t)(equals - *settings)},
                     str_from(equals + 1));
    }
    /* Callbacks cannot leave this process, and a program that links the library has no command for nodes to load. */
    if (master_is_ray(options_get(options, "spark.master"))) {
        settings_put(scratch, &options, STR("spark.master"), STR("local[*]"));
    }
    session->engine = engine_start(options, (Warnings){.report = pass_warning, .context = session}, err);
    session->sql = session->engine ? session_open(session->engine, err) : NULL;
    session->views = session->sql ? arena_create(session->engine->budget, err) : NULL;
    return session->views && settings_semantics(session->engine->settings, &session->semantics, err);
}

fst_session *fst_session_open(const char *const *settings, fst_error **error) {
    Error err;
    fst_session *session = malloc(sizeof(fst_session));
    Budget *budget = session ? budget_create(0) : NULL;
    if (!budget) {
        free(session);
        if (error && !*error) {
            *error = &no_memory;
        }
        return NULL;
    }
    *session = (fst_session){.references = 1,
                             .turn = PTHREAD_MUTEX_INITIALIZER,
                             .access_lock = PTHREAD_MUTEX_INITIALIZER,
                             .warning_lock = PTHREAD_MUTEX_INITIALIZER};
    Arena *scratch = arena_create(budget, &err);
    if (!scratch || !start_engine(session, settings, scratch, &err)) {
        api_fail(error, &err);
        fst_session_free(session);
        session = NULL;
    }
    arena_free(scratch);
    budget_free(budget);
    return session;
}

fst_session *session_retain(fst_session *session) {
    ASSERT(session->references > 0);
    session->references++;
    return session;
}

/* fst_session_free has no way to fail, so a report that cannot be written is a warning. */
static void write_report(const Engine *engine) {
    Error err;
    if (!report_write(engine, &err)) {
        char message[ERROR_MESSAGE_SIZE];
        error_message(&err, message);
        redact_message_alone(engine->settings, message);
        warnings_report(&engine->warnings, "The report was not written. %s", message);
    }
}

void fst_session_free(fst_session *session) {
    if (session && --session->references == 0) {
        session_close(session->sql);
        arena_free(session->views);
        arena_free(session->access_arena);
        if (session->engine) {
            write_report(session->engine);
        }
        engine_stop(session->engine);
        free(session);
    }
}

void fst_session_cancel(fst_session *session) {
    if (session) {
        session->cancel.requested = true;
    }
}

/* It is the caller's turn. Without the memory for it, the older settings stay. */
static void remember_access(fst_session *session) {
    Arena *arena = arena_create(session->engine->budget, &(Error){0});
    FileAccess *access = arena ? file_access_new(arena, session_settings(session->sql), &(Error){0}) : NULL;
    Arena *stale = access ? session->access_arena : arena;
    if (access) {
        pthread_mutex_lock(&session->access_lock);
        session->access = access;
        session->access_arena = arena;
        pthread_mutex_unlock(&session->access_lock);
    }
    arena_free(stale);
}

/* As api_run, but as a statement, in the session's turn. */
static MUST_USE bool api_command(fst_session *session, CommandWork *work, void *context, Error *err) {
    session_begin_call(session);
    pthread_mutex_lock(&session->turn);
    bool succeeded = session_run_work(session->sql, work, context, &session->cancel, err);
    pass_reuse(session);
    remember_access(session);
    pthread_mutex_unlock(&session->turn);
    session->running--;
    return succeeded;
}

/* ---- SQL. ---- */

typedef struct ResultRows {
    const char *text;
    Arena *arena;
    bool wanted;
    Str zone;
    BlockChain *rows;
} ResultRows;

static void begin_answer(void *context, ResultShape shape) {
    ResultRows *answer = context;
    answer->rows = block_chain_new(answer->arena, type_copy(answer->arena, shape.schema));
}

static bool add_to_answer(void *context, const Batch *batch, Error *err) {
    ResultRows *answer = context;
    return !answer->wanted || answer->rows->consumer.consume(&answer->rows->consumer, batch, err);
}

static const Statement *parse_text(Command *command, Error *err) {
    ParseContext outside = command_parse_context(command);
    return statement_parse(command->arena, command->text, command->semantics, &outside, err);
}

static bool answer_statement(Command *command, void *context, Error *err) {
    ResultRows *answer = context;
    command->text = str_from(answer->text);
    command->sink = (ResultSink){.begin = begin_answer, .receive = add_to_answer, .context = answer};
    answer->zone = arena_str(answer->arena, zone_name(command->semantics.zone));
    answer->rows = block_chain_new(answer->arena, type_struct(answer->arena, (FieldList){0}));
    const Statement *statement = parse_text(command, err);
    return statement && command_run(command, statement, err) && block_chain_seal(answer->rows, err);
}

bool fst_sql(fst_session *session, const char *statement, struct ArrowArrayStream *rows, fst_error **error) {
    Error err;
    Loan *loan = api_require(session && statement, "the session or the statement is NULL", &err)
                     ? loan_new(session, &err)
                     : NULL;
    ResultRows answer = {.text = statement, .arena = loan ? loan->arena : NULL, .wanted = rows};
    bool ok = loan && api_command(session, answer_statement, &answer, &err);
    if (ok && rows) {
        loan_stream(
            loan,
            (LentRows){
                .schema = answer.rows->schema, .zone = answer.zone, .blocks = answer.rows->blocks, .limit = UINT64_MAX},
            rows);
    }
    loan_release(loan);
    return ok || api_fail(error, &err);
}

typedef struct QueryRdd {
    const char *text;
    Lineage *lineage;
} QueryRdd;

static bool plan_query(Command *command, void *context, Error *err) {
    QueryRdd *query = context;
    command->text = str_from(query->text);
    Command lasting = *command;
    lasting.arena = arena_create(arena_budget(command->arena), err);
    if (!lasting.arena) {
        return false;
    }
    lasting.text = arena_str(lasting.arena, str_from(query->text));
    const Statement *statement = parse_text(&lasting, err);
    const Plan *plan = statement && api_require(statement->kind == STATEMENT_QUERY, "the statement is not a query", err)
                           ? command_resolve(&lasting, statement->query, err)
                           : NULL;
    PreparedQuery prepared;
    if (plan && query_prepare(&lasting, plan, &prepared, err)) {
        query->lineage = lineage_of_plan(lasting.arena, &prepared.execution, prepared.plan,
                                         expr_schema(lasting.arena, plan->output), err);
    }
    if (!query->lineage) {
        arena_free(lasting.arena);
    }
    return query->lineage;
}

fst_rdd *fst_rdd_from_sql(fst_session *session, const char *query, fst_error **error) {
    Error err;
    QueryRdd made = {.text = query};
    bool planned = api_require(session && query, "the session or the query is NULL", &err) &&
                   api_command(session, plan_query, &made, &err);
    fst_rdd *rdd = planned ? rdd_handle(session, made.lineage, &err) : NULL;
    if (!rdd) {
        api_fail(error, &err);
    }
    return rdd;
}

typedef struct NamedRdd {
    const fst_rdd *rdd;
    const char *name;
} NamedRdd;

static bool create_view(Command *command, void *context, Error *err) {
    const NamedRdd *view = context;
    const Plan *leaf = plan_of_lineage(command->arena, lineage_handle(view->rdd->session->views, view->rdd->lineage));
    command->text = STR("fst_rdd_create_view");
    return command_create_view_of_plan(command, name_of_temporary_view(command, str_from(view->name), false), leaf,
                                       true, err);
}

bool fst_rdd_create_view(fst_rdd *rdd, const char *name, fst_error **error) {
    Error err;
    return (api_require(rdd && name && *name, "the RDD or the name is missing", &err) &&
            api_command(rdd->session, create_view, &(NamedRdd){.rdd = rdd, .name = name}, &err)) ||
           api_fail(error, &err);
}
