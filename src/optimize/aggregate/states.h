/* states.h: splitting an aggregate call in two, so that one operator gives saved states and another goes on from them.
 */
#pragma once

#include "optimize/rewrites.h"

typedef struct SplitCall {
    const Expr *to_states;   /* under a new alias */
    const Expr *from_states; /* under the call's own. It reads the column of `to_states` */
} SplitCall;

/* False if the aggregate cannot go on from its own states, in whatever order they come. */
bool states_split_call(Optimizer *optimizer, const Expr *alias, SplitCall *split);

const Aggregate *states_aggregate_of(Arena *arena, const Expr *call);
