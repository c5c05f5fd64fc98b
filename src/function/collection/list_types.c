/* list_types.c: the types of arrays and maps, for `bind` callbacks. */
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"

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
