/* aggregate.c: lowers a PLAN_AGGREGATE to a partial step, a shuffle by the hash of its keys, and a final step. */
#include "exec/reduction.h"
#include "rdd/block/block_store.h"

enum { ROWS_PER_BUCKET = 1 << 17, SMALL_INPUT_ROWS = 1 << 14, BUCKETS_PER_TASK = 4, MOST_BUCKETS = 256 };
enum { FEW_STATES = 1 << 15 };

/* Enough for each bucket's table to stay in the cache. The input's size bounds the groups, and is much better known
 * than their number; a bucket that stays empty costs nothing. */
static uint32_t choose_bucket_count(const Lowering *lowering, const Plan *plan, const Rdd *input) {
    double rows = plan_child(plan, 0)->estimated_rows;
    if (plan->aggregate.keys.count == 0 || (input->partition_count <= 1 && rows < SMALL_INPUT_ROWS)) {
        return 1;
    }
    double room = (double)memory_working_size(arena_budget(lowering->arena));
    double for_memory = MIN(2 * plan_estimated_size(plan_child(plan, 0)) / room, rows / BATCH_ROWS);
    uint64_t for_cache = (uint64_t)MIN(MAX(rows / ROWS_PER_BUCKET, for_memory), (double)MOST_BUCKETS);
    uint64_t for_tasks = MIN(lowering->parallelism * BUCKETS_PER_TASK, (size_t)MOST_BUCKETS);
    return (uint32_t)next_power_of_two(MAX(for_cache, for_tasks));
}

/* Kept states come in many small blocks, whose rows are known. One task merges a few sooner than several can start. */
static bool merges_few_states(const Plan *plan) {
    const Plan *input = plan_child(plan, 0);
    const Expr *call = plan->aggregate.calls.count ? expr_unaliased(plan->aggregate.calls.items[0]) : NULL;
    return call && phase_takes_states(call->call.phase) && plan_handle(input) &&
           plan_handle(input)->row_count < FEW_STATES;
}

const Rdd *lower_aggregate(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    Arena *arena = lowering->arena;
    if (plan->aggregate.within_partitions) {
        return lower_reduction(lowering, &partition_aggregate_rdd, plan, input, plan->aggregate.must_reduce);
    }
    bool is_small = merges_few_states(plan);
    input = is_small ? lower_in_runs(lowering, input, 1) : input;
    uint32_t buckets = is_small ? 1 : choose_bucket_count(lowering, plan, input);
    Stage *partial = stage_new(arena, input, &partial_aggregate_sink, lower_parameters(lowering, plan), buckets);
    return lower_rdd(lowering, &final_aggregate_rdd, plan, buckets, dependency_list(arena, dependency_wide(partial)));
}
