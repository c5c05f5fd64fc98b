/* Decides conditions by their columns' minimum, maximum and number of NULLs. */
#include "exec/scan/statistics_decide.h"

#include "vector/compare.h"

/* On which side of the literal a value can make `column OPERATOR literal` true. */
static const struct {
    const char *name;
    bool below, equal, above;
} comparisons[] = {
    {.name = "=", .below = false, .equal = true, .above = false},
    {.name = "==", .below = false, .equal = true, .above = false},
    {.name = "<", .below = true, .equal = false, .above = false},
    {.name = "<=", .below = true, .equal = true, .above = false},
    {.name = ">", .below = false, .equal = false, .above = true},
    {.name = ">=", .below = false, .equal = true, .above = true},
    {.name = "!=", .below = true, .equal = false, .above = true},
    {.name = "<>", .below = true, .equal = false, .above = true},
};

static bool column_statistics(const Expr *expr, ExprList columns, StatisticsSource source, ColumnStatistics *found) {
    if (expr->kind == EXPR_COLUMN) {
        *found = source.get(source.context, expr_find_column(columns, expr->id));
    }
    return expr->kind == EXPR_COLUMN;
}

static bool all_are_null(const ColumnStatistics *statistics, int64_t rows) {
    return rows >= 0 && statistics->null_count == rows;
}

/* The order of a bound and a literal, or `otherwise` if there is no such bound. */
static int compare_bound(const Vector *bound, const Expr *literal, int otherwise) {
    return bound && type_equal(bound->type, literal->type) ? vector_compare_rows(bound, 0, expr_value(literal), 0)
                                                           : otherwise;
}

/* A NaN has spoilt the minimum of some writers, so where one may hide, only a minimum that is vouched for is used. */
static const Vector *sound_minimum(const ColumnStatistics *statistics) {
    return statistics->maximum || statistics->minimum_occurs ? statistics->minimum : NULL;
}

static Verdict decide_range(const ColumnStatistics *statistics, const Expr *literal, bool below, bool equal,
                            bool above) {
    if (literal->kind != EXPR_LITERAL || !vector_is_valid(expr_value(literal), 0)) {
        return literal->kind == EXPR_LITERAL ? PASSES_NONE : PASSES_UNKNOWN;
    }
    int low = compare_bound(sound_minimum(statistics), literal, -1),
        high = compare_bound(statistics->maximum, literal, 1);
    bool may_be_below = low < 0, may_be_equal = low <= 0 && high >= 0, may_be_above = high > 0;
    if (!((below && may_be_below) || (equal && may_be_equal) || (above && may_be_above))) {
        return PASSES_NONE;
    }
    bool may_be_false = (!below && may_be_below) || (!equal && may_be_equal) || (!above && may_be_above);
    return may_be_false || statistics->null_count != 0 ? PASSES_UNKNOWN : PASSES_ALL;
}

static Verdict decide_nulls(const ColumnStatistics *statistics, int64_t rows, bool wants_nulls) {
    if (statistics->null_count != 0 && !all_are_null(statistics, rows)) {
        return PASSES_UNKNOWN;
    }
    return (statistics->null_count != 0) == wants_nulls ? PASSES_ALL : PASSES_NONE;
}

static Verdict decide_call(const Expr *call, ExprList columns, StatisticsSource source) {
    const char *name = expr_function(call)->name;
    ColumnStatistics statistics;
    size_t side = call->children.count == 2 && call->children.items[0]->kind == EXPR_LITERAL;
    if (call->children.count == 0 || !column_statistics(call->children.items[side], columns, source, &statistics)) {
        return PASSES_UNKNOWN;
    }
    if (!strcmp(name, "isnull") || !strcmp(name, "isnotnull")) {
        return decide_nulls(&statistics, source.rows, !strcmp(name, "isnull"));
    }
    for (size_t at = 0; at < COUNT_OF(comparisons); at++) {
        if (strcmp(name, comparisons[at].name) != 0) {
            continue;
        }
        if (all_are_null(&statistics, source.rows)) {
            return PASSES_NONE;
        }
        bool below = comparisons[at].below, above = comparisons[at].above;
        return decide_range(&statistics, call->children.items[!side], side ? above : below, comparisons[at].equal,
                            side ? below : above);
    }
    return PASSES_UNKNOWN;
}

static Verdict decide_list(const Expr *in, ExprList columns, StatisticsSource source) {
    ColumnStatistics statistics;
    Verdict verdict =
        column_statistics(in->children.items[0], columns, source, &statistics) ? PASSES_NONE : PASSES_UNKNOWN;
    for (size_t at = 1; verdict == PASSES_NONE && at < in->children.count; at++) {
        verdict = decide_range(&statistics, in->children.items[at], false, true, false);
    }
    return verdict;
}

/* An AND is its least operand, and an OR its greatest. */
static Verdict decide_junction(const Expr *junction, ExprList columns, StatisticsSource source) {
    bool is_and = junction->kind == EXPR_AND;
    Verdict verdict = is_and ? PASSES_ALL : PASSES_NONE;
    for (size_t at = 0; at < junction->children.count; at++) {
        Verdict own = statistics_decide(junction->children.items[at], columns, source);
        verdict = is_and ? MIN(verdict, own) : MAX(verdict, own);
    }
    return verdict;
}

Verdict statistics_decide(const Expr *condition, ExprList columns, StatisticsSource statistics) {
    switch (condition->kind) {
    case EXPR_AND:
    case EXPR_OR: return decide_junction(condition, columns, statistics);
    case EXPR_CALL: return decide_call(condition, columns, statistics);
    case EXPR_IN: return decide_list(condition, columns, statistics);
    default: return PASSES_UNKNOWN;
    }
}

const Vector *statistics_only_value(Arena *arena, const Type *type, const ColumnStatistics *statistics, int64_t rows) {
    const Vector *minimum = statistics->minimum, *maximum = statistics->maximum;
    if (all_are_null(statistics, rows)) {
        return value_null(arena, type);
    }
    if (statistics->null_count != 0 || !minimum || !maximum || !type_equal(minimum->type, type)) {
        return NULL;
    }
    /* Zeroes of either sign are equal, but not the same. */
    bool is_plain = !type_is_floating(type) && type->fields.count == 0;
    return minimum == maximum || (is_plain && vector_rows_equal(minimum, 0, maximum, 0)) ? minimum : NULL;
}

const Vector *statistics_first_value(Arena *arena, const Expr *key, const ColumnStatistics *statistics, int64_t rows) {
    const Type *type = expr_child(key, 0)->type;
    if (all_are_null(statistics, rows) || (key->sort_key.nulls_first && statistics->null_count != 0)) {
        return value_null(arena, type);
    }
    const Vector *first = key->sort_key.descending ? statistics->maximum : sound_minimum(statistics);
    return first && type_equal(first->type, type) ? first : NULL;
}
