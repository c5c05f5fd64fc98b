/* ORDER BY and SORT BY. A large input is materialized, sampled and shuffled into ranges, and each range is sorted
 * alone:
 *
 *     input => [sample] -narrow, broadcast- range number => [shuffle] -wide- sort */
#include "exec/sort/sort.h"

#include "exec/lineages.h"
#include "exec/reduction.h"
#include "exec/sort/external_sort.h"
#include "exec/sort/range_bounds.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "vector/concatenate.h"

enum { ROWS_PER_RANGE = 1 << 18, MAX_RANGES = 256, SAMPLES_PER_RANGE = 128 };
/* The estimate that sets the stride of the sample may be far off. */
enum { LEAST_STRIDE = 256, MOST_STRIDE = 16384, DENSELY_SAMPLED_ROWS = 16384 };

static bool sort_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    const Plan *plan = self->rdd->parameters;
    SortedRows sorted;
    bool ok = external_sort(self, partition, plan->sort.keys, plan_child(plan, 0)->output, arena, &sorted, err) &&
              sorted_rows_push(self->task, &sorted, plan->output.count, out, err);
    arena_free(arena);
    return ok;
}

const RddKind sort_rdd = {.name = "sort", .codec = &plan_parameters, .compute = sort_compute};

/* It materializes the rows, and puts a sample of them in its last bucket. Its parameters are the sort, with its
 * `range_count` set. */
typedef struct SampleSink {
    MaterializeSink rows;
    BucketWriter sample;
    const Vector **blanks; /* a NULL for each column that is no key, which the sample has in its place */
    Arena *scratch;
    uint64_t stride, least_stride, skipped;
} SampleSink;

static bool sample_consume(Consumer *self, const Batch *batch, Error *err) {
    SampleSink *sink = (SampleSink *)self;
    uint32_t rows[BATCH_ROWS + 1];
    uint64_t stride = sink->skipped < DENSELY_SAMPLED_ROWS ? sink->stride : MAX(sink->stride, sink->least_stride);
    Selection chosen = range_bounds_sample(batch->rows, stride, &sink->skipped, rows);
    arena_reset(sink->scratch);
    Batch keys = batch_new(sink->scratch, batch->column_count, batch->rows);
    for (size_t at = 0; chosen.count && at < keys.column_count; at++) {
        const Vector *blank = sink->blanks[at];
        keys.columns[at] = blank ? vector_repeat(sink->scratch, blank, 0, batch->rows) : batch->columns[at];
    }
    return bucket_write(&sink->sample, &keys, chosen, err) &&
           bucket_write(&sink->rows.writer, batch, (Selection){.count = batch->rows}, err);
}

static bool sample_start_partition(Sink *sink, uint32_t partition, Error *err) {
    ((SampleSink *)sink)->skipped = 0;
    return materialize_start_partition(sink, partition, err);
}

static const Vector **blanks_for(Arena *arena, const Plan *sort) {
    ExprList columns = plan_child(sort, 0)->output;
    const Vector **blanks = ARENA_ARRAY(arena, const Vector *, columns.count);
    for (size_t at = 0; at < columns.count; at++) {
        blanks[at] = value_null(arena, columns.items[at]->type);
    }
    for (size_t at = 0; at < sort->sort.keys.count; at++) {
        const Expr *key = sort->sort.keys.items[at];
        blanks[expr_find_column(columns, (key->kind == EXPR_COLUMN ? key : expr_child(key, 0))->id)] = NULL;
    }
    return blanks;
}

static Sink *sample_open(Task *task, const Stage *stage, UNUSED Error *err) {
    const Plan *plan = stage->parameters;
    double stride = plan_child(plan, 0)->estimated_rows / (double)(plan->sort.range_count * SAMPLES_PER_RANGE);
    SampleSink *sink = ARENA_NEW(task->arena, SampleSink);
    *sink = (SampleSink){.rows = materialize_sink_make(task, stage),
                         .sample = {.task = task, .schema = stage->rdd->schema, .bucket = stage->bucket_count - 1},
                         .blanks = blanks_for(task->arena, plan),
                         .scratch = arena_child(task->arena),
                         .stride = (uint64_t)MIN(MAX(stride, 1), MOST_STRIDE),
                         .least_stride = plan->sort.range_count > MAX_RANGES ? 1 : LEAST_STRIDE};
    sink->rows.sink.consumer.consume = sample_consume;
    return &sink->rows.sink;
}

