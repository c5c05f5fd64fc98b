/* arguments.c: the arguments of a call, each for just the rows at which Spark computes it.
 *
 * Most functions take their arguments from left to right, and stop at the first NULL. One that sees NULLs takes them
 * all. The rows of the others say so. An argument is NULL in the rows that it was not computed for. */
#include "eval/node.h"
#include "vector/builder.h"

typedef enum Skipping {
    SKIP_AFTER_NULL,
    SKIP_AFTER_NULL_OR_ZERO, /* a zero divisor gives NULL too, unless the call raises an error for it */
    SKIP_UNCHOSEN,           /* the first argument is the position of the only other that is needed */
} Skipping;

#define EVERY_ARGUMENT SIZE_MAX

typedef struct ArgumentOrder {

    bool starts_with_last;
    size_t deciding; /* how many arguments, in this order, can make the later ones needless */
    Skipping skipping;
    bool catches; /* an argument that fails is NULL */
} ArgumentOrder;

static ArgumentOrder order_of(const Node *node) {
    const Function *function = expr_function(node->expr);
    if (!function) {
        return (ArgumentOrder){0};
    }
    switch (function->evaluation) {
    case EVALUATE_IN_ORDER: break;
    case EVALUATE_FIRST_DECIDES: return (ArgumentOrder){.deciding = 1};
    case EVALUATE_FIRST_TWO_DECIDE: return (ArgumentOrder){.deciding = 2};
    case EVALUATE_LAST_DECIDES: return (ArgumentOrder){.starts_with_last = true, .deciding = 1};
    case EVALUATE_DIVISOR_FIRST:
        return (ArgumentOrder){.starts_with_last = true, .deciding = 1, .skipping = SKIP_AFTER_NULL_OR_ZERO};
    case EVALUATE_THIRD_FIRST:
        return (ArgumentOrder){.starts_with_last = node->child_count == 3, .deciding = EVERY_ARGUMENT};
    case EVALUATE_CHOSEN_BY_FIRST: return (ArgumentOrder){.deciding = 1, .skipping = SKIP_UNCHOSEN};
    case EVALUATE_CATCHING: return (ArgumentOrder){.deciding = EVERY_ARGUMENT, .catches = true};
    }
    return (ArgumentOrder){.deciding = function->flags & FUNCTION_SEES_NULLS ? 0 : EVERY_ARGUMENT};
}

/* The rows are halved until those that fail stand alone. */
static bool append_or_null(Node *node, const EvalFrame *frame, Selection rows, VectorBuilder *builder, Error *err) {
    EvalFrame part = node_frame_within(node->evaluator, frame, rows);
    const Vector *values = node_evaluate(node, &part, err);
    if (values) {
        return builder_append_range(builder, values, 0, rows.count, err);
    }
    if (!eval_error_is_about_a_value(err)) {
        return false;
    }
    if (rows.count == 1) {
        return builder_append_nulls(builder, 1, err);
    }
    uint32_t half = rows.count / 2;
    return append_or_null(node, frame, (Selection){.rows = rows.rows, .count = half}, builder, err) &&
           append_or_null(node, frame, (Selection){.rows = rows.rows + half, .count = rows.count - half}, builder, err);
}

static const Vector *evaluate_rows(Node *node, const EvalFrame *frame, Selection rows, bool catches, Error *err) {
    if (catches) {
        VectorBuilder *builder = builder_new(node->evaluator->scratch, node->expr->type);
        return append_or_null(node, frame, rows, builder, err) ? builder_vector(builder) : NULL;
    }
    EvalFrame part = rows.count == frame->rows ? *frame : node_frame_within(node->evaluator, frame, rows);
    return node_evaluate(node, &part, err);
}

