/* A join with no equality as a cartesian product: n x m partitions, each of which pairs a share of the left side with a
 * share of the right. No shuffle, and each parent is computed once.
 *
 * With no condition, or few rows, the shares are the parents' own partitions. Otherwise the right side is one share
 * that is indexed once and broadcast (probe.c), or, if it is too large for that, is indexed a part at a time. */
#include "exec/join/join.h"
#include "exec/join/probe/pairs.h"
#include "plan/search/search.h"
#include "rdd/block/block_store.h"
#include "rdd/materialize.h"

/* A batch at least this long is paired with one row of the other side at a time, which then is a constant. */
enum { LONG_BATCH = BATCH_ROWS / 8 };

struct CartesianProduct {
    Consumer consumer;
    Consumer *out;
    Task *task;
    PairLayout output;
    /* The right partition in hand. Blocks that are being read cannot spill, so only its first ones stay so. */
    BatchList pinned;
    BlockList unpinned;
    Arena *unpinned_arena; /* for the one of them that is being read */
    Arena *scratch;
    uint32_t left_rows[BATCH_ROWS], right_rows[BATCH_ROWS];
};

static bool emit(CartesianProduct *product, const PairSide sides[2], uint32_t count, Error *err) {
    arena_reset(product->scratch);
    Batch batch = pair_batch(product->scratch, &product->output, sides, count);
    product->task->pairs_examined += count;
    return task_push(product->task, product->scratch, &batch, product->out, err);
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

bool cartesian_push_pairs(CartesianProduct *product, const Batch *left, const Batch *right, Consumer *out, Error *err) {
    product->out = out;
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

CartesianProduct *cartesian_new(Task *task, Arena *arena, const Plan *join) {
    ASSERT(!join->join.condition);
    CartesianProduct *product = ARENA_NEW(arena, CartesianProduct);
    product->consumer.consume = product_consume;
    product->task = task;
    product->output = pair_layout(arena, join, join->output);
    product->scratch = arena_child(arena);
    return product;
}

static bool cartesian_open(Operator *self, UNUSED Error *err) {
    self->state = cartesian_new(self->task, self->arena, self->rdd->parameters);
    return true;
}

static bool cartesian_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    CartesianProduct *product = self->state;
    const Dependency *dependencies = self->rdd->dependencies.items;
    BlockList right = operator_bucket(self, 1, dependency_partitions(&dependencies[1], partition).first);
    if (right.count == 0) {
        return true;
    }
    product->out = out;
    Arena *arena = arena_child(self->arena);
    uint32_t left = dependency_partitions(&dependencies[0], partition).first;
    bool ok = pin_right(product, arena, right, err) && operator_compute_parent(self, 0, left, &product->consumer, err);
    arena_free(arena);
    return ok;
}

const RddKind cartesian_rdd = {
    .name = "cartesian", .codec = &plan_parameters, .open = cartesian_open, .compute = cartesian_compute};

/* ---- With a condition. Both parents are materialized. ---- */

static BlockList blocks_of_share(const Operator *self, Arena *arena, size_t side, uint32_t partition) {
    PartitionRange share = dependency_partitions(&self->rdd->dependencies.items[side], partition);
    BlockList blocks = {0};
    for (uint32_t step = 0; step < share.count; step++) {
        list_append(arena, &blocks, operator_bucket(self, side, partition_range_at(share, step)));
    }
    return blocks;
}

static bool join_shares(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    bool ok = join_partition(self->task, self->rdd->parameters, partition, blocks_of_share(self, arena, 0, partition),
                             blocks_of_share(self, arena, 1, partition), out, err);
    arena_free(arena);
    return ok;
}

const RddKind cartesian_join_rdd = {.name = "cartesian join", .codec = &plan_parameters, .compute = join_shares};

/* ---- Lowering ---- */

const Rdd *lower_as_cartesian(const Lowering *lowering, const Rdd *join, uint32_t left_shares, uint32_t right_shares) {
    Rdd product = *join;
    product.label =
        arena_format(lowering->arena, "Cartesian %u x %u: %.*s", left_shares, right_shares, STR_ARG(product.label));
    return rdd_make(lowering->arena, product);
}

bool join_keeps_parent_partitions(const Plan *join, const Rdd *right) {
    if (join->join.type != JOIN_INNER || join->join.keys.count || join->join.ranking || join->join.calls.count) {
        return false;
    }
    return !join->join.condition || (join_is_small(join) && right->partition_count > 1);
}

const Rdd *lower_cartesian(const Lowering *lowering, const Plan *join, const Rdd *left, const Rdd *right, Error *err) {
    DependencyList dependencies;
    uint32_t count;
    if (lowering->hides_partitions) {
        left = lower_balanced_left_side(lowering, join, left);
    }
    if (!dependency_cartesian(lowering->arena, left, right, &dependencies, &count, err)) {
        return NULL;
    }
    const RddKind *kind = join->join.condition ? &cartesian_join_rdd : &cartesian_rdd;
    return lower_as_cartesian(lowering, lower_rdd(lowering, kind, join, count, dependencies), left->partition_count,
                              right->partition_count);
}

/* A task that gives a side's rows by whether they have a match must see all of the other side. An inner join divides
 * the right side, so that no part of it is indexed twice. */
const Rdd *lower_large_cartesian(const Lowering *lowering, const Plan *join, Dependency left, Dependency right) {
    JoinType type = join->join.type;
    Dependency sides[] = {left, right};
    size_t divided = type == JOIN_INNER || join_pads_left(type) || !join_gives_left(type);
    uint32_t shares[] = {1, 1};
    if (type != JOIN_FULL_OUTER) {
        shares[divided] = (uint32_t)MAX(MIN(sides[divided].parent->partition_count, lowering->parallelism), 1);
    }
    sides[divided].rule = NARROW_SHARE;
    sides[divided].operand = shares[divided];
    sides[!divided].rule = NARROW_ALL;
    DependencyList dependencies = dependency_list(lowering->arena, sides[0]);
    list_push(lowering->arena, &dependencies, sides[1]);
    return lower_as_cartesian(lowering, lower_rdd(lowering, &cartesian_join_rdd, join, shares[divided], dependencies),
                              shares[0], shares[1]);
}