const RangeBounds *sort_choose_ranges(Arena *arena, const Plan *sort, const Batch *sample, Error *err) {
    return range_bounds_choose(arena, order_keys(arena, sort->sort.keys, plan_child(sort, 0)->output, sample),
                               sort->sort.keys.count, sample->rows, (uint32_t)sort->sort.range_count, err);
}

static const void *sample_share(const ShareRequest *request, Error *err) {
    Arena *arena = request->arena;
    const Stage *stage = request->stage;
    Batch sample;
    BatchList batches;
    bool ok = blocks_read(stage_bucket(stage, stage->bucket_count - 1), arena, &batches, err) &&
              batches_concatenate(arena, stage->rdd->schema, batches.items, batches.count, &sample, err);
    return ok ? sort_choose_ranges(arena, stage->parameters, &sample, err) : NULL;
}

static uint32_t sample_own_buckets(const Stage *stage) { return stage->bucket_count - 1; }

const SinkKind sample_sink = {.name = "hold and sample",
                              .codec = &plan_parameters,
                              .open = sample_open,
                              .start_partition = sample_start_partition,
                              .finish = materialize_finish,
                              .share = sample_share,
                              .own_buckets = sample_own_buckets};

typedef struct RangeFinder {
    Consumer consumer;
    Consumer *out;
    const Plan *plan;
    const RangeBounds *ranges;
    TieShare share;
    Arena *scratch;
} RangeFinder;

static bool range_finder_consume(Consumer *self, const Batch *batch, Error *err) {
    RangeFinder *finder = (RangeFinder *)self;
    Arena *scratch = finder->scratch;
    arena_reset(scratch);
    Vector *numbers = vector_new(scratch, type_of(TYPE_INT), batch->rows);
    const OrderKey *keys = order_keys(scratch, finder->plan->sort.keys, plan_child(finder->plan, 0)->output, batch);
    if (!range_bounds_find(finder->ranges, scratch, keys, batch->rows, finder->share, numbers->values, err)) {
        return false;
    }

    Batch numbered = batch_new(scratch, batch->column_count + 1, batch->rows);
    memcpy(numbered.columns, batch->columns, batch->column_count * sizeof(*batch->columns));
    numbered.columns[batch->column_count] = numbers;
    return finder->out->consume(finder->out, &numbered, err);
}

bool sort_number_ranges(Operator *self, uint32_t partition, const Plan *sort, const RangeBounds *ranges, Consumer *out,
                        Error *err) {
    bool splits_ties = self->rdd->kind == &sort_even_range_rdd;
    RangeFinder finder = {.consumer = {.consume = range_finder_consume},
                          .share = {.part = splits_ties ? partition : 0, .whole = self->rdd->partition_count},
                          .out = out,
                          .plan = sort,
                          .ranges = ranges,
                          .scratch = arena_child(self->arena)};
    bool ok = operator_compute_parent(self, 0, partition, &finder.consumer, err);
    arena_free(finder.scratch);
    return ok;
}

static bool sort_range_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return sort_number_ranges(self, partition, self->rdd->parameters, operator_broadcast(self, 1), out, err);
}

const RddKind sort_range_rdd = {.name = "range number", .codec = &plan_parameters, .compute = sort_range_compute};

/* Equal rows that fill several ranges are divided among them by their partitions, which keeps them in their order. */
const RddKind sort_even_range_rdd = {
    .name = "range number, splitting ties", .codec = &plan_parameters, .compute = sort_range_compute};

