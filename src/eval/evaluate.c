/* evaluate.c: evaluators, frames, and the values that nodes remember. */
#include "eval/node.h"
#include "io/file_scope.h"
#include "rdd/task.h"

EvalFrame node_frame_within(Evaluator *evaluator, const EvalFrame *outer, Selection rows) {
    return (EvalFrame){.serial = ++evaluator->frames, .rows = rows.count, .outer = outer, .outer_rows = rows.rows};
}

bool node_is_worth_narrowing(const Node *node, uint32_t needed, uint32_t rows) {
    if (needed == rows || node->expr->kind == EXPR_LITERAL) {
        return false;
    }
    bool computes = node->child_count > 0;
    return node->guarded || needed < (node->costly && computes ? rows - rows / 4 : rows / 4);
}

void node_remember(Node *node, const EvalFrame *frame, const Vector *value) {
    node->value_frame = frame->serial;
    node->value = value;
}

/* What is computed from a variable does not pass into a lambda that binds the same number anew. */
static const Vector *recall(Node *node, const EvalFrame *frame) {
    if (node->flat_frame == frame->serial && node->prefers_flat) {
        return node->flat;
    }
    if (node->value_frame == frame->serial) {
        return node->value;
    }
    if (!frame->outer) {
        return node->expr->kind == EXPR_COLUMN ? node->evaluator->batch->columns[node->position] : NULL;
    }
    bool passes = !(frame->bound & node->variables) || node->expr->kind == EXPR_VARIABLE;
    const Vector *value = passes ? recall(node, frame->outer) : NULL;
    if (!value) {
        return NULL;
    }
    Arena *scratch = node->evaluator->scratch;
    return frame->outer_rows
               ? vector_select(scratch, value, (Selection){.rows = frame->outer_rows, .count = frame->rows})
               : vector_slice(scratch, value, frame->outer_first, frame->rows);
}

static const Vector *evaluate_literal(Node *node, const EvalFrame *frame, UNUSED Error *err) {
    return vector_repeat(node->evaluator->scratch, expr_value(node->expr), 0, frame->rows);
}

static const Vector *evaluate_field(Node *node, const EvalFrame *frame, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    const Vector *structs = node_evaluate(node->children[0], frame, err);
    if (!structs) {
        return NULL;
    }
    const Vector *field = vector_base(structs)->children[node->expr->field.ordinal];
    if (structs->form == VECTOR_CONSTANT) {
        field = vector_is_valid(structs, 0) ? field : value_null(scratch, field->type);
        return vector_repeat(scratch, field, 0, frame->rows);
    }
    field = vector_select(
        scratch, field,
        (Selection){.rows = structs->form == VECTOR_DICTIONARY ? structs->indexes : NULL, .count = frame->rows});
    if (!structs->validity) {
        return field;
    }
    Vector *result = arena_copy(scratch, field, sizeof(Vector));
    result->uniform = false;
    result->validity = arena_copy(scratch, structs->validity, bitmap_words(frame->rows) * sizeof(uint64_t));
    for (size_t word = 0; field->validity && word < bitmap_words(frame->rows); word++) {
        result->validity[word] &= field->validity[word];
    }
    return result;
}

static NodeRule *const rules[EXPR_KIND_COUNT] = {
    [EXPR_LITERAL] = evaluate_literal,   [EXPR_CALL] = node_evaluate_call,         [EXPR_CAST] = node_evaluate_call,
    [EXPR_AND] = node_evaluate_junction, [EXPR_OR] = node_evaluate_junction,       [EXPR_CASE] = node_evaluate_case,
    [EXPR_IN] = node_evaluate_in,        [EXPR_COALESCE] = node_evaluate_coalesce, [EXPR_GET_FIELD] = evaluate_field,
};

const Vector *node_compute(Node *node, const EvalFrame *frame, Error *err) {
    return (node->fold ? node_evaluate_fold : rules[node->expr->kind])(node, frame, err);
}

/* The value, if it can be had without computing it row by row. */
static const Vector *look_up(Node *node, const EvalFrame *frame) {
    const Vector *value = recall(node, frame);
    if (!value && node->only_column && !node->variables) {
        value = memo_evaluate(node, recall(node->only_column, frame));
    }
    return value;
}

const Vector *node_evaluate(Node *node, const EvalFrame *frame, Error *err) {
    const Vector *value = recall(node, frame);
    if (!value) {
        value = look_up(node, frame);
        value = value ? value : node_compute(node, frame, err);
        if (value) {
            node_remember(node, frame, value);
        }
    }
    return value;
}

/* A literal is spread out once for all batches, while those that are take little memory. NULL if it is not. */
static const Vector *flat_literal(Node *node, uint32_t rows) {
    Evaluator *evaluator = node->evaluator;
    const Vector *spread = node->state;
    if (!spread || spread->count < rows) {
        if (rows > BATCH_ROWS || evaluator->spread_size > evaluator->allowance / 4) {
            return NULL;
        }
        uint32_t room = (uint32_t)next_power_of_two(rows);
        size_t before = arena_size(evaluator->arena);
        spread = vector_flatten(evaluator->arena, vector_repeat(evaluator->arena, expr_value(node->expr), 0, room));
        evaluator->spread_size += arena_size(evaluator->arena) - before;
        node->state = (void *)spread;
    }
    return vector_slice(evaluator->scratch, spread, 0, rows);
}

