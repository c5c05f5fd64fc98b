/* Sorts runs, and merges them in rounds. A round loads blocks, always from the run that is furthest behind, and then
 * sorts together all loaded rows that no unloaded row can precede. So the merge is as vectorised as the sort is. */
#include "exec/sort/external_sort.h"

#include "exec/sort/key_words.h"
#include "rdd/block/block_store.h"
#include "vector/concatenate.h"

enum {
    SORT_BYTES_PER_ROW = 16, /* about half of what sorting takes, as the rows themselves count once and are copied */
    /* A merge holds a block of each run, so these two keep it within twice the room of one run. */
    BLOCKS_PER_RUN = 128,
    MOST_MERGED_RUNS = 256,
    SMALLEST_CHAIN_BLOCK = 16 << 10,
    LARGEST_CHAIN_BLOCK = 1 << 20,
};

static size_t run_limit(const Arena *arena) { return memory_working_size(arena_budget(arena)); }
static uint64_t block_cost(const Block *block) { return block_size(block) + block_rows(block) * SORT_BYTES_PER_ROW; }

/* ---- Chains of blocks ---- */

static void free_chain(void *context) {
    BlockChain *chain = context;
    for (size_t at = 0; at < chain->blocks.count; at++) {
        block_free(chain->blocks.items[at]);
    }
}

bool block_chain_seal(BlockChain *chain, Error *err) {
    bool was_open = chain->is_open;
    chain->is_open = false;
    return !was_open || block_seal(chain->blocks.items[chain->blocks.count - 1], err);
}

size_t chain_block_size(const Arena *arena) {
    return MIN(MAX(run_limit(arena) / BLOCKS_PER_RUN, SMALLEST_CHAIN_BLOCK), LARGEST_CHAIN_BLOCK);
}

static bool chain_append(BlockChain *chain, const Batch *batch, Error *err) {
    if (!chain->is_open) {
        Block *block = block_create(arena_budget(chain->arena), chain->schema, (BlockTag){0}, err);
        if (!block) {
            return false;
        }
        list_push(chain->arena, &chain->blocks, block);
        chain->is_open = true;
    }
    Block *block = chain->blocks.items[chain->blocks.count - 1];
    return block_append(block, batch, (Selection){.count = batch->rows}, err) &&
           ((batch->rows < chain->step && block_size(block) < chain_block_size(chain->arena)) ||
            block_chain_seal(chain, err));
}

static bool chain_consume(Consumer *self, const Batch *batch, Error *err) {
    BlockChain *chain = (BlockChain *)self;
    Arena *scratch = arena_child(chain->arena);
    bool ok = true;
    for (uint32_t first = 0; ok && first < batch->rows; first += chain->step) {
        Batch slice = batch_slice(scratch, batch, first, MIN(batch->rows - first, chain->step));
        ok = chain_append(chain, &slice, err);
    }
    arena_free(scratch);
    return ok;
}

BlockChain *block_chain_new(Arena *arena, const Type *schema) {
    BlockChain *chain = ARENA_NEW(arena, BlockChain);
    *chain = (BlockChain){.consumer = {.consume = chain_consume}, .arena = arena, .schema = schema, .step = INT32_MAX};
    arena_defer(arena, free_chain, chain);
    return chain;
}

/* ---- Sorting runs ---- */

/* A loaded block of a run, as one batch. */
typedef struct SortedSlice SortedSlice;
struct SortedSlice {
    Arena *arena;
    Batch rows;
    const OrderKey *keys;
    uint32_t taken;
    SortedSlice *next;
};

typedef struct SortedRun {
    BlockChain *chain;
    size_t next_block;
    SortedSlice *first;
    SortedSlice *last;
} SortedRun;

struct Runs {
    Consumer consumer;
    Task *task;
    Arena *arena;
    ExprList keys;
    ExprList columns;
    const Type *schema;
    Block *gathered;
    uint64_t rows;
    LIST_OF(SortedRun) list;
};

static bool sort_batches(const Runs *runs, Arena *arena, BatchList batches, SortedRows *sorted, Error *err) {
    *sorted = (SortedRows){0};
    if (batches.count == 0) {
        return true;
    }
    if (!batches_concatenate(arena, runs->schema, batches.items, batches.count, &sorted->whole, err)) {
        return false;
    }
    const OrderKey *keys = order_keys(arena, runs->keys, runs->columns, &sorted->whole);
    sorted->count = sorted->whole.rows;
    sorted->order = row_order_sort(arena, keys, runs->keys.count, sorted->whole.rows, runs->task->cancel, err);
    return sorted->order;
}

static bool sort_blocks(const Runs *runs, Arena *arena, BlockList blocks, SortedRows *sorted, Error *err) {
    BatchList batches;
    return blocks_read(blocks, arena, &batches, err) && sort_batches(runs, arena, batches, sorted, err);
}

