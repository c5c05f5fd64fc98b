/* routine.c: dropping guards, and fusing steps. */
#include "exec/join/search/arithmetic/routine.h"

static int without_guards(const ArithmeticProgram *program, int step) {
    while (program->steps.items[step].kind == STEP_WHOLE) {
        step = program->steps.items[step].a;
    }
    return step;
}

static bool takes_addend(const RoutineInstruction *term) {
    return term->addend == NO_STEP && (term->kind == STEP_SQUARED_DIFFERENCE || term->kind == STEP_ABSOLUTE_DIFFERENCE);
}

static void fuse(RoutineInstruction *self, const RoutineInstruction *a, const RoutineInstruction *b) {
    if ((self->kind == STEP_SQUARE || self->kind == STEP_ABSOLUTE) && a->kind == STEP_SUBTRACT) {
        self->kind = self->kind == STEP_SQUARE ? STEP_SQUARED_DIFFERENCE : STEP_ABSOLUTE_DIFFERENCE;
        self->a = a->a;
        self->b = a->b;
    } else if (self->kind == STEP_ADD && takes_addend(b)) {
        *self =
            (RoutineInstruction){.kind = b->kind, .result = self->result, .a = b->a, .b = b->b, .addend = a->result};
    }
}

/* How often each result is read by instructions that are needed. One that is run for its effect counts as read. */
static size_t *count_reads(Arena *arena, const RoutineInstruction *all, size_t count, bool is_guarded) {
    size_t *reads = ARENA_ARRAY(arena, size_t, count);
    for (size_t at = count; at-- > 0;) {
        reads[at] += all[at].kind == STEP_REQUIRE || (is_guarded && all[at].kind == STEP_LIMIT);
        if (reads[at] && all[at].kind > STEP_LITERAL) {
            reads[all[at].a]++;
            reads[all[at].b]++;
            if (all[at].addend != NO_STEP) {
                reads[all[at].addend]++;
            }
        }
    }
    return reads;
}

Routine routine_of(Arena *arena, const ArithmeticProgram *program, bool is_guarded) {
    size_t count = program->steps.count;
    RoutineInstruction *all = ARENA_ARRAY(arena, RoutineInstruction, count);
    for (size_t at = 0; at < count; at++) {
        const ArithmeticStep *step = &program->steps.items[at];
        all[at] = (RoutineInstruction){.kind = step->kind,
                                       .result = (int)at,
                                       .a = is_guarded ? step->a : without_guards(program, step->a),
                                       .b = is_guarded ? step->b : without_guards(program, step->b),
                                       .addend = NO_STEP};
        fuse(&all[at], &all[all[at].a], &all[all[at].b]);
    }
    const size_t *reads = count_reads(arena, all, count, is_guarded);
    Routine routine = {0};
    for (size_t at = 0; at < count; at++) {
        int addend = all[at].addend;
        all[at].overwrites_addend = addend != NO_STEP && reads[addend] == 1 && all[addend].kind > STEP_LITERAL;
        if (reads[at] && all[at].kind > STEP_LITERAL) {
            list_push(arena, &routine, all[at]);
        }
    }
    return routine;
}
