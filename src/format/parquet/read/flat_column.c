/* Reads the chosen rows of a top-level leaf, one page's share of them at a time. */
#include "format/parquet/read/flat_column.h"

#include "format/parquet/read/pages/presence.h"

struct FlatColumn {
    ChunkReader chunk;
    bool is_optional;
    bool is_loaded;
    int64_t row;      /* the next one that the page's decoders would give */
    int64_t page_end; /* the row after the page's last */
};

/* The vector that one read is filling. */
typedef struct Output {
    Vector *vector;
    uint32_t *indexes; /* while it is in DICTIONARY form */
    uint32_t done;
} Output;

FlatColumn *flat_column_open(GroupContext *context, const SchemaNode *leaf, const Field *field, Error *err) {
    FlatColumn *column = ARENA_NEW(context->arena, FlatColumn);
    column->is_optional = leaf->levels.definition > 0;
    if (!chunk_reader_init(&column->chunk, context, leaf, field->type, field->name, err)) {
        return NULL;
    }
    column->chunk.may_stream = true;
    return column;
}

const Conversion *flat_column_conversion(const FlatColumn *column) { return &column->chunk.conversion; }

/* Sets only `count` if no row is NULL. */
static bool read_presence(FlatColumn *column, uint32_t rows, Presence *presence, Error *err) {
    column->row += rows;
    presence->count = rows;
    if (!column->is_optional || hybrid_skip_if_all(&column->chunk.definitions, rows, 1)) {
        return true;
    }
    if (!hybrid_read_bitmap(&column->chunk.definitions, presence->bits, rows)) {
        return chunk_levels_corrupt(&column->chunk, err);
    }
    presence_count(presence, rows);
    return true;
}

/* Passes over pages until the one that holds `row`. */
static bool find_page(FlatColumn *column, int64_t row, Error *err) {
    while (row >= column->page_end) {
        if (!page_reader_next(&column->chunk.pages, err)) {
            return false;
        }
        column->row = column->page_end;
        column->page_end += column->chunk.pages.header.value_count;
        column->is_loaded = false;
    }
    return true;
}

static bool load_page(FlatColumn *column, Error *err) {
    column->is_loaded = column->is_loaded || chunk_load_page(&column->chunk, err);
    return column->is_loaded;
}

bool flat_column_limit_batch(FlatColumn *column, int64_t first_row, uint32_t *rows, Error *err) {
    if (!chunk_is_heavy(&column->chunk)) {
        return true;
    }
    bool ok = find_page(column, first_row, err);
    *rows = (uint32_t)MIN(*rows, column->page_end - first_row);
    return ok;
}

static bool skip_to(FlatColumn *column, int64_t row, Error *err) {
    Presence presence;
    while (column->row < row) {
        if (!read_presence(column, (uint32_t)MIN(row - column->row, BATCH_ROWS), &presence, err) ||
            !chunk_skip_values(&column->chunk, presence.count, err)) {
            return false;
        }
    }
    return true;
}

/* `valid` has a bit for each of the next `count` rows of the output. */
static void mark_nulls(Arena *arena, const uint64_t *valid, uint32_t count, Output *output) {
    Vector *vector = output->vector;
    if (!vector->validity) {
        vector->validity = bitmap_new_full(arena, vector->count + 64);
    }
    uint64_t *words = vector->validity + output->done / 64;
    for (size_t word = 0; word < bitmap_words(count); word++) {
        uint64_t nulls = ~valid[word] & UINT64_MAX >> (64 - MIN(count - word * 64, 64));
        words[word] &= ~(nulls << output->done % 64);
        words[word + 1] &= ~(nulls >> 1 >> (63 - output->done % 64));
    }
}

/* Values stay in DICTIONARY form until a page that does without the dictionary. */
static void choose_form(const ChunkReader *chunk, Output *output) {
    Arena *arena = chunk->context->batch_arena;
    Vector *vector = output->vector;
    size_t width = vector->type->width;
    if (output->done == 0 && chunk->is_coded && chunk->keeps_codes) {
        output->indexes = arena_allocate(arena, (vector->count + UNPACK_SLACK) * sizeof(uint32_t));
    } else if (output->done == 0) {
        vector->values = arena_allocate(arena, vector->count * width);
    } else if (output->indexes && !chunk->is_coded) {
        vector->values = arena_allocate(arena, vector->count * width);
        conversion_gather_values(chunk->dictionary->values, width,
                                 (Selection){.rows = output->indexes, .count = output->done}, vector->values);
        output->indexes = NULL;
    }
}

