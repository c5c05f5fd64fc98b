/* pair_finder.c: expanding candidates into pairs, and testing them. */
#include "exec/join/probe/pair_finder.h"

#include "base/os/simd.h"
#include "eval/slices.h"
#include "vector/compare.h"

/* A stretch this long is tested by itself, as a tile in which its left row is a constant. */
enum { LONG_STRETCH = BATCH_ROWS / 8 };
/* How many candidates a semi join asks an index for at first, and how that grows for the rows that need more. */
enum { FIRST_SEARCH_LIMIT = 4, SEARCH_LIMIT_GROWTH = 64 };
/* In smaller groups, testing a right row again costs less than keeping track of it. */
enum { LEAST_SKIPPED_GROUP = 32 };

bool pair_finder_open(PairFinder *finder, Task *task, Arena *arena, const Plan *join, const JoinTable *table,
                      Error *err) {
    finder->task = task;
    finder->table = table;
    finder->right = table->search ? &table->search->right.batch : &table->build_side;
    finder->counts_pairs = join->join.condition || !join->join.keys.count;
    finder->batch_scratch = arena_child(arena);
    finder->pair_scratch = arena_child(arena);
    finder->key_evaluator = evaluator_new(arena, plan_child(join, 0)->output, join_key_sides(arena, join, 0), err);
    if (!finder->key_evaluator) {
        return false;
    }
    if (table->search) {
        finder->searcher = searcher_new(task, arena, join, table->search, err);
        return finder->searcher;
    }
    if (!join_gives_left(join->join.type) && join->join.condition && table->group_size >= LEAST_SKIPPED_GROUP) {
        finder->paired.bits = ARENA_ARRAY(arena, uint64_t, bitmap_words(table->build_side.rows));
        if (!unseen_positions_reserve(&finder->paired.unpaired, arena, table->index.position_count, err)) {
            return false;
        }
    }
    return pair_evaluator_open_one(arena, join, join->join.condition, &finder->condition, err);
}

void pair_finder_start_partition(PairFinder *finder, uint32_t partition) {
    evaluator_start_partition(finder->key_evaluator, partition);
    if (finder->condition.evaluator) {
        evaluator_start_partition(finder->condition.evaluator, partition);
    }
}

bool pair_finder_load(PairFinder *finder, const Batch *left, Error *err) {
    Batch keys;
    arena_reset(finder->batch_scratch);
    if (!evaluator_try(finder->key_evaluator, left, &keys, err)) {
        return false;
    }
    finder->keys = (JoinKeys){.columns = keys.columns,
                              .null_safe = finder->table->keys.null_safe,
                              .count = keys.column_count,
                              .rows = left->rows};
    finder->left = finder->searcher ? searcher_load(finder->searcher, left, err) : left;
    return finder->left;
}

bool pair_finder_start(PairFinder *finder, Error *err) {
    return !finder->searcher ||
           searcher_start(finder->searcher, (Selection){.count = finder->left->rows}, UINT32_MAX, err);
}

bool pair_finder_next_round(PairFinder *finder, Error *err) {
    finder->cursor = 0;
    if (finder->searcher) {
        return searcher_next(finder->searcher, &finder->candidates, &finder->round, err);
    }
    const JoinIndex *index = &finder->table->index;
    join_index_find(index, finder->keys, &finder->candidates);
    finder->round = (CandidateRound){.order = index->order,
                                     .tags = index->tags,
                                     .position_count = index->tags ? 0 : index->position_count,
                                     .condition = &finder->condition,
                                     .is_last = true};
    return true;
}

/* ---- Pairs ---- */

static bool has_one_row_each(const PairFinder *finder) {
    const Candidates *found = &finder->candidates;
    if (!finder->searcher && finder->table->index.bitmap && !finder->table->index.starts) {
        return true;
    }
    uint32_t other_lengths = 0;
    for (size_t at = 0; at < found->count; at++) {
        other_lengths |= (found->end[at] - found->next[at]) ^ 1;
    }
    return other_lengths == 0;
}

