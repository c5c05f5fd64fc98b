/* dictionary_memo.c: an expression over one column is computed once for each entry of that column's dictionary. */
#include "eval/node.h"
#include "vector/builder.h"

typedef struct DictionaryMemo {
    Arena *arena;
    uint64_t input_id;
    uint64_t rows_seen; /* under that id */
    bool failed;
    const Vector *results; /* for each entry, and then for NULL */
    bool entry_gives_null;
    uint64_t results_id;
    size_t size;
} DictionaryMemo;

/* The column's own memory is put aside, since this frame is not inside the batch's. */
static const Vector *compute_for(Node *node, const Vector *values) {
    Error ignored;
    Node *column = node->only_column;
    Node before = *column;
    EvalFrame frame = node_frame_within(node->evaluator, NULL, (Selection){.count = values->count});
    node_remember(column, &frame, values);
    const Vector *results = node_compute(node, &frame, &ignored);
    *column = before;
    return results;
}

static bool compute_results(DictionaryMemo *memo, Node *node, const Vector *dictionary) {
    Error ignored;
    Vector entries = *dictionary;
    entries.validity = NULL;
    const Vector *results = compute_for(node, &entries);
    const Vector *for_null = results ? compute_for(node, value_null(node->evaluator->scratch, entries.type)) : NULL;
    VectorBuilder *builder = builder_new(memo->arena, node->expr->type);
    if (!for_null || !builder_append_range(builder, results, 0, entries.count, &ignored) ||
        !builder_append_range(builder, for_null, 0, 1, &ignored)) {
        return false;
    }
    memo->results = builder_vector(builder);
    memo->size = builder_size(builder);
    node->evaluator->memo_size += memo->size;
    memo->results_id = vector_new_dictionary_id();
    memo->entry_gives_null = false;
    for (uint32_t entry = 0; results->validity && entry < entries.count; entry++) {
        memo->entry_gives_null |= !vector_is_valid(results, entry);
    }
    return true;
}

static const Vector *look_up(const DictionaryMemo *memo, const Vector *column, Arena *scratch) {
    uint32_t null_entry = memo->results->count - 1;
    Vector *result = arena_copy(scratch, column, sizeof(Vector));
    result->type = memo->results->type;
    result->dictionary = memo->results;
    result->dictionary_id = memo->results_id;
    if (!memo->entry_gives_null && (!column->validity || !vector_is_valid(memo->results, null_entry))) {
        return result;
    }
    if (column->validity) {
        uint32_t *indexes = arena_allocate(scratch, column->count * sizeof(uint32_t));
        for (size_t row = 0; row < column->count; row++) {
            indexes[row] = bitmap_get(column->validity, row) ? column->indexes[row] : null_entry;
        }
        result->indexes = indexes;
    }
    result->validity =
        vector_select(scratch, memo->results, (Selection){.rows = result->indexes, .count = column->count})->validity;
    return result;
}

static const Vector *evaluate_constant(Node *node, const Vector *column) {
    Arena *scratch = node->evaluator->scratch;
    const Vector *result = compute_for(node, vector_gather(scratch, column, (Selection){.count = 1}));
    return result ? vector_repeat(scratch, result, 0, column->count) : NULL;
}

const Vector *memo_evaluate(Node *node, const Vector *column) {
    if (column->form == VECTOR_CONSTANT) {
        return evaluate_constant(node, column);
    }
    if (column->form != VECTOR_DICTIONARY || !column->dictionary_id || !column->dictionary->count) {
        return NULL;
    }
    Evaluator *evaluator = node->evaluator;
    if (!node->memo) {
        node->memo = ARENA_NEW(evaluator->arena, DictionaryMemo);
    }
    DictionaryMemo *memo = node->memo;
    if (memo->input_id != column->dictionary_id) {
        arena_free(memo->arena);
        evaluator->memo_size -= memo->size;
        *memo = (DictionaryMemo){.input_id = column->dictionary_id};
    }
    memo->rows_seen += column->count;
    /* A single row has no allowance, which the whole dictionary must keep to. */
    bool has_room = evaluator->is_bounded && evaluator->memo_size < evaluator->allowance;
    if (!memo->results && !memo->failed && has_room && 2 * memo->rows_seen >= column->dictionary->count) {
        memo->arena = arena_child(evaluator->arena);
        memo->failed = !compute_results(memo, node, column->dictionary);
    }
    return memo->results ? look_up(memo, column, evaluator->scratch) : NULL;
}
