/* compile.c: from expressions to nodes, with one node for all that are equal. */
#include "base/hash.h"
#include "base/memory/node_map.h"
#include "eval/node.h"
#include "function/positional.h"

typedef struct NodeCompiler {
    Evaluator *evaluator;
    Node **slots; /* a hash table of the nodes that can be shared */
    size_t capacity;
    size_t count;
    NodeMap compiled; /* the nodes of deterministic expressions, so that one which is shared is walked once */
    NodeMap columns;  /* where each id stands in the input, if that is wide and often searched */
    size_t searches;
} NodeCompiler;

enum { FEW_COLUMNS = 32, FEW_SEARCHES = 16 };

static Expr without_children(const Expr *expr) {
    Expr alone = *expr;
    alone.children = (ExprList){0};
    return alone;
}

static bool nodes_equal(const Node *a, const Node *b) {
    if (a->hash != b->hash || a->child_count != b->child_count ||
        memcmp(a->children, b->children, a->child_count * sizeof(Node *)) != 0) {
        return false;
    }
    Expr first = without_children(a->expr), second = without_children(b->expr);
    return expr_equal(&first, &second);
}

static Node **find_slot(const NodeCompiler *compiler, const Node *node) {
    size_t at = node->hash & (compiler->capacity - 1);
    while (compiler->slots[at] && !nodes_equal(compiler->slots[at], node)) {
        at = (at + 1) & (compiler->capacity - 1);
    }
    return &compiler->slots[at];
}

static void make_room(NodeCompiler *compiler) {
    if (2 * compiler->count < compiler->capacity) {
        return;
    }
    NodeCompiler old = *compiler;
    compiler->capacity = MAX(32, 2 * old.capacity);
    compiler->slots = ARENA_ARRAY(compiler->evaluator->scratch, Node *, compiler->capacity);
    for (size_t at = 0; at < old.capacity; at++) {
        if (old.slots[at]) {
            *find_slot(compiler, old.slots[at]) = old.slots[at];
        }
    }
}

static void describe(Node *node) {
    const Expr *expr = node->expr;
    node->varies = !expr_node_is_deterministic(expr);
    node->only_column = expr->kind == EXPR_COLUMN ? node : NULL;
    node->reads_columns = node->only_column;
    node->guarded = node->varies || expr_node_may_fail(expr);
    node->costly = expr->type->storage >= STORAGE_STRING;
    node->slice_rows = BATCH_ROWS;
    if (expr->kind == EXPR_VARIABLE) {
        node->variables = (VariableSet)1 << MIN(expr->variable.number, LAST_VARIABLE_BIT);
    }
    bool reads_one = true;
    for (size_t at = 0; at < node->child_count; at++) {
        const Node *child = node->children[at];
        if (child->reads_columns) {
            reads_one &= child->only_column && (!node->only_column || node->only_column == child->only_column);
            node->only_column = child->only_column;
        }
        node->reads_columns |= child->reads_columns;
        node->variables |= child->variables;
        node->varies |= child->varies;
        node->guarded |= child->guarded;
        node->costly |= child->costly;
    }
    node->only_column = reads_one && !node->varies ? node->only_column : NULL;
    if (expr->kind == EXPR_LAMBDA) {
        node->variables &= ~node_bound_by(node) | (VariableSet)1 << LAST_VARIABLE_BIT;
    }
}

static size_t column_position(NodeCompiler *compiler, ColumnId id) {
    ExprList input = compiler->evaluator->input;
    if (input.count <= FEW_COLUMNS || ++compiler->searches <= FEW_SEARCHES) {
        return expr_find_column(input, id);
    }
    /* Backwards, so that the first of two columns with one id is found. */
    for (size_t at = compiler->columns.count ? 0 : input.count; at-- > 0;) {
        node_map_put_by_number(&compiler->columns, (uint64_t)input.items[at]->id + 1, &input.items[at]);
    }
    const Expr *const *found = node_map_get_by_number(&compiler->columns, (uint64_t)id + 1);
    return found ? (size_t)(found - input.items) : SIZE_MAX;
}

static bool prepare(NodeCompiler *compiler, Node *node, Error *err) {
    const Expr *expr = node->expr;
    switch (expr->kind) {
    case EXPR_COLUMN:
        node->position = column_position(compiler, expr->id);
        return node->position != SIZE_MAX ||
               error_internal(err, "Column %.*s is not in the input", STR_ARG(expr->name));
    case EXPR_CALL:
    case EXPR_CAST: return node_prepare_call(node, err) || error_at(err, expr->origin);
    case EXPR_CASE: node_prepare_case(node); return true;
    case EXPR_IN: node_prepare_in(node); return true;
    case EXPR_LITERAL:
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_COALESCE:
    case EXPR_GET_FIELD:
    case EXPR_LAMBDA:
    case EXPR_VARIABLE: return true;
    default: return error_internal(err, "%.*s cannot be evaluated", STR_ARG(expr_text(node->evaluator->scratch, expr)));
    }
}

