/* fields.c: a row for each field of Expr and of Plan. */
#include "plan/fields.h"

#define FIELD_OF(Node, member, ...)                                                                                    \
    { offsetof(Node, member), sizeof(((Node *)0)->member), __VA_ARGS__ }

static const NodeField of_expr[] = {
    FIELD_OF(Expr, kind, NODE_SCALAR),
    FIELD_OF(Expr, height, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Expr, origin, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Expr, id, NODE_ID),
    FIELD_OF(Expr, function, NODE_FUNCTION),
    FIELD_OF(Expr, type, NODE_TYPE),
    FIELD_OF(Expr, nullable, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Expr, name, NODE_STR, ROLE_LABEL),
    FIELD_OF(Expr, names, NODE_STR_LIST, ROLE_LABEL),
    FIELD_OF(Expr, value, NODE_VALUE),
    FIELD_OF(Expr, semantics, NODE_SEMANTICS),
    FIELD_OF(Expr, distinct, NODE_SCALAR),
    FIELD_OF(Expr, cast_mode, NODE_SCALAR),
    FIELD_OF(Expr, implicit, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Expr, ordinal, NODE_SCALAR),
    FIELD_OF(Expr, subquery_kind, NODE_SCALAR),
    FIELD_OF(Expr, descending, NODE_SCALAR),
    FIELD_OF(Expr, nulls_first, NODE_SCALAR),
    FIELD_OF(Expr, frame.by_range, NODE_SCALAR),
    FIELD_OF(Expr, frame.start, NODE_SCALAR),
    FIELD_OF(Expr, frame.end, NODE_SCALAR),
    FIELD_OF(Expr, ignore_nulls, NODE_SCALAR),
    FIELD_OF(Expr, char_length, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Expr, children, NODE_EXPR_LIST),
    FIELD_OF(Expr, filter, NODE_EXPR),
    FIELD_OF(Expr, plan, NODE_PLAN),
};

/* Whatever defines columns comes before the expressions that read them. */
static const NodeField of_plan[] = {
    FIELD_OF(Plan, kind, NODE_SCALAR),
    FIELD_OF(Plan, height, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Plan, origin, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Plan, estimated_rows, NODE_SCALAR, ROLE_HINT),
    FIELD_OF(Plan, name, NODE_STR, ROLE_LABEL),
    FIELD_OF(Plan, names, NODE_STR_LIST, ROLE_LABEL),
    FIELD_OF(Plan, join_type, NODE_SCALAR),
    FIELD_OF(Plan, null_aware, NODE_SCALAR),
    FIELD_OF(Plan, all, NODE_SCALAR),
    FIELD_OF(Plan, lateral, NODE_SCALAR),
    FIELD_OF(Plan, outer, NODE_SCALAR),
    FIELD_OF(Plan, with_position, NODE_SCALAR),
    FIELD_OF(Plan, within_partitions, NODE_SCALAR),
    FIELD_OF(Plan, row_count, NODE_SCALAR),
    FIELD_OF(Plan, offset, NODE_SCALAR),
    FIELD_OF(Plan, range.start, NODE_SCALAR),
    FIELD_OF(Plan, range.end, NODE_SCALAR),
    FIELD_OF(Plan, range.step, NODE_SCALAR),
    FIELD_OF(Plan, range.slices, NODE_SCALAR),
    FIELD_OF(Plan, shared_id, NODE_SCALAR),
    FIELD_OF(Plan, source, NODE_SOURCE),
    FIELD_OF(Plan, listing, NODE_LISTING, ROLE_HINT),
    FIELD_OF(Plan, handle, NODE_HANDLE),
    FIELD_OF(Plan, children, NODE_PLAN_LIST),
    FIELD_OF(Plan, columns, NODE_EXPR_LIST, ROLE_COLUMNS),
    FIELD_OF(Plan, expressions, NODE_EXPR_LIST),
    FIELD_OF(Plan, keys, NODE_EXPR_LIST),
    FIELD_OF(Plan, condition, NODE_EXPR),
    FIELD_OF(Plan, filters, NODE_EXPR_LIST),
    FIELD_OF(Plan, output, NODE_EXPR_LIST, ROLE_COLUMNS),
};

const NodeFields expr_fields = {of_expr, COUNT_OF(of_expr)};
const NodeFields plan_fields = {of_plan, COUNT_OF(of_plan)};
