/* kd_tree.c: choosing the splits, ordering the points, and bounding the nodes. */
#include "exec/join/search/arithmetic/kd_tree.h"

#include <math.h>
#include <stdlib.h>

enum { WHOLE_SAMPLE = 64, NODE_SAMPLE = 12, PARALLEL_POINTS = 1 << 14 };

/* A minor dimension is split only where the others have all but run out. */
#define MINOR_WEIGHT 0x1p-40

/* Some of the points, in the order that they have so far. */
typedef struct KdSpan {
    uint32_t *rows;
    double *keys; /* their values in the dimension that is being split */
    size_t count;
} KdSpan;

typedef struct KdBuilder {
    KdTree *tree;
    const KdPoints *points;
    const IndexRequest *request;
    const double *weights; /* what a unit of spread counts for in each dimension */
    double *keys;          /* beside the tree's rows */
} KdBuilder;

/* A position below `count` that looks random, so that no order of the input is a bad one. */
static size_t scattered(uint64_t seed, size_t count) {
    uint64_t mixed = (seed + 1) * 0x9e3779b97f4a7c15;
    return (size_t)((((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32) * count) >> 32);
}

/* ---- Choosing a dimension ---- */

static int compare_numbers(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The spread of most of the values, which a few outliers do not change. */
static double usual_spread(const KdPoints *points, size_t dimension) {
    double sample[WHOLE_SAMPLE];
    size_t count = 0;
    for (size_t at = 0; at < WHOLE_SAMPLE; at++) {
        sample[count] = points->columns[dimension][points->rows[scattered(at, points->count)]];
        count += isfinite(sample[count]) != 0;
    }
    if (!count) {
        return 0;
    }
    qsort(sample, count, sizeof(double), compare_numbers);
    double spread = sample[count - 1 - count / 8] - sample[count / 8];
    return spread > 0 ? spread : sample[count - 1] - sample[0];
}

/* Each group of dimensions is as wide as any other, and within a group the tolerances set the scale. */
static double *weigh_dimensions(Arena *arena, const KdPoints *points) {
    const ArithmeticOperand *dimensions = points->dimensions.items;
    size_t count = points->dimensions.count;
    double *widths = ARENA_ARRAY(arena, double, count), *weights = ARENA_ARRAY(arena, double, count);
    for (size_t at = 0; at < count; at++) {
        widths[at] = usual_spread(points, at) / dimensions[at].tolerance;
    }
    for (size_t at = 0; at < count; at++) {
        double widest = 0;
        for (size_t other = 0; other < count; other++) {
            widest = dimensions[other].group == dimensions[at].group ? fmax(widest, widths[other]) : widest;
        }
        weights[at] = (dimensions[at].is_minor ? MINOR_WEIGHT : 1) / dimensions[at].tolerance;
        weights[at] /= isnormal(widest) ? widest : 1;
    }
    return weights;
}

static size_t widest_dimension(const KdBuilder *builder, KdSpan span) {
    uint32_t rows[NODE_SAMPLE];
    for (size_t at = 0; at < NODE_SAMPLE; at++) {
        rows[at] = span.rows[scattered(at, span.count)];
    }
    size_t widest = 0;
    double greatest_width = 0;
    for (size_t dimension = 0; dimension < builder->tree->dimensions; dimension++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t at = 0; at < NODE_SAMPLE; at++) {
            double value = builder->points->columns[dimension][rows[at]];
            low = MIN(low, value);
            high = MAX(high, value);
        }
        double width = (high - low) * builder->weights[dimension];
        if (width > greatest_width) {
            greatest_width = width;
            widest = dimension;
        }
    }
    return widest;
}

/* ---- Ordering ---- */

/* Moves the keys below the pivot, or up to it, to the front, and returns how many. It has no branch to mispredict. */
static ALWAYS_INLINE size_t partition(KdSpan span, double pivot, bool takes_equal) {
    size_t taken = 0;
    for (size_t at = 0; at < span.count; at++) {
        double key = span.keys[at];
        uint32_t row = span.rows[at];
        span.keys[at] = span.keys[taken];
        span.rows[at] = span.rows[taken];
        span.keys[taken] = key;
        span.rows[taken] = row;
        taken += takes_equal ? key <= pivot : key < pivot;
    }
    return taken;
}

/* The median of three keys. */
static double choose_pivot(KdSpan span) {
    double a = span.keys[scattered(span.count, span.count)];
    double b = span.keys[scattered(span.count + 1, span.count)];
    double c = span.keys[scattered(span.count + 2, span.count)];
    double low = MIN(a, b), high = MAX(a, b);
    high = MIN(high, c);
    return MAX(low, high);
}

/* Afterwards none of the first `wanted` keys is greater than any of the rest. */
static void select_least(KdSpan span, size_t wanted) {
    while (wanted > 0 && wanted < span.count) {
        double pivot = choose_pivot(span);
        size_t below = partition(span, pivot, false);
        if (below >= wanted) {
            span.count = below;
            continue;
        }
        size_t settled = below ? below : partition(span, pivot, true);
        span = (KdSpan){.rows = span.rows + settled, .keys = span.keys + settled, .count = span.count - settled};
        wanted -= MIN(wanted, settled);
    }
}

/* Copies the points of a leaf into the tree, and sets its box. */
static void store_leaf(const KdBuilder *builder, size_t first, size_t count) {
    const KdTree *tree = builder->tree;
    size_t leaf = first / LEAF_ROWS;
    uint32_t *rows = tree->rows + first;
    for (size_t at = count; at < LEAF_ROWS; at++) {
        rows[at] = rows[0];
    }
    for (size_t dimension = 0; dimension < tree->dimensions; dimension++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t at = 0; at < LEAF_ROWS; at++) {
            double value = builder->points->columns[dimension][rows[at]];
            tree->columns[dimension][first + at] = value;
            low = MIN(low, value);
            high = MAX(high, value);
        }
        double *box = kd_tree_siblings(tree, 0, leaf / NODE_BOXES) + dimension * KD_SIBLING_NUMBERS + leaf % NODE_BOXES;
        box[0] = low;
        box[NODE_BOXES] = high;
    }
}

