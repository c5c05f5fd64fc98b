/* copy.c: copying a plan, either into another arena or under new column ids. */
#include "plan/column_map.h"
#include "plan/node/fields.h"

typedef struct Copier {
    Arena *arena;
    bool owns_data;    /* names, types, values and sources are copied too */
    ColumnMap renewed; /* by a column's old id, a column with its new one */
    NodeMap copies;    /* where it owns the data: of the large plans, by their serials */
} Copier;

static const Expr *copy_expr(Copier *copier, const Expr *expr);
static const Plan *copy_plan(Copier *copier, const Plan *plan);

static void copy_links(Copier *copier, const NodeField *field, void *node) {
    if (field->type == NODE_EXPR && NODE_GET(Expr *, node, field)) {
        NODE_SLOT(const Expr *, node, field) = copy_expr(copier, NODE_GET(Expr *, node, field));
    } else if (field->type == NODE_PLAN && NODE_GET(Plan *, node, field)) {
        NODE_SLOT(const Plan *, node, field) = copy_plan(copier, NODE_GET(Plan *, node, field));
    } else if (field->type == NODE_EXPR_LIST) {
        ExprList *list = &NODE_SLOT(ExprList, node, field);
        *list = expr_list(copier->arena, list->items, list->count);
        for (size_t at = 0; at < list->count; at++) {
            list->items[at] = copy_expr(copier, list->items[at]);
        }
    } else if (field->type == NODE_PLAN_LIST) {
        PlanList *list = &NODE_SLOT(PlanList, node, field);
        *list = plan_list(copier->arena, list->items, list->count);
        for (size_t at = 0; at < list->count; at++) {
            list->items[at] = copy_plan(copier, list->items[at]);
        }
    }
}

static StrList copy_names(Arena *arena, StrList names) {
    StrList copy = {0};
    for (size_t at = 0; at < names.count; at++) {
        list_push(arena, &copy, arena_str(arena, names.items[at]));
    }
    return copy;
}

static void copy_data(Arena *arena, const NodeField *field, void *node) {
    if (field->type == NODE_STR) {
        NODE_SLOT(Str, node, field) = arena_str(arena, NODE_GET(Str, node, field));
    } else if (field->type == NODE_STR_LIST) {
        NODE_SLOT(StrList, node, field) = copy_names(arena, NODE_GET(StrList, node, field));
    } else if (field->type == NODE_TYPE && NODE_GET(Type *, node, field)) {
        NODE_SLOT(const Type *, node, field) = type_copy(arena, NODE_GET(Type *, node, field));
    } else if (field->type == NODE_SOURCE && NODE_GET(Source *, node, field)) {
        NODE_SLOT(const Source *, node, field) = source_copy(arena, NODE_GET(Source *, node, field));
    } else if (field->type == NODE_LISTING) {
        NODE_SLOT(const Listing *, node, field) = NULL;
    }
}

static void *copy_node(Copier *copier, NodeFields fields, const void *original, size_t size) {
    void *node = arena_copy(copier->arena, original, size);
    for (size_t at = 0; at < fields.count; at++) {
        copy_links(copier, &fields.items[at], node);
        if (copier->owns_data) {
            copy_data(copier->arena, &fields.items[at], node);
        }
    }
    return node;
}

/* A copied vector still borrows its types, at every depth. */
static const Vector *with_type(Arena *arena, const Vector *original, const Type *type) {
    Vector *vector = arena_copy(arena, original, sizeof(*original));
    vector->type = type;
    for (size_t at = 0; at < type->fields.count; at++) {
        vector->children[at] = with_type(arena, vector->children[at], type_child(type, at));
    }
    return vector;
}

static const Expr *copy_expr(Copier *copier, const Expr *expr) {
    if (expr->kind == EXPR_LITERAL && !copier->owns_data) {
        return expr;
    }
    Expr *copy = copy_node(copier, expr_fields(expr->kind), expr, sizeof(*expr));
    if (expr_value(expr) && copier->owns_data) {
        copy->literal.value = with_type(copier->arena, vector_copy(copier->arena, expr->literal.value), copy->type);
    }
    const Expr *renewed = expr->id ? column_map_get(&copier->renewed, expr->id) : NULL;
    if (renewed) {
        copy->id = renewed->id;
    }
    return copy;
}

static const Plan *copy_with_data(Copier *copier, const Plan *plan) {
    const Plan *copy = plan->serial ? node_map_get_by_number(&copier->copies, plan->serial) : NULL;
    if (copy) {
        return copy;
    }
    copy = copy_node(copier, plan_fields(plan->kind), plan, sizeof(*plan));
    if (plan->serial) {
        node_map_put_by_number(&copier->copies, plan->serial, copy);
    }
    return copy;
}

static const Plan *copy_with_new_ids(Copier *copier, const Plan *plan) {
    Plan copied = *plan;
    if (plan->kind == PLAN_REFERENCE) {
        copied.children = (PlanList){0};
    }
    Plan *copy = copy_node(copier, plan_fields(plan->kind), &copied, sizeof(copied));
    if (plan->kind == PLAN_REFERENCE) {
        copy->children = plan->children;
    }
    copy->serial = plan_new_serial(copy);
    return copy;
}

static const Plan *copy_plan(Copier *copier, const Plan *plan) {
    return copier->owns_data ? copy_with_data(copier, plan) : copy_with_new_ids(copier, plan);
}

const Plan *plan_copy(Arena *arena, const Plan *plan) {
    return copy_plan(&(Copier){.arena = arena, .owns_data = true, .copies = {.arena = arena}}, plan);
}

const Expr *expr_copy(Arena *arena, const Expr *expr) {
    return copy_expr(&(Copier){.arena = arena, .owns_data = true, .copies = {.arena = arena}}, expr);
}

/* ---- New ids. ---- */

static void renew_columns(Copier *copier, ExprList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        const Expr *column = columns.items[at];
        if (!column_map_get(&copier->renewed, column->id)) {
            column_map_put(&copier->renewed, column->id,
                           expr_new_column(copier->arena, column->name, column->type, column->nullable));
        }
    }
}

static void renew_plan_columns(Copier *copier, const Plan *plan);

static bool renew_subquery_columns(const Expr *expr, void *copier) {
    if (expr_subquery(expr)) {
        renew_plan_columns(copier, expr_subquery(expr));
    }
    return false;
}

static void renew_plan_columns(Copier *copier, const Plan *plan) {
    renew_columns(copier, plan->columns);
    renew_columns(copier, plan->output);
    for (size_t at = 0; plan->kind != PLAN_REFERENCE && at < plan->children.count; at++) {
        renew_plan_columns(copier, plan_child(plan, at));
    }
    plan_any_expression(plan, renew_subquery_columns, copier);
}

const Plan *plan_duplicate(Arena *arena, const Plan *plan) {
    Copier copier = {.arena = arena, .renewed = {.arena = arena}};
    renew_plan_columns(&copier, plan);
    return copy_plan(&copier, plan);
}

const Plan *plan_duplicate_as(Arena *arena, const Plan *plan, ExprList output) {
    ASSERT(output.count == plan->output.count);
    Copier copier = {.arena = arena, .renewed = column_map_between(arena, plan->output, output)};
    renew_plan_columns(&copier, plan);
    return copy_plan(&copier, plan);
}
