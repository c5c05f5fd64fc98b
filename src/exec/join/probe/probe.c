/* Streams the left side of a join past the table, and makes of the pairs what the join's type calls for. */
#include "eval/slices.h"
#include "exec/join/probe/best_pairs.h"
#include "exec/join/probe/group_join.h"
#include "vector/mask.h"

struct JoinProbe {
    Consumer consumer;
    Consumer *out;
    Task *task;
    const Plan *join;
    PairLayout output;
    BestPairs *best;       /* NULL unless the join has a ranking that is worth applying */
    GroupJoin *group_join; /* NULL unless it has calls */
    LeftMarks *left_marks; /* NULL unless the right side comes in parts */
    uint64_t *seen_keys;   /* where only keys decide which right rows match: the first row of each key met so far */

    /* The batch in hand. */
    uint32_t unreported; /* in an outer join, the first left row that no pair has been given for */
    uint8_t matched[BATCH_ROWS];
    uint32_t first_matches[BATCH_ROWS];
    PairFinder finder;
};

/* ---- Marks, for a right side that comes in parts ---- */

static void load_marks(JoinProbe *probe, uint32_t rows) {
    const LeftMarks *marks = probe->left_marks;
    memset(probe->matched, 0, rows);
    for (uint32_t row = 0; marks && row < rows; row++) {
        probe->matched[row] = bitmap_get(marks->bits, marks->position + row);
    }
}

static void store_marks(JoinProbe *probe, uint32_t rows) {
    LeftMarks *marks = probe->left_marks;
    for (uint32_t row = 0; marks && row < rows; row++, marks->position++) {
        marks->bits[marks->position / 64] |= (uint64_t)probe->matched[row] << marks->position % 64;
    }
}

static bool has_more_parts(const JoinProbe *probe) { return probe->left_marks && !probe->left_marks->is_last_part; }

/* ---- Giving pairs ---- */

static bool is_every_row_once(const uint32_t *rows, uint32_t count, uint32_t batch_rows) {
    uint32_t difference = count ^ batch_rows;
    for (uint32_t at = 0; count == batch_rows && at < count; at++) {
        difference |= rows[at] ^ at;
    }
    return difference == 0;
}

/* `extra` is the column that comes from neither side, if the output has one. */
static bool emit(JoinProbe *probe, PairSide sides[2], uint32_t count, const Vector *extra, Error *err) {
    Arena *scratch = probe->finder.pair_scratch;
    if (count == 0) {
        return true;
    }
    if (sides[0].rows && is_every_row_once(sides[0].rows, count, probe->finder.left->rows)) {
        sides[0].rows = NULL;
    }
    Batch batch = pair_batch(scratch, &probe->output, sides, count);
    for (size_t at = 0; at < batch.column_count; at++) {
        batch.columns[at] = probe->output.sides[at] == 2 ? extra : batch.columns[at];
    }
    pairs_name_dictionaries(scratch, &probe->output, probe->finder.table->dictionary_ids, &batch);
    return task_push(probe->task, scratch, &batch, probe->out, err);
}

static bool emit_pairs(JoinProbe *probe, PairList pairs, uint64_t *present, Error *err) {
    PairSide sides[] = {{.batch = probe->finder.left, .rows = pairs.left_rows},
                        {.batch = probe->finder.right, .rows = pairs.right_rows, .present = present}};
    Vector numbers = {
        .type = type_of(TYPE_INT), .count = pairs.count, .validity = present, .values = (void *)pairs.right_rows};
    return emit(probe, sides, pairs.count, &numbers, err);
}

