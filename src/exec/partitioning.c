/* Operators that only move rows between partitions: union, coalesce and repartition. */
#include "exec/lineages.h"
#include "exec/lower.h"
#include "exec/row_groups.h"
#include "rdd/block_store.h"
#include "rdd/hold.h"

/* Gives the parent partitions that the dependencies name, one after another. */
static bool concatenate_parents(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    for (size_t at = 0; at < self->rdd->dependencies.count; at++) {
        PartitionRange range = dependency_partitions(&self->rdd->dependencies.items[at], partition);
        for (uint32_t step = 0; step < range.count && !self->task->partition_satisfied; step++) {
            if (!operator_compute_parent(self, at, range.first + step, out, err)) {
                return false;
            }
        }
    }
    return true;
}

const RddKind union_rdd = {.name = "union", .compute = concatenate_parents};
const RddKind coalesce_rdd = {.name = "coalesce", .compute = concatenate_parents};

const Rdd *lower_union(const Lowering *lowering, const Plan *plan, const Rdd *const *inputs, Error *err) {
    DependencyList dependencies = {0};
    uint64_t count = 0;
    for (size_t at = 0; at < plan->children.count; at++) {
        list_push(lowering->arena, &dependencies, dependency_one_to_one(inputs[at]));
        dependencies.items[at].operand = (uint32_t)count;
        count += inputs[at]->partition_count;
    }
    if (count > INT32_MAX) {
        error_limit(err, "The number of partitions of a union", INT32_MAX);
        return NULL;
    }
    return lower_rdd(lowering, &union_rdd, plan, (uint32_t)count, dependencies);
}

typedef struct ShuffleSink {
    Sink sink;
    Arena *scratch;
    BucketWriter *writers;
    uint32_t *counts;  /* for row_groups_find */
    uint32_t *touched; /* the buckets that the partition has written */
    size_t touched_count;
    bool *is_touched;
} ShuffleSink;

static bool shuffle_consume(Consumer *self, const Batch *batch, Error *err) {
    ShuffleSink *shuffle = (ShuffleSink *)self;
    arena_reset(shuffle->scratch);
    const uint32_t *buckets = vector_flatten(shuffle->scratch, batch->columns[batch->column_count - 1])->values;
    RowGroups groups;
    row_groups_find(buckets, batch->rows, shuffle->counts, &groups);
    for (size_t group = 0; group < groups.count; group++) {
        uint32_t bucket = groups.numbers[group];
        if (!shuffle->is_touched[bucket]) {
            shuffle->is_touched[bucket] = true;
            shuffle->touched[shuffle->touched_count++] = bucket;
        }
        if (!bucket_write(&shuffle->writers[bucket], batch, row_groups_at(&groups, group), err)) {
            return false;
        }
    }
    return true;
}

static bool shuffle_end_blocks(Sink *sink, Error *err) {
    ShuffleSink *shuffle = (ShuffleSink *)sink;
    while (shuffle->touched_count > 0) {
        uint32_t bucket = shuffle->touched[--shuffle->touched_count];
        shuffle->is_touched[bucket] = false;
        if (!bucket_end_block(&shuffle->writers[bucket], err)) {
            return false;
        }
    }
    return true;
}

/* No block spans two partitions, so a reader sees the same order whichever tasks wrote them. */
static bool shuffle_start_partition(Sink *sink, UNUSED uint32_t partition, Error *err) {
    return shuffle_end_blocks(sink, err);
}

static Sink *shuffle_open(Task *task, const Stage *stage, UNUSED Error *err) {
    Arena *arena = task->arena;
    ShuffleSink *shuffle = ARENA_NEW(arena, ShuffleSink);
    *shuffle = (ShuffleSink){.sink = {{shuffle_consume}},
                             .scratch = arena_child(arena),
                             .writers = ARENA_ARRAY(arena, BucketWriter, stage->bucket_count),
                             .counts = ARENA_ARRAY(arena, uint32_t, stage->bucket_count),
                             .touched = ARENA_ARRAY(arena, uint32_t, stage->bucket_count),
                             .is_touched = ARENA_ARRAY(arena, bool, stage->bucket_count)};
    for (uint32_t bucket = 0; bucket < stage->bucket_count; bucket++) {
        shuffle->writers[bucket] =
            (BucketWriter){.task = task,
                           .schema = stage->parameters,
                           .bucket = bucket,
                           .full_size = block_full_size(arena_budget(arena), stage->bucket_count)};
    }
    return &shuffle->sink;
}

