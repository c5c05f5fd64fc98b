/* counts.c: counting rows. */
#include "function/aggregate/aggregate.h"

static bool count_update(UNUSED Call *call, void *states, UNUSED const Vector *const *args, Groups groups,
                         UNUSED Error *err) {
    int64_t *counts = states;
    if (groups.count == 1) {
        *counts += groups.rows;
        return true;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        counts[groups.ids[row]]++;
    }
    return true;
}

static bool count_if_update(UNUSED Call *call, void *states, const Vector *const *args, Groups groups,
                            UNUSED Error *err) {
    int64_t *counts = states;
    const uint8_t *conditions = args[0]->values;
    if (groups.count == 1) {
        uint32_t total = 0;
        for (size_t row = 0; row < groups.rows; row++) {
            total += conditions[row];
        }
        *counts += total;
        return true;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        counts[groups.ids[row]] += conditions[row];
    }
    return true;
}

static void count_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        ((int64_t *)states)[groups.ids[row]] += ((const int64_t *)later)[row];
    }
}

static bool count_finish(UNUSED Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    memcpy(out->values, (const int64_t *)states + first, out->count * sizeof(int64_t));
    return true;
}

static bool count_bind(Binding *binding, UNUSED Error *err) {
    binding->nullable = false;
    return true;
}

static const Aggregate count = {.state_size = sizeof(int64_t),
                                .ignores_values = true,
                                .prefers_runs = true,
                                .update = count_update,
                                .combine = count_combine,
                                .finish = count_finish};

static const Aggregate count_if = {.state_size = sizeof(int64_t),
                                   .prefers_runs = true,
                                   .update = count_if_update,
                                   .combine = count_combine,
                                   .finish = count_finish};

static const Function functions[] = {
    {.name = "count",
     .signature = "any... -> bigint",
     .summary = "Counts the rows in which no argument is NULL.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = count_bind,
     .aggregate = &count,
     .rule = RULE_COUNT},
    {.name = "count_if",
     .signature = "boolean -> bigint",
     .summary = "Counts the rows in which a condition is true.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = count_bind,
     .aggregate = &count_if},
    {.name = "regr_count",
     .signature = "numeric, numeric -> bigint",
     .summary = "Counts the pairs in which neither number is NULL.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = count_bind,
     .aggregate = &count},
};
FUNCTION_FAMILY(aggregate_counts, functions);
