/* junctions.c: AND and OR. A row stays open until an operand decides it, and an operand that could fail or costs much
 * sees only the open rows. */
#include "base/simd.h"
#include "eval/node.h"

typedef struct Junction {
    Arena *scratch;
    uint8_t keeps_open; /* the value that does not decide: 1 in an AND */
    bool null_is_false;
    Vector *open;
    uint32_t open_count;
    uint8_t *saw_null; /* NULL until an operand is */
} Junction;

static ALWAYS_INLINE uint32_t close_rows_body(uint8_t *restrict open, const uint8_t *restrict values, size_t count,
                                              uint8_t keeps_open) {
    uint32_t left = 0;
    for (size_t row = 0; row < count; row++) {
        open[row] &= values[row] == keeps_open;
        left += open[row];
    }
    return left;
}
SIMD_FUNCTION(uint32_t, close_rows,
              (uint8_t *restrict open, const uint8_t *restrict values, size_t count, uint8_t keeps_open),
              (open, values, count, keeps_open))

/* The operand's values, with each NULL replaced by what it does to its row. */
static const uint8_t *without_nulls(Junction *junction, const Vector *operand, Selection rows) {
    if (!operand->validity) {
        return operand->values;
    }
    uint8_t *values = arena_copy(junction->scratch, operand->values, rows.count);
    if (!junction->null_is_false && !junction->saw_null) {
        junction->saw_null = ARENA_ARRAY(junction->scratch, uint8_t, junction->open->count);
    }
    for (size_t word = 0; word < bitmap_words(rows.count); word++) {
        for (uint64_t nulls = ~operand->validity[word]; nulls; nulls &= nulls - 1) {
            size_t at = word * 64 + (size_t)__builtin_ctzll(nulls);
            if (at >= rows.count) {
                break;
            }
            values[at] = junction->null_is_false ? 0 : junction->keeps_open;
            if (!junction->null_is_false) {
                junction->saw_null[selection_at(rows, at)] = 1;
            }
        }
    }
    return values;
}

static void take_operand(Junction *junction, const Vector *operand, Selection rows) {
    const uint8_t *values = without_nulls(junction, operand, rows);
    uint8_t *open = junction->open->values;
    if (!rows.rows) {
        junction->open_count = close_rows(open, values, rows.count, junction->keeps_open);
        return;
    }
    uint32_t left = 0;
    for (size_t at = 0; at < rows.count; at++) {
        left += open[rows.rows[at]] &= values[at] == junction->keeps_open;
    }
    junction->open_count = left;
}

static bool worth_narrowing(const Node *operand, uint32_t open_count, uint32_t rows) {
    return open_count < rows && (operand->guarded || open_count < (operand->costly ? rows - rows / 4 : rows / 4));
}

static const Vector *finish(const Junction *junction) {
    Vector *result = junction->open;
    uint8_t *values = result->values;
    size_t count = result->count;
    for (size_t row = 0; junction->saw_null && row < count; row++) {
        if (junction->saw_null[row] & values[row]) {
            vector_set_null(junction->scratch, result, row);
        }
    }
    for (size_t row = 0; !junction->keeps_open && row < count; row++) {
        values[row] ^= 1;
    }
    return result;
}

static const Vector *combine(Node *node, const Frame *frame, bool null_is_false, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    Junction junction = {scratch, node->expr->kind == EXPR_AND, null_is_false,
                         vector_new_uninitialised(scratch, node->expr->type, frame->rows), frame->rows};
    memset(junction.open->values, 1, frame->rows);
    Selection rows = {.count = frame->rows};
    Frame narrowed = *frame;
    for (size_t at = 0; at < node->child_count && junction.open_count > 0; at++) {
        Node *child = node->children[at];
        if (worth_narrowing(child, junction.open_count, rows.count)) {
            uint32_t *open_rows = arena_allocate(scratch, round_up(frame->rows, 8) * sizeof(uint32_t));
            rows = (Selection){open_rows, vector_true_rows(junction.open, open_rows)};
            narrowed = frame_within(node->evaluator, frame, rows);
        }
        const Vector *operand = (null_is_false ? node_test : node_evaluate)(child, &narrowed, err);
        if (!operand) {
            return NULL;
        }
        take_operand(&junction, vector_flatten(scratch, operand), rows);
    }
    return finish(&junction);
}

const Vector *evaluate_junction(Node *node, const Frame *frame, Error *err) { return combine(node, frame, false, err); }

const Vector *test_junction(Node *node, const Frame *frame, Error *err) { return combine(node, frame, true, err); }
