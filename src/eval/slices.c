/* slices.c: keeping an evaluation within its allowance, by taking fewer rows at a time.
 *
 * An attempt at several rows has an allowance of scratch. If it runs out, the functions that are not deterministic are
 * set back, and a quarter of the rows are tried. The size is remembered, and doubles again while attempts use little.
 * A single row has no allowance, and then the body of a lambda is sliced in the same way. */
#include "eval/slices.h"

#include "base/memory/allowance.h"
#include "eval/node.h"
#include "function/positional.h"
#include "vector/builder.h"
#include "vector/weight.h"

enum { SHRINKING = 4, ROOM_TO_GROW = 3 };

/* ---- One attempt ---- */

typedef struct Attempt {
    Evaluator *evaluator;
    uint32_t *slice_rows; /* the remembered size */
    uint32_t rows;
    char *states; /* of evaluator->stateful, as they were */
} Attempt;

static Attempt attempt_start(Evaluator *evaluator, uint32_t *slice_rows, uint32_t rows) {
    Attempt attempt = {.evaluator = evaluator, .slice_rows = slice_rows, .rows = rows};
    evaluator->is_bounded = rows > 1;
    evaluator->heaviest = 0;
    arena_reset(evaluator->scratch);
    allowance_set(evaluator->scratch, rows > 1 ? evaluator->allowance : ALLOWANCE_UNLIMITED);
    if (rows > 1 && evaluator->stateful.count) {
        char *next = attempt.states = arena_allocate(evaluator->scratch, evaluator->state_size);
        for (size_t at = 0; at < evaluator->stateful.count; at++) {
            const Call *call = &evaluator->stateful.items[at]->call;
            memcpy(next, call->state, positional_state_size(call));
            next += positional_state_size(call);
        }
    }
    return attempt;
}

static void attempt_succeeded(const Attempt *attempt) {
    const Evaluator *evaluator = attempt->evaluator;
    if (attempt->rows == *attempt->slice_rows && attempt->rows <= UINT32_MAX / 2 &&
        MAX(allowance_used(evaluator->scratch), evaluator->heaviest) < evaluator->allowance / ROOM_TO_GROW) {
        *attempt->slice_rows *= 2;
    }
}

/* Whether fewer rows may succeed. If so, the attempt has left no trace. */
static bool attempt_shrink(const Attempt *attempt, const Error *err) {
    if (err->condition != ERR_OUT_OF_MEMORY || attempt->rows == 1) {
        return false;
    }
    const char *next = attempt->states;
    for (size_t at = 0; at < attempt->evaluator->stateful.count; at++) {
        const Call *call = &attempt->evaluator->stateful.items[at]->call;
        memcpy(call->state, next, positional_state_size(call));
        next += positional_state_size(call);
    }
    *attempt->slice_rows = MAX(attempt->rows / SHRINKING, 1);
    return true;
}

bool slices_admit(Evaluator *evaluator, size_t weight, Error *err) {
    evaluator->heaviest = MAX(evaluator->heaviest, weight);
    return !evaluator->is_bounded || weight <= evaluator->allowance ||
           budget_refuse(arena_budget(evaluator->arena), weight, err);
}

/* ---- Batches ---- */

typedef enum Outcome { OUTCOME_DONE, OUTCOME_TOO_LARGE, OUTCOME_FAILED } Outcome;

/* A single failing row is searched for in ever shorter starts of the batch, whose scratch is reset each time. The
 * saved states do not outlive that, but only a deterministic evaluator searches. */
static Outcome try_batch(Evaluator *evaluator, NodeRule *rule, const Batch *input, Batch *output, Error *err) {
    *output = (Batch){0};
    if (input->rows > evaluator->slice_rows) {
        return OUTCOME_TOO_LARGE;
    }
    Attempt attempt = attempt_start(evaluator, &evaluator->slice_rows, input->rows);
    if (roots_evaluate(evaluator, rule, input, output, err)) {
        attempt_succeeded(&attempt);
        return OUTCOME_DONE;
    }
    return attempt_shrink(&attempt, err) ? OUTCOME_TOO_LARGE : OUTCOME_FAILED;
}

/* Evaluates the next slice, of as many rows from `first` as fit. */
static bool next_slice(Evaluator *evaluator, NodeRule *rule, const Batch *input, uint32_t first, Batch *output,
                       Error *err) {
    Outcome outcome;
    do {
        arena_reset(evaluator->slice_arena);
        uint32_t count = MIN(input->rows - first, evaluator->slice_rows);
        Batch slice = batch_slice(evaluator->slice_arena, input, first, count);
        outcome = try_batch(evaluator, rule, &slice, output, err);
    } while (outcome == OUTCOME_TOO_LARGE);
    return outcome == OUTCOME_DONE;
}

/* The arena for results that are put together from slices. */
static Arena *start_slicing(Evaluator *evaluator) {
    if (!evaluator->whole_arena) {
        evaluator->whole_arena = arena_child(evaluator->arena);
        evaluator->slice_arena = arena_child(evaluator->arena);
    }
    arena_reset(evaluator->whole_arena);
    return evaluator->whole_arena;
}

