/* Ordered keys and values. */
#include "base/options.h"

#include "base/memory/hash_index.h"

#include <stdlib.h>

static size_t position_of(Options options, Str key) {
    size_t at = 0;
    while (at < options.count && !str_equal_fold(options.items[at].key, key)) {
        at++;
    }
    return at;
}

Str options_get(Options options, const char *key) {
    size_t at = position_of(options, str_from(key));
    return at < options.count ? options.items[at].value : (Str){0};
}

Options options_with(Arena *arena, Options options, Str key, Str value) {
    size_t at = position_of(options, key);
    if (at == options.count) {
        list_push(arena, &options, (Option){.key = key, .value = value});
        return options;
    }
    Options changed = {.items = arena_copy(arena, options.items, options.count * sizeof(Option)),
                       .count = options.count};
    changed.items[at] = (Option){.key = key, .value = value};
    return changed;
}

Options options_with_all(Arena *arena, Options options, Options changes) {
    Options merged = {0};
    HashIndex keys = {.arena = arena_child(arena)};
    list_append(arena, &options, changes);
    for (size_t at = 0; at < options.count; at++) {
        Option option = options.items[at];
        PositionList candidates = hash_index_find_name(&keys, option.key);
        size_t next = 0;
        while (next < candidates.count && !str_equal_fold(merged.items[candidates.items[next]].key, option.key)) {
            next++;
        }
        if (next < candidates.count) {
            merged.items[candidates.items[next]] = option;
        } else {
            hash_index_add_name(&keys, option.key);
            list_push(arena, &merged, option);
        }
    }
    arena_free(keys.arena);
    return merged;
}

Options options_copy(Arena *arena, Options options) {
    Options copy = {.items = ARENA_ARRAY(arena, Option, options.count), .count = options.count};
    for (size_t at = 0; at < options.count; at++) {
        copy.items[at] = (Option){.key = arena_str(arena, options.items[at].key),
                                  .value = arena_str(arena, options.items[at].value)};
    }
    return copy;
}

static int compare_keys(const void *a, const void *b) {
    return str_compare(((const Option *)a)->key, ((const Option *)b)->key);
}

void options_sort(Options options) {
    if (options.count) {
        qsort(options.items, options.count, sizeof(Option), compare_keys);
    }
}

void options_encode(Options options, Buffer *out) {
    buffer_put_number(out, options.count);
    for (size_t at = 0; at < options.count; at++) {
        buffer_put_str(out, options.items[at].key);
        buffer_put_str(out, options.items[at].value);
    }
}

Options options_decode(ByteReader *in, Arena *arena) {
    size_t count = bytes_get_count(in);
    Options options = {.items = ARENA_ARRAY(arena, Option, count), .count = count};
    for (size_t at = 0; at < count; at++) {
        options.items[at].key = bytes_get_str(in, arena);
        options.items[at].value = bytes_get_str(in, arena);
    }
    return options;
}

Str option_text(Options options, const char *key, const char *otherwise) {
    Str text = options_get(options, key);
    return text.data ? text : str_from(otherwise);
}

bool option_flag(Options options, const char *key, bool *value, Error *err) {
    Str text = options_get(options, key);
    if (!text.data) {
        return true;
    }
    *value = str_is_fold(text, "true");
    return *value || str_is_fold(text, "false") || option_refuse(options, key, "it must be true or false", err);
}

bool option_refuse(Options options, const char *key, const char *reason, Error *err) {
    return error_set(err, ERR_INVALID_READ_OPTION, param_text("name", key),
                     param_str("value", options_get(options, key)), param_text("reason", reason));
}
