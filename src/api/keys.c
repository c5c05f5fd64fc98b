/* Shuffling by the hash or by the range of a key, and sorting. */
#include "api/keys.h"

#include "exec/lower.h"
#include "exec/sort/range_bounds.h"
#include "rdd/block/stage_output.h"
#include "vector/compare.h"
#include "vector/concatenate.h"

enum { SAMPLES_PER_PARTITION = 100 };

Keys keys_of(Arena *arena, const Type *schema, size_t count, bool descending) {
    Keys keys = {.count = count};
    for (size_t at = 0; at < schema->fields.count; at++) {
        const Expr *column = expr_new_column(arena, schema->fields.items[at].name, type_child(schema, at), true);
        list_push(arena, &keys.columns, column);
        if (at < count) {
            Expr key = {.kind = EXPR_SORT_KEY,
                        .type = column->type,
                        .children = EXPR_LIST(arena, column),
                        .sort_key.descending = descending,
                        .sort_key.nulls_first = !descending};
            list_push(arena, &keys.order, expr_make(arena, key));
        }
    }
    return keys;
}

bool rdd_builder_check_keys(RddBuilder *building, size_t keys, uint32_t partitions) {
    const Type *schema = building->rdd.schema;
    rdd_builder_require(building, partitions > 0 && partitions <= MAX_SHUFFLE_PARTITIONS,
                        "a shuffle has from 1 to 2^20 partitions");
    rdd_builder_require(building, keys > 0 && keys <= schema->fields.count, "a key is from one to all of the columns");
    for (size_t at = 0; building->ok && at < keys; at++) {
        rdd_builder_require(building, !type_contains(type_child(schema, at), TYPE_MAP), "a key cannot hold a map");
    }
    building->rdd.partition_count = partitions;
    return building->ok;
}

bool keys_equal(size_t count, const Vector *const *a, size_t a_row, const Vector *const *b, size_t b_row) {
    for (size_t at = 0; at < count; at++) {
        if (!vector_rows_equal(a[at], a_row, b[at], b_row)) {
            return false;
        }
    }
    return true;
}

bool keys_push_sorted(Operator *self, uint32_t partition, const Keys *keys, Consumer *out, Error *err) {
    if (keys->count == 0) {
        return operator_compute_parent(self, 0, partition, out, err);
    }
    Arena *arena = arena_child(self->arena);
    SortedRows sorted;
    bool ok = external_sort(self, partition, keys->order, keys->columns, arena, &sorted, err) &&
              sorted_rows_push(self->task, &sorted, keys->columns.count, out, err);
    arena_free(arena);
    return ok;
}

/* ---- The step before a shuffle, which adds each row's bucket. ---- */

typedef struct Dealing {
    Keys keys;
    uint32_t buckets;
    const RangeBounds *bounds; /* NULL: by hash */
} Dealing;

typedef struct KeyPartitioner {
    Consumer consumer;
    const Dealing *dealing;
    Consumer *out;
    Arena *scratch;
} KeyPartitioner;

static bool partitioner_consume(Consumer *self, const Batch *batch, Error *err) {
    KeyPartitioner *partitioner = (KeyPartitioner *)self;
    const Dealing *dealing = partitioner->dealing;
    arena_reset(partitioner->scratch);
    const Vector *column = vector_new(partitioner->scratch, type_of(TYPE_INT), batch->rows);
    uint32_t *buckets = column->values;
    if (dealing->bounds) {
        range_bounds_find(dealing->bounds,
                          order_keys(partitioner->scratch, dealing->keys.order, dealing->keys.columns, batch),
                          batch->rows, buckets);
    } else {
        uint64_t *hashes = arena_allocate(partitioner->scratch, batch->rows * sizeof(uint64_t));
        vectors_hash(batch->columns, dealing->keys.count, batch->rows, hashes);
        for (uint32_t row = 0; row < batch->rows; row++) {
            buckets[row] = (uint32_t)((hashes[row] >> 32) * dealing->buckets >> 32);
        }
    }
    Batch numbered = api_batch_beside(partitioner->scratch, batch,
                                      &(Batch){.rows = batch->rows, .column_count = 1, .columns = &column});
    return partitioner->out->consume(partitioner->out, &numbered, err);
}

static bool deal_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    KeyPartitioner partitioner = {.consumer = {.consume = partitioner_consume},
                                  .dealing = self->rdd->parameters,
                                  .out = out,
                                  .scratch = arena_child(self->arena)};
    bool ok = operator_compute_parent(self, 0, partition, &partitioner.consumer, err);
    arena_free(partitioner.scratch);
    return ok;
}

/* The bounds live in the draft's arena, which outlives every action that reaches this step. */
static bool add_shuffle(RddBuilder *building, const fst_rdd *parent, Dealing dealing) {
    static const RddKind kind = {.name = "bucket", .compute = deal_compute};
    Arena *arena = building->ok ? arena_create(arena_budget(building->arena), &building->err) : NULL;
    if (!arena) {
        return building->ok = false;
    }
    FieldList fields = api_fields_from(arena, (FieldList){0}, lineage_schema(parent->lineage), 0);
    list_push(arena, &fields, (Field){.name = STR("bucket"), .type = type_of(TYPE_INT)});
    Rdd rdd = {.kind = &kind,
               .parameters = arena_copy(arena, &dealing, sizeof(dealing)),
               .schema = type_struct(arena, fields),
               .partition_count = fst_rdd_partition_count(parent)};
    list_push(arena, &rdd.dependencies, dependency_one_to_one(lineage_rdd(parent->lineage)));
    Lineage *numbered = lineage_new(arena, rdd_make(arena, rdd));
    list_push(building->arena, &building->rdd.dependencies,
              dependency_shuffling(building->arena, lineage_rdd(numbered), building->rdd.partition_count));
    list_push(building->arena, &building->steps, numbered);
    return true;
}

