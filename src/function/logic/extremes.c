/* extremes.c: the greatest and the least of some values. */
#include "base/os/simd.h"
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "vector/compare.h"

/* A value wins if it is not NULL, and the one kept is NULL or beyond it. The bits of both are for `count` rows from
 * `first`. */
#define KEEP_EXTREMES(T, is_less)                                                                                      \
    for (size_t at = 0; at < count; at++) {                                                                            \
        T kept = ((T *)best)[first + at], other = ((const T *)others)[first + at];                                     \
        bool wins = greatest ? is_less(kept, other) : is_less(other, kept);                                            \
        wins = has_nulls ? (bool)((((uint64_t)wins | ~kept_bits >> at) & other_bits >> at) & 1) : wins;                \
        ((T *)best)[first + at] = wins ? other : kept;                                                                 \
    }
#define IS_LESS(a, b) ((a) < (b))
#define IS_LESS_TEXT(a, b) (view_compare(&(a), &(b)) < 0)

static ALWAYS_INLINE void keep_extremes_loop(Vector *out, const Vector *vector, bool greatest, bool has_nulls) {
    void *restrict best = out->values;
    const void *others = vector->values;
    size_t stretch = has_nulls ? 64 : vector->count;
    for (size_t first = 0; first < vector->count; first += stretch) {
        size_t count = MIN(stretch, vector->count - first);
        uint64_t kept_bits = out->validity ? out->validity[first / 64] : UINT64_MAX;
        uint64_t other_bits = vector->validity ? vector->validity[first / 64] : UINT64_MAX;
        switch (vector->type->storage) {
        case STORAGE_INT32: KEEP_EXTREMES(int32_t, IS_LESS) break;
        case STORAGE_INT64: KEEP_EXTREMES(int64_t, IS_LESS) break;
        case STORAGE_INT128: KEEP_EXTREMES(Int128, IS_LESS) break;
        case STORAGE_FLOAT: KEEP_EXTREMES(float, spark_doubles_less) break;
        case STORAGE_DOUBLE: KEEP_EXTREMES(double, spark_doubles_less) break;
        default: KEEP_EXTREMES(StringView, IS_LESS_TEXT) break;
        }
        if (out->validity) {
            out->validity[first / 64] = kept_bits | other_bits;
        }
    }
}

static ALWAYS_INLINE void keep_extremes_body(Vector *out, const Vector *vector, bool greatest) {
    if (out->validity || vector->validity) {
        greatest ? keep_extremes_loop(out, vector, true, true) : keep_extremes_loop(out, vector, false, true);
    } else {
        greatest ? keep_extremes_loop(out, vector, true, false) : keep_extremes_loop(out, vector, false, false);
    }
}
SIMD_PROCEDURE(keep_extremes, (Vector * out, const Vector *vector, bool greatest), (out, vector, greatest))

/* The row's variant is the sign of the comparison that wins. */
static bool pick_extreme(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (out->type->storage >= STORAGE_INT32 && out->type->storage <= STORAGE_STRING) {
        memcpy(out->values, args[0]->values, (size_t)out->count * out->type->width);
        if (args[0]->validity) {
            out->validity = arena_copy(call->scratch, args[0]->validity, bitmap_words(out->count) * sizeof(uint64_t));
        }
        for (size_t at = 1; at < call->count; at++) {
            keep_extremes(out, args[at], call->function->variant > 0);
            out->validity = args[at]->validity ? out->validity : NULL;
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
