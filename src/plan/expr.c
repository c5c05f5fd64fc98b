/* expr.c: making and walking expressions. */
#include "plan/expr.h"

#include "function/registry.h"
#include "plan/plan.h"

#include <stdatomic.h>

ColumnId column_id_new(void) {
    static atomic_uint_fast64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

/* ---- Making nodes. ---- */

static void count_child(Expr *node, const Expr *child) {
    node->height = MAX(node->height, child->height + 1);
    node->tree_size = tree_size_add(node->tree_size, child->tree_size);
    node->subquery_size = tree_size_add(node->subquery_size, child->subquery_size);
}

const Expr *expr_make(Arena *arena, Expr node) {
    const Plan *subquery = expr_subquery(&node);
    node.height = subquery ? subquery->height + 1 : 1;
    node.tree_size = 1;
    node.subquery_size = subquery ? subquery->tree_size : 0;
    for (size_t at = 0; at < node.children.count; at++) {
        count_child(&node, node.children.items[at]);
    }
    if (expr_filter(&node)) {
        count_child(&node, expr_filter(&node));
    }
    return arena_copy(arena, &node, sizeof(node));
}

ExprList expr_list(Arena *arena, const Expr *const *items, size_t count) {
    return count ? (ExprList){.items = arena_copy(arena, items, count * sizeof(*items)), .count = count}
                 : (ExprList){0};
}

const Expr *expr_literal(Arena *arena, const Vector *value) {
    return expr_make(arena, (Expr){.kind = EXPR_LITERAL,
                                   .type = value->type,
                                   .nullable = !vector_is_valid(value, 0),
                                   .literal.value = value});
}

const Expr *expr_boolean(Arena *arena, bool value) {
    return expr_literal(arena, value_integer(arena, type_of(TYPE_BOOLEAN), value));
}

const Expr *expr_null(Arena *arena, const Type *type) { return expr_literal(arena, value_null(arena, type)); }

const Expr *expr_new_column(Arena *arena, Str name, const Type *type, bool nullable) {
    return expr_make(
        arena, (Expr){.kind = EXPR_COLUMN, .type = type, .nullable = nullable, .name = name, .id = column_id_new()});
}

const Expr *expr_alias(Arena *arena, const Expr *child, Str name) {
    return expr_make(arena, (Expr){.kind = EXPR_ALIAS,
                                   .origin = child->origin,
                                   .type = child->type,
                                   .nullable = child->nullable,
                                   .children = EXPR_LIST(arena, child),
                                   .name = name,
                                   .char_length = child->char_length,
                                   .id = column_id_new()});
}

const Expr *expr_alias_as(Arena *arena, const Expr *value, const Expr *column) {
    if (value->kind == EXPR_COLUMN && value->id == column->id) {
        return value;
    }
    Expr alias = *expr_alias(arena, value, column->name);
    alias.id = column->id;
    return expr_make(arena, alias);
}

const Expr *expr_when(Arena *arena, const Expr *condition, const Expr *value) {
    ExprList branches = EXPR_LIST(arena, condition, value, expr_null(arena, value->type));
    return expr_make(arena, (Expr){.kind = EXPR_CASE, .type = value->type, .nullable = true, .children = branches});
}

const Expr *expr_column_of(Arena *arena, const Expr *named) {
    ASSERT(named->id != 0);
    if (named->kind == EXPR_COLUMN) {
        return named;
    }
    return expr_make(arena, (Expr){.kind = EXPR_COLUMN,
                                   .origin = named->origin,
                                   .type = named->type,
                                   .nullable = named->nullable,
                                   .name = named->name,
                                   .id = named->id,
                                   .char_length = named->char_length});
}

const Expr *expr_cast(Arena *arena, const Expr *child, const Type *type, CastMode mode, Semantics semantics) {
    if (type_equal(child->type, type)) {
        return child;
    }
    if (child->kind == EXPR_LAMBDA) {
        Expr lambda = *child;
        lambda.children = expr_list(arena, child->children.items, child->children.count);
        lambda.children.items[0] = expr_cast(arena, child->children.items[0], type, mode, semantics);
        lambda.type = type;
        lambda.nullable = lambda.children.items[0]->nullable;
        return expr_make(arena, lambda);
    }
    return expr_make(arena, (Expr){.kind = EXPR_CAST,
                                   .origin = child->origin,
                                   .type = type,
                                   .nullable = child->nullable || cast_may_give_null(child->type, type, mode),
                                   .children = EXPR_LIST(arena, child),
                                   .cast.semantics = semantics,
                                   .cast.mode = mode,
                                   .cast.is_implicit = true});
}

static Binding binding_for(Arena *arena, ExprList arguments, Semantics semantics) {
    const Type **types = ARENA_ARRAY(arena, const Type *, arguments.count);
    bool *nullables = ARENA_ARRAY(arena, bool, arguments.count);
    const Vector **constants = ARENA_ARRAY(arena, const Vector *, arguments.count);
    for (size_t at = 0; at < arguments.count; at++) {
        types[at] = arguments.items[at]->type;
        nullables[at] = arguments.items[at]->nullable;
        constants[at] = expr_value(arguments.items[at]);
    }
    return (Binding){.arena = arena,
                     .semantics = semantics,
                     .count = arguments.count,
                     .types = types,
                     .nullables = nullables,
                     .constants = constants,
                     .argument_texts = ARENA_ARRAY(arena, Str, arguments.count)};
}

Binding expr_binding(Arena *arena, Str name, ExprList arguments, Semantics semantics) {
    Str *texts = ARENA_ARRAY(arena, Str, arguments.count);
    for (size_t at = 0; at < arguments.count; at++) {
        texts[at] = expr_text(arena, arguments.items[at]);
    }
    Binding binding = binding_for(arena, arguments, semantics);
    binding.call_text = expr_text(arena, &(Expr){.kind = EXPR_FUNCTION, .name = name, .children = arguments});
    binding.argument_texts = texts;
    return binding;
}

/* Only an error needs the texts, and they take time in proportion to the whole tree, so a failed call is bound again.
 */
static bool bind_with_texts(Str name, ExprList arguments, Binding *binding, Error *err) {
    *binding = expr_binding(binding->arena, name, arguments, binding->semantics);
    return function_bind(name, binding, err);
}

const Expr *expr_call(Arena *arena, Str name, ExprList arguments, Semantics semantics, Error *err) {
    if (!function_find(name)) {
        error_internal(err, "Function %.*s does not exist", STR_ARG(name));
        return NULL;
    }
    Binding binding = binding_for(arena, arguments, semantics);
    if (!function_bind(name, &binding, err) && !bind_with_texts(name, arguments, &binding, err)) {
        return NULL;
    }
    ExprList children = expr_list(arena, arguments.items, arguments.count);
    CastMode usual_mode = semantics.ansi ? CAST_ANSI : CAST_LEGACY;
    CastMode mode = binding.try_casts ? CAST_TRY : usual_mode;
    bool cast_adds_null = false;
    for (size_t at = 0; at < children.count; at++) {
        children.items[at] = expr_cast(arena, arguments.items[at], binding.types[at], mode, semantics);
        cast_adds_null |= children.items[at]->nullable && !arguments.items[at]->nullable;
    }
    const Function *function = binding.function;
    return expr_make(
        arena, (Expr){.kind = function->aggregate ? EXPR_AGGREGATE : EXPR_CALL,
                      .type = binding.result,
                      .nullable = binding.nullable || (cast_adds_null && !(function->flags & FUNCTION_NEVER_NULL)),
                      .children = children,
                      .call.function = function,
                      .call.semantics = semantics});
}

const Expr *expr_row_number(Arena *arena, Semantics semantics) {
    const Expr *no_offset = expr_null(arena, type_of(TYPE_BIGINT));
    return expr_make(arena, (Expr){.kind = EXPR_WINDOW,
                                   .type = type_of(TYPE_INT),
                                   .children = EXPR_LIST(arena, no_offset, no_offset),
                                   .call.function = function_find(STR("row_number")),
                                   .call.semantics = semantics});
}

static const Expr *connect(Arena *arena, ExprKind kind, ExprList conditions) {
    if (conditions.count <= 1) {
        return conditions.count ? conditions.items[0] : NULL;
    }
    bool nullable = false;
    for (size_t at = 0; at < conditions.count; at++) {
        nullable |= conditions.items[at]->nullable;
    }
    return expr_make(arena,
                     (Expr){.kind = kind, .type = type_of(TYPE_BOOLEAN), .nullable = nullable, .children = conditions});
}

const Expr *expr_and(Arena *arena, ExprList conditions) { return connect(arena, EXPR_AND, conditions); }

const Expr *expr_or(Arena *arena, ExprList conditions) { return connect(arena, EXPR_OR, conditions); }

static void push_conjuncts(Arena *arena, const Expr *condition, ExprList *conjuncts) {
    if (condition->kind != EXPR_AND) {
        list_push(arena, conjuncts, condition);
        return;
    }
    for (size_t at = 0; at < condition->children.count; at++) {
        push_conjuncts(arena, condition->children.items[at], conjuncts);
    }
}

ExprList expr_conjuncts(Arena *arena, const Expr *condition) {
    ExprList conjuncts = {0};
    if (condition) {
        push_conjuncts(arena, condition, &conjuncts);
    }
    return conjuncts;
}

/* ---- Walking. ---- */

bool expr_any(const Expr *expr, bool (*test)(const Expr *expr, void *context), void *context) {
    if (test(expr, context)) {
        return true;
    }
    for (size_t at = 0; at < expr->children.count; at++) {
        if (expr_any(expr->children.items[at], test, context)) {
            return true;
        }
    }
    return expr_filter(expr) && expr_any(expr_filter(expr), test, context);
}

bool expr_map_list(Arena *arena, ExprList *list, ExprRewrite *rewrite, void *context, Error *err) {
    ExprList original = *list;
    for (size_t at = 0; at < original.count; at++) {
        const Expr *item = rewrite(original.items[at], context, err);
        if (!item) {
            return false;
        }
        if (item != original.items[at]) {
            if (list->items == original.items) {
                *list = expr_list(arena, original.items, original.count);
            }
            list->items[at] = item;
        }
    }
    return true;
}

const Expr *expr_map_children(Arena *arena, const Expr *expr, ExprRewrite *rewrite, void *context, Error *err) {
    ExprList children = expr->children;
    const Expr *filter = expr_filter(expr);
    if (!expr_map_list(arena, &children, rewrite, context, err)) {
        return NULL;
    }
    if (filter) {
        filter = rewrite(filter, context, err);
        if (!filter) {
            return NULL;
        }
    }
    if (children.items == expr->children.items && filter == expr_filter(expr)) {
        return expr;
    }
    Expr node = *expr;
    node.children = children;
    if (filter) {
        node.call.filter = filter;
    }
    return expr_make(arena, node);
}

typedef struct UpwardRewrite {
    Arena *arena;
    ExprRewrite *rewrite;
    void *context;
} UpwardRewrite;

static const Expr *rewrite_upward(const Expr *expr, void *context, Error *err) {
    const UpwardRewrite *upward = context;
    expr = expr_map_children(upward->arena, expr, rewrite_upward, context, err);
    return expr ? upward->rewrite(expr, upward->context, err) : NULL;
}

const Expr *expr_rewrite_up(Arena *arena, const Expr *expr, ExprRewrite *rewrite, void *context, Error *err) {
    return rewrite_upward(expr, &(UpwardRewrite){.arena = arena, .rewrite = rewrite, .context = context}, err);
}

void expr_collect_columns(Arena *arena, const Expr *expr, ExprList *columns) {
    if (expr->kind == EXPR_COLUMN && expr_find_column(*columns, expr->id) == SIZE_MAX) {
        list_push(arena, columns, expr);
    }
    for (size_t at = 0; at < expr->children.count; at++) {
        expr_collect_columns(arena, expr->children.items[at], columns);
    }
    if (expr_filter(expr)) {
        expr_collect_columns(arena, expr_filter(expr), columns);
    }
}

size_t expr_find_column(ExprList named, ColumnId id) {
    for (size_t at = 0; at < named.count; at++) {
        if (named.items[at]->id == id) {
            return at;
        }
    }
    return SIZE_MAX;
}

const Type *expr_schema(Arena *arena, ExprList named) {
    FieldList fields = {0};
    for (size_t at = 0; at < named.count; at++) {
        const Expr *column = named.items[at];
        list_push(arena, &fields, (Field){.name = column->name, .type = column->type, .nullable = column->nullable});
    }
    return type_struct(arena, fields);
}

static bool node_is_nondeterministic(const Expr *expr, UNUSED void *context) {
    return !expr_node_is_deterministic(expr);
}

bool expr_is_deterministic(const Expr *expr) { return !expr_any(expr, node_is_nondeterministic, NULL); }

bool expr_calls(const Expr *expr, const char *name) {
    return expr_function(expr) && !strcmp(expr_function(expr)->name, name);
}

static bool has_kind(const Expr *expr, void *kind) { return expr->kind == *(ExprKind *)kind; }

bool expr_contains_kind(const Expr *expr, ExprKind kind) { return expr_any(expr, has_kind, &kind); }

bool expr_list_contains(ExprList list, const Expr *expr) {
    for (size_t at = 0; at < list.count; at++) {
        if (expr_equal(list.items[at], expr)) {
            return true;
        }
    }
    return false;
}
