/* shape.c: how a program uses its operands, worked out from its tests down to them. */
#include "plan/search/arithmetic/builder.h"

#include <math.h>

/* Squares of operands up to these sizes are far from overflowing, so that one huge value makes only its row unsure. */
#define LARGEST_OPERAND 1e60
#define LARGEST_FLOAT_OPERAND 1e18

/* ---- NaNs, NULLs and magnitudes ---- */

void builder_describe_nans(ProgramBuilder *builder) {
    ArithmeticStep *steps = builder->program.steps.items;
    bool *may_pass = ARENA_ARRAY(builder->request->arena, bool, builder->program.steps.count);
    for (size_t at = builder->program.steps.count; at-- > builder->first_step;) {
        ArithmeticStep *step = &steps[at];
        step->nan_fails = !may_pass[at] && !builder->converts_nan;
        if (step->kind > STEP_LITERAL) {
            bool passes = may_pass[at] || step->kind == STEP_LEAST;
            may_pass[step->a] |= passes;
            may_pass[step->b] |= passes || step->kind == STEP_LESS || step->kind == STEP_AT_MOST;
        }
    }
}

typedef struct StepUse {
    bool rejects_null;
    bool is_computed_with; /* not only compared */
} StepUse;

static StepUse use_of_arguments(StepKind kind, StepUse use) {
    switch (kind) {
    case STEP_REQUIRE: return (StepUse){.rejects_null = true};
    case STEP_LIMIT: return (StepUse){0};
    case STEP_GREATEST:
    case STEP_LEAST:
    case STEP_EITHER: return (StepUse){.is_computed_with = use.is_computed_with};
    case STEP_LESS:
    case STEP_AT_MOST:
    case STEP_BOTH:
    case STEP_WHOLE: return use;
    default: return (StepUse){.rejects_null = use.rejects_null, .is_computed_with = true};
    }
}

static void describe_uses(Arena *arena, ArithmeticProgram *program) {
    StepUse *uses = ARENA_ARRAY(arena, StepUse, program->steps.count);
    for (size_t at = program->steps.count; at-- > 0;) {
        const ArithmeticStep *step = &program->steps.items[at];
        StepUse use = use_of_arguments(step->kind, uses[at]);
        for (size_t which = 0; which < 2 && step->kind > STEP_LITERAL; which++) {
            StepUse *argument = &uses[which ? step->b : step->a];
            argument->rejects_null |= use.rejects_null;
            argument->is_computed_with |= use.is_computed_with;
        }
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t at = 0; at < program->operands[side].count; at++) {
            ArithmeticOperand *operand = &program->operands[side].items[at];
            double largest = operand->expr->type->id == TYPE_FLOAT ? LARGEST_FLOAT_OPERAND : LARGEST_OPERAND;
            operand->largest = uses[operand->step].is_computed_with ? largest : INFINITY;
            operand->rejects_null = uses[operand->step].rejects_null;
        }
    }
}

/* ---- Which operands narrow a search. These are guesses, and only speed depends on them. ---- */

/* About how far a value may fall, and rise, before a test fails. Infinite if no test holds it that way. */
typedef struct Slack {
    double down, up;
} Slack;

#define UNLIMITED ((Slack){.down = INFINITY, .up = INFINITY})

static Slack flipped(Slack slack) { return (Slack){.down = slack.up, .up = slack.down}; }
static Slack both_ways(double amount) { return (Slack){.down = amount, .up = amount}; }
static Slack squared(Slack slack) { return (Slack){.down = slack.down * slack.down, .up = slack.up * slack.up}; }

static Slack scaled(Slack slack, double factor) {
    Slack result = {.down = slack.down * fabs(factor), .up = slack.up * fabs(factor)};
    return factor < 0 ? flipped(result) : result;
}

static void tighten(Slack *slack, Slack other) {
    *slack = (Slack){.down = fmin(slack->down, other.down), .up = fmin(slack->up, other.up)};
}

/* 0 unless the step is a literal. */
static double literal_at(const ArithmeticProgram *program, int at) {
    const ArithmeticStep *step = &program->steps.items[at];
    return step->kind == STEP_WIDEN ? literal_at(program, step->a) : step->number;
}

