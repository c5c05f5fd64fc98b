/* row_test.c: the interpreter over numbers. */
#include "exec/join/search/arithmetic/row_test.h"

#include "base/os/simd.h"

#include <math.h>

typedef float FloatLanes __attribute__((vector_size(LANES * sizeof(float))));

RowTest row_test_new(Arena *arena, const ArithmeticProgram *program, Routine routine, size_t leaves) {
    RowValue *values = ARENA_ARRAY(arena, RowValue, program->steps.count);
    for (size_t at = 0; at < program->steps.count; at++) {
        if (program->steps.items[at].kind == STEP_LITERAL) {
            double *numbers = lanes_allocate(arena, LEAF_ROWS);
            lanes_fill(numbers, LEAF_ROWS, program->steps.items[at].number);
            values[at].numbers = numbers;
        }
    }
    for (const RoutineInstruction *self = routine.items; self < routine.items + routine.count; self++) {
        if (self->kind < STEP_LESS) {
            /* A long sum then stays in the first-level cache. */
            double *room =
                self->overwrites_addend ? values[self->addend].room : lanes_allocate(arena, leaves * LEAF_ROWS);
            values[self->result] = (RowValue){.numbers = room, .stride = LEAF_ROWS, .room = room};
        }
    }
    return (RowTest){.routine = routine, .values = values};
}

static ALWAYS_INLINE void compute_lanes(StepKind kind, const Lanes *a, const Lanes *b, Lanes *result) {
    Lanes x = *a, y = *b;
    switch (kind) {
    case STEP_ADD: *result = x + y; break;
    case STEP_SUBTRACT: *result = x - y; break;
    case STEP_MULTIPLY: *result = x * y; break;
    case STEP_DIVIDE: *result = x / y; break;
    case STEP_GREATEST: *result = (Lanes)(((x > y) & (LaneMask)x) | (~(x > y) & (LaneMask)y)); break;
    case STEP_LEAST: *result = (Lanes)(((x < y) & (LaneMask)x) | (~(x < y) & (LaneMask)y)); break;
    case STEP_SQUARED_DIFFERENCE: *result = (x - y) * (x - y); break;
    case STEP_ABSOLUTE_DIFFERENCE: *result = (Lanes)((LaneMask)(x - y) & INT64_MAX); break;
    case STEP_ABSOLUTE: *result = (Lanes)((LaneMask)x & INT64_MAX); break;
    case STEP_ROOT:
        for (size_t lane = 0; lane < LANES; lane++) {
            x[lane] = sqrt(x[lane]);
        }
        *result = x;
        break;
    default: *result = __builtin_convertvector(__builtin_convertvector(x, FloatLanes), Lanes);
    }
}

static ALWAYS_INLINE void compute_leaves(StepKind kind, bool adds, RowValue *values, const RoutineInstruction *self,
                                         size_t leaves) {
    const RowValue *sum = &values[adds ? self->addend : self->a];
    const double *a = values[self->a].numbers, *b = values[self->b].numbers, *addend = sum->numbers;
    size_t a_stride = values[self->a].stride, b_stride = values[self->b].stride, addend_stride = sum->stride;
    double *out = values[self->result].room;
    for (size_t leaf = 0; leaf < leaves; leaf++) {
#pragma GCC unroll 8
        for (size_t at = 0; at < LEAF_ROWS; at += LANES) {
            Lanes result;
            compute_lanes(kind, (const Lanes *)(a + at), (const Lanes *)(b + at), &result);
            *(Lanes *)(out + at) = adds ? *(const Lanes *)(addend + at) + result : result;
        }
        a += a_stride;
        b += b_stride;
        addend += addend_stride;
        out += LEAF_ROWS;
    }
}

static ALWAYS_INLINE void compute(StepKind kind, RowValue *values, const RoutineInstruction *self, size_t leaves) {
    bool may_add = kind == STEP_SQUARED_DIFFERENCE || kind == STEP_ABSOLUTE_DIFFERENCE;
    if (may_add && self->addend != NO_STEP) {
        compute_leaves(kind, true, values, self, leaves);
    } else {
        compute_leaves(kind, false, values, self, leaves);
    }
}

static ALWAYS_INLINE void compare(bool is_strict, RowValue *values, const RoutineInstruction *self, size_t leaves) {
    const double *a = values[self->a].numbers, *b = values[self->b].numbers;
    size_t a_stride = values[self->a].stride, b_stride = values[self->b].stride;
    uint32_t *holds = values[self->result].holds;
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        holds[leaf] = lanes_compare(a + leaf * a_stride, b + leaf * b_stride, LEAF_ROWS, is_strict);
    }
}

static ALWAYS_INLINE void combine(RowValue *values, const RoutineInstruction *self, size_t leaves) {
    const uint32_t *a = values[self->a].holds, *b = values[self->b].holds;
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        values[self->result].holds[leaf] = self->kind == STEP_BOTH ? a[leaf] & b[leaf] : a[leaf] | b[leaf];
    }
}

/* Returns whether any row is left. */
static ALWAYS_INLINE bool require(const uint32_t *holds, bool is_first, size_t leaves, uint32_t *passed) {
    uint32_t any = 0;
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        passed[leaf] = is_first ? holds[leaf] : holds[leaf] & passed[leaf];
        any |= passed[leaf];
    }
    return any;
}

static ALWAYS_INLINE void run_routine_body(const RowTest *test, size_t leaves, uint32_t *passed) {
    RowValue *values = test->values;
    bool is_first = true;
    for (const RoutineInstruction *self = test->routine.items, *end = self + test->routine.count; self < end; self++) {
        switch (self->kind) {
        case STEP_ADD: compute(STEP_ADD, values, self, leaves); break;
        case STEP_SUBTRACT: compute(STEP_SUBTRACT, values, self, leaves); break;
        case STEP_SQUARE:
        case STEP_MULTIPLY: compute(STEP_MULTIPLY, values, self, leaves); break;
        case STEP_DIVIDE: compute(STEP_DIVIDE, values, self, leaves); break;
        case STEP_GREATEST: compute(STEP_GREATEST, values, self, leaves); break;
        case STEP_LEAST: compute(STEP_LEAST, values, self, leaves); break;
        case STEP_SQUARED_DIFFERENCE: compute(STEP_SQUARED_DIFFERENCE, values, self, leaves); break;
        case STEP_ABSOLUTE_DIFFERENCE: compute(STEP_ABSOLUTE_DIFFERENCE, values, self, leaves); break;
        case STEP_ABSOLUTE: compute(STEP_ABSOLUTE, values, self, leaves); break;
        case STEP_ROOT: compute(STEP_ROOT, values, self, leaves); break;
        case STEP_TO_FLOAT: compute(STEP_TO_FLOAT, values, self, leaves); break;
        case STEP_LESS: compare(true, values, self, leaves); break;
        case STEP_AT_MOST: compare(false, values, self, leaves); break;
        case STEP_BOTH:
        case STEP_EITHER: combine(values, self, leaves); break;
        default:
            ASSERT(self->kind == STEP_REQUIRE);
            if (!require(values[self->a].holds, is_first, leaves, passed)) {
                return;
            }
            is_first = false;
        }
    }
}
SIMD_PROCEDURE(run_routine, (const RowTest *test, size_t leaves, uint32_t *passed), (test, leaves, passed))

void row_test_run(const RowTest *test, size_t leaves, uint32_t *passed) { run_routine(test, leaves, passed); }
