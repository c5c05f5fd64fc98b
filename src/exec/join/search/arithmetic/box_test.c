/* box_test.c: the interpreter over intervals. */
#include "exec/join/search/arithmetic/box_test.h"

#include "base/os/simd.h"
#include "exec/join/search/arithmetic/intervals.h"

#include <float.h>

static double *room_of(const BoxTest *test, int step) { return test->room + (size_t)step * 2 * NODE_BOXES; }

BoxTest box_test_new(Arena *arena, const ArithmeticProgram *program) {
    size_t count = program->steps.count;
    BoxTest test = {.program = program,
                    .values = ARENA_ARRAY(arena, BoxValue, count),
                    .room = lanes_allocate(arena, count * 2 * NODE_BOXES)};
    for (size_t at = 0; at < count; at++) {
        double *room = room_of(&test, (int)at);
        test.values[at] = (BoxValue){.low = room, .high = room + NODE_BOXES};
        lanes_fill(room, 2 * NODE_BOXES, program->steps.items[at].number);
    }
    return test;
}

static ALWAYS_INLINE Interval bounds_of(StepKind kind, Interval a, Interval b, StepError error) {
    switch (kind) {
    case STEP_ADD: return interval_add(a, b);
    case STEP_SUBTRACT: return interval_subtract(a, b);
    case STEP_MULTIPLY: return interval_around(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    case STEP_DIVIDE: return interval_around(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
    case STEP_GREATEST: return (Interval){.low = greater(a.low, b.low), .high = greater(a.high, b.high)};
    case STEP_LEAST: return (Interval){.low = lesser(a.low, b.low), .high = lesser(a.high, b.high)};
    case STEP_SQUARED_DIFFERENCE: return interval_square(interval_subtract(a, b));
    case STEP_ABSOLUTE_DIFFERENCE: return interval_absolute(interval_subtract(a, b));
    case STEP_SQUARE: return interval_square(a);
    case STEP_ABSOLUTE: return interval_absolute(a);
    case STEP_ROOT: return (Interval){.low = sqrt(not_negative(a.low)), .high = sqrt(not_negative(a.high))};
    case STEP_TO_FLOAT: return (Interval){.low = (float)a.low, .high = (float)a.high};
    case STEP_WHOLE: return interval_widen(a, (StepError){.relative = ROUNDING_ERROR});
    case STEP_SINE: return interval_sine(a, 0);
    case STEP_COSINE: return interval_sine(a, 0.25);
    case STEP_ARC_SINE: return interval_arc_sine(a);
    case STEP_ARC_COSINE: return interval_arc_cosine(a);
    case STEP_ANGLE: return interval_angle(a, b);
    case STEP_EXPONENTIAL: return (Interval){.low = exp(a.low), .high = exp(a.high)};
    case STEP_LOGARITHM:
        return (Interval){.low = log(greater(a.low, DBL_TRUE_MIN)), .high = log(greater(a.high, DBL_TRUE_MIN))};
    default: return interval_widen(a, error);
    }
}

/* Positive only where the arguments are all in the step's domain, or for a guard all small. */
static ALWAYS_INLINE double safety_of(StepKind kind, Interval a, Interval b) {
    switch (kind) {
    case STEP_DIVIDE: return greater(b.low, -b.high);
    case STEP_ROOT: return choose(a.low >= 0, 1, 0);
    case STEP_LOGARITHM: return a.low;
    case STEP_LIMIT: return b.low - interval_magnitude(a);
    case STEP_WHOLE: return EXACT_IN_DOUBLE - interval_magnitude(a);
    default: return choose(interval_magnitude(a) <= 1, 1, 0);
    }
}

static ALWAYS_INLINE Interval interval_at(BoxValue value, size_t lane) {
    return (Interval){.low = value.low[lane], .high = value.high[lane]};
}

static ALWAYS_INLINE void bound_lanes(StepKind kind, bool adds, const BoxTest *test, const RoutineInstruction *self,
                                      double *restrict out) {
    BoxValue a = test->values[self->a], b = test->values[self->b], addend = test->values[adds ? self->addend : 0];
    StepError error = test->program->steps.items[self->result].error;
    for (size_t lane = 0; lane < NODE_BOXES; lane++) {
        Interval result = bounds_of(kind, interval_at(a, lane), interval_at(b, lane), error);
        result = adds ? interval_add(interval_at(addend, lane), result) : result;
        out[lane] = result.low;
        out[NODE_BOXES + lane] = result.high;
    }
}

static ALWAYS_INLINE void bound(StepKind kind, const BoxTest *test, const RoutineInstruction *self) {
    bool may_add = kind == STEP_SQUARED_DIFFERENCE || kind == STEP_ABSOLUTE_DIFFERENCE;
    if (may_add && self->addend != NO_STEP) {
        bound_lanes(kind, true, test, self, room_of(test, self->result));
    } else {
        bound_lanes(kind, false, test, self, room_of(test, self->result));
    }
}

static ALWAYS_INLINE uint32_t unsafe_cases(StepKind kind, const BoxTest *test, const RoutineInstruction *self) {
    static const double zeroes[NODE_BOXES];
    BoxValue a = test->values[self->a], b = test->values[self->b];
    double safety[NODE_BOXES];
    for (size_t lane = 0; lane < NODE_BOXES; lane++) {
        safety[lane] = safety_of(kind, interval_at(a, lane), interval_at(b, lane));
    }
    return ~lanes_compare(zeroes, safety, NODE_BOXES, true);
}

static ALWAYS_INLINE uint32_t bound_checked(StepKind kind, const BoxTest *test, const RoutineInstruction *self) {
    bound(kind, test, self);
    return unsafe_cases(kind, test, self);
}

/* For a function that gives NaN outside its domain. Returns the cases with a hazard. */
static ALWAYS_INLINE uint32_t bound_or_nan(StepKind kind, const BoxTest *test, const RoutineInstruction *self) {
    bound(kind, test, self);
    return test->program->steps.items[self->result].nan_fails ? 0 : unsafe_cases(kind, test, self);
}

static ALWAYS_INLINE BoxVerdict run_routine_body(const BoxTest *test, const Routine *routine, uint32_t cases) {
    BoxVerdict verdict = {.may_hold = cases};
    BoxValue *values = test->values;
    uint32_t hazards = 0; /* of the condition in hand */
    for (const RoutineInstruction *self = routine->items, *end = self + routine->count; self < end; self++) {
        const BoxValue *a = &values[self->a], *b = &values[self->b];
        uint32_t *may_hold = &values[self->result].may_hold;
        switch (self->kind) {
        case STEP_ADD: bound(STEP_ADD, test, self); break;
        case STEP_SUBTRACT: bound(STEP_SUBTRACT, test, self); break;
        case STEP_MULTIPLY: bound(STEP_MULTIPLY, test, self); break;
        case STEP_GREATEST: bound(STEP_GREATEST, test, self); break;
        case STEP_LEAST: bound(STEP_LEAST, test, self); break;
        case STEP_SQUARED_DIFFERENCE: bound(STEP_SQUARED_DIFFERENCE, test, self); break;
        case STEP_ABSOLUTE_DIFFERENCE: bound(STEP_ABSOLUTE_DIFFERENCE, test, self); break;
        case STEP_SQUARE: bound(STEP_SQUARE, test, self); break;
        case STEP_ABSOLUTE: bound(STEP_ABSOLUTE, test, self); break;
        case STEP_TO_FLOAT: bound(STEP_TO_FLOAT, test, self); break;
        case STEP_WIDEN: bound(STEP_WIDEN, test, self); break;
        case STEP_SINE: bound(STEP_SINE, test, self); break;
        case STEP_COSINE: bound(STEP_COSINE, test, self); break;
        case STEP_ANGLE: bound(STEP_ANGLE, test, self); break;
        case STEP_EXPONENTIAL: bound(STEP_EXPONENTIAL, test, self); break;
        case STEP_ROOT: hazards |= bound_or_nan(STEP_ROOT, test, self); break;
        case STEP_ARC_SINE: hazards |= bound_or_nan(STEP_ARC_SINE, test, self); break;
        case STEP_ARC_COSINE: hazards |= bound_or_nan(STEP_ARC_COSINE, test, self); break;
        case STEP_LOGARITHM: hazards |= bound_checked(STEP_LOGARITHM, test, self); break;
        case STEP_WHOLE: verdict.needs_guards |= bound_checked(STEP_WHOLE, test, self); break;
        case STEP_DIVIDE:
        case STEP_LIMIT: {
            /* Near a divisor of zero, quotients have no bound. */
            uint32_t unbounded = self->kind == STEP_LIMIT ? unsafe_cases(STEP_LIMIT, test, self)
                                                          : bound_checked(STEP_DIVIDE, test, self);
            hazards |= unbounded;
            verdict.needs_guards |= unbounded;
            break;
        }
        case STEP_LESS: *may_hold = lanes_compare(a->low, b->high, NODE_BOXES, true); break;
        case STEP_AT_MOST: *may_hold = lanes_compare(a->low, b->high, NODE_BOXES, false); break;
        case STEP_BOTH: *may_hold = a->may_hold & b->may_hold; break;
        case STEP_EITHER: *may_hold = a->may_hold | b->may_hold; break;
        default:
            ASSERT(self->kind == STEP_REQUIRE);
            verdict.may_hold &= a->may_hold | hazards;
            verdict.has_hazard |= hazards;
            verdict.is_undecided |= test->program->steps.items[self->result].is_decided ? hazards : 0;
            hazards = 0;
            if (!verdict.may_hold) {
                return verdict;
            }
        }
    }
    return verdict;
}
SIMD_FUNCTION(BoxVerdict, run_routine, (const BoxTest *test, const Routine *routine, uint32_t cases),
              (test, routine, cases))

BoxVerdict box_test_run(const BoxTest *test, const Routine *routine, uint32_t cases) {
    return run_routine(test, routine, cases);
}