static bool run_in_slices(Evaluator *evaluator, const Batch *input, Batch *output, Error *err) {
    Arena *arena = start_slicing(evaluator);
    VectorBuilder **builders = ARENA_ARRAY(arena, VectorBuilder *, evaluator->expressions.count);
    *output = batch_new(arena, evaluator->expressions.count, 0);
    for (size_t at = 0; at < evaluator->expressions.count; at++) {
        builders[at] = builder_new(arena, evaluator->expressions.items[at]->type);
        output->columns[at] = builder_vector(builders[at]);
    }
    bool ok = true;
    while (ok && output->rows < input->rows) {
        Batch part;
        ok = next_slice(evaluator, node_evaluate, input, output->rows, &part, err);
        for (size_t at = 0; part.rows && at < evaluator->expressions.count; at++) {
            if (!builder_append_range(builders[at], part.columns[at], 0, part.rows, err)) {
                output->rows = 0;
                return false;
            }
        }
        output->rows += part.rows;
    }
    return ok;
}

bool evaluator_run(Evaluator *evaluator, const Batch *input, Batch *output, Error *err) {
    Outcome outcome = try_batch(evaluator, node_evaluate, input, output, err);
    return outcome == OUTCOME_TOO_LARGE ? run_in_slices(evaluator, input, output, err) : outcome == OUTCOME_DONE;
}

static uint32_t *room_for_rows(Arena *arena, uint32_t count) {
    return arena_allocate(arena, ((size_t)count + TRUE_ROWS_SLACK) * sizeof(uint32_t));
}

static bool select_in_slices(Evaluator *evaluator, const Batch *input, Selection *selection, Error *err) {
    uint32_t *rows = room_for_rows(start_slicing(evaluator), input->rows);
    *selection = (Selection){.rows = rows};
    bool ok = true;
    Batch part;
    for (uint32_t first = 0; ok && first < input->rows; first += part.rows) {
        ok = next_slice(evaluator, node_test_root, input, first, &part, err);
        uint32_t *found = rows + selection->count;
        uint32_t count = part.rows ? vector_true_rows(part.columns[0], found) : 0;
        for (uint32_t at = 0; at < count; at++) {
            found[at] += first;
        }
        selection->count += count;
    }
    return ok;
}

bool evaluator_select(Evaluator *evaluator, const Batch *input, Selection *selection, Error *err) {
    ASSERT(evaluator->expressions.count == 1);
    Batch result;
    Outcome outcome = try_batch(evaluator, node_test_root, input, &result, err);
    if (outcome == OUTCOME_TOO_LARGE) {
        return select_in_slices(evaluator, input, selection, err);
    }
    uint32_t *rows = room_for_rows(evaluator->scratch, input->rows);
    *selection = (Selection){.rows = rows, .count = result.rows ? vector_true_rows(result.columns[0], rows) : 0};
    return outcome == OUTCOME_DONE;
}

bool evaluator_try(Evaluator *evaluator, const Batch *input, Batch *output, Error *err) {
    Outcome outcome = try_batch(evaluator, node_evaluate, input, output, err);
    evaluator->has_refused = outcome == OUTCOME_TOO_LARGE;
    evaluator->good_rows = outcome == OUTCOME_FAILED ? output->rows : 0;
    return outcome == OUTCOME_DONE;
}

bool evaluator_recover(Evaluator *evaluator, Task *task, const Batch *input, Consumer *consumer, Error *err) {
    if (!evaluator->has_refused) {
        return task_push_before_failure(task, input, (Selection){.count = evaluator->good_rows}, consumer, err);
    }
    Arena *scratch = arena_child(task->arena);
    bool ok = true;
    for (uint32_t first = 0, count; ok && first < input->rows && !task->partition_satisfied; first += count) {
        arena_reset(scratch);
        count = MIN(input->rows - first, evaluator->slice_rows);
        Batch slice = batch_slice(scratch, input, first, count);
        ok = task_push(task, scratch, &slice, consumer, err);
    }
    arena_free(scratch);
    return ok;
}

/* ---- The body of a lambda ---- */

static bool append_slices(Node *body, const EvalFrame *frame, VectorBuilder *results, Error *err) {
    Evaluator *evaluator = body->evaluator;
    while (builder_count(results) < frame->rows) {
        uint32_t first = builder_count(results);
        uint32_t count = MIN(frame->rows - first, MIN(body->slice_rows, (uint32_t)BATCH_ROWS));
        Attempt attempt = attempt_start(evaluator, &body->slice_rows, count);
        EvalFrame slice = node_frame_within(evaluator, frame, (Selection){.count = count});
        slice.outer_first = first;
        const Vector *values = node_evaluate(body, &slice, err);
        if (values && arena_check(evaluator->scratch, err)) {
            attempt_succeeded(&attempt);
            if (!builder_append_range(results, values, 0, count, err)) {
                return false;
            }
        } else if (!attempt_shrink(&attempt, err)) {
            return false;
        }
    }
    return true;
}

const Vector *node_evaluate_in_slices(Node *body, const EvalFrame *frame, Error *err) {
    Evaluator *evaluator = body->evaluator;
    Arena *outer_scratch = evaluator->scratch;
    bool was_bounded = evaluator->is_bounded;
    size_t heaviest = evaluator->heaviest;
    VectorBuilder *results = builder_new(outer_scratch, body->expr->type);
    evaluator->scratch = arena_child(outer_scratch);
    bool ok = builder_reserve(results, frame->rows, err) && append_slices(body, frame, results, err);
    arena_free(evaluator->scratch);
    evaluator->scratch = outer_scratch;
    evaluator->is_bounded = was_bounded;
    evaluator->heaviest = heaviest;
    return ok ? builder_vector(results) : NULL;
}
