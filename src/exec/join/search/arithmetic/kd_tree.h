/* kd_tree.h: points in the order of a k-d tree, with a bounding box for each node.
 *
 * The points are halved again and again, by position, so duplicates cannot unbalance the tree. Only every fourth level
 * keeps its boxes, which makes a wide and shallow tree that needs no pointers:
 *
 *     level 2    box 0                                     the root
 *     level 1    box 0          box 1       ...            box i has the boxes from i * NODE_BOXES on as children
 *     level 0    0 1 ... 15     16 ... 31   ...            box i is the leaf of the points from i * LEAF_ROWS on
 *
 * Siblings are stored together: for each dimension NODE_BOXES least values, and then as many greatest. The last leaf
 * and the last siblings are filled up with repeats. */
#pragma once

#include "exec/join/search/arithmetic/lanes.h"
#include "exec/join/search/index.h"
#include "plan/search/arithmetic.h"

enum { KD_MAX_LEVELS = 8, KD_SIBLING_NUMBERS = 2 * NODE_BOXES };

typedef struct KdLevel {
    uint32_t count;
    double *boxes;
} KdLevel;

typedef struct KdTree {
    size_t dimensions;
    uint32_t count;
    uint32_t *rows;   /* that each point came from */
    double **columns; /* for each dimension */
    size_t height;    /* the root's level */
    KdLevel levels[KD_MAX_LEVELS];
} KdTree;

typedef struct KdPoints {
    ArithmeticOperandList dimensions;
    double *const *columns; /* by row */
    const uint32_t *rows;   /* those to take: at least one, and none with a NaN */
    uint32_t count;
} KdPoints;

/* The tree borrows nothing. It lives in the request's arena, and `scratch` may be freed afterwards. */
MUST_USE bool kd_tree_build(KdTree *tree, const KdPoints *points, const IndexRequest *request, Arena *scratch,
                            Error *err);

/* The boxes from `parent` * NODE_BOXES on. */
static inline double *kd_tree_siblings(const KdTree *tree, size_t level, size_t parent) {
    return tree->levels[level].boxes + parent * tree->dimensions * KD_SIBLING_NUMBERS;
}