/* A NULL `needed` is every row. */
static const Vector *evaluate_where(Node *node, const EvalFrame *frame, const uint8_t *needed, bool catches,
                                    Error *err) {
    if (!node->guarded || !needed) {
        return node_evaluate_flat(node, frame, err);
    }
    Arena *scratch = node->evaluator->scratch;
    uint32_t *rows = arena_allocate(scratch, frame->rows * sizeof(uint32_t));
    uint32_t *positions = arena_allocate(scratch, frame->rows * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t row = 0; row < frame->rows; row++) {
        positions[row] = needed[row] ? count : 0;
        rows[count] = row;
        count += needed[row];
    }
    if (count == 0) {
        return vector_new_nulls(scratch, node->expr->type, frame->rows);
    }
    const Vector *values = evaluate_rows(node, frame, (Selection){.rows = rows, .count = count}, catches, err);
    if (!values || count == frame->rows) {
        return values ? vector_flatten(scratch, values) : NULL;
    }
    Vector *spread = vector_gather(scratch, values, (Selection){.rows = positions, .count = frame->rows});
    spread->uniform = false;
    for (uint32_t row = 0; row < frame->rows; row++) {
        if (!needed[row]) {
            vector_set_null(scratch, spread, row);
        }
    }
    return spread;
}

const Vector *node_evaluate_where(Node *node, const EvalFrame *frame, const uint8_t *needed, Error *err) {
    return evaluate_where(node, frame, needed, false, err);
}

static bool is_zero(const Vector *numbers, uint32_t row) {
    return type_is_floating(numbers->type) ? vector_double_at(numbers, row) == 0 : vector_integer_at(numbers, row) == 0;
}

static uint8_t *every_row(const Node *node, uint32_t rows) {
    return memset(arena_allocate(node->evaluator->scratch, rows), 1, rows);
}

static uint8_t *without_decided_rows(const Node *node, ArgumentOrder order, const Vector *argument, uint8_t *needed) {
    bool zero_decides = order.skipping == SKIP_AFTER_NULL_OR_ZERO && !expr_node_may_fail(node->expr);
    if (!argument->validity && (!zero_decides || (argument->uniform && !is_zero(argument, 0)))) {
        return needed;
    }
    needed = needed ? needed : every_row(node, argument->count);
    for (uint32_t row = 0; row < argument->count; row++) {
        needed[row] &= vector_is_valid(argument, row) && !(zero_decides && is_zero(argument, row));
    }
    return needed;
}

static uint8_t *rows_that_choose(const Node *node, const Vector *positions, size_t position) {
    uint8_t *needed = arena_allocate(node->evaluator->scratch, positions->count);
    for (uint32_t row = 0; row < positions->count; row++) {
        needed[row] = vector_is_valid(positions, row) && vector_integer_at(positions, row) == (Int128)position;
    }
    return needed;
}

static bool evaluate_lazily(Node *node, const EvalFrame *frame, const Vector **args, Error *err) {
    ArgumentOrder order = order_of(node);
    uint8_t *needed = order.catches ? every_row(node, frame->rows) : NULL;
    for (size_t step = 0; step < node->child_count; step++) {
        size_t at = order.starts_with_last ? (step + node->child_count - 1) % node->child_count : step;
        if (node->children[at]->expr->kind == EXPR_LAMBDA) {
            continue;
        }
        if (order.skipping == SKIP_UNCHOSEN && at > 0) {
            needed = rows_that_choose(node, args[0], at);
        }
        args[at] = evaluate_where(node->children[at], frame, needed, order.catches, err);
        if (!args[at]) {
            return false;
        }
        if (step < order.deciding && step + 1 < node->child_count) {
            needed = without_decided_rows(node, order, args[at], needed);
        }
    }
    return true;
}

bool node_evaluate_arguments(Node *node, const EvalFrame *frame, const Vector **args, Error *err) {
    if (node->evaluator->lazy && node->guarded) {
        return evaluate_lazily(node, frame, args, err);
    }
    for (size_t at = 0; at < node->child_count; at++) {
        Node *argument = node->children[at];
        if (argument->expr->kind != EXPR_LAMBDA && !(args[at] = node_evaluate_flat(argument, frame, err))) {
            return false;
        }
    }
    return true;
}
