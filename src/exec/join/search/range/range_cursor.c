/* range_cursor.c: turning each left row's limits into words, and those into a stretch of the index. */
#include "exec/join/search/range/range_private.h"

enum { SEARCH_NANOSECONDS = 20 };

typedef struct RangeCursor {
    const RangeIndex *index;
    uint32_t limit;
    /* The rows that may have candidates, each with the positions that its key and value 0 leave. */
    Candidates rows;
    uint64_t least_ends[BATCH_ROWS]; /* beside them: the least word of value 1 */
    uint32_t position;               /* the first of them that has not been given */
    Candidates stretches;            /* of one row, for `find` */
} RangeCursor;

/* The words of one value that the bounds leave, from `least` to `most`, for each of the cursor's rows. */
typedef struct WordLimits {
    uint64_t *least, *most; /* NULL where there is no such bound */
} WordLimits;

static void *range_open(const void *index, Arena *arena, UNUSED Error *err) {
    RangeCursor *cursor = arena_allocate(arena, sizeof(RangeCursor));
    cursor->index = index;
    return cursor;
}

static void mark_unsure_rows(const RangeIndex *index, const IndexProbe *probe) {
    const RangeSearch *range = index->range;
    const Vector *const *limits = probe->operands.columns + range->key_count;
    for (size_t at = 0; at < range->bounds.count; at++) {
        range_mark_unsure(limits[at], range->bounds.items[at].caveat, probe->unsure);
    }
    for (size_t guard = 0; index->guard_spans && guard < range->guards.count; guard++) {
        const Vector *terms = limits[range->bounds.count + guard];
        Int128 least = (Int128)index->guard_spans[guard].most - range->guards.items[guard];
        Int128 most = (Int128)index->guard_spans[guard].least + range->guards.items[guard];
        for (uint32_t row = 0; row < terms->count; row++) {
            int64_t term = ((const int64_t *)terms->values)[row];
            probe->unsure[row] |= (term < least || term > most) && vector_is_valid(terms, row);
        }
    }
}

/* Drops the rows whose key no right row has, and writes the group of each of the others. */
static void find_groups(RangeCursor *cursor, const IndexProbe *probe, uint32_t *groups) {
    Candidates *rows = &cursor->rows;
    Batch keys = probe->operands;
    keys.column_count = cursor->index->range->key_count;
    if (!keys.column_count) {
        memset(groups, 0, rows->count * sizeof(uint32_t));
        return;
    }
    key_groups_find(&cursor->index->keys, &keys, probe->scratch, groups);
    uint32_t count = 0;
    for (uint32_t at = 0; at < rows->count; at++) {
        uint32_t row = rows->rows[at], group = groups[row];
        rows->rows[count] = row;
        groups[count] = group;
        count += group != NO_GROUP;
    }
    rows->count = count;
}

/* A strict limit at the last word leaves nothing, which no word can say. So it empties the row's stretch instead. */
static void apply_bound(RangeCursor *cursor, const IndexProbe *probe, size_t number, WordLimits *limits) {
    const RangeSearch *range = cursor->index->range;
    const RangeBound *bound = &range->bounds.items[number];
    const ValueRanks *ranks = cursor->index->ranks[bound->value];
    const Vector *operand = probe->operands.columns[range->key_count + number];
    OrderKey key = {.values = ranks ? value_ranks_find(ranks, probe->scratch, operand) : operand,
                    .descending = range->descending[bound->value]};
    uint32_t count = cursor->rows.count;
    uint64_t *words = arena_allocate(probe->scratch, count * sizeof(uint64_t));
    row_order_ranks(&key, (Selection){.rows = count < operand->count ? cursor->rows.rows : NULL, .count = count},
                    words);
    bool is_lower = bound->is_lower != key.descending;
    uint64_t last = is_lower ? UINT64_MAX : 0, step = is_lower ? 1 : UINT64_MAX;
    for (uint32_t at = 0; bound->is_strict && at < count; at++) {
        cursor->rows.end[at] = words[at] == last ? 0 : cursor->rows.end[at];
        words[at] += step;
    }
    uint64_t **own = is_lower ? &limits->least : &limits->most;
    for (uint32_t at = 0; *own && at < count; at++) {
        words[at] = is_lower ? MAX(words[at], (*own)[at]) : MIN(words[at], (*own)[at]);
    }
    *own = words;
}

static void lower_ends(Candidates *rows, const SortedWords *words, const uint32_t *groups, uint64_t *most) {
    uint32_t ends[BATCH_ROWS];
    for (uint32_t at = 0; at < rows->count; at++) {
        most[at]++;
    }
    sorted_words_find(words, groups, most, rows->count, ends);
    for (uint32_t at = 0; at < rows->count; at++) {
        bool is_unlimited = most[at] == 0;
        rows->end[at] = is_unlimited ? rows->end[at] : MIN(rows->end[at], ends[at]);
    }
}

