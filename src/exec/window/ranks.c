/* The window functions that depend only on a row's place in its partition. */
#include "exec/window/call.h"
#include "function/aggregate/window.h"

typedef struct DenseRank {
    uint32_t next; /* the position after the last that was ranked */
    uint32_t rank; /* of that one */
} DenseRank;

static uint32_t count_marks(const uint64_t *marks, uint32_t start, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t step; start < end; start += step) {
        step = MIN(end - start, 64 - start % 64);
        count += (uint32_t)__builtin_popcountll(marks[start / 64] >> start % 64 << (64 - step));
    }
    return count;
}

static void dense_ranks(WindowCall *call, const WindowSpan *span, int32_t *ranks) {
    DenseRank *last = call->state = call->state ? call->state : ARENA_NEW(call->arena, DenseRank);
    if (span->partitions.starts[0] >= last->next) {
        *last = (DenseRank){.next = span->partitions.starts[0]};
    }
    uint32_t rank = last->rank + count_marks(call->rows->outline.peer_starts, last->next, span->first);
    for (uint32_t row = 0, at = span->first; row < span->count; row++, at++) {
        rank = (rank & -(uint32_t)(at != span->partitions.starts[row])) + (at == span->peers.starts[row]);
        ranks[row] = (int32_t)rank;
    }
    *last = (DenseRank){.next = span->first + span->count, .rank = rank};
}

/* The first buckets take one row more, until the remainder is used up. */
static int32_t tile_of(uint32_t row, uint32_t rows, uint32_t buckets) {
    uint32_t size = rows / buckets, larger = rows % buckets, in_larger = larger * (size + 1);
    return (int32_t)(1 + (row < in_larger ? row / (size + 1) : larger + (row - in_larger) / size));
}

const Vector *window_rank(WindowCall *call, const WindowSpan *span, UNUSED Error *err) {
    Vector *out = vector_new(call->scratch, call->expr->type, span->count);
    int32_t *numbers = out->values;
    double *shares = out->values;
    const uint32_t *starts = span->partitions.starts, *ends = span->partitions.ends;
    WindowKind kind = expr_function(call->expr)->window->kind;
    for (uint32_t row = 0; kind == WINDOW_ROW_NUMBER && row < span->count; row++) {
        numbers[row] = (int32_t)(span->first + row - starts[row] + 1);
    }
    for (uint32_t row = 0; kind == WINDOW_RANK && row < span->count; row++) {
        numbers[row] = (int32_t)(span->peers.starts[row] - starts[row] + 1);
    }
    for (uint32_t row = 0; kind == WINDOW_PERCENT_RANK && row < span->count; row++) {
        shares[row] = (double)(span->peers.starts[row] - starts[row]) / MAX(ends[row] - starts[row] - 1, 1);
    }
    for (uint32_t row = 0; kind == WINDOW_CUME_DIST && row < span->count; row++) {
        shares[row] = (double)(span->peers.ends[row] - starts[row]) / (ends[row] - starts[row]);
    }
    if (kind == WINDOW_DENSE_RANK) {
        dense_ranks(call, span, numbers);
    } else if (kind == WINDOW_NTILE) {
        ExprList arguments = expr_window_arguments(call->expr);
        uint32_t buckets = arguments.count ? (uint32_t)vector_integer_at(expr_value(arguments.items[0]), 0) : 1;
        for (uint32_t row = 0; row < span->count; row++) {
            numbers[row] = tile_of(span->first + row - starts[row], ends[row] - starts[row], buckets);
        }
    }
    return out;
}
