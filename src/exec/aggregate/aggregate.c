/* aggregate.c: lowers a PLAN_AGGREGATE to a partial step, a shuffle by the hash of its keys, and a final step. */
#include "exec/aggregate/buckets.h"
#include "exec/reduction.h"
#include "rdd/block/block_store.h"

enum { ROWS_PER_BUCKET = 1 << 17, SMALL_INPUT_ROWS = 1 << 14, BUCKETS_PER_TASK = 4, LEAST_BLOCK_BYTES = 64 << 10 };
enum { CHEAP_BUCKETS = 64, ROWS_PER_CHEAP_BUCKET = 1 << 15 };
enum { FEW_STATES = 1 << 15, MANY_ROWS = 1 << 20, RUNS_PER_TASK = 4 };

/* Enough for each bucket's table to stay in the cache. The input's size bounds the groups, and is much better known
 * than their number; a bucket that stays empty costs nothing. But a task has an open block for each, in each stream. */
static uint32_t choose_bucket_count(const Lowering *lowering, const Plan *plan, const AggregateLayout *layout,
                                    const Rdd *input) {
    double rows = plan_child(plan, 0)->estimated_rows;
    if (plan->aggregate.keys.count == 0 || (input->partition_count <= 1 && rows < SMALL_INPUT_ROWS)) {
        return 1;
    }
    size_t room = memory_working_size(arena_budget(lowering->arena));
    double for_memory = MIN(2 * plan_estimated_size(plan_child(plan, 0)) / (double)room, rows / BATCH_ROWS);
    bool only_states = layout->streams.count == 1 && layout->streams.items[0].kind == STREAM_STATES;
    double sent_rows = only_states ? MIN(rows, plan->estimated_rows * (double)lowering->parallelism) : rows;
    double for_rows = MAX(rows / ROWS_PER_BUCKET, MIN(sent_rows / ROWS_PER_CHEAP_BUCKET, CHEAP_BUCKETS));
    uint64_t for_cache = (uint64_t)MIN(MAX(for_rows, for_memory), (double)MOST_BUCKETS);
    uint64_t for_tasks = MIN(lowering->parallelism * BUCKETS_PER_TASK, (size_t)MOST_BUCKETS);
    uint64_t most = MAX(room / LEAST_BLOCK_BYTES / layout->streams.count, BUCKETS_PER_TASK);
    return (uint32_t)next_power_of_two(MIN(MAX(for_cache, for_tasks), most));
}

/* Where the order of rows matters, each partition has tables and blocks of its own. So they had better be few. */
static bool wants_long_partitions(const Plan *plan, const AggregateLayout *layout) {
    bool keeps_order = false;
    for (size_t at = 0; at < layout->streams.count; at++) {
        keeps_order |= layout->streams.items[at].order == ORDER_MATTERS;
    }
    return keeps_order && plan->aggregate.keys.count && plan_child(plan, 0)->estimated_rows >= MANY_ROWS &&
           plan_node_is_deterministic(plan);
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
    Arena *scratch = arena_child(arena);
    AggregateLayout layout = aggregate_layout(scratch, plan);
    bool is_small = merges_few_states(plan);
    if (is_small || wants_long_partitions(plan, &layout)) {
        input = lower_in_runs(lowering, input, is_small ? 1 : lowering->parallelism * RUNS_PER_TASK);
    }
    uint32_t buckets = is_small ? 1 : choose_bucket_count(lowering, plan, &layout, input);
    arena_free(scratch);
    Stage *partial = stage_new(arena, input, &partial_aggregate_sink, lower_parameters(lowering, plan), buckets);
    return lower_rdd(lowering, &final_aggregate_rdd, plan, buckets, dependency_list(arena, dependency_wide(partial)));
}
