/* scatter.c: a counting sort of a chunk's rows by bucket. */
#include "exec/exchange/scatter.h"

#include "exec/exchange/row_groups.h"
#include "rdd/block/block_fill.h"
#include "rdd/block/block_store.h"
#include "rdd/materialize.h"
#include "vector/builder.h"
#include "vector/weight.h"

enum {
    FEW_BUCKETS = 8,
    /* A larger chunk makes fewer blocks, and a smaller one stays in the processor's cache. */
    WANTED_BLOCK_SIZE = 64 << 10,
    SMALLEST_CHUNK_SIZE = 256 << 10,
    MOST_CHUNK_ROWS = 1 << 18,
    MOST_ENTRIES = 128,
    LARGEST_MEAN_ENTRY = 64,
    FEWEST_DICTIONARY_ROWS = 4 * BATCH_ROWS,
    MOST_SHORT_LIVES = 4,
};

/* One column of the chunk. Strings that come with one small dictionary are collected as their indexes. */
typedef struct ChunkColumn {
    VectorBuilder *values;
    VectorBuilder *indexes;   /* NULL unless it has strings */
    const Vector *dictionary; /* a copy; NULL where the chunk has `values` */
    uint64_t dictionary_id;
    uint32_t short_lives; /* how many of its dictionaries have cut a chunk short */
} ChunkColumn;

struct Scatter {
    Task *task;
    const Type *schema;
    uint32_t bucket_count;
    BucketWriter writers[FEW_BUCKETS];

    /* Nothing below is set up until there is a row, since most of an RDD's many tasks may have none. */
    uint32_t *counts; /* of each bucket, in the chunk */
    Arena *scratch;   /* lasts for one chunk, and holds the two lists */
    ChunkColumn *columns;
    PartitionNumbers buckets; /* of each row of the chunk */
    PartitionNumbers used;    /* the buckets that have rows in it */
    uint32_t partition;
    size_t most_size;
};

Scatter *scatter_new(Task *task, const Type *schema, uint32_t bucket_count) {
    Scatter *scatter = ARENA_NEW(task->arena, Scatter);
    *scatter = (Scatter){.task = task, .schema = schema, .bucket_count = bucket_count};
    for (uint32_t bucket = 0; bucket < FEW_BUCKETS; bucket++) {
        scatter->writers[bucket] = (BucketWriter){.task = task, .schema = schema, .bucket = bucket};
    }
    return scatter;
}

static bool write_directly(Scatter *scatter, const Batch *batch, const uint32_t *buckets, Error *err) {
    RowGroups groups;
    row_groups_find(buckets, batch->rows, (uint32_t[FEW_BUCKETS]){0}, &groups);
    for (size_t group = 0; group < groups.count; group++) {
        if (!bucket_write(&scatter->writers[groups.numbers[group]], batch, row_groups_at(&groups, group), err)) {
            return false;
        }
    }
    return true;
}

static void start_chunks(Scatter *scatter) {
    Arena *arena = scatter->task->arena;
    scatter->counts = ARENA_ARRAY(arena, uint32_t, scatter->bucket_count);
    scatter->scratch = arena_child(arena);
    scatter->columns = ARENA_ARRAY(arena, ChunkColumn, scatter->schema->fields.count);
    for (size_t column = 0; column < scatter->schema->fields.count; column++) {
        const Type *type = type_child(scatter->schema, column);
        scatter->columns[column] =
            (ChunkColumn){.values = builder_new(arena, type),
                          .indexes = type->storage == STORAGE_STRING ? builder_new(arena, type_of(TYPE_INT)) : NULL};
    }
    size_t share = memory_working_size(arena_budget(arena)) / 2;
    scatter->most_size = MAX(share, (size_t)SMALLEST_CHUNK_SIZE);
}

static void count_rows(Scatter *scatter, const uint32_t *buckets, uint32_t rows) {
    Arena *arena = scatter->scratch;
    if (scatter->buckets.count == 0) {
        scatter->partition = scatter->task->partition;
    }
    uint32_t *counts = scatter->counts;
    for (uint32_t row = 0; row < rows; row++) {
        if (UNLIKELY(counts[buckets[row]]++ == 0)) {
            list_push(arena, &scatter->used, buckets[row]);
        }
    }
    list_append(arena, &scatter->buckets, ((PartitionNumbers){.items = (uint32_t *)buckets, .count = rows}));
}

/* `chunk` has the rows that were counted. */
static bool write_chunk(Scatter *scatter, const Batch *chunk, Error *err) {
    Task *task = scatter->task;
    uint32_t *order = arena_allocate(scatter->scratch, chunk->rows * sizeof(uint32_t)), *counts = scatter->counts;
    BlockRows *parts = ARENA_ARRAY(scatter->scratch, BlockRows, scatter->used.count);
    size_t part_count = scatter->used.count;
    uint32_t start = 0;
    for (size_t at = 0; at < part_count; at++) {
        BlockTag tag = {.bucket = scatter->used.items[at], .partition = scatter->partition};
        parts[at] = (BlockRows){.block = block_create(arena_budget(task->arena), scatter->schema, tag, err),
                                .rows = {.rows = order + start, .count = counts[tag.bucket]}};
        if (!parts[at].block) {
            return false;
        }
        list_push(task->arena, &task->blocks, parts[at].block);
        counts[tag.bucket] = start;
        start += parts[at].rows.count;
    }
    const uint32_t *buckets = scatter->buckets.items;
    for (uint32_t row = 0; row < chunk->rows; row++) {
        order[counts[buckets[row]]++] = row;
    }
    for (size_t at = 0; at < part_count; at++) {
        counts[scatter->used.items[at]] = 0;
    }
    bool ok = blocks_fill(parts, part_count, chunk, scatter->scratch, err);
    scatter->used = scatter->buckets = (PartitionNumbers){0};
    arena_reset(scatter->scratch);
    return ok;
}

