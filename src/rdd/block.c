/* Blocks in memory, and their form in bytes. */
#include "rdd/block.h"

#include "column/batch_codec.h"
#include "column/builder.h"

/* Runs shorter than this wait to be joined, so that readers are not handed many tiny batches. */
enum { SHORT_RUN = 256 };

/* The block's copy of the dictionary that a column last came with. */
typedef struct KeptDictionary {
    uint64_t id;
    const Vector *copy;
} KeptDictionary;

struct Block {
    Arena *arena;
    const Type *schema;
    BlockTag tag;
    uint64_t rows;
    BatchList batches;

    /* Only while it is filled. */
    Arena *filling;
    Arena *scratch;
    KeptDictionary *dictionaries;
    VectorBuilder **waiting;
    uint32_t waiting_rows;
};

Block *block_create(Budget *budget, const Type *schema, BlockTag tag, Error *err) {
    Arena *arena = arena_create(budget, err);
    if (!arena) {
        return NULL;
    }
    Block *block = ARENA_NEW(arena, Block);
    *block = (Block){.arena = arena, .schema = schema ? type_copy(arena, schema) : NULL, .tag = tag};
    return block;
}

void block_free(Block *block) {
    if (block) {
        arena_free(block->arena);
    }
}

static void start_filling(Block *block) {
    if (!block->filling) {
        block->filling = arena_child(block->arena);
        block->scratch = arena_child(block->filling);
        block->dictionaries = ARENA_ARRAY(block->filling, KeptDictionary, block->schema->fields.count);
    }
}

static void release_waiting_rows(Block *block) {
    if (block->waiting_rows == 0) {
        return;
    }
    Batch batch = batch_new(block->arena, block->schema->fields.count, block->waiting_rows);
    for (size_t column = 0; column < batch.column_count; column++) {
        batch.columns[column] = vector_copy(block->arena, builder_vector(block->waiting[column]));
        builder_clear(block->waiting[column]);
    }
    list_push(block->arena, &block->batches, batch);
    block->waiting_rows = 0;
}

static bool append_short_run(Block *block, const Batch *batch, Selection selection, Error *err) {
    size_t column_count = block->schema->fields.count;
    if (!block->waiting) {
        block->waiting = ARENA_ARRAY(block->filling, VectorBuilder *, column_count);
        for (size_t column = 0; column < column_count; column++) {
            block->waiting[column] = builder_new(block->filling, type_child(block->schema, column));
        }
    }
    if (block->waiting_rows + selection.count > BATCH_ROWS) {
        release_waiting_rows(block);
    }
    for (size_t column = 0; column < column_count; column++) {
        if (!builder_append(block->waiting[column], batch->columns[column], selection, err)) {
            return false;
        }
    }
    block->waiting_rows += selection.count;
    return true;
}

/* A copy still points at its source's type, and only the block's schema is known to last. */
static void point_at_type(Vector *copy, const Type *type) {
    copy->type = type;
    for (size_t child = 0; child < type->fields.count; child++) {
        point_at_type((Vector *)copy->children[child], type_child(type, child));
    }
}

static const Vector *copy_flat(Block *block, size_t column, const Vector *source) {
    Vector *copy = vector_copy(block->arena, source);
    point_at_type(copy, type_child(block->schema, column));
    return copy;
}

static bool dictionary_is_worth_keeping(const Vector *vector) {
    return vector->form == VECTOR_DICTIONARY && vector->dictionary_id && vector->type->storage == STORAGE_STRING &&
           vector->dictionary->count <= BLOCK_MAX_DICTIONARY;
}

static const Vector *copy_column(Block *block, size_t column, const Vector *source) {
    Arena *arena = block->arena;
    if (source->form == VECTOR_CONSTANT) {
        return vector_repeat(arena, copy_flat(block, column, vector_slice(block->scratch, source, 0, 1)), 0,
                             source->count);
    }
    if (!dictionary_is_worth_keeping(source)) {
        return copy_flat(block, column, source);
    }
    KeptDictionary *kept = &block->dictionaries[column];
    if (kept->id != source->dictionary_id) {
        *kept = (KeptDictionary){source->dictionary_id, copy_flat(block, column, source->dictionary)};
    }
    Vector *copy = arena_copy(arena, source, sizeof(*source));
    copy->dictionary = kept->copy;
    copy->indexes = arena_copy(arena, source->indexes, source->count * sizeof(uint32_t));
    if (source->validity) {
        copy->validity = arena_copy(arena, source->validity, bitmap_words(source->count) * sizeof(uint64_t));
    }
    return copy;
}

