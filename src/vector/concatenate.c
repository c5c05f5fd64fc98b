/* Joins batches end to end. All room is taken first, and then each chunk of each column is filled by one thread. */
#include "vector/concatenate.h"

#include "vector/builder.h"
#include "vector/gather.h"

enum {
    MAX_DICTIONARY_ENTRIES = 4096,
    CHUNK_ROWS = 1 << 16, /* a multiple of 64, so that no two chunks share a word of validity */
};

typedef struct WholeColumn {
    const Type *type;
    Vector *flat;            /* of a column that is not nested */
    uint32_t *indexes;       /* where that is a dictionary */
    uint32_t *first_entries; /* the same: where each batch's entries begin */
    /* A nested column is built by one thread, in an arena of its own. */
    Arena *arena;
    const Vector *nested;
    Error *error;
} WholeColumn;

typedef struct Concatenation {
    const Batch *batches;
    size_t batch_count;
    uint32_t rows;
    uint32_t *first_rows;  /* of each batch */
    size_t *first_batches; /* of each chunk */
    size_t chunk_count;
    WholeColumn *columns;
} Concatenation;

static const Vector *piece_at(const Concatenation *work, size_t batch, size_t column) {
    return work->batches[batch].columns[column];
}

/* Neighbouring batches of one row group usually share a dictionary, which is then copied only once. */
static bool continues_dictionary(const Concatenation *work, size_t batch, size_t column) {
    const Vector *piece = piece_at(work, batch, column), *before = batch ? piece_at(work, batch - 1, column) : NULL;
    return before && piece->form == VECTOR_DICTIONARY && before->form == VECTOR_DICTIONARY &&
           before->dictionary == piece->dictionary;
}

static uint32_t slot_count(const Vector *piece) {
    return piece->form == VECTOR_CONSTANT ? 1 : vector_base(piece)->count;
}

/* It stops counting once they are too many. */
static uint64_t count_entries(const Concatenation *work, size_t column) {
    uint64_t entries = 0;
    for (size_t batch = 0; batch < work->batch_count && entries <= MAX_DICTIONARY_ENTRIES; batch++) {
        entries += continues_dictionary(work, batch, column) ? 0 : slot_count(piece_at(work, batch, column));
    }
    return entries;
}

/* Lays the pieces' dictionaries end to end. A string that is in two of them gets two entries. */
static bool prepare_dictionary(Arena *arena, Concatenation *work, size_t column, Error *err) {
    WholeColumn *whole = &work->columns[column];
    Vector *dictionary = vector_new(arena, whole->type, (uint32_t)count_entries(work, column));
    whole->first_entries = ARENA_ARRAY(arena, uint32_t, work->batch_count);
    uint32_t first_entry = 0, entries = 0;
    for (size_t batch = 0; batch < work->batch_count; batch++) {
        const Vector *piece = piece_at(work, batch, column);
        if (!continues_dictionary(work, batch, column)) {
            first_entry = entries;
            entries += slot_count(piece);
            memcpy((StringView *)dictionary->values + first_entry, vector_base(piece)->values,
                   slot_count(piece) * sizeof(StringView));
        }
        whole->first_entries[batch] = first_entry;
    }
    whole->flat->form = VECTOR_DICTIONARY;
    whole->flat->dictionary = dictionary;
    whole->flat->dictionary_id = vector_new_dictionary_id();
    whole->flat->indexes = whole->indexes = arena_try(arena, work->rows, sizeof(uint32_t), err);
    return whole->indexes;
}

static void free_arena(void *arena) { arena_free(arena); }

static bool prepare_column(Arena *arena, Concatenation *work, size_t column, Error *err) {
    WholeColumn *whole = &work->columns[column];
    if (type_is_nested(whole->type)) {
        whole->error = ARENA_NEW(arena, Error);
        whole->arena = arena_create(arena_budget(arena), err);
        arena_defer(arena, free_arena, whole->arena);
        return whole->arena;
    }
    Vector *flat = whole->flat = ARENA_NEW(arena, Vector);
    *flat = (Vector){.type = whole->type, .count = work->rows};
    for (size_t batch = 0; batch < work->batch_count && !flat->validity; batch++) {
        if (piece_at(work, batch, column)->validity &&
            !(flat->validity = arena_try(arena, bitmap_words(work->rows), sizeof(uint64_t), err))) {
            return false;
        }
    }
    if (whole->type->storage == STORAGE_STRING && work->rows && count_entries(work, column) <= MAX_DICTIONARY_ENTRIES) {
        return prepare_dictionary(arena, work, column, err);
    }
    flat->values = arena_try(arena, work->rows, whole->type->width, err);
    return flat->values;
}

