/* group_runs.c: one vectorised pass over the rows for each group. */
#include "function/aggregate/table/group_runs.h"

#include "base/os/simd.h"
#include "vector/mask.h"

enum { LEAST_ROWS_PER_RUN = 64 };

static ALWAYS_INLINE void list_rows_body(Groups groups, GroupRuns *runs) {
    uint8_t ids[BATCH_ROWS], is_member[BATCH_ROWS];
    uint64_t mask[BATCH_ROWS / 64];
    for (size_t row = 0; row < groups.rows; row++) {
        ids[row] = (uint8_t)groups.ids[row];
    }
    uint32_t listed = runs->starts[0] = 0;
    for (size_t group = 0; group < groups.count; group++) {
        for (size_t row = 0; row < groups.rows; row++) {
            is_member[row] = ids[row] == (uint8_t)group;
        }
        mask_from_bytes(mask, is_member, groups.rows);
        listed += mask_to_rows(mask, bitmap_words(groups.rows), 0, runs->rows + listed);
        runs->starts[group + 1] = listed;
    }
}
SIMD_PROCEDURE(list_rows, (Groups groups, GroupRuns *runs), (groups, runs))

bool group_runs_find(Groups groups, GroupRuns *runs) {
    if (groups.count < 2 || groups.count > GROUP_RUNS_MOST_GROUPS || groups.rows < groups.count * LEAST_ROWS_PER_RUN) {
        return false;
    }
    list_rows(groups, runs);
    return true;
}
