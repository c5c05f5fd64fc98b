/* size_classes.h: the right rows of a search with a Formula (plan/search/formula.h), in the order of their sizes.
 *
 * A row's place in that order is its position, and the rows of one size are a class. For a left row, each class has a
 * window: the measures with which one of its rows may pass. The indexes of strings and of sets both start from these.
 */
#pragma once

#include "exec/join/search/index.h"
#include "plan/search/formula.h"

/* The measures from `low` to `high`, of which there may be none. */
typedef struct Window {
    uint32_t low, high;
} Window;

static inline bool window_is_empty(Window window) { return window.low > window.high; }
static inline bool window_holds(Window window, uint32_t measure) {
    return (measure >= window.low) & (measure <= window.high);
}

/* The measures that subjects of these sizes can have. The highest does not fall as the right size grows. */
typedef Window MeasureLimits(uint32_t left_size, uint32_t right_size);

typedef struct SizeClasses {
    const Formula *formula;
    MeasureLimits *limits;
    uint32_t count, row_count;
    uint32_t *sizes;  /* of each class */
    uint32_t *starts; /* each class's first position, and then `row_count` */
    uint32_t *rows;   /* by position */
    Span *values;     /* for each class, the span of each right value */
} SizeClasses;

/* `sizes` has each row's. Rows that can have no candidates, and those that it marks unsure, get no position. */
MUST_USE bool size_classes_build(const IndexRequest *request, const uint32_t *sizes, MeasureLimits *limits,
                                 SizeClasses *classes, Error *err);

/* A guess, before any left row is seen, at a class's window for a left row of this size. */
Window size_classes_guess(const SizeClasses *classes, uint32_t size_class, uint32_t left_size);

/* Finds windows for one thread, and remembers them: most left rows are like an earlier one. */
typedef struct WindowFinder WindowFinder;

typedef struct Windows {
    uint32_t first, end; /* the other classes' are empty */
    const Window *of_class;
} Windows;

MUST_USE WindowFinder *window_finder_new(const SizeClasses *classes, Arena *arena, Error *err);
/* Marks the unsure rows of the probe. */
void window_finder_start(WindowFinder *finder, const IndexProbe *probe);
/* The result is valid until the next call. */
Windows window_finder_find(WindowFinder *finder, uint32_t row, uint32_t size);
