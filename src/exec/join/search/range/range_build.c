/* range_build.c: sorting the right rows by key and value. */
#include "exec/join/search/range/range_private.h"

#include <math.h>

void range_mark_unsure(const Vector *operand, BoundCaveat caveat, uint8_t *unsure) {
    for (uint32_t row = 0; caveat == CAVEAT_NULL && operand->validity && row < operand->count; row++) {
        unsure[row] |= !vector_is_valid(operand, row);
    }
    for (uint32_t row = 0; caveat == CAVEAT_HUGE_OR_NAN && row < operand->count; row++) {
        bool is_tame = fabs(((const double *)operand->values)[row]) < RANGE_LARGEST_DOUBLE;
        unsure[row] |= !is_tame && vector_is_valid(operand, row);
    }
}

uint32_t range_usable_rows(const Batch *operands, const uint8_t *unsure, uint32_t *rows) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < operands->rows; row++) {
        rows[count] = row;
        count += !unsure[row];
    }
    for (size_t column = 0; column < operands->column_count; column++) {
        const uint64_t *validity = operands->columns[column]->validity;
        uint32_t before = count;
        count = validity ? 0 : before;
        for (uint32_t at = 0; validity && at < before; at++) {
            rows[count] = rows[at];
            count += bitmap_get(validity, rows[at]);
        }
    }
    return count;
}

typedef struct RangeBuild {
    const IndexRequest *request;
    RangeIndex *index;
    Arena *scratch;
    Selection rows; /* those that are indexed. The fields below have an entry for each */
    uint32_t *groups;
    OrderKey values[2];
} RangeBuild;

static void measure_guard_terms(const RangeBuild *build) {
    const RangeSearch *range = build->index->range;
    build->index->guard_spans = ARENA_ARRAY(build->request->arena, TermSpan, range->guards.count);
    for (size_t guard = 0; guard < range->guards.count; guard++) {
        const int64_t *terms = build->request->operands.columns[range->key_count + range->value_count + guard]->values;
        TermSpan span = {.least = INT64_MAX, .most = INT64_MIN};
        for (uint32_t at = 0; at < build->rows.count; at++) {
            span.least = MIN(span.least, terms[build->rows.rows[at]]);
            span.most = MAX(span.most, terms[build->rows.rows[at]]);
        }
        build->index->guard_spans[guard] = span;
    }
}

static bool group_rows(RangeBuild *build, Error *err) {
    const IndexRequest *request = build->request;
    RangeIndex *index = build->index;
    Batch keys = request->operands;
    keys.column_count = index->range->key_count;
    if (!keys.column_count) {
        index->keys.keys.rows = 1;
        index->group_starts = arena_copy(request->arena, (uint32_t[]){0, build->rows.count}, 2 * sizeof(uint32_t));
        return true;
    }
    build->groups = arena_try(build->scratch, build->rows.count, sizeof(uint32_t), err);
    if (!build->groups ||
        !key_groups_build(request->arena, &keys, build->rows, request->pool, &index->keys, build->groups, err)) {
        return false;
    }
    size_t group_count = index->keys.keys.rows;
    uint32_t *starts = arena_try(request->arena, group_count + 1, sizeof(uint32_t), err);
    if (!starts) {
        return false;
    }
    memset(starts, 0, (group_count + 1) * sizeof(uint32_t));
    for (uint32_t at = 0; at < build->rows.count; at++) {
        starts[build->groups[at] + 1]++;
    }
    for (size_t group = 0; group < group_count; group++) {
        starts[group + 1] += starts[group];
    }
    index->group_starts = starts;
    return true;
}

static bool prepare_values(RangeBuild *build, Error *err) {
    const IndexRequest *request = build->request;
    const RangeSearch *range = build->index->range;
    for (size_t value = 0; value < range->value_count; value++) {
        const Vector *values = request->operands.columns[range->key_count + value];
        values = build->rows.count == values->count ? values : vector_select(build->scratch, values, build->rows);
        if (values_need_ranks(values) &&
            !(build->index->ranks[value] = value_ranks_build(request->arena, &values, request->cancel, err))) {
            return false;
        }
        build->values[value] = (OrderKey){.values = values, .descending = range->descending[value]};
    }
    return true;
}

