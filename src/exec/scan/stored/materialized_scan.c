/* Reads rows that are already in blocks: a cache, or a plan that is shared. */
#include "exec/scan/leaves.h"
#include "exec/scan/scan_filter.h"
#include "vector/narrowing.h"

enum { CACHE_LINE = 64, PREFETCHED_BYTES = 512 };

typedef struct StoredReader {
    Consumer consumer;
    Consumer *out;
    ScanFilter *scan_filter;
    ExprList columns;
    const Batch *batch; /* whose numbers may be narrower than those columns' */
    Arena *scratch;
    LIST_OF(size_t) used; /* the positions of the columns that are ever fetched */
} StoredReader;

static const Vector *fetch_stored(void *context, size_t column, Selection selection, UNUSED Error *err) {
    StoredReader *reader = context;
    const Vector *stored = reader->batch->columns[column];
    const Type *type = reader->columns.items[column]->type;
    if (!selection.rows) {
        return vector_with_width(reader->scratch, stored, type);
    }
    if (type_same_widths(stored->type, type) || stored->form != VECTOR_FLAT) {
        return vector_select(reader->scratch, vector_with_width(reader->scratch, stored, type), selection);
    }
    return vector_with_width(reader->scratch, vector_gather(reader->scratch, stored, selection), type);
}

/* A column of a batch is too short for the processor to notice that it is read in order. Each step needs what the step
 * before it loaded, one batch earlier. */
static void stored_look_ahead(Consumer *self, const Batch *coming, size_t count) {
    const StoredReader *reader = (const StoredReader *)self;
    for (size_t at = 0; at < reader->used.count; at++) {
        size_t column = reader->used.items[at];
        if (count > 2) {
            __builtin_prefetch(&coming[2].columns[column]);
        }
        if (count > 1) {
            __builtin_prefetch(coming[1].columns[column]);
        }
        const Vector *next = count ? coming[0].columns[column] : NULL;
        if (!next || next->form == VECTOR_CONSTANT) {
            continue;
        }
        const char *start = next->form == VECTOR_FLAT ? next->values : (const void *)next->indexes;
        for (size_t offset = 0; start && offset < MIN(next->count, PREFETCHED_BYTES); offset += CACHE_LINE) {
            __builtin_prefetch(start + offset);
        }
    }
}

static bool stored_consume(Consumer *self, const Batch *batch, Error *err) {
    StoredReader *reader = (StoredReader *)self;
    arena_reset(reader->scratch);
    reader->batch = batch;
    return scan_filter_push(reader->scan_filter, (ColumnFetcher){.fetch = fetch_stored, .context = reader}, batch->rows,
                            reader->out, err);
}

static bool stored_open(Operator *self, Error *err) {
    StoredReader *reader = self->state = ARENA_NEW(self->arena, StoredReader);
    *reader =
        (StoredReader){.consumer = {.consume = stored_consume, .only_borrows = true, .look_ahead = stored_look_ahead},
                       .columns = ((const Plan *)self->rdd->parameters)->columns,
                       .scratch = arena_child(self->arena)};
    reader->scan_filter = scan_filter_open(self, self->rdd->parameters, NULL, err);
    for (size_t column = 0; reader->scan_filter && column < reader->columns.count; column++) {
        if (scan_filter_uses(reader->scan_filter, column)) {
            list_push(self->arena, &reader->used, column);
        }
    }
    return reader->scan_filter;
}

/* NULL for a shared plan or an RDD, and in a process that has only the blocks. */
static const StoredBlock *stored_block(const Rdd *rdd, uint32_t partition) {
    const Plan *leaf = rdd->parameters;
    const StoredRows *rows = plan_handle(leaf) ? plan_handle(leaf)->rows : NULL;
    return rows && rows->count ? rows->items[partition] : NULL;
}

static ColumnStatistics block_statistics(void *block, size_t column) {
    return ((const StoredBlock *)block)->statistics[column];
}

static bool stored_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    StoredReader *reader = self->state;
    const StoredBlock *stored = stored_block(self->rdd, partition);
    StatisticsSource statistics = {.rows = -1};
    if (stored && stored->statistics) {
        statistics = (StatisticsSource){
            .get = block_statistics, .context = (void *)stored, .rows = (int64_t)block_rows(stored->block)};
    }
    if (scan_filter_begin(reader->scan_filter, statistics) == PASSES_NONE) {
        return true;
    }
    reader->out = out;
    return operator_compute_parent(self, 0, partition, &reader->consumer, err);
}

static Str stored_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition) {
    const StoredBlock *stored = stored_block(rdd, partition);
    return stored && stored->file.data ? arena_format(arena, "%p %.*s", (const void *)stored, STR_ARG(stored->file))
                                       : (Str){0};
}

const RddKind stored_rdd = {.name = "stored",
                            .codec = &plan_parameters,
                            .open = stored_open,
                            .compute = stored_compute,
                            .partition_key = stored_partition_key};

const Rdd *lower_stored(const Lowering *lowering, const Plan *leaf, Dependency rows, DependencyList filters) {
    DependencyList dependencies = dependency_list(lowering->arena, rows);
    list_append(lowering->arena, &dependencies, filters);
    return lower_rdd(lowering, &stored_rdd, leaf, rows.parent->partition_count, dependencies);
}
