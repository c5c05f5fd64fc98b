/* unresolved.c: one constructor for each node, and the syntax of col(). */
#include "dataframe/unresolved.h"

/* ---- Plans. ---- */

static const Plan *add_leaf(FrameBuilder *builder, FrameLeaf leaf) {
    list_push(builder->arena, &builder->leaves, leaf);
    return plan_make(builder->arena, (Plan){.kind = PLAN_RELATION, .relation.leaf_number = builder->leaves.count});
}

const Plan *unresolved_leaf(FrameBuilder *builder, Relation relation) {
    return add_leaf(builder, (FrameLeaf){.relation = relation});
}

const Plan *unresolved_subquery(FrameBuilder *builder, FrameRequest request) {
    return add_leaf(builder, (FrameLeaf){.subquery = request});
}

const Plan *unresolved_lateral_input(FrameBuilder *builder, FrameRequest request) {
    return add_leaf(builder, (FrameLeaf){.subquery = request, .becomes_input = true});
}

const Plan *unresolved_over(FrameBuilder *builder, const Plan *child, Plan node) {
    node.children = PLAN_LIST(builder->arena, child);
    return plan_make(builder->arena, node);
}

const Plan *unresolved_select(FrameBuilder *builder, const Plan *child, ExprList items, ExprList keys) {
    return unresolved_over(builder, child, (Plan){.kind = PLAN_SELECT, .select.items = items, .select.group_by = keys});
}

/* ---- Expressions. ---- */

const Expr *unresolved_node(FrameBuilder *builder, ExprKind kind, ExprList children) {
    return expr_make(builder->arena, (Expr){.kind = kind, .children = children});
}

const Expr *unresolved_call(FrameBuilder *builder, const char *name, ExprList arguments) {
    return expr_make(builder->arena, (Expr){.kind = EXPR_FUNCTION, .name = str_from(name), .children = arguments});
}

const Expr *unresolved_alias(FrameBuilder *builder, const Expr *value, Str name) {
    return expr_make(builder->arena,
                     (Expr){.kind = EXPR_ALIAS, .name = name, .children = EXPR_LIST(builder->arena, value)});
}

const Expr *unresolved_name(FrameBuilder *builder, Str name) {
    return expr_make(builder->arena, (Expr){.kind = EXPR_NAME, .reference.parts = names_of_one(builder->arena, name)});
}

const Expr *unresolved_cast(FrameBuilder *builder, const Expr *value, const Type *type) {
    return expr_make(builder->arena, (Expr){.kind = EXPR_CAST,
                                            .type = type,
                                            .cast.mode = CAST_LEGACY,
                                            .children = EXPR_LIST(builder->arena, value)});
}

const Expr *unresolved_field(FrameBuilder *builder, const Expr *record, Str name) {
    return expr_make(builder->arena,
                     (Expr){.kind = EXPR_EXTRACT, .name = name, .children = EXPR_LIST(builder->arena, record)});
}

const Expr *unresolved_ascending(FrameBuilder *builder, const Expr *value) {
    return expr_make(
        builder->arena,
        (Expr){.kind = EXPR_SORT_KEY, .sort_key.nulls_first = true, .children = EXPR_LIST(builder->arena, value)});
}

const Expr *unresolved_double(FrameBuilder *builder, double value) {
    return expr_literal(builder->arena, value_double(builder->arena, type_of(TYPE_DOUBLE), value));
}

const Expr *unresolved_null(FrameBuilder *builder) { return expr_null(builder->arena, type_of(TYPE_NULL)); }

/* Each reads one part of a name from `*at`, and leaves `*at` after it. False if the part is malformed. */
static bool read_plain_part(Str text, size_t *at, Buffer *part) {
    for (; *at < text.size && text.data[*at] != '.' && text.data[*at] != '`'; ++*at) {
        buffer_append_char(part, text.data[*at]);
    }
    return part->size || !text.size;
}

static bool read_quoted_part(Str text, size_t *at, Buffer *part) {
    for (++*at; *at < text.size; ++*at) {
        if (text.data[*at] == '`') {
            ++*at;
            if (*at == text.size || text.data[*at] != '`') { /* two backquotes stand for one */
                return true;
            }
        }
        buffer_append_char(part, text.data[*at]);
    }
    return false;
}

const Expr *unresolved_column(FrameBuilder *builder, Str text) {
    StrList parts = {0};
    for (size_t at = 0;; at++) {
        Buffer part = {.arena = builder->arena};
        bool is_quoted = at < text.size && text.data[at] == '`';
        bool is_valid = is_quoted ? read_quoted_part(text, &at, &part) : read_plain_part(text, &at, &part);
        list_push(builder->arena, &parts, buffer_str(&part));
        if (!is_valid || (at < text.size && text.data[at] != '.')) {
            frame_builder_refuse(builder, ERR_INVALID_ATTRIBUTE_NAME_SYNTAX, param_str("name", text));
        }
        if (at == text.size || builder->failed) {
            return expr_make(builder->arena, (Expr){.kind = EXPR_NAME, .reference.parts = parts});
        }
    }
}