bool rdd_builder_shuffle(RddBuilder *building, const fst_rdd *parent, size_t keys) {
    return add_shuffle(building, parent, (Dealing){.keys = {.count = keys}, .buckets = building->rdd.partition_count});
}

fst_rdd *fst_rdd_partition_by(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_error **error) {
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) && rdd_builder_check_keys(&building, keys, partitions) &&
        rdd_builder_shuffle(&building, rdd, keys)) {
        building.rdd.kind = &shuffled_rdd;
    }
    return rdd_builder_finish(&building, error);
}

/* ---- Sorting. ---- */

typedef struct Sampler {
    Consumer consumer;
    uint64_t stride;
    uint64_t skipped;
    Operator *self;
    Consumer *out;
    Arena *scratch;
} Sampler;

static bool sampler_consume(Consumer *self, const Batch *batch, Error *err) {
    Sampler *sampler = (Sampler *)self;
    arena_reset(sampler->scratch);
    uint32_t *chosen = arena_allocate(sampler->scratch, (BATCH_ROWS + 1) * sizeof(uint32_t));
    Batch keys = {
        .rows = batch->rows, .column_count = sampler->self->rdd->schema->fields.count, .columns = batch->columns};
    Batch sample = batch_select(sampler->scratch, &keys,
                                range_bounds_sample(batch->rows, sampler->stride, &sampler->skipped, chosen));
    return task_push(sampler->self->task, sampler->scratch, &sample, sampler->out, err);
}

static bool sample_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Sampler sampler = {.consumer = {.consume = sampler_consume},
                       .stride = *(const uint64_t *)self->rdd->parameters,
                       .skipped = 0,
                       .self = self,
                       .out = out,
                       .scratch = arena_child(self->arena)};
    bool ok = operator_compute_parent(self, 0, partition, &sampler.consumer, err);
    arena_free(sampler.scratch);
    return ok;
}

static fst_rdd *sample_keys(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_error **error) {
    static const RddKind kind = {.name = "sample", .compute = sample_compute};
    RddBuilder building;
    uint64_t count;
    if (!fst_rdd_count(rdd, &count, error)) {
        return NULL;
    }
    if (rdd_builder_over(&building, rdd, &kind)) {
        uint64_t stride = 1 + count / ((uint64_t)partitions * SAMPLES_PER_PARTITION);
        building.rdd.schema =
            type_struct(building.arena, (FieldList){.items = building.rdd.schema->fields.items, .count = keys});
        rdd_builder_parameters(&building, stride);
    }
    return rdd_builder_finish(&building, error);
}

static const RangeBounds *choose_bounds(RddBuilder *building, const fst_rdd *sample, const Keys *keys) {
    Arena *scratch = arena_child(building->arena);
    const Type *schema = type_copy(building->arena, lineage_schema(sample->lineage));
    const Stage *stage = api_rdd_collect(sample, scratch, (PartitionNumbers){0}, &building->err);
    RangeBounds *bounds = ARENA_NEW(building->arena, RangeBounds);
    Arena *reader = arena_child(building->arena);
    BatchList batches;
    Batch whole;
    building->ok = stage && blocks_read(stage->output->blocks, reader, &batches, &building->err) &&
                   batches_concatenate(reader, schema, batches.items, batches.count, &whole, &building->err);
    for (size_t at = 0; building->ok && at < whole.column_count; at++) {
        whole.columns[at] = vector_copy(building->arena, whole.columns[at]);
    }
    building->ok = building->ok &&
                   range_bounds_choose(building->arena, order_keys(building->arena, keys->order, keys->columns, &whole),
                                       keys->count, whole.rows, building->rdd.partition_count, bounds, &building->err);
    arena_free(reader);
    arena_free(scratch);
    return bounds;
}

static bool sort_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return keys_push_sorted(self, partition, self->rdd->parameters, out, err);
}

fst_rdd *fst_rdd_sort_by_key(fst_rdd *rdd, size_t keys, bool descending, uint32_t partitions, fst_error **error) {
    static const RddKind kind = {.name = "sort", .compute = sort_compute};
    RddBuilder building;
    if (!rdd_builder_from(&building, rdd) || !rdd_builder_check_keys(&building, keys, partitions)) {
        return rdd_builder_finish(&building, error);
    }
    Dealing dealing = {.keys = keys_of(building.arena, building.rdd.schema, keys, descending), .buckets = partitions};
    building.rdd.kind = &kind;
    rdd_builder_parameters(&building, dealing.keys);
    if (partitions > 1) {
        fst_rdd *sample = sample_keys(rdd, keys, partitions, error);
        dealing.bounds = rdd_builder_require(&building, sample, "the RDD cannot be sampled")
                             ? choose_bounds(&building, sample, &dealing.keys)
                             : NULL;
        fst_rdd_free(sample);
    }
    add_shuffle(&building, rdd, dealing);
    return rdd_builder_finish(&building, error);
}
