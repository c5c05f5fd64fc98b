/* searcher.c: choosing an index for a batch, and gathering what it finds into rounds. */
#include "exec/join/search/searcher.h"

#include "exec/join/search/range/range_index.h"
#include "exec/join/search/row_lists.h"

enum {
    ROUND_CANDIDATES = 8 * BATCH_ROWS,
    /* Pairs come in the nested loop's order where the right side is this small, and sorting them costs little. */
    MOST_ORDERED_ROWS = 4096,
    /* An index is judged once it has searched for this many rows. */
    TRIAL_ROWS = 32,
    TEST_NANOSECONDS = 10, /* a guess, for one candidate */
};

typedef struct SearchCursor {
    const BuiltSearch *built; /* NULL if the table has no such search */
    void *state;
    PairEvaluator residual;
} SearchCursor;

typedef enum SearchMode {
    MODE_ALL_PAIRS,
    MODE_STRETCHES, /* of a range index, as they are */
    MODE_LISTS,     /* written out for each row */
} SearchMode;

struct Searcher {
    Task *task;
    const SearchTable *table;
    Arena *arena, *batch_scratch, *search_scratch;
    Evaluator *operands;
    PairEvaluator conditions[2], rankings[2]; /* hoisted, and as written */
    SearchCursor range, other, *levels;
    bool stops_at_a_match; /* as a semi join does */
    bool keeps_order;
    bool only_marks_right_rows;
    uint32_t *list;
    RowSorter sorter;
    UnseenPositions unseen;

    ExtendedRows left;
    bool has_failed_rows; /* on either side */

    /* The search in hand. `unsure` and the index count within `rows`. */
    SearchMode mode;
    SearchCursor *cursor;
    IndexProbe probe;
    const PairEvaluator *condition;
    Selection rows;
    uint32_t position;
    uint64_t candidate_count;
    uint8_t unsure[BATCH_ROWS];
    uint8_t cut_short[BATCH_ROWS]; /* by row */
};

static bool open_cursor(Searcher *searcher, const BuiltSearch *built, SearchCursor *cursor, Error *err) {
    cursor->built = built;
    if (!built || !built->kind) {
        return true;
    }
    cursor->state = built->kind->open(built->index, searcher->arena, err);
    return cursor->state &&
           pair_evaluator_open_one(searcher->arena, searcher->table->sides, built->residual, &cursor->residual, err);
}

static bool open_evaluators(Searcher *searcher, const PairExpressions *expressions, size_t at, Error *err) {
    const Plan *sides = searcher->table->sides;
    return pair_evaluator_open_one(searcher->arena, sides, expressions->condition, &searcher->conditions[at], err) &&
           pair_evaluator_open_one(searcher->arena, sides, expressions->ranking, &searcher->rankings[at], err);
}

static bool residual_may_fail(const BuiltSearch *built) {
    return built && built->residual && expr_may_fail(built->residual);
}

/* Users see the order of pairs. In a semi join it decides whether a pair that fails comes before the first match. */
static bool order_is_visible(const Plan *join, const SearchTable *table) {
    if (!join_gives_right(join->join.type)) {
        return residual_may_fail(table->range) || residual_may_fail(table->other);
    }
    return join_gives_left(join->join.type) && !join->join.ranking && !join->join.calls.count;
}

Searcher *searcher_new(Task *task, Arena *arena, const Plan *join, const SearchTable *table, Error *err) {
    Searcher *searcher = ARENA_NEW(arena, Searcher);
    searcher->task = task;
    searcher->table = table;
    searcher->arena = arena;
    searcher->batch_scratch = arena_child(arena);
    searcher->search_scratch = arena_child(arena);
    searcher->stops_at_a_match = !join_gives_right(join->join.type);
    searcher->only_marks_right_rows = !join_gives_left(join->join.type);
    searcher->keeps_order = table->right.batch.rows <= MOST_ORDERED_ROWS && order_is_visible(join, table);
    searcher->sorter = (RowSorter){.arena = arena, .row_count = table->right.batch.rows};
    searcher->levels = ARENA_ARRAY(arena, SearchCursor, table->levels.count);
    bool ok = extended_rows_open(&table->operands, 0, arena, &searcher->operands, err) &&
              open_evaluators(searcher, &table->hoisted, 0, err) &&
              open_evaluators(searcher, &table->written, 1, err) &&
              open_cursor(searcher, table->range, &searcher->range, err) &&
              open_cursor(searcher, table->other, &searcher->other, err);
    for (size_t at = 0; ok && at < table->levels.count; at++) {
        ok = open_cursor(searcher, &table->levels.items[at], &searcher->levels[at], err);
    }
    return ok ? searcher : NULL;
}

const Batch *searcher_load(Searcher *searcher, const Batch *left, Error *err) {
    const SearchTable *table = searcher->table;
    arena_reset(searcher->batch_scratch);
    if (!extended_rows_compute(&table->operands, 0, searcher->operands, left, searcher->batch_scratch,
                               searcher->task->cancel, &searcher->left, err)) {
        return NULL;
    }
    searcher->has_failed_rows = searcher->left.failed || table->right.failed;
    return &searcher->left.batch;
}

