/* Streams the left side of a join past the table. With no keys this is a nested loop.
 *
 * A batch's candidates are expanded into at most BATCH_ROWS pairs at a time, in the order of the left rows. Pairs whose
 * keys differ or whose condition fails are dropped, and the join's type decides what becomes of the rest. */
#include "exec/join/join.h"
#include "exec/join/pairs.h"
#include "vector/compare.h"

typedef struct JoinProbe {
    Consumer consumer;
    Consumer *out;
    Task *task;
    const Plan *join;
    const JoinTable *table;
    Evaluator *key_evaluator;
    PairCondition condition;
    PairLayout output;
    Arena *batch_scratch, *pair_scratch;
    uint64_t *seen_keys; /* where only keys decide which right rows match: the first row of each key met so far */

    /* The batch in hand. */
    const Batch *left;
    JoinKeys keys;
    Candidates candidates;
    uint32_t cursor;     /* the first candidate that this pass has not expanded */
    uint32_t unreported; /* in an outer join, the first left row that no pair has been given for */
    uint8_t matched[BATCH_ROWS];
    uint32_t first_matches[BATCH_ROWS];
    uint32_t pair_count;
    uint32_t left_rows[BATCH_ROWS], right_rows[BATCH_ROWS];
} JoinProbe;

static void expand_unique(JoinProbe *probe) {
    const Candidates *found = &probe->candidates;
    const uint32_t *order = probe->table->index.order;
    memcpy(probe->left_rows, found->rows, found->count * sizeof(uint32_t));
    if (!order) {
        memcpy(probe->right_rows, found->next, found->count * sizeof(uint32_t));
    }
    for (size_t at = 0, count = found->count; order && at < count; at++) {
        probe->right_rows[at] = order[found->next[at]];
    }
    probe->pair_count = probe->cursor = found->count;
}

/* Takes up to `limit` right rows from each candidate, until the list of pairs is full. */
static void expand(JoinProbe *probe, uint32_t limit) {
    Candidates *found = &probe->candidates;
    const uint32_t *order = probe->table->index.order, *tags = probe->table->index.tags;
    size_t count = 0, at = probe->cursor;
    while (at < found->count && count < BATCH_ROWS) {
        uint32_t row = found->rows[at], next = found->next[at], wanted = MIN(found->end[at] - next, limit);
        uint32_t taken = MIN(wanted, (uint32_t)(BATCH_ROWS - count));
        for (uint32_t position = next; position < next + taken; position++) {
            probe->left_rows[count] = row;
            probe->right_rows[count] = order ? order[position] : position;
            count += !tags || tags[position] == found->tags[at];
        }
        found->next[at] = next + taken;
        at += taken == wanted;
    }
    probe->cursor = (uint32_t)at;
    probe->pair_count = (uint32_t)count;
}

static void drop_unequal_keys(JoinProbe *probe) {
    uint8_t equal[BATCH_ROWS];
    memset(equal, 1, probe->pair_count);
    for (size_t key = 0; key < probe->keys.count; key++) {
        vector_match(probe->keys.columns[key], probe->left_rows, probe->table->keys.columns[key], probe->right_rows,
                     probe->pair_count, equal);
    }
    size_t kept = 0;
    for (size_t at = 0, count = probe->pair_count; at < count; at++) {
        probe->left_rows[kept] = probe->left_rows[at];
        probe->right_rows[kept] = probe->right_rows[at];
        kept += equal[at] != 0;
    }
    probe->pair_count = (uint32_t)kept;
}

/* Leaves the next matching pairs, possibly none, in the probe. On failure, those before the pair that fails. */
static bool next_pairs(JoinProbe *probe, uint32_t limit, Error *err) {
    const JoinIndex *index = &probe->table->index;
    arena_reset(probe->pair_scratch);
    if (index->bitmap && !index->starts) {
        expand_unique(probe);
    } else {
        expand(probe, limit);
    }
    if (!join_index_is_exact(index)) {
        drop_unequal_keys(probe);
    }
    PairSide sides[] = {{.batch = probe->left, .rows = probe->left_rows},
                        {.batch = &probe->table->build_side, .rows = probe->right_rows}};
    Selection kept;
    bool ok = pair_condition_select(&probe->condition, probe->pair_scratch, sides, probe->pair_count, &kept, err);
    for (size_t at = 0; kept.rows && at < kept.count; at++) {
        probe->left_rows[at] = probe->left_rows[kept.rows[at]];
        probe->right_rows[at] = probe->right_rows[kept.rows[at]];
    }
    probe->pair_count = kept.count;
    return ok && cancel_check(probe->task->cancel, err);
}