/* Gives the pairs, and between them each left row that has been passed with no match. */
static bool emit_outer_pairs(JoinProbe *probe, PairList pairs, bool last, Error *err) {
    Arena *scratch = probe->finder.pair_scratch;
    uint32_t left_count = probe->finder.left->rows, unreported = probe->unreported, count = 0;
    size_t room = (size_t)pairs.count + left_count;
    uint32_t *left_rows = arena_allocate(scratch, room * sizeof(uint32_t));
    uint32_t *right_rows = arena_allocate(scratch, room * sizeof(uint32_t));
    uint8_t *is_pair = arena_allocate(scratch, room);
    for (size_t at = 0; at < (size_t)pairs.count + last; at++) {
        uint32_t row = at < pairs.count ? pairs.left_rows[at] : left_count;
        for (; unreported < row; unreported++) {
            left_rows[count] = unreported;
            right_rows[count] = is_pair[count] = 0;
            count += !probe->matched[unreported];
        }
        if (at < pairs.count) {
            is_pair[count] = 1;
            left_rows[count] = row;
            right_rows[count++] = pairs.right_rows[at];
            unreported = row + 1;
        }
    }
    probe->unreported = unreported;
    uint64_t *present = NULL;
    if (count > pairs.count) {
        present = arena_allocate(scratch, bitmap_words(count) * sizeof(uint64_t));
        mask_from_bytes(present, is_pair, count);
    }
    return emit_pairs(probe, (PairList){.left_rows = left_rows, .right_rows = right_rows, .count = count}, present,
                      err);
}

/* `last` if no more pairs will come for this batch. */
static bool emit_found_pairs(JoinProbe *probe, PairList pairs, bool last, Error *err) {
    if (has_more_parts(probe)) {
        for (uint32_t at = 0; at < pairs.count; at++) {
            probe->matched[pairs.left_rows[at]] = 1;
        }
    } else if (join_pads_right(probe->join->join.type)) {
        return emit_outer_pairs(probe, pairs, last, err);
    }
    return emit_pairs(probe, pairs, NULL, err);
}

static bool emit_round(JoinProbe *probe, Error *err) {
    PairFinder *finder = &probe->finder;
    do {
        Error failure;
        bool found_all = pair_finder_next(finder, UINT32_MAX, &failure);
        bool last = found_all && finder->round.is_last && !pair_finder_has_more(finder);
        if (!emit_found_pairs(probe, pair_finder_pairs(finder), last, err)) {
            return false;
        }
        if (!found_all && !probe->task->partition_satisfied) {
            *err = failure;
            return false;
        }
    } while (pair_finder_has_more(finder) && !probe->task->partition_satisfied);
    return true;
}

/* A key marks the same right rows every time, so pairing it again would only make the work quadratic. */
static bool flag_seen_keys(JoinProbe *probe, Error *err) {
    if (!pair_finder_match_rows(&probe->finder, probe->matched, probe->first_matches, err)) {
        return false;
    }
    for (uint32_t row = 0; row < probe->finder.left->rows; row++) {
        if (probe->matched[row]) {
            probe->matched[row] = bitmap_get(probe->seen_keys, probe->first_matches[row]);
            bitmap_set(probe->seen_keys, probe->first_matches[row]);
        } else {
            probe->matched[row] = 1;
        }
    }
    return true;
}

static bool probe_for_pairs(JoinProbe *probe, Error *err) {
    PairFinder *finder = &probe->finder;
    if ((probe->seen_keys && !flag_seen_keys(probe, err)) || !pair_finder_start(finder, err)) {
        return false;
    }
    do {
        if (!pair_finder_next_round(finder, err)) {
            return false;
        }
        if (probe->seen_keys) {
            pair_finder_drop_settled(finder, probe->matched);
        }
        if (!emit_round(probe, err)) {
            return false;
        }
    } while (!finder->round.is_last && !probe->task->partition_satisfied);
    return true;
}

static bool probe_for_best_pairs(JoinProbe *probe, Error *err) {
    PairList pairs;
    bool has_too_many_ties;
    if (!best_pairs_find(probe->best, &pairs, &has_too_many_ties, err)) {
        return false;
    }
    arena_reset(probe->finder.pair_scratch);
    return has_too_many_ties ? probe_for_pairs(probe, err) : emit_found_pairs(probe, pairs, true, err);
}

