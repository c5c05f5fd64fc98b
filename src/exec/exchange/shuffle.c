/* Partitioning rows into buckets. A block holds what one partition gave to one bucket, so there can be partitions times
 * buckets of them. To keep them few and large, many small partitions are read in runs, and many buckets are reached in
 * two steps: first a group of neighbouring buckets, and then the bucket. Neither changes the order within a bucket. */
#include "exec/exchange/row_groups.h"
#include "exec/lower.h"
#include "rdd/block/block_store.h"
#include "rdd/materialize.h"

enum { MOST_BUCKETS_AT_ONCE = 512, WANTED_BLOCKS = 8192, RUNS_PER_TASK = 8 };

/* The low bits of a bucket's number, which the first of two steps ignores. */
static uint32_t bits_within_group(uint32_t bucket_count) {
    return (uint32_t)(32 - __builtin_clz(bucket_count - 1)) / 2;
}

/* An RDD has a task for each partition, most of which may be empty, so nothing is set up for a bucket with no rows. */
typedef struct ShuffleSink {
    Sink sink;
    Arena *scratch;
    BucketWriter model;
    uint32_t bucket_count;
    uint32_t ignored_bits;
    uint32_t *counts;              /* for row_groups_find */
    uint32_t *places;              /* of each bucket in `writers`, from 1; else 0 */
    LIST_OF(BucketWriter) writers; /* of the buckets that the partition has written */
    Arena *partition_arena;
} ShuffleSink;

static BucketWriter *writer_of(ShuffleSink *shuffle, uint32_t bucket) {
    if (!shuffle->places[bucket]) {
        shuffle->model.bucket = bucket;
        list_push(shuffle->partition_arena, &shuffle->writers, shuffle->model);
        shuffle->places[bucket] = (uint32_t)shuffle->writers.count;
    }
    return &shuffle->writers.items[shuffle->places[bucket] - 1];
}

static bool shuffle_consume(Consumer *self, const Batch *batch, Error *err) {
    ShuffleSink *shuffle = (ShuffleSink *)self;
    if (!shuffle->counts) {
        shuffle->counts = ARENA_ARRAY(shuffle->model.task->arena, uint32_t, shuffle->bucket_count);
        shuffle->places = ARENA_ARRAY(shuffle->model.task->arena, uint32_t, shuffle->bucket_count);
    }
    arena_reset(shuffle->scratch);
    const uint32_t *buckets = vector_flatten(shuffle->scratch, batch->columns[batch->column_count - 1])->values;
    uint32_t shifted[BATCH_ROWS];
    for (size_t row = 0; shuffle->ignored_bits && row < batch->rows; row++) {
        shifted[row] = buckets[row] >> shuffle->ignored_bits;
    }
    RowGroups groups;
    row_groups_find(shuffle->ignored_bits ? shifted : buckets, batch->rows, shuffle->counts, &groups);
    for (size_t group = 0; group < groups.count; group++) {
        if (!bucket_write(writer_of(shuffle, groups.numbers[group]), batch, row_groups_at(&groups, group), err)) {
            return false;
        }
    }
    return true;
}

static bool shuffle_end_blocks(Sink *sink, Error *err) {
    ShuffleSink *shuffle = (ShuffleSink *)sink;
    for (size_t at = 0; at < shuffle->writers.count; at++) {
        shuffle->places[shuffle->writers.items[at].bucket] = 0;
        if (!bucket_end_block(&shuffle->writers.items[at], err)) {
            return false;
        }
    }
    memset(&shuffle->writers, 0, sizeof(shuffle->writers));
    arena_reset(shuffle->partition_arena);
    return true;
}

/* No block spans two partitions, so a reader sees the same order whichever tasks wrote them. */
static bool shuffle_start_partition(Sink *sink, UNUSED uint32_t partition, Error *err) {
    return shuffle_end_blocks(sink, err);
}

static ShuffleSink *shuffle_new(Task *task, const Stage *stage, const Type *schema, size_t open_count) {
    Arena *arena = task->arena;
    ShuffleSink *shuffle = ARENA_NEW(arena, ShuffleSink);
    *shuffle = (ShuffleSink){
        .sink = {.consumer = {.consume = shuffle_consume}},
        .scratch = arena_child(arena),
        .model = {.task = task, .schema = schema, .full_size = block_full_size(arena_budget(arena), open_count)},
        .bucket_count = stage->bucket_count,
        .partition_arena = arena_child(arena)};
    return shuffle;
}

static Sink *shuffle_open(Task *task, const Stage *stage, UNUSED Error *err) {
    bool is_second_step = stage->rdd->kind == &bucket_group_rdd;
    size_t open_count = is_second_step ? 1U << bits_within_group(stage->bucket_count) : stage->bucket_count;
    return &shuffle_new(task, stage, stage->parameters, open_count)->sink;
}

/* Its parameter is the number of buckets after the second step. The rows keep their last column. */
static Sink *grouping_open(Task *task, const Stage *stage, UNUSED Error *err) {
    ShuffleSink *shuffle = shuffle_new(task, stage, stage->rdd->schema, stage->bucket_count);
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
