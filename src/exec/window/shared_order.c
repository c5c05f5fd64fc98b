/* shared_order.c: the sink that keeps a window's rows, already sorted, for all of its tasks to read by position.
 *
 * Partition i becomes bucket i. The last bucket has a row that sums up each partition, and the value that is broadcast
 * is the WindowOutline that those add up to. Its parameters are the window. */
#include "exec/lower.h"
#include "exec/window/rows.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "vector/compare.h"
#include "vector/weight.h"

/* The columns of a summary. The keys of its first row follow, and then those of its last. */
enum { SUMMARY_PARTITION, SUMMARY_ROWS, SUMMARY_HEAVIEST, SUMMARY_PARTITION_STARTS, SUMMARY_PEER_STARTS, SUMMARY_KEYS };

typedef struct OrderSink {
    MaterializeSink rows;
    const Plan *window;
    BucketWriter summaries;
    uint32_t partition;
    Arena *partition_arena;
    Arena *scratch;
    Boundaries *boundaries;
} OrderSink;

/* The blocks are small, since a reader holds one for each of its cursors. */
static bool order_consume(Consumer *self, const Batch *batch, Error *err) {
    OrderSink *sink = (OrderSink *)self;
    uint32_t step = batch_rows_within(batch, sink->rows.writer.full_size);
    bool ok = boundaries_add(sink->boundaries, batch, err);
    for (uint32_t first = 0; ok && first < batch->rows; first += step) {
        arena_reset(sink->scratch);
        Batch slice = batch_slice(sink->scratch, batch, first, MIN(batch->rows - first, step));
        ok = bucket_write(&sink->rows.writer, &slice, (Selection){.count = slice.rows}, err);
    }
    return ok;
}

static const Vector *bitmap_value(Arena *arena, const Growable *bits) {
    return value_str(arena, type_of(TYPE_BINARY), bits->size ? growable_str(bits) : STR(""));
}

static bool write_summary(OrderSink *sink, Error *err) {
    const Boundaries *found = sink->boundaries;
    if (!found || found->count == 0) {
        return true;
    }
    Arena *arena = sink->partition_arena;
    Batch summary = batch_new(arena, SUMMARY_KEYS + 2 * found->key_count, 1);
    summary.columns[SUMMARY_PARTITION] = value_integer(arena, type_of(TYPE_BIGINT), sink->partition);
    summary.columns[SUMMARY_ROWS] = value_integer(arena, type_of(TYPE_BIGINT), found->count);
    summary.columns[SUMMARY_HEAVIEST] = value_integer(arena, type_of(TYPE_BIGINT), found->heaviest_row);
    summary.columns[SUMMARY_PARTITION_STARTS] = bitmap_value(arena, &found->partition_starts);
    summary.columns[SUMMARY_PEER_STARTS] = bitmap_value(arena, &found->peer_starts);
    for (size_t key = 0; key < found->key_count; key++) {
        summary.columns[SUMMARY_KEYS + key] = found->first_keys[key];
        summary.columns[SUMMARY_KEYS + found->key_count + key] = found->last_keys[key];
    }
    FieldList fields = {0};
    for (size_t at = 0; at < summary.column_count; at++) {
        list_push(arena, &fields, (Field){.name = STR("summary"), .type = summary.columns[at]->type, .nullable = true});
    }
    sink->summaries.schema = type_struct(arena, fields);
    return bucket_write(&sink->summaries, &summary, (Selection){.count = 1}, err) &&
           bucket_end_block(&sink->summaries, err);
}

static bool order_start_partition(Sink *self, uint32_t partition, Error *err) {
    OrderSink *sink = (OrderSink *)self;
    if (!write_summary(sink, err)) {
        return false;
    }
    arena_reset(sink->partition_arena);
    sink->partition = partition;
    sink->boundaries = boundaries_new(sink->partition_arena, sink->window);
    return materialize_start_partition(self, partition, err);
}

static bool order_finish(Sink *self, Error *err) {
    return write_summary((OrderSink *)self, err) && materialize_finish(self, err);
}

