/* lambda_fold.c: aggregate, which folds the items of an array into a state.
 *
 * Round n applies the lambda to the n-th item of every array that has one. The rows are taken from the longest array
 * to the shortest, so those of a round are the first ones of the round before, and its results are their states. */
#include "function/collection/lambdas.h"
#include "function/registry.h"
#include "vector/builder.h"

/* What the rounds leave behind is freed after this many, or sooner if it is much. */
enum { ROUNDS_BETWEEN_SWEEPS = 16, LEAST_SWEPT_SIZE = 1 << 20 };

typedef struct LambdaFold {
    Call *call;
    const Vector *lists;
    uint32_t *rows; /* those whose array is not NULL, in that order */
    uint32_t row_count;
    const Vector *states; /* of the rows that are not finished */
    Arena *arena;         /* has the states, and all else of the latest rounds */
    size_t kept_size;     /* of the states, at the last sweep */
    VectorBuilder *finished;
    uint32_t *places; /* of each row, in `finished` */
} LambdaFold;

static ListEntry list_of(const LambdaFold *fold, size_t row) { return ((const ListEntry *)fold->lists->values)[row]; }

/* A counting sort. */
static void order_rows(LambdaFold *fold) {
    const Vector *lists = fold->lists;
    uint32_t longest = 0;
    for (uint32_t row = 0; row < lists->count; row++) {
        longest = MAX(longest, list_of(fold, row).size);
    }
    uint32_t *starts = ARENA_ARRAY(fold->arena, uint32_t, (size_t)longest + 1);
    for (uint32_t row = 0; row < lists->count; row++) {
        starts[list_of(fold, row).size] += vector_is_valid(lists, row);
    }
    for (size_t size = (size_t)longest + 1; size-- > 0;) {
        uint32_t count = starts[size];
        starts[size] = fold->row_count;
        fold->row_count += count;
    }
    for (uint32_t row = 0; row < lists->count; row++) {
        if (vector_is_valid(lists, row)) {
            fold->rows[starts[list_of(fold, row).size]++] = row;
        }
    }
}

/* Sets aside the states of the rows that have no item for `round`. */
static bool finish_rows(LambdaFold *fold, uint32_t round, Error *err) {
    uint32_t end = fold->states->count, count = end;
    while (count > 0 && list_of(fold, fold->rows[count - 1]).size == round) {
        count--;
    }
    for (uint32_t at = count, place = builder_count(fold->finished); at < end; at++) {
        fold->places[fold->rows[at]] = place++;
    }
    bool ok = builder_append_range(fold->finished, fold->states, count, end - count, err);
    fold->states = vector_slice(fold->arena, fold->states, 0, count);
    return ok;
}

static bool sweep(LambdaFold *fold, Error *err) {
    Arena *fresh = arena_child(fold->call->scratch);
    VectorBuilder *states = builder_new(fresh, fold->call->types[1]);
    if (!builder_append_range(states, fold->states, 0, fold->states->count, err)) {
        return false;
    }
    arena_free(fold->arena);
    fold->arena = fresh;
    fold->states = builder_vector(states);
    fold->kept_size = builder_size(states);
    return true;
}

static bool run_round(LambdaFold *fold, uint32_t round, Error *err) {
    bool is_much = arena_size(fold->arena) > LEAST_SWEPT_SIZE + 2 * fold->kept_size;
    if (((round + 1) % ROUNDS_BETWEEN_SWEEPS == 0 || is_much) && !sweep(fold, err)) {
        return false;
    }
    uint32_t count = fold->states->count;
    uint32_t *items = arena_allocate(fold->arena, count * sizeof(uint32_t));
    for (uint32_t at = 0; at < count; at++) {
        items[at] = list_of(fold, fold->rows[at]).offset + round;
    }
    const Vector *variables[] = {
        fold->states, vector_select(fold->arena, fold->lists->children[0], (Selection){.rows = items, .count = count})};
    fold->states =
        lambda_apply_in(fold->arena, fold->call, 2, variables, (Selection){.rows = fold->rows, .count = count}, err);
    return fold->states;
}

static bool run_rounds(LambdaFold *fold, const Vector *starts, Error *err) {
    order_rows(fold);
    fold->states = vector_gather(fold->arena, starts, (Selection){.rows = fold->rows, .count = fold->row_count});
    for (uint32_t round = 0; finish_rows(fold, round, err); round++) {
        if (!fold->states->count) {
            arena_free(fold->arena);
            return true;
        }
        if (!run_round(fold, round, err)) {
            break;
        }
    }
    return false;
}

static bool reduce(Call *call, const Vector *const *args, Vector *out, Error *err) {
    LambdaFold fold = {.call = call,
                       .lists = args[0],
                       .rows = ARENA_ARRAY(call->scratch, uint32_t, out->count),
                       .arena = arena_child(call->scratch),
                       .finished = builder_new(call->scratch, call->types[1]),
                       .places = ARENA_ARRAY(call->scratch, uint32_t, out->count)};
    if (!run_rounds(&fold, args[1], err)) {
        return false;
    }
    const Vector *results = builder_vector(fold.finished);
    Picker picker = picker_start(call, &results, 1);
    for (uint32_t row = 0; row < out->count; row++) {
        picker_add(&picker, vector_is_valid(args[0], row) ? 0 : PICK_NULL, fold.places[row]);
        if (vector_is_valid(args[0], row)) {
            fold.rows[fold.places[row]] = row;
        }
    }
    if (call->count > 3) {
        const Vector *states = results;
        results = lambda_apply(call, 3, &states, (Selection){.rows = fold.rows, .count = fold.row_count}, err);
    }
    return results && picker_finish_into(&picker, out, err);
}

static bool reduce_variables(Binding *binding, size_t index, FieldList *variables, size_t *least, UNUSED Error *err) {
    list_push(binding->arena, variables,
              (Field){.type = type_as_nullable(binding->arena, binding->types[1]), .nullable = true});
    if (index == 2) {
        list_push(binding->arena, variables, binding->types[0]->fields.items[0]);
    }
    *least = variables->count;
    return true;
}

static bool bind_reduce(Binding *binding, Error *err) {
    const Type **types = binding->types;
    if (!type_same_shape(types[1], types[2]) && types[2]->id != TYPE_NULL) {
        return binding_wrong_type(binding, 2, param_type("", types[1]).value, err);
    }
    types[2] = types[1] = type_as_nullable(binding->arena, types[1]);
    binding->result = types[binding->count - 1];
    binding->nullable = true;
    return true;
}

static const Function functions[] = {
    {.name = "aggregate",
     .aliases = WORDS("reduce"),
     .signature = "array, any, lambda, [lambda] -> ?",
     .summary = "Folds the items into a state, from a start, and finishes it.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     .bind = bind_reduce,
     .kernel = reduce,
     .variables = reduce_variables,
     .evaluation = EVALUATE_FIRST_DECIDES,
     .column.lambda_variables = {2, 1}},
};
FUNCTION_FAMILY(lambda_fold, functions);
