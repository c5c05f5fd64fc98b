/* Pairs of rows as batches, with no value copied. */
#include "exec/join/probe/pairs.h"

PairLayout pair_layout(Arena *arena, const Plan *join, ExprList columns) {
    PairLayout layout = {.count = columns.count,
                         .sides = ARENA_ARRAY(arena, uint8_t, columns.count),
                         .positions = ARENA_ARRAY(arena, uint32_t, columns.count)};
    for (size_t at = 0; at < columns.count; at++) {
        size_t side = 0, position = SIZE_MAX;
        while (side < 2 &&
               (position = expr_find_column(plan_child(join, side)->output, columns.items[at]->id)) == SIZE_MAX) {
            side++;
        }
        layout.sides[at] = (uint8_t)side;
        layout.positions[at] = (uint32_t)position;
    }
    return layout;
}

static const Vector *with_absent_rows(Arena *scratch, const Vector *source, const uint64_t *present) {
    Vector *result = arena_copy(scratch, source->form == VECTOR_CONSTANT ? vector_flatten(scratch, source) : source,
                                sizeof(*source));
    uint64_t *validity = arena_allocate(scratch, bitmap_words(source->count) * sizeof(uint64_t));
    for (size_t word = 0; word < bitmap_words(source->count); word++) {
        validity[word] = present[word] & (result->validity ? result->validity[word] : UINT64_MAX);
    }
    result->validity = validity;
    result->uniform = false;
    return result;
}

static const Vector *side_column(Arena *scratch, const PairSide *side, size_t position, uint32_t count) {
    const Vector *source = side->batch->columns[position];
    if (side->batch->rows == 0) {
        return vector_repeat(scratch, value_null(scratch, source->type), 0, count);
    }
    if (side->repeated) {
        return vector_repeat(scratch, source, side->rows[0], count);
    }
    return side->present ? with_absent_rows(scratch, source, side->present) : source;
}

/* Selecting a side's columns together composes the indexes that they share only once. */
static void select_side(Arena *scratch, const PairLayout *layout, const PairSide *side, size_t which, Batch *pairs) {
    Batch wanted = batch_new(scratch, layout->count, side->batch->rows);
    wanted.column_count = 0;
    for (size_t at = 0; at < layout->count; at++) {
        if (layout->sides[at] == which) {
            wanted.columns[wanted.column_count++] = side->batch->columns[layout->positions[at]];
        }
    }
    PairSide rest = *side;
    if (side->rows && !side->repeated && wanted.rows > 0) {
        wanted = batch_select(scratch, &wanted, (Selection){.rows = side->rows, .count = pairs->rows});
    }
    rest.batch = &wanted;
    for (size_t at = 0, next = 0; at < layout->count; at++) {
        if (layout->sides[at] == which) {
            pairs->columns[at] = side_column(scratch, &rest, next++, pairs->rows);
        }
    }
}

Batch pair_batch(Arena *scratch, const PairLayout *layout, const PairSide sides[2], uint32_t count) {
    Batch pairs = batch_new(scratch, layout->count, count);
    for (size_t side = 0; side < 2; side++) {
        if (sides[side].batch) {
            select_side(scratch, layout, &sides[side], side, &pairs);
        }
    }
    return pairs;
}

void pairs_name_dictionaries(Arena *scratch, const PairLayout *layout, const uint64_t *ids, Batch *pairs) {
    for (size_t at = 0; at < layout->count; at++) {
        if (layout->sides[at] == 1 && ids[layout->positions[at]] && pairs->columns[at]->form == VECTOR_DICTIONARY) {
            Vector *named = arena_copy(scratch, pairs->columns[at], sizeof(Vector));
            named->dictionary_id = ids[layout->positions[at]];
            pairs->columns[at] = named;
        }
    }
}

bool pair_evaluator_open(Arena *arena, const Plan *join, ExprList expressions, PairEvaluator *evaluator, Error *err) {
    ExprList columns = {0};
    for (size_t at = 0; at < expressions.count; at++) {
        expr_collect_columns(arena, expressions.items[at], &columns);
    }
    evaluator->layout = pair_layout(arena, join, columns);
    evaluator->evaluator = evaluator_new(arena, columns, expressions, err);
    return evaluator->evaluator;
}

bool pair_evaluator_open_one(Arena *arena, const Plan *join, const Expr *expr, PairEvaluator *evaluator, Error *err) {
    *evaluator = (PairEvaluator){0};
    return !expr || pair_evaluator_open(arena, join, EXPR_LIST(arena, expr), evaluator, err);
}

bool pair_evaluator_run(const PairEvaluator *evaluator, Arena *scratch, const PairSide sides[2], uint32_t count,
                        Batch *values, Error *err) {
    Batch pairs = pair_batch(scratch, &evaluator->layout, sides, count);
    return evaluator_run(evaluator->evaluator, &pairs, values, err);
}

bool pair_evaluator_select(const PairEvaluator *evaluator, Arena *scratch, const PairSide sides[2], uint32_t count,
                           Selection *kept, Error *err) {
    Batch pairs = pair_batch(scratch, &evaluator->layout, sides, count);
    return evaluator_select(evaluator->evaluator, &pairs, kept, err);
}