const Vector *node_evaluate_flat(Node *node, const EvalFrame *frame, Error *err) {
    if (node->flat_frame == frame->serial) {
        return node->flat;
    }
    const Vector *value = node->expr->kind == EXPR_LITERAL ? flat_literal(node, frame->rows) : NULL;
    value = value ? value : node_evaluate(node, frame, err);
    if (!value || value->form == VECTOR_FLAT) {
        return value;
    }
    node->flat = vector_flatten(node->evaluator->scratch, value);
    node->flat_frame = frame->serial;
    /* A constant, or a dictionary with an id, is worth more to other readers. */
    node->prefers_flat = !value->dictionary_id && value->form != VECTOR_CONSTANT;
    return node->flat;
}

const Vector *node_test(Node *node, const EvalFrame *frame, Error *err) {
    if (node->expr->kind != EXPR_AND && node->expr->kind != EXPR_OR) {
        return node_evaluate(node, frame, err);
    }
    const Vector *value = look_up(node, frame);
    return value ? value : node_test_junction(node, frame, err);
}

Evaluator *evaluator_new(Arena *arena, ExprList input, ExprList expressions, Error *err) {
    Evaluator *evaluator = ARENA_NEW(arena, Evaluator);
    *evaluator = (Evaluator){.arena = arena,
                             .scratch = arena_child(arena),
                             .cancel = file_scope()->cancel,
                             .input = input,
                             .allowance = batch_byte_limit(arena_budget(arena)),
                             .slice_rows = UINT32_MAX};
    if (!nodes_compile(evaluator, expressions, err)) {
        return NULL;
    }
    evaluator->lazy = !evaluator->is_deterministic;
    return evaluator;
}

void evaluator_watch_file(Evaluator *evaluator, const FileRange *input_file) {
    for (size_t at = 0; at < evaluator->nodes.count; at++) {
        evaluator->nodes.items[at]->call.input_file = input_file;
    }
}

void evaluator_start_partition(Evaluator *evaluator, uint32_t partition) {
    for (size_t at = 0; at < evaluator->nodes.count; at++) {
        evaluator->nodes.items[at]->call.partition = partition;
    }
}

bool eval_error_is_about_a_value(const Error *err) {
    return err->condition != ERR_OUT_OF_MEMORY && err->condition != ERR_CANCELLED &&
           err->condition != ERR_INTERNAL_ERROR;
}

/* The roots' values for the first `rows` rows of the input. */
static bool evaluate_roots(Evaluator *evaluator, NodeRule *rule, uint32_t rows, Batch *output, Error *err) {
    EvalFrame all = node_frame_within(evaluator, NULL, (Selection){.count = evaluator->batch->rows});
    EvalFrame frame = rows == all.rows ? all : node_frame_within(evaluator, &all, (Selection){.count = rows});
    *output = batch_new(evaluator->scratch, evaluator->expressions.count, rows);
    for (size_t at = 0; at < output->column_count; at++) {
        Node *root = evaluator->roots[at];
        output->columns[at] =
            root ? rule(root, &frame, err)
                 : vector_slice(evaluator->scratch, evaluator->batch->columns[evaluator->root_positions[at]], 0, rows);
        if (!output->columns[at]) {
            return false;
        }
    }
    return arena_check(evaluator->scratch, err);
}

static bool evaluate_again(Evaluator *evaluator, NodeRule *rule, uint32_t rows, Batch *output, Error *err) {
    arena_reset(evaluator->scratch);
    return evaluate_roots(evaluator, rule, rows, output, err);
}

/* A binary search for the longest start of the batch that does not fail. One more row gives the error. */
static void find_first_failure(Evaluator *evaluator, NodeRule *rule, Batch *output, Error *err) {
    uint32_t good = 0, bad = evaluator->batch->rows;
    Error attempt;
    while (good + 1 < bad) {
        uint32_t middle = (good + bad) / 2;
        if (evaluate_again(evaluator, rule, middle, output, &attempt)) {
            good = middle;
        } else {
            bad = middle;
            *err = attempt;
        }
    }
    if (good == 0 || !eval_error_is_about_a_value(err) || !evaluate_again(evaluator, rule, good, output, &attempt)) {
        output->rows = 0;
    }
}

bool roots_evaluate(Evaluator *evaluator, NodeRule *rule, const Batch *input, Batch *output, Error *err) {
    ASSERT(input->rows > 0);
    evaluator->batch = input;
    while (!evaluate_roots(evaluator, rule, input->rows, output, err)) {
        if (!evaluator->is_deterministic || !eval_error_is_about_a_value(err)) {
            output->rows = 0;
            return false;
        }
        if (evaluator->lazy) {
            find_first_failure(evaluator, rule, output, err);
            return false;
        }
        evaluator->lazy = true;
        arena_reset(evaluator->scratch);
    }
    return true;
}

const Vector *node_test_root(Node *node, const EvalFrame *frame, Error *err) {
    const Evaluator *evaluator = node->evaluator;
    bool reorders = node->expr->kind == EXPR_AND && evaluator->lazy && evaluator->is_deterministic;
    return reorders ? node_test_filter(node, frame, err) : node_test(node, frame, err);
}

const Vector *eval_constant(Arena *arena, const Expr *expr, Error *err) {
    if (expr_unaliased(expr)->kind == EXPR_LITERAL) {
        return expr_value(expr_unaliased(expr));
    }
    Arena *scratch = arena_child(arena);
    Evaluator *evaluator = evaluator_new(scratch, (ExprList){0}, (ExprList){.items = &expr, .count = 1}, err);
    Batch result;
    Vector *value = NULL;
    if (evaluator && evaluator_run(evaluator, &(Batch){.rows = 1}, &result, err)) {
        value = vector_copy(arena, result.columns[0]);
        value->type = expr->type;
    }
    arena_free(scratch);
    return value;
}
