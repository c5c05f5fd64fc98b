/* The join of two shuffles. A right bucket is chained by hash, and the left one streams past it. A bucket that is too
 * large for that is first split again, with its left one. */
#include "api/keys.h"
#include "exec/exchange/spill_partitions.h"
#include "vector/compare.h"
#include "vector/concatenate.h"

typedef struct JoinShape {
    size_t keys;
    fst_join_kind kind;
    const Type *left, *right;
} JoinShape;

typedef struct KeyJoiner {
    Consumer consumer;
    const JoinShape *shape;
    Task *task;
    Consumer *out;
    Arena *scratch;

    Batch right;
    uint64_t mask;
    uint32_t *heads; /* by hash: a row of `right` plus 1, or 0 */
    uint32_t *links; /* by row: the next in its chain, likewise */
    bool *matched;

    uint32_t lefts[BATCH_ROWS], rights[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS];
} KeyJoiner;

static bool index_right(KeyJoiner *joiner, Arena *arena, BlockList blocks, Error *err) {
    BatchList batches;
    if (blocks_rows(blocks) > INT32_MAX) {
        return error_limit(err, "The number of rows with one key", INT32_MAX);
    }
    if (!blocks_read(blocks, arena, &batches, err) ||
        !batches_concatenate(arena, joiner->shape->right, batches.items, batches.count, &joiner->right, err)) {
        return false;
    }
    uint32_t rows = joiner->right.rows;
    joiner->mask = next_power_of_two(rows) - 1;
    joiner->heads = ARENA_ARRAY(arena, uint32_t, joiner->mask + 1);
    joiner->links = ARENA_ARRAY(arena, uint32_t, rows);
    joiner->matched = ARENA_ARRAY(arena, bool, rows);
    for (uint32_t end = rows, first; end > 0; end = first) {
        first = end - MIN(end, (uint32_t)BATCH_ROWS);
        arena_reset(joiner->scratch);
        vectors_hash(batch_slice(joiner->scratch, &joiner->right, first, end - first).columns, joiner->shape->keys,
                     end - first, joiner->hashes);
        for (uint32_t row = end; row-- > first;) {
            uint32_t *head = &joiner->heads[joiner->hashes[row - first] & joiner->mask];
            joiner->links[row] = *head;
            *head = row + 1;
        }
    }
    return arena_check(arena, err);
}

static Batch side_rows(Arena *arena, const Type *schema, const Batch *side, Selection rows) {
    if (side) {
        return batch_select(arena, side, rows);
    }
    Batch nulls = batch_new(arena, schema->fields.count, rows.count);
    for (size_t at = 0; at < nulls.column_count; at++) {
        nulls.columns[at] = vector_new_nulls(arena, type_child(schema, at), rows.count);
    }
    return nulls;
}

/* The first `count` of `lefts` and `rights`. A NULL side is padded. */
static bool push_rows(KeyJoiner *joiner, const Batch *left, const Batch *right, uint32_t count, Error *err) {
    Arena *scratch = joiner->scratch;
    size_t keys = joiner->shape->keys;
    arena_reset(scratch);
    Batch first = side_rows(scratch, joiner->shape->left, left, (Selection){.rows = joiner->lefts, .count = count});
    Batch second = side_rows(scratch, joiner->shape->right, right, (Selection){.rows = joiner->rights, .count = count});
    Batch rows = api_batch_beside(
        scratch, &first,
        &(Batch){.rows = count, .column_count = second.column_count - keys, .columns = second.columns + keys});
    for (size_t at = 0; !left && at < keys; at++) {
        rows.columns[at] = second.columns[at];
    }
    return task_push(joiner->task, scratch, &rows, joiner->out, err);
}

static bool joiner_consume(Consumer *self, const Batch *batch, Error *err) {
    KeyJoiner *joiner = (KeyJoiner *)self;
    uint64_t found[BATCH_ROWS / 64] = {0};
    uint32_t count = 0;
    vectors_hash(batch->columns, joiner->shape->keys, batch->rows, joiner->hashes);
    for (uint32_t row = 0; row < batch->rows && !joiner->task->partition_satisfied; row++) {
        for (uint32_t link = joiner->heads[joiner->hashes[row] & joiner->mask]; link; link = joiner->links[link - 1]) {
            if (!keys_equal(joiner->shape->keys, batch->columns, row, joiner->right.columns, link - 1)) {
                continue;
            }
            bitmap_set(found, row);
            joiner->matched[link - 1] = true;
            joiner->lefts[count] = row;
            joiner->rights[count] = link - 1;
            count = (count + 1) % BATCH_ROWS;
            if (count == 0 && !push_rows(joiner, batch, &joiner->right, BATCH_ROWS, err)) {
                return false;
            }
        }
    }
    if (!push_rows(joiner, batch, &joiner->right, count, err)) {
        return false;
    }
    count = 0;
    for (uint32_t row = 0; (joiner->shape->kind & FST_JOIN_LEFT) && row < batch->rows; row++) {
        joiner->lefts[count] = row;
        count += !bitmap_get(found, row);
    }
    return push_rows(joiner, batch, NULL, count, err);
}

