/* signature.h: the `signature` of a function's row, read and applied. Its grammar is in function.h. */
#pragma once

#include "function/function.h"

enum { SIGNATURE_MAX_PARAMETERS = 12 };

typedef struct Signature {
    Str parameters[SIGNATURE_MAX_PARAMETERS];
    size_t parameter_count;
    size_t least; /* arguments */
    size_t most;  /* SIZE_MAX if the last parameter repeats */
    Str result;
} Signature;

Signature signature_parse(const char *text);

static inline bool signature_takes(const Signature *signature, size_t count) {
    return count >= signature->least && count <= signature->most;
}

/* The parameter that takes argument `index`. */
static inline Str signature_parameter(const Signature *signature, size_t index) {
    return signature->parameters[MIN(index, signature->parameter_count - 1)];
}

/* Writes the type that each argument must be cast to into `types`. Returns how many arguments fit before the first
 * that does not. The number of arguments is one that the signature takes. */
size_t signature_fit(const Signature *signature, const Binding *binding, const Type **types);

/* The result's type once `binding` has the fitted types, or NULL where `bind` decides. */
const Type *signature_result(const Signature *signature, const Binding *binding);
