/* picker.c: room for picks, and copying the values that they name. */
#include "function/collection/picker.h"

#include "vector/gather.h"

void *items_room(Arena *scratch, size_t count, size_t item_size, Error *err) {
    if (count > LIST_MAX_SIZE) {
        budget_refuse(arena_budget(scratch), count * item_size, err);
        return NULL;
    }
    return arena_try(scratch, count + ITEM_BLOCK, item_size, err);
}

Vector *items_new(Arena *scratch, const Type *type, size_t count, Error *err) {
    Vector *items = vector_new_uninitialised(scratch, type, 0);
    items->values = items_room(scratch, count, type->width, err);
    items->count = (uint32_t)count;
    return items->values ? items : NULL;
}

Vector *items_gather(Arena *scratch, const Vector *source, Selection rows, Error *err) {
    const Type *type = source->type;
    Vector *items = items_new(scratch, type, rows.count, err);
    if (!items) {
        return NULL;
    }
    gather_values(items->values, source, row_set_of(rows));
    if (source->validity) {
        uint64_t *validity = bitmap_new_full(scratch, rows.count);
        items->validity = gather_nulls(validity, 0, source, row_set_of(rows)) ? validity : NULL;
    }
    for (size_t at = 0; at < type->fields.count; at++) {
        const Vector *child = source->children[at];
        items->children[at] = type->id == TYPE_STRUCT ? items_gather(scratch, child, rows, err) : child;
        if (!items->children[at]) {
            return NULL;
        }
    }
    return items;
}

/* ---- Picking. ---- */

Picker picker_start(const Call *call, const Vector *const *sources, size_t count) {
    return (Picker){.scratch = call->scratch, .sources = sources, .source_count = count};
}

Picker picker_of_items(const Call *call, const Vector *const *args, size_t count, size_t child) {
    const Vector **sources = ARENA_ARRAY(call->scratch, const Vector *, count);
    for (size_t at = 0; at < count; at++) {
        sources[at] = args[at]->children[child];
    }
    return picker_start(call, sources, count);
}

static size_t grown_capacity(const Picker *picker, size_t extra) {
    size_t doubled = MIN(2 * picker->capacity, (size_t)LIST_MAX_SIZE);
    return MAX(picker->count + extra + 1, doubled);
}

static void move_picks(Picker *picker, Pick *room, size_t capacity) {
    if (picker->count) {
        memcpy(room, picker->picks, picker->count * sizeof(Pick));
    }
    picker->picks = room;
    picker->capacity = capacity;
}

bool picker_reserve(Picker *picker, size_t extra, Error *err) {
    if (extra < picker->capacity - picker->count) {
        return true;
    }
    size_t capacity = grown_capacity(picker, extra);
    Pick *room = items_room(picker->scratch, capacity, sizeof(Pick), err);
    if (room) {
        move_picks(picker, room, capacity);
    }
    return room;
}

void picker_grow(Picker *picker, size_t extra) {
    size_t capacity = grown_capacity(picker, MAX(extra, (size_t)BATCH_ROWS));
    move_picks(picker, arena_allocate(picker->scratch, (capacity + ITEM_BLOCK) * sizeof(Pick)), capacity);
}

/* ---- Copying. ---- */

/* A source as loops with no branches read it. A mask of 0 sends every row to the first value, or the first bit. */
typedef struct PickSource {
    const char *values;
    const uint64_t *validity;
    uint32_t value_mask, validity_mask;
} PickSource;

/* Indexed by a pick's source plus one, which makes 0 of PICK_NULL. */
static const PickSource *describe_sources(const Picker *picker, bool *has_nulls) {
    static const uint64_t zeroes[2], ones = UINT64_MAX;
    PickSource *sources = arena_allocate(picker->scratch, (picker->source_count + 1) * sizeof(PickSource));
    sources[0] = (PickSource){.values = (const char *)zeroes, .validity = zeroes};
    for (size_t at = 0; at < picker->source_count; at++) {
        const Vector *source = picker->sources[at];
        sources[at + 1] = (PickSource){.values = source->values,
                                       .validity = source->validity ? source->validity : &ones,
                                       .value_mask = UINT32_MAX,
                                       .validity_mask = source->validity ? UINT32_MAX : 0};
        *has_nulls |= source->validity != NULL;
    }
    return sources;
}

