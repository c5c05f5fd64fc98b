/* box_tree.c: ordering rows by median splits, boxing them level by level, and searching the boxes. */
#include "exec/join/search/vectors/box_tree.h"

#include "base/hash.h"
#include "base/os/simd.h"
#include "exec/join/search/vectors/coordinates.h"

#include <math.h>

enum { MAX_LEVELS = 7, SPREAD_SAMPLE = 16, CANCEL_ROWS = 1 << 16 };

struct BoxTree {
    ScreenTerm term;
    uint32_t *rows;
    /* Level 0 is the rows themselves, as boxes of no extent. The last level has one node. */
    PackedRows lows[MAX_LEVELS], highs[MAX_LEVELS];
    size_t level_count;
};

/* A search reads a number of panels that doubles with each coordinate, each at several times the screen's cost. */
bool box_tree_pays(ScreenTerm term, uint32_t size, uint32_t row_count) {
    return term != SCREEN_NEGATIVE_GAP && size <= COORDINATES_FEW && row_count / PANEL_ROWS >= 4U << size;
}

/* ---- Order ---- */

typedef struct KeyedRow {
    float key;
    uint32_t place; /* in the panels that were given */
} KeyedRow;

static float value_at(const PackedRows *panels, uint32_t place, size_t at) {
    return panels->values[((size_t)(place / PANEL_ROWS) * (panels->size + 1) + at) * PANEL_ROWS + place % PANEL_ROWS];
}

/* From 1, as in a panel. */
static size_t widest_coordinate(const PackedRows *panels, const KeyedRow *rows, size_t count) {
    size_t widest = 1;
    float widest_spread = 0;
    for (size_t at = 1; at <= panels->size; at++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t sample = 0; sample < SPREAD_SAMPLE; sample++) {
            float value = value_at(panels, rows[sample * count / SPREAD_SAMPLE].place, at);
            low = MIN(low, value);
            high = MAX(high, value);
        }
        widest = high - low > widest_spread ? at : widest;
        widest_spread = MAX(widest_spread, high - low);
    }
    return widest;
}

/* Moves the rows whose keys are below `pivot` to the front, with no branch to mispredict. Returns how many. */
static size_t partition(KeyedRow *rows, size_t count, float pivot) {
    size_t below = 0;
    for (size_t at = 0; at < count; at++) {
        KeyedRow row = rows[at];
        rows[at] = rows[below];
        rows[below] = row;
        below += row.key < pivot;
    }
    return below;
}

/* Puts the `wanted` lowest keys first. */
static void select_lowest(KeyedRow *rows, size_t count, size_t wanted) {
    while (wanted > 0 && wanted < count) {
        float pivot = rows[hash_combine(count, wanted) % count].key;
        size_t below = partition(rows, count, pivot);
        if (below > wanted) {
            count = below;
            continue;
        }
        /* The least key was drawn, and those that equal it are in order already. */
        below = below > 0 ? below : partition(rows, count, nextafterf(pivot, INFINITY));
        rows += below;
        count -= below;
        wanted -= MIN(wanted, below);
    }
}

/* Splits fall at powers of two, so that the rows under each node are those of one split. */
static void order_rows(const PackedRows *panels, KeyedRow *rows, size_t count, const Cancel *cancel) {
    if (count <= PANEL_ROWS || (count >= CANCEL_ROWS && cancel_is_requested(cancel))) {
        return;
    }
    size_t coordinate = widest_coordinate(panels, rows, count), half = next_power_of_two(count) / 2;
    for (size_t at = 0; at < count; at++) {
        rows[at].key = value_at(panels, rows[at].place, coordinate);
    }
    select_lowest(rows, count, half);
    order_rows(panels, rows, half, cancel);
    order_rows(panels, rows + half, count - half, cancel);
}

/* ---- Boxes ---- */

/* The bias is bounded as one more coordinate. It stays NaN if the child has no row. */
static void box_child(const BoxTree *tree, size_t level, size_t child) {
    const float *lows = screen_block(&tree->lows[level - 1], child);
    const float *highs = screen_block(&tree->highs[level - 1], child);
    float *box_low = screen_row(&tree->lows[level], child), *box_high = screen_row(&tree->highs[level], child);
    for (size_t first = 0; first <= (size_t)tree->lows[0].size * PANEL_ROWS; first += PANEL_ROWS) {
        float low = INFINITY, high = -INFINITY;
        for (size_t lane = 0; lane < PANEL_ROWS; lane++) {
            low = isnan(lows[lane]) ? low : MIN(low, lows[first + lane]);
            high = isnan(lows[lane]) ? high : MAX(high, highs[first + lane]);
        }
        box_low[first] = low <= high ? low : NAN;
        box_high[first] = high;
    }
}

