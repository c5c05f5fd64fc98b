/* calls.c: running the kernel of a function or a cast, and the lambdas that a kernel applies. */
#include "base/memory/node_map.h"
#include "eval/node.h"
#include "vector/weight.h"

/* More items than this are sliced even where they fit, since the slices stay in the processor's cache. */
enum { MANY_ITEMS = 4 * BATCH_ROWS };

VariableSet node_bound_by(const Node *lambda) {
    VariableSet bound = 0;
    for (size_t at = 1; at < lambda->child_count; at++) {
        bound |= lambda->children[at]->variables;
    }
    return bound;
}

typedef struct Bound {
    uint64_t frame;
    const Vector *value;
} Bound;

static const Vector *evaluate_body(Node *body, const EvalFrame *frame, Error *err) {
    bool is_plain = body->expr->type->storage < STORAGE_STRING;
    bool slices = body->evaluator->is_bounded ? frame->rows > MANY_ITEMS && is_plain : frame->rows > 1;
    return (slices && body->child_count ? node_evaluate_in_slices : node_evaluate_flat)(body, frame, err);
}

static const Vector *apply_lambda(Call *call, size_t index, const Vector *const *variables, Selection rows,
                                  Error *err) {
    Node *node = (Node *)call;
    Node *lambda = node->children[index];
    Evaluator *evaluator = node->evaluator;
    const EvalFrame *call_frame = node->call_frame;
    EvalFrame frame = node_frame_within(evaluator, call_frame, rows);
    frame.bound = node_bound_by(lambda);
    /* An enclosing lambda may have bound the same variables. */
    Bound *before = arena_allocate(call->scratch, lambda->child_count * sizeof(Bound));
    for (size_t at = 1; at < lambda->child_count; at++) {
        before[at] = (Bound){.frame = lambda->children[at]->value_frame, .value = lambda->children[at]->value};
        node_remember(lambda->children[at], &frame, variables[at - 1]);
    }

    Arena *outer_scratch = evaluator->scratch;
    evaluator->scratch = call->scratch;
    const Vector *result =
        cancel_check(evaluator->cancel, err) ? evaluate_body(lambda->children[0], &frame, err) : NULL;
    evaluator->scratch = outer_scratch;

    node->call_frame = call_frame;
    for (size_t at = lambda->child_count; at-- > 1;) {
        lambda->children[at]->value_frame = before[at].frame;
        lambda->children[at]->value = before[at].value;
    }
    return result;
}

/* The largest parts of `part` that read none of the variables `bound`. */
static void find_invariants(Node *call, Node *part, VariableSet bound, NodeMap *seen) {
    if (!part->child_count || node_map_get(seen, part)) {
        return;
    }
    node_map_put(seen, part, part);
    if (part->expr->kind == EXPR_LAMBDA) {
        bound |= node_bound_by(part);
    } else if (!(part->variables & bound) && !part->varies) {
        list_push(call->evaluator->arena, &call->invariants, part);
        return;
    }
    for (size_t at = 0; at < part->child_count; at++) {
        find_invariants(call, part->children[at], bound, seen);
    }
}

/* Once for each row, where the lambdas then find them. A lazy evaluator leaves what may fail to the items that reach
 * it. */
static bool evaluate_invariants(const Node *node, const EvalFrame *frame, Error *err) {
    for (size_t at = 0; at < node->invariants.count; at++) {
        Node *part = node->invariants.items[at];
        if (!(part->guarded && node->evaluator->lazy) && !node_evaluate(part, frame, err)) {
            return false;
        }
    }
    return true;
}

bool node_prepare_call(Node *node, Error *err) {
    const Expr *expr = node->expr;
    Evaluator *evaluator = node->evaluator;
    const Type **types = ARENA_ARRAY(evaluator->arena, const Type *, node->child_count);
    const Vector **constants = ARENA_ARRAY(evaluator->arena, const Vector *, node->child_count);
    for (size_t at = 0; at < node->child_count; at++) {
        types[at] = node->children[at]->expr->type;
        constants[at] = expr_value(node->children[at]->expr);
        if (node->children[at]->expr->kind == EXPR_LAMBDA) {
            find_invariants(node, node->children[at], 0, &(NodeMap){.arena = evaluator->scratch});
        }
    }
    node->call = (Call){.function = expr_function(expr),
                        .semantics = expr->kind == EXPR_CAST ? expr->cast.semantics : expr->call.semantics,
                        .result = expr->type,
                        .count = node->child_count,
                        .types = types,
                        .constants = constants,
                        .arena = evaluator->arena,
                        .scratch = evaluator->scratch,
                        .kernel = expr_function(expr) ? expr_function(expr)->kernel : NULL,
                        .apply = apply_lambda};
    if (!expr_function(expr)) {
        return cast_prepare(&node->call, expr->cast.mode, err);
    }
    return !expr_function(expr)->prepare || expr_function(expr)->prepare(&node->call, err);
}