typedef struct KdHalves {
    const KdBuilder *builder;
    size_t edges[3];
} KdHalves;

static void arrange(const KdBuilder *builder, size_t first, size_t count);

static void arrange_half(void *context, size_t half) {
    const KdHalves *halves = context;
    arrange(halves->builder, halves->edges[half], halves->edges[half + 1] - halves->edges[half]);
}

/* The first part is a power of two of full leaves, so that no node of any level lies across a split. */
static void arrange(const KdBuilder *builder, size_t first, size_t count) {
    if (count <= LEAF_ROWS) {
        store_leaf(builder, first, count);
        return;
    }
    bool is_large = count >= PARALLEL_POINTS;
    if (is_large && cancel_is_requested(builder->request->cancel)) {
        return;
    }
    KdSpan span = {.rows = builder->tree->rows + first, .keys = builder->keys + first, .count = count};
    const double *column = builder->points->columns[widest_dimension(builder, span)];
    for (size_t at = 0; at < count; at++) {
        span.keys[at] = column[span.rows[at]];
    }
    size_t lower_count = next_power_of_two(count) / 2;
    select_least(span, lower_count);
    KdHalves halves = {.builder = builder, .edges = {first, first + lower_count, first + count}};
    if (is_large) {
        thread_pool_run(builder->request->pool, 2, arrange_half, &halves);
    } else {
        arrange_half(&halves, 0);
        arrange_half(&halves, 1);
    }
}

/* ---- Boxes ---- */

/* Fills up the last siblings of a level, and sets the boxes of the level above, if there is one. */
static void finish_level(const KdTree *tree, size_t level) {
    size_t count = tree->levels[level].count;
    for (size_t parent = 0; parent * NODE_BOXES < count; parent++) {
        size_t children = MIN(count - parent * NODE_BOXES, (size_t)NODE_BOXES);
        for (size_t dimension = 0; dimension < tree->dimensions; dimension++) {
            double *lows = kd_tree_siblings(tree, level, parent) + dimension * KD_SIBLING_NUMBERS;
            double *highs = lows + NODE_BOXES;
            lanes_fill(lows + children, NODE_BOXES - children, lows[0]);
            lanes_fill(highs + children, NODE_BOXES - children, highs[0]);
            if (level == tree->height) {
                continue;
            }
            double *box = kd_tree_siblings(tree, level + 1, parent / NODE_BOXES) + dimension * KD_SIBLING_NUMBERS +
                          parent % NODE_BOXES;
            box[0] = lows[0];
            box[NODE_BOXES] = highs[0];
            for (size_t child = 1; child < children; child++) {
                box[0] = MIN(box[0], lows[child]);
                box[NODE_BOXES] = MAX(box[NODE_BOXES], highs[child]);
            }
        }
    }
}

static double *try_numbers(Arena *arena, size_t count, Error *err) {
    void *room = arena_try(arena, count + CACHE_LINE_BYTES / sizeof(double), sizeof(double), err);
    return room ? lanes_align(room) : NULL;
}

static bool allocate_tree(KdTree *tree, Arena *arena, Error *err) {
    size_t padded = round_up(tree->count, LEAF_ROWS);
    tree->columns = ARENA_ARRAY(arena, double *, tree->dimensions);
    for (size_t dimension = 0; dimension < tree->dimensions; dimension++) {
        tree->columns[dimension] = try_numbers(arena, padded, err);
        if (!tree->columns[dimension]) {
            return false;
        }
    }
    for (size_t count = padded / LEAF_ROWS;; tree->height++) {
        size_t parents = round_up(count, NODE_BOXES) / NODE_BOXES;
        double *boxes = try_numbers(arena, parents * tree->dimensions * KD_SIBLING_NUMBERS, err);
        if (!boxes) {
            return false;
        }
        tree->levels[tree->height] = (KdLevel){.count = (uint32_t)count, .boxes = boxes};
        if (count == 1) {
            break;
        }
        count = parents;
    }
    tree->rows = arena_try(arena, padded, sizeof(uint32_t), err);
    return tree->rows;
}

bool kd_tree_build(KdTree *tree, const KdPoints *points, const IndexRequest *request, Arena *scratch, Error *err) {
    *tree = (KdTree){.dimensions = points->dimensions.count, .count = points->count};
    KdBuilder builder = {.tree = tree,
                         .points = points,
                         .request = request,
                         .weights = points->count > LEAF_ROWS ? weigh_dimensions(scratch, points) : NULL,
                         .keys = arena_try(scratch, points->count, sizeof(double), err)};
    if (!builder.keys || !allocate_tree(tree, request->arena, err)) {
        return false;
    }
    memcpy(tree->rows, points->rows, points->count * sizeof(uint32_t));
    arrange(&builder, 0, points->count);
    if (!cancel_check(request->cancel, err)) {
        return false;
    }
    for (size_t level = 0; level <= tree->height; level++) {
        finish_level(tree, level);
    }
    return true;
}
