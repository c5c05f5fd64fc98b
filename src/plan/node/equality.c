/* equality.c: comparing and hashing nodes, either exactly or up to the ids of their columns. */
#include "base/hash.h"
#include "plan/column_map.h"
#include "plan/node/fields.h"
#include "vector/compare.h"

#include <math.h>

/* What is known while two plans are compared up to their ids. NULL asks for an exact comparison. */
typedef struct Pairing {
    ColumnMap columns; /* for a column of the second plan, the one of the first that it equals */
    NodeMap *matches;  /* for a large node of the first plan, a PlanList of those of the second that it has matched */
} Pairing;

static bool exprs_match(Pairing *pairing, const Expr *a, const Expr *b);
static bool plans_match(Pairing *pairing, const Plan *a, const Plan *b);

/* Stricter than SQL's equality: 0.0 and -0.0 print differently. */
static bool values_match(const Vector *a, const Vector *b) {
    if (a == b || !a || !b) {
        return a == b;
    }
    if (!vector_rows_equal(a, 0, b, 0)) {
        return false;
    }
    if (!vector_is_valid(a, 0)) {
        return true;
    }
    if (type_is_floating(a->type)) {
        return !signbit(vector_double_at(a, 0)) == !signbit(vector_double_at(b, 0));
    }
    return !type_contains(a->type, TYPE_FLOAT) && !type_contains(a->type, TYPE_DOUBLE);
}

static bool names_match(StrList a, StrList b) {
    bool same = a.count == b.count;
    for (size_t at = 0; same && at < a.count; at++) {
        same = str_equal(a.items[at], b.items[at]);
    }
    return same;
}

static bool expr_lists_match(Pairing *pairing, ExprList a, ExprList b) {
    bool same = a.count == b.count;
    for (size_t at = 0; same && at < a.count; at++) {
        same = exprs_match(pairing, a.items[at], b.items[at]);
    }
    return same;
}

static bool plan_lists_match(Pairing *pairing, PlanList a, PlanList b) {
    bool same = a.count == b.count;
    for (size_t at = 0; same && at < a.count; at++) {
        same = plans_match(pairing, a.items[at], b.items[at]);
    }
    return same;
}

static bool ids_match(const Pairing *pairing, ColumnId a, ColumnId b) {
    const Expr *paired = pairing && b ? column_map_get(&pairing->columns, b) : NULL;
    return a == (paired ? paired->id : b);
}

static bool pointees_match(Pairing *pairing, NodeFieldType type, const void *a, const void *b) {
    if (!a || !b) {
        return a == b;
    }
    switch (type) {
    case NODE_TYPE: return a == b || type_equal(a, b);
    case NODE_VALUE: return values_match(a, b);
    case NODE_EXPR: return exprs_match(pairing, a, b);
    case NODE_PLAN: return plans_match(pairing, a, b);
    case NODE_SOURCE: return a == b || source_equal(a, b);
    default: return a == b;
    }
}

static bool field_matches(Pairing *pairing, const NodeField *field, const void *a, const void *b) {
    if (field->role == ROLE_COLUMN_ID) {
        return ids_match(pairing, NODE_GET(ColumnId, a, field), NODE_GET(ColumnId, b, field));
    }
    switch (field->type) {
    case NODE_BYTES: return memcmp(&NODE_GET(char, a, field), &NODE_GET(char, b, field), field->size) == 0;
    case NODE_STR: return str_equal(NODE_GET(Str, a, field), NODE_GET(Str, b, field));
    case NODE_STR_LIST: return names_match(NODE_GET(StrList, a, field), NODE_GET(StrList, b, field));
    case NODE_SEMANTICS: return semantics_equal(NODE_GET(Semantics, a, field), NODE_GET(Semantics, b, field));
    case NODE_EXPR_LIST: return expr_lists_match(pairing, NODE_GET(ExprList, a, field), NODE_GET(ExprList, b, field));
    case NODE_PLAN_LIST: return plan_lists_match(pairing, NODE_GET(PlanList, a, field), NODE_GET(PlanList, b, field));
    default: return pointees_match(pairing, field->type, NODE_GET(void *, a, field), NODE_GET(void *, b, field));
    }
}

static bool operands_commute(const Expr *expr) {
    return expr->kind == EXPR_AND || expr->kind == EXPR_OR ||
           (expr->kind == EXPR_CALL && (expr->call.function->flags & FUNCTION_COMMUTATIVE));
}

