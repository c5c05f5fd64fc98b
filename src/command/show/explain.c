/* explain.c: EXPLAIN of a query or a write. */
#include "command/show/explain.h"

#include "command/answer.h"
#include "command/command.h"
#include "command/dml/cache_writes.h"
#include "command/dml/insert.h"
#include "command/dml/rerun/rerun.h"
#include "command/views/materialized.h"
#include "session/query.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"
#include "session/shown_reuse.h"

static void print_reuse(const Command *command, ReuseTense tense, Buffer *out) {
    ReuseList entries = command_shown_reuse(command, command->arena);
    buffer_append_text(out, entries.count ? "\n== Reuse ==\n" : "");
    for (size_t at = 0; at < entries.count; at++) {
        buffer_format(out, "%s\n", reuse_line(command->arena, entries.items[at], tense).data);
    }
}

/* What would be reused goes in the explanation, and not in the statement's own log, which says what was. */
static ReuseLog *begin_reuse(Command *command) {
    ReuseLog *own = command->reuse_log;
    command->reuse_log = reuse_log_new(command->arena);
    return own;
}

static void end_reuse(Command *command, ReuseLog *own, Buffer *out) {
    print_reuse(command, REUSE_PLANNED, out);
    command->reuse_log = own;
}

static bool explain_stages(Command *command, const Plan *plan, bool extended, Buffer *out, Error *err) {
    PreparedQuery query;
    if (!query_prepare_to_explain(command, plan, &query, err)) {
        return false;
    }
    if (extended) {
        buffer_append_text(out, "== Analyzed Plan ==\n");
        plan_print(plan, out);
        buffer_append_char(out, '\n');
    }
    buffer_append_text(out, "== Optimized Plan ==\n");
    plan_print(query.plan, out);
    buffer_append_text(out, "\n== Stages ==\n");
    return exec_explain(&query.execution, query.plan, out, err);
}

bool explain_plan(Command *command, const Plan *plan, bool extended, Buffer *out, Error *err) {
    ReuseLog *own = begin_reuse(command);
    bool ok = explain_stages(command, plan, extended, out, err);
    end_reuse(command, own, out);
    return ok;
}

static void explain_affected(AffectedCaches caches, bool become_snapshots, const char *title, Buffer *out) {
    size_t count = 0;
    for (const AffectedCache *cache = caches.items; cache < caches.items + caches.count; cache++) {
        if (cache->becomes_snapshot == become_snapshots) {
            buffer_format(out, "%s%s (%s)\n", count++ ? "" : title, cache->name.data, cache->chain.data);
        }
    }
    buffer_append_text(out, count ? "\n" : "");
}

static bool explain_caches(Command *command, CacheWrite write, Buffer *out, Error *err) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    AffectedCaches caches;
    if (!cache_list_affected(command->session->engine->cache, &read_snapshot, &write, &caches, err)) {
        return false;
    }
    explain_affected(caches, false, "== Caches That It Can Invalidate ==\n", out);
    explain_affected(caches, true, "== Caches That Can Become Snapshots ==\n", out);
    return true;
}

static bool reuses_whole_target(const ReuseLog *log) {
    ReuseList entries = reuse_log_entries(log);
    bool reuses = false;
    for (const Reuse *reuse = entries.items; reuse < entries.items + entries.count; reuse++) {
        if (!reuse->is_cache && (reuse->reason.data || reuse->computed)) {
            return false;
        }
        reuses |= !reuse->is_cache;
    }
    return reuses;
}

/* `changes` is whether the write would compute any rows. */
static bool explain_write(Command *command, const Write *write, bool extended, Buffer *out, bool *changes, Error *err) {
    buffer_format(out, "%s== Write ==\n%s\n\n", out->size ? "\n" : "", write_describe(command->arena, write).data);
    ReuseLog *own = begin_reuse(command);
    const Plan *plan = write_plan(command, write, err);
    bool ok = plan && explain_caches(command, cache_write_of(command, write), out, err) &&
              explain_stages(command, plan, extended, out, err) && rerun_explain(command, write, err);
    *changes = !reuses_whole_target(command->reuse_log);
    end_reuse(command, own, out);
    return ok;
}

