/* Sorts a bucket of window partitions, and finds where its keys change. A bucket that is too large for memory is kept
 * in order in a chain of blocks, of which the few that cursors stand in are loaded. */
#include "exec/window/rows.h"

#include "exec/sort/row_order.h"
#include "vector/builder.h"
#include "vector/compare.h"
#include "vector/mask.h"

enum { LOADED_BLOCKS = 16 };

typedef struct LoadedBlock {
    Arena *arena;
    uint32_t start;
    uint32_t end;
    BatchList batches;
    uint64_t last_use;
} LoadedBlock;

struct ChainedRows {
    BlockChain *chain;
    uint32_t *ends; /* the position after each block */
    uint64_t uses;
    LoadedBlock loaded[LOADED_BLOCKS];
};

uint64_t *window_rows_new_marks(const WindowRows *rows, Arena *arena, Error *err) {
    size_t words = bitmap_words((size_t)rows->count + 1);
    uint64_t *marks = arena_try(arena, words, sizeof(*marks), err);
    if (marks) {
        memset(marks, 0, words * sizeof(*marks));
        bitmap_set(marks, rows->count);
    }
    return marks;
}

static const LoadedBlock *load_block(ChainedRows *rows, uint32_t position, Error *err) {
    LoadedBlock *oldest = rows->loaded;
    for (LoadedBlock *loaded = rows->loaded; loaded < rows->loaded + LOADED_BLOCKS; loaded++) {
        if (position >= loaded->start && position < loaded->end) {
            loaded->last_use = ++rows->uses;
            return loaded;
        }
        oldest = loaded->last_use < oldest->last_use ? loaded : oldest;
    }
    /* A binary search for the first block that ends past the position. */
    size_t at = 0;
    for (size_t count = rows->chain->blocks.count; count > 1; count -= count / 2) {
        at += rows->ends[at + count / 2 - 1] <= position ? count / 2 : 0;
    }
    arena_free(oldest->arena);
    *oldest = (LoadedBlock){.arena = arena_child(rows->chain->arena),
                            .start = at ? rows->ends[at - 1] : 0,
                            .end = rows->ends[at],
                            .last_use = ++rows->uses};
    return block_read(rows->chain->blocks.items[at], oldest->arena, &oldest->batches, err) ? oldest : NULL;
}

/* Copies each stretch of the positions that lies in one batch. */
static const Vector *take_chained(ChainedRows *rows, Arena *scratch, size_t column, RowSet positions, Error *err) {
    VectorBuilder *builder = builder_new(scratch, type_child(rows->chain->schema, column));
    uint32_t *numbers = arena_allocate(scratch, positions.count * sizeof(*numbers));
    for (uint32_t done = 0, count; done < positions.count; done += count) {
        const LoadedBlock *loaded = load_block(rows, row_set_at(positions, done), err);
        if (!loaded) {
            return NULL;
        }
        const Batch *batch = loaded->batches.items;
        uint32_t start = loaded->start;
        for (; row_set_at(positions, done) - start >= batch->rows; batch++) {
            start += batch->rows;
        }
        for (count = 0; done + count < positions.count && row_set_at(positions, done + count) - start < batch->rows;
             count++) {
            numbers[count] = row_set_at(positions, done + count) - start;
        }
        if (!builder_append(builder, batch->columns[column], (Selection){.rows = numbers, .count = count}, err)) {
            return NULL;
        }
    }
    return builder_vector(builder);
}

const Vector *window_rows_take(WindowRows *rows, Arena *scratch, size_t column, RowSet positions, Error *err) {
    ASSERT(positions.count > 0 && row_set_at(positions, positions.count - 1) < rows->count);
    if (rows->chained) {
        return take_chained(rows->chained, scratch, column, positions, err);
    }
    Selection chosen = {.rows = rows->sorted.order + positions.first, .count = positions.count};
    if (positions.rows) {
        uint32_t *numbers = arena_allocate(scratch, positions.count * sizeof(*numbers));
        for (size_t at = 0; at < positions.count; at++) {
            numbers[at] = rows->sorted.order[positions.rows[at]];
        }
        chosen.rows = numbers;
    }
    return vector_select(scratch, rows->sorted.whole.columns[column], chosen);
}

/* Watches the sorted rows go by. */
typedef struct BoundaryMarker {
    Consumer consumer;
    WindowRows *rows;
    const Plan *window;
    uint32_t position;
    Arena *scratch;
    const Vector **last_keys; /* of the row before `position`, in `scratch` */
} BoundaryMarker;

