/* The second half of a join that gives right rows for having or lacking a match.
 *
 * With p probing partitions that give pairs (none do in a semi or anti join), bucket i below p holds partition i's
 * pairs, as their left columns and the right row's number. The buckets after them hold marks, as the words of a bitmap,
 * spread over them in chunks of the table's rows.
 */
#include "exec/join/join.h"
#include "exec/join/probe/group_join.h"
#include "rdd/materialize.h"

enum { CHUNK_WORDS = 1024, CHUNK_ROWS = 64 * CHUNK_WORDS };

typedef struct MarkSink {
    MaterializeSink pairs;
    bool keeps_pairs;
    uint32_t first_mark_bucket, mark_bucket_count;
    Arena *scratch;
    LIST_OF(uint64_t *) chunks; /* NULL where no row is marked */
} MarkSink;

static bool gives_pairs(const Plan *join) {
    return join->join.type == JOIN_RIGHT_OUTER || join->join.type == JOIN_FULL_OUTER;
}

static uint64_t *add_chunk(MarkSink *marks, size_t chunk) {
    Arena *arena = marks->pairs.writer.task->arena;
    while (marks->chunks.count <= chunk) {
        list_push(arena, &marks->chunks, NULL);
    }
    return marks->chunks.items[chunk] = ARENA_ARRAY(arena, uint64_t, CHUNK_WORDS);
}

static bool marks_consume(Consumer *self, const Batch *batch, Error *err) {
    MarkSink *marks = (MarkSink *)self;
    arena_reset(marks->scratch);
    const Vector *numbers = vector_flatten(marks->scratch, batch->columns[batch->column_count - 1]);
    for (size_t at = 0; at < batch->rows; at++) {
        if (vector_is_valid(numbers, at)) {
            uint32_t row = ((const uint32_t *)numbers->values)[at], chunk = row / CHUNK_ROWS;
            uint64_t *words = chunk < marks->chunks.count ? marks->chunks.items[chunk] : NULL;
            bitmap_set(words ? words : add_chunk(marks, chunk), row % CHUNK_ROWS);
        }
    }
    return !marks->keeps_pairs || bucket_write(&marks->pairs.writer, batch, (Selection){.count = batch->rows}, err);
}

/* Each row of marks is a chunk's number and its bitmap. */
static const Type *marks_schema(Arena *arena) {
    static const TypeId types[] = {TYPE_INT, TYPE_BINARY};
    FieldList fields = {0};
    for (size_t at = 0; at < COUNT_OF(types); at++) {
        list_push(arena, &fields, (Field){.name = STR("marks"), .type = type_of(types[at])});
    }
    return type_struct(arena, fields);
}

static bool marks_finish(Sink *sink, Error *err) {
    MarkSink *marks = (MarkSink *)sink;
    Arena *scratch = marks->scratch;
    for (uint32_t bucket = 0; bucket < marks->mark_bucket_count; bucket++) {
        BucketWriter writer = {.task = marks->pairs.writer.task,
                               .schema = marks_schema(scratch),
                               .bucket = marks->first_mark_bucket + bucket};
        for (size_t chunk = bucket; chunk < marks->chunks.count; chunk += marks->mark_bucket_count) {
            Str bitmap = {.data = (const char *)marks->chunks.items[chunk], .size = CHUNK_WORDS * sizeof(uint64_t)};
            if (!bitmap.data) {
                continue;
            }
            const Vector *columns[] = {value_integer(scratch, type_of(TYPE_INT), chunk),
                                       value_str(scratch, type_of(TYPE_BINARY), bitmap)};
            if (!bucket_write(&writer, &(Batch){.rows = 1, .column_count = 2, .columns = columns},
                              (Selection){.count = 1}, err)) {
                return false;
            }
        }
    }
    return true;
}

static uint32_t pair_buckets(const Stage *stage) {
    return gives_pairs(stage->parameters) ? stage->rdd->partition_count : 0;
}

