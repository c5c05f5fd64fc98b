/* Filling blocks. */
#include "rdd/block/block_private.h"

#include "rdd/block/block_fill.h"
#include "vector/builder.h"
#include "vector/weight.h"

enum {
    /* Runs shorter than this wait to be joined, so that readers are not handed many tiny batches. */
    SHORT_RUN = 256,
    MOST_WAITING_SIZE = 256 << 10,
    /* Constants and dictionaries are written out in full when a block spills. One that is being filled is said to take
     * at least this fraction of that, so that it is sealed in time. */
    FLAT_SIZE_DIVISOR = 4,
    VECTOR_OVERHEAD = sizeof(Vector) + 64,
};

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
    size_t flat_size; /* of the runs that did not wait */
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
    if (block->filling->waiting_size > MOST_WAITING_SIZE) {
        release_waiting_rows(block);
    }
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

/* The same rows over `dictionary`, which is the block's copy of the source's. */
static const Vector *copy_indexes(Arena *arena, const Vector *source, const Vector *dictionary) {
    Vector *copy = arena_copy(arena, source, sizeof(*source));
    copy->type = dictionary->type;
    copy->dictionary = dictionary;
    copy->indexes = arena_copy(arena, source->indexes, source->count * sizeof(uint32_t));
    if (source->validity) {
        copy->validity = arena_copy(arena, source->validity, bitmap_words(source->count) * sizeof(uint64_t));
    }
    return copy;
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
    return copy_indexes(arena, source, kept->copy);
}

/* About the room that a copy takes, but for the text of long strings and the items of lists. */
static size_t copy_size(const Vector *vector, size_t rows) {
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

static void append_run(Block *block, const Batch *batch, Selection selection) {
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
    block->filling->flat_size += batch_weight(&copy);
    arena_reset(block->filling->scratch);
}

bool block_append(Block *block, const Batch *batch, Selection selection, Error *err) {
    ASSERT(!block->sealed && batch->column_count >= block->schema->fields.count);
    if (selection.count == 0) {
        return true;
    }
    start_filling(block);
    if (selection.count >= SHORT_RUN || (selection.count == batch->rows && batch_weight(batch) > MOST_WAITING_SIZE)) {
        append_run(block, batch, selection);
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

static size_t batches_for(Selection rows) { return (rows.count + (size_t)BATCH_ROWS - 1) / BATCH_ROWS; }

/* Every block has a copy of the dictionary, so its rows must be many more than the entries. */
static bool keeps_dictionary(const Vector *vector, Selection rows) {
    return dictionary_is_worth_keeping(vector) && vector->dictionary->count <= rows.count / 4;
}

/* About the room that a flat copy of the rows takes, but for what the items of lists hold. */
static size_t flat_copy_size(const Vector *vector, Selection rows) {
    const Type *type = vector->type;
    size_t size = batches_for(rows) * VECTOR_OVERHEAD + (size_t)rows.count * type->width;
    size += vector->validity ? rows.count / 8 : 0;
    for (size_t at = 0; type->storage == STORAGE_STRING && at < rows.count; at++) {
        uint32_t length = VECTOR_AT(StringView, vector, rows.rows[at]).size;
        size += length > VIEW_INLINE_SIZE ? length : 0;
    }
    for (size_t at = 0; type->id == TYPE_STRUCT && vector->form == VECTOR_FLAT && at < type->fields.count; at++) {
        size += flat_copy_size(vector->children[at], rows);
    }
    return size;
}

static size_t part_size(const Vector *vector, Selection rows) {
    if (!keeps_dictionary(vector, rows)) {
        return flat_copy_size(vector, rows);
    }
    return (batches_for(rows) + 1) * VECTOR_OVERHEAD + vector_weight(vector->dictionary) +
           rows.count * sizeof(uint32_t) + (vector->validity ? rows.count / 8 : 0);
}

static void fill_column(BlockRows part, size_t column, const Vector *source, Arena *scratch) {
    const Vector *dictionary =
        keeps_dictionary(source, part.rows) ? copy_flat(part.block, column, source->dictionary) : NULL;
    for (size_t at = 0; at < part.block->batches.count; at++) {
        Batch *batch = &part.block->batches.items[at];
        Selection rows = {.rows = part.rows.rows + at * BATCH_ROWS, .count = batch->rows};
        const Vector *chosen = vector_select(scratch, source, rows);
        batch->columns[column] =
            dictionary ? copy_indexes(part.block->arena, chosen, dictionary) : copy_flat(part.block, column, chosen);
    }
}

bool blocks_fill(const BlockRows *parts, size_t count, const Batch *source, Arena *scratch, Error *err) {
    size_t column_count = parts[0].block->schema->fields.count;
    size_t *sizes = ARENA_ARRAY(scratch, size_t, count);
    for (size_t column = 0; column < column_count; column++) {
        for (size_t at = 0; at < count; at++) {
            sizes[at] += part_size(source->columns[column], parts[at].rows);
        }
    }
    for (size_t at = 0; at < count; at++) {
        Block *block = parts[at].block;
        size_t batch_count = batches_for(parts[at].rows);
        arena_expect(block->arena, sizes[at] + batch_count * VECTOR_OVERHEAD);
        block->batches.items = ARENA_ARRAY(block->arena, Batch, batch_count);
        while (block->rows < parts[at].rows.count) {
            uint32_t rows = (uint32_t)MIN(parts[at].rows.count - block->rows, (uint64_t)BATCH_ROWS);
            block->batches.items[block->batches.count++] = batch_new(block->arena, column_count, rows);
            block->rows += rows;
        }
    }
    Arena *selections = arena_child(scratch);
    for (size_t column = 0; column < column_count; column++) {
        for (size_t at = 0; at < count; at++) {
            fill_column(parts[at], column, source->columns[column], selections);
        }
        arena_reset(selections);
    }
    for (size_t at = 0; at < count; at++) {
        if (!block_seal(parts[at].block, err)) {
            return false;
        }
    }
    return true;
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
    size_t size = arena_size(block->arena);
    const Filling *filling = block->filling;
    return filling ? MAX(size + filling->waiting_size, filling->flat_size / FLAT_SIZE_DIVISOR) : size;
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
