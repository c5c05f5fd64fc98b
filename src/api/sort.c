/* Sorting by a key. SQL samples its rows as it first computes them, at a rate that it takes from an estimate. An RDD
 * has none, so as in Spark it is counted and sampled beforehand. From the ranges on, the two are the same:
 *
 *     parent -narrow- range number => [shuffle] -wide- sort */
#include "exec/sort/sort.h"

#include "api/keys.h"
#include "rdd/block/stage_output.h"
#include "vector/concatenate.h"

enum { SAMPLES_PER_PARTITION = 100 };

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

/* They outlive the sample, in the builder's arena. */
static const RangeBounds *ranges_of_sample(RddBuilder *building, const Plan *order, const fst_rdd *sample) {
    Arena *scratch = arena_child(building->arena);
    const Type *schema = type_copy(building->arena, lineage_schema(sample->lineage));
    const Stage *stage = api_rdd_collect(sample, scratch, (PartitionNumbers){0}, &building->err);
    Arena *reader = arena_child(building->arena);
    BatchList batches;
    Batch keys;
    bool ok = stage && blocks_read(stage->output->blocks, reader, &batches, &building->err) &&
              batches_concatenate(reader, schema, batches.items, batches.count, &keys, &building->err);
    for (size_t at = 0; ok && at < keys.column_count; at++) {
        keys.columns[at] = vector_copy(building->arena, keys.columns[at]);
    }
    const RangeBounds *ranges = ok ? sort_choose_ranges(building->arena, order, &keys, &building->err) : NULL;
    arena_free(reader);
    arena_free(scratch);
    return ranges;
}

typedef struct RangeNumbering {
    const Plan *order;
    const RangeBounds *ranges;
} RangeNumbering;

static bool range_number_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const RangeNumbering *numbering = self->rdd->parameters;
    return sort_number_ranges(self, partition, numbering->order, numbering->ranges, out, err);
}

/* NULL if the builder has failed. */
static Stage *shuffle_into_ranges(RddBuilder *building, fst_rdd *parent, Plan order, fst_error **error) {
    static const RddKind kind = {.name = "range number", .compute = range_number_compute};
    Arena *arena = building->arena;
    uint32_t partitions = building->rdd.partition_count;
    order.sort.range_count = partitions;
    RangeNumbering numbering = {.order = plan_make(arena, order)};
    fst_rdd *sample = sample_keys(parent, order.sort.keys.count, partitions, error);
    if (!rdd_builder_require(building, sample, "the RDD cannot be sampled")) {
        return NULL;
    }
    numbering.ranges = ranges_of_sample(building, numbering.order, sample);
    fst_rdd_free(sample);
    building->ok = numbering.ranges;
    if (!building->ok) {
        return NULL;
    }
    FieldList fields = building->rdd.schema->fields;
    list_push(arena, &fields, (Field){.name = STR("range"), .type = type_of(TYPE_INT)});
    Rdd numbered = {.kind = &kind,
                    .parameters = arena_copy(arena, &numbering, sizeof(numbering)),
                    .schema = type_struct(arena, fields),
                    .partition_count = fst_rdd_partition_count(parent),
                    .dependencies = dependency_list(arena, dependency_one_to_one(lineage_rdd(parent->lineage)))};
    Lowering lowering = rdd_builder_lowering(building);
    return lower_shuffle(&lowering, rdd_make(arena, numbered), partitions);
}

fst_rdd *fst_rdd_sort_by_key(fst_rdd *rdd, size_t keys, bool descending, uint32_t partitions, fst_error **error) {
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) && rdd_builder_check_keys(&building, keys, partitions)) {
        KeyedRows rows = keyed_rows(&building, lineage_rdd(rdd->lineage), building.rdd.schema, keys);
        const Plan *order = keyed_rows_order(&building, rows, descending);
        Stage *ranges = partitions == 1 ? stage_new(building.arena, rows.rdd, &materialize_sink, NULL, 1)
                                        : shuffle_into_ranges(&building, rdd, *order, error);
        if (ranges) {
            Rdd sorted = *api_sorted(&building, order, dependency_wide(ranges));
            sorted.schema = building.rdd.schema;
            building.rdd = sorted;
        }
    }
    return rdd_builder_finish(&building, error);
}
