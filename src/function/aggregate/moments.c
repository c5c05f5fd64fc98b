/* moments.c: variance, skewness and kurtosis, from central moments that are kept by Welford's method.
 * The operations come in the order that makes them round as Spark's do. */
#include "function/aggregate/aggregate.h"

#include <math.h>

typedef enum MomentStatistic { VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP, SKEWNESS, KURTOSIS } MomentStatistic;

/* Each m is the sum of that power of the deviations. A variance's state ends after m2. */
typedef struct Moments {
    double count;
    double mean;
    double m2;
    double m3;
    double m4;
} Moments;

#define SPREAD_SIZE offsetof(Moments, m3)

static size_t state_size(const Call *call) {
    return call->function->variant >= SKEWNESS ? sizeof(Moments) : SPREAD_SIZE;
}

static ALWAYS_INLINE Moments load(const void *states, size_t at, size_t size) {
    Moments moments = {0};
    memcpy(&moments, (const char *)states + at * size, size);
    return moments;
}

/* Each number is loaded and stored by itself, so that the next row of the group can take it straight from the store. */
static ALWAYS_INLINE void add_value(double *state, double value, bool has_shape) {
    enum { COUNT, MEAN, M2, M3, M4 };
    double delta = value - state[MEAN];
    double step = delta / ++state[COUNT];
    double delta2 = delta * delta;
    double step2 = step * step;
    state[MEAN] += step;
    state[M2] += delta * (delta - step);
    if (has_shape) {
        state[M3] = state[M3] - 3 * step * state[M2] + delta * (delta2 - step2);
        state[M4] = state[M4] - 4 * step * state[M3] - 6 * step2 * state[M2] + delta * (delta * delta2 - step * step2);
    }
}

static ALWAYS_INLINE void add_values(double *restrict states, const double *restrict values, Groups groups,
                                     size_t size) {
    bool has_shape = size > SPREAD_SIZE;
    for (size_t row = 0; groups.count == 1 && row < groups.rows; row++) {
        add_value(states, values[row], has_shape);
    }
    for (size_t row = 0; groups.count > 1 && row < groups.rows; row++) {
        add_value(states + groups.ids[row] * (size / sizeof(double)), values[row], has_shape);
    }
}

static bool moments_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    if (state_size(call) == SPREAD_SIZE) {
        add_values(states, args[0]->values, groups, SPREAD_SIZE);
    } else {
        add_values(states, args[0]->values, groups, sizeof(Moments));
    }
    return true;
}

static Moments join(Moments a, Moments b) {
    double n1 = a.count;
    double n2 = b.count;
    double delta = b.mean - a.mean;
    double step = n1 + n2 == 0 ? 0 : delta / (n1 + n2);
    return (Moments){
        .count = n1 + n2,
        .mean = a.mean + step * n2,
        .m2 = a.m2 + b.m2 + delta * step * n1 * n2,
        .m3 = a.m3 + b.m3 + step * step * delta * n1 * n2 * (n1 - n2) + 3 * step * (n1 * b.m2 - n2 * a.m2),
        .m4 = a.m4 + b.m4 + step * step * step * delta * n1 * n2 * (n1 * n1 - n1 * n2 + n2 * n2) +
              6 * step * step * (n1 * n1 * b.m2 + n2 * n2 * a.m2) + 4 * step * (n1 * b.m3 - n2 * a.m3),
    };
}

static void moments_combine(const Call *call, void *states, const void *later, Groups groups) {
    size_t size = state_size(call);
    for (size_t row = 0; row < groups.rows; row++) {
        Moments joined = join(load(states, groups.ids[row], size), load(later, row, size));
        memcpy((char *)states + groups.ids[row] * size, &joined, size);
    }
}

/* False where the statistic is undefined. */
static bool compute(MomentStatistic statistic, Moments m, double *result) {
    double divisor = statistic == VAR_SAMP || statistic == STDDEV_SAMP ? m.count - 1 : m.count;
    if (divisor <= 0 || (statistic >= SKEWNESS && m.m2 == 0)) {
        return false;
    }
    switch (statistic) {
    case SKEWNESS: *result = sqrt(m.count) * m.m3 / sqrt(m.m2 * m.m2 * m.m2); break;
    case KURTOSIS: *result = m.count * m.m4 / (m.m2 * m.m2) - 3; break;
    case STDDEV_POP:
    case STDDEV_SAMP: *result = sqrt(m.m2 / divisor); break;
    default: *result = m.m2 / divisor; break;
    }
    return true;
}

static bool moments_finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    double *results = out->values;
    for (size_t row = 0; row < out->count; row++) {
        Moments moments = load(states, first + row, state_size(call));
        if (compute((MomentStatistic)call->function->variant, moments, &results[row])) {
            continue;
        }
        if (moments.count > 0 && semantics_has(call->semantics, WITH_NAN_STATISTICS)) {
            results[row] = NAN;
        } else {
            results[row] = 0;
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

#define MOMENTS(size)                                                                                                  \
    {                                                                                                                  \
        .state_size = size, .order = ORDER_ROUNDS, .shares_states = true, .update = moments_update,                    \
        .combine = moments_combine, .finish = moments_finish                                                           \
    }

static const Aggregate spread = MOMENTS(SPREAD_SIZE);
static const Aggregate shape = MOMENTS(sizeof(Moments));

#define STATISTIC(sql_name, statistic, states, sentence)                                                               \
    .name = sql_name, .signature = "double -> double", .summary = sentence,                                            \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS, .variant = statistic, .aggregate = &states

static const Function functions[] = {
    {STATISTIC("var_pop", VAR_POP, spread, "The variance of a population.")},
    {STATISTIC("var_samp", VAR_SAMP, spread, "The variance estimated from a sample."), .aliases = WORDS("variance")},
    {STATISTIC("stddev_pop", STDDEV_POP, spread, "The standard deviation of a population.")},
    {STATISTIC("stddev_samp", STDDEV_SAMP, spread, "The standard deviation estimated from a sample."),
     .aliases = WORDS("stddev", "std")},
    {STATISTIC("skewness", SKEWNESS, shape, "The skewness of a population.")},
    {STATISTIC("kurtosis", KURTOSIS, shape, "The excess kurtosis of a population.")},
};
FUNCTION_FAMILY(aggregate_moments, functions);
