/* states.h: splitting an aggregate call in two, so that one operator gives saved states and another goes on from them.
 */
#pragma once

#include "plan/expr.h"

typedef struct SplitCall {
    const Expr *to_states;   /* under a new alias */
    const Expr *from_states; /* under the call's own. It reads the column of `to_states` */
} SplitCall;

/* A call that gives states may be split again. False if the aggregate cannot go on from its own states, in whatever
 * order they come. */
bool states_split_call(Arena *arena, const Expr *alias, SplitCall *split);

/* A call, under a new alias, that reads what `from_states` does, and gives states again. */
const Expr *states_merging(Arena *arena, const Expr *from_states);
/* A call, under a new alias, that reads what `giving_states` does, and gives the result of `from_states` instead. */
const Expr *states_finishing(Arena *arena, const Expr *giving_states, const Expr *from_states);

const Aggregate *states_aggregate_of(Arena *arena, const Expr *call);
/* Whether computing a row's arguments, or adding them to a state, may raise an error. */
bool states_row_may_fail(Arena *arena, const Expr *call);
