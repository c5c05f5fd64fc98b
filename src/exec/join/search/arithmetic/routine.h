/* routine.h: the steps of an ArithmeticProgram that have to be run, with common runs of them fused into one.
 *
 * An interpreter's loops wait for their stores, so (a - b)^2 + c is one instruction. It rounds as its steps do. */
#pragma once

#include "plan/search/arithmetic.h"

/* Its arguments and its result are named by the steps whose values they are. */
typedef struct RoutineInstruction {
    StepKind kind;
    int result, a, b;
    int addend;             /* of a squared or absolute difference: NO_STEP, or what is added to it */
    bool overwrites_addend; /* it may, since nothing else reads that */
} RoutineInstruction;

typedef LIST_OF(RoutineInstruction) Routine;

/* Operands and literals have no instruction, and nor have guards unless `is_guarded`. */
Routine routine_of(Arena *arena, const ArithmeticProgram *program, bool is_guarded);