static Sink *marks_open(Task *task, const Stage *stage, UNUSED Error *err) {
    const Plan *join = stage->parameters;
    MarkSink *marks = ARENA_NEW(task->arena, MarkSink);
    marks->pairs = materialize_sink_make(task, stage);
    marks->pairs.sink.consumer.consume = marks_consume;
    marks->keeps_pairs = gives_pairs(join);
    marks->first_mark_bucket = pair_buckets(stage);
    marks->mark_bucket_count = stage->bucket_count - marks->first_mark_bucket;
    marks->scratch = arena_child(task->arena);
    return &marks->pairs.sink;
}

const SinkKind join_marks_sink = {.name = "join marks",
                                  .codec = &plan_parameters,
                                  .open = marks_open,
                                  .start_partition = materialize_start_partition,
                                  .finish = marks_finish,
                                  .own_buckets = pair_buckets};

/* The marks of every `stride`-th chunk, one after another, with those of all tasks merged. */
static const uint64_t *merge_marks(Arena *arena, BlockList blocks, size_t chunk_count, size_t stride, Error *err) {
    uint64_t *merged = ARENA_ARRAY(arena, uint64_t, (chunk_count / stride + 1) * CHUNK_WORDS);
    BatchList batches;
    if (!blocks_read(blocks, arena, &batches, err)) {
        return NULL;
    }
    for (const Batch *batch = batches.items; batch != batches.items + batches.count; batch++) {
        for (size_t row = 0; row < batch->rows; row++) {
            uint64_t *into = merged + VECTOR_AT(uint32_t, batch->columns[0], row) / stride * CHUNK_WORDS;
            uint64_t words[CHUNK_WORDS];
            memcpy(words, vector_str_at(batch->columns[1], row).data, sizeof(words));
            for (size_t word = 0; word < CHUNK_WORDS; word++) {
                into[word] |= words[word];
            }
        }
    }
    return merged;
}

bool join_push_right_rows(Task *task, const Plan *join, const Batch *right, Selection rows, Arena *scratch,
                          Consumer *out, Error *err) {
    if (join->join.calls.count) {
        return group_join_give_unmatched(task, join, 1, right, rows, out, err);
    }
    PairLayout layout = pair_layout(scratch, join, join->output);
    Batch batch = pair_batch(scratch, &layout, (PairSide[]){{0}, {.batch = right, .rows = rows.rows}}, rows.count);
    for (size_t at = 0; at < batch.column_count; at++) {
        if (layout.sides[at] == 0) {
            batch.columns[at] =
                vector_repeat(scratch, value_null(scratch, join->output.items[at]->type), 0, rows.count);
        }
    }
    return task_push(task, scratch, &batch, out, err);
}

bool join_push_by_marks(Task *task, const Plan *join, const JoinTable *table, const uint64_t *marks, size_t first,
                        size_t count, Consumer *out, Error *err) {
    bool wanted = join->join.type == JOIN_RIGHT_SEMI, ok = true;
    Arena *scratch = arena_child(task->arena);
    uint32_t rows[BATCH_ROWS];
    for (size_t at = 0; ok && at < count;) {
        uint32_t kept = 0;
        for (; at < count && kept < BATCH_ROWS; at++) {
            rows[kept] = (uint32_t)(first + at);
            kept += bitmap_get(marks, at) == wanted;
        }
        arena_reset(scratch);
        ok = kept == 0 || join_push_right_rows(task, join, &table->build_side, (Selection){.rows = rows, .count = kept},
                                               scratch, out, err);
    }
    arena_free(scratch);
    return ok;
}

ExprList join_stored_columns(Arena *arena, const Plan *join) {
    PairLayout layout = pair_layout(arena, join, join->output);
    ExprList columns = {0};
    for (size_t at = 0; at < layout.count; at++) {
        if (layout.sides[at] != 1 || join->join.calls.count) {
            list_push(arena, &columns, join->output.items[at]);
        }
    }
    return columns;
}

const Plan *join_with_row_numbers(Arena *arena, const Plan *join, ExprList columns) {
    Plan numbered = *join;
    numbered.output = gives_pairs(join) ? columns : (ExprList){0};
    list_push(arena, &numbered.output, expr_new_column(arena, STR("right_row"), type_of(TYPE_INT), true));
    return plan_make(arena, numbered);
}

