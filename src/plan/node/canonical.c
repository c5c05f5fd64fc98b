/* canonical.c: a node is its fields in table order, of which the first is its kind. */
#include "plan/node/canonical.h"

#include "function/registry.h"
#include "plan/node/fields.h"
#include "vector/batch_codec.h"

typedef struct CanonicalEncoder {
    Buffer *out;
    /* Each gives the numbers so far, from 1. Columns and the rest come from one counter, and views from elsewhere. */
    NodeMap ids;
    NodeMap views;
    NodeMap large_plans;
    Error *err;
} CanonicalEncoder;

static bool put_expr(CanonicalEncoder *encoder, const Expr *expr);
static bool put_plan(CanonicalEncoder *encoder, const Plan *plan);

/* Writes the number that `key` got when it first came, or 0 for 0. Says whether that is now. */
static bool put_numbered(CanonicalEncoder *encoder, NodeMap *numbers, uint64_t key) {
    const size_t *known = key ? node_map_get_by_number(numbers, key) : &(size_t){0};
    size_t number = known ? *known : numbers->count + 1;
    if (!known) {
        node_map_put_by_number(numbers, key, arena_copy(numbers->arena, &number, sizeof(number)));
    }
    buffer_put_number(encoder->out, number);
    return !known;
}

/* The slot of a NULL may hold anything. */
static bool put_value(CanonicalEncoder *encoder, const Vector *value) {
    bool is_null = value->count == 1 && !vector_is_valid(value, 0);
    buffer_put_number(encoder->out, is_null);
    return is_null || vector_encode(value, encoder->out, encoder->err);
}

static bool put_pointee(CanonicalEncoder *encoder, NodeFieldType type, const void *pointee) {
    Buffer *out = encoder->out;
    buffer_put_number(out, pointee != NULL);
    if (!pointee) {
        return true;
    }
    switch (type) {
    case NODE_EXPR: return put_expr(encoder, pointee);
    case NODE_PLAN: return put_plan(encoder, pointee);
    case NODE_VALUE: return put_value(encoder, pointee);
    case NODE_TYPE: type_encode(pointee, out); break;
    case NODE_FUNCTION: buffer_put_number(out, function_number(pointee)); break;
    case NODE_SOURCE: source_encode(pointee, out); break;
    case NODE_HANDLE: buffer_put_str(out, ((const PlanHandle *)pointee)->name); break;
    default: return error_internal(encoder->err, "A field of a plan has no canonical form");
    }
    return true;
}

static bool put_nodes(CanonicalEncoder *encoder, NodeFieldType type, const void *const *nodes, size_t count) {
    buffer_put_number(encoder->out, count);
    bool ok = true;
    for (size_t at = 0; ok && at < count; at++) {
        ok = put_pointee(encoder, type, nodes[at]);
    }
    return ok;
}

static bool put_field(CanonicalEncoder *encoder, const NodeField *field, const void *node) {
    Buffer *out = encoder->out;
    switch (field->type) {
    case NODE_BYTES: buffer_append_bytes(out, &NODE_GET(char, node, field), field->size); return true;
    case NODE_STR: buffer_put_str(out, NODE_GET(Str, node, field)); return true;
    case NODE_STR_LIST: {
        StrList names = NODE_GET(StrList, node, field);
        buffer_put_number(out, names.count);
        for (size_t at = 0; at < names.count; at++) {
            buffer_put_str(out, names.items[at]);
        }
        return true;
    }
    case NODE_SEMANTICS: {
        Semantics semantics = NODE_GET(Semantics, node, field);
        buffer_put_number(out, semantics.zone != NULL);
        if (semantics.zone) {
            semantics_encode(semantics, out);
        }
        return true;
    }
    case NODE_EXPR_LIST: {
        ExprList list = NODE_GET(ExprList, node, field);
        return put_nodes(encoder, NODE_EXPR, (const void *const *)list.items, list.count);
    }
    case NODE_PLAN_LIST: {
        PlanList list = NODE_GET(PlanList, node, field);
        return put_nodes(encoder, NODE_PLAN, (const void *const *)list.items, list.count);
    }
    default: return put_pointee(encoder, field->type, NODE_GET(void *, node, field));
    }
}

/* `numbers` is for the node's field of ROLE_NUMBER or ROLE_COLUMN_ID. */
static bool put_fields(CanonicalEncoder *encoder, NodeFields fields, const void *node, NodeMap *numbers) {
    bool ok = true;
    for (const NodeField *field = fields.items; ok && field < fields.items + fields.count; field++) {
        switch (field->role) {
        case ROLE_HINT:
        case ROLE_LABEL: break;
        case ROLE_NUMBER:
        case ROLE_COLUMN_ID: (void)put_numbered(encoder, numbers, NODE_GET(uint64_t, node, field)); break;
        case ROLE_MEANING:
        case ROLE_COLUMNS:
        case ROLE_OUTPUT: ok = put_field(encoder, field, node); break;
        }
    }
    return ok;
}

/* Two hints that no comparison needs can still decide the schema of a file. */
static bool put_expr(CanonicalEncoder *encoder, const Expr *expr) {
    ASSERT(expr->kind != EXPR_NAME); /* labels count until a plan is resolved */
    buffer_put_number(encoder->out, expr->nullable);
    buffer_put_number(encoder->out, expr->char_length);
    return put_fields(encoder, expr_fields(expr->kind), expr, &encoder->ids);
}

static bool put_plan(CanonicalEncoder *encoder, const Plan *plan) {
    bool is_large = plan_is_large(plan);
    bool is_new = put_numbered(encoder, &encoder->large_plans, is_large ? (uintptr_t)plan : 0) || !is_large;
    NodeMap *numbers = plan->kind == PLAN_VIEW ? &encoder->views : &encoder->ids;
    return !is_new || put_fields(encoder, plan_fields(plan->kind), plan, numbers);
}

bool plan_encode_canonical(const Plan *plan, Buffer *out, Error *err) {
    Arena *arena = out->arena;
    CanonicalEncoder encoder = {
        .out = out, .ids = {.arena = arena}, .views = {.arena = arena}, .large_plans = {.arena = arena}, .err = err};
    if (!put_plan(&encoder, plan)) {
        return false;
    }
    for (size_t at = 0; at < plan->output.count; at++) {
        buffer_put_str(out, plan->output.items[at]->name);
    }
    return arena_check(arena, err);
}