static bool push_unmatched_right(KeyJoiner *joiner, Error *err) {
    for (uint32_t row = 0; (joiner->shape->kind & FST_JOIN_RIGHT) && row < joiner->right.rows;) {
        uint32_t count = 0;
        for (; row < joiner->right.rows && count < BATCH_ROWS; row++) {
            joiner->rights[count] = row;
            count += !joiner->matched[row];
        }
        if (!push_rows(joiner, NULL, &joiner->right, count, err)) {
            return false;
        }
    }
    return true;
}

static bool join_blocks(KeyJoiner *joiner, BlockList left, BlockList right, int depth, Error *err) {
    Task *task = joiner->task;
    Arena *arena = arena_child(task->arena);
    uint32_t count = depth < MAX_SPLIT_DEPTH && blocks_rows(right) > BATCH_ROWS
                         ? spill_partitions_needed(arena_budget(arena), right)
                         : 1;
    bool ok;
    if (count == 1) {
        ok = index_right(joiner, arena, right, err) && task_push_blocks(task, left, &joiner->consumer, err) &&
             push_unmatched_right(joiner, err);
    } else {
        SpillPartitions *lefts = spill_partitions_new(arena, count), *rights = spill_partitions_new(arena, count);
        ok = spill_partitions_add_by_hash(lefts, task, left, joiner->shape->keys, depth, err) &&
             spill_partitions_add_by_hash(rights, task, right, joiner->shape->keys, depth, err);
        for (uint32_t spill_partition = 0; ok && spill_partition < count; spill_partition++) {
            ok = join_blocks(joiner, spill_partitions_at(lefts, spill_partition),
                             spill_partitions_at(rights, spill_partition), depth + 1, err);
        }
    }
    arena_free(arena);
    return ok;
}

static bool join_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    KeyJoiner *joiner = ARENA_NEW(arena, KeyJoiner);
    joiner->consumer.consume = joiner_consume;
    joiner->shape = self->rdd->parameters;
    joiner->task = self->task;
    joiner->out = out;
    joiner->scratch = arena_child(arena);
    bool ok = join_blocks(joiner, operator_bucket(self, 0, partition), operator_bucket(self, 1, partition), 0, err);
    arena_free(arena);
    return ok;
}

static bool keys_match(const Type *left, const Type *right, size_t keys) {
    bool same = keys <= right->fields.count;
    for (size_t at = 0; same && at < keys; at++) {
        same = type_same_shape(type_child(left, at), type_child(right, at));
    }
    return same;
}

fst_rdd *fst_rdd_join(fst_rdd *left, fst_rdd *right, size_t keys, fst_join_kind kind, uint32_t partitions,
                      fst_error **error) {
    static const RddKind join_kind = {.name = "join", .compute = join_compute};
    RddBuilder building;
    if (rdd_builder_from_two(&building, left, right) && rdd_builder_check_keys(&building, keys, partitions) &&
        rdd_builder_require(&building, (unsigned)kind <= FST_JOIN_FULL, "there is no such kind of join") &&
        rdd_builder_require(&building, keys_match(building.rdd.schema, lineage_schema(right->lineage), keys),
                            "the keys of a join differ in their types") &&
        rdd_builder_shuffle(&building, left, keys) && rdd_builder_shuffle(&building, right, keys)) {
        JoinShape shape = {.keys = keys,
                           .kind = kind,
                           .left = building.rdd.schema,
                           .right = type_copy(building.arena, lineage_schema(right->lineage))};
        FieldList fields = api_fields_from(building.arena, shape.left->fields, shape.right, keys);
        building.rdd.kind = &join_kind;
        building.rdd.schema = type_as_nullable(building.arena, type_struct(building.arena, fields));
        rdd_builder_parameters(&building, shape);
    }
    return rdd_builder_finish(&building, error);
}
