/* dry_run.c: planning without running, and keeping notes. */
#include "command/dry_run.h"

#include "command/dml/cache_writes.h"
#include "command/dry_run_commands.h"
#include "session/query.h"
#include "session/secrets/session_secrets.h"
#include "table/ddl.h"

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

bool dry_run_query(Command *command, const Plan *plan, Error *err) {
    PreparedQuery query;
    return query_prepare(command, plan, &query, err) &&
           exec_explain(&query.execution, query.plan, &(Buffer){.arena = command->arena}, err);
}

bool dry_run_change(Command *command, CacheWrite write, Error *err) {
    DryRun *run = command->session->dry_run;
    ReadSnapshot read_snapshot = command_read_snapshot(command);
    AffectedCaches affected;
    if (!cache_list_affected(command->session->engine->cache, &read_snapshot, &write, &affected, err)) {
        return false;
    }
    for (const AffectedCache *cache = affected.items; cache < affected.items + affected.count; cache++) {
        FilledCache *filled = dry_run_find_filled(run, cache->name);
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
    Catalog *catalog = command_catalog(command, request->table->catalog);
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
    dry_run_note_once(run, &run->written, source_name(command->arena, write->request.target));
    run->wrote_partitions |= request->target->partition_schema->fields.count > 0;
    if (!request->table) {
        list_push(run->arena, &run->paths, source_copy(run->arena, write->request.target));
    }
    return dry_run_change(command, cache_write_of(command, write), err);
}

bool dry_run_excuses(const Command *command, const Error *err) {
    return command_is_dry_run(command) && command->session->dry_run->wrote_partitions &&
           err->condition == ERR_PARTITIONS_NOT_FOUND;
}
