/* checks.c: functions that check a value: assertions, the lengths of CHAR and VARCHAR, and check digits. */
#include "function/registry.h"
#include "function/row_kernel.h"
#include "value/scanner.h"
#include "value/utf8.h"

static bool raise_message(const Row *row, size_t index) {
    Str message = vector_is_valid(row->args[index], row->at) ? row_str(row, index) : STR("null");
    return error_set(row->err, ERR_USER_RAISED, param_str("errorMessage", message));
}

static inline bool raise_error_row(Row *row) { return raise_message(row, 0); }
ROW_KERNEL(raise_error)

static inline bool assert_true_row(Row *row) {
    return vector_is_valid(row->args[0], row->at) && ROW_ARGUMENT(bool, row, 0) ? row_return_null(row)
                                                                                : raise_message(row, 1);
}
ROW_KERNEL(assert_true)

static bool bind_void(Binding *binding, UNUSED Error *err) {
    binding->result = type_of(TYPE_NULL);
    return true;
}

static bool bind_assertion(Binding *binding, Error *err) {
    if (binding->given[0]->id == TYPE_STRING) {
        return binding_wrong_type(binding, 0, "\"BOOLEAN\"", err);
    }
    return bind_void(binding, err);
}

static bool bind_unwrap(Binding *binding, Error *err) {
    binding->result = type_user_defined(binding->arena, binding->types[0], (Str){0});
    return binding->types[0]->user_defined.size ||
           error_set(err, ERR_UNEXPECTED_INPUT_TYPE, param_str("sqlExpr", binding->call_text),
                     param_text("paramIndex", "first"), param_text("requiredType", "user-defined"),
                     param_str("inputSql", binding->argument_texts[0]), param_type("inputType", binding->types[0]));
}

static bool unwrap(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    *out = *args[0];
    out->type = call->result;
    return true;
}

enum { PADS = 1, CHECKS = 2 };

static inline bool fit_length_row(Row *row) {
    Str text = row_str(row, 0);
    int32_t limit = ROW_ARGUMENT(int32_t, row, 1);
    int variant = row->call->function->variant;
    int64_t excess = (int64_t)utf8_length(text) - limit;
    for (; (variant & CHECKS) && excess > 0; excess--) {
        if (text.data[--text.size] != ' ') {
            return error_set(row->err, ERR_EXCEED_LIMIT_LENGTH, param_int("limit", limit));
        }
    }
    if (excess >= 0 || !(variant & PADS)) {
        return row_return_part(row, text);
    }
    buffer_append(row_start_text(row), text);
    if (!row_reserve_text(row, (UInt128)-excess)) {
        return false;
    }
    memset(buffer_extend(&row->text, (size_t)-excess), ' ', (size_t)-excess);
    return row_return_text(row);
}
ROW_KERNEL(fit_length)

static inline bool luhn_check_row(Row *row) {
    Str text = utf8_with_ascii_digits(row->call->scratch, row_str(row, 0));
    uint64_t sum = 0;
    bool valid = text.size > 0;
    for (size_t at = 0; valid && at < text.size; at++) {
        char letter = text.data[text.size - 1 - at];
        unsigned digit = (unsigned)(letter - '0') << (at % 2);
        valid = ascii_is_digit(letter);
        sum += digit / 10 + digit % 10;
    }
    return ROW_RETURN(bool, row, valid &&sum % 10 == 0);
}
ROW_KERNEL(luhn_check)

static const Function functions[] = {
    {.name = "raise_error",
     .signature = "string -> ?",
     .summary = "Fails with a message.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL,
     .bind = bind_void,
     .kernel = raise_error},
    {.name = "assert_true",
     .signature = "boolean, string -> ?",
     .summary = "NULL if a condition is true; otherwise fails, with a message if one is given.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL,
     .bind = bind_assertion,
     .kernel = assert_true},
    {.name = "assert_true",
     .signature = "boolean -> ?",
     .rule = RULE_ASSERTION,
     .column.patterns = BY_COUNT([1] = "assert_true($1, '$1' is not true!)")},
    {.name = "store_char",
     .signature = "string, int -> string",
     .summary = "A value for a CHAR(n) column.",
     .flags = FUNCTION_INTERNAL,
     .variant = PADS | CHECKS,
     .kernel = fit_length},
    {.name = "store_varchar",
     .signature = "string, int -> string",
     .summary = "A value for a VARCHAR(n) column.",
     .flags = FUNCTION_INTERNAL,
     .variant = CHECKS,
     .kernel = fit_length},
    {.name = "pad_char",
     .signature = "string, int -> string",
     .summary = "A value read from a CHAR(n) column.",
     .flags = FUNCTION_INTERNAL | FUNCTION_NEVER_FAILS,
     .variant = PADS,
     .kernel = fit_length},
    {.name = "unwrap_udt",
     .signature = "any -> ?",
     .summary = "A value of a user-defined type, as the type that stores it.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = bind_unwrap,
     .kernel = unwrap},
    {.name = "luhn_check",
     .signature = "string -> boolean",
     .summary = "Whether digits end in the right Luhn check digit.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = luhn_check},
};
FUNCTION_FAMILY(checks, functions);
