/* Cuts a leaf's levels into rows. A row ends only where the next begins, which may be in another page. */
#include "format/parquet/read/nested_leaf.h"

#include "base/os/simd.h"

struct NestedLeaf {
    ChunkReader chunk;
    Levels highest;
    Levels item_levels;
    int64_t row;       /* the next to be read */
    size_t page_left;  /* levels of the loaded page that are not yet decoded */
    size_t page_start; /* where in `values` those of the loaded page begin */
    /* Levels that are decoded, and from `next` on not yet used. */
    uint8_t ahead_repetitions[BATCH_ROWS];
    uint8_t ahead_definitions[BATCH_ROWS];
    size_t next;
    size_t ahead;
    /* The rows that are being read. */
    Growable repetitions;
    Growable definitions;
    Growable values;
};

NestedLeaf *nested_leaf_open(GroupContext *context, const SchemaNode *node, Levels item_levels, const Type *type,
                             Str column, Error *err) {
    NestedLeaf *leaf = ARENA_NEW(context->arena, NestedLeaf);
    leaf->highest = node->levels;
    leaf->item_levels = item_levels;
    growable_init(&leaf->repetitions, context->arena);
    growable_init(&leaf->definitions, context->arena);
    growable_init(&leaf->values, context->arena);
    return chunk_reader_init(&leaf->chunk, context, node, type, column, err) ? leaf : NULL;
}

bool nested_leaf_corrupt(const NestedLeaf *leaf, Error *err) { return chunk_levels_corrupt(&leaf->chunk, err); }

static ALWAYS_INLINE uint32_t count_from_body(const uint8_t *levels, size_t count, uint8_t least) {
    uint16_t found = 0;
    for (size_t at = 0; at < count; at++) {
        found += levels[at] >= least;
    }
    return found;
}
/* How many of at most BATCH_ROWS levels are at least `least`. */
SIMD_FUNCTION(uint32_t, count_from, (const uint8_t *levels, size_t count, uint8_t least), (levels, count, least))

/* Levels that can only be 0 are not stored, and stay as they were allocated. */
static bool decode_levels(HybridDecoder *decoder, uint8_t highest, uint8_t *levels, size_t count) {
    if (highest == 0) {
        return true;
    }
    if (hybrid_read_bytes(decoder, levels, count) < count) {
        return false;
    }
    uint8_t found = 0;
    for (size_t at = 0; at < count; at++) {
        found = MAX(found, levels[at]);
    }
    return found <= highest;
}

/* Loads the next page. Where a level is a row, pages within the `*skippable` rows are passed over and taken off. */
static bool turn_page(NestedLeaf *leaf, int64_t *skippable, Error *err) {
    ChunkReader *chunk = &leaf->chunk;
    size_t borrowed = leaf->values.size - leaf->page_start;
    if (borrowed > 0 && !chunk_keep_values(chunk, (char *)leaf->values.data + leaf->page_start,
                                           borrowed / chunk->conversion.type->width, err)) {
        return false;
    }
    leaf->page_start = leaf->values.size;
    while (page_reader_next(&chunk->pages, err)) {
        leaf->page_left = chunk->pages.header.value_count;
        if (!skippable || leaf->highest.repetition > 0 || (int64_t)leaf->page_left > *skippable) {
            return chunk_load_page(chunk, err);
        }
        *skippable -= (int64_t)leaf->page_left;
    }
    return false;
}

static bool decode_ahead(NestedLeaf *leaf, Error *err) {
    ChunkReader *chunk = &leaf->chunk;
    leaf->next = 0;
    leaf->ahead = MIN(leaf->page_left, BATCH_ROWS);
    leaf->page_left -= leaf->ahead;
    return (decode_levels(&chunk->repetitions, leaf->highest.repetition, leaf->ahead_repetitions, leaf->ahead) &&
            decode_levels(&chunk->definitions, leaf->highest.definition, leaf->ahead_definitions, leaf->ahead)) ||
           nested_leaf_corrupt(leaf, err);
}

/* How many of the levels ahead belong to the current row and `*rows` more. Takes off the rows that they begin. */
static size_t levels_of_rows(const NestedLeaf *leaf, int64_t *rows) {
    size_t end = leaf->next;
    int64_t left = *rows;
    /* No more rows can begin in a stretch than it has levels. */
    for (size_t stretch; (stretch = (size_t)MIN(left, (int64_t)(leaf->ahead - end))) >= 32; end += stretch) {
        left -= (int64_t)(stretch - count_from(leaf->ahead_repetitions + end, stretch, 1));
    }
    for (; end < leaf->ahead && (left > 0 || leaf->ahead_repetitions[end] != 0); end++) {
        left -= leaf->ahead_repetitions[end] == 0;
    }
    *rows = left;
    return end - leaf->next;
}

static bool pass_values(NestedLeaf *leaf, const uint8_t *definitions, size_t count, Error *err) {
    return chunk_skip_values(&leaf->chunk, count_from(definitions, count, leaf->highest.definition), err);
}

/* A NULL takes the value before it. */
static void find_positions(const NestedLeaf *leaf, const uint8_t *definitions, size_t count, uint32_t *positions) {
    uint8_t has_value = leaf->highest.definition, has_slot = leaf->item_levels.definition;
    for (size_t at = 0, stored = 0, slots = 0; at < count; at++) {
        stored += definitions[at] == has_value;
        positions[slots] = (uint32_t)MAX(stored, 1) - 1;
        slots += definitions[at] >= has_slot;
    }
}

