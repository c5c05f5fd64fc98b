/* large_group.c: merges one group whose rows do not fit in memory.
 *
 * Where repeats must meet, to be dropped or counted, the rows are split by their arguments and taken a part at a time.
 * An aggregate may also ask for the rows several times over, or in the order of some keys. */
#include "exec/aggregate/merger.h"

#include "exec/exchange/spill_partitions.h"
#include "exec/sort/external_sort.h"
#include "rdd/block/block_store.h"

/* Splitting changes the order of rows. Where that shows, as in collect_set, it is not done for fewer than these. */
enum { LEAST_REORDERED_ROWS = 1 << 16, TABLE_BYTES_PER_ROW = 64, MOST_PARTS = 64 };

static bool remembers_values(const StreamLayout *stream) {
    bool remembers = stream->kind == STREAM_DISTINCT;
    for (size_t at = 0; at < stream->states.count; at++) {
        remembers |= stream->states.items[at].aggregate->settle != NULL;
    }
    return remembers;
}

static uint32_t parts_needed(const Merger *merger, const StreamLayout *stream, BlockList blocks) {
    uint64_t rows = blocks_rows(blocks);
    uint64_t size = blocks_size(blocks) + rows * TABLE_BYTES_PER_ROW;
    size_t room = memory_working_size(arena_budget(merger->arena));
    bool keeps_order = stream->order != ORDER_IGNORED && rows < LEAST_REORDERED_ROWS &&
                       blocks_size(blocks) < (size_t)LEAST_REORDERED_ROWS * TABLE_BYTES_PER_ROW;
    if (size <= room || rows < 2 || keeps_order || !remembers_values(stream)) {
        return 1;
    }
    uint64_t worthwhile = MAX(rows / BATCH_ROWS, size >> 20) + 2;
    return (uint32_t)MIN(MIN(2 * size / room, worthwhile), MOST_PARTS);
}

static bool read_part(Merger *merger, size_t number, BlockList blocks, bool is_one_of_several, Error *err) {
    MergedStream *stream = &merger->streams[number];
    bool ok = merger_read(merger, number, blocks, err);
    if (stream->seen) {
        group_table_clear(stream->seen);
    }
    for (size_t at = 0; ok && is_one_of_several && at < stream->layout->states.count; at++) {
        ok = accumulator_settle(stream->accumulators[at], err);
    }
    return ok;
}

static bool read_in_parts(Merger *merger, size_t number, BlockList blocks, int depth, Error *err) {
    const StreamLayout *stream = merger->streams[number].layout;
    uint32_t count = depth < MAX_SPLIT_DEPTH ? parts_needed(merger, stream, blocks) : 1;
    if (count == 1) {
        return read_part(merger, number, blocks, depth > 0, err);
    }
    Arena *arena = arena_child(merger->arena);
    SpillPartitions *parts = spill_partitions_new(arena, count);
    bool ok = spill_partitions_add_by_hash(parts, merger->task, blocks, stream->columns.count, depth, err);
    for (uint32_t at = 0; ok && at < count; at++) {
        ok = read_in_parts(merger, number, spill_partitions_at(parts, at), depth + 1, err);
        spill_partitions_release(parts, at);
    }
    arena_free(arena);
    return ok;
}

/* ---- Rows in order ---- */

enum { ORDER_ARGUMENTS = 2 };

typedef struct SortedFeed {
    Consumer consumer; /* it takes the stream's rows, and then the sorted ones */
    Merger *merger;
    Arena *arena;
    const StateLayout *state;
    Accumulator *accumulator;
    Runs *runs; /* NULL until there is a row. Their columns are the other arguments, and then the keys */
} SortedFeed;

static Runs *start_runs(SortedFeed *feed, const Batch *rows, int64_t directions) {
    Arena *arena = feed->arena;
    ExprList columns = {0}, keys = {0};
    for (size_t at = 0; at < rows->column_count; at++) {
        list_push(arena, &columns, expr_new_column(arena, STR("value"), rows->columns[at]->type, true));
        if (at >= feed->state->call.count - ORDER_ARGUMENTS) {
            Expr key = {.kind = EXPR_SORT_KEY,
                        .type = columns.items[at]->type,
                        .nullable = true,
                        .children = EXPR_LIST(arena, columns.items[at]),
                        .sort_key.descending = directions_descend(directions, keys.count),
                        .sort_key.nulls_first = directions_put_nulls_first(directions, keys.count)};
            list_push(arena, &keys, expr_make(arena, key));
        }
    }
    return runs_new(feed->merger->task, keys, columns, arena);
}

