/* nested_keys.c: structs and arrays as keys that have words. Inside a value, NULL is the least. */
#include "exec/sort/key_words.h"

enum { UNNESTED_ITEMS = 3 };

static OrderKey inner_key(const OrderKey *outer, const Vector *values) {
    return (OrderKey){.values = values, .descending = outer->descending, .nulls_first = !outer->descending};
}

static bool add_null_order(Arena *arena, const OrderKey *key, OrderKeyList *keys, Error *err) {
    const Vector *nested = key->values;
    Vector *presence = vector_new(arena, type_of(TYPE_BOOLEAN), 0);
    presence->values = arena_try(arena, nested->count, 1, err);
    if (!presence->values) {
        return false;
    }
    presence->count = nested->count;
    for (size_t row = 0; row < nested->count; row++) {
        ((bool *)presence->values)[row] = vector_is_valid(nested, row) == key->nulls_first;
    }
    list_push(arena, keys, (OrderKey){.values = presence, .nulls_first = true});
    return true;
}

/* A field of each struct, or an item of each array. It is NULL where there is none. */
static const Vector *part_of(Arena *arena, const Vector *nested, uint32_t index, Error *err) {
    bool is_struct = nested->type->storage == STORAGE_STRUCT;
    const Vector *parts = vector_base(nested)->children[is_struct ? index : 0];
    if (parts->count == 0) {
        return vector_repeat(arena, value_null(arena, parts->type), 0, nested->count);
    }
    uint32_t *slots = arena_try(arena, nested->count, sizeof(uint32_t), err);
    if (!slots) {
        return NULL;
    }
    Vector *part = ARENA_NEW(arena, Vector);
    *part = (Vector){
        .type = parts->type, .form = VECTOR_DICTIONARY, .count = nested->count, .dictionary = parts, .indexes = slots};
    for (size_t row = 0; row < nested->count; row++) {
        bool exists = vector_is_valid(nested, row) && (is_struct || index < VECTOR_AT(ListEntry, nested, row).size);
        slots[row] = 0;
        if (exists) {
            slots[row] =
                is_struct ? (uint32_t)vector_slot(nested, row) : VECTOR_AT(ListEntry, nested, row).offset + index;
        }
        if (!exists || !vector_is_valid(parts, slots[row])) {
            part->validity = part->validity ? part->validity : bitmap_new_full(arena, nested->count);
            bitmap_clear(part->validity, row);
        }
    }
    return part;
}

/* An item that is absent ties with one that is NULL, so an array itself decides last. */
static bool add_key(Arena *arena, const OrderKey *key, OrderKeyList *keys, Error *err) {
    const Type *type = key->values->type;
    bool is_struct = type->storage == STORAGE_STRUCT;
    size_t parts = is_struct ? type->fields.count : 0;
    if (type->id == TYPE_ARRAY && !type_is_nested(type_child(type, 0))) {
        parts = UNNESTED_ITEMS;
    }
    if ((is_struct || parts > 0) && !add_null_order(arena, key, keys, err)) {
        return false;
    }
    for (uint32_t index = 0; index < parts; index++) {
        OrderKey part = inner_key(key, part_of(arena, key->values, index, err));
        if (!part.values || !add_key(arena, &part, keys, err)) {
            return false;
        }
    }
    if (!is_struct) {
        list_push(arena, keys, *key);
    }
    return true;
}

bool keys_unnest(Arena *arena, const OrderKey *keys, size_t key_count, OrderKeyList *unnested, Error *err) {
    *unnested = (OrderKeyList){0};
    for (size_t at = 0; at < key_count; at++) {
        if (!add_key(arena, &keys[at], unnested, err)) {
            return false;
        }
    }
    return true;
}
