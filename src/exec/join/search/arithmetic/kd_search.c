/* kd_search.c: searching the tree for a batch of left rows.
 *
 * The program is run on intervals to rule out boxes, and then on the rows of each leaf that is left. A box's intervals
 * also show whether its pairs can overflow or lose digits. Most cannot, and are tested without guards.
 *
 * In a large tree one search would wait for memory at every level. So the whole batch goes down a level at a time,
 * which lets it fetch ahead, for as long as its rows have few boxes each. From there each row goes on alone, depth
 * first. */
#include "exec/join/search/arithmetic/arithmetic_index.h"
#include "exec/join/search/arithmetic/box_test.h"
#include "exec/join/search/arithmetic/row_test.h"

enum {
    LARGE_TREE_POINTS = 1 << 14,
    MOST_VISITS_PER_ROW = 8,
    FETCH_AHEAD = 4, /* visits */
    LINE_NUMBERS = CACHE_LINE_BYTES / sizeof(double),
};

/* How the pairs of a left row and a box are tested. A box never needs more care than its parent. */
typedef enum PairCare {
    CARE_NUMBERS,   /* the leaves on numbers */
    CARE_INTERVALS, /* the leaves on intervals, as boxes always are */
    CARE_GUARDS,    /* and both with the guarded routine */
} PairCare;

/* A box that may hold candidates for a left row, or a run of such leaves. */
typedef struct KdVisit {
    uint32_t box;
    uint16_t row;
    uint8_t count;
    uint8_t care; /* a PairCare */
} KdVisit;

/* Visits to one level, in the order of their rows. */
typedef struct KdFrontier {
    KdVisit *visits;
    size_t count;
    size_t level;
} KdFrontier;

typedef struct ArithmeticCursor {
    const ArithmeticIndex *index;
    BoxTest boxes;
    RowTest rows;
    IndexProbe probe;
    double **columns; /* of the left operands */
    KdFrontier frontier;
    size_t next_visit;
    /* The search in hand. */
    double *left_numbers; /* each left operand, LEAF_ROWS times */
    uint32_t *found;
    uint32_t found_count, tested_count;
} ArithmeticCursor;

