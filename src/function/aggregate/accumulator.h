/* accumulator.h: the states of one aggregate call for all groups of one table, on one thread.
 *
 * Vectors that it is given may have any form. Vectors that it returns live in call.scratch, which the caller resets,
 * and borrow from the accumulator. */
#pragma once

#include "function/aggregate/table/group_runs.h"

typedef struct Accumulator Accumulator;

/* The optimizer can split an aggregate in two. The first half gives saved states.
 * The second takes them as an extra last child, and its arguments only stand for their types and constants.
 * Any number of merges may come between them, which take states as the second does and give them as the first does. */
typedef enum AggregatePhase { PHASE_WHOLE, PHASE_TO_STATES, PHASE_FROM_STATES, PHASE_MERGE_STATES } AggregatePhase;

static inline bool phase_takes_states(AggregatePhase phase) {
    return phase == PHASE_FROM_STATES || phase == PHASE_MERGE_STATES;
}
static inline bool phase_gives_states(AggregatePhase phase) {
    return phase == PHASE_TO_STATES || phase == PHASE_MERGE_STATES;
}

/* The type of what accumulator_save gives, or NULL if the aggregate cannot save its states. */
const Type *accumulator_saved_type(Arena *arena, const Call *call);

/* It lives in call->arena. */
Accumulator *accumulator_new(const Call *call);
/* The same for a single group of any size. Its rows are given in passes, each of which accumulator_end_pass ends. */
Accumulator *accumulator_for_large_group(const Call *call);
/* Drops every state. */
void accumulator_clear(Accumulator *accumulator);

/* The bytes that each group of such a call takes at least. */
size_t accumulator_group_size(const Call *call);
/* The bytes that the groups take besides, because of their rows. */
size_t accumulator_held_size(const Accumulator *accumulator);

/* Takes the rows at which `filter` is true; all, if it is NULL. */
MUST_USE bool accumulator_update(Accumulator *accumulator, const Vector *const *args, const Vector *filter,
                                 Groups groups, Error *err);
/* The same with no filter, where `runs` has the rows of each group. */
MUST_USE bool accumulator_update_runs(Accumulator *accumulator, const Vector *const *args, Groups groups,
                                      const GroupRuns *runs, Error *err);
/* Takes what another accumulator of the same call saved. A NULL stands for no rows. */
MUST_USE bool accumulator_merge(Accumulator *accumulator, const Vector *saved, Groups groups, Error *err);
/* The same for only the rows at which `filter`, unless it is NULL, is true. */
MUST_USE bool accumulator_merge_where(Accumulator *accumulator, const Vector *saved, const Vector *filter,
                                      Groups groups, Error *err);

/* Says that no row to come equals an earlier one. */
MUST_USE bool accumulator_settle(Accumulator *accumulator, Error *err);
/* Sets `*again` if it needs all the rows once more. If it does not, it ignores any more that it is given. */
MUST_USE bool accumulator_end_pass(Accumulator *accumulator, bool *again, Error *err);

/* Makes each group as if it had taken its rows `times[group]` times over, which is at least once. `groups` names each
 * group once, in order. The aggregate must have `combine`, or ignore repeats. */
MUST_USE bool accumulator_repeat(Accumulator *accumulator, Groups groups, const uint64_t *times, Error *err);

/* The states of the first `count` groups, for a caller that combines them itself. Valid until the next call. */
MUST_USE void *accumulator_states(Accumulator *accumulator, uint32_t count, Error *err);

/* These two give `count` groups from `first`. A group that was never named has had no rows. */
MUST_USE const Vector *accumulator_save(Accumulator *accumulator, uint32_t first, uint32_t count, Error *err);
/* `as` gives the function, result type and semantics: the accumulator's own call, or one that shares its states. */
MUST_USE const Vector *accumulator_finish(Accumulator *accumulator, const Call *as, uint32_t first, uint32_t count,
                                          Error *err);
