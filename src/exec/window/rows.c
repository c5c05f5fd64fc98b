/* rows.c: rows that fit a task's memory are reached through their order. Others lie in order in a chain of blocks, of
 * which the few that cursors stand in are loaded. */
#include "exec/window/rows.h"

#include "vector/builder.h"

enum { LOADED_BLOCKS = 16, FEWEST_LOADED_BLOCKS = 3 };

typedef struct LoadedBlock {
    Arena *arena;
    uint32_t start;
    uint32_t end;
    BatchList batches;
    uint64_t last_use;
} LoadedBlock;

struct ChainedRows {
    Arena *arena;
    BlockList blocks;
    uint32_t *ends; /* the position after each block */
    uint64_t uses;
    size_t most_loaded;
    LoadedBlock loaded[LOADED_BLOCKS];
};

uint64_t *window_rows_new_marks(Arena *arena, uint32_t count, Error *err) {
    size_t words = bitmap_words((size_t)count + 1);
    uint64_t *marks = arena_try(arena, words, sizeof(*marks), err);
    if (marks) {
        memset(marks, 0, words * sizeof(*marks));
        bitmap_set(marks, count);
    }
    return marks;
}

static const LoadedBlock *load_block(ChainedRows *rows, uint32_t position, Error *err) {
    LoadedBlock *oldest = rows->loaded;
    for (LoadedBlock *loaded = rows->loaded; loaded < rows->loaded + rows->most_loaded; loaded++) {
        if (position >= loaded->start && position < loaded->end) {
            loaded->last_use = ++rows->uses;
            return loaded;
        }
        oldest = loaded->last_use < oldest->last_use ? loaded : oldest;
    }
    /* A binary search for the first block that ends past the position. */
    size_t at = 0;
    for (size_t count = rows->blocks.count; count > 1; count -= count / 2) {
        at += rows->ends[at + count / 2 - 1] <= position ? count / 2 : 0;
    }
    arena_free(oldest->arena);
    *oldest = (LoadedBlock){.arena = arena_child(rows->arena),
                            .start = at ? rows->ends[at - 1] : 0,
                            .end = rows->ends[at],
                            .last_use = ++rows->uses};
    return block_read(rows->blocks.items[at], oldest->arena, &oldest->batches, err) ? oldest : NULL;
}

/* Copies the first positions, as far as they lie in one batch. */
static bool append_stretch(ChainedRows *rows, VectorBuilder *builder, size_t column, RowSet positions, Error *err) {
    uint32_t first = row_set_at(positions, 0);
    const LoadedBlock *loaded = load_block(rows, first, err);
    if (!loaded) {
        return false;
    }
    const Batch *batch = loaded->batches.items;
    uint32_t start = loaded->start;
    for (; first - start >= batch->rows; batch++) {
        start += batch->rows;
    }
    if (!positions.rows) {
        uint32_t count = MIN(positions.count, start + batch->rows - first);
        return builder_append_range(builder, batch->columns[column], first - start, count, err);
    }
    uint32_t numbers[BATCH_ROWS], count = 0, most = MIN(positions.count, (uint32_t)BATCH_ROWS);
    for (uint32_t size = batch->rows; count < most && positions.rows[count] - start < size; count++) {
        numbers[count] = positions.rows[count] - start;
    }
    return builder_append(builder, batch->columns[column], (Selection){.rows = numbers, .count = count}, err);
}

static const Vector *take_chained(ChainedRows *rows, Arena *scratch, size_t column, RowSet positions, Error *err) {
    VectorBuilder *builder = builder_new(scratch, type_child(block_schema(rows->blocks.items[0]), column));
    bool ok = builder_reserve(builder, positions.count, err);
    for (uint32_t done = 0; ok && done < positions.count; done = builder_count(builder)) {
        RowSet rest = {.rows = positions.rows ? positions.rows + done : NULL,
                       .first = positions.first + done,
                       .count = positions.count - done};
        ok = append_stretch(rows, builder, column, rest, err);
    }
    return ok ? builder_vector(builder) : NULL;
}

