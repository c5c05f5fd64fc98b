/* row_commands.c: UPDATE, DELETE and MERGE, which rewrite the partitions that hold affected rows.
 *
 * The commit goes through only if the table is still of the generation at which the statement began to read it.
 * Otherwise the statement starts again, so no other writer's rows are lost. */
#include "catalog/listing.h"
#include "catalog/partition_path.h"
#include "session/partition_spec.h"
#include "session/query.h"
#include "session/rehearsal.h"
#include "session/relations.h"
#include "session/row_plans.h"
#include "session/write.h"

enum { MAX_ATTEMPTS = 10 };

typedef struct Collector {
    Arena *arena;
    BatchList batches;
} Collector;

static bool keep_batch(void *context, const Batch *batch, Error *err) {
    Collector *collector = context;
    Batch copy = batch_new(collector->arena, batch->column_count, batch->rows);
    for (size_t column = 0; column < batch->column_count; column++) {
        Vector *vector = vector_copy(collector->arena, batch->columns[column]);
        vector->type = type_copy(collector->arena, vector->type);
        copy.columns[column] = vector;
    }
    list_push(collector->arena, &collector->batches, copy);
    return arena_check(collector->arena, err);
}

static bool collect(Command *command, const Plan *plan, BatchList *batches, Error *err) {
    Collector collector = {command->arena};
    bool ok = query_collect(command, plan, keep_batch, &collector, err);
    *batches = collector.batches;
    return ok;
}

/* The catalog's partitions that have these values, sorted. */
static bool find_affected(Command *command, const Table *table, BatchList affected, PartitionList *found, Error *err) {
    Arena *arena = command->arena;
    PartitionList names = {0}, listed;
    for (size_t at = 0; at < affected.count; at++) {
        for (size_t row = 0; row < affected.items[at].rows; row++) {
            list_push(arena, &names,
                      (Partition){partition_path_format(arena, table->partition_schema, affected.items[at].columns, row,
                                                        command->semantics.zone)});
        }
    }
    if (!table->partition_schema->fields.count) {
        *found = names;
        return true;
    }
    partitions_sort(names);
    if (!catalog_list_partitions(command->session->catalog, arena, table, STR(""), &listed, err)) {
        return false;
    }
    bool *is_listed = ARENA_ARRAY(arena, bool, names.count);
    for (size_t at = 0; at < listed.count; at++) {
        const Partition *name = partitions_find(names, partition_usual_name(command, table, listed.items[at].name));
        if (name) {
            is_listed[name - names.items] = true;
            list_push(arena, found, listed.items[at]);
        }
    }
    /* Its rows would be written again, beside themselves. */
    const bool *unlisted = memchr(is_listed, false, names.count);
    return !unlisted ||
           error_set(err, ERR_CONCURRENT_WRITE,
                     param_str("path", path_join(arena, table->location, names.items[unlisted - is_listed].name)));
}

static bool check_unambiguous(Command *command, const RowPlans *plans, Error *err) {
    const Plan *plan;
    BatchList doubts = {0};
    return row_plan_ambiguous(plans, &plan, err) && (!plan || collect(command, plan, &doubts, err)) &&
           (!doubts.count || error_set(err, ERR_MERGE_CARDINALITY_VIOLATION));
}

static bool inserts_rows(const RowChange *change) {
    bool inserts = false;
    for (size_t at = 0; at < change->actions.count; at++) {
        inserts |= change->actions.items[at].verb == ROW_INSERT;
    }
    return inserts;
}

static bool attempt_change(Command *command, const Statement *statement, Error *err) {
    RowPlans plans = {command, get_table(command, statement->name, "UPDATE, DELETE or MERGE", err), &statement->rows};
    SeenCommit start;
    if (!plans.table ||
        !location_generation(command->arena, plans.table->location, &start.root, &start.generation, err)) {
        return false;
    }
    if (plans.change->source) {
        const Plan *source = command_resolve(command, plans.change->source, err);
        plans.source = source ? query_materialize(command, plans.change->source_alias, source, err) : NULL;
        if (!plans.source) {
            return false;
        }
    }
    Write write = {{COMMIT_REWRITE, .expected_generation = &start.generation}};
    const Plan *question = row_plan_affected(&plans, err);
    BatchList affected;
    if (!question || !check_unambiguous(command, &plans, err) || !collect(command, question, &affected, err) ||
        !find_affected(command, plans.table, affected, &write.request.rewritten, err)) {
        return false;
    }
    write.rows = row_plan_result(&plans, affected, err);
    return write.rows && ((!is_rehearsal(command) && !affected.count && !inserts_rows(plans.change)) ||
                          (write_to_table(command, &write, plans.table, err) && write_run(command, &write, 1, err)));
}

bool run_change_rows(Command *command, const Statement *statement, Error *err) {
    for (int count = 1;; count++) {
        Command attempt = *command;
        attempt.arena = arena_child(command->arena);
        bool ok = attempt_change(&attempt, statement, err);
        arena_free(attempt.arena);
        if (ok || err->condition != ERR_CONCURRENT_WRITE || count == MAX_ATTEMPTS) {
            return ok;
        }
    }
}
