/* folds.c: aggregates that fold a group into one number: min, max, and the boolean and bitwise ones.
 *
 * A value is first XORed with a mask that makes zero the fold's starting point. So the minimum is the unsigned maximum
 * of the complements, and AND is the OR of them, and no loop asks whether a group has had a row yet. */
#include "function/aggregate/picks.h"

#include "base/os/simd.h"
#include "function/registry.h"
#include "vector/widen.h"

#include <math.h>

typedef enum FoldState { FOLD_MIN = EXTREME_LEAST, FOLD_MAX = EXTREME_GREATEST, FOLD_AND, FOLD_OR, FOLD_XOR } FoldState;

#define SIGN_BIT ((uint64_t)1 << 63)

static const uint64_t masks[] = {
    [FOLD_MIN] = ~SIGN_BIT, [FOLD_MAX] = SIGN_BIT, [FOLD_AND] = UINT64_MAX, [FOLD_XOR] = 0};

typedef struct Folded {
    union {
        uint64_t word;
        double real;
    };
    uint64_t any;
} Folded;

static ALWAYS_INLINE uint64_t fold_two(uint64_t a, uint64_t b, FoldState fold) {
    switch (fold) {
    case FOLD_XOR: return a ^ b;
    case FOLD_AND:
    case FOLD_OR: return a | b;
    default: return MAX(a, b);
    }
}

static ALWAYS_INLINE void fold_words(Folded *states, const int64_t *values, Groups groups, uint64_t mask,
                                     FoldState fold) {
    if (groups.count == 1) {
        uint64_t word = states->word;
        for (size_t row = 0; row < groups.rows; row++) {
            word = fold_two(word, (uint64_t)values[row] ^ mask, fold);
        }
        *states = (Folded){.word = word, .any = true};
        return;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        Folded *state = &states[groups.ids[row]];
        *state = (Folded){.word = fold_two(state->word, (uint64_t)values[row] ^ mask, fold), .any = true};
    }
}

static ALWAYS_INLINE void fold_batch_body(Folded *states, const Vector *vector, Groups groups, FoldState fold) {
    int64_t widened[BATCH_ROWS];
    const int64_t *values = integers_widen(vector, widened);
    switch (fold) {
    case FOLD_XOR: fold_words(states, values, groups, masks[fold], FOLD_XOR); break;
    case FOLD_AND:
    case FOLD_OR: fold_words(states, values, groups, masks[fold], FOLD_OR); break;
    default: fold_words(states, values, groups, masks[fold], FOLD_MAX); break;
    }
}
SIMD_WIDE_PROCEDURE(fold_batch, (Folded * states, const Vector *vector, Groups groups, FoldState fold),
                    (states, vector, groups, fold))

static bool word_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    fold_batch(states, args[0], groups, (FoldState)call->function->variant);
    return true;
}

static void word_combine(const Call *call, void *states, const void *later, Groups groups) {
    FoldState fold = (FoldState)call->function->variant;
    for (size_t row = 0; row < groups.rows; row++) {
        Folded *state = (Folded *)states + groups.ids[row];
        const Folded *other = (const Folded *)later + row;
        *state = (Folded){.word = fold_two(state->word, other->word, fold), .any = state->any | other->any};
    }
}

static bool word_finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    uint64_t mask = masks[call->function->variant];
    for (size_t row = 0; row < out->count; row++) {
        const Folded *state = (const Folded *)states + first + row;
        vector_set_integer(out, row, state->any ? (int64_t)(state->word ^ mask) : 0);
        if (!state->any) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

/* ---- Floating-point extremes, where NaN is greatest and the first of two zeroes stays ---- */

static ALWAYS_INLINE bool real_below(double a, double b) { return !(a >= b) && !isnan(a); }

static ALWAYS_INLINE void take_real(Folded *state, double value, bool wants_least) {
    if (!state->any || (wants_least ? real_below(value, state->real) : real_below(state->real, value))) {
        *state = (Folded){.real = value, .any = true};
    }
}

/* Most rows fail the first test, which a NaN on either side passes. */
#define TAKE_REALS(name, T, wants_least)                                                                               \
    static void name(Folded *states, const void *values, Groups groups) {                                              \
        for (size_t row = 0; row < groups.rows; row++) {                                                               \
            Folded *state = &states[groups.ids[row]];                                                                  \
            double value = ((const T *)values)[row];                                                                   \
            if (!((wants_least) ? value >= state->real : value <= state->real) || !state->any) {                       \
                take_real(state, value, wants_least);                                                                  \
            }                                                                                                          \
        }                                                                                                              \
    }
TAKE_REALS(take_least_floats, float, true)
TAKE_REALS(take_greatest_floats, float, false)
TAKE_REALS(take_least_doubles, double, true)
TAKE_REALS(take_greatest_doubles, double, false)

static bool real_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    bool wants_least = call->function->variant == FOLD_MIN;
    bool is_float = args[0]->type->id == TYPE_FLOAT;
    if (is_float) {
        (wants_least ? take_least_floats : take_greatest_floats)(states, args[0]->values, groups);
    } else {
        (wants_least ? take_least_doubles : take_greatest_doubles)(states, args[0]->values, groups);
    }
    return true;
}

