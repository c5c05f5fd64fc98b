/* byte_codes.c: bytes as Base64 or hexadecimal text, and back. */
#include "function/datetime/temporal.h"
#include "function/math/radix.h"
#include "function/registry.h"
#include "value/base64.h"
#include "value/scanner.h"
#include "value/utf8.h"

static inline bool base64_row(Row *row) {
    base64_append(row_start_text(row), row_str(row, 0), !semantics_has(row->call->semantics, WITH_BASE64_IN_ONE_LINE));
    return row_return_text(row);
}
ROW_KERNEL(base64)

static bool malformed(const Row *row, const char *format) {
    return error_set(row->err, ERR_CONVERSION_INVALID_INPUT, row_param(row, "str", 0), param_text("fmt", format));
}

static inline bool unbase64_row(Row *row) {
    return base64_read(row_str(row, 0), false, row_start_text(row)) ? row_return_text(row) : malformed(row, "'BASE64'");
}
ROW_KERNEL(unbase64)

typedef enum Code { CODE_HEX, CODE_BASE64, CODE_UTF8 } Code;
static const Keyword code_names[] = {{.name = "hex", .meaning = CODE_HEX},
                                     {.name = "base64", .meaning = CODE_BASE64},
                                     {.name = "utf-8", .meaning = CODE_UTF8},
                                     {.name = "utf8", .meaning = CODE_UTF8},
                                     {.name = NULL}};

static inline bool to_binary_row(Row *row) {
    int code = row->call->count > 1 ? temporal_find_keyword(code_names, row_str(row, 1)) : CODE_HEX;
    Str text = row_str(row, 0);
    if (code == CODE_UTF8) {
        return row_return_part(row, row_valid_str(row, 0));
    }
    Buffer *out = row_start_text(row);
    if (code >= 0 && (code == CODE_HEX ? radix_read_hex(text, out) : base64_read(text, true, out))) {
        return row_return_text(row);
    }
    bool is_try = row->call->function->variant;
    if (is_try) {
        return row_return_null(row);
    }
    return malformed(row, code == CODE_HEX ? "'HEX'" : "'BASE64'");
}
ROW_KERNEL(to_binary)

static bool bind_to_binary(Binding *binding, Error *err) {
    const Vector *format = binding->count > 1 ? binding->constants[1] : NULL;
    if (binding->count > 1 && !format) {
        return binding_constant(binding, 1, "fmt", err);
    }
    if (!format || binding->function->variant || !vector_is_valid(format, 0) ||
        (format->type->id == TYPE_STRING && temporal_find_keyword(code_names, vector_str_at(format, 0)) >= 0)) {
        return true;
    }
    return error_set(err, ERR_INVALID_ARG_VALUE, param_call(binding), param_text("inputName", "fmt"),
                     param_text("validValues", "'hex', 'base64' or 'utf-8'"),
                     param_value("inputValue", format, 0, binding->semantics.zone));
}

static inline bool bytes_to_char_row(Row *row) {
    switch (temporal_find_keyword(code_names, str_trim(row_str(row, 1)))) {
    case CODE_BASE64: return base64_row(row);
    case CODE_HEX: radix_write_hex(row_str(row, 0), row_start_text(row)); return row_return_text(row);
    default: break;
    }
    Str text = row_str(row, 0);
    return utf8_valid_size(text) == text.size
               ? row_return_part(row, text)
               : error_set(row->err, ERR_MALFORMED_CHARACTER_CODING, param_function(row->call->function),
                           param_text("charset", "UTF-8"));
}
ROW_KERNEL(bytes_to_char)

static bool is_binary(const Binding *binding) { return binding->types[0]->id == TYPE_BINARY; }

static bool bind_bytes_to_char(Binding *binding, Error *err) {
    const Vector *format = binding->constants[1];
    ErrorParam name = param_function(binding->function);
    if (!format || format->type->id != TYPE_STRING) {
        return error_set(err, ERR_ARGUMENT_NOT_CONSTANT, param_id("funcName", str_from(binding->function->name)),
                         param_id("paramName", STR("format")), param_text("paramType", "\"STRING\""));
    }
    if (!vector_is_valid(format, 0)) {
        return error_set(err, ERR_PARAMETER_IS_NULL, name, param_id("parameter", STR("format")));
    }
    Str code = str_trim(vector_str_at(format, 0));
    return (temporal_find_keyword(code_names, code) >= 0 && !str_is_fold(code, "utf8")) ||
           error_set(err, ERR_INVALID_BINARY_FORMAT, name,
                     param_value("invalidFormat", format, 0, binding->semantics.zone));
}

static const Function functions[] = {
    {.name = "base64",
     .signature = "binary -> string",
     .summary = "Bytes as Base64 text, in lines of 76 characters.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = base64},
    {.name = "unbase64",
     .signature = "string -> binary",
     .summary = "The bytes that Base64 text stands for.",
     .kernel = unbase64},
    {.name = "to_binary",
     .signature = "string, [string] -> binary",
     .summary = "The bytes that 'hex', 'base64' or 'utf-8' text stands for.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = bind_to_binary,
     .kernel = to_binary},
    {.name = "try_to_binary",
     .signature = "string, [string] -> binary",
     .summary = "As to_binary, but NULL for malformed text.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS,
     .variant = true,
     .bind = bind_to_binary,
     .kernel = to_binary,
     .evaluation = EVALUATE_CATCHING},
    {.name = "to_char",
     .aliases = WORDS("to_varchar"),
     .signature = "binary, string -> string",
     .summary = "Bytes as 'hex', 'base64' or 'utf-8' text.",
     .claims = is_binary,
     .bind = bind_bytes_to_char,
     .kernel = bytes_to_char,
     .column.name = "to_char"},
};
FUNCTION_FAMILY(byte_codes, functions);