static Stage *shuffle_into_ranges(const Lowering *lowering, Plan sort, const Rdd *input, uint32_t range_count) {
    Arena *arena = lowering->arena;
    bool splits_ties = lowering->shows_only_order && !sort.sort.range_count;
    sort.sort.range_count = range_count;
    const Plan *parameters = lower_parameters(lowering, &sort);
    Dependency materialized = dependency_one_to_one(input);
    materialized.stage = stage_new(arena, input, &sample_sink, parameters, input->partition_count + 1);
    DependencyList dependencies = dependency_list(arena, materialized);
    list_push(arena, &dependencies, dependency_broadcast(materialized.stage));
    FieldList fields = input->schema->fields;
    list_push(arena, &fields, (Field){.name = STR("range"), .type = type_of(TYPE_INT)});
    Rdd numbered = {.kind = splits_ties ? &sort_even_range_rdd : &sort_range_rdd,
                    .parameters = parameters,
                    .schema = type_struct(arena, fields),
                    .partition_count = input->partition_count,
                    .dependencies = dependencies};
    return lower_shuffle(lowering, rdd_make(arena, numbered), range_count);
}

Plan sort_over_columns(const Lowering *lowering, const Plan *plan, const Rdd **input) {
    Arena *arena = lowering->arena;
    ExprList values = {0}, columns;
    for (size_t at = 0; at < plan->sort.keys.count; at++) {
        list_push(arena, &values, plan->sort.keys.items[at]->children.items[0]);
    }
    const Plan *source = plan_child(plan, 0);
    *input = lower_with_columns(lowering, &source, *input, values, &columns);
    Plan sort = *plan;
    sort.children = PLAN_LIST(arena, source);
    sort.sort.keys = (ExprList){0};
    for (size_t at = 0; at < plan->sort.keys.count; at++) {
        Expr key = *plan->sort.keys.items[at];
        key.children = EXPR_LIST(arena, columns.items[at]);
        list_push(arena, &sort.sort.keys, expr_make(arena, key));
    }
    return sort;
}

/* Under 1 if the rows are too few to divide. */
static double ranges_wanted(const Lowering *lowering, const Plan *source) {
    double rows = source->estimated_rows, room = (double)memory_working_size(arena_budget(lowering->arena));
    return MAX(rows / ROWS_PER_RANGE, MIN(2 * plan_estimated_size(source) / room, rows / BATCH_ROWS));
}

uint32_t sort_range_count(const Lowering *lowering, const Plan *source) {
    double ranges = ranges_wanted(lowering, source);
    return ranges < 1 ? 1 : (uint32_t)MIN(ranges + 2.0 * (double)lowering->parallelism, MAX_RANGES);
}

const Rdd *sort_in_ranges(const Lowering *lowering, const Plan *sort, const Rdd *input, uint32_t count) {
    Stage *stage = count == 1 ? stage_new(lowering->arena, input, &materialize_sink, NULL, 1)
                              : shuffle_into_ranges(lowering, *sort, input, count);
    return lower_rdd(lowering, &sort_rdd, sort, count, dependency_list(lowering->arena, dependency_wide(stage)));
}

const Rdd *lower_sort(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err) {
    uint32_t count = sort_range_count(lowering, plan_child(plan, 0));
    Plan sort = sort_over_columns(lowering, plan, &input);
    if (plan->sort.range_count > MAX_SHUFFLE_PARTITIONS) {
        error_limit(err, "The number of partitions of a shuffle", MAX_SHUFFLE_PARTITIONS);
        return NULL;
    }
    if (plan->sort.within_partitions && plan->sort.top_rows) {
        return lower_reduction(lowering, &partition_top_rdd, &sort, input, plan->sort.must_reduce);
    }
    if (plan->sort.within_partitions || (input->partition_count <= 1 && count == 1 && !plan->sort.range_count)) {
        return lower_map(lowering, &sort_rdd, &sort, input);
    }
    count = plan->sort.range_count ? (uint32_t)plan->sort.range_count : count;
    return sort_in_ranges(lowering, &sort, input, plan->sort.keys.count ? count : 1);
}
