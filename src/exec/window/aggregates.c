/* An aggregate over each frame. Rows with the same frame share one result. An aggregate that needs all of its rows,
 * such as collect_list, is given each frame in full; the others are folded. */
#include "base/memory/growable.h"
#include "exec/window/feed.h"
#include "function/aggregate/table/group_table.h"
#include "vector/builder.h"

enum {
    ROUND_ROWS = 1 << 18, /* frames are finished when they hold this many, to bound what an aggregate gathers */
    /* Short frames of floating-point numbers are also given in full, which rounds exactly as Spark does. */
    SHORT_RUNNING_ROWS = 2 * BATCH_ROWS,
    SHORT_SLIDING_ROWS = 16 * BATCH_ROWS,
};

/* For an aggregate of distinct rows. A row counts in the frames that start past the last one equal to it. */
typedef struct Repeats {
    uint32_t *new_from; /* by position: the first start of a frame in which it counts */
    Growable counted;   /* the positions that count in the frame from `start` to `end` */
    uint32_t start;
    uint32_t end;
} Repeats;

typedef struct WindowAggregation {
    WindowFeed *feed;
    bool shows_order; /* in how it rounds, or in which of two zeroes it gives */
    FrameFolder *folder;
    Repeats *repeats;
    /* The results of the frames that were last given in full, and the last of those frames. */
    VectorBuilder *results;
    VectorBuilder *spare;
    uint32_t last_start;
    uint32_t last_end;
    /* The different frames of the span in hand, and the number of each row's among them. */
    Stretches *frames;
    uint32_t frame_count;
    uint32_t *numbers;
} WindowAggregation;

static bool note_repeats(WindowCall *call, GroupTable *table, Growable *last_seen, RowSet piece, Repeats *repeats,
                         Error *err) {
    ExprList inputs = expr_window_arguments(call->expr);
    Arena *scratch = arena_child(call->scratch);
    if (expr_filter(call->expr)) {
        list_push(scratch, &inputs, expr_filter(call->expr));
    }
    Batch batch = batch_new(scratch, inputs.count, piece.count);
    bool ok = true;
    for (size_t at = 0; ok && at < inputs.count; at++) {
        ok = (batch.columns[at] = window_take(call, scratch, window_input(call, inputs.items[at]), piece, err));
    }
    Groups groups;
    ok = ok && group_table_find(table, &batch, &groups, err) &&
         growable_zero_to(last_seen, groups.count * sizeof(uint32_t), err);
    for (uint32_t row = 0; ok && row < piece.count; row++) {
        uint32_t *last = (uint32_t *)last_seen->data + groups.ids[row];
        repeats->new_from[piece.first + row] = *last;
        *last = piece.first + row + 1;
    }
    arena_free(scratch);
    return ok;
}

static Repeats *find_repeats(WindowCall *call, const Call *aggregate, Error *err) {
    uint32_t rows = call->rows->outline.count;
    Repeats *repeats = ARENA_NEW(call->arena, Repeats);
    growable_init(&repeats->counted, call->arena);
    TypeList types = {.items = (const Type **)aggregate->types, .count = aggregate->count};
    if (expr_filter(call->expr)) {
        list_push(call->scratch, &types, expr_filter(call->expr)->type);
    }
    GroupTable *table = group_table_new(call->scratch, types);
    Growable *last_seen = ARENA_NEW(call->scratch, Growable);
    growable_init(last_seen, call->scratch);
    bool ok = (repeats->new_from = arena_try(call->arena, rows, sizeof(uint32_t), err));
    for (uint32_t first = 0; ok && first < rows; first += window_rows_step(call->rows)) {
        ok = note_repeats(call, table, last_seen, window_rows_from(call->rows, first), repeats, err);
    }
    return ok ? repeats : NULL;
}

static WindowAggregation *aggregation_new(WindowCall *call, Error *err) {
    WindowAggregation *aggregation = ARENA_NEW(call->arena, WindowAggregation);
    WindowFeed *feed = aggregation->feed = window_feed_new(call);
    const Aggregate *aggregate = aggregate_of(feed->call.function, feed->call.types);
    aggregation->shows_order = feed->call.count > 0 && type_is_floating(feed->call.types[0]);
    aggregation->results = builder_new(call->arena, call->expr->type);
    aggregation->spare = builder_new(call->arena, call->expr->type);
    if (aggregate->takes_distinct || (call->expr->call.is_distinct && !aggregate->ignores_repeats)) {
        aggregation->repeats = find_repeats(call, &feed->call, err);
        return aggregation->repeats ? aggregation : NULL;
    }
    aggregation->folder = aggregate->combine ? frame_folder_new(feed) : NULL;
    return aggregation;
}

/* A frame that grows from the same start looks only at its new rows. */
static bool update_counted(Repeats *repeats, uint32_t start, uint32_t end, Error *err) {
    if (start != repeats->start) {
        repeats->counted.size = 0;
        repeats->start = repeats->end = start;
    }
    for (; repeats->end < end; repeats->end++) {
        if (repeats->new_from[repeats->end] <= start &&
            !growable_append(&repeats->counted, &repeats->end, sizeof(uint32_t), err)) {
            return false;
        }
    }
    return true;
}

