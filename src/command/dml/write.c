/* write.c: running the queries of a transaction, and committing it. */
#include "command/dml/write.h"

#include "command/dml/buckets.h"
#include "command/dml/cache_writes.h"
#include "command/dml/rerun/rerun.h"
#include "command/dml/write_checks.h"
#include "command/dry_run_commands.h"
#include "exec/write/write.h"
#include "session/query.h"
#include "session/settings/source_options.h"

void write_to_path(Command *command, Write *write, const Source *path) {
    Source *target = arena_copy(command->arena, path, sizeof(Source));
    if (target->format) {
        target->options =
            settings_for_writing(command->arena, command->session->settings, target->format->name, target->options);
    }
    write->request.target = target;
}

bool write_to_table(Command *command, Write *write, const Table *table, Error *err) {
    const Source *source = table_source(command->arena, table, command->semantics, err);
    if (!source) {
        return false;
    }
    if (source->format) {
        source_options_check_stored(command, source, OPTIONS_FOR_WRITING);
    }
    write->request.table = table;
    write_to_path(command, write, source);
    return true;
}

bool write_check_unused_options(const Command *command, const Write *write, Options options, Error *err) {
    const Source *target = write->request.target;
    if (!target->format) {
        return !options.count || table_provider_refuse(target->provider, "options", err);
    }
    return source_options_check_unused(command, target, options, err);
}

const Plan *write_plan(Command *command, const Write *write, Error *err) {
    return commit_request_has_buckets(&write->request) ? buckets_arrange(command, write, err) : write->rows;
}

/* A write on its way. */
typedef struct RunningWrite {
    const Write *write;
    TableWrite *joined;
    PreparedQuery query;
    Rerun *rerun;
} RunningWrite;

static bool run_tasks(Command *command, Transaction *transaction, RunningWrite *running, Error *err) {
    PreparedQuery *query = &running->query;
    WriteMessages messages = {0};
    bool ok = !query->plan ||
              exec_write_rows(&query->execution, query->plan, running->joined, command->arena, &messages, err);
    arena_free(query->execution.arena);
    return ok && transaction_prepare(transaction, running->joined, messages, err);
}

/* All are planned before any runs, so that they read the same files. */
static bool plan_writes(Command *command, Transaction *transaction, RunningWrite *running, size_t count, Error *err) {
    for (RunningWrite *next = running; next < running + count; next++) {
        next->joined = transaction_join(transaction, &next->write->request, err);
        if (!next->joined) {
            return false;
        }
    }
    for (RunningWrite *next = running; next < running + count; next++) {
        if (!rerun_prepare(command, next->write, next->joined, transaction, &next->query, &next->rerun, err)) {
            return false;
        }
    }
    bool has_several_queries = count > 1 || running->write->request.mode == COMMIT_REWRITE;
    return !has_several_queries || transaction_check_one_moment(transaction, err);
}

static bool commit_writes(Command *command, const Write *writes, size_t count, Error *err) {
    CacheWrites *caches = cache_writes_begin(command, writes, count, err);
    if (!caches) {
        return false;
    }
    TableContext context = command_table_context(command);
    Transaction *transaction = transaction_begin(&context);
    RunningWrite *running = ARENA_ARRAY(command->arena, RunningWrite, count);
    for (size_t at = 0; at < count; at++) {
        running[at].write = &writes[at];
    }
    bool ok = plan_writes(command, transaction, running, count, err);
    for (size_t at = 0; ok && at < count; at++) {
        ok = run_tasks(command, transaction, &running[at], err);
    }
    ok = ok && cache_writes_will_commit(caches, err);
    if (!ok || !cancel_check(command->cancel, err) || !arena_check(command->arena, err)) {
        return false;
    }
    ok = transaction_commit(transaction, err);
    bool stands = ok || err->condition == ERR_OBJECT_STORE_OLD_FILES_REMAIN;
    if (stands) {
        cache_writes_have_committed(caches);
    }
    for (size_t at = 0; ok && at < count; at++) {
        rerun_record(command, running[at].rerun, running[at].joined);
    }
    return ok;
}

bool write_run(Command *command, const Write *writes, size_t count, Error *err) {
    if (!write_checks_pass(command, writes, count, err)) {
        return false;
    }
    for (size_t at = 0; command_is_dry_run(command) && at < count; at++) {
        if (!dry_run_write(command, &writes[at], err)) {
            return false;
        }
    }
    return command_is_dry_run(command) || !count || commit_writes(command, writes, count, err) ||
           (writes->yields && err->condition == ERR_PATH_ALREADY_EXISTS);
}

Str write_describe(Arena *arena, const Write *write) {
    static const char *const verbs[] = {
        [COMMIT_APPEND] = "Append to",
        [COMMIT_OVERWRITE] = "Overwrite",
        [COMMIT_OVERWRITE_WRITTEN] = "Overwrite the written partitions of",
        [COMMIT_CREATE] = "Create",
        [COMMIT_REWRITE] = "Rewrite files of",
    };
    const CommitRequest *request = &write->request;
    Str name = source_name(arena, request->target);
    return arena_format(arena, "%s %.*s%s%.*s as %s", verbs[request->mode], STR_ARG(name),
                        request->static_prefix.size ? "/" : "", STR_ARG(request->static_prefix),
                        source_format_name(request->target));
}
