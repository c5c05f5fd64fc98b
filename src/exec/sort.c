/* ORDER BY and SORT BY. A large input is held, sampled and shuffled into ranges, and each range is sorted alone:
 *
 *     input => [sample] -held, broadcast- range number => [shuffle] -wide- sort */
#include "exec/sort.h"

#include "exec/external_sort.h"
#include "exec/row_order.h"
#include "rdd/hold.h"

#include <stdlib.h>

enum { ROWS_PER_RANGE = 1 << 18, MAX_RANGES = 256, SAMPLES_PER_RANGE = 64 };

static bool sort_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    const Plan *plan = self->rdd->parameters;
    SortedRows sorted;
    bool ok = external_sort(self, partition, plan->keys, plan_child(plan, 0)->output, arena, &sorted, err) &&
              sorted_rows_push(self->task, &sorted, plan->output.count, out, err);
    arena_free(arena);
    return ok;
}

const RddKind sort_rdd = {.name = "sort", .codec = &plan_parameters, .compute = sort_compute};

/* Range r holds the rows whose rank is at least bounds[r - 1] and below bounds[r]. */
typedef struct RangeBounds {
    uint64_t bounds[MAX_RANGES];
    uint32_t count;
} RangeBounds;

static int compare_ranks(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* The sink's parameters are the sort, with its number of ranges as `row_count`. */
static const void *sample_share(const ShareRequest *request, Error *err) {
    const Plan *plan = request->stage->parameters;
    RangeBounds *ranges = ARENA_NEW(request->arena, RangeBounds);
    uint64_t rows = blocks_rows(request->blocks);
    uint64_t range_count = MIN((uint64_t)plan->row_count, rows / BATCH_ROWS + 1);
    uint64_t stride = rows / (range_count * SAMPLES_PER_RANGE) + 1, next = 0;
    Arena *scratch = arena_child(request->arena);
    uint64_t *samples = ARENA_ARRAY(scratch, uint64_t, rows / stride + 1);
    size_t sample_count = 0;
    BatchList batches;
    if (!blocks_read(request->blocks, scratch, &batches, err)) {
        return NULL;
    }
    for (size_t at = 0; at < batches.count; next -= batches.items[at++].rows) {
        const OrderKey *key = order_keys(scratch, plan->keys, plan_child(plan, 0)->output, &batches.items[at]);
        for (; next < batches.items[at].rows; next += stride) {
            row_order_ranks(key, (Selection){&(uint32_t){(uint32_t)next}, 1}, &samples[sample_count++]);
        }
    }
    qsort(samples, sample_count, sizeof(*samples), compare_ranks);
    for (size_t range = 1; range < range_count; range++) {
        ranges->bounds[ranges->count++] = samples[range * sample_count / range_count];
    }
    arena_free(scratch);
    return ranges;
}

const SinkKind sample_sink = {.name = "hold and sample",
                              .codec = &plan_parameters,
                              .open = hold_open,
                              .start_partition = hold_start_partition,
                              .finish = hold_finish,
                              .share = sample_share};

typedef struct RangeFinder {
    Consumer consumer;
    Consumer *out;
    const Plan *plan;
    const RangeBounds *ranges;
    Arena *scratch;
} RangeFinder;

static ALWAYS_INLINE uint32_t find_range(const RangeBounds *ranges, uint64_t rank) {
    uint32_t first = 0;
    for (uint32_t count = ranges->count + 1; count > 1; count -= count / 2) {
        first += ranges->bounds[first + count / 2 - 1] <= rank ? count / 2 : 0;
    }
    return first;
}

static bool range_finder_consume(Consumer *self, const Batch *batch, Error *err) {
    RangeFinder *finder = (RangeFinder *)self;
    Arena *scratch = finder->scratch;
    arena_reset(scratch);
    uint64_t ranks[BATCH_ROWS];
    row_order_ranks(order_keys(scratch, finder->plan->keys, plan_child(finder->plan, 0)->output, batch),
                    (Selection){.count = batch->rows}, ranks);
    Vector *numbers = vector_new(scratch, type_of(TYPE_INT), batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        ((uint32_t *)numbers->values)[row] = find_range(finder->ranges, ranks[row]);
    }
    Batch numbered = batch_new(scratch, batch->column_count + 1, batch->rows);
    memcpy(numbered.columns, batch->columns, batch->column_count * sizeof(*batch->columns));
    numbered.columns[batch->column_count] = numbers;
    return finder->out->consume(finder->out, &numbered, err);
}

static bool sort_range_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    RangeFinder finder = {
        {range_finder_consume}, out, self->rdd->parameters, operator_broadcast(self, 1), arena_child(self->arena)};
    bool ok = operator_compute_parent(self, 0, partition, &finder.consumer, err);
    arena_free(finder.scratch);
    return ok;
}

const RddKind sort_range_rdd = {.name = "range number", .codec = &plan_parameters, .compute = sort_range_compute};

static Stage *shuffle_into_ranges(const Lowering *lowering, Plan sort, const Rdd *input, uint32_t range_count) {
    Arena *arena = lowering->arena;
    sort.row_count = range_count;
    const Plan *parameters = lower_parameters(lowering, &sort);
    Dependency held = dependency_one_to_one(input);
    held.stage = stage_new(arena, input, &sample_sink, parameters, input->partition_count);
    DependencyList dependencies = dependency_list(arena, held);
    list_push(arena, &dependencies, dependency_broadcast(held.stage));
    FieldList fields = input->schema->fields;
    list_push(arena, &fields, (Field){STR("range"), type_of(TYPE_INT)});
    Rdd numbered = {.kind = &sort_range_rdd,
                    .parameters = parameters,
                    .schema = type_struct(arena, fields),
                    .partition_count = input->partition_count,
                    .dependencies = dependencies};
    return lower_shuffle(lowering, rdd_make(arena, numbered), range_count);
}

Plan sort_over_columns(const Lowering *lowering, const Plan *plan, const Rdd **input) {
    Arena *arena = lowering->arena;
    ExprList values = {0}, columns;
    for (size_t at = 0; at < plan->keys.count; at++) {
        list_push(arena, &values, plan->keys.items[at]->children.items[0]);
    }
    const Plan *source = plan_child(plan, 0);
    *input = lower_with_columns(lowering, &source, *input, values, &columns);
    Plan sort = *plan;
    sort.children = PLAN_LIST(arena, source);
    sort.keys = (ExprList){0};
    for (size_t at = 0; at < plan->keys.count; at++) {
        Expr key = *plan->keys.items[at];
        key.children = EXPR_LIST(arena, columns.items[at]);
        list_push(arena, &sort.keys, expr_make(arena, key));
    }
    return sort;
}

const Rdd *lower_sort(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    double ranges = plan_child(plan, 0)->estimated_rows / ROWS_PER_RANGE;
    Plan sort = sort_over_columns(lowering, plan, &input);
    if (plan->within_partitions || (input->partition_count <= 1 && ranges < 1)) {
        return lower_map(lowering, &sort_rdd, &sort, input);
    }
    uint32_t count =
        ranges < 1 || plan->keys.count == 0 ? 1 : (uint32_t)MIN(ranges + 2.0 * lowering->parallelism, MAX_RANGES);
    Stage *stage = count == 1 ? stage_new(lowering->arena, input, &hold_sink, NULL, 1)
                              : shuffle_into_ranges(lowering, sort, input, count);
    return lower_rdd(lowering, &sort_rdd, &sort, count, dependency_list(lowering->arena, dependency_wide(stage)));
}
