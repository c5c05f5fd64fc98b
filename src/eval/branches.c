/* branches.c: CASE and coalesce. Each branch is evaluated for its own rows, and the pieces are put back in order. */
#include "eval/literal_set.h"
#include "eval/open_rows.h"
#include "eval/pieces.h"

enum { FEWEST_LOOKED_UP = 4 };

/* Branch i has the children 2i and 2i + 1. The last child, ELSE, is the last branch. */
typedef struct Branches {
    uint32_t count;
    /* Where every condition is `subject = literal`. */
    Node *subject;
    const LiteralSet *keys;
    /* Where every result is a literal. Strings are given as a dictionary. */
    const Vector *literals;
    uint64_t dictionary_id;
} Branches;

static Node *result_of(const Node *node, size_t branch) {
    return node->children[MIN(2 * branch + 1, node->child_count - 1)];
}

static bool is_plain_literal(const Node *node) {
    return node->expr->kind == EXPR_LITERAL && !type_is_nested(node->expr->type);
}

static void prepare_lookup(const Node *node, Branches *branches) {
    Arena *arena = node->evaluator->arena;
    uint32_t count = branches->count - 1;
    Node **keys = ARENA_ARRAY(node->evaluator->scratch, Node *, count);
    Node *subject = NULL;
    for (size_t at = 0; at < count; at++) {
        const Node *test = node->children[2 * at];
        if (!test->call.function || strcmp(test->call.function->name, "=") != 0) {
            return;
        }
        size_t side = is_plain_literal(test->children[1]);
        subject = subject ? subject : test->children[!side];
        keys[at] = test->children[side];
        if (test->children[!side] != subject || !is_plain_literal(keys[at]) ||
            !type_equal(keys[at]->expr->type, subject->expr->type) || !vector_is_valid(expr_value(keys[at]->expr), 0)) {
            return;
        }
    }
    branches->subject = subject;
    branches->keys = literal_set_new(arena, node_literals_vector(arena, keys, count));
}

static void prepare_literals(const Node *node, Branches *branches) {
    Node **results = ARENA_ARRAY(node->evaluator->scratch, Node *, branches->count);
    for (size_t at = 0; at < branches->count; at++) {
        results[at] = result_of(node, at);
        if (!is_plain_literal(results[at]) || results[at]->expr->type->storage != node->expr->type->storage) {
            return;
        }
    }
    branches->literals = node_literals_vector(node->evaluator->arena, results, branches->count);
    branches->dictionary_id = node->expr->type->storage == STORAGE_STRING ? vector_new_dictionary_id() : 0;
}

void node_prepare_case(Node *node) {
    Branches *branches = node->state = ARENA_NEW(node->evaluator->arena, Branches);
    branches->count = (uint32_t)(node->child_count / 2 + 1);
    prepare_literals(node, branches);
    if (branches->count > FEWEST_LOOKED_UP) {
        prepare_lookup(node, branches);
    }
}

static const Vector *chosen_literals(Arena *scratch, const Branches *branches, Selection chosen) {
    if (!branches->dictionary_id) {
        return vector_gather(scratch, branches->literals, chosen);
    }
    Vector *labels = arena_copy(scratch, vector_select(scratch, branches->literals, chosen), sizeof(Vector));
    labels->dictionary_id = branches->dictionary_id;
    return labels;
}

static bool add_branch(Node *result, const EvalFrame *frame, Selection rows, PieceList *pieces, Error *err) {
    if (rows.count == 0) {
        return true;
    }
    bool narrows = node_is_worth_narrowing(result, rows.count, frame->rows);
    EvalFrame branch = narrows ? node_frame_within(result->evaluator, frame, rows) : *frame;
    Piece piece = {.values = node_evaluate(result, &branch, err), .from = rows, .to = rows};
    piece.from.rows = narrows ? NULL : rows.rows;
    list_push(result->evaluator->scratch, pieces, piece);
    return piece.values;
}