static bool is_every_row_once(const uint32_t *rows, uint32_t count, uint32_t batch_rows) {
    uint32_t difference = count ^ batch_rows;
    for (uint32_t at = 0; count == batch_rows && at < count; at++) {
        difference |= rows[at] ^ at;
    }
    return difference == 0;
}

/* `extra` is the column that comes from neither side, if the output has one. */
static bool emit(JoinProbe *probe, PairSide sides[2], uint32_t count, const Vector *extra, Error *err) {
    if (count == 0) {
        return true;
    }
    if (sides[0].rows && is_every_row_once(sides[0].rows, count, probe->left->rows)) {
        sides[0].rows = NULL;
    }
    Batch batch = pair_batch(probe->pair_scratch, &probe->output, sides, count);
    for (size_t at = 0; at < batch.column_count; at++) {
        batch.columns[at] = probe->output.sides[at] == 2 ? extra : batch.columns[at];
    }
    return task_push(probe->task, probe->pair_scratch, &batch, probe->out, err);
}

static bool emit_pairs(JoinProbe *probe, const uint32_t *left_rows, uint32_t *right_rows, uint64_t *present,
                       uint32_t count, Error *err) {
    PairSide sides[] = {{.batch = probe->left, .rows = left_rows},
                        {.batch = &probe->table->build_side, .rows = right_rows, .present = present}};
    Vector numbers = {.type = type_of(TYPE_INT), .count = count, .validity = present, .values = right_rows};
    return emit(probe, sides, count, &numbers, err);
}

/* Gives the pairs, and between them each left row that has been passed with no match. */
static bool emit_outer_pairs(JoinProbe *probe, bool last, Error *err) {
    size_t room = (size_t)probe->pair_count + probe->left->rows, count = 0;
    uint32_t *left_rows = arena_allocate(probe->pair_scratch, room * sizeof(uint32_t));
    uint32_t *right_rows = arena_allocate(probe->pair_scratch, room * sizeof(uint32_t));
    uint64_t *present = ARENA_ARRAY(probe->pair_scratch, uint64_t, bitmap_words(room));
    for (size_t at = 0; at < (size_t)probe->pair_count + last; at++) {
        uint32_t row = at < probe->pair_count ? probe->left_rows[at] : probe->left->rows;
        for (; probe->unreported < row; probe->unreported++, count++) {
            left_rows[count] = probe->unreported;
            right_rows[count] = 0;
        }
        if (at < probe->pair_count) {
            bitmap_set(present, count);
            left_rows[count] = row;
            right_rows[count++] = probe->right_rows[at];
            probe->unreported = row + 1;
        }
    }
    return emit_pairs(probe, left_rows, right_rows, count == probe->pair_count ? NULL : present, (uint32_t)count, err);
}

/* `last` if no more pairs will come for this batch. */
static bool emit_found_pairs(JoinProbe *probe, bool last, Error *err) {
    if (join_pads_right(probe->join->join.type)) {
        return emit_outer_pairs(probe, last, err);
    }
    return emit_pairs(probe, probe->left_rows, probe->right_rows, NULL, probe->pair_count, err);
}

static bool probe_for_pairs(JoinProbe *probe, Error *err) {
    probe->cursor = probe->unreported = 0;
    do {
        Error failure;
        bool found_all = next_pairs(probe, UINT32_MAX, &failure);
        if (!emit_found_pairs(probe, found_all && probe->cursor == probe->candidates.count, err)) {
            return false;
        }
        if (!found_all && !probe->task->partition_satisfied) {
            *err = failure;
            return false;
        }
    } while (probe->cursor < probe->candidates.count && !probe->task->partition_satisfied);
    return true;
}

