/* xml.c: XML text to and from a struct. */
#include "function/record/calls.h"
#include "function/registry.h"
#include "record/xml/values.h"

static const XmlOptions *bind_options(const Binding *binding, size_t index, PatternUse use, Error *err) {
    Options options;
    return record_bind_format_options(binding, index, &xml_option_table, use, &options, err)
               ? xml_options_parse(binding->arena, options, binding->semantics, use, err)
               : NULL;
}

static bool prepare_options(Call *call, size_t index, PatternUse use, Error *err) {
    call->state = (void *)xml_options_parse(call->arena, record_call_options(call, index), call->semantics, use, err);
    return call->state;
}

static bool bind_from_xml(Binding *binding, Error *err) {
    const Type *schema = binding->types[1];
    if (schema->id != TYPE_STRUCT) {
        return error_set(err, ERR_INVALID_XML_SCHEMA, param_call(binding), param_type("schema", schema));
    }
    if (!record_has_string_keys(schema)) {
        return error_set(err, ERR_INVALID_XML_MAP_KEY_TYPE, param_call(binding), param_type("schema", schema));
    }
    const XmlOptions *options = bind_options(binding, 2, PATTERN_FOR_PARSING, err);
    return options && record_bind_parser(binding, &options->record, err);
}

static bool prepare_from_xml(Call *call, Error *err) { return prepare_options(call, 2, PATTERN_FOR_PARSING, err); }

static bool parse_row(const Row *row, Slots *slots) {
    const XmlOptions *options = row->call->state;
    const XmlNode *root;
    XmlReader reader = {.options = options, .err = row->err};
    size_t corrupt = SIZE_MAX;
    if (!xml_parse(row->call->scratch, row_str(row, 0), &root, row->err)) {
        return false;
    }
    bool fits = root && xml_read_struct(&reader, root, slots, row->at);
    if (reader.failed || (!fits && !record_note_malformed(row, &options->record, &corrupt))) {
        return false;
    }
    if (corrupt != SIZE_MAX) {
        slots_set_str(&slots->children[corrupt], row->at, row_str(row, 0));
    }
    slots_set_valid(slots, row->at);
    return true;
}

static bool from_xml(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_parse_rows((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, parse_row);
}

static bool bind_to_xml(Binding *binding, Error *err) { return bind_options(binding, 1, PATTERN_FOR_FORMATTING, err); }

static bool prepare_to_xml(Call *call, Error *err) { return prepare_options(call, 1, PATTERN_FOR_FORMATTING, err); }

static bool to_xml_row(Row *row) {
    return xml_append_struct(row->call->state, row->args[0], row->at, 0, row_start_text(row), row->err) &&
           row_return_text(row);
}

static bool to_xml(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_write_rows((Row){.call = call, .args = args, .out = out, .err = err}, to_xml_row);
}

static bool bind_schema_of(Binding *binding, Error *err) {
    return bind_options(binding, 1, PATTERN_FOR_PARSING, err) && record_bind_sample(binding, "xml", err);
}

static bool prepare_schema_of(Call *call, Error *err) { return prepare_options(call, 1, PATTERN_FOR_PARSING, err); }

static inline bool schema_of_row(Row *row) {
    const XmlOptions *options = row->call->state;
    Arena *arena = row->call->scratch;
    const XmlNode *root;
    if (!xml_parse(arena, row_str(row, 0), &root, row->err) ||
        (!root && !record_note_malformed(row, &options->record, &(size_t){0}))) {
        return false;
    }
    Field corrupt = {.name = options->record.corrupt_column, .type = type_of(TYPE_STRING), .nullable = true};
    return row_return_str(row, type_sql(arena, root ? xml_settle_struct(options->value_name, options->semantics, arena,
                                                                        xml_infer_struct(options, arena, root))
                                                    : type_struct(arena, (FieldList){.items = &corrupt, .count = 1})));
}
ROW_KERNEL(schema_of)

static const Function functions[] = {
    {.name = "from_xml",
     .signature = "any, any, [any] -> ?",
     .summary = "Parses an XML element into a struct of the given schema.",
     .flags = RECORD_PARSER,
     .bind = bind_from_xml,
     .prepare = prepare_from_xml,
     .kernel = from_xml,
     .syntax = BY_COUNT([2] = "from_xml($1)", [3] = "from_xml($1)")},
    {.name = "to_xml",
     .signature = "struct, [any] -> string",
     .summary = "A struct as an XML element.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = bind_to_xml,
     .prepare = prepare_to_xml,
     .kernel = to_xml,
     .syntax = BY_COUNT([2] = "to_xml($1)")},
    {.name = "schema_of_xml",
     .signature = "any, [any] -> string",
     .summary = "The schema that a sample of XML suggests.",
     .bind = bind_schema_of,
     .prepare = prepare_schema_of,
     .kernel = schema_of,
     .syntax = BY_COUNT([2] = "schema_of_xml($1)")},
};
FUNCTION_FAMILY(xml_records, functions);
