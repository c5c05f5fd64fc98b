/* query.c: preparing plans, and the statements that only read. */
#include "session/query.h"

#include "catalog/listing.h"
#include "optimize/optimize.h"
#include "session/answer.h"
#include "session/insert.h"
#include "session/relations.h"

/* How often planning starts again because another writer committed between two listings of one table. */
enum { MAX_PLANNING_ATTEMPTS = 50 };

typedef struct Lister {
    Arena *arena;
    Catalog *catalog;
    const Warnings *warnings;
    LIST_OF(const Listing *) listings;
    bool saw_two_commits;
} Lister;

static Listing *list_files(void *context, const Source *source, PartitionChooser chooser, Error *err) {
    Lister *lister = context;
    Listing *listing = source_list(lister->arena, lister->catalog, source, chooser, lister->warnings, err);
    if (!listing) {
        return NULL;
    }
    for (size_t at = 0; at < lister->listings.count; at++) {
        const Listing *earlier = lister->listings.items[at];
        if (str_equal(earlier->root, listing->root) && earlier->generation != listing->generation) {
            lister->saw_two_commits = true;
            error_set(err, ERR_TABLE_KEEPS_CHANGING, param_str("path", listing->root));
            return NULL;
        }
    }
    list_push(lister->arena, &lister->listings, listing);
    return listing;
}

static StoredRows *fill_cache(void *context, const Plan *plan, Error *err);

static bool optimize_for_run(Command *command, Lister *lister, const Plan *plan, PreparedQuery *query, Error *err) {
    Engine *engine = command->session->engine;
    Optimization optimization = {
        .arena = lister->arena,
        .semantics = command->semantics,
        .pool = engine->executor->pool,
        .cancel = command->cancel,
        .warnings = &engine->warnings,
        .list_files = list_files,
        .context = lister,
    };
    query->execution = (Execution){
        .arena = lister->arena,
        .run = {engine->executor, engine->budget, command->cancel, &engine->warnings},
        .shuffle_partitions = (uint32_t)settings_integer(command->session->settings, SETTING_SHUFFLE_PARTITIONS),
    };
    query->plan = optimize_plan(&optimization, plan, err);
    return query->plan && arena_check(command->arena, err);
}

typedef enum CacheUse { CACHES_FILLED, CACHES_AS_THEY_ARE, CACHES_ALREADY_USED } CacheUse;

static bool prepare(Command *command, const Plan *plan, CacheUse use, PreparedQuery *query, Error *err) {
    CacheFiller filler = {use == CACHES_FILLED ? fill_cache : NULL, command};
    for (int attempt = 1;; attempt++) {
        Lister lister = {arena_child(command->arena), command->session->catalog, &command->session->engine->warnings};
        const Plan *cached = use == CACHES_ALREADY_USED
                                 ? plan
                                 : cache_use(command->session->engine->cache, lister.arena, plan, filler, err);
        if (cached && optimize_for_run(command, &lister, cached, query, err)) {
            return true;
        }
        arena_free(lister.arena);
        if (!lister.saw_two_commits || attempt == MAX_PLANNING_ATTEMPTS) {
            return false;
        }
    }
}

static StoredRows *fill_cache(void *context, const Plan *plan, Error *err) {
    PreparedQuery query;
    if (!prepare(context, plan, CACHES_ALREADY_USED, &query, err)) {
        return NULL;
    }
    StoredRows *rows = exec_store(&query.execution, query.plan, err);
    arena_free(query.execution.arena);
    return rows;
}

bool query_prepare(Command *command, const Plan *plan, PreparedQuery *query, Error *err) {
    return prepare(command, plan, CACHES_FILLED, query, err);
}

bool query_fill_caches(Command *command, const Plan *plan, Error *err) {
    return cache_use(command->session->engine->cache, command->arena, plan, (CacheFiller){fill_cache, command}, err);
}

bool run_query(Command *command, const Statement *statement, Error *err) {
    const Plan *plan = command_resolve(command, statement->query, err);
    PreparedQuery query;
    if (!plan || !query_prepare(command, plan, &query, err)) {
        return false;
    }
    ResultSink sink = command->sink;
    sink.begin(sink.context, (ResultShape){expr_schema(command->arena, plan->output), .zone = command->semantics.zone});
    return exec_collect(&query.execution, query.plan, sink.receive, sink.context, err);
}

static bool explain_plan(Command *command, const Plan *plan, bool extended, Buffer *out, Error *err) {
    PreparedQuery query;
    if (!plan || !prepare(command, plan, CACHES_AS_THEY_ARE, &query, err)) {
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

bool run_explain(Command *command, const Statement *statement, Error *err) {
    const Statement *explained = statement->explained;
    Buffer out = {.arena = command->arena};
    if (!explained->query && !explained->inserts.count) {
        return error_unsupported(err, "EXPLAIN of a statement that holds no query");
    }
    if (explained->query &&
        !explain_plan(command, command_resolve(command, explained->query, err), statement->extended, &out, err)) {
        return false;
    }
    for (const Insert *insert = explained->inserts.items; insert < explained->inserts.items + explained->inserts.count;
         insert++) {
        const Plan *query = command_resolve(command, insert->query, err);
        Write write;
        if (!query || !insert_resolve(command, insert, query, &write, err)) {
            return false;
        }
        buffer_format(&out, "%s== Write ==\n%s\n\n", out.size ? "\n" : "", write_describe(command->arena, &write).data);
        if (write.rows && !explain_plan(command, write_plan(command, &write, err), statement->extended, &out, err)) {
            return false;
        }
    }
    Str text = buffer_str(&out);
    return answer_list(command, "plan", (StrList){&text, 1}, err);
}
