/* An inner join with no equality: n x m partitions, where child i pairs left i / m with right i % m. No shuffle. */
#include "exec/join/join.h"
#include "exec/join/pairs.h"
#include "exec/join/product/pair_screen.h"
#include "rdd/block/block_store.h"
#include "rdd/materialize.h"

/* A batch at least this long is paired with one row of the other side at a time, which then is a constant. */
enum { LONG_BATCH = BATCH_ROWS / 8 };
/* A right batch shorter than this would leave most of a tile of the screen empty. */
enum { SCREENED_BATCH = 32 };

struct CartesianProduct {
    Consumer consumer;
    Consumer *out;
    Task *task;
    PairCondition condition;
    PairScreen *screen; /* may be NULL */
    PairLayout output;
    /* The right partition in hand. Blocks that are being read cannot spill, so only its first ones stay so. */
    BatchList pinned;
    BlockList unpinned;
    Arena *unpinned_arena; /* for the one of them that is being read */
    Arena *scratch;
    uint32_t left_rows[2 * BATCH_ROWS], right_rows[2 * BATCH_ROWS];
};

static bool emit(CartesianProduct *product, const PairSide sides[2], uint32_t count, Error *err) {
    Arena *scratch = product->scratch;
    Selection kept;
    arena_reset(scratch);
    if (!cancel_check(product->task->cancel, err)) {
        return false;
    }
    if (!pair_condition_select(&product->condition, scratch, sides, count, &kept, err)) {
        Batch pairs = pair_batch(scratch, &product->output, sides, count);
        return task_push_before_failure(product->task, &pairs, kept, product->out, err);
    }
    if (kept.count == 0) {
        return true;
    }
    Batch batch = pair_batch(scratch, &product->output, sides, count);
    batch = kept.count == count ? batch : batch_select(scratch, &batch, kept);
    return task_push(product->task, scratch, &batch, product->out, err);
}

/* `sides[fixed]` gives one row at a time against the whole of the other. */
static bool pair_row_by_row(CartesianProduct *product, const Batch *left, const Batch *right, size_t fixed,
                            Error *err) {
    uint32_t row = 0;
    PairSide sides[] = {{.batch = left}, {.batch = right}};
    sides[fixed].rows = &row;
    sides[fixed].repeated = true;
    for (; row < sides[fixed].batch->rows && !product->task->partition_satisfied; row++) {
        if (!emit(product, sides, sides[!fixed].batch->rows, err)) {
            return false;
        }
    }
    return true;
}

static bool pair_by_numbers(CartesianProduct *product, const Batch *left, const Batch *right, Error *err) {
    PairSide sides[] = {{.batch = left, .rows = product->left_rows}, {.batch = right, .rows = product->right_rows}};
    for (uint32_t row = 0; row < left->rows && !product->task->partition_satisfied;) {
        uint32_t count = 0;
        for (; row < left->rows && count + right->rows <= BATCH_ROWS; row++) {
            for (uint32_t other = 0; other < right->rows; other++, count++) {
                product->left_rows[count] = row;
                product->right_rows[count] = other;
            }
        }
        if (!emit(product, sides, count, err)) {
            return false;
        }
    }
    return true;
}

/* The pairs that pass the screen are gathered into full batches. */
static bool pair_by_screen(CartesianProduct *product, const Batch *left, const Batch *right, Error *err) {
    PairSide sides[] = {{.batch = left, .rows = product->left_rows}, {.batch = right, .rows = product->right_rows}};
    uint32_t count = 0;
    for (uint32_t row = 0; row < left->rows && !product->task->partition_satisfied; row++) {
        for (uint32_t end = count + pair_screen_row(product->screen, row, product->right_rows + count); count < end;) {
            product->left_rows[count++] = row;
        }
        if (count >= BATCH_ROWS) {
            if (!emit(product, sides, BATCH_ROWS, err)) {
                return false;
            }
            count -= BATCH_ROWS;
            memmove(product->left_rows, product->left_rows + BATCH_ROWS, count * sizeof(uint32_t));
            memmove(product->right_rows, product->right_rows + BATCH_ROWS, count * sizeof(uint32_t));
        }
    }
    return count ? emit(product, sides, count, err) : cancel_check(product->task->cancel, err);
}