static void drop_settled_candidates(JoinProbe *probe) {
    Candidates *found = &probe->candidates;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < found->count; at++) {
        found->rows[kept] = found->rows[at];
        found->next[kept] = found->next[at];
        found->end[kept] = found->end[at];
        found->tags[kept] = found->tags[at];
        kept += !probe->matched[found->rows[at]] & (found->next[at] < found->end[at]);
    }
    found->count = kept;
}

/* One match settles a row, so each pass tries twice as many right rows as the last, for the rows that are left. */
static bool find_matched_rows(JoinProbe *probe, Error *err) {
    Candidates *found = &probe->candidates;
    const JoinIndex *index = &probe->table->index;
    bool found_is_matched = join_index_is_exact(index) && !probe->condition.evaluator;
    memset(probe->matched, 0, probe->left->rows);
    for (size_t at = 0; found_is_matched && at < found->count; at++) {
        probe->matched[found->rows[at]] = 1;
        probe->first_matches[found->rows[at]] = found->next[at];
    }
    for (uint32_t limit = 2; !found_is_matched && found->count > 0; limit = MIN(2 * limit, (uint32_t)BATCH_ROWS)) {
        for (probe->cursor = 0; probe->cursor < found->count;) {
            bool found_all = next_pairs(probe, limit, err);
            for (size_t at = 0; at < probe->pair_count; at++) {
                uint32_t row = probe->left_rows[at];
                probe->first_matches[row] = probe->matched[row] ? probe->first_matches[row] : probe->right_rows[at];
                probe->matched[row] = 1;
            }
            if (!found_all) {
                /* A row alone is settled by a match before the pair that failed. */
                return probe->left->rows == 1 && probe->matched[0] && eval_error_is_about_a_value(err);
            }
        }
        if (index->bitmap && !index->starts) {
            break;
        }
        drop_settled_candidates(probe);
    }
    return true;
}

/* A key marks the same right rows every time, so pairing it again would only make the work quadratic. */
static bool drop_seen_keys(JoinProbe *probe, Error *err) {
    if (!find_matched_rows(probe, err)) {
        return false;
    }
    for (uint32_t row = 0; row < probe->left->rows; row++) {
        if (probe->matched[row]) {
            probe->matched[row] = bitmap_get(probe->seen_keys, probe->first_matches[row]);
            bitmap_set(probe->seen_keys, probe->first_matches[row]);
        } else {
            probe->matched[row] = 1;
        }
    }
    if (!join_index_is_exact(&probe->table->index)) {
        join_index_find(&probe->table->index, probe->keys, probe->batch_scratch, &probe->candidates);
    }
    drop_settled_candidates(probe);
    return true;
}

/* Whether `key IN (right keys)` is NULL for a row that has no match. */
static bool is_unknown(const JoinProbe *probe, uint32_t row) {
    return probe->join->join.is_null_aware && probe->table->build_side.rows > 0 &&
           (probe->table->has_null_key || !vector_is_valid(probe->keys.columns[0], row));
}

/* After a failure, which may lie past a row's first match, or past the rows that satisfy the partition. */
static bool probe_row_by_row(JoinProbe *probe, Error *err) {
    const Batch *left = probe->left;
    bool ok = left->rows > 1 && eval_error_is_about_a_value(err);
    Arena *scratch = arena_child(probe->task->arena);
    for (uint32_t row = 0; ok && row < left->rows && !probe->task->partition_satisfied; row++) {
        arena_reset(scratch);
        Batch one = batch_slice(scratch, left, row, 1);
        ok = probe->consumer.consume(&probe->consumer, &one, err);
    }
    arena_free(scratch);
    return ok;
}

static bool probe_for_existence(JoinProbe *probe, Error *err) {
    if (!find_matched_rows(probe, err)) {
        return probe_row_by_row(probe, err);
    }
    arena_reset(probe->pair_scratch);
    uint32_t rows = probe->left->rows, count = 0;
    if (probe->join->join.type == JOIN_MARK) {
        Vector marks = {.type = type_of(TYPE_BOOLEAN), .count = rows, .values = probe->matched};
        for (uint32_t row = 0; probe->join->join.is_null_aware && row < rows; row++) {
            if (!probe->matched[row] && is_unknown(probe, row)) {
                vector_set_null(probe->pair_scratch, &marks, row);
            }
        }
        return emit(probe, (PairSide[2]){{.batch = probe->left}}, rows, &marks, err);
    }
    uint8_t wanted = probe->join->join.type == JOIN_LEFT_SEMI;
    for (uint32_t row = 0; row < rows; row++) {
        probe->left_rows[count] = row;
        count += (probe->matched[row] == wanted) & !is_unknown(probe, row);
    }
    return emit(probe, (PairSide[2]){{.batch = probe->left, .rows = probe->left_rows}}, count, NULL, err);
}