static bool match_in_any_order(Pairing *pairing, ExprList a, ExprList b) {
    if (a.count != b.count) {
        return false;
    }
    ExprList unmatched = expr_list(pairing->columns.arena, b.items, b.count);
    for (size_t at = 0; at < a.count; at++) {
        size_t found = at;
        while (found < b.count && !exprs_match(pairing, a.items[at], unmatched.items[found])) {
            found++;
        }
        if (found == b.count) {
            return false;
        }
        unmatched.items[found] = unmatched.items[at];
    }
    return true;
}

/* As `x < y` is of `y > x`. */
static bool is_mirror_image(Pairing *pairing, const Expr *a, const Expr *b) {
    if (a->kind != EXPR_CALL || a->children.count != 2) {
        return false;
    }
    const char *first = a->call.function->name, *second = b->call.function->name;
    return (first[0] == '<' ? second[0] == '>' : first[0] == '>' && second[0] == '<') &&
           !strcmp(first + 1, second + 1) && (!first[1] || !strcmp(first + 1, "=")) &&
           exprs_match(pairing, a->children.items[0], b->children.items[1]) &&
           exprs_match(pairing, a->children.items[1], b->children.items[0]);
}

static bool exprs_match(Pairing *pairing, const Expr *a, const Expr *b) {
    if (pairing) {
        a = expr_unaliased(a);
        b = expr_unaliased(b);
    } else if (a == b) {
        return true;
    }
    if (a->kind != b->kind || a->children.count != b->children.count) {
        return false;
    }
    if (a->kind == EXPR_COLUMN) {
        return ids_match(pairing, a->id, b->id);
    }
    if (pairing && is_mirror_image(pairing, a, b)) {
        return true;
    }
    NodeFields fields = expr_fields(a->kind);
    for (const NodeField *field = fields.items; field < fields.items + fields.count; field++) {
        bool is_compared = field->role != ROLE_HINT && !(field->role == ROLE_LABEL && a->type);
        if (is_compared && field->offset != offsetof(Expr, children) && !field_matches(pairing, field, a, b)) {
            return false;
        }
    }
    /* The children come last, because most nodes that differ do so in a field that is cheaper to compare. */
    if (pairing && operands_commute(a)) {
        return match_in_any_order(pairing, a->children, b->children);
    }
    return expr_lists_match(pairing, a->children, b->children);
}

static bool pair_columns(Pairing *pairing, ExprList a, ExprList b) {
    if (a.count != b.count) {
        return false;
    }
    for (size_t at = 0; at < a.count; at++) {
        if (!type_equal(a.items[at]->type, b.items[at]->type)) {
            return false;
        }
        column_map_put(&pairing->columns, b.items[at]->id, a.items[at]);
    }
    return true;
}

static bool only_renames(const Plan *plan) {
    if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_VIEW && plan->kind != PLAN_REFERENCE) {
        return false;
    }
    ExprList input = plan_child(plan, 0)->output;
    bool same = plan->output.count == input.count;
    ExprList items = plan_items(plan);
    for (size_t at = 0; same && at < items.count; at++) {
        const Expr *value = expr_unaliased(items.items[at]);
        same = value->kind == EXPR_COLUMN && value->id == input.items[at]->id;
    }
    return same;
}

const Plan *plan_past_renames(const Plan *plan) {
    while (only_renames(plan)) {
        plan = plan_child(plan, 0);
    }
    return plan;
}

/* Whether there is one between `plan` and `body`, which lies past its renames. */
static bool passes_reference(const Plan *plan, const Plan *body) {
    while (plan != body && plan->kind != PLAN_REFERENCE) {
        plan = plan_child(plan, 0);
    }
    return plan != body;
}

static bool plan_field_matches(Pairing *pairing, const NodeField *field, const Plan *a, const Plan *b) {
    if (a->kind == PLAN_SHARED && field->type == NODE_PLAN_LIST && a->children.count && b->children.count &&
        plan_child(a, 0) == plan_child(b, 0) && a->shared.id == b->shared.id) {
        return true;
    }
    if (field->role == ROLE_HINT || field->role == ROLE_OUTPUT || (field->role == ROLE_LABEL && pairing)) {
        return true;
    }
    if (pairing && field->role == ROLE_COLUMNS) {
        return pair_columns(pairing, NODE_GET(ExprList, a, field), NODE_GET(ExprList, b, field));
    }
    return field_matches(pairing, field, a, b);
}

/* A node that may output any of its columns must choose the same ones. Any other's are paired by position. */
static bool outputs_match(Pairing *pairing, const Plan *a, const Plan *b) {
    bool chooses_output = plan_is_any_join(a) || a->columns.count;
    if (pairing && !chooses_output) {
        return pair_columns(pairing, a->output, b->output);
    }
    return expr_lists_match(pairing, a->output, b->output);
}

