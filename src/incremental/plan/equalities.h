/* equalities.h: pairs of expressions that have the same value in every row that counts, by which a key passes from one
 * side of a join to the other. */
#pragma once

#include "plan/plan.h"

typedef struct Equality {
    const Expr *sides[2];
} Equality;

typedef LIST_OF(Equality) Equalities;

/* Those among the conjuncts of `condition`, which may be NULL. */
void equalities_add_condition(Arena *arena, Equalities *equalities, const Expr *condition);
/* Those that the inner joins and filters at the top of `plan` test. */
void equalities_add_plan(Arena *arena, Equalities *equalities, const Plan *plan);

/* Equal expressions that read only `columns`, or NULL. */
const ExprList *equalities_restate(Arena *arena, Equalities equalities, ExprList expressions, ExprList columns);
/* The same over a full outer join, where only coalesce(a, b) of two equal sides is the same as either. */
const ExprList *equalities_restate_coalesced(Arena *arena, Equalities equalities, ExprList expressions,
                                             ExprList columns);