static Node *compile(NodeCompiler *compiler, const Expr *expr, Error *err);

static bool fuse_fold(NodeCompiler *compiler, Node *node, Error *err) {
    FusedFold fused;
    if (!array_fold_recognize(node->expr, &fused.fold)) {
        return true;
    }
    for (size_t side = 0; side < 2; side++) {
        fused.arrays[side] = compile(compiler, fused.fold.arrays[side], err);
        if (!fused.arrays[side]) {
            return false;
        }
    }
    node->fold = arena_copy(compiler->evaluator->arena, &fused, sizeof(fused));
    return true;
}

static Node *compile_anew(NodeCompiler *compiler, const Expr *expr, Error *err) {
    Evaluator *evaluator = compiler->evaluator;
    Expr alone = without_children(expr);
    Node draft = {.evaluator = evaluator, .expr = expr, .child_count = expr->children.count, .hash = expr_hash(&alone)};
    draft.children = ARENA_ARRAY(evaluator->arena, Node *, draft.child_count);
    for (size_t at = 0; at < draft.child_count; at++) {
        draft.children[at] = compile(compiler, expr->children.items[at], err);
        if (!draft.children[at]) {
            return NULL;
        }
        draft.hash = hash_combine(draft.hash, (uintptr_t)draft.children[at]);
    }
    make_room(compiler);
    Node **slot = find_slot(compiler, &draft);
    if (*slot) {
        return *slot;
    }
    Node *node = arena_copy(evaluator->arena, &draft, sizeof(draft));
    if (!expr_node_is_deterministic(expr)) {
        evaluator->is_deterministic = false;
    } else {
        *slot = node;
        compiler->count++;
    }
    list_push(evaluator->arena, &evaluator->nodes, node);
    describe(node);
    if (!prepare(compiler, node, err) || !fuse_fold(compiler, node, err)) {
        return NULL;
    }
    if (positional_state_size(&node->call)) {
        list_push(evaluator->arena, &evaluator->stateful, node);
        evaluator->state_size += positional_state_size(&node->call);
    }
    return node;
}

static Node *compile(NodeCompiler *compiler, const Expr *expr, Error *err) {
    while (expr->kind == EXPR_ALIAS || expr->kind == EXPR_SORT_KEY) {
        expr = expr->children.items[0];
    }
    Node *node = expr->children.count ? node_map_get(&compiler->compiled, expr) : NULL;
    if (!node) {
        node = compile_anew(compiler, expr, err);
        if (node && node->child_count && !node->varies) {
            node_map_put(&compiler->compiled, expr, node);
        }
    }
    return node;
}

/* Most columns of a wide projection stand where they stood, or just after the one before. */
static size_t passed_position(NodeCompiler *compiler, const Expr *expr, size_t guess) {
    ExprList input = compiler->evaluator->input;
    if (expr->kind != EXPR_COLUMN) {
        return SIZE_MAX;
    }
    return guess < input.count && input.items[guess]->id == expr->id ? guess : column_position(compiler, expr->id);
}

bool nodes_compile(Evaluator *evaluator, ExprList expressions, Error *err) {
    NodeCompiler compiler = {
        .evaluator = evaluator, .compiled = {.arena = evaluator->scratch}, .columns = {.arena = evaluator->scratch}};
    evaluator->is_deterministic = true;
    evaluator->expressions = expressions;
    evaluator->roots = ARENA_ARRAY(evaluator->arena, Node *, expressions.count);
    evaluator->root_positions = ARENA_ARRAY(evaluator->arena, uint32_t, expressions.count);
    for (size_t at = 0, guess = 0; at < expressions.count; at++) {
        size_t position = passed_position(&compiler, expr_unaliased(expressions.items[at]), guess);
        if (position != SIZE_MAX) {
            evaluator->root_positions[at] = (uint32_t)position;
            guess = position + 1;
        } else if (!(evaluator->roots[at] = compile(&compiler, expressions.items[at], err))) {
            return false;
        }
    }
    return true;
}

const Vector *node_literals_vector(Arena *arena, Node *const *literals, size_t count) {
    const Type *type = literals[0]->expr->type;
    Vector *vector = vector_new(arena, type, (uint32_t)count);
    for (size_t at = 0; at < count; at++) {
        const Vector *value = expr_value(literals[at]->expr);
        memcpy((char *)vector->values + at * type->width, value->values, type->width);
        if (!vector_is_valid(value, 0)) {
            vector_set_null(arena, vector, at);
        }
    }
    return vector;
}
