/* arithmetic_index.c: searches a k-d tree of the right rows with an ArithmeticProgram.
 *
 * The program is run on intervals to rule out boxes, and then on the rows of each leaf that is left. A box's intervals
 * also show whether its pairs can overflow or lose digits. Most cannot, and are tested without guards. */
#include "exec/join/search/arithmetic/box_test.h"
#include "exec/join/search/arithmetic/kd_tree.h"
#include "exec/join/search/arithmetic/row_test.h"

#include <math.h>

enum { PREFETCHED_LEAVES = 4 };

typedef struct ArithmeticIndex {
    const ArithmeticProgram *program;
    double share;
    Routine plain, guarded;
    bool has_estimates;
    KdTree tree; /* it may have no points */
} ArithmeticIndex;

/* How the pairs of a left row and a box are tested. A box never needs more care than its parent. */
typedef enum PairCare {
    CARE_SKIPPED,   /* none is a candidate, or the row is unsure */
    CARE_NUMBERS,   /* the leaves on numbers */
    CARE_INTERVALS, /* the leaves on intervals, as boxes always are */
    CARE_GUARDS,    /* and both with the guarded routine */
} PairCare;

typedef struct ArithmeticCursor {
    const ArithmeticIndex *index;
    BoxTest boxes;
    RowTest rows;
    IndexProbe probe;
    double **columns; /* of the left operands */
    uint8_t *cares;   /* a PairCare for each left row and the root */
    /* The search in hand. */
    double *left_numbers; /* each left operand, LEAF_ROWS times */
    uint32_t *found;
    uint32_t found_count, tested_count;
} ArithmeticCursor;

/* ---- Reading operands ---- */

/* `numbers` may be the vector's own doubles. */
static void read_numbers(const Vector *vector, uint32_t count, double *numbers) {
    if (numbers == vector->values) {
        return;
    }
    if (vector->type->id == TYPE_DOUBLE) {
        memcpy(numbers, vector->values, count * sizeof(double));
    } else if (vector->type->id == TYPE_BIGINT) {
        for (size_t row = 0; row < count; row++) {
            numbers[row] = (double)((const int64_t *)vector->values)[row];
        }
    } else {
        for (size_t row = 0; row < count; row++) {
            numbers[row] = arithmetic_number_at(vector, row);
        }
    }
}

/* Fills `columns`, marks the rows that are unsure, and flags in `is_usable` those that can be searched. */
static void read_operands(ArithmeticOperandList operands, const Batch *batch, double *const *columns, uint8_t *unsure,
                          uint8_t *is_usable) {
    enum { ODD = 1, REJECTED = 2 };
    uint8_t *faults = is_usable;
    memset(faults, 0, batch->rows);
    for (size_t at = 0; at < operands.count; at++) {
        const Vector *vector = batch->columns[at];
        const double *numbers = columns[at];
        double largest = operands.items[at].largest;
        uint8_t null_fault = operands.items[at].rejects_null ? REJECTED : ODD;
        read_numbers(vector, batch->rows, columns[at]);
        for (size_t row = 0; row < batch->rows; row++) {
            uint8_t number_fault = fabs(numbers[row]) <= largest ? 0 : ODD;
            faults[row] |= !vector->validity || bitmap_get(vector->validity, row) ? number_fault : null_fault;
        }
    }
    for (size_t row = 0; row < batch->rows; row++) {
        unsure[row] |= faults[row] == ODD;
        is_usable[row] = !faults[row] && !unsure[row];
    }
}

/* ---- Building ---- */

static bool build_tree(ArithmeticIndex *index, const IndexRequest *request, Arena *scratch, Error *err) {
    ArithmeticOperandList operands = index->program->operands[1];
    uint32_t count = request->operands.rows;
    double **columns = ARENA_ARRAY(scratch, double *, operands.count);
    for (size_t at = 0; at < operands.count; at++) {
        const Vector *vector = request->operands.columns[at];
        columns[at] = vector->type->id == TYPE_DOUBLE ? vector->values : arena_try(scratch, count, sizeof(double), err);
        if (!columns[at]) {
            return false;
        }
    }
    uint8_t *is_usable = arena_try(scratch, count, 1, err);
    uint32_t *rows = is_usable ? arena_try(scratch, count, sizeof(uint32_t), err) : NULL;
    if (!rows) {
        return false;
    }
    read_operands(operands, &request->operands, columns, request->unsure, is_usable);
    KdPoints points = {.dimensions = operands, .columns = columns, .rows = rows};
    for (uint32_t row = 0; row < count; row++) {
        rows[points.count] = row;
        points.count += is_usable[row];
    }
    return !points.count || kd_tree_build(&index->tree, &points, request, scratch, err);
}

