/* interval_ends.c: measuring how far the ends are out of order, and the levels of blocks. */
#include "exec/join/search/range/interval_ends.h"

#include "exec/sort/row_order.h"

enum { FIRST_BLOCK_BITS = 6, LEVEL_BITS = 4 };

static ALWAYS_INLINE unsigned block_bits(size_t level) { return FIRST_BLOCK_BITS + (unsigned)level * LEVEL_BITS; }

static bool is_in_order_within(IntervalRows rows, const uint64_t *running_most, uint64_t distance) {
    for (uint32_t group = 0; group < rows.group_count; group++) {
        for (uint64_t at = rows.group_starts[group] + distance + 1; at < rows.group_starts[group + 1]; at++) {
            if (rows.ends[at] < running_most[at - distance - 1]) {
                return false;
            }
        }
    }
    return true;
}

/* `by_end` is every position, in the order of the ends. Dealing them to their blocks leaves each block in order. */
static bool fill_level(Arena *arena, IntervalEnds *ends, const uint32_t *by_end, size_t level, Error *err) {
    size_t count = ends->row_count, block_count = (count >> block_bits(level)) + 1;
    uint64_t *words = (uint64_t *)ends->words + (level + 1) * count;
    uint32_t *order = (uint32_t *)ends->order + (level + 1) * count;
    uint64_t *mosts = arena_try(arena, block_count, sizeof(uint64_t), err);
    uint32_t *filled = mosts ? arena_try(arena, block_count, sizeof(uint32_t), err) : NULL;
    if (!filled) {
        return false;
    }
    memset(filled, 0, block_count * sizeof(uint32_t));
    for (size_t at = 0; at < count; at++) {
        size_t position = by_end[at], block = position >> block_bits(level);
        size_t to = (block << block_bits(level)) + filled[block]++;
        words[to] = mosts[block] = ends->words[position];
        order[to] = ends->order[position];
    }
    ends->block_mosts[level] = mosts;
    return true;
}

static bool build_levels(Arena *arena, IntervalEnds *ends, const Cancel *cancel, Error *err) {
    size_t count = ends->row_count, total = count * (ends->level_count + 1);
    if (total > UINT32_MAX) {
        return error_limit(err, "The number of rows in one index of intervals",
                           (int64_t)(UINT32_MAX / (ends->level_count + 1)));
    }
    uint64_t *words = arena_try(arena, total, sizeof(uint64_t), err);
    uint32_t *order = words ? arena_try(arena, total, sizeof(uint32_t), err) : NULL;
    if (!order) {
        return false;
    }
    /* As BIGINTs, the words keep their order once their top bit is flipped. */
    int64_t *numbers = (int64_t *)words + count;
    for (size_t at = 0; at < count; at++) {
        numbers[at] = (int64_t)(ends->words[at] ^ (uint64_t)INT64_MIN);
    }
    ends->words = memcpy(words, ends->words, count * sizeof(uint64_t));
    ends->order = memcpy(order, ends->order, count * sizeof(uint32_t));
    Arena *scratch = arena_child(arena);
    Vector values = {.type = type_of(TYPE_BIGINT), .count = ends->row_count, .values = numbers};
    const uint32_t *by_end = row_order_sort(scratch, &(OrderKey){.values = &values}, 1, ends->row_count, cancel, err);
    bool ok = by_end;
    for (size_t level = 0; ok && level < ends->level_count; level++) {
        ok = fill_level(arena, ends, by_end, level, err);
    }
    arena_free(scratch);
    return ok;
}

bool interval_ends_build(Arena *arena, IntervalRows rows, const Cancel *cancel, IntervalEnds *ends, Error *err) {
    *ends = (IntervalEnds){.row_count = rows.group_starts[rows.group_count], .words = rows.ends, .order = rows.order};
    if (is_in_order_within(rows, rows.ends, 0)) {
        return sorted_words_build(arena, rows.ends, rows.group_starts, rows.group_count, &ends->running_most, err);
    }
    uint64_t *running_most = arena_try(arena, ends->row_count, sizeof(uint64_t), err);
    if (!running_most) {
        return false;
    }
    for (uint32_t group = 0; group < rows.group_count; group++) {
        uint64_t most = 0;
        for (uint32_t at = rows.group_starts[group]; at < rows.group_starts[group + 1]; at++) {
            running_most[at] = most = MAX(most, rows.ends[at]);
        }
    }
    while (!is_in_order_within(rows, running_most, (uint64_t)1 << block_bits(ends->level_count))) {
        ends->level_count++;
    }
    ends->disorder = (uint32_t)MIN((uint64_t)1 << block_bits(ends->level_count), ends->row_count);
    return sorted_words_build(arena, running_most, rows.group_starts, rows.group_count, &ends->running_most, err) &&
           (!ends->level_count || build_levels(arena, ends, cancel, err));
}

static void add_one_by_one(const IntervalEnds *ends, EndSearch search, uint32_t row, Candidates *found) {
    uint32_t count = found->count;
    for (uint32_t position = search.first; position < search.end; position++) {
        found->rows[count] = row;
        found->next[count] = position;
        found->end[count] = position + 1;
        count += ends->words[position] >= search.least;
    }
    found->count = count;
}

/* The block's last row passes. Steps that double, and then halve, find the first in time that depends on how many do.
 */
static void add_block(const IntervalEnds *ends, uint32_t end, uint32_t size, uint64_t least, uint32_t row,
                      Candidates *found) {
    uint32_t passing = 1;
    while (passing < size && ends->words[end - 2 * passing] >= least) {
        passing *= 2;
    }
    for (uint32_t step = passing < size ? passing / 2 : 0; step > 0; step /= 2) {
        passing += ends->words[end - passing - step] >= least ? step : 0;
    }
    candidates_add(found, row, end - passing, end);
}

/* How many levels have a block that begins at `first` and ends by `end`. */
static size_t levels_that_fit(const IntervalEnds *ends, uint32_t first, uint32_t end) {
    size_t count = 0;
    while (count < ends->level_count && first % (1U << block_bits(count)) == 0 &&
           (end - first) >> block_bits(count) > 0) {
        count++;
    }
    return count;
}

static void add_by_blocks(const IntervalEnds *ends, EndSearch search, uint32_t row, Candidates *found) {
    while (search.first < search.end) {
        size_t levels = levels_that_fit(ends, search.first, search.end), level = levels ? levels - 1 : 0;
        uint32_t block = search.first >> block_bits(level);
        EndSearch part = search;
        part.end = MIN((block + 1) << block_bits(level), search.end);
        if (ends->block_mosts[level][block] >= search.least) {
            if (levels) {
                add_block(ends, (uint32_t)levels * ends->row_count + part.end, part.end - part.first, search.least, row,
                          found);
            } else {
                add_one_by_one(ends, part, row, found);
            }
        }
        search.first = part.end;
    }
}

void interval_ends_find(const IntervalEnds *ends, EndSearch search, uint32_t row, Candidates *found) {
    ASSERT(found->count + MAX_STRETCHES_OF_A_ROW <= BATCH_ROWS && search.first < search.end);
    EndSearch in_doubt = search;
    in_doubt.end = search.first + MIN(search.end - search.first, ends->disorder + 1);
    if (ends->level_count) {
        add_by_blocks(ends, in_doubt, row, found);
    } else {
        add_one_by_one(ends, in_doubt, row, found);
    }
    candidates_add(found, row, in_doubt.end, search.end);
}