/* Passes a step's slack on to its arguments. */
static void pass_slack(const ArithmeticProgram *program, const ArithmeticStep *step, Slack own, Slack *slacks) {
    double first = literal_at(program, step->a), second = literal_at(program, step->b);
    Slack a = own, b = own;
    switch (step->kind) {
    case STEP_LESS:
    case STEP_AT_MOST:
        a = (Slack){.down = INFINITY, .up = first + second != 0 ? fabs(first + second) : 1};
        b = flipped(a);
        break;
    case STEP_SUBTRACT:
    case STEP_ANGLE: b = flipped(own); break;
    case STEP_MULTIPLY: a = b = first + second != 0 ? scaled(own, 1 / (first + second)) : own; break;
    case STEP_DIVIDE:
        a = second != 0 ? scaled(own, second) : own;
        b = flipped(own);
        break;
    case STEP_SQUARE: a = b = both_ways(sqrt(own.up)); break;
    case STEP_ABSOLUTE: a = b = both_ways(own.up); break;
    case STEP_ROOT: a = b = squared(own); break;
    /* A sine that is held only from above is taken for one of two equal factors, as in c * sin(x) * sin(x). */
    case STEP_SINE: a = b = both_ways(isinf(own.down) ? sqrt(own.up) : own.down); break;
    case STEP_COSINE: a = b = both_ways(sqrt(own.down)); break;
    case STEP_ARC_COSINE: a = b = squared(flipped(own)); break;
    default: break;
    }
    tighten(&slacks[step->a], a);
    tighten(&slacks[step->b], b);
}

/* Sets the slack of each step under the condition that ends at `last`. Returns whether a literal gives it a scale. */
static bool find_slacks(const ArithmeticProgram *program, size_t last, Slack *slacks) {
    bool has_scale = false;
    for (size_t at = 0; at < program->steps.count; at++) {
        slacks[at] = UNLIMITED;
    }
    for (size_t at = last; at-- > 0 && program->steps.items[at].kind != STEP_REQUIRE;) {
        const ArithmeticStep *step = &program->steps.items[at];
        if (step->kind > STEP_LITERAL) {
            pass_slack(program, step, slacks[at], slacks);
        }
        if (step->kind == STEP_LESS || step->kind == STEP_AT_MOST) {
            has_scale = literal_at(program, step->a) + literal_at(program, step->b) != 0;
        }
    }
    return has_scale;
}

/* Groups the operands that one condition holds in from both directions. All conditions with a scale make group 0. Sets
 * each operand's slack under all conditions in `totals`. */
static void group_operands(Arena *arena, ArithmeticProgram *program, Slack *totals) {
    ArithmeticOperandList operands = program->operands[1];
    Slack *slacks = ARENA_ARRAY(arena, Slack, program->steps.count);
    for (size_t at = 0; at < operands.count; at++) {
        operands.items[at].group = -1 - (int)at;
        operands.items[at].tolerance = 1;
        totals[at] = UNLIMITED;
    }
    for (size_t last = 0; last < program->steps.count; last++) {
        if (program->steps.items[last].kind != STEP_REQUIRE) {
            continue;
        }
        bool has_scale = find_slacks(program, last, slacks);
        for (size_t at = 0; at < operands.count; at++) {
            ArithmeticOperand *operand = &operands.items[at];
            double tolerance = fmax(slacks[operand->step].down, slacks[operand->step].up);
            if (isnormal(tolerance) && (has_scale || operand->group < 0)) {
                operand->group = has_scale ? 0 : (int)last;
                operand->tolerance = tolerance;
            }
            tighten(&totals[at], slacks[operand->step]);
        }
    }
}

/* Two values of one type that are only compared, one from each direction, are taken for the ends of an interval. */
static bool are_ends(const ArithmeticOperand *x, const ArithmeticOperand *y, Slack x_slack, Slack y_slack) {
    return x->is_minor && y->is_minor && isinf(x->largest) && isinf(y->largest) &&
           x->expr->type->id == y->expr->type->id && !isinf(x_slack.up) == !isinf(y_slack.down);
}

size_t builder_describe_operands(ProgramBuilder *builder) {
    Arena *arena = builder->request->arena;
    ArithmeticOperandList operands = builder->program.operands[1];
    Slack *slacks = ARENA_ARRAY(arena, Slack, operands.count);
    describe_uses(arena, &builder->program);
    group_operands(arena, &builder->program, slacks);
    size_t narrow = 0;
    for (size_t at = 0; at < operands.count; at++) {
        ArithmeticOperand *operand = &operands.items[at];
        operand->is_minor = isinf(slacks[at].down) || isinf(slacks[at].up);
        for (size_t other = at; other-- > 0;) {
            if (are_ends(operand, &operands.items[other], slacks[at], slacks[other])) {
                operand->is_minor = operands.items[other].is_minor = false;
            }
        }
        narrow += !operand->is_minor;
    }
    for (size_t at = 0; at < operands.count && !narrow; at++) {
        operands.items[at].is_minor = false;
    }
    return narrow;
}
