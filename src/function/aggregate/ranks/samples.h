/* samples.h: the keys of many groups, from which each group's keys of given ranks are then chosen.
 *
 * A key takes one word while all fit in one and have small weights, for which they are repeated. */
#pragma once

#include "function/aggregate/aggregate.h"
#include "function/aggregate/ranks/selection.h"

typedef struct Samples Samples;

Samples *samples_new(Arena *arena);
/* The bytes that it holds, and will need to bring each group's keys together. */
size_t samples_size(const Samples *samples);

/* Makes the items of `values`, a FLAT vector of numbers with no NULLs. NULL `weights` are all 1. */
void samples_make_items(const Vector *values, const int64_t *weights, WeightedKey *items);
/* Adds those items. No weight is negative. */
MUST_USE bool samples_add(Samples *samples, const Vector *values, const int64_t *weights, Groups groups, Error *err);

/* Adds the items' weights to `*total`, and fails if that overflows. */
MUST_USE bool samples_add_weights(const WeightedKey *items, size_t count, int64_t *total, Error *err);
/* The sum of a group's weights. Nothing can be added after this call. */
MUST_USE bool samples_weigh(Samples *samples, uint32_t group, int64_t *total, Error *err);
/* For a group that has been weighed. */
void samples_select(Samples *samples, uint32_t group, WantedRank *wanted, size_t wanted_count);