/* Two DataFrames over one path each read the files that it had when they were made. */
static bool listings_match(const Plan *a, const Plan *b) {
    const Listing *first = a->scan.listing, *second = b->scan.listing;
    if (!first || !second || !(a->scan.source->is_pinned || b->scan.source->is_pinned)) {
        return true;
    }
    bool same = first->files.count == second->files.count;
    for (size_t at = 0; same && at < first->files.count; at++) {
        same = str_equal(first->files.items[at].path, second->files.items[at].path);
    }
    return same;
}

static bool operators_match(Pairing *pairing, const Plan *a, const Plan *b) {
    if (a->kind != b->kind) {
        return false;
    }
    NodeFields fields = plan_fields(a->kind);
    for (size_t at = 0; at < fields.count; at++) {
        if (!plan_field_matches(pairing, &fields.items[at], a, b)) {
            return false;
        }
    }
    return outputs_match(pairing, a, b) && (a->kind != PLAN_SCAN || listings_match(a, b));
}

static bool have_matched(const Pairing *pairing, const Plan *a, const Plan *b) {
    const PlanList *matches = node_map_get(pairing->matches, a);
    for (size_t at = 0; matches && at < matches->count; at++) {
        if (matches->items[at] == b) {
            return true;
        }
    }
    return false;
}

static void note_match(Pairing *pairing, const Plan *a, const Plan *b) {
    Arena *arena = pairing->columns.arena;
    PlanList *matches = node_map_get(pairing->matches, a);
    if (!matches) {
        matches = ARENA_NEW(arena, PlanList);
        node_map_put(pairing->matches, a, matches);
    }
    list_push(arena, matches, b);
}

static bool plans_match(Pairing *pairing, const Plan *a, const Plan *b) {
    if (a->output.count != b->output.count) {
        return false;
    }
    if (!pairing) {
        return a == b || operators_match(NULL, a, b);
    }
    const Plan *a_body = plan_past_renames(a), *b_body = plan_past_renames(b);
    /* The ids under a reference are its own, so they are paired apart. It reads no outer query, so what has matched
     * before matches here. */
    Pairing inner = {.columns = {.arena = pairing->columns.arena}, .matches = pairing->matches};
    bool is_referenced = passes_reference(a, a_body) || passes_reference(b, b_body);
    if (!is_referenced || (a_body != b_body && !have_matched(pairing, a_body, b_body))) {
        if (!operators_match(is_referenced ? &inner : pairing, a_body, b_body)) {
            return false;
        }
        if (plan_is_large(a_body)) {
            note_match(pairing, a_body, b_body);
        }
    }
    return pair_columns(pairing, a->output, b->output);
}

bool expr_equal(const Expr *a, const Expr *b) { return exprs_match(NULL, a, b); }

bool expr_same_result(Arena *scratch, const Expr *a, const Expr *b) {
    NodeMap matches = {.arena = scratch};
    return exprs_match(&(Pairing){.columns = {.arena = scratch}, .matches = &matches}, a, b);
}

bool plan_same_result(Arena *scratch, const Plan *a, const Plan *b) {
    NodeMap matches = {.arena = scratch};
    return plans_match(&(Pairing){.columns = {.arena = scratch}, .matches = &matches}, a, b);
}

/* Equal fields give equal hashes. Those that are slow to hash, and seldom tell nodes apart, give 0. */
static uint64_t hash_field(const NodeField *field, const Expr *expr) {
    switch (field->type) {
    case NODE_BYTES: return node_word(expr, field, 0);
    case NODE_FUNCTION: {
        const Function *function = NODE_GET(Function *, expr, field);
        return function ? hash_bytes(function->name, strlen(function->name)) : 0;
    }
    case NODE_VALUE: {
        uint64_t hash = 0;
        const Vector *value = NODE_GET(Vector *, expr, field);
        if (value) {
            vectors_hash(&value, 1, 1, &hash);
        }
        return hash;
    }
    case NODE_EXPR: {
        const Expr *part = NODE_GET(Expr *, expr, field);
        return part ? expr_hash(part) : 0;
    }
    case NODE_EXPR_LIST: {
        uint64_t hash = 0;
        ExprList list = NODE_GET(ExprList, expr, field);
        for (size_t at = 0; at < list.count; at++) {
            hash = hash_combine(hash, expr_hash(list.items[at]));
        }
        return hash;
    }
    default: return 0;
    }
}

uint64_t expr_hash(const Expr *expr) {
    uint64_t hash = 0;
    NodeFields fields = expr_fields(expr->kind);
    for (const NodeField *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->role == ROLE_MEANING || field->role == ROLE_COLUMN_ID) {
            hash = hash_combine(hash, hash_field(field, expr));
        }
    }
    return hash;
}
