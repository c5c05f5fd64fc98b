/* json.c: JSON text to and from typed values. */
#include "function/record/calls.h"
#include "function/registry.h"
#include "record/json/infer.h"
#include "record/json/values.h"
#include "record/json/write.h"

typedef struct JsonCall {
    const JsonOptions *options;
    JsonPlan *plan;
    JsonPlan *item_plan; /* where an object stands for an array of one */
} JsonCall;

static const JsonOptions *bind_options(const Binding *binding, size_t index, PatternUse use, Error *err) {
    Options options;
    return record_bind_format_options(binding, index, &json_option_table, use, &options, err)
               ? json_options_parse(binding->arena, options, binding->semantics, use, err)
               : NULL;
}

static JsonCall *prepare_options(Call *call, size_t index, PatternUse use, Error *err) {
    JsonCall *json = call->state = ARENA_NEW(call->arena, JsonCall);
    json->options = json_options_parse(call->arena, record_call_options(call, index), call->semantics, use, err);
    return json->options ? json : NULL;
}

static bool check_nested(const Binding *binding, const Type *type, Error *err) {
    return type_is_nested(type) ||
           error_set(err, ERR_INVALID_JSON_SCHEMA, param_call(binding), param_type("schema", type));
}

static bool bind_from_json(Binding *binding, Error *err) {
    const Type *schema = binding->types[1];
    const JsonOptions *options = bind_options(binding, 2, PATTERN_FOR_PARSING, err);
    return options && check_nested(binding, schema, err) &&
           (record_has_string_keys(schema) ||
            error_set(err, ERR_INVALID_JSON_MAP_KEY_TYPE, param_call(binding), param_type("schema", schema))) &&
           record_bind_parser(binding, &options->record, err);
}

static bool prepare_from_json(Call *call, Error *err) {
    const Type *type = call->result;
    JsonCall *json = prepare_options(call, 2, PATTERN_FOR_PARSING, err);
    size_t corrupt;
    if (!json || !record_find_corrupt_column(&json->options->record, type, &corrupt, err)) {
        return false;
    }
    bool *wanted = ARENA_ARRAY(call->arena, bool, type->fields.count);
    for (size_t at = 0; at < type->fields.count; at++) {
        wanted[at] = at != corrupt;
    }
    json->plan = json_plan(call->arena, json->options, type, wanted);
    if (type->id == TYPE_ARRAY && type_child(type, 0)->id == TYPE_STRUCT) {
        json->item_plan = json_plan(call->arena, json->options, type_child(type, 0), NULL);
    }
    return true;
}

static bool parse_row(const Row *row, Slots *slots) {
    const JsonCall *json = row->call->state;
    Str text = record_row_text(row);
    JsonReader reader = {.cursor = json_cursor(row->call->scratch, json->options->syntax, text),
                         .options = json->options,
                         .err = row->err};
    if (json_at_end(&reader.cursor)) {
        return true;
    }
    if (json->item_plan && json_peek(&reader.cursor) == '{') {
        uint32_t item = slots->children->vector.count;
        if (!slots_add(slots->children, row->err)) {
            return false;
        }
        json_read_value(&reader, json->item_plan, slots->children, item);
        slots_set_list(slots, row->at, item);
    } else {
        json_read_value(&reader, json->plan, slots, row->at);
    }
    if (reader.cursor.fault) {
        slots_set_null(slots, row->at);
    }
    if (slots_is_valid(slots, row->at) && !reader.misfit_type) {
        return true;
    }
    size_t corrupt = SIZE_MAX;
    if (reader.failed || !record_note_malformed(row, &json->options->record, &corrupt)) {
        return false;
    }
    if (corrupt != SIZE_MAX) {
        slots_set_str(&slots->children[corrupt], row->at, text);
    }
    if (slots->vector.type->id == TYPE_STRUCT) {
        slots_set_valid(slots, row->at);
    }
    return true;
}

static bool from_json(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_parse_rows((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, parse_row);
}

static bool bind_to_json(Binding *binding, Error *err) {
    return bind_options(binding, 1, PATTERN_FOR_FORMATTING, err) &&
           (binding->types[0]->id == TYPE_NULL || check_nested(binding, binding->types[0], err));
}

static bool prepare_to_json(Call *call, Error *err) { return prepare_options(call, 1, PATTERN_FOR_FORMATTING, err); }

static bool to_json_row(Row *row) {
    json_append_value(((const JsonCall *)row->call->state)->options, row->args[0], row->at, row_start_text(row));
    return row_return_text(row);
}

static bool to_json(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_write_rows((Row){.call = call, .args = args, .out = out, .err = err}, to_json_row);
}

static bool bind_schema_of(Binding *binding, Error *err) {
    return bind_options(binding, 1, PATTERN_FOR_PARSING, err) && record_bind_sample(binding, "json", err);
}

static bool prepare_schema_of(Call *call, Error *err) { return prepare_options(call, 1, PATTERN_FOR_PARSING, err); }

static inline bool schema_of_row(Row *row) {
    const JsonOptions *options = ((const JsonCall *)row->call->state)->options;
    Arena *arena = row->call->scratch;
    JsonCursor cursor = json_cursor(arena, options->syntax, record_row_text(row));
    Shape shape = {0};
    if (!json_at_end(&cursor) && !json_infer(arena, options, &cursor, &shape, row->err)) {
        return false;
    }
    if (cursor.fault) {
        return record_note_malformed(row, &(RecordOptions){.mode = MODE_FAIL_FAST}, NULL);
    }
    const Type *type = shape_settle(arena, shape_type(arena, &shape), options->drops_null_columns);
    bool is_empty_struct = shape.id == TYPE_STRUCT || (shape.element && shape.element->id == TYPE_STRUCT);
    if (!type) {
        type = is_empty_struct ? type_struct(arena, (FieldList){0}) : type_of(TYPE_STRING);
        type = shape.id == TYPE_ARRAY ? type_array(arena, type, true) : type;
    }
    return row_return_str(row, type_sql(arena, type));
}
ROW_KERNEL(schema_of)

static const Function functions[] = {
    {.name = "from_json",
     .signature = "any, any, [any] -> ?",
     .summary = "Parses JSON text into a struct, an array or a map of the given schema.",
     .flags = RECORD_PARSER,
     .bind = bind_from_json,
     .prepare = prepare_from_json,
     .kernel = from_json,
     .syntax = BY_COUNT([2] = "from_json($1)", [3] = "from_json($1)")},
    {.name = "to_json",
     .signature = "any, [any] -> string",
     .summary = "A struct, an array or a map as JSON text.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = bind_to_json,
     .prepare = prepare_to_json,
     .kernel = to_json,
     .syntax = BY_COUNT([2] = "to_json($1)")},
    {.name = "schema_of_json",
     .signature = "any, [any] -> string",
     .summary = "The schema that a sample of JSON suggests.",
     .bind = bind_schema_of,
     .prepare = prepare_schema_of,
     .kernel = schema_of,
     .syntax = BY_COUNT([2] = "schema_of_json($1)")},
};
FUNCTION_FAMILY(json_records, functions);
