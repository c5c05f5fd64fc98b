/* pair_states.h: the states of some of a group join's calls, for groups that the caller numbers. */
#pragma once

#include "exec/aggregate/layout.h"
#include "exec/join/probe/pairs.h"

typedef struct PairStates {
    ExprList calls;
    AggregateLayout layout; /* one stream of states, with no keys */
    PairEvaluator inputs;
    size_t count; /* of states for each group; several calls may share one */
    Accumulator **accumulators;
    Arena *scratch; /* which the caller resets */
} PairStates;

/* There may be no calls. */
MUST_USE bool pair_states_open(Arena *arena, const Plan *join, ExprList calls, Arena *scratch, PairStates *states,
                               Error *err);
/* States of the same calls, for other groups. */
PairStates pair_states_twin(const PairStates *states, Arena *arena);
void pair_states_clear(const PairStates *states);

/* Adds a pair for each row of `groups`. */
MUST_USE bool pair_states_update(const PairStates *states, const PairSide sides[2], Groups groups, Error *err);

/* A column for each state, of `count` groups from `first`. It lives in `arena`, and borrows nothing. */
MUST_USE bool pair_states_save(const PairStates *states, uint32_t first, uint32_t count, Arena *arena, Batch *saved,
                               Error *err);
/* Puts what was saved in those columns of `batch` that are the calls'. `output` names its columns. */
void pair_states_place(const PairStates *states, const Batch *saved, ExprList output, Batch *batch);
/* Adds the chosen rows of what was saved, one for each row of `groups`. */
MUST_USE bool pair_states_merge(const PairStates *states, const Batch *saved, const uint32_t *rows, Groups groups,
                                Error *err);
