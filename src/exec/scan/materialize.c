/* Keeps a plan's rows in compact blocks, each with the file that it came from and the bounds of its columns. */
#include "rdd/materialize.h"
#include "exec/lower_plan.h"
#include "exec/scan/leaves.h"
#include "rdd/block/stage_output.h"
#include "rdd/scheduler.h"
#include "vector/narrowing.h"

/* A bound of a longer string would cost more than it is likely to save. */
enum { MAX_BOUND_SIZE = 256 };

/* Holds rows with their numbers narrowed. A block has one schema, so one ends wherever a column must widen. */
typedef struct NarrowingSink {
    MaterializeSink hold;
    const Type *schema; /* of the rows as they come */
    Arena *scratch;
    bool has_rows;
} NarrowingSink;

static bool narrowing_consume(Consumer *self, const Batch *batch, Error *err) {
    NarrowingSink *sink = (NarrowingSink *)self;
    BucketWriter *writer = &sink->hold.writer;
    arena_reset(sink->scratch);
    FieldList fields = writer->schema->fields;
    fields = (FieldList){.items = arena_copy(sink->scratch, fields.items, fields.count * sizeof(Field)),
                         .count = fields.count};
    Batch narrow = batch_new(sink->scratch, fields.count, batch->rows);
    bool changes = false;
    for (size_t at = 0; at < fields.count; at++) {
        const Vector *column = batch->columns[at];
        if (type_can_narrow(type_child(sink->schema, at))) {
            bool flattens = column->form == VECTOR_DICTIONARY || column->type->id == TYPE_STRUCT;
            column = flattens ? vector_flatten(sink->scratch, column) : column;
            const Type *type = type_narrowest(sink->scratch, column, sink->has_rows ? fields.items[at].type : NULL);
            changes |= !type_same_widths(type, fields.items[at].type);
            fields.items[at].type = type_same_widths(type, column->type) ? type_child(sink->schema, at) : type;
            column = vector_with_width(sink->scratch, column, type);
        }
        narrow.columns[at] = column;
    }
    sink->has_rows = true;
    if (changes) {
        writer->schema = type_copy(writer->task->arena, type_struct(sink->scratch, fields));
    }
    return (!changes || bucket_end_block(writer, err)) &&
           bucket_write(writer, &narrow, (Selection){.count = narrow.rows}, err);
}

static Sink *narrowing_open(Task *task, const Stage *stage, UNUSED Error *err) {
    NarrowingSink *sink = ARENA_NEW(task->arena, NarrowingSink);
    *sink = (NarrowingSink){
        .hold = materialize_sink_make(task, stage), .schema = stage->rdd->schema, .scratch = arena_child(task->arena)};
    sink->hold.sink.consumer.consume = narrowing_consume;
    return &sink->hold.sink;
}

const SinkKind narrowing_sink = {.name = "store",
                                 .open = narrowing_open,
                                 .start_partition = materialize_start_partition,
                                 .finish = materialize_finish,
                                 .own_buckets = materialize_own_buckets,
                                 .keeps_rows = true};

static ALWAYS_INLINE void widen_integers(const Vector *vector, size_t width, int64_t bounds[2]) {
    int64_t low = bounds[0], high = bounds[1];
    for (size_t row = 0; row < vector->count; row++) {
        int64_t value =
            width == sizeof(int32_t) ? ((const int32_t *)vector->values)[row] : ((const int64_t *)vector->values)[row];
        bool counts = !vector->validity || bitmap_get(vector->validity, row);
        low = counts ? MIN(low, value) : low;
        high = counts ? MAX(high, value) : high;
    }
    bounds[0] = low;
    bounds[1] = high;
}

/* The first 12 bytes as a number, which orders all strings but those that agree on them. */
static ALWAYS_INLINE UInt128 leading_bytes(const StringView *view) {
    uint32_t head;
    uint64_t tail;
    memcpy(&head, view->prefix, sizeof(head));
    memcpy(&tail, view_is_inline(view) ? (const char *)&view->words[1] : view->pointer + sizeof(head), sizeof(tail));
    return (UInt128)__builtin_bswap32(head) << 64 | __builtin_bswap64(tail);
}

