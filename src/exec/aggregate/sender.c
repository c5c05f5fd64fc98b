/* sender.c: rows wait in builders until they are enough to give each bucket a long run. */
#include "exec/aggregate/sender.h"

#include "exec/aggregate/buckets.h"
#include "function/aggregate/table/numbering.h"
#include "rdd/block/block_store.h"
#include "vector/narrowing.h"

enum {
    RUN_ROWS = 1024,
    MOST_WAITING_ROWS = 1 << 17,
    LEAST_WAITING_BYTES = 64 << 10,
    MOST_WAITING_BYTES = 4 << 20,
    LEAST_CODED_ROWS = 256,
    MOST_CODES = 2048,
    MOST_DICTIONARY_BYTES = 64 << 10,
};

typedef struct SentColumn {
    const Type *type;       /* in the blocks */
    VectorBuilder *waiting; /* the values, or their codes */
    Numbering *codes;       /* NULL unless it has a dictionary */
    bool has_many_values;
    uint32_t dictionary_count; /* of those values; a batch that has too many adds none */
    uint64_t dictionary_id;
} SentColumn;

struct Sender {
    Task *task;
    Buckets *chooser;
    uint32_t bucket_count;
    uint32_t partition;
    size_t full_block_size;
    size_t full_waiting_size;
    Arena *scratch;
    /* These last while the schema is the same. */
    Arena *arena;
    const Type *schema;
    SentColumn *columns;
    Block **open;
    Growable *buckets; /* a byte for each waiting row */
    /* These last while the columns' forms are. */
    Arena *form_arena;
    const Type *block_schema;
};

/* ---- From the builders to blocks ---- */

static bool seal(Block **block, Error *err) {
    Block *sealed = *block;
    *block = NULL;
    return !sealed || block_seal(sealed, err);
}

static bool append_run(Sender *sender, uint32_t bucket, const Batch *batch, Selection rows, Error *err) {
    Block **block = &sender->open[bucket];
    if (!*block) {
        BlockTag tag = {.bucket = bucket, .partition = sender->partition};
        *block = block_create(arena_budget(sender->arena), sender->block_schema, tag, err);
        if (!*block) {
            return false;
        }
        list_push(sender->task->arena, &sender->task->blocks, *block);
    }
    return block_append(*block, batch, rows, err) && (block_size(*block) < sender->full_block_size || seal(block, err));
}

/* `codes` as a DICTIONARY vector over the column's dictionary. */
static const Vector *with_dictionary(Arena *scratch, const SentColumn *column, const Vector *codes) {
    const Vector *values = vector_slice(scratch, numbering_values(column->codes), 0, column->dictionary_count);
    Vector coded = {.type = values->type,
                    .form = VECTOR_DICTIONARY,
                    .count = codes->count,
                    .validity = codes->validity,
                    .dictionary = values,
                    .indexes = codes->values,
                    .dictionary_id = column->dictionary_id};
    return arena_copy(scratch, &coded, sizeof(coded));
}

/* A counting sort. Bucket i's rows end at `ends[i]`. It walks several parts of the rows in step, each with counters of
 * its own, so that neighbours in one bucket do not wait for each other. The last part has the odd rows too. */
static void sort_by_bucket(const Sender *sender, uint32_t *restrict rows, uint32_t *restrict ends) {
    enum { PARTS = 4 };
    const uint8_t *buckets = sender->buckets->data;
    uint32_t count = (uint32_t)sender->buckets->size, length = count / PARTS;
    uint32_t next[PARTS][MOST_BUCKETS] = {{0}};
    for (uint32_t at = 0; at < length; at++) {
#pragma GCC unroll 4
        for (uint32_t part = 0; part < PARTS; part++) {
            next[part][buckets[part * length + at]]++;
        }
    }
    for (uint32_t row = PARTS * length; row < count; row++) {
        next[PARTS - 1][buckets[row]]++;
    }
    for (uint32_t bucket = 0, start = 0; bucket < sender->bucket_count; ends[bucket++] = start) {
        for (uint32_t part = 0; part < PARTS; part++) {
            start += next[part][bucket];
            next[part][bucket] = start - next[part][bucket];
        }
    }
    for (uint32_t at = 0; at < length; at++) {
#pragma GCC unroll 4
        for (uint32_t part = 0; part < PARTS; part++) {
            rows[next[part][buckets[part * length + at]]++] = part * length + at;
        }
    }
    for (uint32_t row = PARTS * length; row < count; row++) {
        rows[next[PARTS - 1][buckets[row]]++] = row;
    }
}

