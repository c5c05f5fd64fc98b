/* commands.c: UPDATE, DELETE and MERGE, which rewrite the files that hold affected rows.
 *
 * One query finds those files. A second reads just them, and writes their rows as changed, with any that are inserted.
 * The commit swaps the new files for the old, if what both queries listed is still there
 * (table/read_set.h). */
#include "command/command.h"
#include "command/dml/cache_writes.h"
#include "command/dml/rows/plans.h"
#include "command/dry_run_commands.h"
#include "session/query.h"
#include "session/relations.h"
#include "table/read_set.h"

#include <stdlib.h>

enum { SMALL_REWRITE_SIZE = 1 << 20 };

typedef struct FileCollector {
    Arena *arena;
    RewrittenFiles files;
} FileCollector;

static bool keep_files(void *context, const Batch *batch, Error *err) {
    FileCollector *collector = context;
    for (size_t row = 0; row < batch->rows; row++) {
        list_push(collector->arena, &collector->files,
                  (RewrittenFile){.partition = arena_str(collector->arena, vector_str_at(batch->columns[0], row)),
                                  .path = arena_str(collector->arena, vector_str_at(batch->columns[1], row))});
    }
    return arena_check(collector->arena, err);
}

static int compare_partitions(const void *a, const void *b) {
    return str_compare(((const RewrittenFile *)a)->partition, ((const RewrittenFile *)b)->partition);
}

static bool find_affected(Command *command, const RowPlans *plans, RewrittenFiles *files, Error *err) {
    FileCollector collector = {.arena = command->arena};
    const Plan *question = row_plan_affected(plans, err);
    if (!question || !query_collect(command, question, keep_files, &collector, err)) {
        return false;
    }
    *files = collector.files;
    if (files->count) {
        qsort(files->items, files->count, sizeof(RewrittenFile), compare_partitions);
    }
    return true;
}

static const RewriteScan *scan_of(Arena *arena, RewrittenFiles files) {
    RewriteScan *scan = ARENA_NEW(arena, RewriteScan);
    scan->is_limited = true;
    for (size_t at = 0; at < files.count; at++) {
        list_push(arena, &scan->files, files.items[at].path);
        if (at == 0 || !str_equal(files.items[at].partition, files.items[at - 1].partition)) {
            list_push(arena, &scan->partitions, files.items[at].partition);
        }
    }
    names_sort(scan->files);
    return scan;
}

static bool note_doubt(void *has_doubt, const Batch *batch, UNUSED Error *err) {
    *(bool *)has_doubt |= batch->rows > 0;
    return true;
}

/* Its two counts are of one moment. */
static bool check_unambiguous(Command *command, const RowPlans *plans, Error *err) {
    const Plan *plan;
    bool has_doubt = false;
    return row_plan_ambiguous(plans, &plan, err) &&
           (!plan || query_collect(command, plan, note_doubt, &has_doubt, err)) &&
           (!has_doubt || error_set(err, ERR_MERGE_CARDINALITY_VIOLATION));
}

static bool only_deletes(const RowChange *change) {
    bool deletes = true;
    for (size_t at = 0; at < change->actions.count; at++) {
        deletes &= change->actions.items[at].verb == ROW_DELETE;
    }
    return deletes;
}

static bool inserts_rows(const RowChange *change) {
    bool inserts = false;
    for (size_t at = 0; at < change->actions.count; at++) {
        inserts |= change->actions.items[at].verb == ROW_INSERT;
    }
    return inserts;
}

/* A MERGE computes its matched and unmatched rows apart, which would split a small file in two each time. */
static const Plan *as_one_file(Arena *arena, const Plan *rows) {
    return plan_make(arena, (Plan){.kind = PLAN_REPARTITION,
                                   .children = PLAN_LIST(arena, rows),
                                   .output = rows->output,
                                   .repartition.partition_count = 1,
                                   .repartition.is_coalesce = true});
}

/* Lets the provider look at the files that are to be rewritten. */
static bool begin_rewrite(Command *command, const RowPlans *plans, const RewriteScan *scan, Write *write, Error *err) {
    const TableProvider *provider = table_provider_of(plans->table);
    if (!provider->begin_rewrite) {
        return true;
    }
    TableContext context = command_table_context(command);
    const Source *source = row_plan_source(command, plans->table, scan, err);
    const FileRewrite *rewrite = source ? provider->begin_rewrite(&context, plans->table, source, err) : NULL;
    if (rewrite && rewrite->size <= SMALL_REWRITE_SIZE && !inserts_rows(plans->change)) {
        write->rows = as_one_file(command->arena, write->rows);
    }
    write->request.rewrite = rewrite;
    return rewrite;
}

static const char *operation_of(const RowChange *change) {
    if (change->source) {
        return "MERGE";
    }
    return only_deletes(change) ? "DELETE" : "UPDATE";
}

static bool rewrite_files(Command *command, const RowPlans *plans, const Source *target, RewrittenFiles files,
                          Error *err) {
    const RewriteScan *scan = scan_of(command->arena, files);
    Write write = {.request = {.mode = COMMIT_REWRITE, .rewritten = files, .operation = operation_of(plans->change)},
                   .rows = row_plan_result(plans, scan, err),
                   .only_deletes = only_deletes(plans->change)};
    if (!write.rows || (!command_is_dry_run(command) && !files.count && !inserts_rows(plans->change))) {
        /* A stale snapshot may be why nothing matches. */
        write.request.target = target;
        return write.rows && cache_writes_begin(command, &write, 1, err) &&
               (!plans->source || read_set_check_one_moment(command->session->reads, (StrList){0}, err));
    }
    return (!files.count || begin_rewrite(command, plans, scan, &write, err)) &&
           write_to_table(command, &write, plans->table, err) && write_run(command, &write, 1, err);
}

static bool check_can_change(Command *command, const Source *target, Error *err) {
    const TableProvider *provider = target->provider;
    TableContext context = command_table_context(command);
    return table_provider_require(provider, TABLE_REWRITES_FILES, "UPDATE, DELETE or MERGE", err) &&
           (!provider->check_row_changes || provider->check_row_changes(&context, target, err));
}

bool run_change_rows(Command *command, const Statement *statement, Error *err) {
    RowPlans plans = {.command = command, .change = &statement->rows};
    plans.table = command_get_table(command, statement->name, "UPDATE, DELETE or MERGE", err);
    const Source *target = plans.table ? table_source(command->arena, plans.table, command->semantics, err) : NULL;
    if (!target || !check_can_change(command, target, err)) {
        return false;
    }
    /* So that a cache which decides what becomes of the rows has seen them all. */
    TableVersion version;
    if (!table_version_now(command->arena, target->provider, target->location, &version, err)) {
        return false;
    }
    read_set_note_replaced(command->session->reads, version.root);
    if (plans.change->source) {
        const Plan *source = command_resolve(command, plans.change->source, err);
        plans.source = source ? query_materialize(command, plans.change->source_alias, source, err) : NULL;
        if (!plans.source) {
            return false;
        }
    }
    RewrittenFiles files;
    return find_affected(command, &plans, &files, err) && check_unambiguous(command, &plans, err) &&
           rewrite_files(command, &plans, target, files, err);
}
