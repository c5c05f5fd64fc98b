/* regression.c: covariance, correlation and linear regression, from one state of co-moments. */
#include "function/aggregate/aggregate.h"

#include <math.h>

typedef enum PairStatistic {
    COVAR_POP,
    COVAR_SAMP,
    CORR,
    REGR_SXX,
    REGR_SYY,
    REGR_SXY,
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_R2,
} PairStatistic;

/* Spark keeps the sum of squared deviations in two ways, which round differently. */
typedef struct Axis {
    double mean;
    double squares; /* as for a correlation */
    double m2;      /* as for a variance */
} Axis;

/* A regression takes y, the dependent variable, first. */
typedef struct CoMoments {
    double count;
    Axis y;
    Axis x;
    double products;         /* the sum of the products of deviations */
    double swapped_products; /* the same with the parts of x and y exchanged, as for a line */
} CoMoments;

/* Returns the value's deviation from the earlier mean. */
static ALWAYS_INLINE double axis_add(Axis *axis, double value, double new_count) {
    double delta = value - axis->mean;
    double step = delta / new_count;
    axis->mean += step;
    axis->m2 += delta * (delta - step);
    axis->squares += delta * (value - axis->mean);
    return delta;
}

static bool pairs_update(UNUSED Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    const double *ys = args[0]->values;
    const double *xs = args[1]->values;
    for (size_t row = 0; row < groups.rows; row++) {
        CoMoments *state = (CoMoments *)states + groups.ids[row];
        double y_delta = axis_add(&state->y, ys[row], ++state->count);
        double x_delta = axis_add(&state->x, xs[row], state->count);
        state->products += y_delta * (xs[row] - state->x.mean);
        state->swapped_products += x_delta * (ys[row] - state->y.mean);
    }
    return true;
}

static Axis axis_join(Axis a, Axis b, double n1, double n2) {
    double delta = b.mean - a.mean;
    double step = delta / (n1 + n2);
    double between = delta * step * n1 * n2;
    return (Axis){.mean = a.mean + step * n2, .squares = a.squares + b.squares + between, .m2 = a.m2 + b.m2 + between};
}

static void pairs_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        CoMoments *a = (CoMoments *)states + groups.ids[row];
        const CoMoments *b = (const CoMoments *)later + row;
        double n1 = a->count;
        double n2 = b->count;
        if (n2 > 0) {
            double cross = (b->y.mean - a->y.mean) * ((b->x.mean - a->x.mean) / (n1 + n2)) * n1 * n2;
            *a = (CoMoments){.count = n1 + n2,
                             .y = axis_join(a->y, b->y, n1, n2),
                             .x = axis_join(a->x, b->x, n1, n2),
                             .products = a->products + b->products + cross,
                             .swapped_products = a->swapped_products + b->swapped_products + cross};
        }
    }
}

static bool is_defined(PairStatistic statistic, const CoMoments *m) {
    switch (statistic) {
    case COVAR_SAMP: return m->count > 1;
    case CORR: return m->count > 1 && m->y.squares * m->x.squares != 0;
    case REGR_SLOPE:
    case REGR_INTERCEPT: return m->x.m2 != 0;
    case REGR_R2: return m->x.squares != 0;
    default: return m->count > 0;
    }
}

static double correlation(const CoMoments *m) { return m->products / sqrt(m->y.squares * m->x.squares); }

static double compute(PairStatistic statistic, const CoMoments *m) {
    switch (statistic) {
    case COVAR_POP: return m->products / m->count;
    case COVAR_SAMP: return m->products / (m->count - 1);
    case CORR: return correlation(m);
    case REGR_SXX: return m->x.m2;
    case REGR_SYY: return m->y.m2;
    case REGR_SXY: return m->products;
    case REGR_SLOPE: return m->swapped_products / m->x.m2;
    case REGR_INTERCEPT: return m->y.mean - m->swapped_products / m->x.m2 * m->x.mean;
    default: return m->y.squares == 0 ? 1 : correlation(m) * correlation(m);
    }
}

static bool pairs_finish(Call *call, const void *states, uint32_t first, Vector *out, Error *err) {
    PairStatistic statistic = (PairStatistic)call->function->variant;
    for (size_t row = 0; row < out->count; row++) {
        const CoMoments *state = (const CoMoments *)states + first + row;
        bool defined = is_defined(statistic, state);
        if (state->count == 1 && (statistic == CORR || statistic == COVAR_SAMP) &&
            semantics_has(call->semantics, WITH_NAN_STATISTICS)) {
            ((double *)out->values)[row] = NAN;
            continue;
        }
        if (!defined && statistic == CORR && state->count > 1 && call->semantics.ansi) {
            return error_set(err, ERR_DIVIDE_BY_ZERO, param_text("config", "\"spark.sql.ansi.enabled\""));
        }
        ((double *)out->values)[row] = defined ? compute(statistic, state) : 0;
        if (!defined) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

static const Aggregate pairs = {.state_size = sizeof(CoMoments),
                                .order = ORDER_ROUNDS,
                                .shares_states = true,
                                .update = pairs_update,
                                .combine = pairs_combine,
                                .finish = pairs_finish};

#define STATISTIC(sql_name, statistic, sentence)                                                                       \
    .name = sql_name, .signature = "double, double -> double", .summary = sentence, .flags = FUNCTION_MAY_BE_NULL,     \
    .variant = statistic, .aggregate = &pairs

static const Function functions[] = {
    {STATISTIC("covar_pop", COVAR_POP, "The covariance of a population of pairs.")},
    {STATISTIC("covar_samp", COVAR_SAMP, "The covariance estimated from a sample of pairs.")},
    {STATISTIC("corr", CORR, "Pearson's correlation coefficient.")},
    {STATISTIC("regr_sxx", REGR_SXX, "The sum of the squared deviations of x in pairs (y, x).")},
    {STATISTIC("regr_syy", REGR_SYY, "The sum of the squared deviations of y in pairs (y, x).")},
    {STATISTIC("regr_sxy", REGR_SXY, "The sum of the products of the deviations in pairs (y, x).")},
    {STATISTIC("regr_slope", REGR_SLOPE, "The slope of the least-squares line through pairs (y, x).")},
    {STATISTIC("regr_intercept", REGR_INTERCEPT, "The intercept of the least-squares line through pairs (y, x).")},
    {STATISTIC("regr_r2", REGR_R2, "The coefficient of determination of the line through pairs (y, x).")},
};
FUNCTION_FAMILY(aggregate_pairs, functions);
