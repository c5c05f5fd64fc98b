/* query.c: preparing and running plans. */
#include "session/query.h"

#include "plan/clock.h"
#include "session/dry_run_notes.h"
#include "session/recursion.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"

/* How often planning starts again because another writer committed between two looks at one table. */
enum { MAX_PLANNING_ATTEMPTS = 50 };
/* After this many, tables that are written without pause are each taken as of a commit of its own. */
enum { ATTEMPTS_ACROSS_TABLES = 20 };

static const Plan *unroll(void *command, const Plan *plan, bool runs, Error *err) {
    return recursions_unroll(command, plan, runs, err);
}

TableContext command_table_context(const Command *command) {
    const Session *session = command->session;
    return (TableContext){.arena = command->arena,
                          .catalogs = session->catalogs,
                          .reads = session->reads,
                          .refreshed_at = session->refreshed_at,
                          .semantics = command->semantics,
                          .pool = session->engine->executor->pool,
                          .cancel = command->cancel,
                          .warnings = command->warnings};
}

static IndexUse join_index_setting(Options settings) {
    if (settings_is(settings, "spark.firesteel.joinIndex", "never")) {
        return INDEX_NEVER;
    }
    return settings_is(settings, "spark.firesteel.joinIndex", "always") ? INDEX_ALWAYS : INDEX_IF_WORTHWHILE;
}

bool command_is_incremental(const Command *command) {
    return !settings_is(command->session->settings, "spark.firesteel.incremental", "false");
}

ReadSnapshot command_read_snapshot(Command *command) {
    Session *session = command->session;
    Engine *engine = session->engine;
    Arena *arena = arena_child(command->arena);
    Optimization optimization = {
        .semantics = command->semantics,
        .pool = engine->executor->pool,
        .cancel = command->cancel,
        .warnings = command->warnings,
        .join_index = join_index_setting(session->settings),
        .only_required = settings_is(session->settings, "spark.firesteel.optimizer", "false"),
    };
    Execution execution = {
        .takes_no_shortcuts = optimization.only_required,
        .arena = arena,
        .run = {.executor = engine->executor,
                .profile = command->profile,
                .budget = engine->budget,
                .cancel = command->cancel,
                .warnings = command->warnings},
        .shuffle_partitions = (uint32_t)settings_integer(session->settings, SETTING_SHUFFLE_PARTITIONS),
    };
    return (ReadSnapshot){.arena = arena,
                          .tables = command_table_context(command),
                          .optimization = optimization,
                          .execution = execution,
                          .statement = command_redacted_start(command, arena),
                          .is_incremental = command_is_incremental(command),
                          .reuse_log = command->reuse_log,
                          .unroll = unroll,
                          .command = command,
                          .materializations_read = &command->materializations_read,
                          .statement_arena = command->arena};
}

bool command_read(Command *command, ReadingAttempt *attempt, void *context, Error *err) {
    for (int count = 1;; count++) {
        ReadSnapshot read_snapshot = command_read_snapshot(command);
        read_snapshot.attempt = count;
        size_t first = reuse_log_count(command->reuse_log);
        if (attempt(command, &read_snapshot, context, err)) {
            return true;
        }
        reuse_log_abandon(command->reuse_log, first);
        arena_free(read_snapshot.arena);
        if (!read_snapshot.saw_two_commits || count == MAX_PLANNING_ATTEMPTS) {
            return false;
        }
    }
}

bool query_optimize(Command *command, ReadSnapshot *read_snapshot, const Plan *plan, ListingVisitor visitor,
                    PreparedQuery *query, Error *err) {
    plan = plan_at_time(read_snapshot->arena, plan, command->now); /* a cache keeps the time that it was given */
    plan = read_snapshot_optimize(read_snapshot, read_snapshot->arena, plan, visitor, err);
    *query = (PreparedQuery){.plan = plan, .execution = read_snapshot->execution};
    return plan && arena_check(command->arena, err) &&
           (read_snapshot->attempt > ATTEMPTS_ACROSS_TABLES ||
            read_snapshot_check_transactions(read_snapshot, command->now, err));
}

typedef struct Preparation {
    const Plan *plan;
    bool fills;
    PreparedQuery *query;
} Preparation;

static bool forget_files(UNUSED void *context, UNUSED const Source *source, UNUSED PartitionChooser chooser,
                         Listing *listing, UNUSED Error *err) {
    listing->files.count = 0;
    return true;
}

static bool prepare(Command *command, ReadSnapshot *read_snapshot, void *context, Error *err) {
    Preparation *request = context;
    const Plan *plan = cache_use(command->session->engine->cache, read_snapshot, request->plan,
                                 request->fills && !command_is_dry_run(command), err);
    ListingVisitor visitor = {.visit = command_is_dry_run(command) ? forget_files : NULL,
                              .only_explains = !request->fills};
    if (plan && command_is_dry_run(command)) {
        dry_run_note_reads(command, request->plan, plan);
    }
    return plan && query_optimize(command, read_snapshot, plan, visitor, request->query, err);
}

bool query_prepare(Command *command, const Plan *plan, PreparedQuery *query, Error *err) {
    return command_read(command, prepare, &(Preparation){.plan = plan, .fills = true, .query = query}, err);
}

bool query_prepare_to_explain(Command *command, const Plan *plan, PreparedQuery *query, Error *err) {
    return command_read(command, prepare, &(Preparation){.plan = plan, .fills = false, .query = query}, err);
}

bool query_collect(Command *command, const Plan *plan, ResultCallback *receive, void *context, Error *err) {
    PreparedQuery query;
    if (!query_prepare(command, plan, &query, err)) {
        return false;
    }
    bool ok = exec_collect(&query.execution, query.plan, receive, context, err);
    arena_free(query.execution.arena);
    return ok;
}

const Plan *query_materialize(Command *command, Str name, const Plan *plan, Error *err) {
    PreparedQuery query;
    StoredRows stored, rows = {0};
    if (!query_prepare(command, plan, &query, err) || !exec_store(&query.execution, query.plan, &stored, err)) {
        return NULL;
    }
    for (size_t at = 0; at < stored.count; at++) {
        block_set_keep(command->arena, stored.items[at]->set);
        block_set_release(stored.items[at]->set);
        list_push(command->arena, &rows, stored.items[at]);
    }
    arena_free(query.execution.arena);
    Plan leaf = *plan_stored(command->arena, name, rows, plan->output);
    PlanHandle *handle = arena_copy(command->arena, leaf.stored.handle, sizeof(PlanHandle));
    handle->query = plan;
    leaf.stored.handle = handle;
    return plan_make(command->arena, leaf);
}