static bool feed_frame(WindowAggregation *aggregation, uint32_t start, uint32_t end, uint32_t state, size_t *fed,
                       Error *err) {
    Repeats *repeats = aggregation->repeats;
    if (!repeats) {
        *fed += end - start;
        return window_feed(aggregation->feed, start, end, state, err);
    }
    bool ok = update_counted(repeats, start, end, err);
    const uint32_t *positions = repeats->counted.data;
    for (size_t at = 0; ok && at < repeats->counted.size / sizeof(*positions); at++, ++*fed) {
        ok = window_feed(aggregation->feed, positions[at], positions[at] + 1, state, err);
    }
    return ok;
}

/* Begins the results anew, with the last one if the first frame is still that one. */
static bool carry_over(WindowAggregation *aggregation, bool continues, Error *err) {
    VectorBuilder *old = aggregation->results;
    if (continues && builder_count(old) == 1) {
        return true;
    }
    aggregation->results = aggregation->spare;
    aggregation->spare = old;
    builder_clear(aggregation->results);
    return !continues ||
           builder_append_range(aggregation->results, builder_vector(old), builder_count(old) - 1, 1, err);
}

/* The frames from `first` on. It stops early where their results are large. */
static const Vector *aggregate_in_full(WindowAggregation *aggregation, uint32_t first, Error *err) {
    WindowFeed *feed = aggregation->feed;
    const Stretches *frames = aggregation->frames;
    size_t round_rows = MIN(feed->owner->rows->light_rows, (uint32_t)ROUND_ROWS);
    size_t full_size = batch_byte_limit(arena_budget(feed->owner->arena));
    bool continues = builder_count(aggregation->results) && frames->starts[first] == aggregation->last_start &&
                     frames->ends[first] == aggregation->last_end;
    if (!carry_over(aggregation, continues, err)) {
        return NULL;
    }
    uint32_t at = first + continues;
    while (at < aggregation->frame_count && (at == first || builder_size(aggregation->results) < full_size)) {
        window_feed_restart(feed, 0);
        for (size_t fed = 0; at < aggregation->frame_count && fed < round_rows; at++) {
            if (!feed_frame(aggregation, frames->starts[at], frames->ends[at], feed->state_count++, &fed, err)) {
                return NULL;
            }
        }
        const Vector *results = window_feed_flush(feed, err)
                                    ? accumulator_finish(feed->accumulator, &feed->call, 0, feed->state_count, err)
                                    : NULL;
        if (!results || !builder_append_range(aggregation->results, results, 0, feed->state_count, err)) {
            return NULL;
        }
    }
    aggregation->last_start = frames->starts[at - 1];
    aggregation->last_end = frames->ends[at - 1];
    return builder_vector(aggregation->results);
}

/* Leaves the different frames, and gives each row the number of its own. */
static uint32_t drop_repeated_frames(Stretches *frames, uint32_t rows, uint32_t *numbers) {
    uint32_t count = 1;
    numbers[0] = 0;
    for (uint32_t row = 1, start = frames->starts[0], end = frames->ends[0]; row < rows; row++) {
        count += (frames->starts[row] != start) | (frames->ends[row] != end);
        frames->starts[count - 1] = start = frames->starts[row];
        frames->ends[count - 1] = end = frames->ends[row];
        numbers[row] = count - 1;
    }
    return count;
}

static bool frames_are_short(const Stretches *frames, uint32_t count, bool running) {
    uint64_t total = 0;
    for (uint32_t at = 0; at < count; at++) {
        total += frames->ends[at] - frames->starts[at];
    }
    return total <= (running ? SHORT_RUNNING_ROWS : SHORT_SLIDING_ROWS);
}

static const Vector *aggregate_frames(WindowAggregation *aggregation, uint32_t first, bool running, Error *err) {
    const Stretches *frames = aggregation->frames;
    uint32_t count = aggregation->frame_count;
    if (!aggregation->folder || (aggregation->shows_order && frames_are_short(frames, count, running))) {
        return aggregate_in_full(aggregation, first, err);
    }
    return running ? frames_fold_running(aggregation->folder, frames, count, err)
                   : frames_fold_sliding(aggregation->folder, frames, count, err);
}

static bool start_span(WindowCall *call, WindowAggregation *aggregation, const WindowSpan *span, Error *err) {
    aggregation->frames = window_frames(call, span, err);
    if (aggregation->frames) {
        aggregation->numbers = arena_allocate(call->scratch, span->count * sizeof(uint32_t));
        aggregation->frame_count = drop_repeated_frames(aggregation->frames, span->count, aggregation->numbers);
    }
    return aggregation->frames;
}

const Vector *window_aggregate(WindowCall *call, const WindowSpan *span, Error *err) {
    WindowAggregation *aggregation = call->state = call->state ? call->state : aggregation_new(call, err);
    if (!aggregation || (call->given == 0 && !start_span(call, aggregation, span, err))) {
        return NULL;
    }
    uint32_t *numbers = aggregation->numbers + call->given, first = numbers[0], count = span->count - call->given;
    const Vector *results = aggregate_frames(aggregation, first, call->expr->call.frame.start == BOUND_UNBOUNDED, err);
    if (!results || aggregation->frame_count == span->count) {
        return results;
    }
    if (results->count < aggregation->frame_count) {
        uint32_t left = count;
        for (count = 0; count < left && numbers[count] - first < results->count; count++) {
            numbers[count] -= first;
        }
    }
    return vector_select(call->scratch, results, (Selection){.rows = numbers, .count = count});
}