static void real_combine(const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        const Folded *other = (const Folded *)later + row;
        if (other->any) {
            take_real((Folded *)states + groups.ids[row], other->real, call->function->variant == FOLD_MIN);
        }
    }
}

static bool real_finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    for (size_t row = 0; row < out->count; row++) {
        const Folded *state = (const Folded *)states + first + row;
        if (out->type->id == TYPE_FLOAT) {
            ((float *)out->values)[row] = (float)state->real;
        } else {
            ((double *)out->values)[row] = state->real;
        }
        if (!state->any) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

/* ---- Extremes of 128 bits. No decimal is as low as the least such integer, so zero is below every masked one. ---- */

typedef UInt128 WideFolded __attribute__((aligned(8)));

static UInt128 wide_mask(const Call *call) {
    UInt128 sign = (UInt128)SIGN_BIT << 64;
    return call->function->variant == FOLD_MIN ? ~sign : sign;
}

static ALWAYS_INLINE void fold_wide(WideFolded *states, const WideFolded *values, Groups groups, UInt128 mask) {
    for (size_t row = 0; row < groups.rows; row++) {
        UInt128 value = values[row] ^ mask;
        if (value > states[groups.ids[row]]) {
            states[groups.ids[row]] = value;
        }
    }
}

static bool wide_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    fold_wide(states, args[0]->values, groups, wide_mask(call));
    return true;
}

static void wide_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    fold_wide(states, later, groups, 0);
}

static bool wide_finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    for (size_t row = 0; row < out->count; row++) {
        UInt128 state = ((const WideFolded *)states)[first + row];
        ((UInt128 *)out->values)[row] = state ? state ^ wide_mask(call) : 0;
        if (!state) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

#define FOLD(kind, State)                                                                                              \
    .state_size = sizeof(State), .update = kind##_update, .combine = kind##_combine, .finish = kind##_finish

static const Aggregate word_fold = {FOLD(word, Folded), .ignores_repeats = true, .prefers_runs = true};
static const Aggregate parity_fold = {FOLD(word, Folded), .prefers_runs = true};
static const Aggregate real_fold = {FOLD(real, Folded), .ignores_repeats = true};
static const Aggregate wide_fold = {FOLD(wide, WideFolded), .ignores_repeats = true};

static const Aggregate *choose_extreme(const Type *const *types) {
    if (types[0]->storage <= STORAGE_INT64) {
        return &word_fold;
    }
    if (types[0]->id == TYPE_DECIMAL) {
        return &wide_fold;
    }
    return type_is_floating(types[0]) ? &real_fold : &aggregate_pick_extreme;
}

static const Aggregate extreme = {.choose = choose_extreme};

static bool extreme_bind(Binding *binding, Error *err) { return aggregate_require_order(binding, 0, err); }

static bool bitwise_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[0]->id == TYPE_NULL ? type_of(TYPE_INT) : binding->types[0];
    binding->result = binding->types[0] = type;
    return type_is_integral(type) || binding_wrong_type(binding, 0, "\"INTEGRAL\"", err);
}

#define SAFE (FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS)

static const Function functions[] = {
    {.name = "min",
     .signature = "any -> $1",
     .summary = "The least value.",
     .flags = SAFE | FUNCTION_NULL_WITHOUT_ROWS,
     .variant = FOLD_MIN,
     .bind = extreme_bind,
     .aggregate = &extreme},
    {.name = "max",
     .signature = "any -> $1",
     .summary = "The greatest value.",
     .flags = SAFE | FUNCTION_NULL_WITHOUT_ROWS,
     .variant = FOLD_MAX,
     .bind = extreme_bind,
     .aggregate = &extreme},
    {.name = "bool_and",
     .aliases = WORDS("every"),
     .signature = "boolean -> boolean",
     .summary = "Whether every value is true.",
     .flags = SAFE,
     .variant = FOLD_AND,
     .aggregate = &word_fold},
    {.name = "bool_or",
     .aliases = WORDS("any", "some"),
     .signature = "boolean -> boolean",
     .summary = "Whether some value is true.",
     .flags = SAFE,
     .variant = FOLD_OR,
     .aggregate = &word_fold},
    {.name = "bit_and",
     .signature = "any -> ?",
     .summary = "The bits that every integer has.",
     .flags = SAFE,
     .variant = FOLD_AND,
     .bind = bitwise_bind,
     .aggregate = &word_fold},
    {.name = "bit_or",
     .signature = "any -> ?",
     .summary = "The bits that some integer has.",
     .flags = SAFE,
     .variant = FOLD_OR,
     .bind = bitwise_bind,
     .aggregate = &word_fold},
    {.name = "bit_xor",
     .signature = "any -> ?",
     .summary = "The bits that an odd number of integers have.",
     .flags = SAFE,
     .variant = FOLD_XOR,
     .bind = bitwise_bind,
     .aggregate = &parity_fold},
};
FUNCTION_FAMILY(aggregate_folds, functions);
