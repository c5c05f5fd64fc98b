/* nested_fields.c: narrows a Parquet scan's structs to the fields that the plan reads, which are matched by name.
 *
 * A struct may be passed on, renamed, tested for NULL, or be the element of an array that is exploded. Any other use
 * needs all of it. */
#include "optimize/rewrites.h"

/* What is read of one part of a scan's column. */
typedef struct FieldUse {
    const Type *type;
    bool is_whole;
    struct FieldUse **parts; /* one for each of type->fields; NULL for one that is not read */
    const Type *narrowed;    /* once all uses are known */
} FieldUse;

typedef struct FieldPruning {
    Optimizer *optimizer;
    Arena *arena;
    NodeMap uses; /* by column id */
} FieldPruning;

static FieldUse *use_new(Arena *arena, const Type *type) {
    FieldUse *use = ARENA_NEW(arena, FieldUse);
    *use = (FieldUse){.type = type, .parts = ARENA_ARRAY(arena, FieldUse *, type->fields.count)};
    return use;
}

static FieldUse *use_part(Arena *arena, FieldUse *use, size_t field) {
    if (!use->parts[field]) {
        use->parts[field] = use_new(arena, use->type->fields.items[field].type);
    }
    return use->parts[field];
}

/* The part of a scan's column that `expr` is, or NULL. */
static FieldUse *use_of(FieldPruning *pruning, const Expr *expr) {
    if (expr->kind == EXPR_GET_FIELD) {
        FieldUse *parent = use_of(pruning, expr_child(expr, 0));
        return parent ? use_part(pruning->arena, parent, expr->field.ordinal) : NULL;
    }
    return expr->kind == EXPR_COLUMN || expr->kind == EXPR_ALIAS ? node_map_get_by_number(&pruning->uses, expr->id)
                                                                 : NULL;
}

static const Expr *note_expression(const Expr *expr, void *context, Error *err) {
    FieldPruning *pruning = context;
    FieldUse *use = use_of(pruning, expr);
    if (use) {
        use->is_whole = true;
        return expr;
    }
    bool tests_null = expr_calls(expr, "isnull") || expr_calls(expr, "isnotnull");
    return tests_null && use_of(pruning, expr_child(expr, 0))
               ? expr
               : expr_map_children(pruning->arena, expr, note_expression, context, err);
}

static void note_all_whole(FieldPruning *pruning, ExprList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        note_expression(columns.items[at], pruning, pruning->optimizer->err);
    }
}

static bool holds_struct(const Type *type) {
    return type->id == TYPE_STRUCT || (type->id == TYPE_ARRAY && holds_struct(type->fields.items[0].type));
}

static bool is_all_parquet(const Plan *scan) {
    DataFileList files = scan->scan.listing->files;
    for (size_t at = 0; at < files.count; at++) {
        if (files.items[at].own_source) {
            return false;
        }
    }
    return scan->scan.source->format && !strcmp(scan->scan.source->format->name, "parquet");
}

/* A rewrite may have put one scan on both sides of a join, and its columns then have the uses of both. */
static void note_scan(FieldPruning *pruning, const Plan *scan) {
    for (size_t at = 0; at < scan->scan.source->data_schema->fields.count; at++) {
        const Expr *column = scan->columns.items[at];
        if (holds_struct(column->type) && !use_of(pruning, column)) {
            node_map_put_by_number(&pruning->uses, column->id, use_new(pruning->arena, column->type));
        }
    }
}

static void note_projection(FieldPruning *pruning, ExprList items) {
    for (size_t at = 0; at < items.count; at++) {
        FieldUse *use = use_of(pruning, expr_unaliased(items.items[at]));
        if (use) {
            node_map_put_by_number(&pruning->uses, items.items[at]->id, use);
        } else {
            note_expression(items.items[at], pruning, pruning->optimizer->err);
        }
    }
}

/* Whether the node reads its children's columns only through its expressions, or passes them on under their ids. */
static bool is_transparent(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_PROJECT:
    case PLAN_FILTER:
    case PLAN_JOIN:
    case PLAN_AGGREGATE:
    case PLAN_SORT:
    case PLAN_LIMIT:
    case PLAN_WINDOW:
    case PLAN_GENERATE: return true;
    default: return false;
    }
}

