/* lists.c: picking rows, sets of items, and the checks on maps. */
#include "function/collection/lists.h"

#include "function/coerce.h"
#include "function/registry.h"
#include "vector/builder.h"
#include "vector/compare.h"

const Vector *lists_compact(Arena *scratch, const Vector *lists, const uint64_t *validity) {
    const ListEntry *entries = lists->values;
    Vector *compact = vector_new(scratch, lists->type, lists->count);
    ListEntry *packed = compact->values;
    compact->validity = lists->validity;
    size_t total = 0;
    bool in_place = true;
    for (size_t row = 0; row < lists->count; row++) {
        bool kept = vector_is_valid(lists, row) && (!validity || bitmap_get(validity, row));
        packed[row] = (ListEntry){.offset = (uint32_t)total, .size = kept ? entries[row].size : 0};
        in_place &= !packed[row].size || entries[row].offset == total;
        total += packed[row].size;
    }
    uint32_t *items = in_place ? NULL : arena_allocate(scratch, total * sizeof(uint32_t));
    for (size_t row = 0; items && row < lists->count; row++) {
        for (uint32_t item = 0; item < packed[row].size; item++) {
            items[packed[row].offset + item] = entries[row].offset + item;
        }
    }
    for (size_t at = 0; at < lists->type->fields.count; at++) {
        compact->children[at] =
            items ? vector_gather(scratch, lists->children[at], (Selection){.rows = items, .count = (uint32_t)total})
                  : vector_slice(scratch, lists->children[at], 0, (uint32_t)total);
    }
    return compact;
}

const Vector *const *lists_compact_arguments(Call *call, const Vector *const *args, const Vector *out) {
    const Vector **compact = ARENA_ARRAY(call->scratch, const Vector *, call->count);
    for (size_t at = 0; at < call->count; at++) {
        bool is_list = args[at] && args[at]->type->storage == STORAGE_LIST;
        compact[at] = is_list ? lists_compact(call->scratch, args[at], out->validity) : args[at];
    }
    return compact;
}

uint32_t lists_align(Vector *out, const Vector *const *lists, size_t count) {
    uint32_t total = 0;
    for (size_t row = 0; row < out->count; row++) {
        uint32_t size = 0;
        for (size_t at = 0; at < count && vector_is_valid(out, row); at++) {
            size = MAX(size, VECTOR_AT(ListEntry, lists[at], row).size);
        }
        ((ListEntry *)out->values)[row] = (ListEntry){.offset = total, .size = size};
        total += size;
    }
    return total;
}