static bool has_flag(const Node *node, FunctionFlag flag) {
    return node->call.function && (node->call.function->flags & flag);
}

static uint64_t *common_validity(Arena *scratch, const Vector *const *args, size_t count, uint32_t rows) {
    uint64_t *validity = NULL;
    size_t words = bitmap_words(rows);
    for (size_t at = 0; at < count; at++) {
        const uint64_t *own = args[at] ? args[at]->validity : NULL;
        if (own && !validity) {
            validity = arena_copy(scratch, own, words * sizeof(uint64_t));
        } else if (own) {
            for (size_t word = 0; word < words; word++) {
                validity[word] &= own[word];
            }
        }
    }
    return validity;
}

/* A cast into a table's column has that column's name, and reports an overflow as Spark's writers do. */
static void explain_failure(const Expr *expr, Error *err) {
    bool is_stored = expr->kind == EXPR_CAST && expr->cast.mode == CAST_STORE && expr->cast.target_column.data;
    if (is_stored && (err->condition == ERR_CAST_OVERFLOW || err->condition == ERR_CAST_OUT_OF_DECIMAL_RANGE)) {
        error_set(err, ERR_CAST_OVERFLOW_IN_TABLE_INSERT, param_type("sourceType", expr->children.items[0]->type),
                  param_type("targetType", expr->type), param_id("columnName", expr->cast.target_column));
    }
    error_at(err, expr->origin);
}

/* Of the strings and the nested values, which rows can share. */
static size_t arguments_weight(const Node *node, const Vector *const *args) {
    size_t weight = 0;
    for (size_t at = 0; at < node->child_count; at++) {
        weight += args[at] && args[at]->type->storage >= STORAGE_STRING ? vector_weight(args[at]) : 0;
    }
    return weight;
}

/* An array can repeat a long item until it stands for far more than the memory holds. No slicing helps with that, and
 * a kernel could take hours over it. */
static bool each_argument_fits(const Node *node, const Vector *const *args, Error *err) {
    const Budget *budget = arena_budget(node->evaluator->arena);
    for (size_t at = 0; at < node->child_count; at++) {
        size_t weight = args[at] && type_is_nested(args[at]->type) ? vector_weight(args[at]) : 0;
        if (weight > budget_limit(budget) && vector_outweighs(args[at], budget_limit(budget))) {
            return budget_refuse(budget, weight, err);
        }
    }
    return true;
}

static bool may_start(const Node *node, const EvalFrame *frame, const Vector *const *args, Error *err) {
    Evaluator *evaluator = node->evaluator;
    if (!cancel_check(evaluator->cancel, err) || !arena_check(evaluator->scratch, err)) {
        return false;
    }
    if (!node->costly || has_flag(node, FUNCTION_READS_LITTLE)) {
        return true;
    }
    /* One row that stands for many of a batch is no reason to slice that batch. */
    bool is_weighed = frame->rows > 1 || !evaluator->is_bounded;
    return (!is_weighed || slices_admit(evaluator, arguments_weight(node, args), err)) &&
           (frame->rows > 1 || each_argument_fits(node, args, err));
}

const Vector *node_evaluate_call(Node *node, const EvalFrame *frame, Error *err) {
    Arena *scratch = node->evaluator->scratch;
    const Vector **args = ARENA_ARRAY(scratch, const Vector *, node->child_count);
    if (!node_evaluate_arguments(node, frame, args, err) || !may_start(node, frame, args, err) ||
        !evaluate_invariants(node, frame, err)) {
        return NULL;
    }
    Vector *out = vector_new(scratch, node->call.result, frame->rows);
    if (!has_flag(node, FUNCTION_SEES_NULLS)) {
        out->validity = common_validity(scratch, args, node->child_count, frame->rows);
    }
    node->call_frame = frame;
    node->call.scratch = scratch;
    if (!node->call.kernel(&node->call, args, out, err)) {
        explain_failure(node->expr, err);
        return NULL;
    }
    return out;
}
