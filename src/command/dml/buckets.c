/* buckets.c: bucket numbers. */
#include "command/dml/buckets.h"

static bool is_hive_table(const Write *write) { return write->request.table->hive_serde; }

static const Expr *integer(Arena *arena, int64_t value) {
    return expr_literal(arena, value_integer(arena, type_of(TYPE_INT), value));
}

static const Expr *column_named(const Command *command, const Write *write, Str name) {
    return write->rows->output.items[command_find_column(command, write->request.target->data_schema->fields, name)];
}

static const Expr *bucket_number(Command *command, const Write *write, Error *err) {
    Arena *arena = command->arena;
    ExprList keys = {0};
    for (size_t at = 0; at < write->request.table->buckets.columns.count; at++) {
        list_push(arena, &keys, column_named(command, write, write->request.table->buckets.columns.items[at]));
    }
    const Expr *hash =
        expr_call(arena, is_hive_table(write) ? STR("hive_hash") : STR("hash"), keys, command->semantics, err);
    if (hash && is_hive_table(write)) {
        hash = expr_call(arena, STR("&"), EXPR_LIST(arena, hash, integer(arena, INT32_MAX)), command->semantics, err);
    }
    return hash ? expr_call(arena, STR("pmod"),
                            EXPR_LIST(arena, hash, integer(arena, write->request.table->buckets.count)),
                            command->semantics, err)
                : NULL;
}

static const Expr *ascending(Arena *arena, const Expr *column) {
    return expr_make(arena, (Expr){.kind = EXPR_SORT_KEY,
                                   .type = column->type,
                                   .nullable = column->nullable,
                                   .children = EXPR_LIST(arena, column),
                                   .sort_key.nulls_first = true});
}

const Plan *buckets_arrange(Command *command, const Write *write, Error *err) {
    Arena *arena = command->arena;
    const Expr *number = bucket_number(command, write, err);
    if (!number) {
        return NULL;
    }
    ExprList columns = write->rows->output, order = {0};
    list_push(arena, &columns, expr_alias(arena, number, STR(BUCKET_COLUMN)));
    const Plan *plan = plan_project(arena, write->rows, columns);
    plan = plan_make(arena, (Plan){.kind = PLAN_REPARTITION,
                                   .children = PLAN_LIST(arena, plan),
                                   .output = plan->output,
                                   .repartition.keys = EXPR_LIST(arena, plan->output.items[columns.count - 1]),
                                   .repartition.partition_count = write->request.table->buckets.count});
    for (size_t at = 0; at < write->request.table->buckets.sort_columns.count; at++) {
        list_push(arena, &order,
                  ascending(arena, column_named(command, write, write->request.table->buckets.sort_columns.items[at])));
    }
    return order.count ? plan_sort(arena, plan, order, true) : plan;
}
