/* The actions: collecting, storing and explaining a plan's rows. */
#include "exec/leaves.h"
#include "exec/lower_plan.h"
#include "rdd/stage_output.h"

/* An action's graph and blocks are released when it ends, not when the statement does. */
static Execution in_own_arena(const Execution *execution) {
    Execution own = *execution;
    own.arena = arena_child(execution->arena);
    return own;
}

static bool deliver(const Execution *execution, BlockList blocks, ResultCallback *receive, void *context, Error *err) {
    Arena *scratch = arena_child(execution->arena);
    for (size_t block = 0; block < blocks.count; block++) {
        BatchList batches;
        arena_reset(scratch);
        if (!block_read(blocks.items[block], scratch, &batches, err)) {
            return false;
        }
        for (size_t at = 0; at < batches.count; at++) {
            if (!cancel_check(execution->run.cancel, err) || !receive(context, &batches.items[at], err)) {
                return false;
            }
        }
    }
    return true;
}

bool exec_collect(const Execution *execution, const Plan *plan, ResultCallback *receive, void *context, Error *err) {
    Execution own = in_own_arena(execution);
    Lowering lowering = lowering_new(&own, NULL);
    Stage *stage = lower_and_run(&lowering, plan, err);
    bool ok = stage && deliver(&own, stage->output->blocks, receive, context, err);
    arena_free(own.arena);
    return ok;
}

bool exec_explain(const Execution *execution, const Plan *plan, Buffer *out, Error *err) {
    Lowering lowering = lowering_new(execution, out);
    return lower_and_run(&lowering, plan, err);
}

StoredRows *exec_store(const Execution *execution, const Plan *plan, Error *err) {
    Execution own = in_own_arena(execution);
    Lowering lowering = lowering_new(&own, NULL);
    Stage *stage = lower_and_run(&lowering, plan, err);
    Arena *arena = stage ? arena_create(execution->run.budget, err) : NULL;
    StoredRows *rows = NULL;
    if (arena) {
        rows = ARENA_NEW(arena, StoredRows);
        rows->arena = arena;
        list_append(arena, &rows->blocks, stage_take_blocks(stage));
    }
    arena_free(own.arena);
    return rows;
}

void stored_rows_free(StoredRows *rows) {
    if (!rows) {
        return;
    }
    for (size_t at = 0; at < rows->blocks.count; at++) {
        block_free(rows->blocks.items[at]);
    }
    arena_free(rows->arena);
}

PlanHandle stored_rows_handle(const StoredRows *rows, Str name) {
    return (PlanHandle){.name = name, .rows = rows, .row_count = (double)blocks_rows(rows->blocks)};
}

size_t stored_rows_size(const StoredRows *rows) {
    size_t size = 0;
    for (size_t at = 0; at < rows->blocks.count; at++) {
        size += block_size(rows->blocks.items[at]);
    }
    return size;
}
