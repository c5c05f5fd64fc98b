/* registry.c: the choice among the rows of one name, and the errors of a call that fits none. */
#include "function/registry.h"

#include "function/signature.h"

static const Function *next_computed(FunctionRows *rows) {
    const Function *row = function_rows_next(rows);
    while (row && !function_is_computed(row)) {
        row = function_rows_next(rows);
    }
    return row;
}

const Function *function_find(Str name) {
    FunctionRows rows = function_rows(name);
    return next_computed(&rows);
}

const Function *function_for_call(Str name, size_t count) {
    FunctionRows rows = function_rows(name);
    const Function *first = function_rows_next(&rows);
    if (!rows.next) {
        return first;
    }
    for (const Function *row = first; row; row = function_rows_next(&rows)) {
        Signature signature = signature_parse(row->signature);
        if (signature_takes(&signature, count)) {
            return row;
        }
    }
    return first;
}

ErrorParam param_call(const Binding *binding) {
    return param_format("sqlExpr", "\"%.*s\"", STR_ARG(binding->call_text));
}

ErrorParam param_ordinal(const char *name, size_t index) {
    static const char *const words[] = {"first", "second", "third"};
    return index < COUNT_OF(words) ? param_text(name, words[index]) : param_format(name, "%zuth", index + 1);
}

bool binding_wrong_type(const Binding *binding, size_t index, const char *required, Error *err) {
    ASSERT(index < binding->count);
    Str text = binding->argument_texts ? binding->argument_texts[index] : (Str){0};
    return error_set(err, ERR_UNEXPECTED_INPUT_TYPE, param_call(binding), param_ordinal("paramIndex", index),
                     param_text("requiredType", required), param_format("inputSql", "\"%.*s\"", STR_ARG(text)),
                     param_type("inputType", (binding->given ? binding->given : binding->types)[index]));
}

bool binding_different_types(const Binding *binding, Error *err) {
    Buffer types = {.arena = binding->arena};
    for (size_t at = 0; at < binding->count; at++) {
        buffer_format(&types, "%s%s", at ? ", " : "", param_type("", binding->types[at]).value);
    }
    return error_set(err, ERR_DATA_DIFF_TYPES, param_call(binding), param_function(binding->function),
                     param_format("dataType", "[%s]", buffer_str(&types).data));
}

bool binding_require_order(const Binding *binding, const Type *type, Error *err) {
    return !(type_contains(type, TYPE_MAP) || type_contains(type, TYPE_CALENDAR)) ||
           error_set(err, ERR_INVALID_ORDERING_TYPE, param_call(binding), param_function(binding->function),
                     param_type("dataType", type));
}

ErrorParam param_function(const Function *function) { return param_id("functionName", str_from(function->name)); }

bool binding_wrong_count(const Binding *binding, const char *expected, Error *err) {
    return error_set(err, ERR_WRONG_NUM_ARGS, param_function(binding->function), param_text("expectedNum", expected),
                     param_int("actualNum", (int64_t)binding->count));
}

const Vector *binding_constant(const Binding *binding, size_t index, const char *name, Error *err) {
    const Vector *value = binding->constants[index];
    if (!value) {
        error_set(err, ERR_INPUT_NOT_CONSTANT, param_call(binding), param_id("inputName", str_from(name)),
                  param_type("inputType", binding->types[index]),
                  param_str("inputExpr", binding->argument_texts[index]));
    } else if (!vector_is_valid(value, 0)) {
        error_set(err, ERR_ARGUMENT_IS_NULL, param_call(binding), param_text("exprName", name));
        return NULL;
    }
    return value;
}

static bool wrong_count(Str name, const Binding *binding, Error *err) {
    size_t least = SIZE_MAX, most = 0;
    FunctionRows rows = function_rows(name);
    for (const Function *row; (row = next_computed(&rows));) {
        Signature signature = signature_parse(row->signature);
        least = MIN(least, signature.least);
        most = MAX(most, signature.most);
    }
    ErrorParam expected = param_int("expectedNum", (int64_t)least);
    if (most == SIZE_MAX) {
        expected = param_format("expectedNum", "at least %zu", least);
    } else if (most > least) {
        expected = param_format("expectedNum", "%zu to %zu", least, most);
    }
    return error_set(err, ERR_WRONG_NUM_ARGS, param_id("functionName", name), expected,
                     param_int("actualNum", (int64_t)binding->count));
}

