/* combinations.c: joins and set operations. */
#include "connect/translate/translate.h"

static JoinType join_type(Wire__JoinType type) {
    switch (type) {
    case WIRE__JOIN_TYPE__JOIN_FULL: return JOIN_FULL_OUTER;
    case WIRE__JOIN_TYPE__JOIN_LEFT: return JOIN_LEFT_OUTER;
    case WIRE__JOIN_TYPE__JOIN_RIGHT: return JOIN_RIGHT_OUTER;
    case WIRE__JOIN_TYPE__JOIN_ANTI: return JOIN_LEFT_ANTI;
    case WIRE__JOIN_TYPE__JOIN_SEMI: return JOIN_LEFT_SEMI;
    default: return JOIN_INNER;
    }
}

static DataFrameJoin join_without_condition(FrameBuilder *builder, const Wire__Join *message) {
    return (DataFrameJoin){.type = join_type(message->type),
                           .is_cross = message->type == WIRE__JOIN_TYPE__JOIN_CROSS,
                           .using_columns =
                               wire_strs(builder->arena, message->using_columns, message->n_using_columns)};
}

/* Whether both are the same column of the same DataFrame. */
static bool are_one_column(const Wire__Expression *left, const Wire__Expression *right) {
    if (left->kind_case != WIRE__EXPRESSION__KIND_COLUMN || right->kind_case != WIRE__EXPRESSION__KIND_COLUMN) {
        return false;
    }
    ColumnReference a = translate_column_reference(left->column), b = translate_column_reference(right->column);
    return a.has_plan_id && b.has_plan_id && a.plan_id == b.plan_id && str_equal(a.text, b.text);
}

/* Looks through AND and OR for comparisons of a column with itself, which would be ambiguous if translated plainly. */
static const Expr *self_join_condition(FrameBuilder *builder, const Wire__Expression *message) {
    if (builder->failed || message->kind_case != WIRE__EXPRESSION__KIND_FUNCTION ||
        message->function->n_arguments != 2) {
        return translate_expression(builder, message);
    }
    Str name = str_from(message->function->name);
    Wire__Expression *const *operands = message->function->arguments;
    if (str_is(name, "and") || str_is(name, "or")) {
        const Expr *left = self_join_condition(builder, operands[0]);
        const Expr *right = self_join_condition(builder, operands[1]);
        return NODE(builder, str_is(name, "and") ? EXPR_AND : EXPR_OR, left, right);
    }
    const Expr *equality = NULL;
    if ((str_is(name, "==") || str_is(name, "<=>")) && are_one_column(operands[0], operands[1])) {
        ColumnReference key = translate_column_reference(operands[0]->column);
        equality = dataframe_self_join_equality(builder, str_is(name, "==") ? "=" : "<=>", key);
    }
    return equality ? equality : translate_expression(builder, message);
}

bool translate_join(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Join *written = message->join;
    if (!translate_input(builder, written->left) || !translate_input(builder, written->right)) {
        return false;
    }
    DataFrameJoin join = join_without_condition(builder, written);
    if (written->condition) {
        join.condition = dataframe_is_self_join(builder) ? self_join_condition(builder, written->condition)
                                                         : translate_expression(builder, written->condition);
    }
    return dataframe_join(builder, join);
}

bool translate_lateral_join(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Join *written = message->lateral_join;
    DataFrameJoin join = join_without_condition(builder, written);
    join.is_lateral = true;
    if (!translate_input(builder, written->left) ||
        !dataframe_lateral_join(builder, join, translate_request(builder, written->right))) {
        return false;
    }
    if (!written->condition) {
        return true;
    }
    join.condition = translate_expression(builder, written->condition);
    return dataframe_join(builder, join);
}

bool translate_as_of_join(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__AsOfJoin *written = message->as_of_join;
    if (!translate_input(builder, written->left) || !translate_input(builder, written->right)) {
        return false;
    }
    AsOfJoin join = {.using_columns = wire_strs(builder->arena, written->using_columns, written->n_using_columns),
                     .allows_exact = written->allows_exact,
                     .direction = wire_str(builder->arena, written->direction),
                     .type = wire_str(builder->arena, written->type)};
    join.left_key = translate_expression(builder, written->left_key);
    join.right_key = translate_expression(builder, written->right_key);
    join.condition = written->condition ? translate_expression(builder, written->condition) : NULL;
    join.tolerance = written->tolerance ? translate_expression(builder, written->tolerance) : NULL;
    return dataframe_as_of_join(builder, &join);
}

bool translate_nearest_by_join(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__NearestByJoin *written = message->nearest_by_join;
    if (!translate_input(builder, written->left) || !translate_input(builder, written->right)) {
        return false;
    }
    NearestByJoin join = {.score = translate_expression(builder, written->score),
                          .count = written->count,
                          .mode = wire_str(builder->arena, written->mode),
                          .direction = wire_str(builder->arena, written->direction),
                          .type = wire_str(builder->arena, written->type)};
    return dataframe_nearest_by_join(builder, &join);
}

static PlanKind set_operation_kind(Wire__SetOperator written) {
    switch (written) {
    case WIRE__SET_OPERATOR__SET_UNION: return PLAN_UNION;
    case WIRE__SET_OPERATOR__SET_EXCEPT: return PLAN_EXCEPT;
    default: return PLAN_INTERSECT;
    }
}

bool translate_set_operation(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__SetOperation *written = message->set_operation;
    DataFrameSetOperation operation = {.kind = set_operation_kind(written->operator_),
                                       .is_distinct = !written->all,
                                       .by_name = written->by_name,
                                       .allows_missing_columns = written->allow_missing};
    return translate_input(builder, written->left) && translate_input(builder, written->right) &&
           dataframe_set_operation(builder, operation);
}
