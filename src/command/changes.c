/* changes.c: telling the caches about a command's changes. */
#include "command/changes.h"

#include "command/dml/spent_queries.h"
#include "command/dry_run_commands.h"
#include "session/query.h"
#include "session/relations.h"
#include "table/pending/pending.h"

static Cache *caches(const Command *command) { return command->session->engine->cache; }

static bool fill_snapshots(Command *command, ReadSnapshot *read_snapshot, void *location, Error *err) {
    if (!cache_fill_snapshots(caches(command), read_snapshot, *(Str *)location, err)) {
        return false;
    }
    arena_free(read_snapshot->arena);
    return true;
}

bool change_will_happen(Command *command, Str location, Error *err) {
    return command_is_dry_run(command) ? dry_run_change(command, (CacheWrite){.location = location}, err)
                                       : command_read(command, fill_snapshots, &location, err);
}

void change_has_happened(Command *command, Str location) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    PendingChanges *pending = pending_now();
    if (pending) {
        pending->ignores_reads = true;
    }
    cache_check(caches(command), &read_snapshot, location, CHANGE_WRITE);
    if (pending) {
        pending->ignores_reads = false;
    }
    arena_free(read_snapshot.arena);
}

void change_removed_object(Command *command, ObjectName name) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    cache_remove_readers(caches(command), &read_snapshot,
                         (DatabaseName){.catalog = name.catalog, .database = name.database}, name.name);
    arena_free(read_snapshot.arena);
}

bool change_redefined_table(Command *command, const Table *table, Error *err) {
    const Source *source = command_resolve_table_source(command, table, command->semantics, err);
    if (source) {
        ReadSnapshot read_snapshot = command_read_snapshot(command);
        cache_redefine_table(caches(command), &read_snapshot, source, table_identity(command, table));
        arena_free(read_snapshot.arena);
    }
    return source;
}

void change_removed_view(Command *command, const TemporaryView *view, bool cascades) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    if (view->plan) {
        cache_remove(caches(command), &read_snapshot, view->plan, true);
    }
    cache_remove_view(caches(command), &read_snapshot, view_identity(&view->table),
                      cascades ? REMOVE_READERS : REMOVE_OWN_CACHE);
    arena_free(read_snapshot.arena);
}

void change_renewed_view(Command *command, const TemporaryView *view) {
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    cache_remove_view(caches(command), &read_snapshot, view_identity(&view->table), REMOVE_SNAPSHOT_READERS);
    spent_queries_forget_view(command, view_identity(&view->table));
    arena_free(read_snapshot.arena);
}