/* The entries by group, and within a group by value 0. */
static uint32_t *sort_entries(const RangeBuild *build, Error *err) {
    Vector groups = {.type = type_of(TYPE_INT), .count = build->rows.count, .values = build->groups};
    OrderKey keys[] = {{.values = &groups}, build->values[0]};
    bool has_groups = build->groups;
    size_t count = has_groups + MIN(build->index->range->value_count, 1);
    return (uint32_t *)row_order_sort(build->request->arena, keys + !has_groups, count, build->rows.count,
                                      build->request->cancel, err);
}

static bool rises_within_groups(const RangeIndex *index, const uint32_t *order) {
    for (uint32_t group = 0; group < index->keys.keys.rows; group++) {
        for (uint32_t at = index->group_starts[group] + 1; at < index->group_starts[group + 1]; at++) {
            if (order[at] < order[at - 1]) {
                return false;
            }
        }
    }
    return true;
}

static bool index_values(const RangeBuild *build, uint32_t *order, Error *err) {
    RangeIndex *index = build->index;
    Arena *arena = build->request->arena;
    uint32_t count = build->rows.count, group_count = index->keys.keys.rows;
    size_t value_count = index->range->value_count;
    uint64_t *words = arena_try(arena, count, value_count * sizeof(uint64_t), err);
    if (!words) {
        return false;
    }
    for (size_t value = 0; value < value_count; value++) {
        row_order_ranks(&build->values[value], (Selection){.rows = order, .count = count}, words + value * count);
    }
    for (uint32_t at = 0; count < build->request->operands.rows && at < count; at++) {
        order[at] = build->rows.rows[order[at]];
    }
    index->order = (RangeOrder){.rows = {.rows = order, .count = count},
                                .is_rising = rises_within_groups(index, order),
                                .is_one_each = true,
                                .is_in_rank_order = index->range->is_in_rank_order};
    if (value_count > 0 &&
        !sorted_words_build(arena, words, index->group_starts, group_count, &index->first_value, err)) {
        return false;
    }
    if (value_count < 2) {
        return true;
    }
    IntervalEnds *ends = &index->second_value;
    IntervalRows rows = {
        .order = order, .ends = words + count, .group_starts = index->group_starts, .group_count = group_count};
    if (!interval_ends_build(arena, rows, build->request->cancel, ends, err)) {
        return false;
    }
    index->order.rows = (Selection){.rows = ends->order, .count = count * (uint32_t)(ends->level_count + 1)};
    index->order.is_rising &= ends->level_count == 0;
    index->order.is_one_each = ends->disorder == 0;
    return true;
}

const void *range_index_build(const IndexRequest *request, Error *err) {
    const RangeSearch *range = request->search->details;
    RangeBuild build = {
        .request = request, .index = ARENA_NEW(request->arena, RangeIndex), .scratch = arena_child(request->arena)};
    build.index->range = range;
    for (const RangeBound *bound = range->bounds.items; bound != range->bounds.items + range->bounds.count; bound++) {
        range_mark_unsure(request->operands.columns[range->key_count + bound->value], bound->caveat, request->unsure);
    }
    uint32_t *rows = arena_try(build.scratch, request->operands.rows, sizeof(uint32_t), err);
    if (!rows) {
        return NULL;
    }
    build.rows = (Selection){.rows = rows, .count = range_usable_rows(&request->operands, request->unsure, rows)};
    bool ok = true;
    if (build.rows.count) {
        measure_guard_terms(&build);
        uint32_t *order = group_rows(&build, err) && prepare_values(&build, err) ? sort_entries(&build, err) : NULL;
        ok = order && index_values(&build, order, err);
    }
    arena_free(build.scratch);
    return ok ? build.index : NULL;
}
