/* builder.c: adding steps and operands to a program. */
#include "plan/search/arithmetic/builder.h"

enum { MAX_STEPS = 512 };

static int append(ProgramBuilder *builder, ArithmeticStep step) {
    if (builder->program.steps.count >= MAX_STEPS) {
        return NO_STEP;
    }
    list_push(builder->request->arena, &builder->program.steps, step);
    return (int)builder->program.steps.count - 1;
}

static bool steps_equal(const ArithmeticStep *x, const ArithmeticStep *y) {
    return x->kind == y->kind && x->a == y->a && x->b == y->b && x->number == y->number &&
           x->error.relative == y->error.relative && x->error.below == y->error.below &&
           x->error.above == y->error.above;
}

int builder_add(ProgramBuilder *builder, ArithmeticStep step) {
    if (step.a == NO_STEP || step.b == NO_STEP) {
        return NO_STEP;
    }
    builder->is_open |= step_is_estimate(step.kind) || step.kind == STEP_WHOLE;
    for (size_t at = step.kind == STEP_LITERAL ? 0 : builder->first_step; at < builder->program.steps.count; at++) {
        if (steps_equal(&builder->program.steps.items[at], &step)) {
            return (int)at;
        }
    }
    return append(builder, step);
}

int builder_binary(ProgramBuilder *builder, StepKind kind, int a, int b) {
    bool is_square = kind == STEP_MULTIPLY && a == b;
    return builder_add(builder, (ArithmeticStep){.kind = is_square ? STEP_SQUARE : kind, .a = a, .b = b});
}

int builder_unary(ProgramBuilder *builder, StepKind kind, int a) { return builder_binary(builder, kind, a, a); }

int builder_literal(ProgramBuilder *builder, double number) {
    return builder_add(builder, (ArithmeticStep){.kind = STEP_LITERAL, .number = number});
}

int builder_widen(ProgramBuilder *builder, int a, StepError error) {
    return builder_add(builder, (ArithmeticStep){.kind = STEP_WIDEN, .a = a, .b = a, .error = error});
}

int builder_operand(ProgramBuilder *builder, const Expr *expr) {
    ArithmeticOperandList *operands = &builder->program.operands[!search_is_left_value(builder->request->sides, expr)];
    for (size_t at = 0; at < operands->count; at++) {
        if (expr_equal(operands->items[at].expr, expr)) {
            return operands->items[at].step;
        }
    }
    int step = append(builder, (ArithmeticStep){.kind = STEP_OPERAND});
    if (step != NO_STEP) {
        list_push(builder->request->arena, operands, (ArithmeticOperand){.expr = expr, .step = step});
    }
    return step;
}
