/* The sink that keeps rows unchanged, and the dependencies that rest on it. */
#include "rdd/materialize.h"

#include "rdd/block/block_store.h"

bool bucket_end_block(BucketWriter *writer, Error *err) {
    Block *block = writer->block;
    writer->block = NULL;
    return !block || block_seal(block, err);
}

bool bucket_write(BucketWriter *writer, const Batch *batch, Selection selection, Error *err) {
    ASSERT(selection.count <= batch->rows || selection.rows);
    if (selection.count == 0) {
        return true;
    }
    if (!writer->block) {
        writer->block = task_block(writer->task, writer->schema, writer->bucket, err);
    }
    if (!writer->block || !block_append(writer->block, batch, selection, err)) {
        return false;
    }
    if (!writer->full_size) {
        writer->full_size = block_full_size(arena_budget(writer->task->arena), 1);
    }
    return block_size(writer->block) < writer->full_size || bucket_end_block(writer, err);
}

static bool materialize_consume(Consumer *self, const Batch *batch, Error *err) {
    ASSERT(batch->rows > 0 && batch->rows <= BATCH_ROWS);
    return bucket_write(&((MaterializeSink *)self)->writer, batch, (Selection){.count = batch->rows}, err);
}

MaterializeSink materialize_sink_make(Task *task, const Stage *stage) {
    return (MaterializeSink){.sink = {.consumer = {.consume = materialize_consume}},
                             .writer = {.task = task, .schema = stage->rdd->schema},
                             .one_bucket = stage->bucket_count == 1};
}

Sink *materialize_open(Task *task, const Stage *stage, UNUSED Error *err) {
    MaterializeSink *rows = ARENA_NEW(task->arena, MaterializeSink);
    *rows = materialize_sink_make(task, stage);
    return &rows->sink;
}

bool materialize_start_partition(Sink *sink, uint32_t partition, Error *err) {
    MaterializeSink *rows = (MaterializeSink *)sink;
    rows->writer.bucket = rows->one_bucket ? 0 : partition;
    return bucket_end_block(&rows->writer, err);
}

bool materialize_finish(Sink *sink, Error *err) { return bucket_end_block(&((MaterializeSink *)sink)->writer, err); }

uint32_t materialize_own_buckets(const Stage *stage) { return stage->bucket_count; }

const SinkKind materialize_sink = {.name = "hold",
                                   .open = materialize_open,
                                   .start_partition = materialize_start_partition,
                                   .finish = materialize_finish,
                                   .own_buckets = materialize_own_buckets,
                                   .keeps_rows = true};

static bool pass_on(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return operator_compute_parent(self, 0, partition, out, err);
}

const RddKind materialized_rdd = {.name = "kept rows", .compute = pass_on};
const RddKind shape_rdd = {.name = "kept"};

Dependency dependency_materialized(Arena *arena, const Rdd *parent) {
    Dependency dependency = dependency_one_to_one(parent);
    dependency.stage = stage_new(arena, parent, &materialize_sink, NULL, parent->partition_count);
    return dependency;
}

static bool cartesian_partition_count(uint32_t left, uint32_t right, uint32_t *count, Error *err) {
    uint64_t product = (uint64_t)left * right;
    *count = (uint32_t)product;
    return product <= INT32_MAX ||
           error_set(err, ERR_TOO_MANY_PARTITIONS, param_int("numberOfElements", (int64_t)product),
                     param_int("maxRoundedArrayLength", INT32_MAX));
}

bool dependency_cartesian(Arena *arena, const Rdd *left, const Rdd *right, DependencyList *dependencies,
                          uint32_t *partition_count, Error *err) {
    Dependency first = right->partition_count > 1 ? dependency_materialized(arena, left) : dependency_one_to_one(left);
    Dependency second = dependency_materialized(arena, right);
    first.rule = NARROW_QUOTIENT;
    second.rule = NARROW_REMAINDER;
    first.operand = second.operand = right->partition_count;
    *dependencies = dependency_list(arena, first);
    list_push(arena, dependencies, second);
    return cartesian_partition_count(left->partition_count, right->partition_count, partition_count, err);
}