static void append_long_run(Block *block, const Batch *batch, Selection selection) {
    release_waiting_rows(block);
    Batch copy = batch_new(block->arena, block->schema->fields.count, selection.count);
    bool whole = !selection.rows && selection.count == batch->rows;
    for (size_t column = 0; column < copy.column_count; column++) {
        const Vector *source = batch->columns[column];
        copy.columns[column] =
            copy_column(block, column, whole ? source : vector_select(block->scratch, source, selection));
    }
    list_push(block->arena, &block->batches, copy);
    arena_reset(block->scratch);
}

bool block_append(Block *block, const Batch *batch, Selection selection, Error *err) {
    if (selection.count == 0) {
        return true;
    }
    start_filling(block);
    if (selection.count >= SHORT_RUN) {
        append_long_run(block, batch, selection);
    } else if (!append_short_run(block, batch, selection, err)) {
        return false;
    }
    block->rows += selection.count;
    return arena_check(block->arena, err);
}

bool block_adopt(Block *block, const Batch *batch, Error *err) {
    release_waiting_rows(block);
    if (batch->rows > 0) {
        list_push(block->arena, &block->batches, *batch);
        block->rows += batch->rows;
    }
    return arena_check(block->arena, err);
}

bool block_seal(Block *block, Error *err) {
    release_waiting_rows(block);
    arena_free(block->filling);
    block->filling = NULL;
    return arena_check(block->arena, err);
}

Arena *block_arena(Block *block) { return block->arena; }
const Type *block_schema(const Block *block) { return block->schema; }
BlockTag block_tag(const Block *block) { return block->tag; }
uint64_t block_rows(const Block *block) { return block->rows; }
size_t block_size(const Block *block) { return arena_size(block->arena); }

bool block_read(Block *block, UNUSED Arena *arena, BatchList *batches, UNUSED Error *err) {
    *batches = (BatchList){block->batches.items, block->batches.count};
    return true;
}

bool block_encode(Block *block, Buffer *out, Error *err) {
    buffer_put_number(out, block->tag.bucket);
    buffer_put_number(out, block->tag.partition);
    type_encode(block->schema, out);
    buffer_put_number(out, block->batches.count);
    for (size_t at = 0; at < block->batches.count; at++) {
        if (!batch_encode(&block->batches.items[at], out, err)) {
            return false;
        }
    }
    return true;
}

static bool decode_contents(Block *block, ByteReader *in, Error *err) {
    block->tag.bucket = (uint32_t)bytes_get_number(in);
    block->tag.partition = (uint32_t)bytes_get_number(in);
    block->schema = type_decode(in, block->arena);
    size_t count = bytes_get_count(in);
    for (size_t at = 0; at < count && !in->failed; at++) {
        Batch batch;
        if (!batch_decode(in, block->schema, block->arena, &batch, err) || !block_adopt(block, &batch, err)) {
            return false;
        }
    }
    return !in->failed || error_internal(err, "A block's bytes end early");
}

Block *block_decode(ByteReader *in, Budget *budget, Error *err) {
    Block *block = block_create(budget, NULL, (BlockTag){0}, err);
    if (block && !decode_contents(block, in, err)) {
        block_free(block);
        return NULL;
    }
    return block;
}

uint64_t blocks_rows(BlockList blocks) {
    uint64_t rows = 0;
    for (size_t at = 0; at < blocks.count; at++) {
        rows += blocks.items[at]->rows;
    }
    return rows;
}

bool blocks_read(BlockList blocks, Arena *arena, BatchList *batches, Error *err) {
    *batches = (BatchList){0};
    for (size_t at = 0; at < blocks.count; at++) {
        BatchList own;
        if (!block_read(blocks.items[at], arena, &own, err)) {
            return false;
        }
        list_append(arena, batches, own);
    }
    return true;
}
