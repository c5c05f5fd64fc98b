/* json_lookups.c: taking parts out of JSON text. Text that is not JSON gives NULL. */
#include "function/record/calls.h"
#include "function/registry.h"
#include "record/json/path.h"
#include "record/json/write.h"

/* The text is copied into room that is reused, since the cursor needs padding. */
typedef struct Lookup {
    Buffer text;
    JsonPath path;
    bool has_path; /* the path is a constant, and valid */
} Lookup;

static bool prepare_lookup(Call *call, UNUSED Error *err) {
    Lookup *lookup = call->state = ARENA_NEW(call->arena, Lookup);
    const Vector *path = call->count > 1 ? call->constants[1] : NULL;
    lookup->text.arena = call->arena;
    lookup->has_path =
        path && vector_is_valid(path, 0) && json_path_parse(call->arena, vector_str_at(path, 0), &lookup->path);
    return true;
}

static JsonCursor cursor_of_row(const Row *row) {
    Buffer *text = &((Lookup *)row->call->state)->text;
    text->size = 0;
    buffer_append(text, row_str(row, 0));
    return json_cursor(row->call->scratch, (JsonSyntax){.single_quotes = true, .raw_controls = true}, buffer_str(text));
}

static inline bool get_object_row(Row *row) {
    const Lookup *lookup = row->call->state;
    JsonPath path = lookup->path;
    if (!lookup->has_path && !json_path_parse(row->call->scratch, row_str(row, 1), &path)) {
        return row_return_null(row);
    }
    JsonCursor cursor = cursor_of_row(row);
    Str found = json_path_find(&cursor, path, row_start_text(row));
    return found.data ? row_return_str(row, found) : row_return_null(row);
}
ROW_KERNEL(get_object)

static inline bool array_length_row(Row *row) {
    JsonCursor cursor = cursor_of_row(row);
    int32_t length = 0;
    if (json_peek(&cursor) != '[') {
        return row_return_null(row);
    }
    for (json_enter(&cursor); json_next_item(&cursor, length == 0); length++) {
        json_skip_inline(&cursor);
    }
    return cursor.fault ? row_return_null(row) : ROW_RETURN(int32_t, row, length);
}
ROW_KERNEL(array_length)

/* A part of a row's text as a view can hold it, since the text's room is reused. */
static Str lasting(const Row *row, Str part) {
    return part.size <= VIEW_INLINE_SIZE ? part : arena_str(row->call->scratch, part);
}

static bool list_keys(const Row *row, Slots *lists) {
    Slots *keys = lists->children;
    uint32_t start = keys->vector.count;
    JsonCursor cursor = cursor_of_row(row);
    Str name;
    if (json_peek(&cursor) != '{') {
        return true;
    }
    json_enter(&cursor);
    for (bool first = true; json_next_member(&cursor, first, &name); first = false) {
        if (!slots_add(keys, row->err)) {
            return false;
        }
        slots_set_str(keys, keys->vector.count - 1, lasting(row, name));
        json_skip_inline(&cursor);
    }
    if (!cursor.fault) {
        slots_set_list(lists, row->at, start);
    }
    return true;
}