static void drop_empty_rows(RangeCursor *cursor, const uint64_t *least_ends) {
    Candidates *rows = &cursor->rows;
    uint32_t count = 0;
    for (uint32_t at = 0; at < rows->count; at++) {
        uint32_t next = rows->next[at], end = rows->end[at];
        rows->rows[count] = rows->rows[at];
        rows->next[count] = next;
        rows->end[count] = end;
        cursor->least_ends[count] = least_ends ? least_ends[at] : 0;
        count += next < end;
    }
    rows->count = count;
}

static bool range_start(void *self, const IndexProbe *probe, UNUSED Error *err) {
    RangeCursor *cursor = self;
    const RangeIndex *index = cursor->index;
    Candidates *rows = &cursor->rows;
    cursor->limit = probe->limit;
    cursor->position = rows->count = 0;
    mark_unsure_rows(index, probe);
    if (!index->order.rows.count) {
        return true;
    }
    uint32_t groups[BATCH_ROWS];
    rows->count = range_usable_rows(&probe->operands, probe->unsure, rows->rows);
    find_groups(cursor, probe, groups);
    for (uint32_t at = 0; at < rows->count; at++) {
        rows->next[at] = index->group_starts[groups[at]];
        rows->end[at] = index->group_starts[groups[at] + 1];
    }
    WordLimits limits[2] = {0};
    for (size_t at = 0; at < index->range->bounds.count; at++) {
        apply_bound(cursor, probe, at, &limits[index->range->bounds.items[at].value]);
    }
    ASSERT(!limits[1].most && !(limits[0].least && limits[1].least));
    if (limits[0].least) {
        sorted_words_find(&index->first_value, groups, limits[0].least, rows->count, rows->next);
    }
    if (limits[1].least) {
        sorted_words_find(&index->second_value.running_most, groups, limits[1].least, rows->count, rows->next);
    }
    if (limits[0].most) {
        lower_ends(rows, &index->first_value, groups, limits[0].most);
    }
    drop_empty_rows(cursor, index->order.is_one_each ? NULL : limits[1].least);
    for (uint32_t at = 0; index->first_value.is_large && at < rows->count; at++) {
        __builtin_prefetch(&index->order.rows.rows[rows->next[at]], 0, 2);
        __builtin_prefetch(index->order.is_one_each ? NULL : &index->second_value.words[rows->next[at]], 0, 2);
    }
    return true;
}

/* The first position of a row always passes, because there the running most of the ends reaches the limit. */
static void add_stretches(const RangeCursor *cursor, uint32_t at, bool any_will_do, Candidates *found) {
    const Candidates *rows = &cursor->rows;
    if (cursor->index->order.is_one_each) {
        candidates_add(found, rows->rows[at], rows->next[at], rows->end[at]);
    } else if (any_will_do) {
        candidates_add(found, rows->rows[at], rows->next[at], rows->next[at] + 1);
    } else {
        EndSearch search = {.first = rows->next[at], .end = rows->end[at], .least = cursor->least_ends[at]};
        interval_ends_find(&cursor->index->second_value, search, rows->rows[at], found);
    }
}

bool range_cursor_next(void *self, bool any_will_do, Candidates *found) {
    RangeCursor *cursor = self;
    const Candidates *rows = &cursor->rows;
    if (cursor->index->order.is_one_each) {
        found->count = rows->count;
        memcpy(found->rows, rows->rows, rows->count * sizeof(uint32_t));
        memcpy(found->next, rows->next, rows->count * sizeof(uint32_t));
        memcpy(found->end, rows->end, rows->count * sizeof(uint32_t));
        return true;
    }
    found->count = 0;
    while (cursor->position < rows->count && found->count + MAX_STRETCHES_OF_A_ROW <= BATCH_ROWS) {
        add_stretches(cursor, cursor->position++, any_will_do, found);
    }
    return cursor->position == rows->count;
}

static uint32_t range_find(void *self, uint32_t row, uint32_t *found) {
    RangeCursor *cursor = self;
    while (cursor->position < cursor->rows.count && cursor->rows.rows[cursor->position] < row) {
        cursor->position++;
    }
    if (cursor->position == cursor->rows.count || cursor->rows.rows[cursor->position] > row) {
        return 0;
    }
    Candidates *stretches = &cursor->stretches;
    const uint32_t *order = cursor->index->order.rows.rows;
    uint32_t count = 0;
    stretches->count = 0;
    add_stretches(cursor, cursor->position++, false, stretches);
    for (uint32_t at = 0; at < stretches->count; at++) {
        uint32_t first = stretches->next[at], end = first + MIN(stretches->end[at] - first, cursor->limit - count);
        for (uint32_t position = first; position < end; position++) {
            found[count++] = order[position];
        }
    }
    return count;
}

uint64_t range_cursor_count(const void *self) {
    const Candidates *rows = &((const RangeCursor *)self)->rows;
    uint64_t count = 0;
    for (uint32_t at = 0; at < rows->count; at++) {
        count += rows->end[at] - rows->next[at];
    }
    return count;
}

RangeOrder range_index_order(const void *index) { return ((const RangeIndex *)index)->order; }

static double range_cost(UNUSED const void *index) { return SEARCH_NANOSECONDS; }

const IndexKind range_index = {
    .build = range_index_build, .cost = range_cost, .open = range_open, .start = range_start, .find = range_find};
