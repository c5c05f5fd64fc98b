/* definition_json.c: a row for each stored field of a table. A field that is missing reads as its zero value. */
#include "catalog/definition_json.h"

#include "base/text/json_text.h"
#include "catalog/partition_storage.h"
#include "type/type_json.h"

#include <jansson.h>

typedef enum Form { FORM_TEXT, FORM_FLAG, FORM_NUMBER, FORM_TYPE, FORM_NAMES, FORM_OPTIONS } Form;

static const struct {
    const char *key;
    Form form;
    size_t offset;
} fields[] = {
    {.key = "comment", .form = FORM_TEXT, .offset = offsetof(Table, comment)},
    {.key = "properties", .form = FORM_OPTIONS, .offset = offsetof(Table, properties)},
    {.key = "columns", .form = FORM_TYPE, .offset = offsetof(Table, data_schema)},
    {.key = "partition_columns", .form = FORM_TYPE, .offset = offsetof(Table, partition_schema)},
    {.key = "provider", .form = FORM_TEXT, .offset = offsetof(Table, provider)},
    {.key = "hive_serde", .form = FORM_FLAG, .offset = offsetof(Table, hive_serde)},
    {.key = "options", .form = FORM_OPTIONS, .offset = offsetof(Table, options)},
    {.key = "bucket_count", .form = FORM_NUMBER, .offset = offsetof(Table, buckets.count)},
    {.key = "bucket_columns", .form = FORM_NAMES, .offset = offsetof(Table, buckets.columns)},
    {.key = "sort_columns", .form = FORM_NAMES, .offset = offsetof(Table, buckets.sort_columns)},
    {.key = "view_text", .form = FORM_TEXT, .offset = offsetof(Table, view_text)},
    {.key = "view_database", .form = FORM_TEXT, .offset = offsetof(Table, view_database)},
    {.key = "view_query_columns", .form = FORM_NAMES, .offset = offsetof(Table, view_query_columns)},
    {.key = "view_settings", .form = FORM_OPTIONS, .offset = offsetof(Table, view_settings)},
};

/* ---- Writing. ---- */

static void append_options(Buffer *out, Options options) {
    buffer_append_char(out, '{');
    for (size_t at = 0; at < options.count; at++) {
        buffer_append_text(out, at ? "," : "");
        json_append_string(out, options.items[at].key);
        buffer_append_char(out, ':');
        json_append_string(out, options.items[at].value);
    }
    buffer_append_char(out, '}');
}

static void append_names(Buffer *out, StrList names) {
    buffer_append_char(out, '[');
    for (size_t at = 0; at < names.count; at++) {
        buffer_append_text(out, at ? "," : "");
        json_append_string(out, names.items[at]);
    }
    buffer_append_char(out, ']');
}

static void append_value(Buffer *out, Form form, const void *value) {
    switch (form) {
    case FORM_TEXT:
        ((const Str *)value)->data ? json_append_string(out, *(const Str *)value) : buffer_append_text(out, "null");
        break;
    case FORM_FLAG: buffer_append_text(out, *(const bool *)value ? "true" : "false"); break;
    case FORM_NUMBER: buffer_format(out, "%u", *(const uint32_t *)value); break;
    case FORM_TYPE: {
        const Type *type = *(const Type *const *)value;
        buffer_append(out, type_to_json(out->arena, type ? type : type_struct(out->arena, (FieldList){0})));
        break;
    }
    case FORM_NAMES: append_names(out, *(const StrList *)value); break;
    case FORM_OPTIONS: append_options(out, *(const Options *)value); break;
    }
}

Str options_to_json(Arena *arena, Options options) {
    Buffer out = {.arena = arena};
    append_options(&out, options);
    return buffer_str(&out);
}

Str definition_to_json(Arena *arena, const Table *table) {
    Buffer out = {.arena = arena};
    for (size_t row = 0; row < COUNT_OF(fields); row++) {
        buffer_format(&out, "%c\"%s\":", row ? ',' : '{', fields[row].key);
        append_value(&out, fields[row].form, (const char *)table + fields[row].offset);
    }
    buffer_append_char(&out, '}');
    return buffer_str(&out);
}

Str storage_to_json(Arena *arena, const PartitionStorage *storage) {
    Buffer out = {.arena = arena};
    buffer_append_text(&out, "{\"provider\":");
    json_append_string(&out, storage->provider);
    buffer_append_text(&out, ",\"options\":");
    append_options(&out, storage->options);
    buffer_append_char(&out, '}');
    return buffer_str(&out);
}

/* ---- Reading. ---- */

static Str text_of(Arena *arena, const json_t *json) {
    return arena_str(arena, (Str){.data = json_string_value(json), .size = json_string_length(json)});
}

static Options options_of(Arena *arena, json_t *json) {
    Options options = {0};
    for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry)) {
        list_push(arena, &options,
                  (Option){.key = arena_str(arena, str_from(json_object_iter_key(entry))),
                           .value = text_of(arena, json_object_iter_value(entry))});
    }
    return options;
}

static const Type *schema_of(Arena *arena, const json_t *json) {
    size_t size = json_dumpb(json, NULL, 0, JSON_COMPACT);
    char *text = arena_allocate(arena, size);
    const Type *type = type_from_json(arena, (Str){.data = text, .size = json_dumpb(json, text, size, JSON_COMPACT)});
    return type && type->id == TYPE_STRUCT ? type : NULL;
}

static void read_value(Arena *arena, json_t *json, Form form, void *value) {
    switch (form) {
    case FORM_TEXT: *(Str *)value = text_of(arena, json); break;
    case FORM_FLAG: *(bool *)value = json_is_true(json); break;
    case FORM_NUMBER: *(uint32_t *)value = (uint32_t)json_integer_value(json); break;
    case FORM_TYPE: *(const Type **)value = schema_of(arena, json); break;
    case FORM_OPTIONS: *(Options *)value = options_of(arena, json); break;
    case FORM_NAMES:
        for (size_t at = 0; at < json_array_size(json); at++) {
            list_push(arena, (StrList *)value, text_of(arena, json_array_get(json, at)));
        }
        break;
    }
}

bool options_from_json(Arena *arena, Str json, Options *options) {
    json_t *root = json_loadb(json.data, json.size, JSON_ALLOW_NUL, NULL);
    bool ok = json_is_object(root);
    *options = options_of(arena, root);
    json_decref(root);
    return ok;
}

bool definition_from_json(Arena *arena, Str json, Table *table) {
    json_t *root = json_loadb(json.data, json.size, JSON_ALLOW_NUL, NULL);
    for (size_t row = 0; row < COUNT_OF(fields); row++) {
        read_value(arena, json_object_get(root, fields[row].key), fields[row].form, (char *)table + fields[row].offset);
    }
    json_decref(root);
    return table->data_schema && table->partition_schema;
}

bool storage_from_json(Arena *arena, Str json, const PartitionStorage **storage) {
    *storage = NULL;
    if (!json.data) {
        return true;
    }
    json_t *root = json_loadb(json.data, json.size, JSON_ALLOW_NUL, NULL);
    PartitionStorage found = {.provider = text_of(arena, json_object_get(root, "provider")),
                              .options = options_of(arena, json_object_get(root, "options"))};
    json_decref(root);
    *storage = arena_copy(arena, &found, sizeof(found));
    return found.provider.data;
}
