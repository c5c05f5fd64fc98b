/* extended_rows.c: computing the operands past the rows that fail. */
#include "exec/join/search/extended_rows.h"

#include "vector/builder.h"

/* A failure costs a search of its slice, so the slices after one start short. */
enum { ROWS_AFTER_FAILURE = 4 };

bool extended_rows_open(const Operands *operands, size_t side, Arena *arena, Evaluator **evaluator, Error *err) {
    ExprList computed = operands->computed[side];
    *evaluator = computed.count ? evaluator_new(arena, operands->inputs[side], computed, err) : NULL;
    return *evaluator || !computed.count;
}

typedef struct SliceComputer {
    Evaluator *evaluator;
    const Batch *rows;
    Arena *arena, *scratch;
    LIST_OF(VectorBuilder *) builders;
    uint8_t *failed;
} SliceComputer;

static bool skip_failed_row(SliceComputer *computer, uint32_t row, Error *err) {
    if (!computer->failed) {
        computer->failed = arena_try(computer->arena, computer->rows->rows, 1, err);
        if (!computer->failed) {
            return false;
        }
        memset(computer->failed, 0, computer->rows->rows);
    }
    computer->failed[row] = 1;
    for (size_t at = 0; at < computer->builders.count; at++) {
        if (!builder_append_nulls(computer->builders.items[at], 1, err)) {
            return false;
        }
    }
    return true;
}

static bool compute_in_slices(SliceComputer *computer, const Cancel *cancel, Error *err) {
    uint32_t wanted = BATCH_ROWS;
    for (uint32_t first = 0; first < computer->rows->rows;) {
        arena_reset(computer->scratch);
        Batch slice = batch_slice(computer->scratch, computer->rows, first, MIN(computer->rows->rows - first, wanted));
        Batch values;
        bool is_whole = evaluator_run(computer->evaluator, &slice, &values, err);
        if ((!is_whole && !eval_error_is_about_a_value(err)) || !cancel_check(cancel, err)) {
            return false;
        }
        for (size_t at = 0; values.rows > 0 && at < computer->builders.count; at++) {
            if (!builder_append_range(computer->builders.items[at], values.columns[at], 0, values.rows, err)) {
                return false;
            }
        }
        first += values.rows;
        if (!is_whole && !skip_failed_row(computer, first++, err)) {
            return false;
        }
        wanted = is_whole ? MIN(2 * wanted, (uint32_t)BATCH_ROWS) : ROWS_AFTER_FAILURE;
    }
    return true;
}

bool extended_rows_compute(const Operands *operands, size_t side, Evaluator *evaluator, const Batch *rows, Arena *arena,
                           const Cancel *cancel, ExtendedRows *extended, Error *err) {
    ExprList computed = operands->computed[side];
    size_t input_count = operands->inputs[side].count;
    *extended = (ExtendedRows){.batch = batch_new(arena, input_count + computed.count, rows->rows)};
    const Vector **columns = extended->batch.columns;
    for (size_t at = 0; at < input_count; at++) {
        columns[at] = rows->columns[at];
    }
    Batch values = {0};
    if (!computed.count || (rows->rows <= BATCH_ROWS && evaluator_run(evaluator, rows, &values, err))) {
        for (size_t at = 0; at < computed.count; at++) {
            columns[input_count + at] = values.columns[at];
        }
        return true;
    }
    SliceComputer computer = {.evaluator = evaluator, .rows = rows, .arena = arena, .scratch = arena_child(arena)};
    for (size_t at = 0; at < computed.count; at++) {
        list_push(arena, &computer.builders, builder_new(arena, computed.items[at]->type));
    }
    if (!compute_in_slices(&computer, cancel, err)) {
        return false;
    }
    for (size_t at = 0; at < computed.count; at++) {
        columns[input_count + at] = builder_vector(computer.builders.items[at]);
    }
    extended->failed = computer.failed;
    return true;
}