static void expand_single_rows(PairFinder *finder) {
    Candidates *found = &finder->candidates;
    const uint32_t *order = finder->round.order;
    memcpy(finder->left_rows, found->rows, found->count * sizeof(uint32_t));
    if (!order) {
        memcpy(finder->right_rows, found->next, found->count * sizeof(uint32_t));
    }
    for (size_t at = 0, count = found->count; order && at < count; at++) {
        finder->right_rows[at] = order[found->next[at]];
    }
    finder->pair_count = found->count;
    found->count = 0;
}

/* Returns how many of the positions have the tag. */
static ALWAYS_INLINE uint32_t expand_tagged(PairFinder *finder, uint32_t at, uint32_t taken, uint32_t count) {
    const Candidates *found = &finder->candidates;
    const uint32_t *order = finder->round.order, *tags = finder->round.tags;
    uint32_t first = count, row = found->rows[at], tag = found->tags[at];
    for (uint32_t position = found->next[at], end = position + taken; position < end; position++) {
        finder->left_rows[count] = row;
        finder->right_rows[count] = order[position];
        count += tags[position] == tag;
    }
    return count - first;
}

static ALWAYS_INLINE uint32_t expand_plain(PairFinder *finder, uint32_t at, uint32_t taken, uint32_t count) {
    uint32_t *restrict left_rows = finder->left_rows + count, *restrict right_rows = finder->right_rows + count;
    const uint32_t *order = finder->round.order;
    uint32_t row = finder->candidates.rows[at], next = finder->candidates.next[at];
    for (uint32_t step = 0; order && step < taken; step++) {
        left_rows[step] = row;
        right_rows[step] = order[(size_t)next + step];
    }
    for (uint32_t step = 0; !order && step < taken; step++) {
        left_rows[step] = row;
        right_rows[step] = next + step;
    }
    return taken;
}

/* Whether the candidate is tested by itself. */
static bool is_tile(const PairFinder *finder, uint32_t at, uint32_t limit) {
    return MIN(finder->candidates.end[at] - finder->candidates.next[at], limit) >= LONG_STRETCH &&
           !finder->round.tags && finder->round.condition->evaluator;
}

/* Takes up to `limit` right rows from each candidate, until the list of pairs is full or a tile is next. */
static void expand(PairFinder *finder, uint32_t limit) {
    Candidates *found = &finder->candidates;
    uint32_t count = 0, at = finder->cursor;
    while (at < found->count && count < BATCH_ROWS && !is_tile(finder, at, limit)) {
        uint32_t wanted = MIN(found->end[at] - found->next[at], limit), taken = MIN(wanted, BATCH_ROWS - count);
        count += finder->round.tags ? expand_tagged(finder, at, taken, count) : expand_plain(finder, at, taken, count);
        found->next[at] += taken;
        at += taken == wanted;
    }
    finder->cursor = at;
    finder->pair_count = count;
}

/* Tiles are quicker until much of a group can be skipped. */
static bool skips_paired_rows(const PairFinder *finder) {
    return finder->paired.bits && finder->paired.count >= finder->table->group_size / 2;
}

/* As expand, with no limit. A right row that has a pair needs no other, which keeps a hot key from being quadratic. */
static void expand_unpaired(PairFinder *finder) {
    Candidates *found = &finder->candidates;
    PairedRows *paired = &finder->paired;
    const uint32_t *order = finder->round.order, *tags = finder->round.tags;
    uint32_t count = 0;
    while (pair_finder_has_more(finder) && count < BATCH_ROWS) {
        uint32_t at = finder->cursor, position = unseen_positions_next(&paired->unpaired, found->next[at]);
        if (position >= found->end[at]) {
            found->next[finder->cursor++] = found->end[at];
            continue;
        }
        uint32_t row = order ? order[position] : position;
        bool is_paired = bitmap_get(paired->bits, row);
        paired->unpaired.skips[position] = is_paired;
        found->next[at] = position + 1;
        finder->left_rows[count] = found->rows[at];
        finder->right_rows[count] = row;
        count += !is_paired && (!tags || tags[position] == found->tags[at]);
    }
    finder->pair_count = count;
}

