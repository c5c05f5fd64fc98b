/* cache_writes.c: the rules for a write that is fed by its own target, around the commit. */
#include "command/dml/cache_writes.h"

#include "command/changes.h"
#include "command/dml/spent_queries.h"
#include "incremental/survey.h"
#include "session/query.h"

typedef struct WatchedWrite {
    const Write *write;
    CacheWrite described;
    PendingSnapshots *snapshots;
    bool may_spend_queries;
    FileVersions files_read; /* at the target, if `may_spend_queries` */
} WatchedWrite;

struct CacheWrites {
    Command *command;
    WatchedWrite *items;
    size_t count;
};

static Cache *caches(const Command *command) { return command->session->engine->cache; }

static bool follows_spark(const Command *command) {
    return settings_is(command->session->settings, SETTING_CACHE_SNAPSHOT, "false");
}

static bool guards_queries(const Command *command) {
    return !follows_spark(command) && semantics_is_strict(command->semantics);
}

CacheWrite cache_write_of(const Command *command, const Write *write) {
    return (CacheWrite){.rows = write->rows,
                        .location = write->request.target->location,
                        .partition = write->only_partition,
                        .only_deletes = write->only_deletes,
                        .is_through_view = write->request.is_through_view,
                        .makes_snapshots = !follows_spark(command),
                        .session = command->session};
}

typedef struct UnreadSearch {
    ReadSnapshot *read_snapshot;
    Str target;
} UnreadSearch;

static bool left_files_unread(const Plan *plan, void *context) {
    const UnreadSearch *search = context;
    Arena *arena = search->read_snapshot->arena;
    Error ignored;
    if (!plan_handle(plan) || !plan_handle(plan)->query) {
        return false;
    }
    const Survey *read =
        survey_plan(search->read_snapshot, arena, plan_handle(plan)->query, SURVEY_TO_COMPARE, &ignored);
    const Survey *all = survey_plan(search->read_snapshot, arena, plan_handle(plan)->query, SURVEY_ALL_FILES, &ignored);
    return read && all &&
           !versions_include(survey_versions(arena, read, search->target), survey_versions(arena, all, search->target));
}

/* An overwrite reads all files of its own path. But observed rows are computed before it begins, from the files that
 * their DataFrame has listed. */
static bool check_observed_rows(ReadSnapshot *read_snapshot, const Write *write, Error *err) {
    bool overwrites = commit_request_overwrites(&write->request);
    UnreadSearch search = {.read_snapshot = read_snapshot, .target = write->request.target->location};
    return !overwrites || !plan_any(write->rows, left_files_unread, &search) ||
           error_set(err, ERR_FILES_NOT_READ, param_str("target", search.target));
}

CacheWrites *cache_writes_begin(Command *command, const Write *writes, size_t count, Error *err) {
    CacheWrites watched = {
        .command = command, .items = ARENA_ARRAY(command->arena, WatchedWrite, count), .count = count};
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    bool ok = true;
    for (size_t at = 0; ok && at < count; at++) {
        const Write *write = &writes[at];
        watched.items[at] = (WatchedWrite){.write = write, .described = cache_write_of(command, write)};
        ok = cache_check_write(caches(command), &read_snapshot, &watched.items[at].described, err) &&
             check_observed_rows(&read_snapshot, write, err) &&
             (!guards_queries(command) || spent_queries_check(command, &watched.items[at].described, err));
    }
    arena_free(read_snapshot.arena);
    return ok ? arena_copy(command->arena, &watched, sizeof(watched)) : NULL;
}

/* ---- Queries that are not cached. ---- */

static bool replaces_written_partitions(const Write *write) {
    const CommitRequest *request = &write->request;
    return request->mode == COMMIT_OVERWRITE_WRITTEN && request->target->partition_schema->fields.count &&
           !write->only_partition;
}