/* Later is better. */
typedef enum Fit { FIT_NONE, FIT_COUNT_ONLY, FIT_UNCLAIMED, FIT_WITH_CASTS, FIT_EXACT } Fit;

typedef struct Overload {
    const Function *row;
    Signature signature;
    const Type **types;
    size_t fitted; /* arguments */
    size_t casts;
    Fit fit;
} Overload;

static Overload try_row(const Function *row, const Binding *binding) {
    Overload candidate = {.row = row, .signature = signature_parse(row->signature)};
    if (!signature_takes(&candidate.signature, binding->count)) {
        return candidate;
    }
    candidate.types = ARENA_ARRAY(binding->arena, const Type *, binding->count);
    candidate.fitted = signature_fit(&candidate.signature, binding, candidate.types);
    if (candidate.fitted < binding->count) {
        candidate.fit = FIT_COUNT_ONLY;
    } else if (row->claims && !row->claims(binding)) {
        candidate.fit = FIT_UNCLAIMED;
    } else {
        for (size_t at = 0; at < binding->count; at++) {
            candidate.casts += !type_equal(candidate.types[at], binding->types[at]);
        }
        candidate.fit = candidate.casts ? FIT_WITH_CASTS : FIT_EXACT;
    }
    return candidate;
}

static bool wrong_argument(const Overload *nearest, const Binding *binding, Error *err) {
    Str parameter = signature_parameter(&nearest->signature, nearest->fitted);
    if (str_is(parameter, "T")) {
        return binding_different_types(binding, err);
    }
    if (str_is(parameter, "year_month")) {
        parameter = STR("interval year to month");
    } else if (str_is(parameter, "day_time")) {
        parameter = STR("interval day to second");
    }
    ErrorParam required = param_format("requiredType", "\"%.*s\"", STR_ARG(parameter));
    for (char *letter = required.value; *letter; letter++) {
        *letter = str_upper_byte(*letter);
    }
    return binding_wrong_type(binding, nearest->fitted, required.value, err);
}

static bool result_is_nullable(const Function *row, const Binding *binding) {
    bool nullable = row->aggregate || (row->flags & FUNCTION_MAY_BE_NULL);
    for (size_t at = 0; at < binding->count; at++) {
        nullable |= binding->nullables[at];
    }
    return nullable && !(row->flags & FUNCTION_NEVER_NULL);
}

size_t function_first_lambda(Str name) {
    FunctionRows rows = function_rows(name);
    for (const Function *row; (row = next_computed(&rows));) {
        Signature signature = row->variables ? signature_parse(row->signature) : (Signature){0};
        for (size_t at = 0; at < signature.parameter_count; at++) {
            if (str_is(signature.parameters[at], "lambda")) {
                return at;
            }
        }
    }
    return SIZE_MAX;
}

bool function_choose(Str name, Binding *binding, Error *err) {
    ASSERT(function_find(name));
    Overload best = {0};
    FunctionRows rows = function_rows(name);
    for (const Function *row; best.fit != FIT_EXACT && (row = next_computed(&rows));) {
        binding->function = row;
        Overload candidate = try_row(row, binding);
        if (candidate.fit > best.fit ||
            (candidate.fit == best.fit && (candidate.fitted > best.fitted || candidate.casts < best.casts))) {
            best = candidate;
        }
    }
    if (best.fit == FIT_NONE) {
        return wrong_count(name, binding, err);
    }
    binding->function = best.row;
    if (best.fit == FIT_COUNT_ONLY) {
        return wrong_argument(&best, binding, err);
    }
    binding->given = arena_copy(binding->arena, binding->types, binding->count * sizeof(Type *));
    for (size_t at = 0; at < binding->count; at++) {
        binding->types[at] = best.types[at];
    }
    binding->result = signature_result(&best.signature, binding);
    binding->nullable = result_is_nullable(best.row, binding);
    return true;
}

bool function_bind(Str name, Binding *binding, Error *err) {
    if (!function_choose(name, binding, err) || (binding->function->bind && !binding->function->bind(binding, err))) {
        return false;
    }
    return binding->result || error_internal(err, "The function %s has no result type", binding->function->name);
}
