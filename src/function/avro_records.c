/* avro_records.c: values to and from Avro's binary encoding. Schemas are constants, in Avro's JSON. */
#include "function/record_calls.h"
#include "function/registry.h"
#include "record/avro_decode.h"
#include "record/avro_encode.h"

static const AvroNode *bind_schema(const Binding *binding, size_t index, Error *err) {
    const Vector *text = binding_constant(binding, index, "jsonFormatSchema", err);
    return text && (text->type->id == TYPE_STRING || binding_wrong_type(binding, index, "\"STRING\"", err))
               ? avro_value_schema_parse(binding->arena, vector_str_at(text, 0), err)
               : NULL;
}

static bool bind_options(const Binding *binding, size_t index, Error *err) {
    Options options;
    if (!record_bind_options(binding, index, &options, err)) {
        return false;
    }
    for (const Option *option = options.items; option < options.items + options.count; option++) {
        if (!str_is_fold(option->key, "mode")) {
            return error_unsupported(err, "the option %.*s of %s", STR_ARG(option->key), binding->function->name);
        }
        if (!str_is_fold(option->value, "PERMISSIVE") && !str_is_fold(option->value, "FAILFAST")) {
            return error_set(err, ERR_PARSE_MODE_UNSUPPORTED, param_id("funcName", str_from(binding->function->name)),
                             param_str("mode", option->value));
        }
    }
    return true;
}

/* ---- Reading. ---- */

typedef struct AvroCall {
    const AvroPlan *plan;
    bool is_permissive;
} AvroCall;

static bool bind_from_avro(Binding *binding, Error *err) {
    const AvroNode *schema = bind_schema(binding, 1, err);
    binding->result = schema ? schema->type : NULL;
    return schema && bind_options(binding, 2, err);
}

static bool prepare_from_avro(Call *call, Error *err) {
    const AvroNode *schema = avro_value_schema_parse(call->arena, vector_str_at(call->constants[1], 0), err);
    AvroCall *state = call->state = ARENA_NEW(call->arena, AvroCall);
    state->plan = schema ? avro_plan(call->arena, schema, call->result, NULL, call->semantics, err) : NULL;
    state->is_permissive = str_is_fold(options_get(record_call_options(call, 2), "mode"), "PERMISSIVE");
    return state->plan;
}

/* As in Spark, a record that cannot be read is a struct of NULLs where that is permitted. */
static bool decode_row(const Row *row, Slots *slots) {
    const AvroCall *state = row->call->state;
    AvroDecoder decoder = {bytes_reader(record_row_text(row)), .err = row->err};
    avro_decode(&decoder, state->plan, slots, row->at);
    if (decoder.in.failed) {
        slots_set_null(slots, row->at);
    }
    if (decoder.in.failed && row->out->type->id == TYPE_STRUCT) {
        slots_set_valid(slots, row->at);
    }
    return !decoder.out_of_memory &&
           (!decoder.in.failed || state->is_permissive || error_set(row->err, ERR_MALFORMED_AVRO));
}

static bool from_avro(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_parse_rows((Row){call, args, out, 0, err}, decode_row);
}

/* ---- Writing. ---- */

static bool takes_nullable(const Binding *binding) { return binding->nullables[0]; }
static bool takes_present(const Binding *binding) { return !binding->nullables[0]; }

static bool bind_to_avro(Binding *binding, Error *err) { return bind_schema(binding, 1, err); }

static bool prepare_to_avro(Call *call, Error *err) {
    call->state =
        (void *)(call->count > 1 ? avro_value_schema_parse(call->arena, vector_str_at(call->constants[1], 0), err)
                                 : avro_schema_of(call->arena, call->types[0], call->function->variant));
    return call->state;
}

static inline bool to_avro_row(Row *row) {
    return avro_encode(row->call->state, row->args[0], row->at, row_start_text(row), row->err) && row_return_text(row);
}
ROW_KERNEL(to_avro)

/* ---- The type of a schema. ---- */

static bool has_null_branch(const AvroNode *node) {
    bool has = node->kind == AVRO_NULL;
    for (size_t at = 0; node->kind == AVRO_UNION && at < node->children.count; at++) {
        has |= node->children.items[at]->kind == AVRO_NULL;
    }
    return has;
}

/* The node's type, in which only what has a null branch is nullable. */
static const Type *strict_type(Arena *arena, const AvroNode *node) {
    FieldList fields = {arena_copy(arena, node->type->fields.items, node->type->fields.count * sizeof(Field)),
                        node->type->fields.count};
    for (size_t at = 0, position = node->kind == AVRO_MAP; fields.count && at < node->children.count; at++) {
        const AvroNode *child = node->children.items[at];
        if (node->kind == AVRO_UNION && child->kind == AVRO_NULL) {
            continue;
        }
        if (node->kind == AVRO_UNION && !node->is_choice) {
            return strict_type(arena, child);
        }
        fields.items[position].type = strict_type(arena, child);
        fields.items[position++].nullable = node->is_choice || has_null_branch(child);
    }
    return fields.count ? type_nested(arena, node->type->id, fields) : node->type;
}

static bool bind_schema_of(Binding *binding, Error *err) {
    return bind_schema(binding, 0, err) && bind_options(binding, 1, err);
}

static inline bool schema_of_row(Row *row) {
    Arena *arena = row->call->scratch;
    const AvroNode *schema = avro_value_schema_parse(arena, row_str(row, 0), row->err);
    bool is_permissive = str_is_fold(options_get(record_call_options(row->call, 1), "mode"), "PERMISSIVE");
    return schema && row_return_str(row, type_sql(arena, is_permissive ? schema->type : strict_type(arena, schema)));
}
ROW_KERNEL(schema_of)

static const Function functions[] = {
    {"from_avro", "binary, any, [any] -> ?", "Decodes a value that has the given Avro schema.",
     FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL, .bind = bind_from_avro, .prepare = prepare_from_avro,
     .kernel = from_avro},
    {"to_avro", "any -> binary", "A value in Avro's encoding.", .claims = takes_present, .prepare = prepare_to_avro,
     .kernel = to_avro},
    {"to_avro", "any -> binary", "The same of one that may be NULL, as a union with null.", .variant = true,
     .claims = takes_nullable, .prepare = prepare_to_avro, .kernel = to_avro},
    {"to_avro", "any, any -> binary", "The same by a given Avro schema.", .bind = bind_to_avro,
     .prepare = prepare_to_avro, .kernel = to_avro},
    {"schema_of_avro", "any, [any] -> string", "The type that an Avro schema stands for.", .bind = bind_schema_of,
     .kernel = schema_of},
};
FUNCTION_FAMILY(avro_records, functions);
