/* product.c: the product of a group's numbers, which only the DataFrame API names. */
#include "function/aggregate/aggregate.h"

typedef struct ProductState {
    double value;
    uint64_t any;
} ProductState;

static void multiply(ProductState *state, double factor) {
    *state = (ProductState){.value = state->any ? state->value * factor : factor, .any = true};
}

static bool update(UNUSED Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    const double *factors = args[0]->values;
    for (size_t row = 0; row < groups.rows; row++) {
        multiply((ProductState *)states + groups.ids[row], factors[row]);
    }
    return true;
}

static void combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        const ProductState *other = (const ProductState *)later + row;
        if (other->any) {
            multiply((ProductState *)states + groups.ids[row], other->value);
        }
    }
}

static bool finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    for (size_t row = 0; row < out->count; row++) {
        const ProductState *state = (const ProductState *)states + first + row;
        ((double *)out->values)[row] = state->value;
        if (!state->any) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

static const Aggregate product = {
    .state_size = sizeof(ProductState), .order = ORDER_ROUNDS, .update = update, .combine = combine, .finish = finish};

static const Function functions[] = {
    {.name = "product",
     .signature = "double -> double",
     .summary = "Multiplies the numbers that are not NULL.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS | FUNCTION_INTERNAL | FUNCTION_OF_DATAFRAMES,
     .aggregate = &product},
};
FUNCTION_FAMILY(aggregate_product, functions);
