/* Builds nested vectors. Any leaf below a node tells where that node is NULL and how many items it has. */
#include "format/parquet/read/nested_column.h"

#include "base/os/simd.h"
#include "format/parquet/read/nested_leaf.h"
#include "vector/mask.h"

/* Below one row in this many, reading each by itself beats reading them all. */
enum { SPARSE_RATIO = 12 };

/* One part of the requested type, at any depth. */
struct NestedColumn {
    GroupContext *context;
    const Type *type;
    const SchemaNode *node;    /* NULL if the file lacks it */
    Levels slot_levels;        /* it has a slot for each item of the innermost list around it, or else for each row */
    NestedColumn *children;    /* one for each of type->fields */
    const NestedColumn *guide; /* the part whose leaf gives the levels: itself or one below it */
    NestedLeaf *leaf;
    LeafRows rows;
};

bool nested_column_find_field(const GroupContext *context, const SchemaNode *parent, const Field *field,
                              const SchemaNode **node, Error *err) {
    bool ambiguous;
    *node = schema_node_find(parent, field->name, context->case_sensitive, &ambiguous);
    if (ambiguous) {
        return error_set(err, ERR_AMBIGUOUS_STORED_FIELD, param_text("path", file_path(context->file)),
                         param_str("name", field->name));
    }
    *node = field->type->id == TYPE_NULL ? NULL : *node;
    return true;
}

static NodeKind kind_of_type(const Type *type) {
    switch (type->id) {
    case TYPE_STRUCT: return NODE_STRUCT;
    case TYPE_ARRAY: return NODE_LIST;
    case TYPE_MAP: return NODE_MAP;
    default: return NODE_LEAF;
    }
}

/* With none of its fields to read, a part still takes its shape from some leaf. */
static bool open_levels_only(NestedColumn *part, Str column, Error *err) {
    const SchemaNode *node = part->node;
    while (node->child_count > 0) {
        node = &node->children[0];
    }
    if (node->kind != NODE_LEAF) {
        return chunk_reader_type_mismatch(part->context, column, node, part->type, err);
    }
    part->guide = part;
    part->leaf = nested_leaf_open(part->context, node, part->slot_levels, NULL, column, err);
    return part->leaf != NULL;
}

static bool open_part(NestedColumn *part, Str column, Error *err) {
    GroupContext *context = part->context;
    const SchemaNode *node = part->node;
    if (node->kind != kind_of_type(part->type)) {
        return chunk_reader_type_mismatch(context, column, node, part->type, err);
    }
    if (node->kind == NODE_LEAF) {
        part->guide = part;
        part->leaf = nested_leaf_open(context, node, part->slot_levels, part->type, column, err);
        return part->leaf != NULL;
    }
    part->children = ARENA_ARRAY(context->arena, NestedColumn, part->type->fields.count);
    for (size_t index = 0; index < part->type->fields.count; index++) {
        const Field *field = &part->type->fields.items[index];
        NestedColumn *child = &part->children[index];
        *child = (NestedColumn){.context = context, .type = field->type, .slot_levels = part->slot_levels};
        if (node->kind != NODE_STRUCT) {
            child->node = field->type->id == TYPE_NULL ? NULL : &node->children[index];
            child->slot_levels = node->item_levels;
        } else if (!nested_column_find_field(context, node, field, &child->node, err)) {
            return false;
        }
        if (child->node && !open_part(child, column, err)) {
            return false;
        }
        part->guide = part->guide ? part->guide : child->guide;
    }
    return part->guide || open_levels_only(part, column, err);
}

NestedColumn *nested_column_open(GroupContext *context, const SchemaNode *node, const Field *field, Error *err) {
    NestedColumn *column = ARENA_NEW(context->arena, NestedColumn);
    *column = (NestedColumn){.context = context, .type = field->type, .node = node};
    return open_part(column, field->name, err) ? column : NULL;
}

bool nested_column_limit_batch(NestedColumn *column, int64_t first_row, uint32_t *rows, Error *err) {
    if (column->leaf) {
        return nested_leaf_limit_batch(column->leaf, first_row, rows, err);
    }
    for (size_t index = 0; column->node && index < column->type->fields.count; index++) {
        if (!nested_column_limit_batch(&column->children[index], first_row, rows, err)) {
            return false;
        }
    }
    return true;
}

static bool read_leaves(NestedColumn *part, int64_t first_row, Selection chosen, Error *err) {
    if (part->leaf) {
        return nested_leaf_read(part->leaf, first_row, chosen, &part->rows, err);
    }
    for (size_t index = 0; part->node && index < part->type->fields.count; index++) {
        if (!read_leaves(&part->children[index], first_row, chosen, err)) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE void compare_levels_body(const uint8_t *repetitions, const uint8_t *definitions, size_t count,
                                              Levels levels, uint8_t *restrict begins) {
    for (size_t at = 0; at < count; at++) {
        begins[at] = (repetitions[at] <= levels.repetition) & (definitions[at] >= levels.definition);
    }
}
SIMD_PROCEDURE(compare_levels,
               (const uint8_t *repetitions, const uint8_t *definitions, size_t count, Levels levels,
                uint8_t *restrict begins),
               (repetitions, definitions, count, levels, begins))

static ALWAYS_INLINE size_t count_bits_body(const uint64_t *bits, size_t words) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++) {
        count += (size_t)__builtin_popcountll(bits[word]);
    }
    return count;
}
SIMD_FUNCTION(size_t, count_bits, (const uint64_t *bits, size_t words), (bits, words))