static bool end_run(Runs *runs, Error *err) {
    Arena *scratch = arena_child(runs->arena);
    BlockChain *chain = block_chain_new(runs->arena, runs->schema);
    chain->step = (uint32_t)MIN(1 + block_rows(runs->gathered) * chain_block_size(scratch) / block_cost(runs->gathered),
                                INT32_MAX);
    list_push(runs->arena, &runs->list, (SortedRun){.chain = chain});
    SortedRows sorted;
    bool ok = block_seal(runs->gathered, err) &&
              sort_blocks(runs, scratch, (BlockList){.items = &runs->gathered, .count = 1}, &sorted, err) &&
              sorted_rows_push(runs->task, &sorted, runs->columns.count, &chain->consumer, err) &&
              block_chain_seal(chain, err);
    arena_free(scratch);
    block_free(runs->gathered);
    runs->gathered = NULL;
    return ok;
}

static bool gather_consume(Consumer *self, const Batch *batch, Error *err) {
    Runs *runs = (Runs *)self;
    if (runs->gathered && block_cost(runs->gathered) > run_limit(runs->arena) && !end_run(runs, err)) {
        return false;
    }
    if (!runs->gathered) {
        runs->gathered = block_create(arena_budget(runs->arena), runs->schema, (BlockTag){0}, err);
    }
    runs->rows += batch->rows;
    return runs->gathered && block_append(runs->gathered, batch, (Selection){.count = batch->rows}, err);
}

static void free_gathered(void *runs) { block_free(((Runs *)runs)->gathered); }

Runs *runs_new(Task *task, ExprList keys, ExprList columns, Arena *arena) {
    Runs *runs = ARENA_NEW(arena, Runs);
    *runs = (Runs){.consumer = {.consume = gather_consume},
                   .task = task,
                   .arena = arena,
                   .keys = keys,
                   .columns = columns,
                   .schema = expr_schema(arena, columns)};
    arena_defer(arena, free_gathered, runs);
    return runs;
}

bool runs_add(Runs *runs, const Batch *batch, Error *err) { return gather_consume(&runs->consumer, batch, err); }

uint32_t runs_step(const Runs *runs) { return runs->list.items->chain->step; }

bool runs_finish(Runs *runs, SortedRows *sorted, Error *err) {
    *sorted = (SortedRows){.count = runs->rows, .runs = runs->list.count ? runs : NULL};
    return sorted->runs
               ? end_run(runs, err)
               : !runs->gathered ||
                     (block_seal(runs->gathered, err) &&
                      sort_blocks(runs, runs->arena, (BlockList){.items = &runs->gathered, .count = 1}, sorted, err));
}

bool external_sort(Operator *self, uint32_t partition, ExprList keys, ExprList columns, Arena *arena,
                   SortedRows *sorted, Error *err) {
    Runs *runs = runs_new(self->task, keys, columns, arena);
    if (self->rdd->dependencies.items[0].stage) {
        BlockList blocks = operator_bucket(self, 0, partition);
        uint64_t cost = 0;
        for (size_t at = 0; at < blocks.count; at++) {
            cost += block_cost(blocks.items[at]);
        }
        if (cost <= run_limit(arena)) {
            return sort_blocks(runs, arena, blocks, sorted, err);
        }
    }
    return operator_compute_parent(self, 0, partition, &runs->consumer, err) && runs_finish(runs, sorted, err);
}

/* ---- Merging ---- */

static int compare_rows(const Runs *runs, const SortedSlice *a, uint32_t a_row, const SortedSlice *b, uint32_t b_row) {
    return keys_compare(a->keys, a_row, b->keys, b_row, runs->keys.count);
}

static void free_block(void *block) { block_free(block); }

/* The block then belongs to its piece. */
static bool load_piece(Runs *runs, SortedRun *run, uint64_t *cost, Error *err) {
    Arena *arena = arena_child(runs->arena);
    Block *block = run->chain->blocks.items[run->next_block];
    run->chain->blocks.items[run->next_block++] = NULL;
    arena_defer(arena, free_block, block);
    SortedSlice *piece = ARENA_NEW(arena, SortedSlice);
    piece->arena = arena;
    *(run->first ? &run->last->next : &run->first) = piece;
    run->last = piece;
    *cost += block_cost(block);
    BatchList batches;
    if (!block_read(block, arena, &batches, err)) {
        return false;
    }
    piece->rows = batches.items[0];
    if (batches.count > 1 &&
        !batches_concatenate(arena, runs->schema, batches.items, batches.count, &piece->rows, err)) {
        return false;
    }
    piece->keys = order_keys(arena, runs->keys, runs->columns, &piece->rows);
    return true;
}

/* Of the runs that have more to load, the first whose last loaded row is least, or one with no row loaded. */
static SortedRun *furthest_behind(const Runs *runs) {
    SortedRun *found = NULL;
    for (SortedRun *run = runs->list.items; run < runs->list.items + runs->list.count; run++) {
        if (run->next_block == run->chain->blocks.count) {
            continue;
        }
        if (!run->first) {
            return run;
        }
        if (!found ||
            compare_rows(runs, run->last, run->last->rows.rows - 1, found->last, found->last->rows.rows - 1) < 0) {
            found = run;
        }
    }
    return found;
}