/* A column of few values meets its bounds again and again, and short strings need no more than their leading bytes. */
static ALWAYS_INLINE int compare_near(const StringView *view, UInt128 leading, const StringView *bound,
                                      UInt128 bound_leading) {
    bool is_same = leading == bound_leading && view->size == bound->size && view_is_inline(view);
    return is_same ? 0 : view_compare(view, bound);
}

static void widen_strings(const Vector *vector, const StringView *bounds[2]) {
    UInt128 low = bounds[0] ? leading_bytes(bounds[0]) : ~(UInt128)0, high = bounds[1] ? leading_bytes(bounds[1]) : 0;
    for (size_t row = 0; row < vector->count; row++) {
        const StringView *view = (const StringView *)vector->values + row;
        UInt128 leading = leading_bytes(view);
        if (LIKELY(leading > low && leading < high) || !vector_is_valid(vector, row)) {
            continue;
        }
        if (!bounds[0] || (leading <= low && compare_near(view, leading, bounds[0], low) < 0)) {
            bounds[0] = view;
            low = leading;
        }
        if (!bounds[1] || (leading >= high && compare_near(view, leading, bounds[1], high) > 0)) {
            bounds[1] = view;
            high = leading;
        }
    }
}

/* A FLAT vector that holds every value of `vector`, and perhaps more. */
static const Vector *values_of(Arena *scratch, const Vector *vector) {
    if (vector->form == VECTOR_CONSTANT) {
        return vector_flatten(scratch, vector_slice(scratch, vector, 0, 1));
    }
    bool has_few =
        vector->form == VECTOR_DICTIONARY && vector->dictionary->count < vector->count && !vector->dictionary->validity;
    return has_few ? vector->dictionary : vector_flatten(scratch, vector);
}

static ColumnStatistics bound_column(Arena *arena, Arena *scratch, const Type *type, BatchList batches, size_t column) {
    ColumnStatistics statistics = {.null_count = -1, .distinct_count = -1};
    int64_t integers[2] = {INT64_MAX, INT64_MIN};
    const StringView *strings[2] = {0};
    for (size_t at = 0; at < batches.count; at++) {
        const Vector *vector = batches.items[at].columns[column];
        if (type->storage != STORAGE_STRING) { /* whose bounds are views into it */
            arena_reset(scratch);
        }
        if (type->storage == STORAGE_INT32) {
            widen_integers(vector_with_width(scratch, values_of(scratch, vector), type), sizeof(int32_t), integers);
        } else if (type->storage == STORAGE_INT64) {
            widen_integers(vector_with_width(scratch, values_of(scratch, vector), type), sizeof(int64_t), integers);
        } else if (type->storage == STORAGE_STRING) {
            widen_strings(values_of(scratch, vector), strings);
        }
    }
    if (integers[0] <= integers[1]) {
        statistics.minimum = value_integer(arena, type, integers[0]);
        statistics.maximum = value_integer(arena, type, integers[1]);
    } else if (strings[0] && MAX(strings[0]->size, strings[1]->size) <= MAX_BOUND_SIZE) {
        statistics.minimum = value_str(arena, type, view_str(strings[0]));
        statistics.maximum = value_str(arena, type, view_str(strings[1]));
    }
    return statistics;
}

typedef struct Bounding {
    StoredRows rows;
    const Type *schema; /* before narrowing */
} Bounding;

/* Bounds only save work, so a block that cannot be read, or is on another node, just has none. */
static void bound_block(void *context, size_t index) {
    const Bounding *bounding = context;
    StoredBlock *stored = (StoredBlock *)bounding->rows.items[index];
    FieldList columns = bounding->schema->fields;
    ColumnStatistics *statistics = ARENA_ARRAY(stored->arena, ColumnStatistics, columns.count);
    Arena *scratch = arena_child(stored->arena);
    BatchList batches;
    Error ignored;
    if (block_home(stored->block) || !block_read(stored->block, scratch, &batches, &ignored)) {
        batches = (BatchList){0};
    }
    for (size_t column = 0; column < columns.count; column++) {
        statistics[column] = bound_column(stored->arena, arena_child(scratch),
                                          type_copy(stored->arena, columns.items[column].type), batches, column);
    }
    stored->statistics = statistics;
    arena_free(scratch);
}

