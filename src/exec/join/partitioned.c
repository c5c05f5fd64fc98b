/* A join whose right side is too large to broadcast. Both sides are shuffled by the hash of their keys, and each
 * partition builds a table of its own:
 *
 *     right => [shuffle] -wide-.
 *     left  => [shuffle] -wide- partitioned join */
#include "exec/join/join.h"
#include "exec/join/pairs.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"

enum { MAX_BUCKETS = 1024, LEAST_BUCKET_SIZE = 64 << 10 };

/* Notes the right rows that matched, and passes on the pairs without their numbers. */
typedef struct MatchMarker {
    Consumer consumer;
    Consumer *out; /* NULL in a semi or anti join */
    uint64_t *marks;
} MatchMarker;

static bool mark_rows(Consumer *self, const Batch *batch, Error *err) {
    MatchMarker *marker = (MatchMarker *)self;
    const Vector *numbers = batch->columns[batch->column_count - 1];
    for (size_t row = 0; row < batch->rows; row++) {
        if (vector_is_valid(numbers, row)) {
            bitmap_set(marker->marks, VECTOR_AT(uint32_t, numbers, row));
        }
    }
    return !marker->out ||
           marker->out->consume(
               marker->out,
               &(Batch){.rows = batch->rows, .column_count = batch->column_count - 1, .columns = batch->columns}, err);
}

static bool join_with_blocks(Task *task, Arena *arena, const Plan *join, BlockList left, BlockList right, Consumer *out,
                             Error *err) {
    const JoinTable *table = join_table_build(join, &(ShareRequest){.blocks = right, .arena = arena}, false, err);
    if (!table) {
        return false;
    }
    if (!join_marks_right_rows(join)) {
        Consumer *probe = join_probe_new(task, arena, join, table, out, err);
        return probe && task_push_blocks(task, left, probe, err);
    }
    MatchMarker marker = {.consumer = {.consume = mark_rows},
                          .out = join_pads_left(join->join.type) ? out : NULL,
                          .marks = ARENA_ARRAY(arena, uint64_t, bitmap_words(table->build_side.rows))};
    Consumer *probe = join_probe_new(task, arena, join_with_row_numbers(arena, join), table, &marker.consumer, err);
    return probe && task_push_blocks(task, left, probe, err) &&
           join_push_by_marks(task, join, table, marker.marks, 0, table->build_side.rows, out, err);
}

/* Where no left row's fate depends on all of the right side, a bucket that a frequent key has made too large is taken
 * a part at a time. */
static size_t blocks_at_once(const Plan *join, const Budget *budget, BlockList blocks) {
    if (join->join.type != JOIN_INNER && (!join_marks_right_rows(join) || join->join.type == JOIN_FULL_OUTER)) {
        return blocks.count;
    }
    size_t count = 0;
    for (size_t size = 0; count < blocks.count && size < memory_working_size(budget); count++) {
        size += block_size(blocks.items[count]);
    }
    return count;
}

bool join_partition(Task *task, const Plan *join, BlockList left, BlockList right, Consumer *out, Error *err) {
    Arena *arena = arena_child(task->arena);
    bool ok;
    do {
        size_t count = blocks_at_once(join, arena_budget(arena), right);
        ok = join_with_blocks(task, arena, join, left, (BlockList){.items = right.items, .count = count}, out, err);
        right = count < right.count ? (BlockList){.items = right.items + count, .count = right.count - count}
                                    : (BlockList){0};
        arena_reset(arena);
    } while (ok && right.count && !task->partition_satisfied);
    arena_free(arena);
    return ok;
}

static bool partitioned_join_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return join_partition(self->task, self->rdd->parameters, operator_bucket(self, 0, partition),
                          operator_bucket(self, 1, partition), out, err);
}

const RddKind partitioned_join_rdd = {
    .name = "partitioned join", .codec = &plan_parameters, .compute = partitioned_join_compute};

/* Each block is a partition, so that several tasks can read them. */
static const Rdd *rdd_of_blocks(const Lowering *lowering, const Stage *table) {
    Stage *blocks = stage_of_blocks(lowering->arena, STR("Held side"), table->rdd->schema, table->output->blocks);
    Dependency materialized = dependency_one_to_one(blocks->rdd);
    materialized.stage = blocks;
    return rdd_make(lowering->arena, (Rdd){.kind = &union_rdd,
                                           .schema = table->rdd->schema,
                                           .partition_count = blocks->rdd->partition_count,
                                           .dependencies = dependency_list(lowering->arena, materialized)});
}

const Rdd *lower_partitioned_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                                  size_t size) {
    Arena *arena = lowering->arena;
    size_t wanted = size / memory_working_size(arena_budget(arena)) * 2 + lowering->parallelism;
    uint32_t buckets = (uint32_t)MIN(MIN(wanted, size / LEAST_BUCKET_SIZE + 2), MAX_BUCKETS);
    const Rdd *right = table->output->complete ? rdd_of_blocks(lowering, table) : table->rdd;
    const Plan *build = table->parameters, *source = plan_child(join, 0);
    ExprList left_keys, right_keys = join_key_sides(arena, build, 1);
    left = lower_with_columns(lowering, &source, left, join_key_sides(arena, join, 0), &left_keys);
    Plan node = *join;
    node.children = PLAN_LIST(arena, source, plan_child(build, 1));
    node.join.keys = (ExprList){0};
    for (size_t at = 0; at < join->join.keys.count; at++) {
        Expr key = *join->join.keys.items[at];
        key.children = EXPR_LIST(arena, left_keys.items[at], right_keys.items[at]);
        list_push(arena, &node.join.keys, expr_make(arena, key));
    }
    DependencyList dependencies =
        dependency_list(arena, dependency_wide(lower_hash_partition(lowering, source, left, left_keys, buckets)));
    list_push(arena, &dependencies,
              dependency_wide(lower_hash_partition(lowering, plan_child(build, 1), right, right_keys, buckets)));
    return lower_rdd(lowering, &partitioned_join_rdd, &node, buckets, dependencies);
}
