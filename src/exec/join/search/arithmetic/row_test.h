/* row_test.h: runs a routine on numbers, for one left row and the right rows of some leaves.
 *
 * It gives the engine's own answers, provided that the routine has no estimates or guards, and that the pairs need no
 * guards and have no hazards. */
#pragma once

#include "exec/join/search/arithmetic/lanes.h"
#include "exec/join/search/arithmetic/routine.h"

/* A step's value for each row. */
typedef struct RowValue {
    const double *numbers;
    size_t stride;              /* from one leaf's numbers to the next's: LEAF_ROWS, or 0 if they are the same */
    double *room;               /* where its instruction puts them */
    uint32_t holds[NODE_BOXES]; /* of a test, a bit for each row of each leaf */
} RowValue;

typedef struct RowTest {
    Routine routine;
    RowValue *values; /* by step. The caller points those of the operands at its numbers */
} RowTest;

/* For at most `leaves` leaves at a time, which is at most NODE_BOXES. */
RowTest row_test_new(Arena *arena, const ArithmeticProgram *program, Routine routine, size_t leaves);

/* Sets a word of `passed` for each leaf, with a bit for each row of which all conditions hold. */
void row_test_run(const RowTest *test, size_t leaves, uint32_t *passed);