static const void *build(const IndexRequest *request, Error *err) {
    const ArithmeticProgram *program = request->search->details;
    ArithmeticIndex *index = ARENA_NEW(request->arena, ArithmeticIndex);
    *index = (ArithmeticIndex){.program = program,
                               .share = request->search->share,
                               .plain = routine_of(request->arena, program, false),
                               .guarded = routine_of(request->arena, program, true)};
    for (size_t at = 0; at < index->plain.count; at++) {
        index->has_estimates |= step_is_estimate(index->plain.items[at].kind);
    }
    Arena *scratch = arena_child(request->arena);
    bool is_built = build_tree(index, request, scratch, err);
    arena_free(scratch);
    return is_built ? index : NULL;
}

/* A narrow search meets a few leaves in each dimension, and a half-plane a share of them all. */
static double cost(const void *built) {
    const double node_nanos = 6, leaf_nanos = 4, estimate_factor = 3, weak_share = 0.1;
    const ArithmeticIndex *index = built;
    double leaves = index->tree.levels[0].count;
    leaves = index->share > weak_share ? leaves * index->share : fmin(leaves, pow(1.6, (double)index->tree.dimensions));
    double nanos = (double)index->plain.count * (node_nanos * (double)(index->tree.height + 1) + leaf_nanos * leaves);
    return index->has_estimates ? nanos * estimate_factor : nanos;
}

/* ---- Starting ---- */

static void *open_cursor(const void *built, Arena *arena, UNUSED Error *err) {
    const ArithmeticIndex *index = built;
    const ArithmeticProgram *program = index->program;
    size_t operand_count = program->operands[0].count;
    size_t leaves = index->has_estimates ? 0 : MIN(index->tree.levels[0].count, (uint32_t)NODE_BOXES);
    ArithmeticCursor *cursor = ARENA_NEW(arena, ArithmeticCursor);
    *cursor = (ArithmeticCursor){.index = index,
                                 .boxes = box_test_new(arena, program),
                                 .rows = row_test_new(arena, program, index->plain, leaves),
                                 .columns = ARENA_ARRAY(arena, double *, operand_count),
                                 .cares = arena_allocate(arena, BATCH_ROWS),
                                 .left_numbers = lanes_allocate(arena, operand_count * LEAF_ROWS)};
    for (size_t at = 0; at < operand_count; at++) {
        cursor->columns[at] = lanes_allocate(arena, BATCH_ROWS);
        cursor->rows.values[program->operands[0].items[at].step].numbers = cursor->left_numbers + at * LEAF_ROWS;
    }
    for (size_t at = 0; at < program->operands[1].count; at++) {
        cursor->rows.values[program->operands[1].items[at].step].stride = LEAF_ROWS;
    }
    return cursor;
}

/* Gives an operand of the box test one number in each case. */
static void set_points(const ArithmeticCursor *cursor, size_t side, size_t operand, const double *numbers) {
    BoxValue *value = &cursor->boxes.values[cursor->index->program->operands[side].items[operand].step];
    value->low = value->high = numbers;
}

/* Gives the right operands of the box test the bounds of some siblings. */
static void set_boxes(const ArithmeticCursor *cursor, const double *siblings) {
    ArithmeticOperandList operands = cursor->index->program->operands[1];
    for (size_t at = 0; at < operands.count; at++) {
        BoxValue *value = &cursor->boxes.values[operands.items[at].step];
        value->low = siblings + at * KD_SIBLING_NUMBERS;
        value->high = value->low + NODE_BOXES;
    }
}

