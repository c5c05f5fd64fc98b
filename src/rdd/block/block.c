/* Filling blocks. */
#include "rdd/block/block_private.h"

#include "vector/builder.h"

/* Runs shorter than this wait to be joined, so that readers are not handed many tiny batches. */
enum { SHORT_RUN = 256 };

/* The block's copy of the dictionary that a column last came with. */
typedef struct KeptDictionary {
    uint64_t id;
    const Vector *copy;
} KeptDictionary;

struct Filling {
    Arena *arena;
    Arena *scratch;
    KeptDictionary *dictionaries;
    VectorBuilder **waiting;
    uint32_t waiting_rows;
    size_t waiting_size;
};

static void start_filling(Block *block) {
    if (!block->filling) {
        Arena *arena = arena_child(block->arena);
        block->filling = ARENA_NEW(arena, Filling);
        *block->filling = (Filling){.arena = arena,
                                    .scratch = arena_child(arena),
                                    .dictionaries = ARENA_ARRAY(arena, KeptDictionary, block->schema->fields.count)};
    }
}

static void release_waiting_rows(Block *block) {
    if (!block->filling || block->filling->waiting_rows == 0) {
        return;
    }
    Batch batch = batch_new(block->arena, block->schema->fields.count, block->filling->waiting_rows);
    for (size_t column = 0; column < batch.column_count; column++) {
        batch.columns[column] = vector_copy(block->arena, builder_vector(block->filling->waiting[column]));
        builder_clear(block->filling->waiting[column]);
    }
    list_push(block->arena, &block->batches, batch);
    block->filling->waiting_rows = 0;
    block->filling->waiting_size = 0;
}

static bool append_short_run(Block *block, const Batch *batch, Selection selection, Error *err) {
    size_t column_count = block->schema->fields.count;
    if (!block->filling->waiting) {
        block->filling->waiting = ARENA_ARRAY(block->filling->arena, VectorBuilder *, column_count);
        for (size_t column = 0; column < column_count; column++) {
            block->filling->waiting[column] = builder_new(block->filling->arena, type_child(block->schema, column));
        }
    }
    if (block->filling->waiting_rows + selection.count > BATCH_ROWS) {
        release_waiting_rows(block);
    }
    block->filling->waiting_size = 0;
    for (size_t column = 0; column < column_count; column++) {
        if (!builder_append(block->filling->waiting[column], batch->columns[column], selection, err)) {
            return false;
        }
        block->filling->waiting_size += builder_size(block->filling->waiting[column]);
    }
    block->filling->waiting_rows += selection.count;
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
        return vector_repeat(arena, copy_flat(block, column, vector_slice(block->filling->scratch, source, 0, 1)), 0,
                             source->count);
    }
    if (!dictionary_is_worth_keeping(source)) {
        return copy_flat(block, column, source);
    }
    KeptDictionary *kept = &block->filling->dictionaries[column];
    if (kept->id != source->dictionary_id) {
        *kept = (KeptDictionary){.id = source->dictionary_id, .copy = copy_flat(block, column, source->dictionary)};
    }
    Vector *copy = arena_copy(arena, source, sizeof(*source));
    copy->dictionary = kept->copy;
    copy->indexes = arena_copy(arena, source->indexes, source->count * sizeof(uint32_t));
    if (source->validity) {
        copy->validity = arena_copy(arena, source->validity, bitmap_words(source->count) * sizeof(uint64_t));
    }
    return copy;
}

/* About the room that a copy takes, but for the text of long strings and the items of lists. */
static size_t copy_size(const Vector *vector, size_t rows) {
    enum { VECTOR_OVERHEAD = sizeof(Vector) + 64 };
    if (vector->form == VECTOR_CONSTANT) {
        return 2 * (size_t)VECTOR_OVERHEAD;
    }
    size_t width = dictionary_is_worth_keeping(vector) ? sizeof(uint32_t) : vector->type->width;
    size_t size = VECTOR_OVERHEAD + rows * width + (vector->validity ? rows / 8 : 0);
    for (size_t at = 0; vector->type->id == TYPE_STRUCT && at < vector->type->fields.count; at++) {
        size += copy_size(vector_base(vector)->children[at], rows);
    }
    return size;
}

/* An arena that doubles would leave a third of a small block unused, and a cache may keep thousands of those. */
static void expect_copy(Block *block, const Batch *batch, size_t rows) {
    enum { FEW_BATCHES = 2 };
    size_t size = 0;
    for (size_t column = 0; block->batches.count < FEW_BATCHES && column < block->schema->fields.count; column++) {
        size += copy_size(batch->columns[column], rows);
    }
    arena_expect(block->arena, size);
}

static void append_long_run(Block *block, const Batch *batch, Selection selection) {
    release_waiting_rows(block);
    expect_copy(block, batch, selection.count);
    Batch copy = batch_new(block->arena, block->schema->fields.count, selection.count);
    bool whole = !selection.rows && selection.count == batch->rows;
    for (size_t column = 0; column < copy.column_count; column++) {
        const Vector *source = batch->columns[column];
        copy.columns[column] =
            copy_column(block, column, whole ? source : vector_select(block->filling->scratch, source, selection));
    }
    list_push(block->arena, &block->batches, copy);
    arena_reset(block->filling->scratch);
}

bool block_append(Block *block, const Batch *batch, Selection selection, Error *err) {
    ASSERT(!block->sealed && batch->column_count >= block->schema->fields.count);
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

bool block_seal(Block *block, Error *err) {
    if (block->sealed) {
        return true;
    }
    release_waiting_rows(block);
    arena_free(block->filling ? block->filling->arena : NULL);
    block->filling = NULL;
    block->size = arena_size(block->arena);
    block->sealed = true;
    return arena_check(block->arena, err) && block_enter_store(block, err);
}

const Type *block_schema(const Block *block) { return block->schema; }
BlockTag block_tag(const Block *block) { return block->tag; }
BlockHome *block_home(const Block *block) { return block->home; }
uint32_t block_position(const Block *block) { return block->position; }
bool block_is_lost(Block *block) { return block->home && block->home->is_lost && block->home->is_lost(block->home); }
uint64_t block_rows(const Block *block) { return block->rows; }

size_t block_size(const Block *block) {
    if (block->sealed) {
        return block->size;
    }
    return arena_size(block->arena) + (block->filling ? block->filling->waiting_size : 0);
}

void blocks_free(BlockList blocks) {
    for (size_t at = 0; at < blocks.count; at++) {
        block_free(blocks.items[at]);
    }
}

uint64_t blocks_rows(BlockList blocks) {
    uint64_t rows = 0;
    for (size_t at = 0; at < blocks.count; at++) {
        rows += blocks.items[at]->rows;
    }
    return rows;
}

size_t blocks_size(BlockList blocks) {
    size_t size = 0;
    for (size_t at = 0; at < blocks.count; at++) {
        size += block_size(blocks.items[at]);
    }
    return size;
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
