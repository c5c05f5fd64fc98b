/* vector_index.c: the candidates of a vector search (plan/search/vectors.h) are the pairs that pass a screen in floats.
 *
 * The index is the right rows' coordinates, in panels. A cursor screens a block of left rows at a time, which shares
 * each panel among them, and keeps a bit for each pair. Rows of few coordinates go in a tree instead. */
#include "exec/join/search/index.h"
#include "exec/join/search/vectors/box_tree.h"
#include "exec/join/search/vectors/coordinates.h"

#include <math.h>

enum {
    BUILD_ROWS = 64 * PANEL_ROWS, /* one thread's piece of the build */
    RUN_PANELS = 64,              /* screened at a time, so that a semi join can stop early */
    MAX_BLOCK_GROUPS = 16,
    MAX_BLOCK_BYTES = 512 << 10, /* of coordinates, which should stay in the second cache */
    MAX_MASK_BYTES = 4 << 20,
    MASKS_IN_LINE = 16,
    WORK_GAP = 16, /* doubles between two threads' arrays, so that they share no cache line */
};

/* The terms of one block, which is screened between two checks for cancellation. */
#define MAX_BLOCK_TERMS 2e10

typedef struct VectorIndex {
    CoordinateSystem system;
    uint32_t *rows; /* the right row in each place of the panels */
    uint32_t row_count;
    PackedRows panels;
    const BoxTree *tree; /* if it is set, there are no panels */
} VectorIndex;

typedef struct VectorCursor {
    const VectorIndex *index;
    IndexProbe probe;
    double *work;
    PackedRows groups;
    uint32_t *places; /* of each left row in the groups, or NO_PLACE */
    uint32_t block_groups;
    uint32_t first_group, end_group; /* of the block that the masks are for */
    uint32_t screened_panels;
    uint32_t *masks;
    size_t stride;
} VectorCursor;

#define NO_PLACE UINT32_MAX

/* Whether no operand is NULL. Marks a row with a NULL whose pairs might still give a value, or an error. */
static bool has_operands(const VectorSearch *search, const Batch *operands, uint32_t row, uint8_t *unsure) {
    for (size_t at = 0; at < operands->column_count; at++) {
        if (!vector_is_valid(operands->columns[at], row)) {
            unsure[row] |= at == VECTOR_ARRAY_OPERAND ? search->null_array_counts : search->other_null_counts;
            return false;
        }
    }
    return true;
}

/* ---- Building ---- */

typedef struct PanelBuild {
    const IndexRequest *request;
    const VectorIndex *index;
    double *work; /* an array for each piece */
} PanelBuild;

static void build_piece(void *context, size_t piece) {
    const PanelBuild *build = context;
    const VectorIndex *index = build->index;
    if (cancel_is_requested(build->request->cancel)) {
        return;
    }
    double *work = build->work + piece * (index->system.size + WORK_GAP);
    for (size_t place = piece * BUILD_ROWS; place < MIN((piece + 1) * BUILD_ROWS, index->row_count); place++) {
        uint32_t row = index->rows[place];
        if (!coordinates_of_right(&index->system, &build->request->operands, row, work,
                                  screen_row(&index->panels, place))) {
            screen_empty_row(&index->panels, place);
            build->request->unsure[row] = true;
        }
    }
}

static bool build_panels(const IndexRequest *request, Arena *arena, VectorIndex *index, Error *err) {
    size_t pieces = round_up(index->row_count, BUILD_ROWS) / BUILD_ROWS;
    PanelBuild build = {.request = request,
                        .index = index,
                        .work = arena_try(arena, pieces * (index->system.size + WORK_GAP), sizeof(double), err)};
    if (!build.work || !screen_allocate(arena, PANEL_ROWS, index->system.size, index->row_count, &index->panels, err)) {
        return false;
    }
    thread_pool_run(pieces > 1 ? request->pool : NULL, pieces, build_piece, &build);
    return cancel_check(request->cancel, err);
}

/* An array of another size takes no place, so the panels are no larger than the arrays. */
static void drop_other_sizes(const IndexRequest *request, VectorIndex *index) {
    uint32_t kept = 0;
    for (uint32_t at = 0; at < index->row_count; at++) {
        uint32_t row = index->rows[at];
        uint32_t size = VECTOR_AT(ListEntry, request->operands.columns[VECTOR_ARRAY_OPERAND], row).size;
        bool fits = size > 0 && size == index->system.size;
        request->unsure[row] |= !fits;
        index->rows[kept] = row;
        kept += fits;
    }
    index->row_count = kept;
}

static const void *build(const IndexRequest *request, Error *err) {
    const VectorSearch *search = request->search->details;
    VectorIndex *index = ARENA_NEW(request->arena, VectorIndex);
    index->rows = arena_try(request->arena, request->operands.rows, sizeof(uint32_t), err);
    if (!index->rows) {
        return NULL;
    }
    for (uint32_t row = 0; row < request->operands.rows; row++) {
        index->rows[index->row_count] = row;
        index->row_count += has_operands(search, &request->operands, row, request->unsure);
    }
    Selection rows = {.rows = index->rows, .count = index->row_count};
    if (!coordinates_choose(request->arena, search, &request->operands, rows, &index->system, err)) {
        return NULL;
    }
    drop_other_sizes(request, index);
    if (!box_tree_pays(index->system.term, index->system.size, index->row_count)) {
        return build_panels(request, request->arena, index, err) ? index : NULL;
    }
    Arena *scratch = arena_child(request->arena);
    if (build_panels(request, scratch, index, err)) {
        index->tree = box_tree_build(request->arena, index->system.term, &index->panels, index->rows, index->row_count,
                                     request->cancel, err);
    }
    arena_free(scratch);
    index->panels = (PackedRows){0};
    return index->tree ? index : NULL;
}

