/* box_test.h: runs a routine on intervals, for NODE_BOXES cases at once.
 *
 * A case gives each operand a least and a greatest value. It is usually one left row and one box of the tree, but may
 * be a single pair, whose intervals have no width: the steps that are exact then give exact results. */
#pragma once

#include "exec/join/search/arithmetic/lanes.h"
#include "exec/join/search/arithmetic/routine.h"

/* A step's bounds in each case. */
typedef struct BoxValue {
    const double *low, *high;
    uint32_t may_hold; /* of a test, a bit for each case */
} BoxValue;

typedef struct BoxTest {
    const ArithmeticProgram *program;
    BoxValue *values; /* by step. The caller points those of the operands at its numbers */
    double *room;
} BoxTest;

/* A bit for each case. The other bits mean nothing where `may_hold` is not set. */
typedef struct BoxVerdict {
    uint32_t may_hold;     /* no condition is false for all of its pairs and free of hazards */
    uint32_t has_hazard;   /* some pair may have one */
    uint32_t is_undecided; /* some pair may have one in a decided condition */
    uint32_t needs_guards; /* known only from a guarded routine */
} BoxVerdict;

BoxTest box_test_new(Arena *arena, const ArithmeticProgram *program);

/* `cases` has a bit for each case that counts. */
BoxVerdict box_test_run(const BoxTest *test, const Routine *routine, uint32_t cases);
