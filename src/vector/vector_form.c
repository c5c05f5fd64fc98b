/* Changing the form of vectors and batches. */
#include "vector/gather.h"

/* Invariant 3 of vector.h, and that a dictionary is FLAT. */
static bool has_flat_parts(const Vector *vector) {
    const Vector *base = vector_base(vector);
    bool is_flat = base == vector || base->form == VECTOR_FLAT;
    for (size_t at = 0; is_flat && at < base->type->fields.count; at++) {
        is_flat = base->children[at]->form == VECTOR_FLAT;
    }
    return is_flat;
}

static Vector *shallow_copy(Arena *arena, const Vector *source, uint32_t count) {
    Vector *copy = arena_copy(arena, source, sizeof(Vector));
    copy->count = count;
    return copy;
}

/* NULL if none of the rows is NULL, so that what follows takes its fast path. */
static uint64_t *validity_of(Arena *arena, const Vector *source, RowSet set) {
    if (!source->validity) {
        return NULL;
    }
    uint64_t *validity = bitmap_new_full(arena, set.count);
    return gather_nulls(validity, 0, source, set) ? validity : NULL;
}

/* The values and children of `count` slots of a FLAT or CONSTANT vector. The caller sets the validity. */
static Vector *slice_slots(Arena *arena, const Vector *base, uint32_t first, uint32_t count) {
    Vector *slice = shallow_copy(arena, base, count);
    if (base->type->storage == STORAGE_STRUCT) {
        slice->children = ARENA_ARRAY(arena, const Vector *, base->type->fields.count);
        for (size_t at = 0; at < base->type->fields.count; at++) {
            slice->children[at] = vector_slice(arena, base->children[at], first, count);
        }
    } else if (first) {
        slice->values = (char *)base->values + (size_t)first * base->type->width;
    }
    return slice;
}

const Vector *vector_repeat(Arena *arena, const Vector *source, size_t row, uint32_t count) {
    Vector *constant = slice_slots(arena, vector_base(source), (uint32_t)vector_slot(source, row), 1);
    constant->type = source->type;
    constant->form = VECTOR_CONSTANT;
    constant->count = count;
    constant->uniform = false;
    constant->validity = vector_is_valid(source, row) ? NULL : ARENA_NEW(arena, uint64_t);
    return constant;
}

const Vector *vector_slice(Arena *arena, const Vector *source, uint32_t first, uint32_t count) {
    ASSERT(source->form == VECTOR_CONSTANT || (first <= source->count && count <= source->count - first));
    if (count == source->count) {
        return source;
    }
    if (source->form == VECTOR_CONSTANT) {
        return shallow_copy(arena, source, count);
    }
    Vector *slice;
    if (source->form == VECTOR_FLAT) {
        slice = slice_slots(arena, source, first, count);
    } else {
        slice = shallow_copy(arena, source, count);
        slice->indexes += first;
    }
    slice->validity = validity_of(arena, source, (RowSet){.rows = NULL, .first = first, .count = count});
    return slice;
}

/* `indexes` is what the result's will be, if that is known already. */
static const Vector *select_rows(Arena *arena, const Vector *source, Selection selection, const uint32_t *indexes) {
    ASSERT(has_flat_parts(source));
    if (source->form == VECTOR_CONSTANT) {
        return shallow_copy(arena, source, selection.count);
    }
    if (!selection.rows) {
        return vector_slice(arena, source, 0, selection.count);
    }
    if (source->form == VECTOR_FLAT) {
        indexes = selection.rows;
    } else if (!indexes) {
        uint32_t *room = arena_allocate(arena, selection.count * sizeof(uint32_t));
        indexes = gather_slots(room, source, row_set_of(selection));
    }
    Vector selected = {
        .type = source->type,
        .form = VECTOR_DICTIONARY,
        .count = selection.count,
        .validity = validity_of(arena, source, row_set_of(selection)),
        .dictionary = vector_base(source),
        .indexes = indexes,
        .dictionary_id = source->form == VECTOR_DICTIONARY ? source->dictionary_id : 0,
    };
    return arena_copy(arena, &selected, sizeof(selected));
}

const Vector *vector_select(Arena *arena, const Vector *source, Selection selection) {
    return select_rows(arena, source, selection, NULL);
}

/* The rows' own values and validity, with the children left for the caller. */
static Vector *gather_top(Arena *arena, const Vector *source, Selection selection) {
    ASSERT(has_flat_parts(source));
    Vector *result = vector_new_uninitialised(arena, source->type, selection.count);
    gather_values(result->values, source, row_set_of(selection));
    result->validity = validity_of(arena, source, row_set_of(selection));
    return result;
}