static bool add_levels(Arena *arena, BoxTree *tree, Error *err) {
    uint32_t size = tree->lows[0].size;
    for (tree->level_count = 1; tree->lows[tree->level_count - 1].count > 1; tree->level_count++) {
        size_t level = tree->level_count;
        uint32_t children = tree->lows[level - 1].count;
        if (!screen_allocate(arena, PANEL_ROWS, size, children, &tree->lows[level], err) ||
            !screen_allocate(arena, PANEL_ROWS, size, children, &tree->highs[level], err)) {
            return false;
        }
        for (size_t child = 0; child < children; child++) {
            box_child(tree, level, child);
        }
    }
    return true;
}

const BoxTree *box_tree_build(Arena *arena, ScreenTerm term, const PackedRows *panels, const uint32_t *rows,
                              uint32_t row_count, const Cancel *cancel, Error *err) {
    BoxTree *tree = ARENA_NEW(arena, BoxTree);
    *tree = (BoxTree){.term = term, .rows = arena_try(arena, row_count, sizeof(uint32_t), err)};
    if (!tree->rows || !screen_allocate(arena, PANEL_ROWS, panels->size, row_count, &tree->lows[0], err)) {
        return NULL;
    }
    tree->highs[0] = tree->lows[0];
    Arena *scratch = arena_child(arena);
    KeyedRow *order = arena_try(scratch, row_count, sizeof(KeyedRow), err);
    if (!order) {
        return NULL;
    }
    for (uint32_t place = 0; place < row_count; place++) {
        order[place].place = place;
    }
    order_rows(panels, order, row_count, cancel);
    for (uint32_t place = 0; place < row_count; place++) {
        tree->rows[place] = rows[order[place].place];
        float *values = screen_row(&tree->lows[0], place);
        for (size_t at = 0; at <= panels->size; at++) {
            values[at * PANEL_ROWS] = value_at(panels, order[place].place, at);
        }
    }
    arena_free(scratch);
    return cancel_check(cancel, err) && add_levels(arena, tree, err) ? tree : NULL;
}

/* ---- Search ---- */

/* The least term of any point from `low` to `high`. Rounding keeps order, so that holds of the rounded terms too. */
static ALWAYS_INLINE float least_term(float left, float low, float high, ScreenTerm term) {
    if (term == SCREEN_PRODUCT) {
        return MIN(left * low, left * high);
    }
    float below = low - left, above = left - high;
    float outside = MAX(below, above);
    float gap = 0.5F * (outside + fabsf(outside)); /* or 0 inside the box */
    return term == SCREEN_SQUARE ? gap * gap : gap;
}

static ALWAYS_INLINE uint32_t passing_boxes_by(const float *left, const float *lows, const float *highs, size_t size,
                                               ScreenTerm term) {
    float scores[PANEL_ROWS];
    memcpy(scores, lows, sizeof(scores));
    for (size_t at = 1; at <= size; at++) {
        for (size_t lane = 0; lane < PANEL_ROWS; lane++) {
            size_t place = at * PANEL_ROWS + lane;
            scores[lane] += least_term(left[at * GROUP_ROWS], lows[place], highs[place], term);
        }
    }
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < PANEL_ROWS; lane++) {
        mask |= (uint32_t)(scores[lane] <= left[0]) << lane;
    }
    return mask;
}

static ALWAYS_INLINE uint32_t passing_boxes_body(const BoxTree *tree, size_t level, size_t node, const float *left) {
    const float *lows = screen_block(&tree->lows[level], node), *highs = screen_block(&tree->highs[level], node);
    size_t size = tree->lows[0].size;
    switch (tree->term) {
    case SCREEN_PRODUCT: return passing_boxes_by(left, lows, highs, size, SCREEN_PRODUCT);
    case SCREEN_SQUARE: return passing_boxes_by(left, lows, highs, size, SCREEN_SQUARE);
    default: return passing_boxes_by(left, lows, highs, size, SCREEN_GAP);
    }
}
SIMD_FUNCTION(uint32_t, passing_boxes, (const BoxTree *tree, size_t level, size_t node, const float *left),
              (tree, level, node, left))

static void search_node(const BoxTree *tree, size_t level, size_t node, BoxSearch *search) {
    uint32_t mask = passing_boxes(tree, level, node, search->left);
    search->rejected += level == 0 ? PANEL_ROWS - __builtin_popcount(mask) : 0;
    for (; mask && search->found_count < search->limit; mask &= mask - 1) {
        size_t child = node * PANEL_ROWS + (size_t)__builtin_ctz(mask);
        if (level == 0) {
            search->found[search->found_count++] = tree->rows[child];
        } else {
            search_node(tree, level - 1, child, search);
        }
    }
}

void box_tree_search(const BoxTree *tree, BoxSearch *search) { search_node(tree, tree->level_count - 1, 0, search); }
