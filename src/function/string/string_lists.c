/* string_lists.c: from the strings that a kernel found to its result. */
#include "function/string/string_lists.h"

#include "function/collection/lists.h"

bool string_lists_grow(const Row *row, StringItems *items) {
    enum { FIRST_CAPACITY = 16 };
    size_t capacity = MAX(2 * items->capacity, (size_t)FIRST_CAPACITY);
    Str *room = items_room(row->call->scratch, capacity, sizeof(Str), row->err);
    if (room && items->count) {
        memcpy(room, items->items, items->count * sizeof(Str));
    }
    if (room) {
        items->items = room;
        items->capacity = capacity;
    }
    return room && call_check(row->call, row->err);
}

bool string_lists_fill(Row row, StringsOfRow *find) {
    Arena *scratch = row.call->scratch;
    Vector *out = row.out;
    size_t parts = out->type->fields.count;
    StringItems items = {0};
    for (; row.at < out->count; row.at++) {
        size_t first = items.count;
        if (vector_is_valid(out, row.at) && !find(&row, &items)) {
            return false;
        }
        ((ListEntry *)out->values)[row.at] =
            (ListEntry){.offset = (uint32_t)(first / parts), .size = (uint32_t)((items.count - first) / parts)};
    }
    for (size_t part = 0; part < parts; part++) {
        Vector *strings = items_new(scratch, type_of(TYPE_STRING), items.count / parts, row.err);
        if (!strings) {
            return false;
        }
        for (size_t at = 0; at < strings->count; at++) {
            Str item = items.items[at * parts + part];
            ((StringView *)strings->values)[at] = view_make(item);
            if (!item.data) {
                vector_set_null(scratch, strings, at);
            }
        }
        out->children[part] = strings;
    }
    return parts == 1 || maps_check_keys(row.call, out, row.err);
}
