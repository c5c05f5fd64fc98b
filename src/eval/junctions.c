/* junctions.c: AND and OR. A row stays open until an operand decides it, and an operand that could fail or costs much
 * sees only the open rows. */
#include "base/os/simd.h"
#include "eval/node.h"

typedef struct Junction {
    Arena *scratch;
    uint8_t keeps_open; /* the value that does not decide: 1 in an AND */
    bool null_is_false;
    Vector *open;
    uint32_t open_count;
    uint8_t *saw_null;  /* NULL until an operand is */
    Selection rows;     /* those that operands are evaluated for, which include the open ones */
    EvalFrame narrowed; /* of `rows` */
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

static Junction start(const Node *node, const EvalFrame *frame, bool null_is_false) {
    Arena *scratch = node->evaluator->scratch;
    Vector *open = vector_new_uninitialised(scratch, node->expr->type, frame->rows);
    memset(open->values, 1, frame->rows);
    return (Junction){.scratch = scratch,
                      .keeps_open = node->expr->kind == EXPR_AND,
                      .null_is_false = null_is_false,
                      .open = open,
                      .open_count = frame->rows,
                      .rows = {.count = frame->rows},
                      .narrowed = *frame};
}

static bool apply_operand(Junction *junction, Node *operand, const EvalFrame *frame, Error *err) {
    if (node_is_worth_narrowing(operand, junction->open_count, junction->rows.count)) {
        uint32_t *open_rows =
            arena_allocate(junction->scratch, ((size_t)frame->rows + TRUE_ROWS_SLACK) * sizeof(uint32_t));
        junction->rows = (Selection){.rows = open_rows, .count = vector_true_rows(junction->open, open_rows)};
        junction->narrowed = node_frame_within(operand->evaluator, frame, junction->rows);
    }
    const Vector *values = (junction->null_is_false ? node_test : node_evaluate)(operand, &junction->narrowed, err);
    if (values) {
        take_operand(junction, vector_flatten(junction->scratch, values), junction->rows);
    }
    return values;
}

static const Vector *combine(Node *node, const EvalFrame *frame, bool null_is_false, Error *err) {
    Junction junction = start(node, frame, null_is_false);
    for (size_t at = 0; at < node->child_count && junction.open_count > 0; at++) {
        if (!apply_operand(&junction, node->children[at], frame, err)) {
            return NULL;
        }
    }
    return finish(&junction);
}

const Vector *node_evaluate_junction(Node *node, const EvalFrame *frame, Error *err) {
    return combine(node, frame, false, err);
}

const Vector *node_test_junction(Node *node, const EvalFrame *frame, Error *err) {
    return combine(node, frame, true, err);
}

/* Each round tries the conditions that failed in the last. When a round drops no row, they fail in any order. */
const Vector *node_test_filter(Node *node, const EvalFrame *frame, Error *err) {
    Junction junction = start(node, frame, true);
    size_t count = node->child_count;
    Node **waiting = arena_copy(junction.scratch, node->children, count * sizeof(Node *));
    while (count > 0) {
        uint32_t open_before = junction.open_count;
        size_t failed = 0;
        for (size_t at = 0; at < count && junction.open_count > 0; at++) {
            Error failure;
            if (apply_operand(&junction, waiting[at], frame, &failure)) {
                continue;
            }
            if (!failed || !eval_error_is_about_a_value(&failure)) {
                *err = failure;
            }
            if (!eval_error_is_about_a_value(&failure)) {
                return NULL;
            }
            waiting[failed++] = waiting[at];
        }
        if (failed && junction.open_count == open_before) {
            return NULL;
        }
        count = failed;
    }
    return finish(&junction);
}
