/* materialized_view.c: a view's definition to and from properties. */
#include "catalog/views/materialized_view.h"

#include "catalog/definition_json.h"
#include "catalog/metastore/records.h"

/* It has no dot, since Hive's formats take such properties as options. */
#define PROPERTY "firesteel_materialized_view"

/* The longest value that every Hive Metastore takes. */
enum { PART_SIZE = 4000 };

bool materialized_view_is(const Table *table) {
    return table->kind != TABLE_VIEW && options_get(table->properties, PROPERTY).data;
}

bool materialized_view_reserves(Str key) {
    return str_is_fold(str_slice(key, 0, MIN(key.size, strlen(PROPERTY))), PROPERTY);
}

Options materialized_view_remove_from(Arena *arena, Options properties) {
    Options own = {0};
    for (size_t at = 0; at < properties.count; at++) {
        if (!materialized_view_reserves(properties.items[at].key)) {
            list_push(arena, &own, properties.items[at]);
        }
    }
    return own;
}

Options materialized_view_properties(Arena *arena, const Table *query) {
    StrList parts = parameter_text_in_parts(arena, definition_to_json(arena, query), PART_SIZE);
    for (size_t at = 0; at < parts.count; at++) {
        parts.items[at] = arena_str(arena, parts.items[at]);
    }
    Options properties = {0};
    parameters_add_list(arena, &properties, PROPERTY, PROPERTY "_", parts);
    return properties;
}

const Table *materialized_view_query(Arena *arena, const Table *table, Error *err) {
    Table *query = ARENA_NEW(arena, Table);
    *query = (Table){.catalog = table->catalog,
                     .database = table->database,
                     .name = table->name,
                     .kind = TABLE_VIEW,
                     .view_catalog = table->catalog};
    StrList parts;
    Buffer json = {.arena = arena};
    bool has_all_parts = parameters_get_list(arena, table->properties, PROPERTY, PROPERTY "_", &parts);
    for (size_t at = 0; has_all_parts && at < parts.count; at++) {
        buffer_append(&json, parts.items[at]);
    }
    if (!has_all_parts || !definition_from_json(arena, buffer_str(&json), query) ||
        query->view_query_columns.count != query->data_schema->fields.count) {
        error_set(
            err, ERR_MATERIALIZED_VIEW_IS_DAMAGED,
            param_format("viewName", "%s.%s", param_id("", table->database).value, param_id("", table->name).value));
        return NULL;
    }
    return query;
}
