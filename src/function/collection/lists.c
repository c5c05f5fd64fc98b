/* lists.c: laying out the lists of a batch. */
#include "function/collection/lists.h"

bool list_check_size(Int128 size, Error *err) {
    return size <= LIST_MAX_SIZE ||
           error_set(err, ERR_LIST_TOO_LONG, param_int("numberOfElements", (int64_t)MIN(size, INT64_MAX)),
                     param_int("maxRoundedArrayLength", LIST_MAX_SIZE));
}

static ALWAYS_INLINE uint32_t size_at(const Vector *lists, const uint64_t *validity, size_t row) {
    bool counts = (!lists->validity || bitmap_get(lists->validity, row)) && (!validity || bitmap_get(validity, row));
    return ((const ListEntry *)lists->values)[row].size & -(uint32_t)counts;
}

size_t lists_total(const Vector *lists, const uint64_t *validity) {
    const ListEntry *entries = lists->values;
    size_t total = 0;
    if (lists->validity || validity) {
        for (size_t row = 0; row < lists->count; row++) {
            total += size_at(lists, validity, row);
        }
        return total;
    }
    for (size_t row = 0; row < lists->count; row++) {
        total += entries[row].size;
    }
    return total;
}

/* Writes `count` numbers that are `step` apart, in whole blocks. */
static ALWAYS_INLINE void write_steps(uint32_t *next, uint32_t first, uint32_t step, uint32_t count) {
    const uint32_t *end = next + count;
    do {
#pragma GCC unroll 8
        for (uint32_t at = 0; at < ITEM_BLOCK; at++) {
            next[at] = first + at * step;
        }
        first += ITEM_BLOCK * step;
        next += ITEM_BLOCK;
    } while (next < end);
}

bool lists_gather_children(Arena *scratch, const Vector *lists, Selection items, Vector *out, Error *err) {
    for (size_t at = 0; at < lists->type->fields.count; at++) {
        out->children[at] = items_gather(scratch, lists->children[at], items, err);
        if (!out->children[at]) {
            return false;
        }
    }
    return true;
}

const Vector *lists_compact(Arena *scratch, const Vector *lists, const uint64_t *validity, Error *err) {
    const ListEntry *entries = lists->values;
    Vector *compact = vector_new_uninitialised(scratch, lists->type, lists->count);
    ListEntry *packed = compact->values;
    compact->validity = lists->validity;
    size_t total = 0, first = 0;
    bool in_place = true;
    for (size_t row = 0; row < lists->count; row++) {
        uint32_t size = size_at(lists, validity, row);
        first = size && !total ? entries[row].offset : first;
        in_place &= !size || entries[row].offset == first + total;
        packed[row] = (ListEntry){.offset = (uint32_t)total, .size = size};
        total += size;
    }
    if (in_place) {
        for (size_t at = 0; at < lists->type->fields.count; at++) {
            compact->children[at] = vector_slice(scratch, lists->children[at], (uint32_t)first, (uint32_t)total);
        }
        return compact;
    }
    uint32_t *items = items_room(scratch, total, sizeof(uint32_t), err);
    for (size_t row = 0; items && row < lists->count; row++) {
        write_steps(items + packed[row].offset, entries[row].offset, 1, packed[row].size);
    }
    Selection selection = {.rows = items, .count = (uint32_t)total};
    return items && lists_gather_children(scratch, lists, selection, compact, err) ? compact : NULL;
}

const Vector *const *lists_trim_arguments(Call *call, const Vector *const *args, const Vector *out, Error *err) {
    const Vector **trimmed = arena_copy(call->scratch, args, call->count * sizeof(Vector *));
    for (size_t at = 0; at < call->count; at++) {
        const Vector *lists = args[at];
        bool is_list = lists && lists->type->storage == STORAGE_LIST;
        if (is_list && lists_total(lists, out->validity) < lists->children[0]->count / 2) {
            trimmed[at] = lists_compact(call->scratch, lists, out->validity, err);
            if (!trimmed[at]) {
                return NULL;
            }
        }
    }
    return trimmed;
}

