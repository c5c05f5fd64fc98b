/* What the actions on RDDs share: cancellation, access to files, warnings and the report. */
#include "api/handles.h"

#include "base/warning_log.h"
#include "session/run_log.h"
#include "session/secrets/redaction.h"

void session_begin_call(fst_session *session) {
    if (session->running++ == 0) {
        session->cancel.requested = false;
    }
}

/* An RDD can read a query's files. NULL until there has been a command. */
static FileAccess *last_access(fst_session *session, Arena *arena) {
    pthread_mutex_lock(&session->access_lock);
    FileAccess *access = session->access;
    if (access) {
        file_access_keep(arena, access);
    }
    pthread_mutex_unlock(&session->access_lock);
    return access;
}

/* For the report. Work that ran no stage, and did not fail or warn, leaves nothing in it. */
static void log_job(const Engine *engine, Arena *arena, LoggedStatement job) {
    Redactor *redactor = redactor_new(arena, engine->settings);
    if (job.failure) {
        Error *shown = arena_copy(arena, job.failure, sizeof(Error));
        redact_error(redactor, (Str){0}, shown);
        job.failure = shown;
    }
    for (size_t at = 0; at < job.warnings.count; at++) {
        job.warnings.items[at] = redact_text(redactor, job.warnings.items[at]);
    }
    run_log_add(engine->log, arena, redactor, &job);
}

ApiJob *api_job_begin(fst_session *session, Error *err) {
    Engine *engine = session->engine;
    Arena *arena = arena_create(engine->budget, err);
    if (!arena) {
        return NULL;
    }
    const Warnings *warnings = warning_log_input(warning_log_new(arena));
    ApiJob *job = ARENA_NEW(arena, ApiJob);
    *job = (ApiJob){.session = session,
                    .arena = arena,
                    .start = profile_clock(),
                    .run = {.executor = engine->executor,
                            .budget = engine->budget,
                            .cancel = &session->cancel,
                            .warnings = warnings,
                            .profile = engine->log ? profile_new(arena, (Progress){0}) : NULL},
                    .scope = {.access = last_access(session, arena), .cancel = &session->cancel, .warnings = warnings}};
    session_begin_call(session);
    return job;
}

void api_job_end(ApiJob *job, const Error *failure) {
    Engine *engine = job->session->engine;
    job->session->running--;
    StrList warnings = warning_log_finish(job->run.warnings->log);
    for (size_t at = 0; at < warnings.count; at++) {
        warnings_report(&engine->warnings, "%s", warnings.items[at].data);
    }
    if (engine->log) {
        LoggedStatement logged = {
            .start = job->start, .failure = failure, .profile = job->run.profile, .warnings = warnings};
        log_job(engine, job->arena, logged);
    }
    arena_free(job->arena);
}

typedef struct DeepWork {
    const Run *run;
    ApiWork *work;
    void *context;
    Error *err;
    bool succeeded;
} DeepWork;

static void call_deep(void *context) {
    DeepWork *call = context;
    call->succeeded = call->work(call->run, call->context, call->err);
}

bool api_run(fst_session *session, ApiWork *work, void *context, Error *err) {
    ApiJob *job = api_job_begin(session, err);
    if (!job) {
        return false;
    }
    DeepWork call = {.run = &job->run, .work = work, .context = context, .err = err};
    const FileScope *outer = file_scope_enter(&job->scope);
    bool succeeded = thread_run_deep(call_deep, &call, err) && call.succeeded;
    file_scope_enter(outer);
    api_job_end(job, succeeded ? NULL : err);
    return succeeded;
}