/* A counting sort of the rows by their branches. */
static const Vector *evaluate_chosen(Node *node, const EvalFrame *frame, const uint32_t *chosen, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    const Branches *branches = node->state;
    uint32_t *ends = ARENA_ARRAY(scratch, uint32_t, (size_t)branches->count + 1);
    uint32_t *rows = arena_allocate(scratch, frame->rows * sizeof(uint32_t));
    for (uint32_t row = 0; row < frame->rows; row++) {
        ends[chosen[row] + 1]++;
    }
    for (uint32_t branch = 1; branch < branches->count; branch++) {
        ends[branch] += ends[branch - 1];
    }
    for (uint32_t row = 0; row < frame->rows; row++) {
        rows[ends[chosen[row]]++] = row;
    }
    PieceList pieces = {0};
    for (uint32_t branch = 0, start = 0; branch < branches->count; start = ends[branch++]) {
        Selection own = {.rows = rows + start, .count = ends[branch] - start};
        if (!add_branch(result_of(node, branch), frame, own, &pieces, err)) {
            return NULL;
        }
    }
    return pieces_merge(scratch, node->expr->type, pieces, frame->rows, err);
}

static const Vector *evaluate_by_lookup(Node *node, const EvalFrame *frame, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    const Branches *branches = node->state;
    const Vector *subjects = node_evaluate_flat(branches->subject, frame, err);
    if (!subjects) {
        return NULL;
    }
    uint32_t *chosen = arena_allocate(scratch, frame->rows * sizeof(uint32_t));
    literal_set_find(branches->keys, scratch, subjects, chosen);
    for (uint32_t row = 0; subjects->validity && row < frame->rows; row++) {
        chosen[row] = bitmap_get(subjects->validity, row) ? chosen[row] : branches->count - 1;
    }
    return branches->literals ? chosen_literals(scratch, branches, (Selection){.rows = chosen, .count = frame->rows})
                              : evaluate_chosen(node, frame, chosen, err);
}

static bool take_branch(const Node *node, OpenRows *open, size_t branch, Selection *rows, Error *err) {
    if (2 * branch + 1 == node->child_count) {
        *rows = open_rows_take_all(open).rows;
        return true;
    }
    Node *test = node->children[2 * branch];
    const Vector *condition = node_test(test, open_rows_frame_for(open, test), err);
    if (condition) {
        *rows = open_rows_take_true(open, condition).rows;
    }
    return condition;
}

static const Vector *evaluate_to_labels(Node *node, const EvalFrame *frame, Error *err) {
    const Branches *branches = node->state;
    uint32_t *chosen = arena_allocate(node->evaluator->scratch, frame->rows * sizeof(uint32_t));
    for (uint32_t row = 0, last = branches->count - 1, count = frame->rows; row < count; row++) {
        chosen[row] = last;
    }
    OpenRows open = open_rows_start(node->evaluator, frame);
    for (uint32_t branch = 0; open.count > 0 && branch + 1 < branches->count; branch++) {
        Selection rows;
        if (!take_branch(node, &open, branch, &rows, err)) {
            return NULL;
        }
        for (uint32_t at = 0; at < rows.count; at++) {
            chosen[selection_at(rows, at)] = branch;
        }
    }
    return chosen_literals(node->evaluator->scratch, branches, (Selection){.rows = chosen, .count = frame->rows});
}

const Vector *node_evaluate_case(Node *node, const EvalFrame *frame, Error *err) {
    const Branches *branches = node->state;
    if (branches->keys) {
        return evaluate_by_lookup(node, frame, err);
    }
    if (branches->dictionary_id) {
        return evaluate_to_labels(node, frame, err);
    }
    OpenRows open = open_rows_start(node->evaluator, frame);
    PieceList pieces = {0};
    for (size_t branch = 0; open.count > 0; branch++) {
        Selection rows;
        if (!take_branch(node, &open, branch, &rows, err) ||
            !add_branch(result_of(node, branch), frame, rows, &pieces, err)) {
            return NULL;
        }
    }
    return pieces_merge(node->evaluator->scratch, node->expr->type, pieces, frame->rows, err);
}

const Vector *node_evaluate_coalesce(Node *node, const EvalFrame *frame, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    OpenRows open = open_rows_start(node->evaluator, frame);
    PieceList pieces = {0};
    for (size_t at = 0; open.count > 0; at++) {
        const Vector *values = node_evaluate(node->children[at], open_rows_frame_for(&open, node->children[at]), err);
        if (!values) {
            return NULL;
        }
        bool is_last = at + 1 == node->child_count;
        TakenRows taken = is_last ? open_rows_take_all(&open) : open_rows_take_valid(&open, values);
        if (taken.rows.count > 0) {
            Piece piece = {.values = values, .from = taken.narrowed, .to = taken.rows, .has_no_nulls = !is_last};
            list_push(scratch, &pieces, piece);
        }
    }
    return pieces_merge(scratch, node->expr->type, pieces, frame->rows, err);
}