static bool probe_for_states(JoinProbe *probe, Error *err) {
    const Batch *left = probe->finder.left;
    if (!group_join_take_batch(probe->group_join, probe->matched, probe->out, err)) {
        return false;
    }
    store_marks(probe, left->rows);
    if (!join_pads_right(probe->join->join.type) || has_more_parts(probe)) {
        return true;
    }
    uint32_t unmatched[BATCH_ROWS], count = 0;
    for (uint32_t row = 0; row < left->rows; row++) {
        unmatched[count] = row;
        count += !probe->matched[row];
    }
    return group_join_give_unmatched(probe->task, probe->join, 0, left, (Selection){.rows = unmatched, .count = count},
                                     probe->out, err);
}

/* ---- Giving left rows by whether they have a pair ---- */

/* Whether `key IN (right keys)` is NULL for a row that has no match. */
static bool is_unknown(const JoinProbe *probe, uint32_t row) {
    const JoinTable *table = probe->finder.table;
    return probe->join->join.is_null_aware && (table->build_side.rows > 0 || !table->is_whole) &&
           (table->has_null_key || !vector_is_valid(probe->finder.keys.columns[0], row));
}

static bool emit_by_existence(JoinProbe *probe, Error *err) {
    PairFinder *finder = &probe->finder;
    arena_reset(finder->pair_scratch);
    uint32_t rows = finder->left->rows, count = 0;
    if (probe->join->join.type == JOIN_MARK) {
        Vector marks = {.type = type_of(TYPE_BOOLEAN), .count = rows, .values = probe->matched};
        for (uint32_t row = 0; probe->join->join.is_null_aware && row < rows; row++) {
            if (!probe->matched[row] && is_unknown(probe, row)) {
                vector_set_null(finder->pair_scratch, &marks, row);
            }
        }
        return emit(probe, (PairSide[2]){{.batch = finder->left}}, rows, &marks, err);
    }
    uint8_t wanted = probe->join->join.type == JOIN_LEFT_SEMI;
    for (uint32_t row = 0; row < rows; row++) {
        finder->left_rows[count] = row;
        count += (probe->matched[row] == wanted) & !is_unknown(probe, row);
    }
    return emit(probe, (PairSide[2]){{.batch = finder->left, .rows = finder->left_rows}}, count, NULL, err);
}

static bool probe_in_slices(JoinProbe *probe, const Batch *left, uint32_t slice_rows, Error *err) {
    Arena *scratch = arena_child(probe->task->arena);
    bool ok = true;
    for (uint32_t row = 0; ok && row < left->rows && !probe->task->partition_satisfied; row += slice_rows) {
        arena_reset(scratch);
        Batch slice = batch_slice(scratch, left, row, MIN(left->rows - row, slice_rows));
        ok = probe->consumer.consume(&probe->consumer, &slice, err);
    }
    arena_free(scratch);
    return ok;
}

/* A failure may lie past a row's first match, or past the rows that satisfy the partition. So after one, the rows are
 * tried one by one, each with its pairs in a nested loop's order. */
static bool probe_for_existence(JoinProbe *probe, const Batch *left, Error *err) {
    if (!pair_finder_match_rows(&probe->finder, probe->matched, probe->first_matches, err)) {
        bool was_in_order = !probe->finder.searcher || searcher_keep_order(probe->finder.searcher);
        bool may_do_better = (left->rows > 1 || !was_in_order) && eval_error_is_about_a_value(err);
        return may_do_better && probe_in_slices(probe, left, 1, err);
    }
    store_marks(probe, left->rows);
    return has_more_parts(probe) || emit_by_existence(probe, err);
}

/* ---- The consumer ---- */

