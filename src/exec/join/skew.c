/* skew.c: copying the rows of a side that matter. */
#include "exec/join/skew.h"

#include "rdd/block/block_store.h"
#include "vector/compare.h"
#include "vector/mask.h"

enum { BATCH_WORDS = BATCH_ROWS / 64, RECENT_KEYS = 1024 };

typedef struct Shrinker {
    Consumer consumer;
    Task *task;
    Arena *arena, *scratch;
    const Plan *join;
    const Type *schema;
    size_t *key_positions;
    bool *null_safe;
    bool drops_repeats;
    Consumer *unmatched; /* NULL if rows with a NULL key are only dropped */
    BlockList blocks;
    Block *open; /* the last of them, unless that is sealed */
} Shrinker;

/* Clears the bits of most rows whose key an earlier row of the batch has. */
static void drop_repeats(JoinKeys keys, uint64_t *kept) {
    uint64_t hashes[BATCH_ROWS];
    uint32_t first_rows[RECENT_KEYS], earlier[BATCH_ROWS];
    uint8_t repeats[BATCH_ROWS];
    vectors_hash(keys.columns, keys.count, keys.rows, hashes);
    for (uint32_t row = keys.rows; row-- > 0;) {
        first_rows[hashes[row] % RECENT_KEYS] = row;
    }
    for (uint32_t row = 0; row < keys.rows; row++) {
        earlier[row] = first_rows[hashes[row] % RECENT_KEYS];
        repeats[row] = earlier[row] != row;
    }
    for (size_t key = 0; key < keys.count; key++) {
        vector_match(keys.columns[key], NULL, keys.columns[key], earlier, keys.rows, repeats);
    }
    for (uint32_t row = 0; row < keys.rows; row++) {
        if (repeats[row]) {
            bitmap_clear(kept, row);
        }
    }
}

static bool seal(Shrinker *self, Error *err) {
    Block *block = self->open;
    self->open = NULL;
    return !block || block_seal(block, err);
}

static bool keep_rows(Shrinker *self, const Batch *batch, Selection rows, Error *err) {
    Budget *budget = arena_budget(self->arena);
    if (!self->open) {
        self->open = block_create(budget, self->schema, (BlockTag){0}, err);
        if (!self->open) {
            return false;
        }
        list_push(self->arena, &self->blocks, self->open);
    }
    return block_append(self->open, batch, rows, err) &&
           (block_size(self->open) < block_full_size(budget, 1) || seal(self, err));
}

static bool give_unmatched(Shrinker *self, const Batch *batch, const uint64_t *matchable, Error *err) {
    uint32_t rows[BATCH_ROWS], count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        rows[count] = row;
        count += !bitmap_get(matchable, row);
    }
    return join_push_right_rows(self->task, self->join, batch, (Selection){.rows = rows, .count = count}, self->scratch,
                                self->unmatched, err);
}

static bool shrink_batch(Consumer *consumer, const Batch *batch, Error *err) {
    Shrinker *self = (Shrinker *)consumer;
    arena_reset(self->scratch);
    size_t key_count = self->join->join.keys.count;
    const Vector **columns = ARENA_ARRAY(self->scratch, const Vector *, key_count);
    for (size_t key = 0; key < key_count; key++) {
        columns[key] = batch->columns[self->key_positions[key]];
    }
    JoinKeys keys = {.columns = columns, .null_safe = self->null_safe, .count = key_count, .rows = batch->rows};
    uint64_t kept[BATCH_WORDS];
    if (join_keys_mark_matchable(keys, kept) && self->unmatched && !give_unmatched(self, batch, kept, err)) {
        return false;
    }
    if (self->drops_repeats) {
        drop_repeats(keys, kept);
    }
    uint32_t rows[BATCH_ROWS], count = mask_to_rows(kept, bitmap_words(batch->rows), 0, rows);
    return count == 0 || keep_rows(self, batch, (Selection){.rows = rows, .count = count}, err);
}

static void free_blocks(void *shrinker) { blocks_free(((Shrinker *)shrinker)->blocks); }

static bool shrink_side(Shrinker model, size_t side, BlockList *blocks, Error *err) {
    Arena *arena = model.arena;
    Shrinker *self = arena_copy(arena, &model, sizeof(model));
    ExprList keys = model.join->join.keys, columns = plan_child(model.join, side)->output;
    self->consumer.consume = shrink_batch;
    self->scratch = arena_child(arena);
    self->schema = expr_schema(arena, columns);
    self->key_positions = ARENA_ARRAY(arena, size_t, keys.count);
    self->null_safe = ARENA_ARRAY(arena, bool, keys.count);
    for (size_t key = 0; key < keys.count; key++) {
        self->key_positions[key] = expr_find_column(columns, expr_child(keys.items[key], side)->id);
        self->null_safe[key] = join_key_is_null_safe(keys.items[key]);
    }
    arena_defer(arena, free_blocks, self);
    bool ok = task_push_blocks(self->task, *blocks, &self->consumer, err) && seal(self, err);
    *blocks = self->blocks;
    return ok;
}

bool join_shrink_sides(Task *task, Arena *arena, const Plan *join, BlockList *left, BlockList *right, Consumer *out,
                       Error *err) {
    JoinType type = join->join.type;
    Shrinker model = {.task = task, .arena = arena, .join = join, .drops_repeats = true};
    if (!join_gives_left(type) && !join->join.condition && !shrink_side(model, 0, left, err)) {
        return false;
    }
    model.drops_repeats = !join_gives_right(type) && !join->join.condition;
    model.unmatched = join_pads_left(type) || type == JOIN_RIGHT_ANTI ? out : NULL;
    return shrink_side(model, 1, right, err);
}
