/* calls.c: checking options, schemas and samples. */
#include "function/record/calls.h"

#include "function/registry.h"
#include "vector/weight.h"

static Options options_of_map(Arena *arena, const Vector *map) {
    Options options = {0};
    ListEntry entries = map && vector_is_valid(map, 0) ? VECTOR_AT(ListEntry, map, 0) : (ListEntry){0};
    for (size_t at = entries.offset; at < entries.offset + entries.size; at++) {
        if (vector_is_valid(map->children[1], at)) {
            options = options_with(arena, options, arena_str(arena, vector_str_at(map->children[0], at)),
                                   arena_str(arena, vector_str_at(map->children[1], at)));
        }
    }
    return options;
}

bool record_bind_options(const Binding *binding, size_t index, Options *options, Error *err) {
    *options = (Options){0};
    if (index >= binding->count) {
        return true;
    }
    const Type *type = binding->types[index];
    if (type->id != TYPE_MAP || !binding->constants[index]) {
        return error_set(err, ERR_OPTIONS_NOT_MAP);
    }
    if (type_child(type, 0)->id != TYPE_STRING || type_child(type, 1)->id != TYPE_STRING) {
        return type_child(type, 0)->id == TYPE_NULL ||
               error_set(err, ERR_OPTIONS_NOT_STRINGS, param_type("mapType", type));
    }
    *options = options_of_map(binding->arena, binding->constants[index]);
    return true;
}

bool record_bind_format_options(const Binding *binding, size_t index, const OptionTable *table, PatternUse use,
                                Options *options, Error *err) {
    OptionUse option_use = use == PATTERN_FOR_PARSING ? OPTIONS_FOR_READING : OPTIONS_FOR_WRITING;
    return record_bind_options(binding, index, options, err) &&
           option_table_check(table, *options, option_use, NULL, err);
}

Options record_call_options(const Call *call, size_t index) {
    return options_of_map(call->arena, index < call->count ? call->constants[index] : NULL);
}

bool record_has_string_keys(const Type *type) {
    bool has = type->id != TYPE_MAP || type_child(type, 0)->id == TYPE_STRING;
    for (size_t at = 0; has && at < type->fields.count; at++) {
        has = record_has_string_keys(type_child(type, at));
    }
    return has;
}

static bool bind_text(Binding *binding, Error *err) {
    TypeId id = binding->types[0]->id;
    bool ok = id == TYPE_STRING || id == TYPE_NULL || binding_wrong_type(binding, 0, "\"STRING\"", err);
    binding->types[0] = type_of(TYPE_STRING);
    return ok;
}

bool record_bind_parser(Binding *binding, const RecordOptions *options, Error *err) {
    binding->result = binding->types[1];
    if (options->mode == MODE_DROP_MALFORMED) {
        return error_set(err, ERR_PARSE_MODE_UNSUPPORTED, param_id("funcName", str_from(binding->function->name)),
                         param_text("mode", "DROPMALFORMED"));
    }
    return bind_text(binding, err) && record_find_corrupt_column(options, binding->result, &(size_t){0}, err);
}

bool record_bind_sample(const Binding *binding, const char *name, Error *err) {
    return binding_constant(binding, 0, name, err) &&
           (binding->types[0]->id == TYPE_STRING || binding_wrong_type(binding, 0, "\"STRING\"", err));
}

bool record_note_malformed(const Row *row, const RecordOptions *options, size_t *column) {
    if (options->mode == MODE_FAIL_FAST) {
        return error_set(row->err, ERR_MALFORMED_RECORD, row_param(row, "badRecord", 0),
                         param_text("failFastMode", "FAILFAST"));
    }
    return record_find_corrupt_column(options, row->out->type, column, row->err);
}

bool record_parse_rows(Row row, bool (*parse)(const Row *row, Slots *slots)) {
    Slots *slots = slots_new(row.call->scratch, row.out->type);
    if (!slots_reserve(slots, row.out->count, row.err)) {
        return false;
    }
    slots->vector.count = row.out->count;
    for (; row.at < row.out->count; row.at++) {
        if (vector_is_valid(row.args[0], row.at) && !parse(&row, slots)) {
            return false;
        }
    }
    *row.out = *slots_finish(slots);
    return true;
}

bool record_write_rows(Row row, bool (*write)(Row *row)) {
    enum { HEAVY_BATCH = 1 << 20 };
    const Vector *values = row.args[0];
    if (vector_weight(values) < HEAVY_BATCH) {
        return row_for_each(row, write);
    }
    for (; row.at < values->count; row.at++) {
        size_t weight = vector_weight(vector_slice(row.call->scratch, values, (uint32_t)row.at, 1));
        if (vector_is_valid(row.out, row.at) &&
            !(buffer_reserve(row_start_text(&row), weight, row.err) && write(&row) && call_check(row.call, row.err))) {
            return false;
        }
    }
    return true;
}