const PairEvaluator *searcher_ranking(const Searcher *searcher) {
    return &searcher->rankings[searcher->has_failed_rows];
}

bool searcher_keep_order(Searcher *searcher) {
    bool did = searcher->keeps_order;
    searcher->keeps_order = true;
    return did;
}

bool searcher_cut_short(const Searcher *searcher, uint32_t row) {
    return searcher->mode != MODE_STRETCHES && searcher->cut_short[row];
}

/* ---- Starting ---- */

static bool must_keep_order(const Searcher *searcher) {
    return searcher->keeps_order || (searcher->stops_at_a_match && searcher->has_failed_rows);
}

static void take_all_pairs(Searcher *searcher) {
    searcher->mode = MODE_ALL_PAIRS;
    searcher->condition = &searcher->conditions[searcher->has_failed_rows];
}

static void begin(Searcher *searcher, Selection rows, uint32_t limit) {
    arena_reset(searcher->search_scratch);
    searcher->rows = rows;
    searcher->position = 0;
    searcher->candidate_count = 0;
    searcher->probe = (IndexProbe){.unsure = searcher->unsure,
                                   .limit = must_keep_order(searcher) ? UINT32_MAX : limit,
                                   .rejected = &searcher->task->pairs_examined,
                                   .scratch = searcher->search_scratch,
                                   .cancel = searcher->task->cancel};
    memset(searcher->cut_short, 0, searcher->left.batch.rows);
    take_all_pairs(searcher);
}

static Batch left_operands(const Searcher *searcher, const BuiltSearch *built, const Vector *bounds) {
    Arena *scratch = searcher->search_scratch;
    Batch operands = batch_new(scratch, built->search->operands[0].count, searcher->rows.count);
    for (size_t at = 0; at < operands.column_count; at++) {
        uint32_t position = built->operands[0][at];
        const Vector *column = position == BOUND_OPERAND ? bounds : searcher->left.batch.columns[position];
        operands.columns[at] =
            searcher->rows.rows ? vector_gather(scratch, column, searcher->rows) : vector_flatten(scratch, column);
    }
    return operands;
}

static bool start_cursor(Searcher *searcher, SearchCursor *cursor, const Vector *bounds, Error *err) {
    const BuiltSearch *built = cursor->built;
    uint32_t count = searcher->rows.count;
    searcher->cursor = cursor;
    searcher->mode = MODE_LISTS;
    searcher->condition = &searcher->conditions[searcher->has_failed_rows];
    memset(searcher->unsure, !built->kind, count);
    if (!built->kind) {
        return true;
    }
    searcher->probe.operands = left_operands(searcher, built, bounds);
    for (uint32_t at = 0; searcher->left.failed && at < count; at++) {
        searcher->unsure[at] = searcher->left.failed[selection_at(searcher->rows, at)];
    }
    if (bounds) {
        Batch unbounded = {.rows = count, .column_count = 1, .columns = &bounds};
        search_mark_null_rows(searcher->table->null_ranks_first ? &searcher->probe.operands : &unbounded,
                              searcher->unsure);
    }
    if (!built->kind->start(cursor->state, &searcher->probe, err)) {
        return false;
    }
    uint8_t any_unsure = built->unsure.count > 0 || searcher->has_failed_rows;
    for (uint32_t at = 0; at < count; at++) {
        any_unsure |= searcher->unsure[at];
    }
    searcher->condition = any_unsure ? searcher->condition : &cursor->residual;
    return true;
}

/* Pairs that lie side by side are tested faster than those that an index picks. A semi join that needs all of a row's
 * candidates before it can test the first is better off still with a nested loop, which may stop early. */
static bool prunes_too_little(const Searcher *searcher, uint64_t candidates, uint32_t rows) {
    const BuiltSearch *built = searcher->cursor->built;
    double share = (double)candidates / rows / built->rows.count;
    if (built->rows.rows || rows < TRIAL_ROWS) {
        return false;
    }
    bool lists_in_vain = searcher->stops_at_a_match && searcher->mode == MODE_LISTS && must_keep_order(searcher);
    return (share > 0.75 && !built->search->decided.count) || (share > 0.125 && lists_in_vain);
}

static bool start_range(Searcher *searcher, Error *err) {
    SearchCursor *range = &searcher->range;
    if (!start_cursor(searcher, range, NULL, err)) {
        return false;
    }
    const BuiltSearch *other = searcher->other.built;
    uint64_t count = range_cursor_count(range->state);
    if (other && (double)count * TEST_NANOSECONDS > other->kind->cost(other->index) * searcher->rows.count) {
        return start_cursor(searcher, &searcher->other, NULL, err);
    }
    RangeOrder order = range_index_order(range->built->index);
    if (searcher->condition == &range->residual && (order.is_rising || !must_keep_order(searcher))) {
        searcher->mode = MODE_STRETCHES;
    }
    if (order.is_one_each && prunes_too_little(searcher, count, searcher->rows.count)) {
        take_all_pairs(searcher);
    }
    return true;
}