/* The end of a piece's rows that precede the last row of `bound`. For stability, ties do so only in an earlier run. */
static uint32_t find_cut(const Runs *runs, const SortedRun *run, const SortedSlice *piece, const SortedRun *bound) {
    uint32_t low = piece->taken, high = piece->rows.rows;
    while (bound && low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_rows(runs, piece, middle, bound->last, bound->last->rows.rows - 1) < (run <= bound)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return high;
}

static BatchList take_rows(const Runs *runs, Arena *scratch, const SortedRun *bound) {
    BatchList taken = {0};
    for (SortedRun *run = runs->list.items; run < runs->list.items + runs->list.count; run++) {
        for (SortedSlice *piece = run->first; piece; piece = piece->next) {
            uint32_t cut = find_cut(runs, run, piece, bound);
            if (cut > piece->taken) {
                list_push(scratch, &taken, batch_slice(scratch, &piece->rows, piece->taken, cut - piece->taken));
            }
            piece->taken = cut;
        }
    }
    return taken;
}

static void drop_taken_pieces(Runs *runs) {
    for (SortedRun *run = runs->list.items; run < runs->list.items + runs->list.count; run++) {
        while (run->first && run->first->taken == run->first->rows.rows) {
            Arena *arena = run->first->arena;
            run->first = run->first->next;
            arena_free(arena);
        }
    }
}

static bool merge_runs(Runs *runs, size_t column_count, Consumer *out, Error *err) {
    Arena *scratch = arena_child(runs->arena);
    bool ok = true;
    for (bool more = true; ok && more && !runs->task->partition_satisfied;) {
        SortedRun *bound;
        uint64_t cost = 0;
        while (ok && (bound = furthest_behind(runs)) && (!bound->first || cost < run_limit(scratch) / 4)) {
            ok = load_piece(runs, bound, &cost, err);
        }
        SortedRows sorted;
        more = bound;
        ok = ok && sort_batches(runs, scratch, take_rows(runs, scratch, bound), &sorted, err) &&
             sorted_rows_push(runs->task, &sorted, column_count, out, err);
        arena_reset(scratch);
        drop_taken_pieces(runs);
    }
    arena_free(scratch);
    return ok;
}

/* Fewer runs are merged at once where single rows make their blocks large. */
static size_t most_merged_runs(const Runs *runs) {
    enum { FEWEST_MERGED_RUNS = 4 };
    size_t largest = 1;
    for (const SortedRun *run = runs->list.items; run < runs->list.items + runs->list.count; run++) {
        for (size_t at = 0; at < run->chain->blocks.count; at++) {
            largest = MAX(largest, block_size(run->chain->blocks.items[at]));
        }
    }
    size_t room = 2 * chain_block_size(runs->arena) * MOST_MERGED_RUNS;
    return MIN(MAX(room / largest, FEWEST_MERGED_RUNS), MOST_MERGED_RUNS);
}

/* Merges neighbours, which keeps the sort stable, until the runs are few enough to merge at once. */
static bool reduce_runs(Runs *runs, Error *err) {
    size_t most = most_merged_runs(runs);
    while (runs->list.count > most && !runs->task->partition_satisfied) {
        size_t count = runs->list.count;
        runs->list.count = 0;
        for (size_t first = 0; first < count; first += most) {
            Runs group = *runs;
            group.list.items += first;
            group.list.count = MIN(count - first, most);
            BlockChain *chain = block_chain_new(runs->arena, runs->schema);
            chain->step = group.list.items->chain->step;
            if (!merge_runs(&group, runs->columns.count, &chain->consumer, err) || !block_chain_seal(chain, err)) {
                return false;
            }
            runs->list.items[runs->list.count++] = (SortedRun){.chain = chain};
        }
    }
    return true;
}

bool sorted_rows_push(Task *task, const SortedRows *sorted, size_t column_count, Consumer *out, Error *err) {
    if (sorted->runs) {
        return reduce_runs(sorted->runs, err) && merge_runs(sorted->runs, column_count, out, err);
    }
    Batch visible = {.rows = sorted->whole.rows, .column_count = column_count, .columns = sorted->whole.columns};
    Arena *scratch = arena_child(task->arena);
    bool ok = true;
    for (size_t first = 0; ok && first < sorted->count && !task->partition_satisfied; first += BATCH_ROWS) {
        arena_reset(scratch);
        Selection chosen = {.rows = sorted->order + first, .count = (uint32_t)MIN(sorted->count - first, BATCH_ROWS)};
        Batch batch = batch_select(scratch, &visible, chosen);
        ok = task_push(task, scratch, &batch, out, err);
    }
    arena_free(scratch);
    return ok;
}