static void note_paired_rows(PairFinder *finder) {
    PairedRows *paired = &finder->paired;
    for (size_t at = 0; paired->bits && at < finder->pair_count; at++) {
        paired->count += !bitmap_get(paired->bits, finder->right_rows[at]);
        bitmap_set(paired->bits, finder->right_rows[at]);
    }
}

static void drop_unequal_keys(PairFinder *finder) {
    uint8_t equal[BATCH_ROWS];
    memset(equal, 1, finder->pair_count);
    for (size_t key = 0; key < finder->keys.count; key++) {
        vector_match(finder->keys.columns[key], finder->left_rows, finder->table->keys.columns[key], finder->right_rows,
                     finder->pair_count, equal);
    }
    size_t kept = 0;
    for (size_t at = 0, count = finder->pair_count; at < count; at++) {
        finder->left_rows[kept] = finder->left_rows[at];
        finder->right_rows[kept] = finder->right_rows[at];
        kept += equal[at] != 0;
    }
    finder->pair_count = (uint32_t)kept;
}

static bool test_pairs(PairFinder *finder, Error *err) {
    uint32_t count = finder->pair_count;
    PairSide sides[2];
    pair_finder_sides(finder, sides);
    if (finder->right->rows == 1) {
        sides[0].rows = count == finder->left->rows ? NULL : sides[0].rows;
        sides[1].repeated = true;
    }
    Selection kept;
    bool ok = pair_evaluator_select(finder->round.condition, finder->pair_scratch, sides, count, &kept, err);
    for (size_t at = 0; kept.count < count && at < kept.count; at++) {
        finder->left_rows[at] = finder->left_rows[selection_at(kept, at)];
        finder->right_rows[at] = finder->right_rows[selection_at(kept, at)];
    }
    finder->pair_count = kept.count;
    return ok;
}

static ALWAYS_INLINE void list_tile_pairs_body(PairFinder *finder, uint32_t row, uint32_t first, Selection kept) {
    uint32_t *restrict left_rows = finder->left_rows, *restrict right_rows = finder->right_rows;
    const uint32_t *order = finder->round.order;
    for (size_t at = 0; at < kept.count; at++) {
        left_rows[at] = row;
        right_rows[at] = first + (uint32_t)at;
    }
    for (size_t at = 0; kept.rows && at < kept.count; at++) {
        right_rows[at] = first + kept.rows[at];
    }
    for (size_t at = 0; order && at < kept.count; at++) {
        right_rows[at] = order[right_rows[at]];
    }
    finder->pair_count = kept.count;
}
SIMD_PROCEDURE(list_tile_pairs, (PairFinder * finder, uint32_t row, uint32_t first, Selection kept),
               (finder, row, first, kept))

/* Only the pairs that pass are ever listed. */
static bool test_tile(PairFinder *finder, uint32_t limit, Error *err) {
    Candidates *found = &finder->candidates;
    uint32_t at = finder->cursor, first = found->next[at];
    uint32_t wanted = MIN(found->end[at] - first, limit), count = MIN(wanted, (uint32_t)BATCH_ROWS);
    found->next[at] += count;
    finder->cursor += count == wanted;
    finder->task->pairs_examined += count;
    PairSide sides[] = {{.batch = finder->left, .rows = &found->rows[at], .repeated = true}, {.batch = finder->right}};
    Batch slice;
    if (finder->round.order) {
        sides[1].rows = finder->round.order + first;
    } else {
        slice = batch_slice(finder->pair_scratch, finder->right, first, count);
        sides[1].batch = &slice;
    }
    Selection kept;
    bool ok = pair_evaluator_select(finder->round.condition, finder->pair_scratch, sides, count, &kept, err);
    list_tile_pairs(finder, found->rows[at], first, kept);
    return ok;
}

