/* session.c: opening a session, and its settings. */
#include "session/session.h"

#include "session/context.h"
#include "session/secrets/secret_names.h"
#include "session/secrets/session_secrets.h"
#include "session/transaction/transaction.h"

static void ignore_shape(UNUSED void *context, UNUSED ResultShape shape) {}
static bool ignore_rows(UNUSED void *context, UNUSED const Batch *batch, UNUSED Error *err) { return true; }

const ResultSink discarding_sink = {.begin = ignore_shape, .receive = ignore_rows};

Session *session_open(Engine *engine, Error *err) {
    Arena *arena = arena_create(engine->budget, err);
    if (!arena) {
        return NULL;
    }
    Catalog *catalog =
        catalog_open(arena, STR(SESSION_CATALOG), settings_text(engine->settings, SETTING_WAREHOUSE), err);
    if (!catalog) {
        arena_free(arena);
        return NULL;
    }
    if (engine->metastore.addresses.count) {
        catalog_use_metastore(catalog, &engine->metastore);
    }
    Session *session = ARENA_NEW(arena, Session);
    *session = (Session){
        .arena = arena,
        .engine = engine,
        .transaction = engine->job,
        .catalogs = catalog_registry_new(arena, catalog),
        .views = temporary_views_new(arena),
        .settings = options_copy(arena, engine->settings),
        .current = {.catalog = catalog_name(catalog), .database = STR(DEFAULT_DATABASE)},
    };
    if (!arena_check(arena, err)) {
        arena_free(arena);
        return NULL;
    }
    return session;
}

void session_close(Session *session) {
    if (session) {
        session_transaction_abandon(session);
        arena_free(session->arena);
    }
}

Options session_settings(const Session *session) { return session->settings; }

Str session_database(const Session *session) { return session->current.database; }

void session_watch_progress(Session *session, Progress progress) { session->progress = progress; }

void session_watch_warnings(Session *session, Warnings watcher) { session->warning_watcher = watcher; }

bool session_set(Session *session, Str key, Str value, Error *err) {
    session_note_secret(session, (Option){.key = key, .value = settings_get(session->settings, key)});
    session_note_secret(session, (Option){.key = key, .value = value});
    if (!settings_check_change(session->settings, key, value, err) ||
        !secret_names_check(arena_budget(session->arena), (Option){.key = key, .value = value}, err)) {
        return false;
    }
    settings_put(session->arena, &session->settings, key, value);
    return true;
}

bool command_refuse_operation(Error *err, const char *message) {
    return error_set(err, ERR_OPERATION_NOT_ALLOWED, param_text("message", message));
}
