/* samples.c: a sample is a filter on a column of rand, which draws the same numbers as Spark's sampler. */
#include "analyze/call/calls.h"
#include "dataframe/steps/rows.h"
#include "dataframe/steps/steps.h"

#include <math.h>

enum { MAX_COPIES = 1000000 };

/* Makes the frame `rows` with one more column, which is returned: a random number from 0 up to 1. */
static const Expr *add_uniform(FrameBuilder *builder, Relation rows, SampleSeed seed) {
    ExprList arguments = {0};
    if (seed.is_given) {
        list_push(builder->arena, &arguments, make_integer(builder->arena, TYPE_BIGINT, seed.value));
    }
    return rows_add_column(builder, rows, unresolved_call(builder, "rand", arguments));
}

static bool keep_where(FrameBuilder *builder, const Expr *condition) {
    Plan filter = {.kind = PLAN_FILTER, .filter.condition = condition};
    return frame_builder_analyze_over(builder, builder->frame->relation, filter) && rows_keep_symbols(builder);
}

static bool check_fraction(FrameBuilder *builder, double fraction, double most) {
    return (fraction >= 0 && fraction <= most) ||
           frame_builder_refuse(builder, ERR_INVALID_FRACTION, param_format("fraction", "%g", fraction));
}

/* How often a row is drawn: the place of a uniform number among the sums of Poisson's distribution. */
static const Expr *poisson_count(FrameBuilder *builder, const Expr *uniform, double mean) {
    Arena *arena = builder->arena;
    ExprList choices = {0};
    int count = (int)fmax(mean - 10 * sqrt(mean), 0);
    for (double sum = 0; count < mean + 10 * sqrt(mean) + 10 && mean > 0; count++) {
        sum += exp(count * log(mean) - mean - lgamma_r(count + 1, &(int){0}));
        list_append(arena, &choices,
                    EXPR_LIST(arena, CALL(builder, "<", uniform, unresolved_double(builder, sum)),
                              make_integer(arena, TYPE_INT, count)));
    }
    list_push(arena, &choices, make_integer(arena, TYPE_INT, count));
    return choices.count > 1 ? unresolved_node(builder, EXPR_CASE, choices) : choices.items[0];
}

static bool sort_partitions(FrameBuilder *builder) {
    Plan sort = {.kind = PLAN_SORT, .sort.within_partitions = true};
    ExprList columns = frame_builder_input_columns(builder);
    for (size_t at = 0; at < columns.count; at++) {
        if (!type_contains(columns.items[at]->type, TYPE_MAP)) {
            list_push(builder->arena, &sort.sort.keys, unresolved_ascending(builder, columns.items[at]));
        }
    }
    return !sort.sort.keys.count || rows_apply(builder, sort, (ExprList){0});
}

bool dataframe_sample(FrameBuilder *builder, Sampling sampling) {
    const double rounding = 1e-6; /* the bounds of randomSplit are sums of fractions */
    double fraction = sampling.upper - sampling.lower;
    if (!check_fraction(builder, fraction, sampling.with_replacement ? MAX_COPIES : 1 + rounding) ||
        !dataframe_unchanged(builder) || (sampling.sorts_partitions && !sort_partitions(builder))) {
        return false;
    }
    const Expr *uniform = add_uniform(builder, builder->frame->relation, sampling.seed);
    if (!uniform) {
        return false;
    }
    if (sampling.with_replacement) {
        const Expr *copies = CALL(builder, "array_repeat", uniform, poisson_count(builder, uniform, fraction));
        return rows_add_column(builder, builder->frame->relation, CALL(builder, "explode", copies)) &&
               rows_keep_symbols(builder);
    }
    const Expr *above_lower = CALL(builder, ">=", uniform, unresolved_double(builder, sampling.lower));
    const Expr *below_upper = CALL(builder, "<", uniform, unresolved_double(builder, sampling.upper));
    return keep_where(builder, NODE(builder, EXPR_AND, above_lower, below_upper));
}

bool dataframe_sample_by(FrameBuilder *builder, const Expr *column, Strata strata, SampleSeed seed) {
    Arena *arena = builder->arena;
    /* A CASE needs a branch, even if there are no strata. */
    ExprList fractions = EXPR_LIST(arena, expr_boolean(arena, false), unresolved_double(builder, 0));
    for (size_t at = 0; at < strata.count; at++) {
        if (!check_fraction(builder, strata.items[at].fraction, 1)) {
            return false;
        }
        list_push(arena, &fractions, CALL(builder, "<=>", column, strata.items[at].value));
        list_push(arena, &fractions, unresolved_double(builder, strata.items[at].fraction));
    }
    const Expr *uniform = add_uniform(builder, frame_builder_input(builder, 0)->relation, seed);
    return uniform && keep_where(builder, CALL(builder, "<", uniform, unresolved_node(builder, EXPR_CASE, fractions)));
}