static bool push_by_marks(Operator *self, Arena *arena, uint32_t partition, uint32_t first_bucket, Consumer *out,
                          Error *err) {
    const JoinTable *table = operator_broadcast(self, 1);
    size_t stride = self->rdd->partition_count - first_bucket;
    size_t chunk_count = round_up(table->build_side.rows, CHUNK_ROWS) / CHUNK_ROWS;
    const uint64_t *marks = merge_marks(arena, operator_bucket(self, 0, partition), chunk_count, stride, err);
    bool ok = marks;
    for (size_t chunk = partition - first_bucket; ok && chunk < chunk_count; chunk += stride, marks += CHUNK_WORDS) {
        size_t first = chunk * CHUNK_ROWS;
        ok = join_push_by_marks(self->task, self->rdd->parameters, table, marks, first,
                                MIN(table->build_side.rows - first, CHUNK_ROWS), out, err);
    }
    return ok;
}

/* Gives stored pairs their right columns. */
typedef struct PairReader {
    Consumer consumer;
    Consumer *out;
    Task *task;
    const JoinTable *table;
    PairLayout layout; /* its left side is the stored batch */
    Arena *scratch;
} PairReader;

static bool complete_pairs(Consumer *self, const Batch *stored, Error *err) {
    PairReader *reader = (PairReader *)self;
    arena_reset(reader->scratch);
    const Vector *numbers = vector_flatten(reader->scratch, stored->columns[stored->column_count - 1]);
    uint32_t rows[BATCH_ROWS];
    for (size_t at = 0; at < stored->rows; at++) {
        rows[at] = vector_is_valid(numbers, at) ? ((const uint32_t *)numbers->values)[at] : 0;
    }
    PairSide sides[] = {{.batch = stored},
                        {.batch = &reader->table->build_side, .rows = rows, .present = numbers->validity}};
    Batch pairs = pair_batch(reader->scratch, &reader->layout, sides, stored->rows);
    pairs_name_dictionaries(reader->scratch, &reader->layout, reader->table->dictionary_ids, &pairs);
    return task_push(reader->task, reader->scratch, &pairs, reader->out, err);
}

static bool push_pairs(Operator *self, Arena *arena, uint32_t partition, Consumer *out, Error *err) {
    const Plan *join = self->rdd->parameters;
    PairReader reader = {.consumer = {.consume = complete_pairs},
                         .out = out,
                         .task = self->task,
                         .table = operator_broadcast(self, 1),
                         .layout = pair_layout(arena, join, join->output),
                         .scratch = arena_child(arena)};
    for (uint32_t at = 0, stored = 0; at < reader.layout.count; at++) {
        if (reader.layout.sides[at] != 1 || join->join.calls.count) {
            reader.layout.sides[at] = 0;
            reader.layout.positions[at] = stored++;
        }
    }
    return task_push_blocks(self->task, operator_bucket(self, 0, partition), &reader.consumer, err);
}

static bool build_side_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    uint32_t first_bucket =
        gives_pairs(self->rdd->parameters) ? self->rdd->dependencies.items[0].parent->partition_count : 0;
    Arena *arena = arena_child(self->arena);
    bool ok = partition < first_bucket ? push_pairs(self, arena, partition, out, err)
                                       : push_by_marks(self, arena, partition, first_bucket, out, err);
    arena_free(arena);
    return ok;
}

const RddKind build_side_rdd = {.name = "held side", .codec = &plan_parameters, .compute = build_side_compute};

const Rdd *lower_build_side(const Lowering *lowering, const Plan *join, const Rdd *probe, Stage *table) {
    Arena *arena = lowering->arena;
    uint32_t count = (gives_pairs(join) ? probe->partition_count : 0) + (uint32_t)lowering->parallelism;
    Stage *marks = stage_new(arena, probe, &join_marks_sink, lower_parameters(lowering, join), count);
    DependencyList dependencies = dependency_list(arena, dependency_wide(marks));
    list_push(arena, &dependencies, dependency_broadcast(table));
    return lower_rdd(lowering, &build_side_rdd, join, count, dependencies);
}