static const Vector *collected(Arena *scratch, const ChunkColumn *column) {
    if (!column->dictionary) {
        return builder_vector(column->values);
    }
    const Vector *indexes = builder_vector(column->indexes);
    Vector coded = {.type = column->dictionary->type,
                    .form = VECTOR_DICTIONARY,
                    .count = indexes->count,
                    .validity = indexes->validity,
                    .dictionary = column->dictionary,
                    .indexes = indexes->values,
                    .dictionary_id = column->dictionary_id};
    return arena_copy(scratch, &coded, sizeof(coded));
}

/* A block that is spilled is flattened, which long entries would make many times its size. */
static bool is_small(const Vector *dictionary) {
    return dictionary->count <= MOST_ENTRIES &&
           vector_weight(dictionary) <= dictionary->count * (size_t)LARGEST_MEAN_ENTRY;
}

/* Adds to `*size` what the column now takes. */
static bool collect(Scatter *scatter, ChunkColumn *column, const Vector *source, size_t *size, Error *err) {
    if (scatter->buckets.count == 0 && column->indexes && column->short_lives < MOST_SHORT_LIVES &&
        source->form == VECTOR_DICTIONARY && source->dictionary_id && is_small(source->dictionary)) {
        column->dictionary = vector_copy(scatter->scratch, source->dictionary);
        column->dictionary_id = source->dictionary_id;
    }
    Vector indexes = {.type = type_of(TYPE_INT),
                      .count = source->count,
                      .validity = source->validity,
                      .values = (void *)source->indexes};
    VectorBuilder *builder = column->dictionary ? column->indexes : column->values;
    bool ok = builder_append_range(builder, column->dictionary ? &indexes : source, 0, source->count, err);
    *size += builder_size(builder);
    return ok;
}

/* Whether the batch has another dictionary than the chunk. A column in which that happens soon, and often, gives them
 * up. */
static bool changes_dictionary(Scatter *scatter, const Batch *batch) {
    bool changes = false;
    for (size_t at = 0; at < scatter->schema->fields.count; at++) {
        ChunkColumn *column = &scatter->columns[at];
        const Vector *source = batch->columns[at];
        if (column->dictionary &&
            (source->form != VECTOR_DICTIONARY || source->dictionary_id != column->dictionary_id)) {
            changes = true;
            column->short_lives += scatter->buckets.count < FEWEST_DICTIONARY_ROWS;
        }
    }
    return changes;
}

static bool flush_chunk(Scatter *scatter, Error *err) {
    if (scatter->buckets.count == 0) {
        return true;
    }
    Batch chunk = batch_new(scatter->scratch, scatter->schema->fields.count, (uint32_t)scatter->buckets.count);
    for (size_t column = 0; column < chunk.column_count; column++) {
        chunk.columns[column] = collected(scatter->scratch, &scatter->columns[column]);
    }
    bool ok = write_chunk(scatter, &chunk, err);
    for (size_t column = 0; column < scatter->schema->fields.count; column++) {
        ChunkColumn *done = &scatter->columns[column];
        builder_clear(done->dictionary ? done->indexes : done->values);
        done->dictionary = NULL;
    }
    return ok;
}

bool scatter_add(Scatter *scatter, const Batch *batch, const uint32_t *buckets, Error *err) {
    if (scatter->bucket_count <= FEW_BUCKETS) {
        return write_directly(scatter, batch, buckets, err);
    }
    if (!scatter->counts) {
        start_chunks(scatter);
    }
    /* Such a batch is a chunk by itself, and need not be copied twice. */
    if (batch_weight(batch) >= scatter->most_size) {
        if (!flush_chunk(scatter, err)) {
            return false;
        }
        count_rows(scatter, buckets, batch->rows);
        return write_chunk(scatter, batch, err);
    }
    if (changes_dictionary(scatter, batch) && !flush_chunk(scatter, err)) {
        return false;
    }
    size_t size = (scatter->buckets.count + batch->rows) * 2 * sizeof(uint32_t);
    for (size_t column = 0; column < scatter->schema->fields.count; column++) {
        if (!collect(scatter, &scatter->columns[column], batch->columns[column], &size, err)) {
            return false;
        }
    }
    count_rows(scatter, buckets, batch->rows);
    size_t full_size = MIN(scatter->most_size, MAX(scatter->used.count, FEW_BUCKETS) * WANTED_BLOCK_SIZE);
    return (size < full_size && scatter->buckets.count + BATCH_ROWS <= MOST_CHUNK_ROWS) || flush_chunk(scatter, err);
}

bool scatter_flush(Scatter *scatter, Error *err) {
    for (size_t bucket = 0; bucket < FEW_BUCKETS; bucket++) {
        if (!bucket_end_block(&scatter->writers[bucket], err)) {
            return false;
        }
    }
    return flush_chunk(scatter, err);
}
