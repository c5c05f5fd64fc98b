/* xpaths.c: XPath 1.0 over XML text. An empty text or path gives NULL. */
#include "function/cast/kernels.h"
#include "function/record/calls.h"
#include "function/registry.h"
#include "record/xml/path.h"

static bool bind_path(Binding *binding, Error *err) {
    return binding->constants[1] || binding_constant(binding, 1, "path", err);
}

static bool is_empty(const Row *row) {
    return !vector_is_valid(row->args[1], row->at) || !row_str(row, 0).size || !row_str(row, 1).size;
}

/* The path is compiled for the first row, so that a call which never runs raises nothing. */
static bool evaluate(const Row *row, XPathResult *result) {
    Call *call = row->call;
    call->state = call->state ? call->state : xpath_compile(call->arena, row_str(row, 1), row->err);
    return call->state &&
           xpath_evaluate(call->state, call->scratch, row_str(row, 0), call->function->variant, result, row->err);
}

/* As Java narrows a double: to the nearest long or int, and from an int by its low bits. */
static int64_t narrow(double number, const Type *type) {
    return cast_saturate(number, type->id == TYPE_BIGINT ? INT64_MAX : INT32_MAX);
}

static inline bool scalar_row(Row *row) {
    XPathResult result;
    if (is_empty(row)) {
        return row_return_null(row);
    }
    if (!evaluate(row, &result)) {
        return false;
    }
    if (result.text.data) {
        return row_return_part(row, result.text);
    }
    return type_is_floating(row->out->type) ? row_return_floating(row, result.number)
                                            : row_return_integer(row, narrow(result.number, row->out->type));
}
ROW_KERNEL(scalar)

static bool list_values(const Row *row, Slots *lists) {
    Slots *items = lists->children;
    uint32_t first = items->vector.count;
    XPathResult result;
    if (is_empty(row)) {
        return true;
    }
    if (!evaluate(row, &result)) {
        return false;
    }
    for (size_t at = 0; at < result.values.count; at++) {
        if (!slots_add(items, row->err)) {
            return false;
        }
        if (result.values.items[at].data) {
            slots_set_str(items, first + at, result.values.items[at]);
        }
    }
    slots_set_list(lists, row->at, first);
    return true;
}

static bool list(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return record_parse_rows((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, list_values);
}

static bool bind_list(Binding *binding, Error *err) {
    binding->result = type_array(binding->arena, type_of(TYPE_STRING), true);
    return bind_path(binding, err);
}

#define XPATH(sql_name, result, wanted, sentence)                                                                      \
    .name = sql_name, .signature = "string, string -> " result, .summary = sentence,                                   \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_CASTS_NOTHING, .variant = wanted, .bind = bind_path, .kernel = scalar
#define XPATH_NUMBER(name, result)                                                                                     \
    XPATH(name, result, XPATH_NUMBER_VALUE, "The number that an XPath gives in XML text.")

static const Function functions[] = {
    {.name = "xpath",
     .signature = "string, string -> ?",
     .summary = "The values of the nodes that an XPath finds in XML text.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_CASTS_NOTHING,
     .variant = XPATH_NODE_VALUES,
     .bind = bind_list,
     .kernel = list},
    {XPATH("xpath_string", "string", XPATH_STRING_VALUE, "The text of the first node that an XPath finds.")},
    {XPATH("xpath_boolean", "boolean", XPATH_TRUTH, "Whether an XPath is true, or finds a node.")},
    {XPATH_NUMBER("xpath_short", "smallint")},
    {XPATH_NUMBER("xpath_int", "int")},
    {XPATH_NUMBER("xpath_long", "bigint")},
    {XPATH_NUMBER("xpath_float", "float")},
    {XPATH_NUMBER("xpath_double", "double"), .aliases = WORDS("xpath_number")},
};
FUNCTION_FAMILY(xpaths, functions);