void *kd_search_open(const void *built, Arena *arena, UNUSED Error *err) {
    const ArithmeticIndex *index = built;
    const ArithmeticProgram *program = index->program;
    size_t operand_count = program->operands[0].count;
    size_t leaves = index->has_estimates ? 0 : MIN(index->tree.levels[0].count, (uint32_t)NODE_BOXES);
    ArithmeticCursor *cursor = ARENA_NEW(arena, ArithmeticCursor);
    *cursor = (ArithmeticCursor){.index = index,
                                 .boxes = box_test_new(arena, program),
                                 .rows = row_test_new(arena, program, index->plain, leaves),
                                 .columns = ARENA_ARRAY(arena, double *, operand_count),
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

/* ---- Boxes ---- */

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

static void set_left_row(const ArithmeticCursor *cursor, size_t row) {
    for (size_t at = 0; at < cursor->index->program->operands[0].count; at++) {
        lanes_fill(cursor->left_numbers + at * LEAF_ROWS, LEAF_ROWS, cursor->columns[at][row]);
    }
}

static const Routine *routine_for(const ArithmeticIndex *index, PairCare care) {
    return care == CARE_GUARDS ? &index->guarded : &index->plain;
}

/* Writes the visits to those children of a box that may hold candidates, and returns how many. They are on `level`. */
static size_t visit_children(const ArithmeticCursor *cursor, size_t level, KdVisit parent, KdVisit *children) {
    const ArithmeticIndex *index = cursor->index;
    uint32_t first = parent.box * NODE_BOXES;
    uint32_t cases = lanes_first(MIN(index->tree.levels[level].count - first, (uint32_t)NODE_BOXES));
    set_boxes(cursor, kd_tree_siblings(&index->tree, level, parent.box));
    BoxVerdict verdict = box_test_run(&cursor->boxes, routine_for(index, parent.care), cases);
    size_t count = 0;
    for (uint32_t open = verdict.may_hold; open;) {
        uint32_t child = (uint32_t)__builtin_ctz(open);
        uint32_t run = level ? 1 : (uint32_t)__builtin_ctz(~(open >> child));
        uint32_t taken = lanes_first(run) << child;
        children[count++] = (KdVisit){
            .box = first + child, .row = parent.row, .count = (uint8_t)run, .care = care_for(index, verdict, taken)};
        open &= ~taken;
    }
    return count;
}

/* Asks the memory for what a later visit of the frontier will read first. A compiler may drop a call of a function
 * that does only this. */
static ALWAYS_INLINE void fetch_ahead(const KdTree *tree, const KdFrontier *frontier, size_t position) {
    if (position + FETCH_AHEAD >= frontier->count || tree->count < LARGE_TREE_POINTS) {
        return;
    }
    KdVisit visit = frontier->visits[position + FETCH_AHEAD];
    if (frontier->level) {
        const double *siblings = kd_tree_siblings(tree, frontier->level - 1, visit.box);
        for (size_t at = 0; at < tree->dimensions * KD_SIBLING_NUMBERS; at += LINE_NUMBERS) {
            __builtin_prefetch(siblings + at);
        }
        return;
    }
    size_t first = (size_t)visit.box * LEAF_ROWS, end = first + MIN(visit.count, 2) * LEAF_ROWS;
    for (size_t at = first; at < end; at += LINE_NUMBERS) {
        for (size_t dimension = 0; dimension < tree->dimensions; dimension++) {
            __builtin_prefetch(tree->columns[dimension] + at);
        }
        __builtin_prefetch(tree->rows + at);
    }
}

/* ---- Starting ---- */

/* Tries some left rows, a row to a case, against the root, whose siblings are all repeats of it. */
static void visit_root(ArithmeticCursor *cursor, const uint8_t *is_usable, size_t first, size_t count) {
    const ArithmeticIndex *index = cursor->index;
    uint32_t cases = 0;
    for (size_t lane = 0; lane < count; lane++) {
        cases |= (uint32_t)is_usable[first + lane] << lane;
    }
    for (size_t at = 0; at < index->program->operands[0].count; at++) {
        lanes_fill(cursor->columns[at] + first + count, NODE_BOXES - count, 0);
        set_points(cursor, 0, at, cursor->columns[at] + first);
    }
    BoxVerdict verdict = box_test_run(&cursor->boxes, &index->guarded, cases);
    for (uint32_t open = verdict.may_hold; open; open &= open - 1) {
        size_t row = first + (size_t)__builtin_ctz(open);
        uint32_t bit = open & -open;
        if (verdict.is_undecided & bit) {
            cursor->probe.unsure[row] = true;
        } else {
            cursor->frontier.visits[cursor->frontier.count++] =
                (KdVisit){.row = (uint16_t)row, .count = 1, .care = care_for(index, verdict, bit)};
        }
    }
}

/* Moves the frontier a level down, unless its rows turn out to have too many boxes there. */
static bool descend(ArithmeticCursor *cursor) {
    const KdFrontier *above = &cursor->frontier;
    size_t room = (above->count + NODE_BOXES) * MOST_VISITS_PER_ROW;
    KdFrontier below = {.visits = arena_allocate(cursor->probe.scratch, (room + NODE_BOXES) * sizeof(KdVisit)),
                        .level = above->level - 1};
    size_t rows = 0;
    for (size_t at = 0; at < above->count; at++) {
        KdVisit visit = above->visits[at];
        fetch_ahead(&cursor->index->tree, above, at);
        if (at == 0 || visit.row != above->visits[at - 1].row) {
            set_left_row(cursor, visit.row);
            rows++;
        }
        below.count += visit_children(cursor, below.level, visit, below.visits + below.count);
        /* The first few rows may have more than their share. */
        if (below.count > (rows + NODE_BOXES) * MOST_VISITS_PER_ROW) {
            return false;
        }
    }
    cursor->frontier = below;
    return true;
}

bool kd_search_start(void *opened, const IndexProbe *probe, UNUSED Error *err) {
    ArithmeticCursor *cursor = opened;
    const KdTree *tree = &cursor->index->tree;
    ArithmeticOperandList operands = cursor->index->program->operands[0];
    size_t rows = probe->operands.rows;
    uint8_t is_usable[BATCH_ROWS];
    cursor->probe = *probe;
    cursor->frontier =
        (KdFrontier){.visits = arena_allocate(probe->scratch, rows * sizeof(KdVisit)), .level = tree->height};
    cursor->next_visit = 0;
    arithmetic_read_operands(operands, &probe->operands, cursor->columns, probe->unsure, is_usable);
    if (!tree->count) {
        return true;
    }
    set_boxes(cursor, kd_tree_siblings(tree, tree->height, 0));
    for (size_t first = 0; first < rows; first += NODE_BOXES) {
        visit_root(cursor, is_usable, first, MIN(rows - first, (size_t)NODE_BOXES));
    }
    for (size_t at = 0; at < operands.count; at++) {
        set_points(cursor, 0, at, cursor->left_numbers + at * LEAF_ROWS);
    }
    for (bool goes_on = tree->count >= LARGE_TREE_POINTS; goes_on && cursor->frontier.level;) {
        goes_on = descend(cursor);
    }
    return true;
}

/* ---- Finding ---- */

static void test_on_numbers(const ArithmeticCursor *cursor, size_t first, size_t leaves, uint32_t *passed) {
    const ArithmeticIndex *index = cursor->index;
    for (size_t at = 0; at < index->tree.dimensions; at++) {
        cursor->rows.values[index->program->operands[1].items[at].step].numbers = index->tree.columns[at] + first;
    }
    row_test_run(&cursor->rows, leaves, passed);
}

static void test_on_intervals(const ArithmeticCursor *cursor, const Routine *routine, size_t first, size_t leaves,
                              uint32_t *passed) {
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

static void search_box(ArithmeticCursor *cursor, size_t level, KdVisit visit) {
    if (cursor->found_count >= cursor->probe.limit) {
        return;
    }
    if (level == 0) {
        scan_leaves(cursor, visit.box, visit.count, visit.care);
        return;
    }
    KdVisit children[NODE_BOXES];
    size_t count = visit_children(cursor, level - 1, visit, children);
    for (size_t at = 0; at < count; at++) {
        search_box(cursor, level - 1, children[at]);
    }
}

uint32_t kd_search_find(void *opened, uint32_t row, uint32_t *found) {
    ArithmeticCursor *cursor = opened;
    const KdFrontier *frontier = &cursor->frontier;
    cursor->found = found;
    cursor->found_count = cursor->tested_count = 0;
    set_left_row(cursor, row);
    for (; cursor->next_visit < frontier->count; cursor->next_visit++) {
        KdVisit visit = frontier->visits[cursor->next_visit];
        if (visit.row > row) {
            break;
        }
        fetch_ahead(&cursor->index->tree, frontier, cursor->next_visit);
        if (visit.row == row) {
            search_box(cursor, frontier->level, visit);
        }
    }
    *cursor->probe.rejected += cursor->tested_count - cursor->found_count;
    return MIN(cursor->found_count, cursor->probe.limit);
}
