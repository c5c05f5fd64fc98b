/* reduction.c: runs of files, and the account of states and rows. */
#include "exec/reduction.h"

#include "exec/scan/leaves.h"

/* ---- Runs. A change to one file computes its whole run again, which stays a small share of the input. ---- */

enum { FEWEST_RUNS = 160, FEWEST_ROWS_FOR_RUNS = 1 << 20 };

static bool file_run_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return coalesce_rdd.compute(self, partition, out, err);
}

static Str file_run_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition) {
    const Dependency *runs = &rdd->dependencies.items[0];
    PartitionRange range = dependency_partitions(runs, partition);
    Buffer key = {.arena = arena};
    buffer_append_text(&key, "run ");
    for (uint32_t step = 0; step < range.count; step++) {
        buffer_append(&key, step ? STR("\0") : STR(""));
        buffer_append(&key, partition_files(arena, runs->parent, partition_range_at(range, step)).items[0]);
    }
    return buffer_str(&key);
}

const RddKind file_run_rdd = {
    .name = "run of files", .compute = file_run_compute, .partition_key = file_run_partition_key};

/* Then no file is in two runs. */
static bool has_partition_for_each_file(Arena *parent, const Rdd *input) {
    Arena *scratch = arena_child(parent);
    StrList paths = {0};
    bool is_apart = true;
    for (uint32_t partition = 0; is_apart && partition < input->partition_count; partition++) {
        StrList files = partition_files(scratch, input, partition);
        is_apart = files.count == 1;
        list_append(scratch, &paths, files);
    }
    names_sort(paths);
    for (size_t at = 1; is_apart && at < paths.count; at++) {
        is_apart = !str_equal(paths.items[at - 1], paths.items[at]);
    }
    arena_free(scratch);
    return is_apart;
}

const Rdd *lower_reduction(const Lowering *lowering, const RddKind *kind, const Plan *plan, const Rdd *input,
                           bool is_required) {
    uint32_t length = input->partition_count / FEWEST_RUNS;
    if (is_required && length > 1 && plan_child(plan, 0)->estimated_rows >= FEWEST_ROWS_FOR_RUNS &&
        has_partition_for_each_file(lowering->arena, input)) {
        Rdd runs = *lower_in_runs(lowering, input, (input->partition_count + length - 1) / length);
        runs.kind = &file_run_rdd;
        input = rdd_make(lowering->arena, runs);
    }
    return lower_map(lowering, kind, plan, input);
}

/* ---- The account is a signed number of rows: those that the states should stand for, less those taken. ---- */

enum { ROWS_PER_STATE = 16, FEW_STATES = 1 << 16, FEWEST_SHARES = 4 };

Reduction reduction_make(const Operator *op, bool is_required, size_t weight) {
    /* Most groups appear early in a partition, so its first rows mislead. Counting on more of them than a share of the
     * whole input would waste too much where they never come. */
    double share = plan_child(op->rdd->parameters, 0)->estimated_rows / MAX(op->rdd->partition_count, FEWEST_SHARES);
    return (Reduction){.op = op,
                       .account = is_required ? op->task->stage_rows : NULL,
                       .rows_per_state = ROWS_PER_STATE * weight,
                       .expected_rows = (uint64_t)MIN(share, (double)UINT32_MAX)};
}

/* Stopping wastes the work so far. So a few states more are allowed as the partitions go by, and a steady excess stops
 * the stage in its first share or never. */
static bool require_balance(const Reduction *reduction, uint64_t balance, Error *err) {
    double progress = (double)reduction->op->task->partition / reduction->op->rdd->partition_count;
    double allowed = FEW_STATES * ROWS_PER_STATE * MAX(progress, 1.0 / FEWEST_SHARES);
    return (double)(int64_t)balance <= allowed || error_set(err, ERR_STATES_TOO_LARGE);
}

bool reduction_check(const Reduction *reduction, uint64_t states, Error *err) {
    uint64_t change = states * reduction->rows_per_state - MAX(reduction->rows, reduction->expected_rows);
    return !reduction->account || require_balance(reduction, atomic_load(reduction->account) + change, err);
}

bool reduction_give(Reduction *reduction, uint64_t states, Error *err) {
    uint64_t change = states * reduction->rows_per_state - reduction->rows;
    reduction->rows = 0;
    return !reduction->account ||
           require_balance(reduction, atomic_fetch_add(reduction->account, change) + change, err);
}
