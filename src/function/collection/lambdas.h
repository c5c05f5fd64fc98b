/* lambdas.h: what the functions that take lambdas share. */
#pragma once

#include "function/collection/lists.h"

/* As call->apply, which also takes no rows. */
static inline MUST_USE const Vector *lambda_apply(Call *call, size_t index, const Vector *const *variables,
                                                  Selection rows, Error *err) {
    return rows.count ? call->apply(call, index, variables, rows, err)
                      : vector_new_nulls(call->scratch, call->types[index], 0);
}

/* The same for one of many rounds: the result, and all that computing it takes, lie in `arena`. */
static inline MUST_USE const Vector *lambda_apply_in(Arena *arena, Call *call, size_t index,
                                                     const Vector *const *variables, Selection rows, Error *err) {
    Arena *scratch = call->scratch;
    call->scratch = arena;
    const Vector *result = lambda_apply(call, index, variables, rows, err);
    call->scratch = scratch;
    return result && call_check(call, err) ? result : NULL;
}