StrList partition_files(Arena *arena, const Rdd *rdd, uint32_t partition) {
    Str key = rdd_partition_key(arena, rdd, partition);
    StrList paths = {0};
    for (size_t gap = key.data ? str_find(key, STR(" ")) : SIZE_MAX; gap != SIZE_MAX;) {
        key = str_slice(key, gap + 1, key.size);
        gap = str_find(key, STR("\0"));
        list_push(arena, &paths, str_slice(key, 0, MIN(gap, key.size)));
    }
    return paths;
}

static void note_runs(Arena *scratch, const Stage *stage, StoredRows rows) {
    for (size_t at = 0; at < rows.count; at++) {
        StoredBlock *stored = (StoredBlock *)rows.items[at];
        StrList paths =
            stored->file.data ? (StrList){0} : partition_files(scratch, stage->rdd, block_tag(stored->block).bucket);
        for (size_t path = 0; path < paths.count; path++) {
            list_push(stored->arena, &stored->run, arena_str(stored->arena, paths.items[path]));
        }
    }
}

static Str file_of(Arena *scratch, const Stage *stage, const Block *block) {
    StrList paths = partition_files(scratch, stage->rdd, block_tag(block).bucket);
    return paths.count == 1 ? paths.items[0] : (Str){0};
}

StoredBlock *stored_block_new(Budget *budget, Block *block, Error *err) {
    Arena *arena = arena_create(budget, err);
    if (!arena) {
        block_free(block);
        return NULL;
    }
    BlockSet *set = block_set_new(budget, (BlockList){.items = &block, .count = 1}, arena, err);
    return set ? arena_copy(arena, &(StoredBlock){.set = set, .arena = arena, .block = block}, sizeof(StoredBlock))
               : NULL;
}

static bool keep_blocks(const Execution *execution, Arena *scratch, Stage *stage, StoredRows *rows, Error *err) {
    BlockList blocks = stage_take_blocks(stage);
    bool ok = true;
    for (size_t at = 0; at < blocks.count; at++) {
        if (!ok) {
            block_free(blocks.items[at]);
            continue;
        }
        StoredBlock *stored = stored_block_new(execution->run.budget, blocks.items[at], err);
        ok = stored;
        if (ok) {
            stored->file = arena_str(stored->arena, file_of(scratch, stage, stored->block));
            list_push(execution->arena, rows, stored);
        }
    }
    for (; !ok && rows->count; rows->count--) {
        block_set_release(rows->items[rows->count - 1]->set);
    }
    return ok;
}

/* Partial states are only merged, so no filter would use their bounds. */
static bool gives_partial_states(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT) {
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_AGGREGATE && plan->aggregate.within_partitions;
}

bool exec_store(const Execution *execution, const Plan *plan, StoredRows *rows, Error *err) {
    Execution own = *execution;
    own.arena = arena_child(execution->arena);
    Lowering lowering = lowering_new(&own, NULL);
    lowering.keeps_files_apart = true;
    const Rdd *rdd = lower_plan(&lowering, plan, err);
    Stage *stage = rdd ? stage_new(own.arena, rdd, &narrowing_sink, NULL, rdd->partition_count) : NULL;
    *rows = (StoredRows){0};
    bool ok = stage && scheduler_run(&own.run, stage, err) && keep_blocks(execution, own.arena, stage, rows, err);
    if (ok) {
        note_runs(own.arena, stage, *rows);
    }
    if (ok && !gives_partial_states(plan)) {
        thread_pool_run(own.run.executor->pool, rows->count, bound_block,
                        &(Bounding){.rows = *rows, .schema = rdd->schema});
    }
    arena_free(own.arena);
    return ok;
}

const Plan *plan_stored(Arena *arena, Str name, StoredRows rows, ExprList output) {
    PlanHandle handle = {.name = name, .rows = arena_copy(arena, &rows, sizeof(rows))};
    for (size_t at = 0; at < rows.count; at++) {
        handle.row_count += (double)block_rows(rows.items[at]->block);
    }
    return plan_make(arena, (Plan){.kind = PLAN_STORED,
                                   .output = output,
                                   .columns = output,
                                   .stored.handle = arena_copy(arena, &handle, sizeof(handle))});
}