static bool probe_consume(Consumer *self, const Batch *batch, Error *err) {
    JoinProbe *probe = (JoinProbe *)self;
    Batch keys;
    arena_reset(probe->batch_scratch);
    if (!evaluator_run(probe->key_evaluator, batch, &keys, err)) {
        return task_push_before_failure(probe->task, batch, (Selection){.count = keys.rows}, self, err);
    }
    probe->left = batch;
    probe->keys = (JoinKeys){.columns = keys.columns,
                             .null_safe = probe->table->keys.null_safe,
                             .count = keys.column_count,
                             .rows = batch->rows};
    join_index_find(&probe->table->index, probe->keys, probe->batch_scratch, &probe->candidates);
    if (probe->seen_keys && !drop_seen_keys(probe, err)) {
        return false;
    }
    JoinType type = probe->join->join.type;
    bool existence = type == JOIN_LEFT_SEMI || type == JOIN_LEFT_ANTI || type == JOIN_MARK;
    return existence ? probe_for_existence(probe, err) : probe_for_pairs(probe, err);
}

Consumer *join_probe_new(Task *task, Arena *arena, const Plan *join, const JoinTable *table, Consumer *out,
                         Error *err) {
    JoinProbe *probe = ARENA_NEW(arena, JoinProbe);
    probe->consumer.consume = probe_consume;
    probe->out = out;
    probe->task = task;
    probe->join = join;
    probe->table = table;
    bool keys_are_unique = table->index.bitmap && !table->index.starts;
    if (!join_gives_left(join->join.type) && !join->join.condition && !keys_are_unique) {
        probe->seen_keys = ARENA_ARRAY(arena, uint64_t, bitmap_words(table->build_side.rows));
    }
    probe->output = pair_layout(arena, join, join->output);
    probe->batch_scratch = arena_child(arena);
    probe->pair_scratch = arena_child(arena);
    probe->key_evaluator = evaluator_new(arena, plan_child(join, 0)->output, join_key_sides(arena, join, 0), err);
    return probe->key_evaluator && pair_condition_open(arena, join, &probe->condition, err) ? &probe->consumer : NULL;
}

static bool probe_open(Operator *self, Error *err) {
    self->state =
        join_probe_new(self->task, self->arena, self->rdd->parameters, operator_broadcast(self, 1), NULL, err);
    return self->state;
}

static bool probe_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    JoinProbe *probe = self->state;
    JoinType type = probe->join->join.type;
    if (probe->table->build_side.rows == 0 && !join_pads_right(type) && type != JOIN_LEFT_ANTI && type != JOIN_MARK) {
        return true;
    }
    probe->out = out;
    evaluator_start_partition(probe->key_evaluator, partition);
    if (probe->condition.evaluator) {
        evaluator_start_partition(probe->condition.evaluator, partition);
    }
    return operator_compute_parent(self, 0, partition, &probe->consumer, err);
}

const RddKind probe_rdd = {.name = "probe", .codec = &plan_parameters, .open = probe_open, .compute = probe_compute};

const Rdd *lower_join(const Lowering *lowering, const Plan *join, const Rdd *left, Stage *table) {
    Arena *arena = lowering->arena;
    DependencyList dependencies = dependency_list(arena, dependency_one_to_one(left));
    list_push(arena, &dependencies, dependency_broadcast(table));
    if (!join_marks_right_rows(join)) {
        return lower_rdd(lowering, &probe_rdd, join, left->partition_count, dependencies);
    }
    const Rdd *probe =
        lower_rdd(lowering, &probe_rdd, join_with_row_numbers(arena, join), left->partition_count, dependencies);
    return lower_build_side(lowering, join, probe, table);
}
