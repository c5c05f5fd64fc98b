/* dry_run.c: planning without running, and keeping notes. */
#include "command/dry_run.h"

#include "command/dml/cache_writes.h"
#include "command/dry_run_commands.h"
#include "session/query.h"
#include "session/secrets/session_secrets.h"
#include "table/ddl.h"

typedef struct FilledCache {
    Str name;
    Str invalidation; /* where and how, if it has been since it was last read */
    bool is_snapshot; /* it would be one by now */
} FilledCache;

struct DryRun {
    const Session *session;
    Arena *arena;
    Str place;
    StrList read, written, findings;
    LIST_OF(const Source *) folders;
    LIST_OF(FilledCache) caches;
    bool wrote_partitions;
};

DryRun *dry_run_start(Session *session) {
    session->dry_run = ARENA_NEW(session->arena, DryRun);
    session->dry_run->session = session;
    session->dry_run->arena = session->arena;
    catalog_registry_start_dry_run(session->catalogs);
    return session->dry_run;
}

void dry_run_locate(DryRun *run, Str place) { run->place = arena_str(run->arena, place); }

static void put_section(Buffer *out, Redactor *redactor, const char *heading, StrList lines) {
    buffer_format(out, "%s:%s\n", heading, lines.count ? "" : " none");
    for (size_t at = 0; at < lines.count; at++) {
        buffer_format(out, "  %s\n", redact_text(redactor, lines.items[at]).data);
    }
}

void dry_run_report(const DryRun *run, Buffer *out) {
    Redactor *redactor = session_redactor(run->session, out->arena);
    put_section(out, redactor, "Reads", run->read);
    put_section(out, redactor, "Writes", run->written);
    put_section(out, redactor, "Writes that can invalidate a cache which is read later", run->findings);
}

static void note_once(DryRun *run, StrList *list, Str text) {
    for (size_t at = 0; at < list->count; at++) {
        if (str_equal(list->items[at], text)) {
            return;
        }
    }
    list_push(run->arena, list, arena_str(run->arena, text));
}

/* ---- Reading. ---- */

static FilledCache *find_filled(const DryRun *run, Str name) {
    for (size_t at = 0; at < run->caches.count; at++) {
        if (str_equal(run->caches.items[at].name, name)) {
            return &run->caches.items[at];
        }
    }
    return NULL;
}

void dry_run_note_materialization(Command *command, Str cache) {
    DryRun *run = command->session->dry_run;
    FilledCache *filled = find_filled(run, cache);
    if (filled) {
        filled->invalidation = (Str){0};
    } else {
        list_push(run->arena, &run->caches, (FilledCache){.name = arena_str(run->arena, cache)});
    }
}

static bool note_scan(const Plan *plan, void *context) {
    Command *command = context;
    DryRun *run = command->session->dry_run;
    if (plan->kind == PLAN_SCAN) {
        note_once(run, &run->read, source_name(command->arena, plan_source(plan)));
    }
    return false;
}

static bool note_cache(const Plan *plan, void *context) {
    DryRun *run = ((Command *)context)->session->dry_run;
    const FilledCache *filled = plan->kind == PLAN_STORED ? find_filled(run, plan->stored.handle->name) : NULL;
    if (filled && filled->invalidation.data) {
        note_once(run, &run->findings,
                  arena_format(run->arena, "%s, read at %s", filled->invalidation.data, run->place.data));
    }
    if (plan->kind == PLAN_STORED) {
        dry_run_note_materialization(context, plan_handle(plan)->name);
    }
    return false;
}

void dry_run_note_reads(Command *command, const Plan *plan, const Plan *cached) {
    plan_any(plan, note_scan, command);
    plan_any(cached, note_cache, command);
}

bool dry_run_query(Command *command, const Plan *plan, Error *err) {
    PreparedQuery query;
    return query_prepare(command, plan, &query, err) &&
           exec_explain(&query.execution, query.plan, &(Buffer){.arena = command->arena}, err);
}

/* ---- Writing. ---- */

bool dry_run_change(Command *command, CacheWrite write, Error *err) {
    DryRun *run = command->session->dry_run;
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    AffectedCaches affected;
    if (!cache_list_affected(command->session->engine->cache, &read_snapshot, &write, &affected, err)) {
        return false;
    }
    for (const AffectedCache *cache = affected.items; cache < affected.items + affected.count; cache++) {
        FilledCache *filled = find_filled(run, cache->name);
        if (filled && cache->becomes_snapshot) {
            filled->is_snapshot = true;
        } else if (filled && !filled->is_snapshot && !filled->invalidation.data) {
            filled->invalidation =
                arena_format(run->arena, "%s: %s (%s)", run->place.data, cache->name.data, cache->chain.data);
        }
    }
    return true;
}

static bool enter_table(Command *command, const CommitRequest *request, Error *err) {
    Catalog *catalog = command->session->catalog;
    const Table *table = request->table, *old;
    return catalog_find_table(catalog, command->arena, table->database, table->name, &old, err) &&
           (!old || table_drop(catalog, command->arena, old, err)) &&
           table_create(catalog, command->arena, table, (PartitionList){0}, err);
}

bool dry_run_write(Command *command, const Write *write, Error *err) {
    DryRun *run = command->session->dry_run;
    const CommitRequest *request = &write->request;
    const Plan *plan = write->rows ? write_plan(command, write, err) : NULL;
    if ((write->rows && (!plan || !dry_run_query(command, plan, err))) ||
        (request->creates_table && !enter_table(command, request, err))) {
        return false;
    }
    note_once(run, &run->written, source_name(command->arena, write->request.target));
    run->wrote_partitions |= request->target->partition_schema->fields.count > 0;
    if (!request->table) {
        list_push(run->arena, &run->folders, source_copy(run->arena, write->request.target));
    }
    return dry_run_change(command, cache_write_of(command, write), err);
}

const Source *dry_run_written_files(const Command *command, Str path) {
    const DryRun *run = command->session->dry_run;
    Str location;
    Error malformed;
    for (size_t at = run && command_resolve_path(command, path, true, &location, &malformed) ? run->folders.count : 0;
         at-- > 0;) {
        if (str_equal(run->folders.items[at]->location, location)) {
            return run->folders.items[at];
        }
    }
    return NULL;
}

bool dry_run_excuses(const Command *command, const Error *err) {
    return command_is_dry_run(command) && command->session->dry_run->wrote_partitions &&
           err->condition == ERR_PARTITIONS_NOT_FOUND;
}