const Vector *window_rows_take(WindowRows *rows, Arena *scratch, size_t column, RowSet positions, Error *err) {
    ASSERT(positions.count > 0 && row_set_at(positions, positions.count - 1) < rows->outline.count);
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

static WindowRows *rows_new(Arena *arena, const WindowOutline *outline) {
    size_t light_rows = batch_byte_limit(arena_budget(arena)) / MAX(outline->heaviest_row, 1);
    WindowRows *rows = ARENA_NEW(arena, WindowRows);
    *rows = (WindowRows){.outline = *outline, .light_rows = (uint32_t)MIN(MAX(light_rows, 1), INT32_MAX)};
    return rows;
}

/* Before the blocks themselves are freed, if their owner is this arena too. */
static void unload_blocks(void *rows) { arena_free(((ChainedRows *)rows)->arena); }

WindowRows *window_rows_of_blocks(Arena *arena, const WindowOutline *outline, BlockList blocks) {
    WindowRows *rows = rows_new(arena, outline);
    ChainedRows *chained = rows->chained = ARENA_NEW(arena, ChainedRows);
    *chained = (ChainedRows){
        .arena = arena_child(arena), .blocks = blocks, .ends = ARENA_ARRAY(arena, uint32_t, blocks.count)};
    size_t largest = 1;
    for (size_t at = 0; at < blocks.count; at++) {
        chained->ends[at] = (at ? chained->ends[at - 1] : 0) + (uint32_t)block_rows(blocks.items[at]);
        largest = MAX(largest, block_size(blocks.items[at]));
    }
    size_t fitting = 2 * batch_byte_limit(arena_budget(arena)) / largest;
    chained->most_loaded = MIN(MAX(fitting, FEWEST_LOADED_BLOCKS), LOADED_BLOCKS);
    arena_defer(arena, unload_blocks, chained);
    return rows;
}

/* Watches the sorted rows go by, and keeps them if they are too many for memory. */
typedef struct RowWatcher {
    Consumer consumer;
    Boundaries *boundaries;
    BlockChain *chain;
} RowWatcher;

static bool watcher_consume(Consumer *self, const Batch *batch, Error *err) {
    RowWatcher *watcher = (RowWatcher *)self;
    return boundaries_add(watcher->boundaries, batch, err) &&
           (!watcher->chain || watcher->chain->consumer.consume(&watcher->chain->consumer, batch, err));
}

static WindowOutline outline_of(const Boundaries *boundaries) {
    uint64_t *partition_starts = boundaries->partition_starts.data, *peer_starts = boundaries->peer_starts.data;
    if (partition_starts) {
        bitmap_set(partition_starts, boundaries->count);
    }
    if (peer_starts) {
        bitmap_set(peer_starts, boundaries->count);
    }
    return (WindowOutline){.count = boundaries->count,
                           .partition_starts = partition_starts,
                           .peer_starts = peer_starts,
                           .heaviest_row = boundaries->heaviest_row};
}

WindowRows *window_rows_read(Operator *self, uint32_t partition, const Plan *window, Arena *arena, Error *err) {
    ExprList columns = plan_child(window, 0)->output;
    SortedRows sorted;
    if (!external_sort(self, partition, window->window.keys, columns, arena, &sorted, err)) {
        return NULL;
    }
    RowWatcher watcher = {.consumer = {.consume = watcher_consume, .only_borrows = !sorted.runs},
                          .boundaries = boundaries_new(arena, window)};
    if (sorted.runs) {
        watcher.chain = block_chain_new(arena, expr_schema(arena, columns));
        watcher.chain->step = runs_step(sorted.runs);
    }
    if (!sorted_rows_push(self->task, &sorted, columns.count, &watcher.consumer, err)) {
        return NULL;
    }
    WindowOutline outline = outline_of(watcher.boundaries);
    if (watcher.chain) {
        return block_chain_seal(watcher.chain, err) ? window_rows_of_blocks(arena, &outline, watcher.chain->blocks)
                                                    : NULL;
    }
    WindowRows *rows = rows_new(arena, &outline);
    rows->sorted = sorted;
    return rows;
}
