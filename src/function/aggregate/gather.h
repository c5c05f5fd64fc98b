/* gather.h: the common half of aggregates that need all of a group's rows.
 *
 * Rows are appended as they come, with no state for each group, and are sorted by group once, when the first result is
 * asked for. Arguments that are literals are not kept, apart from the first. */
#pragma once

#include "function/aggregate/aggregate.h"

enum { GATHER_MOST_ARGUMENTS = 4 };

/* The rows of a run of groups. */
typedef struct GatheredRows {
    const Vector *args[GATHER_MOST_ARGUMENTS]; /* FLAT; NULL for a literal that is not kept */
    uint32_t *rows;                            /* by group and then by arrival. The caller may reorder a group's */
    const uint32_t *starts;                    /* group i of the run has rows[starts[i]] to rows[starts[i + 1] - 1] */
} GatheredRows;

/* An aggregate's `update`. */
MUST_USE bool gather_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err);
/* Its `held_size`, which allows for results as large as the rows. */
size_t gather_size(const Call *call);

/* The first argument of all rows, in the order in which they came. */
const Vector *gather_as_given(Call *call);
/* For `finish`: the rows of `count` groups from `first`. */
MUST_USE bool gather_rows(Call *call, uint32_t first, uint32_t count, GatheredRows *gathered, Error *err);

static inline uint32_t gathered_count(const GatheredRows *gathered, size_t group) {
    return gathered->starts[group + 1] - gathered->starts[group];
}

/* An argument that is the same in every row, as row 0 of a vector. Some group must have a row. */
static inline const Vector *gathered_constant(const Call *call, const GatheredRows *gathered, size_t index) {
    return call->constants[index] ? call->constants[index] : gathered->args[index];
}