static bool probe_consume(Consumer *self, const Batch *batch, Error *err) {
    JoinProbe *probe = (JoinProbe *)self;
    if (probe->best && batch->rows > best_pairs_most_rows(probe->best)) {
        return probe_in_slices(probe, batch, best_pairs_most_rows(probe->best), err);
    }
    if (!pair_finder_load(&probe->finder, batch, err)) {
        return evaluator_recover(probe->finder.key_evaluator, probe->task, batch, self, err);
    }
    load_marks(probe, batch->rows);
    if (probe->group_join) {
        return probe_for_states(probe, err);
    }
    if (!join_gives_right(probe->join->join.type)) {
        return probe_for_existence(probe, batch, err);
    }
    probe->unreported = 0;
    bool ok = probe->best ? probe_for_best_pairs(probe, err) : probe_for_pairs(probe, err);
    store_marks(probe, batch->rows);
    return ok;
}

JoinProbe *join_probe_new(Task *task, Arena *arena, const Plan *join, const JoinTable *table, LeftMarks *left_marks,
                          Error *err) {
    JoinProbe *probe = ARENA_NEW(arena, JoinProbe);
    probe->consumer = (Consumer){.consume = probe_consume, .only_borrows = !table->search};
    probe->task = task;
    probe->join = join;
    probe->left_marks = left_marks;
    probe->output = pair_layout(arena, join, join->output);
    if (!pair_finder_open(&probe->finder, task, arena, join, table, err)) {
        return NULL;
    }
    bool keys_are_unique = table->index.bitmap && !table->index.starts;
    if (!join_gives_left(join->join.type) && !join->join.condition && !keys_are_unique) {
        probe->seen_keys = ARENA_ARRAY(arena, uint64_t, bitmap_words(table->build_side.rows));
    }
    if (join->join.calls.count) {
        probe->group_join = group_join_new(arena, join, &probe->finder, err);
        return probe->group_join ? probe : NULL;
    }
    if (best_pairs_are_worth_finding(join, table)) {
        probe->best = best_pairs_new(arena, join, &probe->finder, err);
        return probe->best ? probe : NULL;
    }
    return probe;
}

Consumer *join_probe_begin(JoinProbe *probe, uint32_t partition, Consumer *out) {
    probe->out = out;
    pair_finder_start_partition(&probe->finder, partition);
    return &probe->consumer;
}

bool join_probe_end(JoinProbe *probe, Error *err) {
    return !probe->group_join || group_join_finish(probe->group_join, probe->out, err);
}

static bool probe_open(Operator *self, Error *err) {
    self->state =
        join_probe_new(self->task, self->arena, self->rdd->parameters, operator_broadcast(self, 1), NULL, err);
    return self->state;
}

static bool probe_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    JoinProbe *probe = self->state;
    if (probe->finder.table->build_side.rows == 0 && !join_keeps_unmatched_left_rows(probe->join->join.type)) {
        return true;
    }
    return operator_compute_parent(self, 0, partition, join_probe_begin(probe, partition, out), err) &&
           join_probe_end(probe, err);
}

const RddKind probe_rdd = {.name = "probe", .codec = &plan_parameters, .open = probe_open, .compute = probe_compute};

const Rdd *lower_join(const Lowering *lowering, const Plan *join, const Rdd *left, Stage *table) {
    Arena *arena = lowering->arena;
    left = lower_balanced_left_side(lowering, join, left);
    DependencyList dependencies = dependency_list(arena, dependency_one_to_one(left));
    list_push(arena, &dependencies, dependency_broadcast(table));
    if (!join_marks_right_rows(join)) {
        const Rdd *probe = lower_rdd(lowering, &probe_rdd, join, left->partition_count, dependencies);
        return join->join.keys.count ? probe : lower_as_cartesian(lowering, probe, left->partition_count, 1);
    }
    const Rdd *probe =
        lower_rdd(lowering, &probe_rdd, join_with_row_numbers(arena, join, join_stored_columns(arena, join)),
                  left->partition_count, dependencies);
    return lower_build_side(lowering, join, probe, table);
}
