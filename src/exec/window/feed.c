/* Feeds a window's rows to an aggregate. */
#include "exec/window/feed.h"

#include "exec/aggregate/layout.h"

WindowFeed *window_feed_new(WindowCall *owner) {
    Expr aggregate = *owner->expr;
    aggregate.children = expr_window_arguments(owner->expr);
    WindowFeed *feed = arena_allocate(owner->arena, sizeof(*feed));
    feed->owner = owner;
    feed->count = 0;
    feed->capacity = window_rows_step(owner->rows);
    feed->call = aggregate_call_of(owner->arena, &aggregate);
    feed->call.arena = owner->arena;
    feed->call.scratch = arena_child(owner->arena);
    feed->accumulator = accumulator_new(&feed->call);
    return feed;
}

void window_feed_restart(WindowFeed *feed, uint32_t state_count) {
    arena_reset(feed->call.scratch);
    accumulator_clear(feed->accumulator);
    feed->state_count = state_count;
}

static bool are_consecutive(const uint32_t *positions, uint32_t count) {
    uint32_t differences = 0;
    for (uint32_t at = 0; at < count; at++) {
        differences |= positions[at] ^ (positions[0] + at);
    }
    return differences == 0;
}

bool window_feed_flush(WindowFeed *feed, Error *err) {
    WindowCall *owner = feed->owner;
    Arena *scratch = feed->call.scratch;
    RowSet positions = {.rows = feed->positions, .first = 0, .count = feed->count};
    if (feed->count == 0) {
        return true;
    }
    if (are_consecutive(feed->positions, feed->count)) {
        positions = (RowSet){.first = feed->positions[0], .count = feed->count};
    }
    feed->count = 0;
    arena_reset(scratch);
    const Vector **args = ARENA_ARRAY(scratch, const Vector *, feed->call.count + 1);
    for (size_t at = 0; at < feed->call.count + !!expr_filter(owner->expr); at++) {
        const Expr *input = at < feed->call.count ? owner->expr->children.items[at] : expr_filter(owner->expr);
        args[at] = window_take(owner, scratch, window_input(owner, input), positions, err);
        if (!args[at]) {
            return false;
        }
    }
    Groups groups = {.ids = feed->states, .rows = positions.count, .count = feed->state_count};
    return cancel_check(owner->cancel, err) &&
           accumulator_update(feed->accumulator, args, args[feed->call.count], groups, err);
}
