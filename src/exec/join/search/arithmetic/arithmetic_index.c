/* arithmetic_index.c: reading operands as doubles, and building the index. */
#include "exec/join/search/arithmetic/arithmetic_index.h"

#include <math.h>

/* `numbers` may be the vector's own doubles. */
static void read_numbers(const Vector *vector, uint32_t count, double *numbers) {
    if (numbers == vector->values) {
        return;
    }
    if (vector->type->id == TYPE_DOUBLE) {
        memcpy(numbers, vector->values, count * sizeof(double));
    } else if (vector->type->id == TYPE_BIGINT) {
        for (size_t row = 0; row < count; row++) {
            numbers[row] = (double)((const int64_t *)vector->values)[row];
        }
    } else {
        for (size_t row = 0; row < count; row++) {
            numbers[row] = arithmetic_number_at(vector, row);
        }
    }
}

void arithmetic_read_operands(ArithmeticOperandList operands, const Batch *batch, double *const *columns,
                              uint8_t *unsure, uint8_t *is_usable) {
    enum { ODD = 1, REJECTED = 2 };
    uint8_t *faults = is_usable;
    memset(faults, 0, batch->rows);
    for (size_t at = 0; at < operands.count; at++) {
        const Vector *vector = batch->columns[at];
        const double *numbers = columns[at];
        double largest = operands.items[at].largest;
        uint8_t null_fault = operands.items[at].rejects_null ? REJECTED : ODD;
        read_numbers(vector, batch->rows, columns[at]);
        for (size_t row = 0; row < batch->rows; row++) {
            uint8_t number_fault = fabs(numbers[row]) <= largest ? 0 : ODD;
            faults[row] |= !vector->validity || bitmap_get(vector->validity, row) ? number_fault : null_fault;
        }
    }
    for (size_t row = 0; row < batch->rows; row++) {
        unsure[row] |= faults[row] == ODD;
        is_usable[row] = !faults[row] && !unsure[row];
    }
}

static bool build_tree(ArithmeticIndex *index, const IndexRequest *request, Arena *scratch, Error *err) {
    ArithmeticOperandList operands = index->program->operands[1];
    uint32_t count = request->operands.rows;
    double **columns = ARENA_ARRAY(scratch, double *, operands.count);
    for (size_t at = 0; at < operands.count; at++) {
        const Vector *vector = request->operands.columns[at];
        columns[at] = vector->type->id == TYPE_DOUBLE ? vector->values : arena_try(scratch, count, sizeof(double), err);
        if (!columns[at]) {
            return false;
        }
    }
    uint8_t *is_usable = arena_try(scratch, count, 1, err);
    uint32_t *rows = is_usable ? arena_try(scratch, count, sizeof(uint32_t), err) : NULL;
    if (!rows) {
        return false;
    }
    arithmetic_read_operands(operands, &request->operands, columns, request->unsure, is_usable);
    KdPoints points = {.dimensions = operands, .columns = columns, .rows = rows};
    for (uint32_t row = 0; row < count; row++) {
        rows[points.count] = row;
        points.count += is_usable[row];
    }
    return !points.count || kd_tree_build(&index->tree, &points, request, scratch, err);
}

static const void *build(const IndexRequest *request, Error *err) {
    const ArithmeticProgram *program = request->search->details;
    ArithmeticIndex *index = ARENA_NEW(request->arena, ArithmeticIndex);
    *index = (ArithmeticIndex){.program = program,
                               .share = request->search->share,
                               .plain = routine_of(request->arena, program, false),
                               .guarded = routine_of(request->arena, program, true)};
    for (size_t at = 0; at < index->plain.count; at++) {
        index->has_estimates |= step_is_estimate(index->plain.items[at].kind);
    }
    Arena *scratch = arena_child(request->arena);
    bool is_built = build_tree(index, request, scratch, err);
    arena_free(scratch);
    return is_built ? index : NULL;
}

/* A narrow search meets a few leaves in each dimension, and a half-plane a share of them all. */
static double cost(const void *built) {
    const double node_nanos = 6, leaf_nanos = 4, estimate_factor = 3;
    const ArithmeticIndex *index = built;
    double leaves = index->tree.levels[0].count;
    leaves = index->share > SEARCH_WEAK_SHARE ? leaves * index->share
                                              : fmin(leaves, pow(1.6, (double)index->tree.dimensions));
    double nanos = (double)index->plain.count * (node_nanos * (double)(index->tree.height + 1) + leaf_nanos * leaves);
    return index->has_estimates ? nanos * estimate_factor : nanos;
}

const IndexKind arithmetic_index = {
    .build = build, .cost = cost, .open = kd_search_open, .start = kd_search_start, .find = kd_search_find};