/* Where Spark allows a table to be written from itself, it computes the query again later, and so does Firesteel. It
 * allows that of a path too, but then fails on the files that have gone. */
static bool spark_would_fail(const Write *write) {
    const CommitRequest *request = &write->request;
    if (request->mode == COMMIT_APPEND || request->mode == COMMIT_CREATE) {
        return false;
    }
    if (request->mode == COMMIT_REWRITE || commit_request_makes_whole_table(request) || !request->table) {
        return true;
    }
    Str provider = request->table->provider;
    bool is_file_table =
        !request->table->hive_serde || str_is_fold(provider, "parquet") || str_is_fold(provider, "orc");
    return is_file_table && !replaces_written_partitions(write);
}

static bool list_files_read(Command *command, const WatchedWrite *watched, FileVersions *files) {
    Error ignored;
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    const Survey *survey =
        survey_plan(&read_snapshot, read_snapshot.arena, watched->write->rows, SURVEY_ALL_FILES, &ignored);
    if (survey) {
        *files = survey_versions(command->arena, survey, watched->described.location);
    }
    arena_free(read_snapshot.arena);
    return survey;
}

static bool was_computed_before(const Plan *plan, UNUSED void *context) {
    return plan_handle(plan) && plan_handle(plan)->query;
}

/* Whether a survey of its rows tells which files they come from. */
static bool shows_its_files(const Write *write) {
    return write->request.mode != COMMIT_REWRITE && !plan_any(write->rows, was_computed_before, NULL);
}

/* A query that wrote only what it does not read, such as another partition, still gives the same rows. */
static bool has_changed_input(Command *command, const WatchedWrite *watched) {
    FileVersions now;
    if (!shows_its_files(watched->write) || !list_files_read(command, watched, &now)) {
        return true;
    }
    return replaces_written_partitions(watched->write) ? !versions_include(now, watched->files_read)
                                                       : !versions_equal(now, watched->files_read);
}

/* ---- The commit. ---- */

static bool prepare_snapshots(Command *command, ReadSnapshot *read_snapshot, void *context, Error *err) {
    WatchedWrite *watched = context;
    watched->snapshots = cache_prepare_snapshots(caches(command), read_snapshot, &watched->described, err);
    return watched->snapshots;
}

bool cache_writes_will_commit(CacheWrites *writes, Error *err) {
    Command *command = writes->command;
    for (WatchedWrite *watched = writes->items; watched < writes->items + writes->count; watched++) {
        const Write *write = watched->write;
        if (!change_will_happen(command, write->request.target->location, err) ||
            !command_read(command, prepare_snapshots, watched, err)) {
            return false;
        }
        watched->may_spend_queries = guards_queries(command) && spark_would_fail(write) &&
                                     spent_queries_would_note(command, &watched->described);
        if (watched->may_spend_queries && shows_its_files(write)) {
            list_files_read(command, watched, &watched->files_read);
        }
    }
    return true;
}

static void end_snapshots(void *context) {
    const Session *session = context;
    cache_end_session(session->engine->cache, session);
}

void cache_writes_have_committed(CacheWrites *writes) {
    Command *command = writes->command;
    WatchedWrite *end = writes->items + writes->count;
    for (WatchedWrite *watched = writes->items; watched < end; watched++) {
        ReadSnapshot read_snapshot = command_read_snapshot(command);
        if (cache_make_snapshots(caches(command), &read_snapshot, watched->snapshots)) {
            arena_defer(command->session->arena, end_snapshots, command->session);
        }
        arena_free(read_snapshot.arena);
    }
    for (WatchedWrite *watched = writes->items; watched < end; watched++) {
        if (watched->may_spend_queries && has_changed_input(command, watched)) {
            spent_queries_note(command, &watched->described);
        }
        source_refresh(watched->write->request.target, REFRESH_ALWAYS); /* an INSERT into the view of a DataFrame */
        change_has_happened(command, watched->described.location);
    }
}
