/* final.c: the RDD that merges one bucket of the partial step's streams into finished groups.
 *
 * Merging is first tried in memory. If the tables outgrow their share, the blocks are split by their keys and each part
 * is tried in turn, until one fits or is a single group, which large_group.c then takes. */
#include "exec/lower.h"

#include "exec/aggregate/buckets.h"
#include "exec/aggregate/merger.h"
#include "exec/aggregate/sender.h"
#include "exec/exchange/spill_partitions.h"
#include "rdd/block/block_store.h"
#include "vector/builder.h"
#include "vector/compare.h"

enum {
    MOST_PARTS = 64,
    /* Past the first depth, tables of this size fit whatever the share is. Past the last, any do: only keys with the
     * same hash can still be together then. */
    SMALL_TABLES_BYTES = 512 << 10,
    DEEPEST_SPLIT = 24,
};

typedef struct FinalAggregate {
    AggregateLayout layout;
    Merger *merger; /* NULL until it is needed */
    Buckets *buckets;
    uint32_t bucket;
    Consumer *out;
} FinalAggregate;

/* ---- Results ---- */

static bool finish_groups(const FinalAggregate *self, Merger *merger, uint32_t first, uint32_t count, Batch *batch,
                          Error *err) {
    Batch keys = group_table_keys(merger->table, merger->scratch, first, count);
    if (!buckets_restore_keys(self->buckets, self->bucket, merger->scratch, &keys, err)) {
        return false;
    }
    *batch = batch_new(merger->scratch, keys.column_count + self->layout.results.count, count);
    for (size_t at = 0; at < keys.column_count; at++) {
        batch->columns[at] = keys.columns[at];
    }
    for (size_t at = 0; at < self->layout.results.count; at++) {
        const ResultLayout *result = &self->layout.results.items[at];
        Accumulator *accumulator = merger->streams[result->stream].accumulators[result->state];
        const Vector *column = result->gives_states ? accumulator_save(accumulator, first, count, err)
                                                    : accumulator_finish(accumulator, &result->call, first, count, err);
        if (!column) {
            return error_at(err, result->origin);
        }
        batch->columns[keys.column_count + at] = column;
    }
    return true;
}

static bool give_groups(const FinalAggregate *self, Merger *merger, Error *err) {
    Task *task = merger->task;
    /* With no keys there is one group, even of no rows. */
    uint32_t groups = self->layout.key_types.count ? group_table_count(merger->table) : 1;
    for (uint32_t first = 0; first < groups && !task->partition_satisfied; first += BATCH_ROWS) {
        Batch batch;
        arena_reset(merger->scratch);
        if (!finish_groups(self, merger, first, MIN(groups - first, (uint32_t)BATCH_ROWS), &batch, err) ||
            !task_push(task, merger->scratch, &batch, self->out, err)) {
            return false;
        }
    }
    return true;
}

/* ---- Blocks that do not fit ---- */

typedef struct KeyCheck {
    Consumer consumer;
    const AggregateLayout *layout;
    Arena *arena;
    Arena *scratch;
    const Vector **first; /* of each key column; NULL until there is a row */
    bool has_other_key;
} KeyCheck;

/* It returns false, with no error, to stop at the first other key. */
static bool check_keys(Consumer *consumer, const Batch *sent, Error *err) {
    KeyCheck *check = (KeyCheck *)consumer;
    size_t key_count = check->layout->key_types.count;
    arena_reset(check->scratch);
    Batch keys =
        sender_restore_types(check->scratch, check->layout->streams.items[0].input_schema,
                             &(Batch){.rows = sent->rows, .column_count = key_count, .columns = sent->columns});
    uint8_t equal[BATCH_ROWS];
    memset(equal, 1, keys.rows);
    for (size_t at = 0; at < key_count; at++) {
        if (!check->first[at]) {
            VectorBuilder *copy = builder_new(check->arena, check->layout->key_types.items[at]);
            if (!builder_append_range(copy, keys.columns[at], 0, 1, err)) {
                return false;
            }
            check->first[at] = builder_vector(copy);
        }
        vector_match(keys.columns[at], NULL, vector_repeat(check->scratch, check->first[at], 0, keys.rows), NULL,
                     keys.rows, equal);
    }
    check->has_other_key = memchr(equal, 0, keys.rows);
    return !check->has_other_key;
}