/* A list's entries point into its own piece's children, so the values cannot just be copied. */
static void build_nested(const Concatenation *work, size_t column) {
    WholeColumn *whole = &work->columns[column];
    VectorBuilder *builder = builder_new(whole->arena, whole->type);
    for (size_t batch = 0; batch < work->batch_count; batch++) {
        const Vector *piece = piece_at(work, batch, column);
        if (!builder_append_range(builder, piece, 0, piece->count, whole->error)) {
            return;
        }
    }
    const Vector *built = builder_vector(builder);
    whole->nested = arena_check(whole->arena, whole->error) ? built : NULL;
}

static void copy_rows(const WholeColumn *whole, size_t to, const Vector *piece, size_t batch, RowSet rows) {
    if (whole->indexes) {
        const uint32_t *slots = gather_slots(whole->indexes + to, piece, rows);
        for (size_t at = 0; at < rows.count; at++) {
            whole->indexes[to + at] = slots[at] + whole->first_entries[batch];
        }
    } else {
        gather_values((char *)whole->flat->values + to * whole->type->width, piece, rows);
    }
    gather_nulls(whole->flat->validity, to, piece, rows);
}

static void fill_chunk(void *context, size_t index) {
    const Concatenation *work = context;
    size_t column = index / work->chunk_count, chunk = index % work->chunk_count;
    const WholeColumn *whole = &work->columns[column];
    if (!whole->flat) {
        if (chunk == 0) {
            build_nested(work, column);
        }
        return;
    }
    size_t row = chunk * CHUNK_ROWS, end = MIN(row + CHUNK_ROWS, work->rows);
    if (whole->flat->validity) {
        memset(whole->flat->validity + row / 64, 0xff, bitmap_words(end - row) * sizeof(uint64_t));
    }
    for (size_t batch = work->first_batches[chunk]; row < end; batch++) {
        RowSet rows = {.first = (uint32_t)row - work->first_rows[batch]};
        rows.count = (uint32_t)MIN(work->batches[batch].rows - rows.first, end - row);
        copy_rows(whole, row, piece_at(work, batch, column), batch, rows);
        row += rows.count;
    }
}

static bool place_batches(Arena *arena, Concatenation *work, Error *err) {
    uint64_t rows = 0;
    work->first_rows = ARENA_ARRAY(arena, uint32_t, work->batch_count);
    for (size_t batch = 0; batch < work->batch_count; batch++) {
        work->first_rows[batch] = (uint32_t)rows;
        rows += work->batches[batch].rows;
    }
    if (rows >= UINT32_MAX) {
        return error_limit(err, "The number of rows that one task holds", UINT32_MAX - 1);
    }
    work->rows = (uint32_t)rows;
    work->chunk_count = MAX(round_up(rows, CHUNK_ROWS) / CHUNK_ROWS, 1);
    work->first_batches = ARENA_ARRAY(arena, size_t, work->chunk_count);
    for (size_t chunk = 1, batch = 0; chunk < work->chunk_count; chunk++) {
        while (work->first_rows[batch] + work->batches[batch].rows <= chunk * CHUNK_ROWS) {
            batch++;
        }
        work->first_batches[chunk] = batch;
    }
    return true;
}

bool batches_concatenate_on(ThreadPool *pool, Arena *arena, const Type *schema, const Batch *batches,
                            size_t batch_count, Batch *whole, Error *err) {
    size_t column_count = schema->fields.count;
    Concatenation work = {
        .batches = batches, .batch_count = batch_count, .columns = ARENA_ARRAY(arena, WholeColumn, column_count)};
    if (!place_batches(arena, &work, err)) {
        return false;
    }
    for (size_t column = 0; column < column_count; column++) {
        work.columns[column].type = type_child(schema, column);
        if (!prepare_column(arena, &work, column, err)) {
            return false;
        }
    }
    thread_pool_run(pool, column_count * work.chunk_count, fill_chunk, &work);
    *whole = batch_new(arena, column_count, work.rows);
    for (size_t column = 0; column < column_count; column++) {
        whole->columns[column] = work.columns[column].flat ? work.columns[column].flat : work.columns[column].nested;
        if (!whole->columns[column]) {
            *err = *work.columns[column].error;
            return false;
        }
    }
    return true;
}

bool batches_concatenate(Arena *arena, const Type *schema, const Batch *batches, size_t batch_count, Batch *whole,
                         Error *err) {
    return batches_concatenate_on(NULL, arena, schema, batches, batch_count, whole, err);
}
