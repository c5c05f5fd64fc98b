/* group_join.c: counting each row's pairs, and giving the rows with their states. */
#include "exec/join/probe/group_join.h"

#include "exec/join/probe/stretch_tree.h"
#include "plan/column_map.h"

enum { LEAST_TREE_STRETCH = 3 * LEAF_POSITIONS };

struct GroupJoin {
    PairFinder *finder;
    Arena *arena, *scratch;
    size_t side;
    bool marks_left_rows;
    uint8_t *matched; /* of the batch in hand */
    const Plan *join;
    PairLayout output;
    PairStates own;    /* of the calls that read only the grouped side, for the rows that are being given */
    PairStates others; /* for each row of the grouped side */
    uint64_t *pair_counts;
    bool may_use_tree;
    StretchTree *tree; /* made at the first long stretch */
    Candidates middles, tails;
};

static bool open_states(GroupJoin *self, const Plan *join, Error *err) {
    Arena *arena = self->arena;
    ColumnMap grouped = column_map_of(arena, plan_child(join, self->side)->output);
    ExprList own = {0}, others = {0};
    for (size_t at = 0; at < join->join.calls.count; at++) {
        const Expr *call = join->join.calls.items[at];
        bool is_own = expr_reads_only(call, &grouped);
        self->may_use_tree &= is_own || !expr_reads_any(call, &grouped);
        list_push(arena, is_own ? &own : &others, call);
    }
    return pair_states_open(arena, join, own, self->scratch, &self->own, err) &&
           pair_states_open(arena, join, others, self->scratch, &self->others, err);
}

GroupJoin *group_join_new(Arena *arena, const Plan *join, PairFinder *finder, Error *err) {
    GroupJoin *self = ARENA_NEW(arena, GroupJoin);
    self->finder = finder;
    self->join = join;
    self->arena = arena;
    self->scratch = arena_child(arena);
    self->side = join->join.grouped_side;
    self->marks_left_rows = join_pads_right(join->join.type);
    self->output = pair_layout(arena, join, join->output);
    self->may_use_tree = true;
    size_t group_count = self->side ? finder->right->rows : BATCH_ROWS;
    self->pair_counts = arena_try(arena, group_count, sizeof(uint64_t), err);
    if (!self->pair_counts) {
        return NULL;
    }
    memset(self->pair_counts, 0, group_count * sizeof(uint64_t));
    return open_states(self, join, err) ? self : NULL;
}

static const Batch *grouped_rows(const GroupJoin *self) {
    return self->side ? self->finder->right : self->finder->left;
}

/* ---- Taking pairs ---- */

static bool take_pairs(GroupJoin *self, Error *err) {
    PairFinder *finder = self->finder;
    PairSide sides[2];
    pair_finder_sides(finder, sides);
    while (pair_finder_has_more(finder)) {
        if (!pair_finder_next(finder, UINT32_MAX, err)) {
            return false;
        }
        Groups groups = {.ids = sides[self->side].rows, .rows = finder->pair_count, .count = grouped_rows(self)->rows};
        if (groups.rows > 0 && self->side == 0 && groups.ids[0] == groups.ids[groups.rows - 1]) {
            self->pair_counts[groups.ids[0]] += groups.rows;
        } else {
            for (uint32_t at = 0; at < groups.rows; at++) {
                self->pair_counts[groups.ids[at]]++;
            }
        }
        for (uint32_t at = 0; self->marks_left_rows && at < groups.rows; at++) {
            self->matched[finder->left_rows[at]] = 1;
        }
        arena_reset(self->scratch);
        if (!pair_states_update(&self->others, sides, groups, err)) {
            return false;
        }
    }
    return true;
}

static bool has_long_stretch(const Candidates *found) {
    uint32_t longest = 0;
    for (uint32_t at = 0; at < found->count; at++) {
        longest = MAX(longest, found->end[at] - found->next[at]);
    }
    return longest >= LEAST_TREE_STRETCH;
}

/* Cuts each long stretch in three. Its whole leaves go to `middles`, and what follows them to `tails`. */
static void cut_long_stretches(GroupJoin *self) {
    Candidates *found = &self->finder->candidates;
    self->middles.count = self->tails.count = 0;
    for (uint32_t at = 0; at < found->count; at++) {
        if (found->end[at] - found->next[at] >= LEAST_TREE_STRETCH) {
            uint32_t first = (uint32_t)round_up(found->next[at], LEAF_POSITIONS);
            uint32_t end = found->end[at] / LEAF_POSITIONS * LEAF_POSITIONS;
            candidates_add(&self->middles, found->rows[at], first, end);
            candidates_add(&self->tails, found->rows[at], end, found->end[at]);
            found->end[at] = first;
            self->matched[found->rows[at]] = 1;
        }
    }
}

static bool take_round(GroupJoin *self, Error *err) {
    PairFinder *finder = self->finder;
    bool uses_tree = self->may_use_tree && finder->round.position_count && pair_finder_is_exact(finder) &&
                     has_long_stretch(&finder->candidates);
    if (uses_tree && !self->tree) {
        if (!stretch_tree_new(self->arena, finder, &self->others, self->side, &self->tree, err)) {
            return false;
        }
        uses_tree = self->may_use_tree = self->tree;
    }
    if (!uses_tree) {
        return take_pairs(self, err);
    }
    cut_long_stretches(self);
    if (!take_pairs(self, err) || !stretch_tree_take(self->tree, &self->middles, self->pair_counts, err)) {
        return false;
    }
    finder->candidates = self->tails;
    finder->cursor = 0;
    return take_pairs(self, err);
}

/* ---- Giving rows ---- */

