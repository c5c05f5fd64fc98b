/* partitions.c: the steps that move rows between partitions. */
#include "analyze/call/calls.h"
#include "dataframe/steps/rows.h"
#include "dataframe/steps/steps.h"

static bool check_count(FrameBuilder *builder, PartitionCount count) {
    return !count.is_given || count.value > 0 ||
           frame_builder_refuse(builder, ERR_INVALID_PARTITION_COUNT, param_int("count", count.value));
}

/* Puts `node`, a PLAN_REPARTITION that needs no resolving, over the frame's plan. */
static void add_repartition(FrameBuilder *builder, Plan node) {
    Relation *relation = &builder->frame->relation;
    node.output = relation->plan->output;
    relation->plan = unresolved_over(builder, relation->plan, node);
}

bool dataframe_coalesce(FrameBuilder *builder, int32_t count) {
    if (!check_count(builder, (PartitionCount){.is_given = true, .value = count}) || !dataframe_unchanged(builder)) {
        return false;
    }
    add_repartition(
        builder,
        (Plan){.kind = PLAN_REPARTITION, .repartition.partition_count = count, .repartition.is_coalesce = true});
    return true;
}

/* Each row goes to the partition that `id` names, modulo their count. */
bool dataframe_repartition_by_id(FrameBuilder *builder, PartitionCount count, const Expr *id) {
    Arena *arena = builder->arena;
    if (!check_count(builder, count)) {
        return false;
    }
    id =
        NODE(builder, EXPR_COALESCE, unresolved_cast(builder, id, type_of(TYPE_INT)), make_integer(arena, TYPE_INT, 0));
    const Expr *column = rows_add_column(builder, rows_reach(builder, EXPR_LIST(arena, id)), id);
    if (!column) {
        return false;
    }
    add_repartition(builder, (Plan){.kind = PLAN_REPARTITION,
                                    .repartition.keys = EXPR_LIST(arena, column),
                                    .repartition.partition_count = count.value,
                                    .repartition.key_is_partition = true});
    return rows_keep_symbols(builder);
}

/* The share of all rows that come before a row's own keys decides its range, so equal keys stay together. */
static const Expr *range_number(FrameBuilder *builder, ExprList keys, int32_t count) {
    Arena *arena = builder->arena;
    const Expr *none = unresolved_null(builder), *one = make_integer(arena, TYPE_BIGINT, 1);
    Expr rank = {.kind = EXPR_OVER,
                 .over.has_default_frame = true,
                 .children = EXPR_LIST(arena, unresolved_call(builder, "rank", (ExprList){0}))};
    list_append(arena, &rank.children, keys);
    list_append(arena, &rank.children, EXPR_LIST(arena, none, none));
    Expr total = {.kind = EXPR_OVER, .children = expr_list(arena, rank.children.items, rank.children.count)};
    total.children.items[0] = CALL(builder, "count", one);
    const Expr *before = CALL(builder, "-", expr_make(arena, rank), one);
    return CALL(builder, "div", CALL(builder, "*", before, make_integer(arena, TYPE_BIGINT, count)),
                expr_make(arena, total));
}

bool dataframe_repartition(FrameBuilder *builder, PartitionCount count, ExprList keys) {
    if (!check_count(builder, count)) {
        return false;
    }
    size_t sort_keys = 0;
    for (size_t at = 0; at < keys.count; at++) {
        sort_keys += keys.items[at]->kind == EXPR_SORT_KEY;
    }
    if (!sort_keys) {
        Plan node = {.kind = PLAN_REPARTITION, .repartition.keys = keys, .repartition.partition_count = count.value};
        return rows_apply(builder, node, keys);
    }
    if (sort_keys < keys.count) {
        return frame_builder_invalid(builder, "either all keys of a repartitioning must have an order, or none");
    }
    if (!count.is_given) { /* sorted rows are in ranges already */
        return rows_apply(builder, (Plan){.kind = PLAN_SORT, .sort.keys = keys}, keys);
    }
    return dataframe_repartition_by_id(builder, count, range_number(builder, keys, count.value));
}

bool dataframe_hint_has_effect(Str name) {
    return str_is(name, "coalesce") || str_starts_with(name, STR("repartition"));
}

/* The analyzer takes the columns of a hint as names. A client may give them as columns or as strings. */
bool dataframe_hint(FrameBuilder *builder, Str name, ExprList parameters) {
    ASSERT(dataframe_hint_has_effect(name));
    for (size_t at = 0; at < parameters.count; at++) {
        const Expr *parameter = parameters.items[at];
        if (parameter->kind == EXPR_COLUMN) {
            parameters.items[at] = unresolved_name(builder, parameter->name);
        } else if (parameter->kind == EXPR_LITERAL && parameter->type->id == TYPE_STRING) {
            parameters.items[at] = unresolved_column(builder, vector_str_at(expr_value(parameter), 0));
        }
    }
    return rows_apply(builder, (Plan){.kind = PLAN_HINT, .hint.name = name, .hint.parameters = parameters}, parameters);
}
