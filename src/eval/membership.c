/* membership.c: `value IN (list)`. A list of literals becomes a set. */
#include "eval/literal_set.h"
#include "eval/node.h"
#include "vector/compare.h"

typedef struct Members {
    const LiteralSet *set;
    bool has_null;
} Members;

void node_prepare_in(Node *node) {
    Arena *arena = node->evaluator->arena;
    for (size_t at = 1; at < node->child_count; at++) {
        if (node->children[at]->expr->kind != EXPR_LITERAL || type_is_nested(node->children[at]->expr->type)) {
            return;
        }
    }
    const Vector *items = node_literals_vector(arena, node->children + 1, node->child_count - 1);
    Members members = {.set = literal_set_new(arena, items), .has_null = items->validity};
    node->state = members.set ? arena_copy(arena, &members, sizeof(members)) : NULL;
}

/* Marks the rows at which `item` equals the value, and those at which it is NULL. */
static void find_in_item(Arena *scratch, const Vector *item, const Vector *values, uint8_t *found, uint8_t *saw_null) {
    uint8_t *equal = memset(arena_allocate(scratch, values->count), 1, values->count);
    vector_match(values, NULL, item, NULL, values->count, equal);
    for (size_t row = 0; row < values->count; row++) {
        found[row] |= equal[row];
        saw_null[row] |= !vector_is_valid(item, row);
    }
}

/* A row needs no more items once its value is found, and none if that is NULL. */
static const Vector *evaluate_item(Node *item, const EvalFrame *frame, const Vector *values, const uint8_t *found,
                                   Error *err) {
    if (!item->evaluator->lazy) {
        return node_evaluate(item, frame, err);
    }
    uint8_t *needed = arena_allocate(item->evaluator->scratch, frame->rows);
    for (size_t row = 0; row < frame->rows; row++) {
        needed[row] = !found[row] && vector_is_valid(values, row);
    }
    return node_evaluate_where(item, frame, needed, err);
}

const Vector *node_evaluate_in(Node *node, const EvalFrame *frame, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    const Members *set = node->state;
    const Vector *values = node_evaluate_flat(node->children[0], frame, err);
    if (!values) {
        return NULL;
    }
    Vector *result = vector_new(scratch, node->expr->type, frame->rows);
    uint8_t *found = result->values;
    uint8_t *saw_null = set ? NULL : ARENA_ARRAY(scratch, uint8_t, frame->rows);
    if (set) {
        literal_set_contains(set->set, scratch, values, found);
    }
    for (size_t at = 1; !set && at < node->child_count; at++) {
        const Vector *item = evaluate_item(node->children[at], frame, values, found, err);
        if (!item) {
            return NULL;
        }
        find_in_item(scratch, item, values, found, saw_null);
    }
    if (values->validity) {
        result->validity = arena_copy(scratch, values->validity, bitmap_words(frame->rows) * sizeof(uint64_t));
    }
    for (size_t row = 0; (!set || set->has_null) && row < frame->rows; row++) {
        if (!found[row] && (set || saw_null[row])) {
            vector_set_null(scratch, result, row);
        }
    }
    return result;
}
