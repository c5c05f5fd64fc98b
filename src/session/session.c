/* session.c: opening a session, and handing each statement to its runner on a deep stack. */
#include "session/command.h"

#include <time.h>

static CommandRunner *const runners[STATEMENT_KIND_COUNT] = {
    [STATEMENT_QUERY] = run_query,
    [STATEMENT_EXPLAIN] = run_explain,
};

Session *session_open(Engine *engine, Error *err) {
    Arena *arena = arena_create(engine->budget, err);
    if (!arena) {
        return NULL;
    }
    Session *session = ARENA_NEW(arena, Session);
    *session = (Session){
        .arena = arena,
        .engine = engine,
        .catalog = catalog_open(arena, settings_text(engine->settings, SETTING_WAREHOUSE), err),
        .views = temporary_views_new(arena),
        .settings = options_copy(arena, engine->settings),
        .database = STR("default"),
    };
    if (!session->catalog || !arena_check(arena, err)) {
        arena_free(arena);
        return NULL;
    }
    return session;
}

void session_close(Session *session) {
    if (session) {
        arena_free(session->arena);
    }
}

Options session_settings(const Session *session) { return session->settings; }

Str session_database(const Session *session) { return session->database; }

bool session_set(Session *session, Str key, Str value, Error *err) {
    if (!settings_check_changeable(key, err) || !settings_check(key, value, err)) {
        return false;
    }
    settings_put(session->arena, &session->settings, key, value);
    return true;
}

/* A statement on its way to the deep stack. It is `text` until it is parsed. */
typedef struct Request {
    Command command;
    Str text;
    const Statement *statement;
    Error *err;
    bool succeeded;
} Request;

static void serve(void *context) {
    Request *request = context;
    Command *command = &request->command;
    const Statement *statement = request->statement;
    if (!statement) {
        statement = statement_parse(command->arena, request->text, command->semantics, request->err);
    }
    if (statement && arena_check(command->arena, request->err)) {
        CommandRunner *run = runners[statement->kind];
        request->succeeded =
            run ? run(command, statement, request->err) : error_unsupported(request->err, "this command");
        if (!request->succeeded) {
            error_at(request->err, statement->origin);
        }
    }
}

static bool run_request(Request *request, Error *err) {
    Command *command = &request->command;
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    command->now = (int64_t)clock.tv_sec * 1000000 + clock.tv_nsec / 1000;
    if (!cancel_check(command->cancel, err) ||
        !settings_semantics(command->session->settings, &command->semantics, err)) {
        return false;
    }
    command->arena = arena_create(command->session->engine->budget, err);
    request->err = err;
    bool succeeded = command->arena && thread_run_deep(serve, request, err) && request->succeeded;
    arena_free(command->arena);
    return succeeded;
}

bool session_run_sql(Session *session, Str text, ResultSink sink, const Cancel *cancel, Error *err) {
    return run_request(&(Request){{.session = session, .cancel = cancel, .sink = sink}, .text = text}, err);
}

bool session_run(Session *session, const Statement *statement, ResultSink sink, const Cancel *cancel, Error *err) {
    return run_request(&(Request){{.session = session, .cancel = cancel, .sink = sink}, .statement = statement}, err);
}
