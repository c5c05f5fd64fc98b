/* open_rows.c: a bit for each row, and lists of rows only where they are asked for. */
#include "eval/open_rows.h"

#include "vector/mask.h"

static uint64_t *full_mask(Arena *scratch, uint32_t rows) {
    uint64_t *mask = bitmap_new_full(scratch, rows);
    mask[(rows - 1) / 64] = UINT64_MAX >> (63 - (rows - 1) % 64);
    return mask;
}

OpenRows open_rows_start(Evaluator *evaluator, const EvalFrame *frame) {
    return (OpenRows){.evaluator = evaluator,
                      .frame = frame,
                      .narrowed = *frame,
                      .mask = full_mask(evaluator->scratch, frame->rows),
                      .count = frame->rows};
}

static TakenRows list_rows(const OpenRows *open, const uint64_t *mask, uint32_t count) {
    Arena *scratch = open->evaluator->scratch;
    bool is_narrowed = open->narrowed.serial != open->frame->serial;
    const uint32_t *outer_rows = is_narrowed ? open->narrowed.outer_rows : NULL;
    TakenRows taken = {.narrowed = {.count = count}, .rows = {.rows = outer_rows, .count = count}};
    if (count == 0 || count == open->narrowed.rows) {
        return taken;
    }
    uint32_t *positions = arena_allocate(scratch, ((size_t)open->narrowed.rows + TRUE_ROWS_SLACK) * sizeof(uint32_t));
    mask_to_rows(mask, bitmap_words(open->narrowed.rows), 0, positions);
    taken.narrowed.rows = taken.rows.rows = positions;
    if (is_narrowed) {
        uint32_t *rows = arena_allocate(scratch, count * sizeof(uint32_t));
        for (size_t at = 0; at < count; at++) {
            rows[at] = outer_rows[positions[at]];
        }
        taken.rows.rows = rows;
    }
    return taken;
}

const EvalFrame *open_rows_frame_for(OpenRows *open, const Node *operand) {
    if (node_is_worth_narrowing(operand, open->count, open->narrowed.rows)) {
        open->narrowed = node_frame_within(open->evaluator, open->frame, list_rows(open, open->mask, open->count).rows);
        open->mask = full_mask(open->evaluator->scratch, open->count);
    }
    return &open->narrowed;
}

/* `chosen` is changed. */
static TakenRows take(OpenRows *open, uint64_t *chosen) {
    uint32_t count = 0;
    for (size_t word = 0; word < bitmap_words(open->narrowed.rows); word++) {
        chosen[word] &= open->mask[word];
        if (chosen[word]) {
            open->mask[word] ^= chosen[word];
            count += (uint32_t)__builtin_popcountll(chosen[word]);
        }
    }
    open->count -= count;
    return list_rows(open, chosen, count);
}

TakenRows open_rows_take_true(OpenRows *open, const Vector *condition) {
    Arena *scratch = open->evaluator->scratch;
    size_t words = bitmap_words(condition->count);
    uint64_t *chosen = arena_allocate(scratch, words * sizeof(uint64_t));
    condition = vector_flatten(scratch, condition);
    mask_from_bytes(chosen, condition->values, condition->count);
    for (size_t word = 0; condition->validity && word < words; word++) {
        chosen[word] &= condition->validity[word];
    }
    return take(open, chosen);
}

TakenRows open_rows_take_valid(OpenRows *open, const Vector *values) {
    if (!values->validity || values->form == VECTOR_CONSTANT) {
        return vector_is_valid(values, 0) ? open_rows_take_all(open) : (TakenRows){0};
    }
    size_t size = bitmap_words(values->count) * sizeof(uint64_t);
    return take(open, arena_copy(open->evaluator->scratch, values->validity, size));
}

TakenRows open_rows_take_all(OpenRows *open) {
    TakenRows taken = list_rows(open, open->mask, open->count);
    open->count = 0;
    return taken;
}
