/* Gives the left side of a join partitions that keep every thread busy.
 *
 * With no equality, a left row may cost as much as the whole right side, so a few rows in one partition can be most of
 * a query's work. Such a side is materialized, and each of its partitions is read in slices. */
#include "exec/join/join.h"
#include "plan/search/search.h"
#include "rdd/block/block_store.h"
#include "rdd/materialize.h"

enum { SLICES_PER_TASK = 4, MOST_SLICES = 1024, LEAST_SLICE_ROWS = 64, RUNS_PER_TASK = 2 };

/* Estimates, below which slices cannot pay for themselves, and within which a filter may have left all rows in one of
 * many partitions. */
#define LEAST_PAIRS 5e5
#define LEAST_RIGHT_ROWS 32
#define FEW_LEFT_ROWS 1e5
/* A group join that is grouped by the right side gives all of that side for each partition. */
#define MANY_GROUPS 1e4

/* Pushes those of the batches' rows that are from `first` up to `end`, counting from `*position`, which moves past
 * them. */
static bool push_rows_between(Task *task, Arena *scratch, BatchList batches, uint64_t *position, uint64_t first,
                              uint64_t end, Consumer *out, Error *err) {
    for (const Batch *batch = batches.items; batch != batches.items + batches.count; batch++) {
        uint64_t from = MAX(first, *position), to = MIN(end, *position + batch->rows);
        if (from < to) {
            Batch slice = batch_slice(scratch, batch, (uint32_t)(from - *position), (uint32_t)(to - from));
            if (!task_push(task, scratch, &slice, out, err)) {
                return false;
            }
        }
        *position += batch->rows;
    }
    return true;
}

static bool slice_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    uint32_t slice_count = self->rdd->dependencies.items[0].operand;
    BlockList blocks = operator_bucket(self, 0, partition / slice_count);
    uint64_t length = MAX(blocks_rows(blocks) / slice_count + 1, LEAST_SLICE_ROWS);
    uint64_t first = partition % slice_count * length, position = 0;
    Arena *scratch = arena_child(self->arena);
    bool ok = true;
    for (size_t at = 0; ok && at < blocks.count && position < first + length; at++) {
        if (position + block_rows(blocks.items[at]) <= first) {
            position += block_rows(blocks.items[at]);
            continue;
        }
        BatchList batches;
        ok = block_read(blocks.items[at], scratch, &batches, err) &&
             push_rows_between(self->task, scratch, batches, &position, first, first + length, out, err);
        arena_reset(scratch);
    }
    arena_free(scratch);
    return ok;
}

const RddKind slice_rdd = {.name = "slices", .compute = slice_compute};

static bool needs_slices(const Lowering *lowering, const Plan *join, const Rdd *left) {
    double left_rows = plan_child(join, 0)->estimated_rows, right_rows = plan_child(join, 1)->estimated_rows;
    if (join->join.keys.count || lowering->parallelism == 1 || left_rows * right_rows < LEAST_PAIRS ||
        right_rows < LEAST_RIGHT_ROWS ||
        left->partition_count * lowering->parallelism * SLICES_PER_TASK > MOST_SLICES ||
        plan_estimated_size(plan_child(join, 0)) > (double)memory_broadcast_size(arena_budget(lowering->arena))) {
        return false;
    }
    JoinSearches searches = join_searches(lowering->arena, join);
    bool rows_are_cheap =
        searches.range && !searches.other &&
        (searches.range->share <= SEARCH_WEAK_SHARE || searches.range->decided.count == searches.conditions.count);
    if (rows_are_cheap) {
        return left->partition_count < lowering->parallelism;
    }
    return left->partition_count < lowering->parallelism * SLICES_PER_TASK || left_rows < FEW_LEFT_ROWS;
}

const Rdd *lower_balanced_left_side(const Lowering *lowering, const Plan *join, const Rdd *left) {
    Arena *arena = lowering->arena;
    if (needs_slices(lowering, join, left)) {
        Dependency parent = dependency_materialized(arena, left);
        parent.rule = NARROW_QUOTIENT;
        parent.operand = (uint32_t)lowering->parallelism * SLICES_PER_TASK;
        left = rdd_make(arena, (Rdd){.kind = &slice_rdd,
                                     .schema = left->schema,
                                     .partition_count = left->partition_count * parent.operand,
                                     .dependencies = dependency_list(arena, parent)});
    }
    bool has_many_groups =
        join->join.calls.count && join->join.grouped_side == 1 && plan_child(join, 1)->estimated_rows > MANY_GROUPS;
    return has_many_groups ? lower_in_runs(lowering, left, lowering->parallelism * RUNS_PER_TASK) : left;
}
