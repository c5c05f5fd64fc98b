/* partition_path.c: Hive's escaping of partition values. */
#include "catalog/partition_path.h"

#include "value/utf8.h"
#include "vector/value_text.h"

#include <ctype.h>
#include <stdlib.h>

Str partition_path_escape(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte < ' ' || strchr("\"#%'*/:=?\\\x7f{[]^", byte)) {
            buffer_format(&out, "%%%02X", byte);
        } else {
            buffer_append_char(&out, (char)byte);
        }
    }
    return buffer_str(&out);
}

Str partition_path_unescape(Arena *arena, Str text) {
    if (!memchr(text.data, '%', text.size)) {
        return text;
    }
    Buffer out = {.arena = arena};
    for (const char *next = text.data, *end = next + text.size; next < end; next++) {
        bool escaped =
            *next == '%' && end - next > 2 && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2]);
        if (escaped) { /* a character, not a byte */
            utf8_append(&out, (int32_t)strtol((char[]){next[1], next[2], '\0'}, NULL, 16));
            next += 2;
        } else {
            buffer_append_char(&out, *next);
        }
    }
    return buffer_str(&out);
}

Str partition_path_format(Arena *arena, const Type *schema, const Vector *const *values, size_t row, const Zone *zone) {
    Buffer path = {.arena = arena};
    for (size_t at = 0; at < schema->fields.count; at++) {
        Buffer value = {.arena = arena};
        if (vector_is_valid(values[at], row)) {
            value_format(&value, values[at], row, TEXT_CAST, zone);
        }
        buffer_format(&path, "%s%s=%s", at ? "/" : "", partition_path_escape(arena, schema->fields.items[at].name).data,
                      value.size ? partition_path_escape(arena, buffer_str(&value)).data : DEFAULT_PARTITION);
    }
    return buffer_str(&path);
}

bool partition_path_is_step(Str name) {
    size_t equals = str_find(name, STR("="));
    return equals != SIZE_MAX && equals > 0 && equals + 1 < name.size;
}

StrList partition_path_split_escaped(Arena *arena, Str path) {
    StrList parts = {0};
    while (path.size) {
        Str step = str_slice(path, 0, MIN(str_find(path, STR("/")), path.size));
        size_t equals = MIN(str_find(step, STR("=")), step.size);
        Str value = str_slice(step, MIN(equals + 1, step.size), step.size);
        list_push(arena, &parts, str_slice(step, 0, equals));
        list_push(arena, &parts, str_is(value, DEFAULT_PARTITION) ? (Str){0} : value);
        path = str_slice(path, MIN(step.size + 1, path.size), path.size);
    }
    return parts;
}

StrList partition_path_split(Arena *arena, Str path) {
    StrList parts = partition_path_split_escaped(arena, path);
    for (size_t at = 0; at < parts.count; at++) {
        parts.items[at] = parts.items[at].data ? partition_path_unescape(arena, parts.items[at]) : (Str){0};
    }
    return parts;
}