static bool save_own_states(GroupJoin *self, const PairSide sides[2], uint32_t count, Batch *saved, Error *err) {
    uint32_t ids[BATCH_ROWS];
    uint64_t times[BATCH_ROWS];
    for (uint32_t at = 0; at < count; at++) {
        ids[at] = at;
        times[at] = self->pair_counts[sides[self->side].rows[at]];
    }
    Groups groups = {.ids = ids, .rows = count, .count = count};
    pair_states_clear(&self->own);
    bool ok = pair_states_update(&self->own, sides, groups, err);
    for (size_t at = 0; ok && at < self->own.count; at++) {
        ok = accumulator_repeat(self->own.accumulators[at], groups, times, err);
    }
    return ok && pair_states_save(&self->own, 0, count, self->scratch, saved, err);
}

/* Gives those of up to BATCH_ROWS rows from `first` that have a pair. */
static bool give_rows(GroupJoin *self, uint32_t first, Consumer *out, Error *err) {
    uint32_t span = MIN(grouped_rows(self)->rows - first, (uint32_t)BATCH_ROWS);
    uint32_t rows[BATCH_ROWS], offsets[BATCH_ROWS], count = 0;
    for (uint32_t at = 0; at < span; at++) {
        offsets[count] = at;
        rows[count] = first + at;
        count += self->pair_counts[first + at] > 0;
    }
    if (count == 0) {
        return true;
    }
    PairSide sides[2] = {0};
    sides[self->side] = (PairSide){.batch = grouped_rows(self), .rows = rows};
    Batch own, others;
    arena_reset(self->scratch);
    if (!save_own_states(self, sides, count, &own, err) ||
        !pair_states_save(&self->others, first, span, self->scratch, &others, err)) {
        return false;
    }
    memset(self->pair_counts + first, 0, span * sizeof(uint64_t));
    others =
        count == span ? others : batch_select(self->scratch, &others, (Selection){.rows = offsets, .count = count});
    Batch batch = pair_batch(self->scratch, &self->output, sides, count);
    Vector right_rows = {.type = type_of(TYPE_INT), .count = count, .values = rows};
    if (join_marks_right_rows(self->join)) {
        batch.columns[batch.column_count - 1] = &right_rows;
    }
    pair_states_place(&self->own, &own, self->join->output, &batch);
    pair_states_place(&self->others, &others, self->join->output, &batch);
    return task_push(self->finder->task, self->scratch, &batch, out, err);
}

static bool give_all_rows(GroupJoin *self, Consumer *out, Error *err) {
    bool ok = true;
    for (uint32_t first = 0; ok && first < grouped_rows(self)->rows; first += BATCH_ROWS) {
        ok = give_rows(self, first, out, err);
    }
    pair_states_clear(&self->others);
    return ok;
}

bool group_join_take_batch(GroupJoin *self, uint8_t *matched, Consumer *out, Error *err) {
    PairFinder *finder = self->finder;
    self->matched = matched;
    if (!pair_finder_start(finder, err)) {
        return false;
    }
    do {
        if (!pair_finder_next_round(finder, err) || !take_round(self, err)) {
            return false;
        }
    } while (!finder->round.is_last);
    return self->side == 1 || give_all_rows(self, out, err);
}

bool group_join_finish(GroupJoin *self, Consumer *out, Error *err) {
    if (self->side == 0) {
        return true;
    }
    return (!self->tree || stretch_tree_finish(self->tree, self->pair_counts, err)) && give_all_rows(self, out, err);
}

/* ---- Rows with no pair ---- */

static Batch batch_of_nulls(Arena *arena, ExprList columns, uint32_t rows) {
    Batch batch = batch_new(arena, columns.count, rows);
    for (size_t at = 0; at < columns.count; at++) {
        batch.columns[at] = vector_repeat(arena, value_null(arena, columns.items[at]->type), 0, rows);
    }
    return batch;
}

/* Where the grouped side is the one that is padded, all of the rows are one group. */
static bool give_padded_rows(Task *task, Arena *arena, const Plan *join, size_t side, const Batch *batch,
                             Selection rows, Consumer *out, Error *err) {
    bool is_grouped = side == join->join.grouped_side;
    uint32_t *ids = ARENA_ARRAY(arena, uint32_t, rows.count);
    for (uint32_t at = 0; is_grouped && at < rows.count; at++) {
        ids[at] = at;
    }
    Groups groups = {.ids = ids, .rows = rows.count, .count = is_grouped ? rows.count : 1};
    Batch nulls = batch_of_nulls(arena, plan_child(join, !side)->output, rows.count), saved;
    PairSide sides[2];
    sides[side] = (PairSide){.batch = batch, .rows = rows.rows};
    sides[!side] = (PairSide){.batch = &nulls};
    PairStates states;
    if (!pair_states_open(arena, join, join->join.calls, arena, &states, err) ||
        !pair_states_update(&states, sides, groups, err) ||
        !pair_states_save(&states, 0, groups.count, arena, &saved, err)) {
        return false;
    }
    Batch result = batch_of_nulls(arena, join->output, groups.count);
    for (size_t at = 0; is_grouped && at < result.column_count; at++) {
        size_t position = expr_find_column(plan_child(join, side)->output, join->output.items[at]->id);
        if (position != SIZE_MAX) {
            result.columns[at] = vector_select(arena, batch->columns[position], rows);
        }
    }
    pair_states_place(&states, &saved, join->output, &result);
    return task_push(task, arena, &result, out, err);
}

bool group_join_give_unmatched(Task *task, const Plan *join, size_t side, const Batch *batch, Selection rows,
                               Consumer *out, Error *err) {
    Arena *arena = arena_child(task->arena);
    bool ok = rows.count == 0 || give_padded_rows(task, arena, join, side, batch, rows, out, err);
    arena_free(arena);
    return ok;
}