/* A bit for each of a part's levels. */
typedef struct LevelMask {
    uint64_t *bits;
    size_t words;
    size_t count; /* of those that are set */
} LevelMask;

/* The levels that begin a new item of the list that has these `item_levels`. */
static LevelMask find_beginnings(const NestedColumn *part, Levels item_levels) {
    LeafRows rows = part->guide->rows;
    LevelMask mask = {.words = bitmap_words(rows.level_count)};
    mask.bits = arena_allocate(part->context->batch_arena, mask.words * sizeof(uint64_t));
    uint8_t begins[BATCH_ROWS];
    for (size_t first = 0; first < rows.level_count; first += BATCH_ROWS) {
        size_t count = MIN(rows.level_count - first, BATCH_ROWS);
        compare_levels(rows.repetitions + first, rows.definitions + first, count, item_levels, begins);
        mask_from_bytes(mask.bits + first / 64, begins, count);
    }
    mask.count = count_bits(mask.bits, mask.words);
    return mask;
}

static ALWAYS_INLINE void clear_nulls_body(LevelMask slots, LevelMask defined, uint64_t *validity) {
    for (size_t word = 0, before = 0; word < slots.words; word++) {
        for (uint64_t nulls = slots.bits[word] & ~defined.bits[word]; nulls; nulls &= nulls - 1) {
            bitmap_clear(validity, before + (size_t)__builtin_popcountll(slots.bits[word] & ~nulls & (nulls - 1)));
        }
        before += (size_t)__builtin_popcountll(slots.bits[word]);
    }
}
SIMD_PROCEDURE(clear_nulls, (LevelMask slots, LevelMask defined, uint64_t *validity), (slots, defined, validity))

static void set_validity(const NestedColumn *part, LevelMask slots, Vector *vector) {
    if (part->node->levels.definition <= part->slot_levels.definition) {
        return;
    }
    LevelMask defined = find_beginnings(
        part, (Levels){.definition = part->node->levels.definition, .repetition = part->slot_levels.repetition});
    if (defined.count < slots.count) {
        vector->validity = bitmap_new_full(part->context->batch_arena, slots.count);
        clear_nulls(slots, defined, vector->validity);
    }
}

/* A slot's offset is the count of items that begin before it. `entries` has room for one more than the slots. */
static ALWAYS_INLINE void fill_entries_body(LevelMask slots, LevelMask items, ListEntry *entries) {
    ListEntry *next = entries;
    uint32_t before = 0;
    for (size_t word = 0; word < slots.words; word++) {
        uint64_t item_bits = items.bits[word];
        for (uint64_t left = slots.bits[word]; left; left &= left - 1) {
            next++->offset = before + (uint32_t)__builtin_popcountll(item_bits & ~left & (left - 1));
        }
        before += (uint32_t)__builtin_popcountll(item_bits);
    }
    next->offset = before;
    for (ListEntry *entry = entries; entry < next; entry++) {
        entry->size = entry[1].offset - entry->offset;
    }
}
SIMD_PROCEDURE(fill_entries, (LevelMask slots, LevelMask items, ListEntry *entries), (slots, items, entries))

/* Returns the number of items. */
static uint32_t set_entries(const NestedColumn *part, LevelMask slots, Vector *vector) {
    LevelMask items = find_beginnings(part, part->node->item_levels);
    vector->values = arena_allocate(part->context->batch_arena, (slots.count + 1) * sizeof(ListEntry));
    fill_entries(slots, items, vector->values);
    return (uint32_t)items.count;
}

static const Vector *assemble(const NestedColumn *part, uint32_t count, Error *err) {
    Arena *arena = part->context->batch_arena;
    if (!part->node) {
        return vector_new_nulls(arena, part->type, count);
    }
    Vector *vector = ARENA_NEW(arena, Vector);
    *vector = (Vector){.type = part->type, .count = count};
    LevelMask slots = find_beginnings(part, part->slot_levels);
    if (slots.count != count) {
        nested_leaf_corrupt(part->guide->leaf, err);
        return NULL;
    }
    set_validity(part, slots, vector);
    if (part->node->kind == NODE_LEAF) {
        vector->values = part->rows.values;
        return vector;
    }
    uint32_t child_rows = part->node->kind == NODE_STRUCT ? count : set_entries(part, slots, vector);
    vector->children = ARENA_ARRAY(arena, const Vector *, part->type->fields.count);
    for (size_t index = 0; index < part->type->fields.count; index++) {
        if (!(vector->children[index] = assemble(&part->children[index], child_rows, err))) {
            return NULL;
        }
    }
    return vector;
}

const Vector *nested_column_read(NestedColumn *column, int64_t first_row, Selection selection, Error *err) {
    uint32_t span = selection_at(selection, selection.count - 1) + 1;
    Selection chosen = selection.count * SPARSE_RATIO < span ? selection : (Selection){.count = span};
    const Vector *all = read_leaves(column, first_row, chosen, err) ? assemble(column, chosen.count, err) : NULL;
    if (!all || chosen.count == selection.count) {
        return all;
    }
    return vector_gather(column->context->batch_arena, all, selection);
}
