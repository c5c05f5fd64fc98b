/* operands.h: the parts of expressions that read one side of a join. They become further columns of that side, and so
 * are computed once for each row and not for each pair. */
#pragma once

#include "plan/column_map.h"
#include "plan/plan.h"

typedef struct Operands {
    Arena *arena;
    ExprList inputs[2]; /* the columns that each side comes with */
    ColumnMap sides[2]; /* the same */
    ExprList computed[2];
    bool leaves_side[2];  /* operands_hoist takes nothing of this side */
    bool leaves_failures; /* nor anything that may fail */
} Operands;

Operands operands_new(Arena *arena, const Plan *join);

/* The position of an expression of that side among its inputs, followed by its computed columns. */
uint32_t operands_add(Operands *operands, size_t side, const Expr *expr);
/* `expr`, which is deterministic or NULL, with each largest part that reads one side replaced by its column. */
const Expr *operands_hoist(Operands *operands, const Expr *expr);

/* A join of two empty leaves that have the inputs and the computed columns. */
const Plan *operands_join(const Operands *operands);
