/* tile_program.h: arithmetic and comparisons on doubles, run for one left row against a batch of right rows.
 *
 * The right rows are taken in tiles that stay in the first-level cache. Stores are what such loops wait for, so common
 * pairs of steps are fused, and a test gives bits. A comparison with a NaN passes. */
#pragma once

#include "column/vector.h"

enum { MAX_STEPS = 64, NO_STEP = -1 };

typedef enum Operation {
    LOAD_LEFT,
    LOAD_RIGHT,
    LOAD_LITERAL,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    ABSOLUTE, /* these two have one operand, given twice */
    ROOT,
    SQUARED_DIFFERENCE, /* these two come from fusing */
    ABSOLUTE_DIFFERENCE,
    TEST_LESS,
    TEST_AT_MOST,
    TEST_BOTH,
    TEST_EITHER,
} Operation;

typedef struct Step {
    Operation operation;
    int operands[2]; /* earlier steps */
    bool varies;     /* with the right row */
} Step;

typedef struct TileProgram TileProgram;

/* The last step is a test. */
TileProgram *tile_program_new(Arena *arena, const Step *steps, int count);

/* Room for the BATCH_ROWS values of a load, which the caller fills. */
double *tile_program_column(TileProgram *program, int step);

/* Writes the right rows that pass, rising, and returns how many. */
uint32_t tile_program_run(TileProgram *program, uint32_t left_row, uint32_t right_rows, uint32_t *rows);