uint32_t *lists_item_rows(Arena *scratch, const Vector *lists, Error *err) {
    const ListEntry *entries = lists->values;
    uint32_t *rows = items_room(scratch, lists_item_count(lists), sizeof(uint32_t), err);
    for (uint32_t row = 0, count = lists->count; rows && row < count; row++) {
        write_steps(rows + entries[row].offset, row, 0, entries[row].size);
    }
    return rows;
}

Vector *lists_item_positions(Arena *scratch, const Vector *lists, Error *err) {
    const ListEntry *entries = lists->values;
    Vector *positions = items_new(scratch, type_of(TYPE_INT), lists_item_count(lists), err);
    for (uint32_t row = 0, count = lists->count; positions && row < count; row++) {
        write_steps((uint32_t *)positions->values + entries[row].offset, 0, 1, entries[row].size);
    }
    return positions;
}

bool lists_keep(Arena *scratch, const Vector *lists, const uint8_t *keeps, Vector *out, Error *err) {
    uint32_t total = lists_item_count(lists), count = 0;
    uint32_t *kept = items_room(scratch, total, 2 * sizeof(uint32_t), err);
    if (!kept) {
        return false;
    }
    uint32_t *kept_before = kept + total;
    for (uint32_t at = 0; at < total; at++) {
        kept_before[at] = count;
        kept[count] = at;
        count += keeps[at];
    }
    kept_before[total] = count;
    const ListEntry *entries = lists->values;
    for (size_t row = 0; row < lists->count; row++) {
        uint32_t first = kept_before[entries[row].offset], end = kept_before[entries[row].offset + entries[row].size];
        ((ListEntry *)out->values)[row] = (ListEntry){.offset = first, .size = end - first};
    }
    if (count == total) {
        memcpy(out->children, lists->children, lists->type->fields.count * sizeof(Vector *));
        return true;
    }
    return lists_gather_children(scratch, lists, (Selection){.rows = kept, .count = count}, out, err);
}

bool lists_align(const Call *call, Vector *out, const Vector *const *lists, size_t count, Error *err) {
    size_t total = 0;
    for (size_t row = 0; row < out->count; row++) {
        uint32_t size = 0;
        for (size_t at = 0; at < count; at++) {
            uint32_t own = size_at(lists[at], out->validity, row);
            size = MAX(size, own);
        }
        ((ListEntry *)out->values)[row] = (ListEntry){.offset = (uint32_t)total, .size = size};
        total += size;
    }
    return total <= LIST_MAX_SIZE || budget_refuse(arena_budget(call->scratch), total, err);
}

const Vector *lists_pad(const Call *call, const Vector *arrays, const Vector *aligned, Error *err) {
    uint32_t total = lists_item_count(aligned);
    if (lists_total(arrays, aligned->validity) == total) {
        const Vector *compact = lists_compact(call->scratch, arrays, aligned->validity, err);
        return compact ? compact->children[0] : NULL;
    }
    Picker picker = picker_of_items(call, &arrays, 1, 0);
    if (!picker_reserve(&picker, total, err)) {
        return NULL;
    }
    for (size_t row = 0; row < aligned->count; row++) {
        ListEntry list = ((const ListEntry *)arrays->values)[row];
        uint32_t size = ((const ListEntry *)aligned->values)[row].size;
        list.size = MIN(list.size, size);
        picker_add_range(&picker, 0, list);
        picker_add_nulls(&picker, size - list.size);
    }
    return picker_finish(&picker, type_child(arrays->type, 0), err);
}

bool lists_finish(const Picker *picker, const Picker *values, Vector *out, Error *err) {
    out->children[0] = picker_finish(picker, type_child(out->type, 0), err);
    if (!out->children[0] || !values) {
        return out->children[0];
    }
    Picker same_picks = *picker;
    same_picks.sources = values->sources;
    out->children[1] = picker_finish(&same_picks, type_child(out->type, 1), err);
    return out->children[1];
}
