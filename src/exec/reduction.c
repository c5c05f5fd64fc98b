/* reduction.c: the account is a signed number of rows: those that the states should stand for, less those taken. */
#include "exec/reduction.h"

enum { ROWS_PER_STATE = 16, FEW_STATES = 1 << 15, ORDINARY_STATE_SIZE = 128, FEWEST_SHARES = 4 };

Reduction reduction_make(const Operator *op, bool is_required, size_t state_size) {
    /* Most groups appear early in a partition, so its first rows mislead. Counting on more of them than a share of the
     * whole input would waste too much where they never come. */
    double share = plan_child(op->rdd->parameters, 0)->estimated_rows / MAX(op->rdd->partition_count, FEWEST_SHARES);
    return (Reduction){.account = is_required ? op->task->stage_rows : NULL,
                       .rows_per_state = ROWS_PER_STATE * (1 + state_size / ORDINARY_STATE_SIZE),
                       .expected_rows = (uint64_t)MIN(share, (double)UINT32_MAX)};
}

static bool require_balance(uint64_t balance, Error *err) {
    return (int64_t)balance <= (int64_t)FEW_STATES * ROWS_PER_STATE || error_set(err, ERR_STATES_TOO_LARGE);
}

bool reduction_check(const Reduction *reduction, uint64_t states, Error *err) {
    uint64_t change = states * reduction->rows_per_state - MAX(reduction->rows, reduction->expected_rows);
    return !reduction->account || require_balance(atomic_load(reduction->account) + change, err);
}

bool reduction_give(Reduction *reduction, uint64_t states, Error *err) {
    uint64_t change = states * reduction->rows_per_state - reduction->rows;
    reduction->rows = 0;
    return !reduction->account || require_balance(atomic_fetch_add(reduction->account, change) + change, err);
}