static Sink *order_open(Task *task, const Stage *stage, UNUSED Error *err) {
    OrderSink *sink = ARENA_NEW(task->arena, OrderSink);
    *sink = (OrderSink){.rows = materialize_sink_make(task, stage),
                        .window = stage->parameters,
                        .summaries = {.task = task, .bucket = stage->bucket_count - 1},
                        .partition_arena = arena_child(task->arena),
                        .scratch = arena_child(task->arena)};
    sink->rows.sink.consumer.consume = order_consume;
    sink->rows.writer.full_size = chain_block_size(task->arena);
    return &sink->rows.sink;
}

/* ---- The outline ---- */

static size_t summary_number(const Batch *summary, size_t column) {
    return (size_t)vector_integer_at(summary->columns[column], 0);
}

/* How many keys the first row of one partition shares with the last row of the one before. */
static size_t shared_keys(const Batch *before, const Batch *summary) {
    size_t key_count = (summary->column_count - SUMMARY_KEYS) / 2, key = 0;
    while (key < key_count && vector_rows_equal(before->columns[SUMMARY_KEYS + key_count + key], 0,
                                                summary->columns[SUMMARY_KEYS + key], 0)) {
        key++;
    }
    return key;
}

static void add_marks(uint64_t *marks, size_t first, const Vector *bitmap, bool continues) {
    Str bytes = vector_str_at(bitmap, 0);
    for (size_t at = 0; at < bytes.size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes.data + at, sizeof(word));
        bitmap_add_word(marks, first + at * 8, word);
    }
    if (continues) {
        bitmap_clear(marks, first);
    }
}

/* `summaries` has an entry for each partition, which is NULL if it has no rows. */
static bool fill_outline(const ShareRequest *request, const Batch *const *summaries, WindowOutline *outline,
                         Error *err) {
    const Plan *window = request->stage->parameters;
    uint64_t *partition_starts = window_rows_new_marks(request->arena, outline->count, err), *peer_starts = NULL;
    if (!partition_starts ||
        (window_needs_peers(window) && !(peer_starts = window_rows_new_marks(request->arena, outline->count, err)))) {
        return false;
    }
    const Batch *before = NULL;
    for (size_t partition = 0, first = 0; partition + 1 < request->stage->bucket_count; partition++) {
        const Batch *summary = summaries[partition];
        if (!summary) {
            continue;
        }
        size_t shared = before ? shared_keys(before, summary) : 0;
        add_marks(partition_starts, first, summary->columns[SUMMARY_PARTITION_STARTS],
                  before && shared >= plan_partition_key_count(window));
        if (peer_starts) {
            add_marks(peer_starts, first, summary->columns[SUMMARY_PEER_STARTS],
                      before && shared == window->window.keys.count);
        }
        first += summary_number(summary, SUMMARY_ROWS);
        before = summary;
    }
    outline->partition_starts = partition_starts;
    outline->peer_starts = peer_starts;
    return true;
}

static const void *order_share(const ShareRequest *request, Error *err) {
    const Stage *stage = request->stage;
    Arena *scratch = arena_child(request->arena);
    BatchList batches;
    if (!blocks_read(stage_bucket(stage, stage->bucket_count - 1), scratch, &batches, err)) {
        return NULL;
    }
    WindowOutline *outline = ARENA_NEW(request->arena, WindowOutline);
    const Batch **summaries = ARENA_ARRAY(scratch, const Batch *, stage->bucket_count);
    size_t count = 0;
    for (const Batch *summary = batches.items; summary < batches.items + batches.count; summary++) {
        summaries[summary_number(summary, SUMMARY_PARTITION)] = summary;
        count += summary_number(summary, SUMMARY_ROWS);
        outline->heaviest_row = MAX(outline->heaviest_row, summary_number(summary, SUMMARY_HEAVIEST));
    }
    outline->count = (uint32_t)count;
    bool ok = count <= INT32_MAX ? fill_outline(request, summaries, outline, err)
                                 : error_limit(err, "The number of rows in a window's partition", INT32_MAX);
    arena_free(scratch);
    return ok ? outline : NULL;
}

static uint32_t order_own_buckets(const Stage *stage) { return stage->bucket_count - 1; }

const SinkKind window_order_sink = {.name = "hold in order",
                                    .codec = &plan_parameters,
                                    .open = order_open,
                                    .start_partition = order_start_partition,
                                    .finish = order_finish,
                                    .share = order_share,
                                    .own_buckets = order_own_buckets};
