/* key_values.h: the values that a plan's key (plan/key_trace.h) has in the surveyed files, and computing only some. */
#pragma once

#include "incremental/plan/key_trace.h"

typedef struct KeyValue {
    Str name;        /* its bytes, which key_value_decode reads */
    uint64_t stamps; /* the sum of those of its files */
    StrList paths;
} KeyValue;

typedef struct KeyValues {
    LIST_OF(KeyValue) all;  /* sorted by name */
    uint64_t shared_stamps; /* of the files that count for every value */
    /* Most partitions have a value of their own, so there is little to gain from dividing the plan further. */
    bool are_fine;
} KeyValues;

/* NULL if the key cannot be computed for some partition, or is computed from one table in too many ways. */
const KeyValues *key_values_survey(Arena *arena, const KeyedPlan *keyed, const Survey *survey);

/* One row, with a column for each of `key`. */
MUST_USE bool key_value_decode(Arena *arena, Str name, ExprList key, Batch *value, Error *err);

/* As in "values of day and hour". */
const char *key_values_unit(Arena *arena, ExprList key);

/* Whether key_values_condition is quick enough with that many values. */
bool key_values_can_be_tested(ExprList key, size_t count);
/* True where `key` has one of the values with these names, and else false or NULL. */
MUST_USE const Expr *key_values_condition(Arena *arena, ExprList key, StrList names, Semantics semantics, Error *err);

/* Some of the values. */
typedef struct KeyChoice {
    StrList names; /* sorted, once it is complete */
    StrList paths; /* likewise */
} KeyChoice;

void key_choice_add(Arena *arena, KeyChoice *choice, const KeyValue *value);
void key_choice_complete(KeyChoice *choice);

/* Its rows that have the chosen values. `plan` gives the columns of `key`. */
MUST_USE const Plan *key_choice_filter(Arena *arena, const KeyChoice *choice, ExprList key, const Plan *plan,
                                       Semantics semantics, Error *err);