static bool encode_schema(const void *schema, Buffer *out, UNUSED Error *err) {
    type_encode(schema, out);
    return true;
}

static const void *decode_schema(ByteReader *in, Arena *arena, UNUSED Error *err) { return type_decode(in, arena); }

const SinkKind shuffle_sink = {.name = "shuffle",
                               .codec = &(const ParameterCodec){encode_schema, decode_schema},
                               .open = shuffle_open,
                               .start_partition = shuffle_start_partition,
                               .finish = shuffle_end_blocks};

Stage *lower_shuffle(const Lowering *lowering, const Rdd *input, uint32_t bucket_count) {
    FieldList kept = {input->schema->fields.items, input->schema->fields.count - 1};
    return stage_new(lowering->arena, input, &shuffle_sink, type_struct(lowering->arena, kept), bucket_count);
}

static bool shuffled_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return task_push_blocks(self->task, operator_bucket(self, 0, partition), out, err);
}

const RddKind shuffled_rdd = {.name = "shuffled", .compute = shuffled_compute};

enum { ROWS_PER_PARTITION = 1 << 20 };

/* Where the user names no number, Spark joins small partitions, so that a small table is written as one file. */
static uint64_t choose_partition_count(const Lowering *lowering, const Plan *plan) {
    if (plan->row_count > 0) {
        return (uint64_t)plan->row_count;
    }
    double wanted = 1 + plan_child(plan, 0)->estimated_rows / ROWS_PER_PARTITION;
    return (uint64_t)MIN(wanted, MAX(lowering->execution->shuffle_partitions, 1));
}

/* Spark's placement: pmod(hash(keys), count). Without keys, each partition deals its rows in turn. With `all`, the one
 * key is an INT that takes the hash's place. */
static const Expr *bucket_expression(Arena *arena, const Plan *plan, uint32_t count, Error *err) {
    Semantics wrapping = {.zone = zone_utc()};
    ExprList keys = plan->keys;
    const Expr *number = plan->all ? keys.items[0]
                                   : expr_call(arena, keys.count ? STR("hash") : STR("monotonically_increasing_id"),
                                               keys, wrapping, err);
    if (number && keys.count == 0) {
        const Expr *start = expr_call(arena, STR("spark_partition_id"), keys, wrapping, err);
        number = expr_cast(arena, number, type_of(TYPE_INT), CAST_LEGACY, wrapping);
        number = start ? expr_call(arena, STR("+"), EXPR_LIST(arena, number, start), wrapping, err) : NULL;
    }
    const Expr *divisor = expr_literal(arena, value_integer(arena, type_of(TYPE_INT), count));
    return number ? expr_call(arena, STR("pmod"), EXPR_LIST(arena, number, divisor), wrapping, err) : NULL;
}

const Rdd *lower_repartition(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err) {
    Arena *arena = lowering->arena;
    uint64_t count = choose_partition_count(lowering, plan);
    if (plan->within_partitions) {
        Dependency runs = dependency_one_to_one(input);
        runs.rule = NARROW_SHARE;
        runs.operand = (uint32_t)MIN(count, input->partition_count);
        return lower_rdd(lowering, &coalesce_rdd, plan, runs.operand, dependency_list(arena, runs));
    }
    if (count > MAX_SHUFFLE_PARTITIONS) {
        error_limit(err, "The number of partitions of a shuffle", MAX_SHUFFLE_PARTITIONS);
        return NULL;
    }
    const Expr *bucket = bucket_expression(arena, plan, (uint32_t)count, err);
    if (!bucket) {
        return NULL;
    }
    const Plan *source = plan_child(plan, 0);
    ExprList added;
    const Rdd *numbered = lower_with_columns(lowering, &source, input, EXPR_LIST(arena, bucket), &added);
    Stage *stage = lower_shuffle(lowering, numbered, (uint32_t)count);
    return lower_rdd(lowering, &shuffled_rdd, plan, (uint32_t)count, dependency_list(arena, dependency_wide(stage)));
}
