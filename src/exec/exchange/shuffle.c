/* Partitioning rows into buckets. A block holds rows that one partition gave to one bucket, so there can be partitions
 * times buckets of them. To keep them few and large, many small partitions are read in runs, and many buckets are
 * reached in two steps: first a group of neighbouring buckets, and then the bucket. Neither changes the order within a
 * bucket. */
#include "exec/exchange/scatter.h"
#include "exec/lower.h"

enum { MOST_BUCKETS_AT_ONCE = 512, WANTED_BLOCKS = 8192, RUNS_PER_TASK = 4 };

/* The low bits of a bucket's number, which the first of two steps ignores. */
static uint32_t bits_within_group(uint32_t bucket_count) {
    return (uint32_t)(32 - __builtin_clz(bucket_count - 1)) / 2;
}

typedef struct ShuffleSink {
    Sink sink;
    Arena *scratch;
    Scatter *scatter;
    uint32_t ignored_bits;
} ShuffleSink;

static bool shuffle_consume(Consumer *self, const Batch *batch, Error *err) {
    ShuffleSink *shuffle = (ShuffleSink *)self;
    arena_reset(shuffle->scratch);
    const uint32_t *buckets = vector_flatten(shuffle->scratch, batch->columns[batch->column_count - 1])->values;
    uint32_t shifted[BATCH_ROWS];
    for (size_t row = 0; shuffle->ignored_bits && row < batch->rows; row++) {
        shifted[row] = buckets[row] >> shuffle->ignored_bits;
    }
    return scatter_add(shuffle->scatter, batch, shuffle->ignored_bits ? shifted : buckets, err);
}

static bool shuffle_end_blocks(Sink *sink, Error *err) { return scatter_flush(((ShuffleSink *)sink)->scatter, err); }

/* No block spans two partitions, so a reader sees the same order whichever tasks wrote them. */
static bool shuffle_start_partition(Sink *sink, UNUSED uint32_t partition, Error *err) {
    return shuffle_end_blocks(sink, err);
}

static ShuffleSink *shuffle_new(Task *task, const Stage *stage, const Type *schema) {
    ShuffleSink *shuffle = ARENA_NEW(task->arena, ShuffleSink);
    *shuffle = (ShuffleSink){.sink = {.consumer = {.consume = shuffle_consume}},
                             .scratch = arena_child(task->arena),
                             .scatter = scatter_new(task, schema, stage->bucket_count)};
    return shuffle;
}

static Sink *shuffle_open(Task *task, const Stage *stage, UNUSED Error *err) {
    return &shuffle_new(task, stage, stage->parameters)->sink;
}

/* Its parameter is the number of buckets after the second step. The rows keep their last column. */
static Sink *grouping_open(Task *task, const Stage *stage, UNUSED Error *err) {
    ShuffleSink *shuffle = shuffle_new(task, stage, stage->rdd->schema);
    shuffle->ignored_bits = bits_within_group(*(const uint32_t *)stage->parameters);
    return &shuffle->sink;
}

static bool encode_count(const void *count, Buffer *out, UNUSED Error *err) {
    buffer_put_number(out, *(const uint32_t *)count);
    return true;
}

static const void *decode_count(ByteReader *in, Arena *arena, UNUSED Error *err) {
    return arena_copy(arena, &(uint32_t){(uint32_t)bytes_get_number(in)}, sizeof(uint32_t));
}

const SinkKind bucket_group_sink = {.name = "shuffle to groups",
                                    .codec = &(const ParameterCodec){.encode = encode_count, .decode = decode_count},
                                    .open = grouping_open,
                                    .start_partition = shuffle_start_partition,
                                    .finish = shuffle_end_blocks};

static bool encode_schema(const void *schema, Buffer *out, UNUSED Error *err) {
    type_encode(schema, out);
    return true;
}

static const void *decode_schema(ByteReader *in, Arena *arena, UNUSED Error *err) { return type_decode(in, arena); }

const SinkKind shuffle_sink = {.name = "shuffle",
                               .codec = &(const ParameterCodec){.encode = encode_schema, .decode = decode_schema},
                               .open = shuffle_open,
                               .start_partition = shuffle_start_partition,
                               .finish = shuffle_end_blocks};

static const Rdd *in_runs(const Lowering *lowering, const Rdd *input, uint32_t bucket_count) {
    size_t most = MAX(WANTED_BLOCKS / MAX(bucket_count, 16), RUNS_PER_TASK * (size_t)lowering->parallelism);
    return lower_in_runs(lowering, input, most);
}

static const Rdd *in_groups(const Lowering *lowering, const Rdd *input, uint32_t bucket_count) {
    Arena *arena = lowering->arena;
    uint32_t group_count = ((bucket_count - 1) >> bits_within_group(bucket_count)) + 1;
    Stage *stage = stage_new(arena, in_runs(lowering, input, group_count), &bucket_group_sink,
                             arena_copy(arena, &bucket_count, sizeof(bucket_count)), group_count);
    return rdd_make(arena, (Rdd){.kind = &bucket_group_rdd,
                                 .schema = input->schema,
                                 .partition_count = group_count,
                                 .dependencies = dependency_list(arena, dependency_wide(stage))});
}

Stage *lower_shuffle(const Lowering *lowering, const Rdd *input, uint32_t bucket_count) {
    FieldList kept = {.items = input->schema->fields.items, .count = input->schema->fields.count - 1};
    input = (bucket_count > MOST_BUCKETS_AT_ONCE ? in_groups : in_runs)(lowering, input, bucket_count);
    return stage_new(lowering->arena, input, &shuffle_sink, type_struct(lowering->arena, kept), bucket_count);
}

static bool shuffled_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return task_push_blocks(self->task, operator_bucket(self, 0, partition), out, err);
}

const RddKind shuffled_rdd = {.name = "shuffled", .compute = shuffled_compute};

const RddKind bucket_group_rdd = {.name = "group of buckets", .compute = shuffled_compute};