static bool take_unsorted(Consumer *consumer, const Batch *batch, Error *err) {
    SortedFeed *feed = (SortedFeed *)consumer;
    Arena *scratch = feed->merger->scratch;
    const Call *call = &feed->state->call;
    const Vector **args = stream_arguments(feed->state, scratch, batch);
    size_t plain = call->count - ORDER_ARGUMENTS;
    const Vector *keys = vector_flatten(scratch, args[plain]);
    Batch rows = batch_new(scratch, plain + keys->type->fields.count, batch->rows);
    for (size_t at = 0; at < rows.column_count; at++) {
        /* The type must outlast the block that the rows came from. */
        Vector *column = arena_copy(scratch, at < plain ? args[at] : keys->children[at - plain], sizeof(Vector));
        column->type = at < plain ? call->types[at] : type_child(call->types[plain], at - plain);
        rows.columns[at] = column;
    }
    feed->runs = feed->runs ? feed->runs : start_runs(feed, &rows, VECTOR_AT(int64_t, args[plain + 1], 0));
    return runs_add(feed->runs, &rows, err);
}

static bool take_sorted(Consumer *consumer, const Batch *batch, Error *err) {
    SortedFeed *feed = (SortedFeed *)consumer;
    Arena *scratch = feed->merger->scratch;
    const Call *call = &feed->state->call;
    arena_reset(scratch);
    const Vector **args = ARENA_ARRAY(scratch, const Vector *, call->count);
    for (size_t at = 0; at < call->count; at++) {
        args[at] =
            at < batch->column_count ? batch->columns[at] : vector_new_nulls(scratch, call->types[at], batch->rows);
    }
    return accumulator_update(feed->accumulator, args, NULL, groups_of_one(batch->rows), err);
}

static bool read_sorted(Merger *merger, size_t number, size_t state, BlockList blocks, Error *err) {
    MergedStream *stream = &merger->streams[number];
    SortedFeed feed = {.consumer = {.consume = take_unsorted},
                       .merger = merger,
                       .arena = arena_child(merger->arena),
                       .state = &stream->layout->states.items[state],
                       .accumulator = stream->accumulators[state]};
    merger->diversion = &feed.consumer;
    bool ok = read_in_parts(merger, number, blocks, 0, err);
    merger->diversion = NULL;
    feed.consumer.consume = take_sorted;
    SortedRows sorted;
    if (ok && feed.runs) {
        ok = runs_finish(feed.runs, &sorted, err) &&
             sorted_rows_push(merger->task, &sorted, feed.state->call.count - ORDER_ARGUMENTS, &feed.consumer, err);
    }
    arena_free(feed.arena);
    bool again = false;
    return ok && accumulator_end_pass(feed.accumulator, &again, err);
}

/* ---- Passes ---- */

static bool read_stream(Merger *merger, size_t number, BlockList blocks, Error *err) {
    MergedStream *stream = &merger->streams[number];
    bool again = stream->layout->states.count == 0;
    for (size_t at = 0; at < stream->layout->states.count; at++) {
        const Aggregate *large = stream->layout->states.items[at].aggregate->for_large_group;
        if (!large || !large->takes_sorted_rows) {
            again = true;
        } else if (!read_sorted(merger, number, at, blocks, err)) {
            return false;
        }
    }
    bool ok = true;
    while (ok && again) {
        again = false;
        ok = read_in_parts(merger, number, blocks, 0, err);
        for (size_t at = 0; ok && at < stream->layout->states.count; at++) {
            ok = accumulator_end_pass(stream->accumulators[at], &again, err);
        }
    }
    return ok;
}

bool merger_read_large_group(Merger *merger, BlockList blocks, Error *err) {
    ASSERT(merger->most_size == SIZE_MAX);
    const BlockList *by_stream = merger_blocks_by_stream(merger, merger->arena, blocks);
    for (size_t at = 0; at < merger->layout->streams.count; at++) {
        if (!read_stream(merger, at, by_stream[at], err)) {
            return false;
        }
    }
    ASSERT(group_table_count(merger->table) <= 1);
    return true;
}
