/* feed.h: an aggregate over window frames, and the two families of ways to compute it. */
#pragma once

#include "exec/window/call.h"
#include "function/aggregate/accumulator.h"

/* Hands sorted rows, each with the number of a state, to an accumulator in full batches. */
typedef struct WindowFeed {
    WindowCall *owner;
    Call call;
    Accumulator *accumulator;
    uint32_t state_count;
    uint32_t count;
    uint32_t capacity; /* fewer than BATCH_ROWS if the rows are large */
    uint32_t positions[BATCH_ROWS];
    uint32_t states[BATCH_ROWS];
} WindowFeed;

/* It lives in owner->arena. */
WindowFeed *window_feed_new(WindowCall *owner);
/* Drops the states and the results, and begins again with `state_count` empty states. */
void window_feed_restart(WindowFeed *feed, uint32_t state_count);
MUST_USE bool window_feed_flush(WindowFeed *feed, Error *err);

static ALWAYS_INLINE MUST_USE bool window_feed(WindowFeed *feed, uint32_t start, uint32_t end, uint32_t state,
                                               Error *err) {
    while (start < end) {
        if (feed->count == feed->capacity && !window_feed_flush(feed, err)) {
            return false;
        }
        uint32_t first = feed->count, count = MIN(end - start, feed->capacity - first);
        for (uint32_t at = 0; at < count; at++) {
            feed->positions[first + at] = start + at;
            feed->states[first + at] = state;
        }
        feed->count = first + count;
        start += count;
    }
    return true;
}

/* For aggregates whose states combine. Each gives a result for each of `count` frames, no two of them the same, in time
 * that does not depend on how long the frames are. */
typedef struct FrameFolder FrameFolder;
FrameFolder *frame_folder_new(WindowFeed *feed);
/* The frames start where their partitions do. */
MUST_USE const Vector *frames_fold_running(FrameFolder *folder, const Stretches *frames, uint32_t count, Error *err);
MUST_USE const Vector *frames_fold_sliding(FrameFolder *folder, const Stretches *frames, uint32_t count, Error *err);
