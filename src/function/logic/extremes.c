/* extremes.c: the greatest and the least of some values. */
#include "base/os/simd.h"
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "vector/compare.h"

#define KEEP_EXTREMES(T, is_less)                                                                                      \
    for (size_t row = 0; row < count; row++) {                                                                         \
        T kept = ((T *)best)[row], other = ((const T *)others)[row];                                                   \
        bool wins = greatest ? is_less(kept, other) : is_less(other, kept);                                            \
        ((T *)best)[row] = wins ? other : kept;                                                                        \
    }
#define IS_LESS(a, b) ((a) < (b))

static ALWAYS_INLINE void keep_extremes_loop(void *restrict best, const Vector *vector, bool greatest) {
    const void *others = vector->values;
    size_t count = vector->count;
    switch (vector->type->storage) {
    case STORAGE_INT32: KEEP_EXTREMES(int32_t, IS_LESS) break;
    case STORAGE_INT64: KEEP_EXTREMES(int64_t, IS_LESS) break;
    default: KEEP_EXTREMES(double, spark_doubles_less) break;
    }
}

static ALWAYS_INLINE void keep_extremes_body(void *best, const Vector *vector, bool greatest) {
    greatest ? keep_extremes_loop(best, vector, true) : keep_extremes_loop(best, vector, false);
}
SIMD_PROCEDURE(keep_extremes, (void *best, const Vector *vector, bool greatest), (best, vector, greatest))

static bool are_plain_numbers(const Call *call, const Vector *const *args) {
    Storage storage = call->result->storage;
    bool are_plain = storage == STORAGE_INT32 || storage == STORAGE_INT64 || storage == STORAGE_DOUBLE;
    for (size_t at = 0; at < call->count; at++) {
        are_plain &= !args[at]->validity;
    }
    return are_plain;
}

/* The row's variant is the sign of the comparison that wins. */
static bool pick_extreme(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (are_plain_numbers(call, args)) {
        memcpy(out->values, args[0]->values, (size_t)out->count * out->type->width);
        for (size_t at = 1; at < call->count; at++) {
            keep_extremes(out->values, args[at], call->function->variant > 0);
        }
        return true;
    }
    Picker picker = picker_start(call, args, call->count);
    for (uint32_t row = 0; row < out->count; row++) {
        size_t best = 0;
        for (size_t at = 1; at < call->count; at++) {
            if (vector_is_valid(args[at], row) &&
                (!vector_is_valid(args[best], row) ||
                 vector_compare_rows(args[at], row, args[best], row) * call->function->variant > 0)) {
                best = at;
            }
        }
        picker_add(&picker, best, row);
    }
    return picker_finish_into(&picker, out, err);
}

static bool bind_extreme(Binding *binding, Error *err) {
    const Type *type =
        coerce_common_without_strings(binding->arena, binding->types, binding->count, binding->semantics.ansi);
    if (!type) {
        return binding_different_types(binding, err);
    }
    for (size_t at = 0; at < binding->count; at++) {
        binding->types[at] = type;
        binding->nullable &= binding->nullables[at];
    }
    binding->result = type;
    return binding_require_order(binding, type, err);
}

#define FLAGS (FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS)

static const Function functions[] = {
    {.name = "greatest",
     .signature = "any, any, any... -> ?",
     .summary = "The greatest of the values that are not NULL.",
     .flags = FLAGS,
     .variant = 1,
     .bind = bind_extreme,
     .kernel = pick_extreme},
    {.name = "least",
     .signature = "any, any, any... -> ?",
     .summary = "The least of the values that are not NULL.",
     .flags = FLAGS,
     .variant = -1,
     .bind = bind_extreme,
     .kernel = pick_extreme},
};
FUNCTION_FAMILY(extremes, functions);