static bool object_keys(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_parse_rows((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, list_keys);
}

static Str take_as_text(const Row *row, JsonCursor *cursor) {
    Buffer room = {.arena = row->call->scratch};
    Str text = json_path_find(cursor, (JsonPath){0}, &room);
    return text.data == room.data ? text : lasting(row, text);
}

/* Paths that begin with a name are followed together. Each path has a place in both lists, and is empty in one. */
typedef struct PathLookups {
    Lookup lookup;
    JsonPaths named;
    JsonPath *others;
    bool *is_other;
    Str *found;
} PathLookups;

static bool prepare_lookups(Call *call, UNUSED Error *err) {
    size_t count = call->count - 1;
    JsonPath *named = ARENA_ARRAY(call->arena, JsonPath, count);
    PathLookups *lookups = call->state = ARENA_NEW(call->arena, PathLookups);
    *lookups = (PathLookups){.lookup = {.text.arena = call->arena},
                             .named = {.paths = named, .count = count},
                             .others = ARENA_ARRAY(call->arena, JsonPath, count),
                             .is_other = ARENA_ARRAY(call->arena, bool, count),
                             .found = ARENA_ARRAY(call->arena, Str, count)};
    for (size_t at = 0; at < count; at++) {
        JsonPath path;
        if (!json_path_parse(call->arena, vector_str_at(call->constants[at + 1], 0), &path)) {
            continue;
        }
        lookups->is_other[at] = !path.count || path.items[0].kind != STEP_NAME;
        (lookups->is_other[at] ? lookups->others : named)[at] = path;
        lookups->named.names |= lookups->is_other[at] ? 0 : json_name_bit(path.items[0].name);
    }
    return true;
}

static bool find_all(const Row *row, Slots *results) {

    const PathLookups *lookups = row->call->state;
    const JsonCursor start = cursor_of_row(row);
    JsonCursor cursor = start;
    Str *found = lookups->found;
    json_paths_find(&cursor, &lookups->named, found);
    for (size_t at = 0; at < lookups->named.count; at++) {
        if (lookups->is_other[at]) {
            cursor = start;
            found[at] = json_path_find(&cursor, lookups->others[at], &(Buffer){.arena = row->call->scratch});
        }
        if (found[at].data) {
            vector_set_str(row->call->scratch, &results->children[at].vector, row->at, found[at]);
            slots_set_valid(&results->children[at], row->at);
        }
    }
    slots_set_valid(results, row->at);
    return true;
}

static bool get_objects(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_parse_rows((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, find_all);
}

/* A member that is null leaves what an earlier one of its name gave. */
static void pick_members(const Row *row, Slots *tuples) {
    JsonCursor cursor = cursor_of_row(row);
    Str name;
    if (json_peek(&cursor) != '{') {
        return;
    }
    json_enter(&cursor);
    for (bool first = true; json_next_member(&cursor, first, &name); first = false) {
        Str text = {0};
        for (size_t at = 1; at < row->call->count; at++) {
            if (vector_is_valid(row->args[at], row->at) && str_equal(name, row_str(row, at)) &&
                (text.data || json_peek(&cursor) != 'n')) {
                text = text.data ? text : take_as_text(row, &cursor);
                slots_set_str(&tuples->children[at - 1], row->at, text);
            }
        }
        if (!text.data) {
            json_skip_inline(&cursor);
        }
    }
    if (cursor.fault) {
        slots_set_null(tuples, row->at);
    }
}

static bool tuple(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Slots *tuples = slots_new(call->scratch, out->type);
    for (Row row = {.call = call, .args = args, .out = out, .at = 0, .err = err}; row.at < out->count; row.at++) {
        if (!slots_add(tuples, err)) {
            return false;
        }
        if (vector_is_valid(args[0], row.at)) {
            pick_members(&row, tuples);
        }
        slots_set_valid(tuples, row.at);
    }
    *out = *slots_finish(tuples);
    return true;
}

static bool bind_tuple(Binding *binding, Error *err) {
    FieldList columns = {0};
    for (size_t at = 0; at < binding->count; at++) {
        if (binding->types[at]->id != TYPE_STRING) {
            return error_set(err, ERR_ARGUMENTS_NOT_STRINGS, param_call(binding),
                             param_id("funcName", STR("json_tuple")));
        }
        if (at) {
            list_push(binding->arena, &columns,
                      (Field){.name = arena_format(binding->arena, "c%zu", at - 1),
                              .type = binding->types[at],
                              .nullable = true});
        }
    }
    binding->result = type_struct(binding->arena, columns);
    return true;
}

#define LOOKUP (FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS | FUNCTION_CASTS_NOTHING)

static const Function functions[] = {
    {.name = "get_json_object",
     .signature = "string, string -> string",
     .summary = "The part of JSON text that a path such as $.a[0] names.",
     .flags = LOOKUP,
     .prepare = prepare_lookup,
     .kernel = get_object},
    {.name = "get_json_objects",
     .signature = "string, string... -> ?",
     .summary = "What get_json_object gives for each of several constant paths.",
     .flags = FUNCTION_INTERNAL | LOOKUP,
     .bind = bind_tuple,
     .prepare = prepare_lookups,
     .kernel = get_objects},
    {.name = "json_array_length",
     .signature = "string -> int",
     .summary = "The number of items in a JSON array.",
     .flags = LOOKUP,
     .prepare = prepare_lookup,
     .kernel = array_length},
    {.name = "json_object_keys",
     .signature = "string -> array<string>",
     .summary = "The names of a JSON object's members.",
     .flags = LOOKUP,
     .prepare = prepare_lookup,
     .kernel = object_keys},
    {.name = "json_tuple_fields",
     .signature = "any, any, any... -> ?",
     .summary = "The row of json_tuple, as a struct.",
     .flags = FUNCTION_INTERNAL | FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL | FUNCTION_NEVER_FAILS,
     .bind = bind_tuple,
     .prepare = prepare_lookup,
     .kernel = tuple},
};
FUNCTION_FAMILY(json_lookups, functions);
