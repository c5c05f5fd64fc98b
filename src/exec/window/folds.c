/* Aggregates over frames, by combining states. The frames' bounds cut the rows into segments, each row is aggregated
 * into its segment's state, and one pass of `combine` over neighbouring states turns them into running totals.
 *
 * A sliding frame is split at a pivot, into a suffix of the segments before it and a prefix of those after. Frames
 * share a pivot until one starts past it, so that no segment is in two suffixes or two prefixes:
 *
 *     segments   a b c | d e f | g h        frame b..e = (b c) + (d e)        frame e..h = (e f) + (g h) */
#include "exec/window/feed.h"

/* A segment of several pages takes their states, which are computed once, in place of their rows. */
enum { PAGE_ROWS = 1024, LONG_SEGMENT = 3 * PAGE_ROWS, MAX_CUTS = 2 * BATCH_ROWS };

struct FrameFolder {
    WindowFeed *feed;
    const Aggregate *aggregate;
    const char *pages;
    /* The last running frame, which the next span's first may continue. */
    char *carry;
    uint32_t carry_start;
    uint32_t carry_end;
};

FrameFolder *frame_folder_new(WindowFeed *feed) {
    FrameFolder *folder = ARENA_NEW(feed->call.arena, FrameFolder);
    folder->feed = feed;
    folder->aggregate = aggregate_of(feed->call.function, feed->call.types);
    folder->carry = arena_zeroed(feed->call.arena, folder->aggregate->state_size);
    return folder;
}

static char *state_at(const FrameFolder *folder, const char *states, size_t index) {
    return (char *)states + index * folder->aggregate->state_size;
}

/* Adds later[i] to the state targets[i], in order of i. */
static void combine(const FrameFolder *folder, char *states, const char *later, const uint32_t *targets,
                    uint32_t count) {
    for (uint32_t first = 0; first < count; first += BATCH_ROWS) {
        Groups groups = {
            .ids = targets + first, .rows = MIN(count - first, BATCH_ROWS), .count = folder->feed->state_count};
        folder->aggregate->combine(&folder->feed->call, states, state_at(folder, later, first), groups);
    }
}

static ALWAYS_INLINE void copy_state(const FrameFolder *folder, char *to, const char *from) {
    for (size_t at = 0; at < folder->aggregate->state_size; at += sizeof(uint64_t)) {
        memcpy(to + at, from + at, sizeof(uint64_t));
    }
}

static char *flushed_states(WindowFeed *feed, Error *err) {
    return window_feed_flush(feed, err) ? accumulator_states(feed->accumulator, feed->state_count, err) : NULL;
}

const Vector *frames_fold_running(FrameFolder *folder, const Stretches *frames, uint32_t count, Error *err) {
    WindowFeed *feed = folder->feed;
    uint32_t discard = count, successors[BATCH_ROWS];
    window_feed_restart(feed, count + 1);
    char *states = flushed_states(feed, err);
    if (!states) {
        return NULL;
    }
    uint32_t start = folder->carry_start, end = folder->carry_end;
    if (frames->starts[0] == start) {
        copy_state(folder, states, folder->carry);
    }
    for (uint32_t at = 0; at < count; start = frames->starts[at], end = frames->ends[at++]) {
        if (!window_feed(feed, frames->starts[at] == start ? end : frames->starts[at], frames->ends[at], at, err)) {
            return NULL;
        }
        successors[at] = at + 1 < count && frames->starts[at + 1] == frames->starts[at] ? at + 1 : discard;
    }
    if (!(states = flushed_states(feed, err))) {
        return NULL;
    }
    combine(folder, states, states, successors, count - 1);
    copy_state(folder, folder->carry, state_at(folder, states, count - 1));
    folder->carry_start = start;
    folder->carry_end = end;
    return accumulator_finish(feed->accumulator, &feed->call, 0, count, err);
}

static bool compute_pages(FrameFolder *folder, Error *err) {
    WindowFeed *feed = window_feed_new(folder->feed->owner);
    window_feed_restart(feed, feed->owner->rows->outline.count / PAGE_ROWS);
    for (uint32_t page = 0; page < feed->state_count; page++) {
        if (!window_feed(feed, page * PAGE_ROWS, (page + 1) * PAGE_ROWS, page, err)) {
            return false;
        }
    }
    folder->pages = flushed_states(feed, err);
    return folder->pages;
}

static bool feed_long_segment(FrameFolder *folder, uint32_t start, uint32_t end, uint32_t state, Error *err) {
    WindowFeed *feed = folder->feed;
    uint32_t page = start / PAGE_ROWS + 1, end_page = end / PAGE_ROWS, targets[BATCH_ROWS];
    bool ok = (folder->pages || compute_pages(folder, err)) && window_feed(feed, start, page * PAGE_ROWS, state, err);
    char *states = ok ? flushed_states(feed, err) : NULL;
    for (size_t at = 0; at < MIN(end_page - page, BATCH_ROWS); at++) {
        targets[at] = state;
    }
    for (; states && page < end_page; page += BATCH_ROWS) {
        combine(folder, states, state_at(folder, folder->pages, page), targets, MIN(end_page - page, BATCH_ROWS));
    }
    return states && window_feed(feed, end_page * PAGE_ROWS, end, state, err);
}

