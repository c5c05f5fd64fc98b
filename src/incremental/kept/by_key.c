/* by_key.c: keeping the rows of the key's values whose files have not changed, and computing those of the others. */
#include "incremental/kept/update.h"

#include "vector/compare.h"

/* A merged part may keep this much, or else this share of the size of its files. A trial may read the last share. */
enum { SMALL_SIZE = 8 << 20, FILES_PER_KEPT_SIZE = 8, FILES_PER_TRIED_SIZE = 32 };

static void want(Recomputation *recomputation, PartUpdate *update, size_t unit) {
    key_choice_add(recomputation->read_snapshot->arena, &update->keys, &update->part->values->all.items[unit]);
    update->wanted++;
}

/* Taking out the old rows costs little beside computing the others again, unless there are hardly any of those. */
static bool take_over(Recomputation *recomputation, PartUpdate *update) {
    Arena *scratch = recomputation->read_snapshot->arena;
    FileChanges changes = file_changes_between(scratch, update->old->units, update->next->units);
    for (size_t at = 0; at < update->next->units.count; at++) {
        if (changes.origins[at] == FILE_ADDED) {
            want(recomputation, update, at);
        }
    }
    for (size_t at = 0; at < changes.removed.count; at++) {
        list_push(scratch, &update->outdated, update->old->units.items[changes.removed.items[at]].path);
    }
    update->dropped = update->outdated.count;
    enum { MOST_CHANGED_PERCENT = 90 };
    return 100 * update->dropped <= MOST_CHANGED_PERCENT * update->old->units.count &&
           key_values_can_be_tested(update->part->keyed->key, MAX(update->wanted, update->dropped));
}

void by_key_compare(Recomputation *recomputation, PartUpdate *update) {
    Arena *arena = recomputation->kept->counted.arena;
    const KeyValues *values = update->part->values;
    KeptPart *next = update->next;
    for (const KeyValue *value = values->all.items; value < values->all.items + values->all.count; value++) {
        list_push(arena, &next->units, (FileStamp){.path = arena_str(arena, value->name), .stamp = value->stamps});
    }
    next->groups = ARENA_ARRAY(arena, uint32_t, next->units.count);
    list_push(arena, &next->spans_of_groups, SPAN_NONE);
    if (update->old && !take_over(recomputation, update)) {
        *update = (PartUpdate){.part = update->part, .next = next, .reason = STR("too much of its input has changed")};
    }
    for (size_t at = 0; !update->old && at < next->units.count; at++) {
        want(recomputation, update, at);
    }
    key_choice_complete(&update->keys);
}

/* ---- Computing. ---- */

static void add_rows(Recomputation *recomputation, KeptPart *part, StoredRows rows) {
    for (size_t at = 0; at < rows.count; at++) {
        list_push(recomputation->kept->counted.arena, &part->blocks, (GroupedBlock){.stored = rows.items[at]});
    }
}

static bool may_hold(ColumnStatistics bounds, const Vector *value) {
    return !bounds.minimum || !vector_is_valid(value, 0) ||
           (vector_compare_rows(bounds.minimum, 0, value, 0) <= 0 &&
            vector_compare_rows(value, 0, bounds.maximum, 0) <= 0);
}

/* Takes over the blocks whose bounds rule out every outdated value, and gives the others. */
static bool take_untouched(Recomputation *recomputation, PartUpdate *update, StoredRows *touched, Error *err) {
    Arena *scratch = recomputation->read_snapshot->arena;
    ExprList key = update->part->keyed->key;
    Batch *values = ARENA_ARRAY(scratch, Batch, update->outdated.count);
    for (size_t at = 0; at < update->outdated.count; at++) {
        if (!key_value_decode(scratch, update->outdated.items[at], key, &values[at], err)) {
            return false;
        }
    }
    size_t column = expr_find_column(update->part->plan->output, key.items[0]->id);
    for (size_t at = 0; at < update->old->blocks.count; at++) {
        const StoredBlock *stored = update->old->blocks.items[at].stored;
        bool is_touched = false;
        for (size_t value = 0; !is_touched && value < update->outdated.count; value++) {
            is_touched = !stored->statistics || may_hold(stored->statistics[column], values[value].columns[0]);
        }
        if (is_touched) {
            list_push(scratch, touched, stored);
        } else {
            list_push(recomputation->kept->counted.arena, &update->next->blocks, (GroupedBlock){.stored = stored});
        }
    }
    return true;
}

