/* group_join.c: counting each row's pairs, and giving the rows with their states. */
#include "exec/join/probe/group_join.h"

#include "exec/join/probe/stretch_tree.h"
#include "plan/column_map.h"

enum { LEAST_TREE_STRETCH = 3 * LEAF_POSITIONS };

/* Where an output column that is neither side's comes from. */
typedef struct StateSource {
    bool is_own;
    size_t state;
} StateSource;

struct GroupJoin {
    PairFinder *finder;
    Arena *arena, *scratch;
    size_t side;
    bool keeps_unmatched_rows;
    PairLayout output;
    StateSource *sources; /* beside the output */
    PairStates own;       /* of the calls that read only the grouped side, for the rows that are being given */
    PairStates others;    /* for each row of the grouped side */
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
    if (!pair_states_open(arena, join, own, self->scratch, &self->own, err) ||
        !pair_states_open(arena, join, others, self->scratch, &self->others, err)) {
        return false;
    }
    self->sources = ARENA_ARRAY(arena, StateSource, join->output.count);
    for (size_t at = 0; at < join->output.count; at++) {
        size_t among_own = expr_find_column(own, join->output.items[at]->id);
        size_t among_others = expr_find_column(others, join->output.items[at]->id);
        if (among_own != SIZE_MAX) {
            self->sources[at] = (StateSource){.is_own = true, .state = self->own.layout.results.items[among_own].state};
        } else if (among_others != SIZE_MAX) {
            self->sources[at].state = self->others.layout.results.items[among_others].state;
        }
    }
    return true;
}

GroupJoin *group_join_new(Arena *arena, const Plan *join, PairFinder *finder, Error *err) {
    GroupJoin *self = ARENA_NEW(arena, GroupJoin);
    self->finder = finder;
    self->arena = arena;
    self->scratch = arena_child(arena);
    self->side = join->join.grouped_side;
    self->keeps_unmatched_rows = join->join.type != JOIN_INNER;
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

/* Gives those of up to BATCH_ROWS rows from `first` that have a pair or are kept without one. */
static bool give_rows(GroupJoin *self, uint32_t first, Consumer *out, Error *err) {
    uint32_t span = MIN(grouped_rows(self)->rows - first, (uint32_t)BATCH_ROWS);
    uint32_t rows[BATCH_ROWS], offsets[BATCH_ROWS], count = 0;
    for (uint32_t at = 0; at < span; at++) {
        offsets[count] = at;
        rows[count] = first + at;
        count += self->keeps_unmatched_rows || self->pair_counts[first + at] > 0;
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
    for (size_t at = 0; at < batch.column_count; at++) {
        if (self->output.sides[at] == 2) {
            batch.columns[at] = (self->sources[at].is_own ? own : others).columns[self->sources[at].state];
        }
    }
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

bool group_join_take_batch(GroupJoin *self, Consumer *out, Error *err) {
    PairFinder *finder = self->finder;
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
