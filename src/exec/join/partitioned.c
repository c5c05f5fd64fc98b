/* A join whose right side is too large to broadcast. Both sides are shuffled by the hash of their keys, and each
 * partition builds a table of its own, a part at a time if need be. With no keys, see cartesian.c.
 *
 *     right => [shuffle] -wide-.
 *     left  => [shuffle] -wide- partitioned join */
#include "exec/join/join.h"
#include "exec/join/probe/pairs.h"
#include "exec/join/skew.h"
#include "plan/search/matcher.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"

enum { MAX_BUCKETS = 1024, LEAST_BUCKET_SIZE = 64 << 10 };
/* Copying a side costs about as much as this many passes over it. */
enum { PASSES_PER_COPY = 3 };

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

typedef struct PartitionJoin {
    Task *task;
    const Plan *join;
    uint32_t partition;
    BlockList left;
    LeftMarks *left_marks;
    Consumer *out;
} PartitionJoin;

static bool probe_with_left(const PartitionJoin *work, Arena *arena, const Plan *join, const JoinTable *table,
                            Consumer *out, Error *err) {
    JoinProbe *probe = join_probe_new(work->task, arena, join, table, work->left_marks, err);
    return probe && task_push_blocks(work->task, work->left, join_probe_begin(probe, work->partition, out), err) &&
           join_probe_end(probe, err);
}

static bool join_with_blocks(const PartitionJoin *work, Arena *arena, BlockList right, Error *err) {
    const Plan *join = work->join;
    const JoinTable *table = join_table_build(
        join, &(ShareRequest){.blocks = right, .arena = arena, .cancel = work->task->cancel}, false, err);
    if (!table) {
        return false;
    }
    if (!join_marks_right_rows(join)) {
        return probe_with_left(work, arena, join, table, work->out, err);
    }
    MatchMarker marker = {.consumer = {.consume = mark_rows},
                          .out = join_pads_left(join->join.type) ? work->out : NULL,
                          .marks = ARENA_ARRAY(arena, uint64_t, bitmap_words(table->build_side.rows))};
    return probe_with_left(work, arena, join_with_row_numbers(arena, join, join->output), table, &marker.consumer,
                           err) &&
           join_push_by_marks(work->task, join, table, marker.marks, 0, table->build_side.rows, work->out, err);
}

/* The first blocks that fit in the task's working memory, and one more. */
static BlockList first_part(const Plan *join, const Budget *budget, BlockList blocks) {
    size_t count = 0;
    for (size_t size = 0; count < blocks.count && size < memory_working_size(budget); count++) {
        size += join_table_size(join, (BlockList){.items = blocks.items + count, .count = 1});
    }
    return (BlockList){.items = blocks.items, .count = count};
}

static LeftMarks *left_marks_new(Arena *arena, BlockList left, Error *err) {
    size_t words = bitmap_words(blocks_rows(left));
    uint64_t *bits = arena_try(arena, words, sizeof(uint64_t), err);
    return bits ? arena_copy(arena, &(LeftMarks){.bits = memset(bits, 0, words * sizeof(uint64_t))}, sizeof(LeftMarks))
                : NULL;
}

/* Whether reading the left side again for each part of the right would cost more than copying both. */
static bool is_skewed(const Plan *join, const Budget *budget, BlockList left, BlockList right) {
    size_t parts = MIN(join_table_size(join, right) / memory_working_size(budget), right.count);
    double left_size = (double)blocks_size(left), both_size = left_size + (double)blocks_size(right);
    return join->join.keys.count && (double)parts * left_size > PASSES_PER_COPY * both_size;
}

bool join_partition(Task *task, const Plan *join, uint32_t partition, BlockList left, BlockList right, Consumer *out,
                    Error *err) {
    ASSERT(join->join.rank_rule != RANK_EXACTLY_FIRST);
    Arena *arena = arena_child(task->arena), *part_arena = arena_child(arena);
    bool ok = !is_skewed(join, arena_budget(arena), left, right) ||
              join_shrink_sides(task, arena, join, &left, &right, out, err);
    PartitionJoin work = {.task = task, .join = join, .partition = partition, .left = left, .out = out};
    bool gives_left_by_matches = join_pads_right(join->join.type) || !join_gives_right(join->join.type);
    if (ok && gives_left_by_matches && first_part(join, arena_budget(arena), right).count < right.count) {
        work.left_marks = left_marks_new(arena, left, err);
        ok = work.left_marks;
    }
    for (bool is_last = false; ok && !is_last && !task->partition_satisfied;) {
        BlockList part = first_part(join, arena_budget(arena), right);
        is_last = part.count == right.count;
        if (work.left_marks) {
            *work.left_marks = (LeftMarks){.bits = work.left_marks->bits, .is_last_part = is_last};
        }
        ok = join_with_blocks(&work, part_arena, part, err);
        right = is_last ? right : (BlockList){.items = right.items + part.count, .count = right.count - part.count};
        arena_reset(part_arena);
    }
    arena_free(arena);
    return ok;
}

static bool partitioned_join_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return join_partition(self->task, self->rdd->parameters, partition, operator_bucket(self, 0, partition),
                          operator_bucket(self, 1, partition), out, err);
}

const RddKind partitioned_join_rdd = {
    .name = "partitioned join", .codec = &plan_parameters, .compute = partitioned_join_compute};

/* The rows of a table's stage, materialized. If it has run, each block is a partition, so that several tasks can read
 * them. */
static Dependency materialized_rows(Arena *arena, const Stage *table) {
    if (!table->output->complete) {
        return dependency_materialized(arena, table->rdd);
    }
    Stage *blocks = stage_of_blocks(arena, STR("Held side"), table->rdd->schema, table->output->blocks);
    Dependency materialized = dependency_one_to_one(blocks->rdd);
    materialized.stage = blocks;
    return materialized;
}

const Rdd *join_table_rows(Arena *arena, const Stage *table) {
    if (!table->output->complete) {
        return table->rdd;
    }
    Dependency rows = materialized_rows(arena, table);
    return rdd_make(arena, (Rdd){.kind = &union_rdd,
                                 .schema = table->rdd->schema,
                                 .partition_count = rows.parent->partition_count,
                                 .dependencies = dependency_list(arena, rows)});
}

Stage *lower_table_of_null_key(const Lowering *lowering, const Stage *table, Error *err) {
    Arena *arena = lowering->arena;
    const Plan *build = table->parameters;
    const Expr *is_null = SEARCH_CALL(arena, "isnull", expr_child(build->join.keys.items[0], 1));
    const Plan *filter = plan_filter(arena, plan_child(build, 1), is_null);
    const Rdd *rows = lower_filter(lowering, filter, join_table_rows(arena, table), err);
    rows = rows ? lower_limit(lowering, plan_limit(arena, filter, 1, 0), rows, err) : NULL;
    return rows ? lower_join_table(lowering, build, rows) : NULL;
}

const Rdd *lower_large_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                            size_t size) {
    Arena *arena = lowering->arena;
    if (!join->join.keys.count) {
        return lower_large_cartesian(lowering, join, dependency_materialized(arena, left),
                                     materialized_rows(arena, table));
    }
    size_t wanted = size / memory_working_size(arena_budget(arena)) * 2 + lowering->parallelism;
    uint32_t buckets = (uint32_t)MIN(MIN(wanted, size / LEAST_BUCKET_SIZE + 2), MAX_BUCKETS);
    const Rdd *right = join_table_rows(arena, table);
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