static Selection slots_of(Arena *arena, const Vector *source, Selection selection) {
    if (source->form == VECTOR_FLAT) {
        return selection;
    }
    uint32_t *room = arena_allocate(arena, selection.count * sizeof(uint32_t));
    return (Selection){.rows = gather_slots(room, source, row_set_of(selection)), .count = selection.count};
}

Vector *vector_gather(Arena *arena, const Vector *source, Selection selection) {
    Vector *result = gather_top(arena, source, selection);
    bool is_struct = source->type->storage == STORAGE_STRUCT;
    Selection slots = is_struct ? slots_of(arena, source, selection) : selection;
    for (size_t at = 0; at < source->type->fields.count; at++) {
        const Vector *child = vector_base(source)->children[at];
        result->children[at] = is_struct ? vector_gather(arena, child, slots) : child;
    }
    return result;
}

const Vector *vector_flatten(Arena *arena, const Vector *source) {
    if (source->form == VECTOR_FLAT) {
        return source;
    }
    Vector *flat = vector_gather(arena, source, (Selection){.rows = NULL, .count = source->count});
    flat->uniform = source->form == VECTOR_CONSTANT;
    return flat;
}

/* Lays the lists end to end, and returns the rows that their items had in the children. */
static Selection pack_entries(Arena *arena, Vector *lists) {
    ListEntry *entries = lists->values;
    size_t total = 0;
    for (size_t row = 0; row < lists->count; row++) {
        total += entries[row].size;
    }
    uint32_t *items = arena_allocate(arena, total * sizeof(uint32_t));
    uint32_t count = 0;
    for (size_t row = 0; row < lists->count; row++) {
        ListEntry entry = entries[row];
        entries[row].offset = count;
        for (uint32_t item = 0; item < entry.size; item++) {
            items[count++] = entry.offset + item;
        }
    }
    return (Selection){.rows = items, .count = count};
}

static Vector *copy_rows(Arena *arena, const Vector *source, Selection selection) {
    Vector *copy = gather_top(arena, source, selection);
    const Type *type = source->type;
    if (type->storage == STORAGE_STRING || type->storage == STORAGE_LIST) {
        gather_zero_nulls(copy->values, type->width, copy->count, copy->validity, 0);
    }
    if (type->storage == STORAGE_STRING) {
        size_t size = gather_borrowed_size(copy->values, copy->count);
        gather_borrowed_bytes(copy->values, size ? copy->count : 0, arena_allocate(arena, size));
    } else if (type_is_nested(type)) {
        Selection parts = type->id == TYPE_STRUCT ? slots_of(arena, source, selection) : pack_entries(arena, copy);
        for (size_t at = 0; at < type->fields.count; at++) {
            copy->children[at] = copy_rows(arena, vector_base(source)->children[at], parts);
        }
    }
    return copy;
}

Vector *vector_copy(Arena *arena, const Vector *source) {
    return copy_rows(arena, source, (Selection){.rows = NULL, .count = source->count});
}

Batch batch_new(Arena *arena, size_t column_count, uint32_t rows) {
    return (Batch){
        .rows = rows, .column_count = column_count, .columns = ARENA_ARRAY(arena, const Vector *, column_count)};
}

Batch batch_select(Arena *arena, const Batch *source, Selection selection) {
    enum { REMEMBERED = 16 };
    struct {
        const uint32_t *before;
        const uint32_t *after;
    } composed[REMEMBERED];
    size_t composed_count = 0;
    Batch result = batch_new(arena, source->column_count, selection.count);
    for (size_t at = 0; at < source->column_count; at++) {
        const Vector *column = source->columns[at];
        if (!column) {
            continue;
        }
        ASSERT(column->count == source->rows);
        bool composes = column->form == VECTOR_DICTIONARY;
        const uint32_t *known = NULL;
        for (size_t other = 0; composes && !known && other < MIN(composed_count, REMEMBERED); other++) {
            known = composed[other].before == column->indexes ? composed[other].after : NULL;
        }
        result.columns[at] = select_rows(arena, column, selection, known);
        if (composes && !known) {
            composed[composed_count % REMEMBERED].before = column->indexes;
            composed[composed_count++ % REMEMBERED].after = result.columns[at]->indexes;
        }
    }
    return result;
}

Batch batch_slice(Arena *arena, const Batch *source, uint32_t first, uint32_t count) {
    ASSERT(first <= source->rows && count <= source->rows - first);
    Batch result = batch_new(arena, source->column_count, count);
    for (size_t at = 0; at < source->column_count; at++) {
        result.columns[at] = source->columns[at] ? vector_slice(arena, source->columns[at], first, count) : NULL;
    }
    return result;
}
