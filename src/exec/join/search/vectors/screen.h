/* screen.h: scoring every pair of some left and right rows in floats, as a matrix product does.
 *
 * A row is `size` coordinates. A right row also has a bias, and a left row a cut. A pair passes if
 *
 *     bias + the sum over the coordinates of term(left, right) <= cut
 *
 * Rows are stored coordinate by coordinate, so that a SIMD lane is a right row:
 *
 *     panel    32 biases, 32 first coordinates, 32 second coordinates, ...
 *     group    12 cuts,   12 first coordinates, 12 second coordinates, ...
 *
 * A place that holds no row has NaN for its bias or cut, and passes nothing. */
#pragma once

#include "base/memory/arena.h"

enum { PANEL_ROWS = 32, GROUP_ROWS = 12 };

typedef enum ScreenTerm {
    SCREEN_PRODUCT,      /* l * r */
    SCREEN_SQUARE,       /* (l - r) * (l - r) */
    SCREEN_GAP,          /* |l - r| */
    SCREEN_NEGATIVE_GAP, /* -|l - r| */
} ScreenTerm;

/* Panels or groups, one after another. */
typedef struct PackedRows {
    float *values;
    uint32_t width; /* PANEL_ROWS or GROUP_ROWS */
    uint32_t size;
    uint32_t count; /* of panels or groups */
} PackedRows;

/* Room for `rows` rows. The places past them are empty, and the caller fills or empties each of the others. */
MUST_USE bool screen_allocate(Arena *arena, uint32_t width, uint32_t size, uint32_t rows, PackedRows *packed,
                              Error *err);

static inline float *screen_block(const PackedRows *packed, size_t block) {
    return packed->values + block * (packed->size + 1) * packed->width;
}

/* The row's bias or cut. Its coordinates follow, each `width` floats on. */
static inline float *screen_row(const PackedRows *packed, size_t row) {
    return screen_block(packed, row / packed->width) + row % packed->width;
}

void screen_empty_row(const PackedRows *packed, size_t row);

/* At most `count` panels or groups from `first`. */
static inline PackedRows screen_slice(const PackedRows *packed, uint32_t first, uint32_t count) {
    PackedRows slice = *packed;
    slice.values = screen_block(packed, first);
    slice.count = MIN(count, packed->count - first);
    return slice;
}

typedef struct ScreenJob {
    ScreenTerm term;
    PackedRows groups, panels;
    uint32_t *masks; /* masks[row * stride + panel] gets a bit for each row of the panel that passes */
    size_t stride;
} ScreenJob;

void screen_pairs(const ScreenJob *job);

/* About how many terms screen_pairs adds in a nanosecond. */
double screen_speed(void);