static bool explain_insert(Command *command, const Insert *insert, bool extended, Buffer *out, Error *err) {
    const Plan *query = insert_resolve_query(command, insert, err);
    Write write;
    if (!query || !insert_resolve(command, insert, query, &write, err)) {
        return false;
    }
    if (!write.rows) {
        buffer_format(out, "%s== Write ==\nNothing: the partition exists\n\n", out->size ? "\n" : "");
        return true;
    }
    bool changes;
    return explain_write(command, &write, extended, out, &changes, err);
}

static bool scans_target(const Plan *plan, void *write) {
    const Source *source = plan_source(plan);
    return source && str_equal(source->location, ((const Write *)write)->request.target->location);
}

/* Each view is explained against its inputs as they are now, though the statement may refresh some of them first. */
static bool explain_views(Command *command, const Statement *statement, bool extended, Buffer *out, Error *err) {
    WriteList writes, changing = {0};
    if (!materialized_view_writes(command, statement, &writes, err)) {
        return false;
    }
    buffer_append_text(out, writes.count ? "" : "== Write ==\nNothing: the view exists\n");
    for (const Write *write = writes.items; write < writes.items + writes.count; write++) {
        bool changes;
        if (!explain_write(command, write, extended, out, &changes, err)) {
            return false;
        }
        for (size_t at = 0; at < changing.count; at++) {
            if (plan_any(write->rows, scans_target, &changing.items[at])) {
                buffer_format(out, "It also computes what the refresh of %s changes.\n",
                              source_name(command->arena, changing.items[at].request.target).data);
                changes = true;
            }
        }
        if (changes) {
            list_push(command->arena, &changing, *write);
        }
    }
    return true;
}

static bool explain_row_change(Command *command, const Statement *statement, Buffer *out, Error *err) {
    const Table *table = command_get_table(command, statement->name, "UPDATE, DELETE or MERGE", err);
    if (table) {
        buffer_format(out, "== Write ==\nRewrite the files of %s that hold affected rows\n\n",
                      name_text(command->arena, table_name(table)).data);
    }
    return table && explain_caches(command, (CacheWrite){.location = table->location}, out, err);
}

/* The statement really runs, and a write really writes. */
static bool explain_by_running(Command *command, const Statement *statement, Error *err) {
    if (!command->profile) {
        command->profile = profile_new(command->arena, (Progress){0});
    }
    Command inner = *command;
    inner.sink = discarding_sink;
    if (!command_run(&inner, statement, err)) {
        return false;
    }
    Buffer out = {.arena = command->arena};
    profile_print(command->profile, &out);
    print_reuse(command, REUSE_DONE, &out);
    Str text = redact_text(command_redactor(command), buffer_str(&out));
    return answer_list(command, "plan", (StrList){.items = &text, .count = 1}, err);
}

bool run_explain(Command *command, const Statement *statement, Error *err) {
    if (statement->analyzes) {
        return explain_by_running(command, statement->explained, err);
    }
    const Statement *explained = statement->explained;
    Buffer out = {.arena = command->arena};
    bool ok = true;
    if (explained->kind == STATEMENT_CHANGE_ROWS) {
        ok = explain_row_change(command, explained, &out, err);
    } else if (explained->kind == STATEMENT_CREATE_MATERIALIZED_VIEW ||
               explained->kind == STATEMENT_REFRESH_MATERIALIZED_VIEW) {
        ok = explain_views(command, explained, statement->extended, &out, err);
    } else if (explained->query) {
        const Plan *query = command_resolve(command, explained->query, err);
        ok = query && explain_plan(command, query, statement->extended, &out, err);
    } else if (!explained->inserts.count) {
        return error_unsupported(err, "EXPLAIN of a statement that holds no query");
    }
    for (size_t at = 0; ok && at < explained->inserts.count; at++) {
        ok = explain_insert(command, &explained->inserts.items[at], statement->extended, &out, err);
    }
    Str text = redact_text(command_redactor(command), buffer_str(&out));
    return ok && answer_list(command, "plan", (StrList){.items = &text, .count = 1}, err);
}