static bool find_pairs(PairFinder *finder, uint32_t limit, Error *err) {
    if (skips_paired_rows(finder)) {
        expand_unpaired(finder);
    } else if (pair_finder_has_more(finder) && is_tile(finder, finder->cursor, limit)) {
        return test_tile(finder, limit, err);
    } else if (finder->cursor == 0 && has_one_row_each(finder)) {
        expand_single_rows(finder);
    } else {
        expand(finder, limit);
    }
    if (finder->round.tags && !finder->table->index.packing) {
        drop_unequal_keys(finder);
    }
    finder->task->pairs_examined += finder->counts_pairs ? finder->pair_count : 0;
    bool needs_test = finder->pair_count && finder->round.condition->evaluator;
    return !needs_test || test_pairs(finder, err);
}

bool pair_finder_next(PairFinder *finder, uint32_t limit, Error *err) {
    arena_reset(finder->pair_scratch);
    bool ok = find_pairs(finder, limit, err);
    note_paired_rows(finder);
    return ok && cancel_check(finder->task->cancel, err);
}

/* ---- Whether a row has a pair ---- */

void pair_finder_drop_settled(PairFinder *finder, const uint8_t *settled) {
    Candidates *found = &finder->candidates;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < found->count; at++) {
        candidates_move(found, at, kept);
        kept += !settled[found->rows[at]] & (found->next[at] < found->end[at]);
    }
    found->count = kept;
    finder->cursor = 0;
}

/* One match settles a row, so each pass tries twice as many right rows as the last, for the rows that are left. */
static bool match_in_round(PairFinder *finder, uint8_t *matched, uint32_t *first_matches, Error *err) {
    Candidates *found = &finder->candidates;
    if (pair_finder_is_exact(finder)) {
        for (size_t at = 0; at < found->count; at++) {
            matched[found->rows[at]] = 1;
            first_matches[found->rows[at]] = found->next[at];
        }
        finder->task->pairs_examined += finder->counts_pairs ? found->count : 0;
        return true;
    }
    pair_finder_drop_settled(finder, matched);
    for (uint32_t limit = 2; found->count > 0; limit = MIN(2 * limit, (uint32_t)BATCH_ROWS)) {
        while (pair_finder_has_more(finder)) {
            bool found_all = pair_finder_next(finder, limit, err);
            for (size_t at = 0; at < finder->pair_count; at++) {
                uint32_t row = finder->left_rows[at];
                first_matches[row] = matched[row] ? first_matches[row] : finder->right_rows[at];
                matched[row] = 1;
            }
            if (!found_all) {
                /* A row alone is settled by a match before the pair that failed. */
                return finder->left->rows == 1 && matched[0] && eval_error_is_about_a_value(err);
            }
        }
        pair_finder_drop_settled(finder, matched);
    }
    return true;
}

bool pair_finder_match_rows(PairFinder *finder, uint8_t *matched, uint32_t *first_matches, Error *err) {
    uint32_t open_rows[BATCH_ROWS];
    Selection rows = {.count = finder->left->rows};
    for (uint64_t limit = FIRST_SEARCH_LIMIT; rows.count; limit *= SEARCH_LIMIT_GROWTH) {
        if (finder->searcher && !searcher_start(finder->searcher, rows, (uint32_t)MIN(limit, UINT32_MAX), err)) {
            return false;
        }
        do {
            if (!pair_finder_next_round(finder, err) || !match_in_round(finder, matched, first_matches, err)) {
                return false;
            }
        } while (!finder->round.is_last);
        uint32_t count = 0;
        for (uint32_t at = 0; finder->searcher && at < rows.count; at++) {
            uint32_t row = selection_at(rows, at);
            open_rows[count] = row;
            count += !matched[row] && searcher_cut_short(finder->searcher, row);
        }
        rows = (Selection){.rows = open_rows, .count = count};
    }
    return true;
}
