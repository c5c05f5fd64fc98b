/* cache.c: CACHE, UNCACHE, CLEAR CACHE, REFRESH, SHOW CACHES and SHOW CACHE EVENTS. */
#include "command/utility/cache.h"

#include "command/answer.h"
#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/view.h"
#include "command/dml/spent_queries.h"
#include "command/dry_run_commands.h"
#include "session/query.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"

#include <inttypes.h>

static Cache *caches(const Command *command) { return command->session->engine->cache; }

static bool fill_now(Command *command, ReadSnapshot *read_snapshot, void *plan, Error *err) {
    return cache_use(caches(command), read_snapshot, plan, true, err);
}

bool command_fill_caches(Command *command, const Plan *plan, Error *err) {
    return command_read(command, fill_now, (void *)plan, err);
}

bool command_cache(Command *command, const Plan *plan, CacheRequest request, bool lazy, Error *err) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    if (command_is_dry_run(command)) {
        bool ok = dry_run_query(command, plan, err) && cache_add(caches(command), &read_snapshot, plan, request, err);
        if (ok && !lazy) {
            dry_run_note_materialization(command, request.name);
        }
        return ok;
    }
    return cache_add(caches(command), &read_snapshot, plan, request, err) &&
           (lazy || !(request.level.disk || request.level.memory) || command_fill_caches(command, plan, err));
}

void command_uncache(Command *command, const Plan *plan) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    cache_remove(caches(command), &read_snapshot, plan, false);
}

void command_uncache_object(Command *command, const Object *object, bool like_drop) {
    if (!object->temporary) {
        change_removed_object(command, object->name);
        return;
    }
    Error unresolvable;
    const Plan *plan = command_resolve_object(command, object, &unresolvable);
    if (plan) {
        command_uncache(command, plan);
    }
    change_removed_view(command, object->temporary, like_drop && !object->temporary->plan);
}

static bool read_cache_options(const Command *command, Options options, CacheRequest *request, Error *err) {
    Str level = options_get(options, "storageLevel");
    bool snapshot = false;
    level = level.data ? level : settings_text(command->session->settings, "spark.sql.defaultCacheStorageLevel");
    if (!storage_level_find(level, &request->level)) {
        return error_set(err, ERR_INVALID_READ_OPTION, param_text("name", "storageLevel"), param_str("value", level),
                         param_text("reason", "name a level such as MEMORY_AND_DISK, MEMORY_ONLY or DISK_ONLY"));
    }
    for (size_t at = 0; at < options.count; at++) {
        Str key = options.items[at].key;
        if (!str_is_fold(key, "storageLevel") && !str_is_fold(key, "snapshot")) {
            warnings_report(command->warnings,
                            "CACHE TABLE ignores the option %.*s. It knows storageLevel and snapshot.", STR_ARG(key));
        }
    }
    bool ok = option_flag(options, "snapshot", &snapshot, err);
    request->kind = snapshot ? CACHE_SNAPSHOT : CACHE_PLAIN;
    request->always_follows = !snapshot && options_get(options, "snapshot").data;
    return ok;
}

/* A table's plan may be a projection of its scan, which pads CHAR columns. A snapshot is of the scan. */
static const Plan *plan_to_cache(Command *command, const Object *object, CacheKind kind, Error *err) {
    const Plan *plan = command_resolve_object(command, object, err);
    return plan && kind != CACHE_PLAIN && plan->kind == PLAN_PROJECT ? plan_child(plan, 0) : plan;
}

bool run_cache(Command *command, const Statement *statement, Error *err) {
    Statement view = {.kind = STATEMENT_CREATE_VIEW,
                      .name = statement->name,
                      .query = statement->query,
                      .query_text = statement->query_text,
                      .scope = VIEW_TEMPORARY};
    CacheRequest request;
    Object object;
    if (!read_cache_options(command, statement->definition.options, &request, err) ||
        (statement->query && !run_create_view(command, &view, err)) ||
        !command_get_object(command, statement->name, &object, err)) {
        return false;
    }
    request.name = name_text(command->arena, object.name);
    const Plan *plan = plan_to_cache(command, &object, request.kind, err);
    bool ok = plan && command_cache(command, plan, request, statement->lazy, err);
    if (!ok && statement->query) {
        command_drop_temporary_view(command, &object);
    }
    return ok;
}

