/* folds.c: a sum over arrays, computed by one kernel instead of by its lambdas (plan/array_fold.h). The rows that the
 * kernel does not settle are evaluated as they are written, so their NULLs and errors need no second definition. */
#include "eval/node.h"
#include "vector/builder.h"
#include "vector/weight.h"

enum { FINISH_ARGUMENT = 3, CHEAPER_BY = 16 };

/* Each sum is a value of the type already. */
static const Vector *as_states(Arena *scratch, const Vector *sums, const Type *type) {
    if (type->id == TYPE_DOUBLE) {
        return sums;
    }
    Vector *states = vector_new(scratch, type, sums->count);
    states->validity = sums->validity;
    for (size_t row = 0; row < sums->count; row++) {
        double sum = ((const double *)sums->values)[row];
        if (type->id == TYPE_FLOAT) {
            ((float *)states->values)[row] = (float)sum;
        } else {
            vector_set_integer(states, row, (int64_t)sum);
        }
    }
    return states;
}

static const Vector *finish(Node *node, const EvalFrame *frame, const Vector *states, Selection rows, Error *err) {
    states = vector_select(node->evaluator->scratch, states, rows);
    if (!node->fold->fold.finish) {
        return states;
    }
    node->call_frame = frame;
    node->call.scratch = node->evaluator->scratch;
    return node->call.apply(&node->call, FINISH_ARGUMENT, &states, rows, err);
}

static const Vector *evaluate_in_two_parts(Node *node, const EvalFrame *frame, const Vector *const arrays[2],
                                           const Vector *states, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    uint32_t *settled = arena_allocate(scratch, 3 * (size_t)frame->rows * sizeof(uint32_t));
    uint32_t *others = settled + frame->rows, *places = others + frame->rows;
    uint32_t settled_count = 0, other_count = 0;
    for (uint32_t row = 0; row < frame->rows; row++) {
        bool has_arrays = vector_is_valid(arrays[0], row) && vector_is_valid(arrays[1], row);
        if (vector_is_valid(states, row) || (has_arrays && node->fold->fold.is_null_otherwise)) {
            places[row] = settled_count;
            settled[settled_count++] = row;
        } else {
            others[other_count++] = row;
        }
    }
    for (uint32_t at = 0; at < other_count; at++) {
        places[others[at]] = settled_count + at;
    }

    VectorBuilder *results = builder_new(scratch, node->expr->type);
    if (settled_count > 0) {
        const Vector *values = finish(node, frame, states, (Selection){.rows = settled, .count = settled_count}, err);
        if (!values || !builder_append_range(results, values, 0, settled_count, err)) {
            return NULL;
        }
    }
    if (other_count > 0) {
        EvalFrame part = node_frame_within(node->evaluator, frame, (Selection){.rows = others, .count = other_count});
        const Vector *values = node_evaluate_call(node, &part, err);
        if (!values || !builder_append_range(results, values, 0, other_count, err)) {
            return NULL;
        }
    }
    return vector_select(scratch, builder_vector(results), (Selection){.rows = places, .count = frame->rows});
}

const Vector *node_evaluate_fold(Node *node, const EvalFrame *frame, Error *err) {
    const ArrayFold *fold = &node->fold->fold;
    const Vector *arrays[2];
    for (size_t side = 0; side < 2; side++) {
        arrays[side] = node_evaluate(node->fold->arrays[side], frame, err);
        if (!arrays[side]) {
            /* The call as it is written may not need the array in the row that failed. */
            return eval_error_is_about_a_value(err) ? node_evaluate_call(node, frame, err) : NULL;
        }
    }
    /* The kernel copies nothing, and is many times faster for each byte than most. */
    size_t weight = frame->rows > 1 ? vector_weight(arrays[0]) / CHEAPER_BY : 0;
    if (!cancel_check(node->evaluator->cancel, err) || !slices_admit(node->evaluator, weight, err)) {
        return NULL;
    }
    Arena *scratch = node->evaluator->scratch;
    const Vector *sums = fold_arrays(scratch, &fold->shape, arrays[0], arrays[1]);
    const Vector *states = as_states(scratch, sums, type_of(fold->shape.sum_type));
    if (states->validity && (fold->finish || !fold->is_null_otherwise)) {
        return evaluate_in_two_parts(node, frame, arrays, states, err);
    }
    return finish(node, frame, states, (Selection){.count = frame->rows}, err);
}