static void *output_slot(const Output *output, size_t slot) {
    return (char *)output->vector->values + slot * output->vector->type->width;
}

/* Appends the values at `picks` among the next `span`. If `spread` is not NULL, they then move to the rows that it has.
 */
static bool take_values(ChunkReader *chunk, uint32_t span, Selection picks, const Presence *spread, Output *output,
                        Error *err) {
    uint32_t slot = output->done, count = spread ? spread->rows : picks.count;
    output->done += count;
    if (!chunk->is_coded) {
        bool page_turns = output->done < output->vector->count;
        return chunk_take_values(chunk, span, picks, output_slot(output, slot), err) &&
               (!page_turns || chunk_keep_values(chunk, output_slot(output, slot), count, err));
    }
    uint32_t room[BATCH_ROWS + UNPACK_SLACK];
    uint32_t *indexes = output->indexes ? output->indexes + slot : room;
    if (!chunk_take_indexes(chunk, span, picks, indexes, err)) {
        return false;
    }
    if (spread) {
        presence_spread(spread, indexes);
    }
    return output->indexes ||
           chunk_look_up(chunk, (Selection){.rows = indexes, .count = count}, output_slot(output, slot), err);
}

/* Appends `rows`, which count from the column's current row and lie in its page. */
static bool read_from_page(FlatColumn *column, Selection rows, Output *output, Error *err) {
    ChunkReader *chunk = &column->chunk;
    Arena *arena = chunk->context->batch_arena;
    uint32_t span = selection_at(rows, rows.count - 1) + 1;
    Selection picks = {.rows = span == rows.count ? NULL : rows.rows, .count = rows.count};
    Presence presence;
    if (!read_presence(column, span, &presence, err)) {
        return false;
    }
    choose_form(chunk, output);
    if (presence.count == span) {
        return take_values(chunk, span, picks, NULL, output, err);
    }
    if (!picks.rows && chunk->is_coded) {
        mark_nulls(arena, presence.bits, span, output);
        return take_values(chunk, presence.count, (Selection){.count = presence.count}, &presence, output, err);
    }
    uint32_t positions[BATCH_ROWS];
    uint64_t valid[BATCH_WORDS];
    presence_find_positions(&presence, picks, positions, valid);
    mark_nulls(arena, valid, picks.count, output);
    return take_values(chunk, presence.count, (Selection){.rows = positions, .count = picks.count}, NULL, output, err);
}

/* Those of `selection`, from its `done`th on, that lie below `end`, renumbered from `start`. `room` may hold them. */
static Selection rows_in_page(Selection selection, uint32_t done, uint32_t start, int64_t end, uint32_t *room) {
    if (!selection.rows) {
        return (Selection){.rows = NULL, .count = (uint32_t)MIN(end, selection.count) - done};
    }
    if (start == 0 && selection.rows[selection.count - 1] < end) {
        return selection;
    }
    uint32_t count = 0;
    for (size_t at = done; at < selection.count && selection.rows[at] < end; at++) {
        room[count++] = selection.rows[at] - start;
    }
    return (Selection){.rows = room, .count = count};
}

const Vector *flat_column_read(FlatColumn *column, int64_t first_row, Selection selection, Error *err) {
    const ChunkReader *chunk = &column->chunk;
    Output output = {.vector = ARENA_NEW(chunk->context->batch_arena, Vector)};
    Vector *vector = output.vector;
    vector->type = chunk->conversion.type;
    vector->count = selection.count;
    while (output.done < selection.count) {
        if (!find_page(column, first_row + selection_at(selection, output.done), err) || !load_page(column, err) ||
            !skip_to(column, first_row, err)) {
            return NULL;
        }
        uint32_t room[BATCH_ROWS];
        uint32_t start = (uint32_t)(column->row - first_row);
        Selection rows = rows_in_page(selection, output.done, start, column->page_end - first_row, room);
        if (!read_from_page(column, rows, &output, err)) {
            return NULL;
        }
    }
    if (output.indexes) {
        vector->form = VECTOR_DICTIONARY;
        vector->indexes = output.indexes;
        vector->dictionary = chunk->dictionary;
        vector->dictionary_id = chunk->dictionary_id;
    }
    return vector;
}