static void note_plan(FieldPruning *pruning, const Plan *plan) {
    for (size_t at = 0; is_transparent(plan) && at < plan->children.count; at++) {
        note_plan(pruning, plan_child(plan, at));
    }
    if (plan->kind == PLAN_SCAN && is_all_parquet(plan)) {
        note_scan(pruning, plan);
    }
    if (!pruning->uses.count) {
        return;
    }
    FieldUse *collection = plan->kind == PLAN_GENERATE ? use_of(pruning, plan->generate.collection) : NULL;
    if (collection && collection->type->id == TYPE_ARRAY) {
        node_map_put_by_number(&pruning->uses, plan->columns.items[plan->columns.count - 1]->id,
                               use_part(pruning->arena, collection, 0));
    } else if (plan->kind == PLAN_PROJECT) {
        note_projection(pruning, plan->project.items);
    } else {
        UNUSED const Plan *same =
            plan_map_expressions(pruning->arena, plan, note_expression, pruning, pruning->optimizer->err);
    }
}

/* Sets `narrowed` throughout. A struct of which nothing is read keeps its first field, which tells where it is NULL. */
static const Type *narrow(Arena *arena, FieldUse *use, bool is_whole) {
    is_whole |= use->is_whole || !holds_struct(use->type);
    FieldList all = use->type->fields, kept = {0};
    bool reads_any = false, changes = false;
    for (size_t at = 0; at < all.count; at++) {
        reads_any |= use->parts[at] != NULL;
    }
    for (size_t at = 0; at < all.count; at++) {
        if (is_whole || use->parts[at] || (at == 0 && !reads_any)) {
            Field field = all.items[at];
            field.type = narrow(arena, use_part(arena, use, at), is_whole);
            changes |= field.type != all.items[at].type;
            list_push(arena, &kept, field);
        }
    }
    use->narrowed = use->type;
    if (changes || kept.count < all.count) {
        use->narrowed = use->type->id == TYPE_STRUCT ? type_struct(arena, kept)
                                                     : type_array(arena, kept.items[0].type, kept.items[0].nullable);
    }
    return use->narrowed;
}

static const Expr *retype_expression(const Expr *expr, void *context, Error *err) {
    FieldPruning *pruning = context;
    const FieldUse *use = use_of(pruning, expr);
    Expr node = *expr_map_children(pruning->arena, expr, retype_expression, context, err);
    if (!use) {
        return node.children.items == expr->children.items && expr_filter(&node) == expr_filter(expr)
                   ? expr
                   : expr_make(pruning->arena, node);
    }
    node.type = use->narrowed;
    if (expr->kind == EXPR_GET_FIELD) {
        const FieldUse *parent = use_of(pruning, expr_child(expr, 0));
        for (size_t at = 0; at < expr->field.ordinal; at++) {
            node.field.ordinal -= parent->parts[at] == NULL;
        }
    }
    return expr_make(pruning->arena, node);
}

static const Source *narrow_source(FieldPruning *pruning, const Plan *scan) {
    Source source = *scan->scan.source;
    FieldList fields = {0};
    for (size_t at = 0; at < source.data_schema->fields.count; at++) {
        Field field = source.data_schema->fields.items[at];
        FieldUse *use = use_of(pruning, scan->columns.items[at]);
        field.type = use ? narrow(pruning->arena, use, false) : field.type;
        list_push(pruning->arena, &fields, field);
    }
    source.data_schema = type_struct(pruning->arena, fields);
    return arena_copy(pruning->arena, &source, sizeof(source));
}

/* Its children come first, so that each use is narrowed at its scan before it is met. */
static const Plan *retype_plan(const Plan *plan, void *context, Error *err) {
    FieldPruning *pruning = context;
    if (!is_transparent(plan) && plan->kind != PLAN_SCAN) {
        return rewrite_children(pruning->optimizer, plan, rewrite_prune_fields);
    }
    plan = plan_map_children(pruning->arena, plan, retype_plan, context, err);
    if (!pruning->uses.count) {
        return plan;
    }
    const Source *source = plan->kind == PLAN_SCAN ? narrow_source(pruning, plan) : NULL;
    Plan node = *plan_map_expressions(pruning->arena, plan, retype_expression, context, err);
    if (source) {
        node.scan.source = source;
    }
    bool ok = expr_map_list(pruning->arena, &node.columns, retype_expression, context, err) &&
              expr_map_list(pruning->arena, &node.output, retype_expression, context, err);
    return ok ? plan_make(pruning->arena, node) : plan;
}

const Plan *rewrite_prune_fields(Optimizer *optimizer, const Plan *plan) {
    FieldPruning pruning = {.optimizer = optimizer, .arena = optimizer->arena, .uses = {.arena = optimizer->arena}};
    note_plan(&pruning, plan);
    note_all_whole(&pruning, pruning.uses.count ? plan->output : (ExprList){0});
    return retype_plan(plan, &pruning, optimizer->err);
}