bool searcher_start(Searcher *searcher, Selection rows, uint32_t limit, Error *err) {
    begin(searcher, rows, limit);
    if (searcher->range.built) {
        return start_range(searcher, err);
    }
    return !searcher->other.built || start_cursor(searcher, &searcher->other, NULL, err);
}

bool searcher_start_level(Searcher *searcher, size_t level, const Vector *bounds, Error *err) {
    begin(searcher, (Selection){.count = searcher->left.batch.rows}, UINT32_MAX);
    return start_cursor(searcher, &searcher->levels[level], bounds, err);
}

/* ---- Rounds ---- */

static bool reserve_list(Searcher *searcher, Error *err) {
    const BuiltSearch *range = searcher->range.built;
    size_t most = MAX(searcher->table->right.batch.rows, range ? range_index_order(range->index).rows.count : 0);
    if (!searcher->list) {
        searcher->list = arena_try(searcher->arena, most + ROUND_CANDIDATES + INDEX_SPARE_ROOM, sizeof(uint32_t), err);
    }
    return searcher->list;
}

/* The candidates of the row at the searcher's position. */
static uint32_t list_candidates(Searcher *searcher, uint32_t *list) {
    const BuiltSearch *built = searcher->cursor->built;
    if (searcher->unsure[searcher->position]) {
        for (uint32_t at = 0; at < built->rows.count; at++) {
            list[at] = selection_at(built->rows, at);
        }
        return built->rows.count;
    }
    uint32_t count = built->kind->find(searcher->cursor->state, searcher->position, list);
    searcher->cut_short[selection_at(searcher->rows, searcher->position)] = count == searcher->probe.limit;
    if (built->unsure.count) {
        uint32_t sure = 0;
        for (uint32_t at = 0; at < count; at++) {
            list[sure] = list[at];
            sure += !built->is_unsure[list[at]];
        }
        memcpy(list + sure, built->unsure.rows, built->unsure.count * sizeof(uint32_t));
        count = sure + built->unsure.count;
    }
    for (uint32_t at = 0; built->rows.rows && at < count; at++) {
        list[at] = built->rows.rows[list[at]];
    }
    if (count > 1 && must_keep_order(searcher)) {
        row_sorter_sort(&searcher->sorter, list, count);
    }
    return count;
}

static bool next_lists(Searcher *searcher, Candidates *found, CandidateRound *round, Error *err) {
    if (!reserve_list(searcher, err)) {
        return false;
    }
    uint32_t used = 0;
    for (; searcher->position < searcher->rows.count && used < ROUND_CANDIDATES; searcher->position++) {
        uint32_t count = list_candidates(searcher, searcher->list + used);
        candidates_add(found, selection_at(searcher->rows, searcher->position), used, used + count);
        used += count;
        if (!cancel_check(searcher->task->cancel, err)) {
            return false;
        }
    }
    round->order = searcher->list;
    round->is_last = searcher->position == searcher->rows.count;
    searcher->candidate_count += used;
    if (prunes_too_little(searcher, searcher->candidate_count, searcher->position)) {
        take_all_pairs(searcher);
    }
    return true;
}

static bool next_stretches(Searcher *searcher, Candidates *found, CandidateRound *round, Error *err) {
    const BuiltSearch *built = searcher->cursor->built;
    RangeOrder order = range_index_order(built->index);
    round->is_last = range_cursor_next(searcher->cursor->state, searcher->stops_at_a_match && !built->residual, found);
    for (uint32_t at = 0; searcher->rows.rows && at < found->count; at++) {
        found->rows[at] = searcher->rows.rows[found->rows[at]];
    }
    if (searcher->only_marks_right_rows && !built->residual) {
        /* A right row need be marked only once, so pairing it again would only make the work quadratic. */
        round->order = reserve_list(searcher, err) ? searcher->list : NULL;
        return round->order &&
               unseen_positions_take(&searcher->unseen, searcher->arena, order.rows, found, searcher->list, err);
    }
    round->order = order.rows.rows;
    round->position_count = order.rows.count;
    round->is_in_rank_order = order.is_in_rank_order;
    return true;
}

bool searcher_next(Searcher *searcher, Candidates *found, CandidateRound *round, Error *err) {
    *round = (CandidateRound){.condition = searcher->condition};
    found->count = 0;
    if (searcher->mode == MODE_LISTS) {
        return next_lists(searcher, found, round, err);
    }
    if (searcher->mode == MODE_STRETCHES) {
        return next_stretches(searcher, found, round, err);
    }
    round->position_count = searcher->table->right.batch.rows;
    round->is_last = true;
    for (; searcher->position < searcher->rows.count; searcher->position++) {
        candidates_add(found, selection_at(searcher->rows, searcher->position), 0, round->position_count);
    }
    return true;
}