bool cartesian_push_pairs(CartesianProduct *product, const Batch *left, const Batch *right, Consumer *out, Error *err) {
    product->out = out;
    if (product->screen && right->rows >= SCREENED_BATCH && pair_screen_load(product->screen, left, right)) {
        return pair_by_screen(product, left, right, err);
    }
    if (right->rows >= LONG_BATCH) {
        return pair_row_by_row(product, left, right, 0, err);
    }
    return right->rows == 1 ? pair_row_by_row(product, left, right, 1, err)
                            : pair_by_numbers(product, left, right, err);
}

static bool pair_with_batches(CartesianProduct *product, const Batch *left, BatchList right, Error *err) {
    for (size_t at = 0; at < right.count; at++) {
        if (!cartesian_push_pairs(product, left, &right.items[at], product->out, err)) {
            return false;
        }
    }
    return true;
}

static bool product_consume(Consumer *self, const Batch *left, Error *err) {
    CartesianProduct *product = (CartesianProduct *)self;
    bool ok = pair_with_batches(product, left, product->pinned, err);
    for (size_t at = 0; ok && at < product->unpinned.count && !product->task->partition_satisfied; at++) {
        BatchList right;
        ok = block_read(product->unpinned.items[at], product->unpinned_arena, &right, err) &&
             pair_with_batches(product, left, right, err);
        arena_reset(product->unpinned_arena);
    }
    return ok;
}

/* Reads as many of the first blocks as the task's working memory takes, and at least one. */
static bool pin_right(CartesianProduct *product, Arena *arena, BlockList right, Error *err) {
    size_t room = memory_working_size(arena_budget(arena));
    size_t size = block_size(right.items[0]);
    size_t count = 1;
    while (count < right.count && size + block_size(right.items[count]) <= room) {
        size += block_size(right.items[count++]);
    }
    product->unpinned = (BlockList){.items = right.items + count, .count = right.count - count};
    product->unpinned_arena = arena_child(arena);
    return blocks_read((BlockList){.items = right.items, .count = count}, arena, &product->pinned, err);
}

CartesianProduct *cartesian_new(Task *task, Arena *arena, const Plan *join, Error *err) {
    CartesianProduct *product = ARENA_NEW(arena, CartesianProduct);
    product->consumer.consume = product_consume;
    product->task = task;
    product->output = pair_layout(arena, join, join->output);
    product->screen = pair_screen_new(arena, join);
    product->scratch = arena_child(arena);
    return pair_condition_open(arena, join, &product->condition, err) ? product : NULL;
}

static bool cartesian_open(Operator *self, Error *err) {
    self->state = cartesian_new(self->task, self->arena, self->rdd->parameters, err);
    return self->state;
}

static bool cartesian_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    CartesianProduct *product = self->state;
    const Dependency *dependencies = self->rdd->dependencies.items;
    BlockList right = operator_bucket(self, 1, dependency_partitions(&dependencies[1], partition).first);
    if (right.count == 0) {
        return true;
    }
    product->out = out;
    if (product->condition.evaluator) {
        evaluator_start_partition(product->condition.evaluator, partition);
    }
    Arena *arena = arena_child(self->arena);
    uint32_t left = dependency_partitions(&dependencies[0], partition).first;
    bool ok = pin_right(product, arena, right, err) && operator_compute_parent(self, 0, left, &product->consumer, err);
    arena_free(arena);
    return ok;
}

const RddKind cartesian_rdd = {
    .name = "cartesian", .codec = &plan_parameters, .open = cartesian_open, .compute = cartesian_compute};

const Rdd *lower_cartesian(const Lowering *lowering, const Plan *join, const Rdd *left, const Rdd *right, Error *err) {
    DependencyList dependencies;
    uint32_t count;
    if (!dependency_cartesian(lowering->arena, left, right, &dependencies, &count, err)) {
        return NULL;
    }
    Rdd product = *lower_rdd(lowering, &cartesian_rdd, join, count, dependencies);
    product.label = arena_format(lowering->arena, "Cartesian %u x %u: %.*s", left->partition_count,
                                 right->partition_count, STR_ARG(product.label));
    return rdd_make(lowering->arena, product);
}
