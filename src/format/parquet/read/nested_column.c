/* Builds nested vectors. Any leaf below a node tells where that node is NULL and how many items it has. */
#include "format/parquet/read/nested_column.h"

#include "format/parquet/read/nested_leaf.h"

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

static bool read_leaves(NestedColumn *part, int64_t first_row, uint32_t count, Error *err) {
    if (part->leaf) {
        return nested_leaf_read(part->leaf, first_row, count, &part->rows, err);
    }
    for (size_t index = 0; part->node && index < part->type->fields.count; index++) {
        if (!read_leaves(&part->children[index], first_row, count, err)) {
            return false;
        }
    }
    return true;
}

/* Whether the `at`th levels begin a new item of the list that has these `item_levels`. */
static ALWAYS_INLINE bool begins_item(const LeafRows *rows, size_t at, Levels item_levels) {
    return (rows->repetitions[at] <= item_levels.repetition) & (rows->definitions[at] >= item_levels.definition);
}

/* Fails unless the levels have as many slots as the vector. */
static bool set_validity(const NestedColumn *part, Vector *vector, Error *err) {
    LeafRows rows = part->guide->rows;
    uint8_t defined = part->node->levels.definition;
    size_t slots = 0;
    size_t nulls = 0;
    for (size_t at = 0; at < rows.level_count; at++) {
        bool is_slot = begins_item(&rows, at, part->slot_levels);
        slots += is_slot;
        nulls += is_slot & (rows.definitions[at] < defined);
    }
    if (slots != vector->count) {
        return nested_leaf_corrupt(part->guide->leaf, err);
    }
    if (nulls > 0) {
        vector->validity = ARENA_ARRAY(part->context->batch_arena, uint64_t, slots / 64 + 1);
        for (size_t at = 0, slot = 0; at < rows.level_count; at++) {
            bool is_slot = begins_item(&rows, at, part->slot_levels);
            vector->validity[slot / 64] |= (uint64_t)(is_slot & (rows.definitions[at] >= defined)) << slot % 64;
            slot += is_slot;
        }
    }
    return true;
}

/* Returns the number of items. */
static uint32_t set_entries(const NestedColumn *part, Vector *vector) {
    LeafRows rows = part->guide->rows;
    ListEntry *entries = arena_allocate(part->context->batch_arena, (vector->count + (size_t)1) * sizeof(ListEntry));
    uint32_t items = 0;
    size_t slot = 0;
    for (size_t at = 0; at < rows.level_count; at++) {
        entries[slot].offset = items;
        slot += begins_item(&rows, at, part->slot_levels);
        items += begins_item(&rows, at, part->node->item_levels);
    }
    entries[slot].offset = items;
    for (slot = 0; slot < vector->count; slot++) {
        entries[slot].size = entries[slot + 1].offset - entries[slot].offset;
    }
    vector->values = entries;
    return items;
}

static const Vector *assemble(const NestedColumn *part, uint32_t count, Error *err) {
    Arena *arena = part->context->batch_arena;
    if (!part->node) {
        return vector_new_nulls(arena, part->type, count);
    }
    Vector *vector = ARENA_NEW(arena, Vector);
    *vector = (Vector){.type = part->type, .count = count};
    if (!set_validity(part, vector, err)) {
        return NULL;
    }
    if (part->node->kind == NODE_LEAF) {
        vector->values = part->rows.values;
        return vector;
    }
    uint32_t child_rows = part->node->kind == NODE_STRUCT ? count : set_entries(part, vector);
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
    const Vector *all = read_leaves(column, first_row, span, err) ? assemble(column, span, err) : NULL;
    if (!all || span == selection.count) {
        return all;
    }
    return vector_gather(column->context->batch_arena, all, selection);
}
