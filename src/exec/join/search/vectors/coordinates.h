/* coordinates.h: the floats by which the screen (screen.h) stands in for a search's exact arithmetic.
 *
 * Arrays are moved to a center and scaled, both taken from a sample of the right rows, so that the floats' digits go to
 * what tells rows apart. Biases and cuts allow for the worst rounding of the screen and of the exact sum. So a pair
 * that fails the screen fails the condition, and its value is not NULL or NaN and raises no error. A row for which that
 * cannot be promised has no coordinates. */
#pragma once

#include "exec/join/search/vectors/screen.h"
#include "plan/search/vectors.h"

/* Up to this many coordinates, a small distance is scored by differences, as a tree of boxes needs. */
enum { COORDINATES_FEW = 10 };

typedef struct CoordinateSystem {
    const VectorSearch *search;
    ScreenTerm term;
    uint32_t size; /* of the arrays that have coordinates; 0 if none has */
    double *center;
    double center_norm;
    double scale;
    double largest_item;
    double least_divisor; /* of the right rows */
    double sum_error;     /* of the exact sum, as a share of its terms' sizes */
    double sum_underflow; /* what that sum may lose besides */
    double screen_error;  /* as sum_error */
} CoordinateSystem;

/* `rows` are the right rows with no NULL operand. */
MUST_USE bool coordinates_choose(Arena *arena, const VectorSearch *search, const Batch *operands, Selection rows,
                                 CoordinateSystem *system, Error *err);

/* Each writes the bias or cut and the coordinates of a row with no NULL operand to `place`, which is from screen_row.
 * False, with nothing written, if it has none. `work` has room for `size` doubles. */
bool coordinates_of_right(const CoordinateSystem *system, const Batch *operands, uint32_t row, double *work,
                          float *place);
bool coordinates_of_left(const CoordinateSystem *system, const Batch *operands, uint32_t row, double *work,
                         float *place);
