/* statistics_decide.h: what the statistics of some rows say of a condition, or of their place in an order. */
#pragma once

#include "plan/plan.h"

/* What is known of a column in some rows, by its position. */
typedef struct StatisticsSource {
    ColumnStatistics (*get)(void *context, size_t column); /* NULL if nothing is */
    void *context;
    int64_t rows; /* -1: unknown */
} StatisticsSource;

/* For which of the rows a condition is true. */
typedef enum Verdict { PASSES_NONE, PASSES_UNKNOWN, PASSES_ALL } Verdict;

/* `columns` give the positions of those that `condition` reads. */
Verdict statistics_decide(const Expr *condition, ExprList columns, StatisticsSource statistics);

/* The value, perhaps a NULL, that all `rows` rows have in a column of this type. A NULL pointer if that is not known.
 */
const Vector *statistics_only_value(Arena *arena, const Type *type, const ColumnStatistics *statistics, int64_t rows);
/* The same of a value that none of them sorts before. `key` is an EXPR_SORT_KEY. */
const Vector *statistics_first_value(Arena *arena, const Expr *key, const ColumnStatistics *statistics, int64_t rows);