static bool append_values(NestedLeaf *leaf, const uint8_t *definitions, size_t count, Error *err) {
    uint32_t positions[BATCH_ROWS];
    uint32_t stored = count_from(definitions, count, leaf->highest.definition);
    uint32_t slots = count_from(definitions, count, leaf->item_levels.definition);
    if (slots != stored) {
        find_positions(leaf, definitions, count, positions);
    }
    size_t size = (size_t)slots * leaf->chunk.conversion.type->width;
    void *out = growable_reserve(&leaf->values, size, err);
    Selection picks = {.rows = slots == stored ? NULL : positions, .count = slots};
    if (!out || !chunk_take_values(&leaf->chunk, stored, picks, out, err)) {
        return false;
    }
    leaf->values.size += size;
    return true;
}

static bool consume(NestedLeaf *leaf, size_t count, bool keep, Error *err) {
    const uint8_t *repetitions = leaf->ahead_repetitions + leaf->next;
    const uint8_t *definitions = leaf->ahead_definitions + leaf->next;
    bool has_values = leaf->chunk.conversion.type != NULL;
    leaf->next += count;
    if (!keep) {
        return !has_values || pass_values(leaf, definitions, count, err);
    }
    if (leaf->definitions.size + count > INT32_MAX) {
        return error_limit(err, "The number of list items in a batch of rows", INT32_MAX);
    }
    return growable_append(&leaf->repetitions, repetitions, count, err) &&
           growable_append(&leaf->definitions, definitions, count, err) &&
           (!has_values || append_values(leaf, definitions, count, err));
}

static bool advance(NestedLeaf *leaf, int64_t rows, bool keep, Error *err) {
    do {
        if (leaf->next == leaf->ahead) {
            bool at_end = leaf->page_left == 0 && leaf->chunk.pages.values_left == 0;
            if (rows == 0 && (at_end || leaf->highest.repetition == 0)) {
                return true;
            }
            if ((leaf->page_left == 0 && !turn_page(leaf, keep ? NULL : &rows, err)) || !decode_ahead(leaf, err)) {
                return false;
            }
        }
        if (!consume(leaf, levels_of_rows(leaf, &rows), keep, err)) {
            return false;
        }
    } while (leaf->next == leaf->ahead);
    return true;
}

/* Counts the rows that begin in the loaded page, from the next on, until there are enough or their levels are too many.
 */
static uint32_t count_rows_ahead(const NestedLeaf *leaf, uint32_t enough, size_t most_levels) {
    HybridDecoder decoder = leaf->chunk.repetitions;
    uint8_t decoded[BATCH_ROWS];
    const uint8_t *levels = leaf->ahead_repetitions + leaf->next;
    size_t count = leaf->ahead - leaf->next, left = leaf->page_left;
    uint32_t rows = 0;
    for (size_t seen = 0; count > 0 && rows < enough && seen < most_levels; levels = decoded) {
        rows += (uint32_t)count - count_from(levels, count, 1);
        seen += count;
        count = hybrid_read_bytes(&decoder, decoded, MIN(left, BATCH_ROWS));
        left -= count;
    }
    return rows;
}

bool nested_leaf_limit_batch(NestedLeaf *leaf, int64_t first_row, uint32_t *rows, Error *err) {
    enum { LEVEL_SIZE = 32 }; /* with a value, and the room that it takes to grow and be assembled */
    if (!chunk_is_heavy(&leaf->chunk)) {
        return true;
    }
    leaf->values.size = leaf->page_start = 0;
    if (first_row > leaf->row && !advance(leaf, first_row - leaf->row, false, err)) {
        return false;
    }
    leaf->row = first_row;
    if (leaf->next == leaf->ahead &&
        ((leaf->page_left == 0 && !turn_page(leaf, NULL, err)) || !decode_ahead(leaf, err))) {
        return false;
    }
    size_t in_page = leaf->highest.repetition == 0
                         ? leaf->ahead - leaf->next + leaf->page_left
                         : count_rows_ahead(leaf, *rows, leaf->chunk.context->batch_size / LEVEL_SIZE);
    *rows = (uint32_t)MIN(*rows, MAX(in_page, 1));
    return true;
}

bool nested_leaf_read(NestedLeaf *leaf, int64_t first_row, Selection chosen, LeafRows *rows, Error *err) {
    leaf->repetitions.size = leaf->definitions.size = leaf->values.size = leaf->page_start = 0;
    for (size_t at = 0, run; at < chosen.count; at += run) {
        int64_t row = first_row + selection_at(chosen, at);
        for (run = chosen.rows ? 1 : chosen.count;
             at + run < chosen.count && chosen.rows[at + run] == chosen.rows[at] + run; run++) {
        }
        if ((row > leaf->row && !advance(leaf, row - leaf->row, false, err)) ||
            !advance(leaf, (int64_t)run, true, err)) {
            return false;
        }
        leaf->row = row + (int64_t)run;
    }
    *rows = (LeafRows){.repetitions = leaf->repetitions.data,
                       .definitions = leaf->definitions.data,
                       .level_count = leaf->definitions.size,
                       .values = leaf->values.data};
    return true;
}