const Vector *lists_pad(const Call *call, const Vector *arrays, const Vector *aligned, Error *err) {
    Picker picker = picker_of_items(call, &arrays, 1, 0);
    for (size_t row = 0; row < aligned->count; row++) {
        ListEntry list = VECTOR_AT(ListEntry, arrays, row);
        for (uint32_t at = 0; at < VECTOR_AT(ListEntry, aligned, row).size; at++) {
            picker_add(&picker, at < list.size ? 0 : PICK_NULL, list.offset + at);
        }
    }
    return picker_finish(&picker, type_child(arrays->type, 0), err);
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

static void move_picks(Picker *picker, Pick *room, size_t capacity) {
    if (picker->count) {
        memcpy(room, picker->picks, picker->count * sizeof(Pick));
    }
    picker->picks = room;
    picker->capacity = capacity;
}

bool picker_reserve(Picker *picker, size_t extra, Error *err) {
    size_t needed = picker->count + extra, capacity = MAX(needed, 2 * picker->capacity);
    if (needed <= picker->capacity) {
        return true;
    }
    if (needed > LIST_MAX_SIZE) {
        return error_set(err, ERR_LIST_TOO_LONG, param_int("numberOfElements", (int64_t)needed),
                         param_int("maxRoundedArrayLength", LIST_MAX_SIZE));
    }
    Pick *room = arena_try(picker->scratch, capacity, sizeof(Pick), err);
    if (room) {
        move_picks(picker, room, capacity);
    }
    return room;
}

void picker_add(Picker *picker, size_t source, uint32_t row) {
    ASSERT(source == PICK_NULL || source < picker->source_count);
    if (picker->count == picker->capacity) {
        size_t capacity = MAX(BATCH_ROWS, 2 * picker->capacity);
        move_picks(picker, arena_allocate(picker->scratch, capacity * sizeof(Pick)), capacity);
    }
    picker->picks[picker->count++] = (Pick){.source = (uint32_t)source, .row = row};
}

void picker_add_range(Picker *picker, size_t source, ListEntry range) {
    for (uint32_t at = 0; at < range.size; at++) {
        picker_add(picker, source, range.offset + at);
    }
}

static ALWAYS_INLINE Vector *copy_picks(const Picker *picker, const Type *type, size_t width) {
    Vector *result = vector_new_uninitialised(picker->scratch, type, (uint32_t)picker->count);
    for (size_t at = 0; at < picker->count; at++) {
        Pick pick = picker->picks[at];
        char *slot = (char *)result->values + at * width;
        if (pick.source == PICK_NULL || !vector_is_valid(picker->sources[pick.source], pick.row)) {
            memset(slot, 0, width);
            vector_set_null(picker->scratch, result, at);
        } else {
            memcpy(slot, (const char *)picker->sources[pick.source]->values + pick.row * width, width);
        }
    }
    return result;
}

static Vector *finish_plain(const Picker *picker, const Type *type) {
    switch (type->width) {
    case 4: return copy_picks(picker, type, 4);
    case 8: return copy_picks(picker, type, 8);
    case 16: return copy_picks(picker, type, 16);
    default: return copy_picks(picker, type, type->width);
    }
}

Vector *picker_finish(const Picker *picker, const Type *type, Error *err) {
    if (!type_is_nested(type)) {
        return finish_plain(picker, type);
    }
    VectorBuilder *builder = builder_new(picker->scratch, type);
    for (size_t at = 0, run; at < picker->count; at += run) {
        Pick first = picker->picks[at];
        for (run = 1; at + run < picker->count && picker->picks[at + run].source == first.source &&
                      picker->picks[at + run].row == first.row + run;
             run++) {
        }
        if (first.source == PICK_NULL
                ? !builder_append_nulls(builder, (uint32_t)run, err)
                : !builder_append_range(builder, picker->sources[first.source], first.row, (uint32_t)run, err)) {
            return NULL;
        }
    }
    return arena_copy(picker->scratch, builder_vector(builder), sizeof(Vector));
}

bool picker_finish_into(const Picker *picker, Vector *out, Error *err) {
    ASSERT(picker->count == out->count);
    const Vector *result = picker_finish(picker, out->type, err);
    if (result) {
        *out = *result;
    }
    return result;
}

bool lists_fill(Row row, Picker *picker, const Picker *values, ListFill *fill) {
    Vector *out = row.out;
    for (; row.at < out->count; row.at++) {
        size_t first = picker->count;
        if (vector_is_valid(out, row.at) && !fill(&row, picker)) {
            return false;
        }
        picker->count = vector_is_valid(out, row.at) ? picker->count : first;
        ((ListEntry *)out->values)[row.at] =
            (ListEntry){.offset = (uint32_t)first, .size = (uint32_t)(picker->count - first)};
    }
    out->children[0] = picker_finish(picker, type_child(out->type, 0), row.err);
    if (!out->children[0] || !values) {
        return out->children[0];
    }
    Picker same_picks = *picker;
    same_picks.sources = values->sources;
    out->children[1] = picker_finish(&same_picks, type_child(out->type, 1), row.err);
    return out->children[1];
}

/* ---- Sets. ---- */

struct ItemSet {
    Picker items;
    uint64_t **hashes; /* of each row of each source */
    Pick *slots;       /* a free one has the source PICK_NULL */
    size_t mask;
    size_t capacity;
};

ItemSet *item_set_new(const Picker *picker) {
    ItemSet *set = ARENA_NEW(picker->scratch, ItemSet);
    set->items = *picker;
    set->hashes = ARENA_ARRAY(picker->scratch, uint64_t *, picker->source_count);
    for (size_t at = 0; at < picker->source_count; at++) {
        set->hashes[at] = arena_allocate(picker->scratch, picker->sources[at]->count * sizeof(uint64_t));
        vectors_hash(&picker->sources[at], 1, picker->sources[at]->count, set->hashes[at]);
    }
    return set;
}

void item_set_clear(ItemSet *set, size_t count) {
    /* A small set is kept sparse, so that a search seldom meets another item and its branches are predicted. */
    enum { SPARSE_ITEMS = 256 };
    size_t size = next_power_of_two(2 * count + 6 * MIN(count, SPARSE_ITEMS) + 1);
    if (size > set->capacity) {
        set->slots = arena_allocate(set->items.scratch, size * sizeof(Pick));
        set->capacity = size;
    }
    set->mask = size - 1;
    memset(set->slots, 0xff, size * sizeof(Pick));
}

static ALWAYS_INLINE Pick *find_slot(const ItemSet *set, Pick item) {
    const Vector *const *sources = set->items.sources;
    uint64_t hash = set->hashes[item.source][item.row];
    for (size_t at = hash & set->mask;; at = (at + 1) & set->mask) {
        Pick *slot = &set->slots[at];
        if (slot->source == PICK_NULL ||
            (set->hashes[slot->source][slot->row] == hash &&
             items_equal(sources[slot->source], slot->row, sources[item.source], item.row))) {
            return slot;
        }
    }
}

const Pick *item_set_find(const ItemSet *set, Pick item) {
    const Pick *slot = find_slot(set, item);
    return slot->source == PICK_NULL ? NULL : slot;
}

bool item_set_add(ItemSet *set, Pick item) {
    Pick *slot = find_slot(set, item);
    bool is_new = slot->source == PICK_NULL;
    *slot = is_new ? item : *slot;
    return is_new;
}

/* ---- Maps and types. ---- */

static void keep_last_values(Call *call, Vector *maps, ItemSet *seen) {
    const Vector *compact = lists_compact(call->scratch, maps, NULL);
    uint32_t *keys = ARENA_ARRAY(call->scratch, uint32_t, compact->children[0]->count);
    uint32_t *values = ARENA_ARRAY(call->scratch, uint32_t, compact->children[0]->count);
    uint32_t *places = ARENA_ARRAY(call->scratch, uint32_t, maps->children[0]->count), count = 0;
    ListEntry *kept = compact->values;
    for (size_t row = 0; row < maps->count; row++) {
        uint32_t first = count, offset = ((const ListEntry *)maps->values)[row].offset;
        item_set_clear(seen, kept[row].size);
        for (uint32_t key = offset; key < offset + kept[row].size; key++) {
            if (item_set_add(seen, (Pick){.source = 0, .row = key})) {
                places[key] = count;
                keys[count++] = key;
            }
            values[places[item_set_find(seen, (Pick){.source = 0, .row = key})->row]] = key;
        }
        kept[row] = (ListEntry){.offset = first, .size = count - first};
    }
    compact->children[0] = vector_gather(call->scratch, maps->children[0], (Selection){.rows = keys, .count = count});
    compact->children[1] = vector_gather(call->scratch, maps->children[1], (Selection){.rows = values, .count = count});
    *maps = *compact;
}

bool maps_check_keys(Call *call, Vector *maps, Error *err) {
    bool repeats = false;
    const Vector *keys = maps->children[0];
    Picker picker = picker_start(call, &keys, 1);
    ItemSet *seen = item_set_new(&picker);
    for (size_t row = 0; row < maps->count; row++) {
        ListEntry entry = vector_is_valid(maps, row) ? ((const ListEntry *)maps->values)[row] : (ListEntry){0};
        item_set_clear(seen, entry.size);
        for (uint32_t key = entry.offset; key < entry.offset + entry.size; key++) {
            if (!vector_is_valid(keys, key)) {
                return error_set(err, ERR_NULL_MAP_KEY);
            }
            repeats |= !item_set_add(seen, (Pick){.source = 0, .row = key});
            if (repeats && !semantics_has(call->semantics, WITH_LAST_KEY_WINS)) {
                return error_set(err, ERR_DUPLICATED_MAP_KEY, param_value("key", keys, key, call->semantics.zone));
            }
        }
    }
    if (repeats) {
        keep_last_values(call, maps, seen);
    }
    return true;
}

bool map_check_key_type(const Binding *binding, const Type *key, Error *err) {
    return !type_contains(key, TYPE_MAP) ||
           error_set(err, ERR_INVALID_MAP_KEY_TYPE, param_call(binding), param_type("keyType", key));
}

const Type *list_tightest_item(const Binding *binding, const Type *item, const Type *value) {
    return coerce_tightest(binding->arena, item, value, false);
}

bool list_bind_item(Binding *binding, const Type *item) {
    const Type **list = &binding->types[0], **value = &binding->types[binding->count - 1];
    const Type *wanted = list_type_with(binding->arena, *list, item);
    bool ansi = binding->semantics.ansi;
    if (!coerce_is_implicit(*list, wanted, ansi) || !coerce_is_implicit(*value, item, ansi)) {
        return false;
    }
    *list = wanted;
    *value = item;
    return true;
}

const Type *list_type_with(Arena *arena, const Type *list, const Type *first) {
    return list->id == TYPE_ARRAY ? type_array(arena, first, list_holds_nulls(list))
                                  : type_map(arena, first, type_child(list, 1), list_holds_nulls(list));
}