/* The most that any of the cases needs. */
static PairCare care_for(const ArithmeticIndex *index, BoxVerdict verdict, uint32_t cases) {
    if (verdict.needs_guards & cases) {
        return CARE_GUARDS;
    }
    return index->has_estimates || verdict.has_hazard & cases ? CARE_INTERVALS : CARE_NUMBERS;
}

/* Tries some left rows, a row to a case, against the root, whose siblings are all repeats of it. */
static void choose_cares(ArithmeticCursor *cursor, size_t first, size_t count) {
    const ArithmeticIndex *index = cursor->index;
    uint32_t usable = 0;
    for (size_t lane = 0; lane < count; lane++) {
        usable |= (uint32_t)cursor->cares[first + lane] << lane;
    }
    for (size_t at = 0; at < index->program->operands[0].count; at++) {
        lanes_fill(cursor->columns[at] + first + count, NODE_BOXES - count, 0);
        set_points(cursor, 0, at, cursor->columns[at] + first);
    }
    BoxVerdict verdict = box_test_run(&cursor->boxes, &index->guarded, usable);
    for (size_t lane = 0; lane < count; lane++) {
        uint32_t bit = (uint32_t)1 << lane;
        bool is_searched = verdict.may_hold & ~verdict.is_undecided & bit;
        cursor->cares[first + lane] = (uint8_t)(is_searched ? care_for(index, verdict, bit) : CARE_SKIPPED);
        cursor->probe.unsure[first + lane] |= (verdict.may_hold & verdict.is_undecided & bit) != 0;
    }
}

static bool start(void *opened, const IndexProbe *probe, UNUSED Error *err) {
    ArithmeticCursor *cursor = opened;
    const KdTree *tree = &cursor->index->tree;
    ArithmeticOperandList operands = cursor->index->program->operands[0];
    size_t rows = probe->operands.rows;
    cursor->probe = *probe;
    read_operands(operands, &probe->operands, cursor->columns, probe->unsure, cursor->cares);
    if (!tree->count) {
        memset(cursor->cares, CARE_SKIPPED, rows);
        return true;
    }
    set_boxes(cursor, kd_tree_siblings(tree, tree->height, 0));
    for (size_t first = 0; first < rows; first += NODE_BOXES) {
        choose_cares(cursor, first, MIN(rows - first, (size_t)NODE_BOXES));
    }
    for (size_t at = 0; at < operands.count; at++) {
        set_points(cursor, 0, at, cursor->left_numbers + at * LEAF_ROWS);
    }
    return true;
}

/* ---- Searching ---- */

static const Routine *routine_for(const ArithmeticIndex *index, PairCare care) {
    return care == CARE_GUARDS ? &index->guarded : &index->plain;
}

static void test_on_numbers(const ArithmeticCursor *cursor, size_t first, size_t leaves, uint32_t *passed) {
    const ArithmeticIndex *index = cursor->index;
    for (size_t at = 0; at < index->tree.dimensions; at++) {
        cursor->rows.values[index->program->operands[1].items[at].step].numbers = index->tree.columns[at] + first;
    }
    row_test_run(&cursor->rows, leaves, passed);
}

static void test_on_intervals(const ArithmeticCursor *cursor, const Routine *routine, size_t first, size_t leaves, uint32_t *passed) {
    const KdTree *tree = &cursor->index->tree;
    memset(passed, 0, leaves * sizeof(*passed));
    for (size_t done = 0; done < leaves * LEAF_ROWS; done += NODE_BOXES) {
        for (size_t at = 0; at < tree->dimensions; at++) {
            set_points(cursor, 1, at, tree->columns[at] + first + done);
        }
        BoxVerdict verdict = box_test_run(&cursor->boxes, routine, lanes_first(NODE_BOXES));
        passed[done / LEAF_ROWS] |= verdict.may_hold << done % LEAF_ROWS;
    }
}