static ALWAYS_INLINE void copy_width(const Picker *picker, const PickSource *sources, char *restrict out,
                                     size_t width) {
    const Pick *picks = picker->picks;
#pragma GCC unroll 4
    for (size_t at = 0, count = picker->count; at < count; at++) {
        const PickSource *source = &sources[picks[at].source + 1];
        memcpy(out + at * width, source->values + (picks[at].row & source->value_mask) * width, width);
    }
}

static void copy_values(const Picker *picker, const PickSource *sources, Vector *result) {
    switch (result->type->width) {
    case 1: copy_width(picker, sources, result->values, 1); break;
    case 2: copy_width(picker, sources, result->values, 2); break;
    case 4: copy_width(picker, sources, result->values, 4); break;
    case 8: copy_width(picker, sources, result->values, 8); break;
    case 16: copy_width(picker, sources, result->values, 16); break;
    default: break;
    }
}

static bool picks_a_null(const Picker *picker) {
    uint32_t sources = 0;
    for (size_t at = 0; at < picker->count; at++) {
        sources |= picker->picks[at].source;
    }
    return sources == PICK_NULL;
}

/* NULL if no pick is. */
static uint64_t *copy_validity(const Picker *picker, const PickSource *sources) {
    uint64_t *validity = arena_allocate(picker->scratch, bitmap_words(picker->count) * sizeof(uint64_t));
    uint64_t all = UINT64_MAX;
    for (size_t first = 0; first < picker->count; first += 64) {
        uint64_t word = UINT64_MAX;
        for (size_t at = MIN(first + 64, picker->count); at-- > first;) {
            Pick pick = picker->picks[at];
            const PickSource *source = &sources[pick.source + 1];
            word = word << 1 | bitmap_get(source->validity, pick.row & source->validity_mask);
        }
        validity[first / 64] = word;
        all &= word;
    }
    return all == UINT64_MAX ? NULL : validity;
}

/* Makes the children of `result` of the same picks from each child of the sources. */
static bool pick_children(Picker picker, Vector *result, Error *err) {
    const Vector *const *parents = picker.sources;
    const Vector **children = ARENA_ARRAY(picker.scratch, const Vector *, picker.source_count);
    picker.sources = children;
    for (size_t field = 0; field < result->type->fields.count; field++) {
        for (size_t at = 0; at < picker.source_count; at++) {
            children[at] = parents[at]->children[field];
        }
        result->children[field] = picker_finish(&picker, type_child(result->type, field), err);
        if (!result->children[field]) {
            return false;
        }
    }
    return true;
}

/* The entries of `lists` still point into the children of the sources that they came from. */
static bool pick_items(const Picker *picker, Vector *lists, Error *err) {
    if (picker->source_count == 1) {
        memcpy(lists->children, picker->sources[0]->children, lists->type->fields.count * sizeof(Vector *));
        return true;
    }
    ListEntry *entries = lists->values;
    size_t total = 0;
    for (size_t at = 0; at < lists->count; at++) {
        entries[at].size = vector_is_valid(lists, at) ? entries[at].size : 0;
        total += entries[at].size;
    }
    Picker items = {.scratch = picker->scratch, .sources = picker->sources, .source_count = picker->source_count};
    if (!picker_reserve(&items, total, err)) {
        return false;
    }
    for (size_t at = 0; at < lists->count; at++) {
        picker_add_range(&items, picker->picks[at].source, entries[at]);
        entries[at].offset = (uint32_t)items.count - entries[at].size;
    }
    return pick_children(items, lists, err);
}

Vector *picker_finish(const Picker *picker, const Type *type, Error *err) {
    Vector *result = items_new(picker->scratch, type, picker->count, err);
    if (!result) {
        return NULL;
    }
    bool has_nulls = false;
    const PickSource *sources = describe_sources(picker, &has_nulls);
    copy_values(picker, sources, result);
    result->validity = has_nulls || picks_a_null(picker) ? copy_validity(picker, sources) : NULL;
    if (type->storage == STORAGE_LIST) {
        return pick_items(picker, result, err) ? result : NULL;
    }
    return pick_children(*picker, result, err) ? result : NULL;
}

bool picker_finish_into(const Picker *picker, Vector *out, Error *err) {
    ASSERT(picker->count == out->count);
    const Vector *result = picker_finish(picker, out->type, err);
    if (result) {
        *out = *result;
    }
    return result;
}
