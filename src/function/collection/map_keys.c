/* map_keys.c: the keys of a map are all different, and none is NULL. */
#include "function/collection/lists.h"

static ListEntry entries_of(const Vector *maps, size_t row) {
    return vector_is_valid(maps, row) ? ((const ListEntry *)maps->values)[row] : (ListEntry){0};
}

static bool keep_last_values(Arena *scratch, Vector *maps, ItemSet *seen, Error *err) {
    size_t total = lists_total(maps, NULL);
    uint32_t *keys = items_room(scratch, total, 2 * sizeof(uint32_t), err);
    if (!keys) {
        return false;
    }
    uint32_t *values = keys + total, *places = ARENA_ARRAY(scratch, uint32_t, maps->children[0]->count), count = 0;
    Vector *kept = vector_new(scratch, maps->type, maps->count);
    for (size_t row = 0; row < maps->count; row++) {
        ListEntry map = entries_of(maps, row);
        uint32_t first = count;
        item_set_clear(seen, map.size);
        for (uint32_t key = map.offset; key < map.offset + map.size; key++) {
            if (item_set_add(seen, (Pick){.source = 0, .row = key})) {
                places[key] = count;
                keys[count++] = key;
            }
            values[places[item_set_find(seen, (Pick){.source = 0, .row = key})->row]] = key;
        }
        ((ListEntry *)kept->values)[row] = (ListEntry){.offset = first, .size = count - first};
    }
    kept->validity = maps->validity;
    kept->children[0] = items_gather(scratch, maps->children[0], (Selection){.rows = keys, .count = count}, err);
    kept->children[1] = items_gather(scratch, maps->children[1], (Selection){.rows = values, .count = count}, err);
    *maps = *kept;
    return kept->children[0] && kept->children[1];
}

/* Small maps are the most common, and comparing each pair of their keys costs less than hashing them. */
static bool are_small_and_valid(const Vector *maps) {
    enum { SMALL_MAP = 6 };
    const Vector *keys = maps->children[0];
    for (size_t row = 0; row < maps->count && !keys->validity; row++) {
        ListEntry map = entries_of(maps, row);
        bool is_valid = map.size <= SMALL_MAP;
        for (uint32_t key = map.offset + 1; is_valid && key < map.offset + map.size; key++) {
            for (uint32_t earlier = map.offset; earlier < key; earlier++) {
                is_valid &= !items_equal(keys, key, keys, earlier);
            }
        }
        if (!is_valid) {
            return false;
        }
    }
    return !keys->validity;
}

bool maps_check_keys(Call *call, Vector *maps, Error *err) {
    if (are_small_and_valid(maps)) {
        return true;
    }
    bool repeats = false;
    const Vector *keys = maps->children[0];
    Picker picker = picker_start(call, &keys, 1);
    ItemSet *seen = item_set_new(&picker);
    for (size_t row = 0; row < maps->count; row++) {
        ListEntry entry = entries_of(maps, row);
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
    return !repeats || keep_last_values(call->scratch, maps, seen, err);
}