static bool send_waiting(Sender *sender, Error *err) {
    if (!sender->schema || !sender->buckets->size) {
        return true;
    }
    Batch batch = batch_new(sender->scratch, sender->schema->fields.count, (uint32_t)sender->buckets->size);
    for (size_t at = 0; at < batch.column_count; at++) {
        SentColumn *column = &sender->columns[at];
        const Vector *waiting = builder_vector(column->waiting);
        batch.columns[at] = column->codes ? with_dictionary(sender->scratch, column, waiting) : waiting;
    }
    uint32_t ends[MOST_BUCKETS] = {0};
    uint32_t *rows = NULL;
    if (sender->bucket_count > 1) {
        rows = arena_allocate(sender->scratch, batch.rows * sizeof(uint32_t));
        sort_by_bucket(sender, rows, ends);
    }
    ends[sender->bucket_count - 1] = batch.rows;
    for (uint32_t bucket = 0, start = 0; bucket < sender->bucket_count; start = ends[bucket++]) {
        Selection run = {.rows = rows ? rows + start : NULL, .count = ends[bucket] - start};
        if (run.count && !append_run(sender, bucket, &batch, run, err)) {
            return false;
        }
    }
    for (size_t at = 0; at < batch.column_count; at++) {
        builder_clear(sender->columns[at].waiting);
    }
    sender->buckets->size = 0;
    return true;
}

static bool seal_all(Sender *sender, Error *err) {
    bool ok = send_waiting(sender, err);
    for (uint32_t bucket = 0; ok && sender->schema && bucket < sender->bucket_count; bucket++) {
        ok = seal(&sender->open[bucket], err);
    }
    return ok;
}

bool sender_flush(Sender *sender, Error *err) {
    arena_reset(sender->scratch);
    return seal_all(sender, err);
}

/* ---- The form of each column ---- */

static bool has_room_for_codes(const Sender *sender, const Numbering *codes) {
    return codes->values.count <= MOST_CODES &&
           builder_size(codes->values.columns[0]) <= MIN(sender->full_block_size / 4, MOST_DICTIONARY_BYTES);
}

/* Makes `*vector` a DICTIONARY over the column's codes, if it is to have them. Sets `*changes` if that is new. */
static bool code_strings(Sender *sender, SentColumn *column, const Vector **vector, bool *changes, Error *err) {
    uint32_t rows = (*vector)->count;
    if (column->has_many_values || (!column->codes && rows < LEAST_CODED_ROWS)) {
        return true;
    }
    if (!column->codes) {
        if (!send_waiting(sender, err)) {
            return false;
        }
        column->codes = numbering_new(sender->arena, (*vector)->type);
        *changes = true;
    }
    uint32_t *numbers = arena_allocate(sender->scratch, rows * sizeof(uint32_t));
    if (!numbering_find(column->codes, sender->scratch, *vector, numbers, err)) {
        return false;
    }
    if (!has_room_for_codes(sender, column->codes)) {
        bool ok = send_waiting(sender, err);
        numbering_free(column->codes);
        column->codes = NULL;
        column->has_many_values = *changes = true;
        return ok;
    }
    column->dictionary_count = column->codes->values.count;
    column->dictionary_id = numbering_values_id(column->codes);
    const Vector *source = (*vector)->form == VECTOR_CONSTANT ? vector_flatten(sender->scratch, *vector) : *vector;
    Vector codes = {.count = rows, .values = numbers, .validity = source->validity};
    *vector = with_dictionary(sender->scratch, column, &codes);
    return true;
}

/* Starts blocks and builders that can hold the batch, whose numbers are FLAT. */
static bool change_forms(Sender *sender, const Batch *batch, Error *err) {
    if (!seal_all(sender, err)) {
        return false;
    }
    Arena *arena = arena_child(sender->arena);
    FieldList fields = {0};
    for (size_t at = 0; at < batch->column_count; at++) {
        SentColumn *column = &sender->columns[at];
        Field field = sender->schema->fields.items[at];
        if (type_can_narrow(field.type)) {
            const Type *narrowest = type_narrowest(arena, batch->columns[at], column->type);
            field.type = type_same_widths(narrowest, field.type) ? field.type : narrowest;
        }
        column->type = field.type;
        column->waiting = builder_new(arena, column->codes ? type_of(TYPE_INT) : field.type);
        list_push(arena, &fields, field);
    }
    arena_free(sender->form_arena);
    sender->form_arena = arena;
    sender->block_schema = type_struct(arena, fields);
    return true;
}