bool run_uncache(Command *command, const Statement *statement, Error *err) {
    Object object;
    if (!(statement->if_exists ? command_find_object : command_get_object)(command, statement->name, &object, err)) {
        return false;
    }
    if (object.table) {
        command_uncache_object(command, &object, false);
    }
    return true;
}

bool run_clear_cache(Command *command, UNUSED const Statement *statement, UNUSED Error *err) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    cache_clear(caches(command), &read_snapshot);
    return true;
}

static bool refresh_scan(const Plan *plan, void *command) {
    if (plan->kind == PLAN_SCAN) {
        ReadSnapshot read_snapshot = command_read_snapshot(command);
        source_refresh(plan_source(plan), REFRESH_ALWAYS);
        cache_check(caches(command), &read_snapshot, plan_source(plan)->location, CHANGE_REFRESH);
    }
    return false;
}

bool run_refresh_table(Command *command, const Statement *statement, Error *err) {
    Object object;
    const Plan *plan = command_get_object(command, statement->name, &object, err)
                           ? command_resolve_object(command, &object, err)
                           : NULL;
    command->session->refreshed_at = table_clock();
    if (!plan) {
        return false;
    }
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    cache_end_snapshot(caches(command), &read_snapshot, plan);
    spent_queries_forget(command, plan);
    plan_any(plan, refresh_scan, command);
    return true;
}

bool run_refresh_path(Command *command, const Statement *statement, Error *err) {
    Str location;
    if (!command_resolve_location(command, STR("."), statement->path, &location, err)) {
        return false;
    }
    command->session->refreshed_at = table_clock();
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    cache_check(caches(command), &read_snapshot, location, CHANGE_REFRESH_PATH);
    return true;
}

static Str number_text(Arena *arena, uint64_t number) { return arena_format(arena, "%" PRIu64, number); }

static Str join_names(Arena *arena, StrList names) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < names.count; at++) {
        buffer_format(&out, "%s%.*s", at ? ", " : "", STR_ARG(names.items[at]));
    }
    return buffer_str(&out);
}

bool run_show_caches(Command *command, UNUSED const Statement *statement, Error *err) {
    static const char *const kinds[] = {[CACHE_PLAIN] = "cache",
                                        [CACHE_SNAPSHOT] = "snapshot",
                                        [CACHE_CHECKPOINT] = "checkpoint",
                                        [CACHE_AUTO_SNAPSHOT] = "snapshot"};
    Arena *arena = command->arena;
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    CacheSummaries summaries = cache_summarize(caches(command), &read_snapshot);
    Answer answer = answer_start(
        command, RESULT_ROWS, "name kind state storage_level #rows #memory_bytes #disk_bytes #hits inputs dependents");
    Redactor *redactor = command_redactor(command);
    for (const CacheSummary *next = summaries.items; next < summaries.items + summaries.count; next++) {
        answer_add(&answer, redact_text(redactor, next->request.name), str_from(kinds[next->request.kind]),
                   str_from(next->state), str_from(storage_level_name(next->request.level)),
                   number_text(arena, next->rows), number_text(arena, next->memory_size),
                   number_text(arena, next->disk_size), number_text(arena, next->hits),
                   redact_text(redactor, join_names(arena, next->inputs)), join_names(arena, next->dependents));
    }
    return answer_send(&answer, err);
}

bool run_show_cache_events(Command *command, UNUSED const Statement *statement, Error *err) {
    CacheEvents events = cache_events(caches(command), command->arena);
    Answer answer = answer_start(command, RESULT_ROWS, "#number cache event detail statement chain");
    Redactor *redactor = command_redactor(command);
    for (const CacheEvent *event = events.items; event < events.items + events.count; event++) {
        answer_add(&answer, number_text(command->arena, event->number), redact_text(redactor, str_from(event->cache)),
                   str_from(event->kind), redact_text(redactor, str_from(event->detail)), str_from(event->statement),
                   redact_text(redactor, str_from(event->chain)));
    }
    return answer_send(&answer, err);
}