static bool drop_outdated(Recomputation *recomputation, PartUpdate *update, Error *err) {
    Arena *arena = recomputation->read_snapshot->arena;
    Semantics semantics = recomputation->read_snapshot->optimization.semantics;
    StoredRows touched = {0}, rest;
    if (!take_untouched(recomputation, update, &touched, err)) {
        return false;
    }
    if (!touched.count) {
        return true;
    }
    const Expr *test = key_values_condition(arena, update->part->keyed->key, update->outdated, semantics, err);
    test =
        test ? expr_call(arena, STR("<=>"), EXPR_LIST(arena, test, expr_boolean(arena, true)), semantics, err) : NULL;
    test = test ? expr_call(arena, STR("not"), EXPR_LIST(arena, test), semantics, err) : NULL;
    const Plan *old = plan_stored(arena, STR("kept rows"), touched, update->part->plan->output);
    if (!test || !update_run(recomputation, plan_filter(arena, old, test), (FileChoice){0}, NULL, &rest, err)) {
        return false;
    }
    add_rows(recomputation, update->next, rest);
    return true;
}

/* With NULL, all values. */
static bool compute_values(Recomputation *recomputation, const PartUpdate *update, const KeyChoice *choice,
                           StoredRows *rows, Error *err) {
    const ReadSnapshot *read_snapshot = recomputation->read_snapshot;
    const Part *part = update->part;
    const Plan *plan = recompute_use_caches(recomputation, part->plan, update, err);
    if (plan && choice) {
        plan = key_choice_filter(read_snapshot->arena, choice, part->keyed->key, plan,
                                 read_snapshot->optimization.semantics, err);
    }
    FileChoice files = {.locations = part->locations, .paths = choice ? choice->paths : update->keys.paths};
    return plan && update_run(recomputation, plan, files, NULL, rows, err);
}

bool by_key_is_too_large(const Recomputation *recomputation, const Part *part, StoredRows rows, size_t times) {
    uint64_t size = 0;
    for (size_t at = 0; at < rows.count; at++) {
        size += times * block_size(rows.items[at]->block);
    }
    return recomputation->division.is_merged && size > MAX(SMALL_SIZE, part->keyed->size / FILES_PER_KEPT_SIZE);
}

/* One value of many tells early, and at little cost, whether all are worth keeping. */
static bool try_one_value(Recomputation *recomputation, PartUpdate *update, Error *err) {
    Arena *arena = recomputation->read_snapshot->arena;
    const Part *part = update->part;
    size_t count = part->values->all.count;
    uint64_t size = survey_total(recomputation->survey, survey_locations_of(arena, part->plan)).size;
    uint64_t tried_size = size - part->keyed->size + part->keyed->size / MAX(count, 1);
    if (!recomputation->division.is_merged || size < SMALL_SIZE || tried_size > size / FILES_PER_TRIED_SIZE ||
        update_calls_python(part->plan)) {
        return true;
    }
    KeyChoice choice = {0};
    key_choice_add(arena, &choice, &part->values->all.items[count / 2]);
    key_choice_complete(&choice);
    StoredRows rows;
    if (!compute_values(recomputation, update, &choice, &rows, err)) {
        return false;
    }
    enum { FEW_ROWS = 256 }; /* whose blocks are mostly spare room */
    uint64_t row_count = 0;
    for (size_t at = 0; at < rows.count; at++) {
        row_count += block_rows(rows.items[at]->block);
    }
    return row_count <= FEW_ROWS || !by_key_is_too_large(recomputation, part, rows, count) ||
           error_set(err, ERR_STATES_TOO_LARGE);
}

bool by_key_compute(Recomputation *recomputation, PartUpdate *update, Error *err) {
    if (!(update->old ? drop_outdated : try_one_value)(recomputation, update, err)) {
        return false;
    }
    StoredRows rows = {0};
    if ((update->wanted || !update->old) &&
        !compute_values(recomputation, update, update->old ? &update->keys : NULL, &rows, err)) {
        return false;
    }
    add_rows(recomputation, update->next, rows);
    return true;
}
