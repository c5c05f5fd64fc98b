/* Keeps a plan's rows in compact blocks, each with the file that it came from and the bounds of its columns. */
#include "rdd/materialize.h"
#include "exec/lower_plan.h"
#include "exec/scan/leaves.h"
#include "rdd/block/stage_output.h"
#include "rdd/scheduler.h"

typedef struct Bounding {
    StoredRows rows;
    const Type *schema; /* before narrowing */
} Bounding;

static void bound_block(void *context, size_t index) {
    const Bounding *bounding = context;
    StoredBlock *stored = (StoredBlock *)bounding->rows.items[index];
    stored->statistics = block_measure(stored->arena, stored->block, bounding->schema);
}

StrList partition_files(Arena *arena, const Rdd *rdd, uint32_t partition) {
    Str key = rdd_partition_key(arena, rdd, partition);
    StrList paths = {0};
    for (size_t gap = key.data ? str_find(key, STR(" ")) : SIZE_MAX; gap != SIZE_MAX;) {
        key = str_slice(key, gap + 1, key.size);
        gap = str_find(key, STR("\0"));
        list_push(arena, &paths, str_slice(key, 0, MIN(gap, key.size)));
    }
    return paths;
}

static void note_runs(Arena *scratch, const Stage *stage, StoredRows rows) {
    for (size_t at = 0; at < rows.count; at++) {
        StoredBlock *stored = (StoredBlock *)rows.items[at];
        StrList paths =
            stored->file.data ? (StrList){0} : partition_files(scratch, stage->rdd, block_tag(stored->block).bucket);
        for (size_t path = 0; path < paths.count; path++) {
            list_push(stored->arena, &stored->run, arena_str(stored->arena, paths.items[path]));
        }
    }
}

static Str file_of(Arena *scratch, const Stage *stage, const Block *block) {
    StrList paths = partition_files(scratch, stage->rdd, block_tag(block).bucket);
    return paths.count == 1 ? paths.items[0] : (Str){0};
}

StoredBlock *stored_block_new(Budget *budget, Block *block, Error *err) {
    Arena *arena = arena_create(budget, err);
    if (!arena) {
        block_free(block);
        return NULL;
    }
    BlockSet *set = block_set_new(budget, (BlockList){.items = &block, .count = 1}, arena, err);
    return set ? arena_copy(arena, &(StoredBlock){.set = set, .arena = arena, .block = block}, sizeof(StoredBlock))
               : NULL;
}

static bool keep_blocks(const Execution *execution, Arena *scratch, Stage *stage, StoredRows *rows, Error *err) {
    BlockList blocks = stage_take_blocks(stage);
    bool ok = true;
    for (size_t at = 0; at < blocks.count; at++) {
        if (!ok) {
            block_free(blocks.items[at]);
            continue;
        }
        StoredBlock *stored = stored_block_new(execution->run.budget, blocks.items[at], err);
        ok = stored;
        if (ok) {
            stored->file = arena_str(stored->arena, file_of(scratch, stage, stored->block));
            list_push(execution->arena, rows, stored);
        }
    }
    for (; !ok && rows->count; rows->count--) {
        block_set_release(rows->items[rows->count - 1]->set);
    }
    return ok;
}

/* Partial states are only merged, so no filter would use their bounds. */
static bool gives_partial_states(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT) {
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_AGGREGATE && plan->aggregate.within_partitions;
}

bool exec_store(const Execution *execution, const Plan *plan, StoredRows *rows, Error *err) {
    Execution own = *execution;
    own.arena = arena_child(execution->arena);
    Lowering lowering = lowering_new(&own, NULL);
    lowering.keeps_files_apart = true;
    const Rdd *rdd = lower_plan(&lowering, plan, err);
    Stage *stage = rdd ? stage_new(own.arena, rdd, &compacting_sink, NULL, rdd->partition_count) : NULL;
    *rows = (StoredRows){0};
    bool ok = stage && scheduler_run(&own.run, stage, err) && keep_blocks(execution, own.arena, stage, rows, err);
    if (ok) {
        note_runs(own.arena, stage, *rows);
    }
    if (ok && !gives_partial_states(plan)) {
        thread_pool_run(own.run.executor->pool, rows->count, bound_block,
                        &(Bounding){.rows = *rows, .schema = rdd->schema});
    }
    arena_free(own.arena);
    return ok;
}

const Plan *plan_stored(Arena *arena, Str name, StoredRows rows, ExprList output) {
    PlanHandle handle = {.name = name, .rows = arena_copy(arena, &rows, sizeof(rows))};
    for (size_t at = 0; at < rows.count; at++) {
        SampledBlock block = {.statistics = rows.items[at]->statistics,
                              .rows = (int64_t)block_rows(rows.items[at]->block)};
        handle.row_count += (double)block.rows;
        if (block.statistics) {
            list_push(arena, &handle.samples, block);
        }
    }
    return plan_make(arena, (Plan){.kind = PLAN_STORED,
                                   .output = output,
                                   .columns = output,
                                   .stored.handle = arena_copy(arena, &handle, sizeof(handle))});
}