/* Segment i lies between cuts i and i + 1. */
typedef struct Cuts {
    uint32_t count;
    uint32_t positions[MAX_CUTS];
    Stretches frames; /* as numbers of cuts */
    uint32_t pivots[BATCH_ROWS];
    bool is_pivot[MAX_CUTS];
    uint32_t targets[MAX_CUTS];
} Cuts;

static void find_cuts(const Stretches *frames, uint32_t count, Cuts *cuts) {
    cuts->count = 0;
    for (uint32_t start = 0, end = 0; end < count;) {
        bool is_start = start < count && frames->starts[start] <= frames->ends[end];
        uint32_t position = is_start ? frames->starts[start] : frames->ends[end];
        if (cuts->count == 0 || cuts->positions[cuts->count - 1] != position) {
            cuts->positions[cuts->count++] = position;
        }
        *(is_start ? &cuts->frames.starts[start++] : &cuts->frames.ends[end++]) = cuts->count - 1;
    }
    memset(cuts->is_pivot, 0, cuts->count);
    for (uint32_t at = 0, pivot = 0; at < count; at++) {
        pivot = cuts->frames.starts[at] >= pivot ? cuts->frames.ends[at] : pivot;
        cuts->pivots[at] = pivot;
        cuts->is_pivot[pivot] = true;
    }
}

/* Where each kind of state begins. The frames' own come first. */
typedef struct FoldLayout {
    uint32_t addends;
    uint32_t prefixes;
    uint32_t suffixes; /* last segment first */
    uint32_t discard;
} FoldLayout;

static void scan_segments(const FrameFolder *folder, char *states, FoldLayout layout, Cuts *cuts) {
    uint32_t segments = cuts->count - 1;
    for (uint32_t at = 0; at < segments; at++) {
        copy_state(folder, state_at(folder, states, layout.suffixes + segments - 1 - at),
                   state_at(folder, states, layout.prefixes + at));
        cuts->targets[at] = cuts->is_pivot[at + 1] ? layout.discard : layout.prefixes + at + 1;
    }
    combine(folder, states, state_at(folder, states, layout.prefixes), cuts->targets, segments - 1);
    for (uint32_t at = 0; at < segments; at++) {
        cuts->targets[at] = cuts->is_pivot[segments - 1 - at] ? layout.discard : layout.suffixes + at + 1;
    }
    combine(folder, states, state_at(folder, states, layout.suffixes), cuts->targets, segments - 1);
}

static void join_halves(const FrameFolder *folder, char *states, FoldLayout layout, Cuts *cuts, uint32_t count) {
    for (uint32_t at = 0; at < count; at++) {
        uint32_t start = cuts->frames.starts[at], end = cuts->frames.ends[at];
        if (start < cuts->pivots[at]) {
            copy_state(folder, state_at(folder, states, at),
                       state_at(folder, states, layout.suffixes + cuts->count - 2 - start));
        }
        if (end > cuts->pivots[at]) {
            copy_state(folder, state_at(folder, states, layout.addends + at),
                       state_at(folder, states, layout.prefixes + end - 1));
        }
        cuts->targets[at] = at;
    }
    combine(folder, states, state_at(folder, states, layout.addends), cuts->targets, count);
}

const Vector *frames_fold_sliding(FrameFolder *folder, const Stretches *frames, uint32_t count, Error *err) {
    WindowFeed *feed = folder->feed;
    Cuts cuts;
    find_cuts(frames, count, &cuts);
    uint32_t segments = cuts.count - 1;
    FoldLayout layout = {
        .addends = count, .prefixes = 2 * count, .suffixes = 2 * count + segments, .discard = 2 * (count + segments)};
    window_feed_restart(feed, layout.discard + 1);
    for (uint32_t at = 0; at < segments; at++) {
        uint32_t start = cuts.positions[at], end = cuts.positions[at + 1];
        if (end - start < LONG_SEGMENT ? !window_feed(feed, start, end, layout.prefixes + at, err)
                                       : !feed_long_segment(folder, start, end, layout.prefixes + at, err)) {
            return NULL;
        }
    }
    char *states = flushed_states(feed, err);
    if (!states) {
        return NULL;
    }
    if (segments > 0) {
        scan_segments(folder, states, layout, &cuts);
        join_halves(folder, states, layout, &cuts, count);
    }
    return accumulator_finish(feed->accumulator, &feed->call, 0, count, err);
}