static bool has_one_key(Operator *op, BlockList blocks, bool *has_one, Error *err) {
    const AggregateLayout *layout = &((FinalAggregate *)op->state)->layout;
    Arena *arena = arena_child(op->arena);
    KeyCheck check = {.consumer = {.consume = check_keys},
                      .layout = layout,
                      .arena = arena,
                      .scratch = arena_child(arena),
                      .first = ARENA_ARRAY(arena, const Vector *, layout->key_types.count)};
    bool ok =
        !layout->key_types.count || task_push_blocks(op->task, blocks, &check.consumer, err) || check.has_other_key;
    *has_one = !check.has_other_key;
    arena_free(arena);
    return ok;
}

static bool merge_large_group(Operator *op, BlockList blocks, Error *err) {
    FinalAggregate *self = op->state;
    Merger *merger = merger_new(op->task, op->arena, &self->layout, true);
    bool ok = merger_read_large_group(merger, blocks, err) && give_groups(self, merger, err);
    arena_free(merger->arena);
    return ok;
}

static bool merge_blocks(Operator *op, BlockList blocks, int depth, Error *err);

static bool merge_in_parts(Operator *op, BlockList blocks, uint32_t count, int depth, Error *err) {
    size_t key_count = ((FinalAggregate *)op->state)->layout.key_types.count;
    Arena *arena = arena_child(op->arena);
    SpillPartitions *parts = spill_partitions_new(arena, count);
    bool ok = spill_partitions_add_by_hash(parts, op->task, blocks, key_count, depth, err);
    for (uint32_t at = 0; ok && at < count && !op->task->partition_satisfied; at++) {
        ok = merge_blocks(op, spill_partitions_at(parts, at), depth + 1, err);
        spill_partitions_release(parts, at);
    }
    arena_free(arena);
    return ok;
}

/* ---- The RDD ---- */

static bool try_in_memory(Merger *merger, BlockList blocks, Error *err) {
    Arena *arena = arena_child(merger->arena);
    const BlockList *by_stream = merger_blocks_by_stream(merger, arena, blocks);
    bool ok = true;
    for (size_t at = 0; ok && at < merger->layout->streams.count && !merger->excess_size; at++) {
        ok = merger_read(merger, at, by_stream[at], err);
    }
    arena_free(arena);
    return ok;
}

static bool merge_blocks(Operator *op, BlockList blocks, int depth, Error *err) {
    FinalAggregate *self = op->state;
    if (blocks.count == 0 && self->layout.key_types.count) {
        return true;
    }
    size_t share = memory_working_size(arena_budget(op->arena));
    size_t room = MAX(share, SMALL_TABLES_BYTES);
    Merger *merger = self->merger = self->merger ? self->merger : merger_new(op->task, op->arena, &self->layout, false);
    merger_clear(merger);
    merger->most_size = depth == 0 ? share : room;
    merger->most_size = depth < DEEPEST_SPLIT ? merger->most_size : SIZE_MAX;
    if (!try_in_memory(merger, blocks, err)) {
        return false;
    }
    if (!merger->excess_size) {
        return give_groups(self, merger, err);
    }
    double whole_size = (double)merger->excess_size * (double)blocks_rows(blocks) / (double)merger->rows_read;
    uint32_t parts = (uint32_t)MIN(2 + 2 * whole_size / (double)room, MOST_PARTS);
    arena_free(merger->arena);
    self->merger = NULL;
    bool is_one_group;
    return has_one_key(op, blocks, &is_one_group, err) &&
           (is_one_group ? merge_large_group(op, blocks, err) : merge_in_parts(op, blocks, parts, depth, err));
}

static bool final_open(Operator *op, UNUSED Error *err) {
    FinalAggregate *self = op->state = ARENA_NEW(op->arena, FinalAggregate);
    self->layout = aggregate_layout(op->arena, op->rdd->parameters);
    self->buckets = buckets_new(op->arena, &self->layout, op->rdd->partition_count);
    return true;
}

static bool final_compute(Operator *op, uint32_t partition, Consumer *out, Error *err) {
    FinalAggregate *self = op->state;
    self->bucket = partition;
    self->out = out;
    return merge_blocks(op, operator_bucket(op, 0, partition), 0, err);
}

const RddKind final_aggregate_rdd = {
    .name = "final aggregate", .codec = &plan_parameters, .open = final_open, .compute = final_compute};