/* Marks the positions at which a row is not the `same` as the one before. */
static void mark_changes(uint64_t *marks, uint32_t first, uint32_t count, const uint8_t *same) {
    uint64_t words[BATCH_ROWS / 64];
    mask_from_bytes(words, same, count);
    for (size_t word = 0; word < bitmap_words(count); word++) {
        uint64_t changes = ~words[word] & UINT64_MAX >> (64 - MIN(count - word * 64, 64));
        marks[first / 64 + word] |= changes << first % 64;
        if (changes >> 1 >> (63 - first % 64)) {
            marks[first / 64 + word + 1] |= changes >> (64 - first % 64);
        }
    }
}

static bool marker_consume(Consumer *self, const Batch *batch, Error *err) {
    BoundaryMarker *marker = (BoundaryMarker *)self;
    WindowRows *rows = marker->rows;
    const Plan *window = marker->window;
    size_t partition_keys = plan_partition_key_count(window);
    size_t key_count = rows->peer_starts ? window->window.keys.count : partition_keys;
    const OrderKey *keys = order_keys(marker->scratch, window->window.keys, plan_child(window, 0)->output, batch);
    Arena *next_scratch = arena_child(rows->arena);
    uint8_t same[BATCH_ROWS];
    memset(same, 1, batch->rows);
    same[0] = marker->position > 0;
    for (size_t key = 0; key <= key_count; key++) {
        if (key == partition_keys) {
            mark_changes(rows->partition_starts, marker->position, batch->rows, same);
        }
        if (key < key_count) {
            const Vector *values = vector_flatten(marker->scratch, keys[key].values);
            same[0] = same[0] && vector_rows_equal(values, 0, marker->last_keys[key], 0);
            vector_match(values, NULL, vector_slice(marker->scratch, values, 1, batch->rows - 1), NULL, batch->rows - 1,
                         same + 1);
            marker->last_keys[key] =
                vector_copy(next_scratch, vector_slice(marker->scratch, values, batch->rows - 1, 1));
        }
    }
    if (rows->peer_starts) {
        mark_changes(rows->peer_starts, marker->position, batch->rows, same);
    }
    arena_free(marker->scratch);
    marker->scratch = next_scratch;
    marker->position += batch->rows;
    return !rows->chained || rows->chained->chain->consumer.consume(&rows->chained->chain->consumer, batch, err);
}

static void unload_blocks(void *rows) {
    for (size_t at = 0; at < LOADED_BLOCKS; at++) {
        arena_free(((ChainedRows *)rows)->loaded[at].arena);
    }
}

static bool index_chain(ChainedRows *rows, Error *err) {
    arena_defer(rows->chain->arena, unload_blocks, rows);
    BlockList blocks = rows->chain->blocks;
    rows->ends = ARENA_ARRAY(rows->chain->arena, uint32_t, blocks.count);
    for (size_t at = 0; at < blocks.count; at++) {
        rows->ends[at] = (at ? rows->ends[at - 1] : 0) + (uint32_t)block_rows(blocks.items[at]);
    }
    return block_chain_seal(rows->chain, err);
}

WindowRows *window_rows_read(Operator *self, uint32_t partition, const Plan *window, bool with_peers, Arena *arena,
                             Error *err) {
    ExprList columns = plan_child(window, 0)->output;
    WindowRows *rows = ARENA_NEW(arena, WindowRows);
    if (!external_sort(self, partition, window->window.keys, columns, arena, &rows->sorted, err)) {
        return NULL;
    }
    if (rows->sorted.count > INT32_MAX) {
        error_limit(err, "The number of rows in a window's partition", INT32_MAX);
        return NULL;
    }
    rows->arena = arena;
    rows->count = (uint32_t)rows->sorted.count;
    rows->partition_starts = window_rows_new_marks(rows, arena, err);
    if (!rows->partition_starts || (with_peers && !(rows->peer_starts = window_rows_new_marks(rows, arena, err)))) {
        return NULL;
    }
    if (rows->sorted.runs) {
        rows->chained = ARENA_NEW(arena, ChainedRows);
        rows->chained->chain = block_chain_new(arena, expr_schema(arena, columns));
        rows->chained->chain->step = runs_step(rows->sorted.runs);
    }
    BoundaryMarker marker = {.consumer = {.consume = marker_consume},
                             .rows = rows,
                             .window = window,
                             .position = 0,
                             .scratch = arena_child(arena),
                             .last_keys = ARENA_ARRAY(arena, const Vector *, window->window.keys.count)};
    bool ok = sorted_rows_push(self->task, &rows->sorted, columns.count, &marker.consumer, err) &&
              (!rows->chained || index_chain(rows->chained, err));
    return ok ? rows : NULL;
}
