/* The row with the least or greatest key in each frame. A queue holds the rows that can still win: a row leaves from
 * the back when a later one beats it, and from the front when the frame has passed it. */
#include "base/memory/growable.h"
#include "exec/window/call.h"
#include "function/aggregate/picks.h"
#include "vector/builder.h"

typedef struct ExtremeCandidate {
    uint32_t position;
    uint32_t slot; /* in the queue's keys */
} ExtremeCandidate;

typedef struct Queue {
    Growable room;
    uint32_t front;
    uint32_t back;
    uint32_t next; /* the first position that has not been offered */

    /* The candidates' keys, among others, and last those of the positions up to `loaded`. */
    VectorBuilder *builder;
    VectorBuilder *spare;
    const Vector *keys;
    uint32_t loaded;
} Queue;

static Queue *queue_new(WindowCall *call, const Type *type) {
    Queue *queue = ARENA_NEW(call->arena, Queue);
    growable_init(&queue->room, call->arena);
    queue->builder = builder_new(call->arena, type);
    queue->spare = builder_new(call->arena, type);
    return queue;
}

static bool drop_dead_keys(Queue *queue, Arena *scratch, Error *err) {
    ExtremeCandidate *candidates = queue->room.data;
    uint32_t live = queue->back - queue->front;
    uint32_t *slots = arena_try(scratch, live + 1, sizeof(*slots), err);
    if (!slots) {
        return false;
    }
    for (uint32_t at = 0; at < live; at++) {
        slots[at] = candidates[queue->front + at].slot;
        candidates[at] = (ExtremeCandidate){.position = candidates[queue->front + at].position, .slot = at};
    }
    VectorBuilder *old = queue->builder;
    queue->builder = queue->spare;
    queue->spare = old;
    queue->front = 0;
    queue->back = live;
    builder_clear(queue->builder);
    return live == 0 ||
           builder_append(queue->builder, builder_vector(old), (Selection){.rows = slots, .count = live}, err);
}

static bool load_keys(WindowCall *call, Queue *queue, const Expr *key, Error *err) {
    Arena *scratch = arena_child(call->scratch);
    RowSet piece = window_rows_from(call->rows, queue->next);
    bool is_sparse = builder_count(queue->builder) > 2 * (size_t)(queue->back - queue->front);
    const Vector *keys = window_take(call, scratch, window_input(call, key), piece, err);
    bool ok = keys && (!is_sparse || drop_dead_keys(queue, scratch, err)) &&
              builder_append_range(queue->builder, keys, 0, piece.count, err);
    arena_free(scratch);
    queue->room.size = queue->back * sizeof(ExtremeCandidate);
    queue->loaded = piece.first + piece.count;
    queue->keys = builder_vector(queue->builder);
    return ok && growable_reserve(&queue->room, piece.count * sizeof(ExtremeCandidate), err);
}

/* A candidate is beaten where its order against the new row, times `direction`, is below `tie`. */
static ALWAYS_INLINE void offer(Queue *queue, int direction, int tie, bool only_front) {
    ExtremeCandidate *candidates = queue->room.data;
    uint32_t slot = queue->keys->count - (queue->loaded - queue->next);
    if (!vector_is_valid(queue->keys, slot)) {
        return;
    }
    while (queue->back > queue->front &&
           direction * window_compare(queue->keys, candidates[queue->back - 1].slot, queue->keys, slot) < tie) {
        queue->back--;
    }
    if (!only_front || queue->back == queue->front) {
        candidates[queue->back++] = (ExtremeCandidate){.position = queue->next, .slot = slot};
    }
}

const Vector *window_extreme(WindowCall *call, const WindowSpan *span, Error *err) {
    ExprList arguments = expr_window_arguments(call->expr);
    const Expr *key = arguments.items[arguments.count - 1];
    Queue *queue = call->state = call->state ? call->state : queue_new(call, key->type);
    const Stretches *frames = window_frames(call, span, err);
    if (!frames) {
        return NULL;
    }
    int direction = expr_function(call->expr)->variant == PICK_LEAST ? -1 : 1;
    uint32_t *winners = arena_allocate(call->scratch, span->count * sizeof(*winners));
    for (uint32_t row = 0; row < span->count; row++) {
        const ExtremeCandidate *candidates = queue->room.data;
        while (queue->front < queue->back && candidates[queue->front].position < frames->starts[row]) {
            queue->front++;
        }
        for (queue->next = MAX(queue->next, frames->starts[row]); queue->next < frames->ends[row]; queue->next++) {
            if (queue->next >= queue->loaded && !load_keys(call, queue, key, err)) {
                return NULL;
            }
            offer(queue, direction, arguments.count > 1, call->expr->call.frame.start == BOUND_UNBOUNDED);
        }
        candidates = queue->room.data;
        winners[row] = queue->front < queue->back ? candidates[queue->front].position : NO_POSITION;
    }
    return window_take_some(call, arguments.items[0], winners, span->count, err);
}