static bool add_waiting(Sender *sender, const Batch *batch, const uint8_t *buckets, Error *err) {
    size_t size = 0;
    for (size_t at = 0; at < batch->column_count; at++) {
        const SentColumn *column = &sender->columns[at];
        const Vector *vector = batch->columns[at];
        Vector codes = {.type = type_of(TYPE_INT),
                        .count = batch->rows,
                        .values = (void *)vector->indexes,
                        .validity = vector->validity};
        if (type_can_narrow(vector->type)) {
            vector = vector_with_width(sender->scratch, vector, column->type);
        }
        if (!builder_append_range(column->waiting, column->codes ? &codes : vector, 0, batch->rows, err)) {
            return false;
        }
        size += builder_size(column->waiting);
    }
    if (!growable_append(sender->buckets, buckets, batch->rows, err)) {
        return false;
    }
    size_t full_rows = MIN((size_t)sender->bucket_count * RUN_ROWS, MOST_WAITING_ROWS);
    return (sender->buckets->size < full_rows && size < sender->full_waiting_size) || send_waiting(sender, err);
}

static void start_schema(Sender *sender, const Type *schema) {
    arena_reset(sender->arena);
    sender->schema = schema;
    sender->columns = ARENA_ARRAY(sender->arena, SentColumn, schema->fields.count);
    sender->open = ARENA_ARRAY(sender->arena, Block *, sender->bucket_count);
    sender->buckets = ARENA_NEW(sender->arena, Growable);
    growable_init(sender->buckets, sender->arena);
    sender->form_arena = NULL;
}

bool sender_send(Sender *sender, const Type *schema, const Batch *given, uint32_t partition, Error *err) {
    ASSERT(given->rows <= BATCH_ROWS && given->column_count == schema->fields.count);
    Arena *scratch = sender->scratch;
    arena_reset(scratch);
    bool changes = sender->schema != schema;
    if (changes) {
        if (!seal_all(sender, err)) {
            return false;
        }
        start_schema(sender, schema);
    }
    sender->partition = partition;
    Batch batch = batch_slice(scratch, given, 0, given->rows);
    for (size_t at = 0; at < batch.column_count; at++) {
        const Type *type = type_child(schema, at);
        if (type_can_narrow(type)) {
            batch.columns[at] = vector_flatten(scratch, batch.columns[at]);
        } else if (type->id == TYPE_STRING &&
                   !code_strings(sender, &sender->columns[at], &batch.columns[at], &changes, err)) {
            return false;
        }
    }
    uint8_t buckets[BATCH_ROWS];
    if (!buckets_choose(sender->chooser, scratch, &batch, buckets, err)) {
        return false;
    }
    for (size_t at = 0; at < batch.column_count && !changes; at++) {
        const Type *type = sender->columns[at].type;
        changes = type_can_narrow(type_child(schema, at)) &&
                  !type_same_widths(type_narrowest(scratch, batch.columns[at], type), type);
    }
    return (!changes || change_forms(sender, &batch, err)) && add_waiting(sender, &batch, buckets, err);
}

Sender *sender_new(Task *task, const AggregateLayout *layout, uint32_t bucket_count) {
    ASSERT(bucket_count == next_power_of_two(bucket_count) && bucket_count <= MOST_BUCKETS);
    const Budget *budget = arena_budget(task->arena);
    size_t share = memory_working_size(budget) / 4 / layout->streams.count;
    Sender *sender = ARENA_NEW(task->arena, Sender);
    *sender = (Sender){.task = task,
                       .chooser = buckets_new(task->arena, layout, bucket_count),
                       .bucket_count = bucket_count,
                       .full_block_size = block_full_size(budget, layout->streams.count * bucket_count),
                       .full_waiting_size = MIN(MAX(share, LEAST_WAITING_BYTES), MOST_WAITING_BYTES),
                       .scratch = arena_child(task->arena),
                       .arena = arena_child(task->arena)};
    return sender;
}

Batch sender_restore_types(Arena *scratch, const Type *schema, const Batch *sent) {
    Batch batch = batch_slice(scratch, sent, 0, sent->rows);
    for (size_t at = 0; at < batch.column_count; at++) {
        const Type *type = type_child(schema, at);
        if (type_can_narrow(type)) {
            batch.columns[at] = vector_with_width(scratch, vector_flatten(scratch, batch.columns[at]), type);
        }
    }
    return batch;
}