/* Tests the rows of neighbouring leaves, and adds those that pass to what is found. */
static void scan_leaves(ArithmeticCursor *cursor, size_t first_leaf, size_t leaves, PairCare care) {
    const KdTree *tree = &cursor->index->tree;
    size_t first = first_leaf * LEAF_ROWS, count = MIN(leaves * LEAF_ROWS, tree->count - first);
    const uint32_t *rows = tree->rows + first;
    uint32_t passed[NODE_BOXES];
    if (care == CARE_NUMBERS) {
        test_on_numbers(cursor, first, leaves, passed);
    } else {
        test_on_intervals(cursor, routine_for(cursor->index, care), first, leaves, passed);
    }
    passed[leaves - 1] &= lanes_first(count - (leaves - 1) * LEAF_ROWS);
    uint32_t *next = cursor->found + cursor->found_count;
    for (size_t leaf = 0; leaf < leaves; leaf++, rows += LEAF_ROWS) {
        if (passed[leaf] == UINT32_MAX) {
            memcpy(next, rows, LEAF_ROWS * sizeof(*rows));
            next += LEAF_ROWS;
            continue;
        }
        for (uint32_t bits = passed[leaf]; bits; bits &= bits - 1) {
            *next++ = rows[__builtin_ctz(bits)];
        }
    }
    cursor->found_count = (uint32_t)(next - cursor->found);
    cursor->tested_count += (uint32_t)count;
}

/* Asks for the numbers of a few leaves at once, so that their cache misses overlap. */
static void prefetch_leaves(const KdTree *tree, size_t first_leaf, uint32_t leaves) {
    for (size_t asked = 0; leaves && asked < PREFETCHED_LEAVES; asked++, leaves &= leaves - 1) {
        size_t first = (first_leaf + (size_t)__builtin_ctz(leaves)) * LEAF_ROWS;
        for (size_t dimension = 0; dimension < tree->dimensions; dimension++) {
            for (size_t at = 0; at < LEAF_ROWS; at += CACHE_LINE_BYTES / sizeof(double)) {
                __builtin_prefetch(tree->columns[dimension] + first + at);
            }
        }
        __builtin_prefetch(tree->rows + first);
        __builtin_prefetch(tree->rows + first + LEAF_ROWS - 1);
    }
}

/* Searches the children of a box, which are on `level`. */
static void search_children(ArithmeticCursor *cursor, size_t level, size_t parent, PairCare care) {
    const KdTree *tree = &cursor->index->tree;
    size_t first = parent * NODE_BOXES, count = MIN(tree->levels[level].count - first, (size_t)NODE_BOXES);
    set_boxes(cursor, kd_tree_siblings(tree, level, parent));
    BoxVerdict verdict = box_test_run(&cursor->boxes, routine_for(cursor->index, care), lanes_first(count));
    if (level == 0) {
        prefetch_leaves(tree, first, verdict.may_hold);
    }
    for (uint32_t open = verdict.may_hold; open && cursor->found_count < cursor->probe.limit;) {
        size_t child = (size_t)__builtin_ctz(open);
        size_t run = level ? 1 : (size_t)__builtin_ctz(~(open >> child));
        uint32_t taken = lanes_first(run) << child;
        if (level) {
            search_children(cursor, level - 1, first + child, care_for(cursor->index, verdict, taken));
        } else {
            scan_leaves(cursor, first + child, run, care_for(cursor->index, verdict, taken));
        }
        open &= ~taken;
    }
}

static uint32_t find(void *opened, uint32_t row, uint32_t *found) {
    ArithmeticCursor *cursor = opened;
    const ArithmeticIndex *index = cursor->index;
    PairCare care = (PairCare)cursor->cares[row];
    if (care == CARE_SKIPPED) {
        return 0;
    }
    cursor->found = found;
    cursor->found_count = cursor->tested_count = 0;
    for (size_t at = 0; at < index->program->operands[0].count; at++) {
        lanes_fill(cursor->left_numbers + at * LEAF_ROWS, LEAF_ROWS, cursor->columns[at][row]);
    }
    if (index->tree.height) {
        search_children(cursor, index->tree.height - 1, 0, care);
    } else {
        scan_leaves(cursor, 0, 1, care);
    }
    *cursor->probe.rejected += cursor->tested_count - cursor->found_count;
    return MIN(cursor->found_count, cursor->probe.limit);
}

const IndexKind arithmetic_index = {.build = build, .cost = cost, .open = open_cursor, .start = start, .find = find};