static double cost(const void *built) {
    const VectorIndex *index = built;
    double size = index->system.size, for_coordinates = 50 + size;
    if (index->tree) {
        return for_coordinates + 20 * size * exp2(size / 2);
    }
    return for_coordinates + index->row_count * (size + 4) / screen_speed();
}

/* ---- Searching ---- */

static uint32_t groups_in_block(const VectorIndex *index, size_t stride) {
    double coordinates = GROUP_ROWS * (index->system.size + 1.0);
    double groups = fmin(MAX_BLOCK_GROUPS, MAX_BLOCK_BYTES / (coordinates * sizeof(float)));
    groups = fmin(groups, MAX_MASK_BYTES / (double)(GROUP_ROWS * stride * sizeof(uint32_t)));
    groups = fmin(groups, MAX_BLOCK_TERMS / (coordinates * (index->row_count + 1.0)));
    return (uint32_t)fmax(groups, 1);
}

static void *open_cursor(const void *built, Arena *arena, Error *err) {
    const VectorIndex *index = built;
    VectorCursor *cursor = ARENA_NEW(arena, VectorCursor);
    /* An odd number of cache lines, so that the rows' masks do not compete for one set of the cache. */
    size_t stride = round_up(index->panels.count, MASKS_IN_LINE) | MASKS_IN_LINE;
    *cursor = (VectorCursor){.index = index,
                             .work = arena_allocate(arena, index->system.size * sizeof(double)),
                             .block_groups = groups_in_block(index, stride),
                             .stride = stride};
    cursor->masks = arena_try(arena, (size_t)cursor->block_groups * GROUP_ROWS * stride, sizeof(uint32_t), err);
    return cursor->masks ? cursor : NULL;
}

static bool start(void *opened, const IndexProbe *probe, Error *err) {
    VectorCursor *cursor = opened;
    const CoordinateSystem *system = &cursor->index->system;
    const Batch *operands = &probe->operands;
    cursor->probe = *probe;
    cursor->first_group = cursor->end_group = 0;
    cursor->places = arena_allocate(probe->scratch, operands->rows * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t row = 0; row < operands->rows; row++) {
        cursor->places[row] = NO_PLACE;
        if (probe->unsure[row] || !has_operands(system->search, operands, row, probe->unsure)) {
            continue;
        }
        if (VECTOR_AT(ListEntry, operands->columns[VECTOR_ARRAY_OPERAND], row).size == system->size) {
            cursor->places[row] = count++;
        } else {
            probe->unsure[row] = true;
        }
    }
    if (!screen_allocate(probe->scratch, GROUP_ROWS, system->size, count, &cursor->groups, err)) {
        return false;
    }
    for (uint32_t row = 0; row < operands->rows; row++) {
        uint32_t place = cursor->places[row];
        if (place != NO_PLACE &&
            !coordinates_of_left(system, operands, row, cursor->work, screen_row(&cursor->groups, place))) {
            screen_empty_row(&cursor->groups, place);
            probe->unsure[row] = true;
        }
    }
    return true;
}

static void screen_next_run(VectorCursor *cursor) {
    ScreenJob job = {.term = cursor->index->system.term,
                     .groups = screen_slice(&cursor->groups, cursor->first_group, cursor->block_groups),
                     .panels = screen_slice(&cursor->index->panels, cursor->screened_panels, RUN_PANELS),
                     .masks = cursor->masks + cursor->screened_panels,
                     .stride = cursor->stride};
    screen_pairs(&job);
    cursor->screened_panels += job.panels.count;
}

static uint32_t find_in_panels(VectorCursor *cursor, uint32_t place, uint32_t *found) {
    const VectorIndex *index = cursor->index;
    uint32_t group = place / GROUP_ROWS;
    if (group < cursor->first_group || group >= cursor->end_group) {
        cursor->first_group = group;
        cursor->end_group = group + cursor->block_groups;
        cursor->screened_panels = 0;
    }
    const uint32_t *masks = cursor->masks + (place - cursor->first_group * GROUP_ROWS) * cursor->stride;
    uint32_t count = 0, limit = cursor->probe.limit;
    size_t panel = 0;
    while (panel < index->panels.count && count < limit) {
        if (panel == cursor->screened_panels) {
            screen_next_run(cursor);
        }
        for (size_t end = MIN(panel + RUN_PANELS, index->panels.count); panel < end && count < limit; panel++) {
            for (uint32_t mask = masks[panel]; mask; mask &= mask - 1) {
                found[count++] = index->rows[panel * PANEL_ROWS + (size_t)__builtin_ctz(mask)];
            }
        }
    }
    *cursor->probe.rejected += MIN(panel * PANEL_ROWS, index->row_count) - count;
    return MIN(count, limit);
}

static uint32_t find(void *opened, uint32_t row, uint32_t *found) {
    VectorCursor *cursor = opened;
    uint32_t place = cursor->places[row];
    if (place == NO_PLACE) {
        return 0;
    }
    if (!cursor->index->tree) {
        return find_in_panels(cursor, place, found);
    }
    BoxSearch search = {.left = screen_row(&cursor->groups, place), .limit = cursor->probe.limit, .found = found};
    box_tree_search(cursor->index->tree, &search);
    *cursor->probe.rejected += search.rejected;
    return search.found_count;
}

const IndexKind vector_index = {.build = build, .cost = cost, .open = open_cursor, .start = start, .find = find};
