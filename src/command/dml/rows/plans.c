/* plans.c: building the queries of a row change as if they had been written, so that the analyzer resolves the
 * statement's expressions by its usual rules.
 *
 *     SELECT t.*, CASE WHEN c1 THEN 1 ... ELSE 0 END AS action, CASE WHEN action = 1 THEN value END, ...
 *     FROM target t JOIN source s ON match
 *
 * is one of three branches; the others are anti joins. A value is thus computed only for the rows that take its action.
 */
#include "command/dml/rows/plans.h"

#include "format/bad_files.h"
#include "session/relations.h"

/* Names that keep clear of the statement's own. */
#define TARGET_NAME "\1target"
#define SOURCE_NAME "\1source"
#define ACTION_NAME "\1action"
#define PARTITION_NAME FILE_COLUMN_PREFIX "partition"
#define PATH_NAME FILE_COLUMN_PREFIX "path"

static const RewriteScan whole_table = {0};
static const RewriteScan whole_table_by_file = {.names_files = true};

typedef struct Builder {
    const RowPlans *plans;
    Arena *arena;
    Analysis analysis; /* the command's own */
    FieldList columns;
    const RewriteScan *scan; /* of the target */
    Error *err;
} Builder;

static Builder builder_start(const RowPlans *plans, Error *err) {
    Arena *arena = plans->command->arena;
    return (Builder){.plans = plans,
                     .arena = arena,
                     .analysis = command_analysis(plans->command),
                     .columns = table_columns(arena, plans->table),
                     .scan = &whole_table,
                     .err = err};
}

/* ---- Small nodes. ---- */

static const Expr *number(Arena *arena, size_t value) {
    return expr_literal(arena, value_integer(arena, type_of(TYPE_INT), value));
}

static const Expr *named(Arena *arena, Str qualifier, Str name) {
    StrList names = name_parts(arena, (ObjectName){.database = qualifier, .name = name});
    return expr_make(arena, (Expr){.kind = EXPR_NAME, .reference.parts = names});
}

static const Expr *node(Arena *arena, ExprKind kind, const char *name, ExprList children) {
    return expr_make(arena, (Expr){.kind = kind, .name = str_from(name), .children = children});
}

static const Expr *choice(Arena *arena, ExprList branches) {
    const Type *type = branches.items[branches.count - 1]->type;
    return expr_make(arena, (Expr){.kind = EXPR_CASE, .type = type, .nullable = true, .children = branches});
}

static const Plan *relation(Arena *arena, Str name, Str alias) {
    const Plan *leaf =
        plan_make(arena, (Plan){.kind = PLAN_RELATION, .relation.name = name_parts(arena, (ObjectName){.name = name})});
    return alias.data
               ? plan_make(arena, (Plan){.kind = PLAN_ALIAS, .alias.name = alias, .children = PLAN_LIST(arena, leaf)})
               : leaf;
}

static const Plan *over(Arena *arena, const Plan *child, Plan plan) {
    plan.children = PLAN_LIST(arena, child);
    return plan_make(arena, plan);
}

static const Expr *call(const Builder *builder, const char *name, const Expr *a, const Expr *b) {
    return expr_call(builder->arena, str_from(name), EXPR_LIST(builder->arena, a, b), builder->analysis.semantics,
                     builder->err);
}

/* ---- The two relations. ---- */

const Source *row_plan_source(const Command *command, const Table *table, const RewriteScan *scan, Error *err) {
    const Source *usual = command_resolve_table_source(command, table, command->semantics, err);
    if (!usual) {
        return NULL;
    }

    Source *source = arena_copy(command->arena, usual, sizeof(Source));
    source->options = bad_files_never_ignored(command->arena, source->options);
    source->rewrite = scan;
    return source;
}

static const Plan *read_target(const Builder *builder) {
    Arena *arena = builder->arena;
    Table table = *builder->plans->table;
    if (builder->scan->names_files) {
        FieldList columns = table.partition_schema->fields;
        list_push(arena, &columns, (Field){.name = STR(PARTITION_NAME), .type = type_of(TYPE_STRING)});
        list_push(arena, &columns, (Field){.name = STR(PATH_NAME), .type = type_of(TYPE_STRING)});
        table.partition_schema = type_struct(arena, columns);
    }
    const Source *source = row_plan_source(builder->plans->command, &table, builder->scan, builder->err);
    return source
               ? analyze_read(&builder->analysis, plan_scan(arena, source), table_columns(arena, &table), builder->err)
               : NULL;
}

static const Plan *find_relation(void *context, StrList name, StrList *qualifier, Error *err) {
    const Builder *builder = context;
    Arena *arena = builder->arena;
    *qualifier = (StrList){0};
    if (str_equal(name.items[0], STR(TARGET_NAME))) {
        *qualifier = name_parts(arena, table_name(builder->plans->table));
        return read_target(builder);
    }
    if (!str_equal(name.items[0], STR(SOURCE_NAME))) {
        return builder->analysis.find_relation(builder->analysis.context, name, qualifier, err);
    }
    return plan_renew_ids(arena, builder->plans->source);
}

static const Plan *target_relation(const Builder *builder) {
    return relation(builder->arena, STR(TARGET_NAME), builder->plans->change->alias);
}

static const Plan *source_relation(const Builder *builder) {
    return relation(builder->arena, STR(SOURCE_NAME), builder->plans->change->source_alias);
}

static Str target_qualifier(const Builder *builder) {
    return builder->plans->change->alias.data ? builder->plans->change->alias : builder->plans->table->name;
}

static const Plan *joined(const Builder *builder, JoinType type, const Plan *left, const Plan *right) {
    return plan_make(builder->arena, (Plan){.kind = PLAN_JOIN,
                                            .join.type = type,
                                            .children = PLAN_LIST(builder->arena, left, right),
                                            .join.condition = builder->plans->change->match});
}

static const Plan *resolve_select(Builder *builder, const Plan *from, ExprList items) {
    Analysis analysis = builder->analysis;
    analysis.find_relation = find_relation;
    analysis.context = builder;
    return analyze_query(&analysis, over(builder->arena, from, (Plan){.kind = PLAN_SELECT, .select.items = items}),
                         builder->err);
}

/* ---- Actions. ---- */

/* Bit n is set for a MergeRows n. */
static unsigned row_sets(const RowChange *change) {
    unsigned sets = 0;
    for (size_t at = 0; at < change->actions.count; at++) {
        sets |= 1U << change->actions.items[at].rows;
    }
    return sets;
}

static const Expr *action_number(const Builder *builder, MergeRows rows) {
    Arena *arena = builder->arena;
    const RowChange *change = builder->plans->change;
    ExprList branches = {0};
    for (size_t at = 0; at < change->actions.count; at++) {
        const RowAction *action = &change->actions.items[at];
        if (action->rows == rows) {
            list_push(arena, &branches, action->condition ? action->condition : expr_boolean(arena, true));
            list_push(arena, &branches, number(arena, at + 1));
        }
    }
    list_push(arena, &branches, number(arena, 0));
    return branches.count > 1 ? node(arena, EXPR_CASE, NULL, branches) : branches.items[0];
}

/* The rows of a set. Those that are only in one side have only that side's columns. */
static const Plan *rows_of(const Builder *builder, MergeRows rows) {
    const Plan *target = target_relation(builder);
    if (!builder->plans->source) {
        return target;
    }
    const Plan *source = source_relation(builder);
    if (rows == ROWS_ONLY_IN_SOURCE) {
        return joined(builder, JOIN_LEFT_ANTI, source, target);
    }
    bool needs_pairs = row_sets(builder->plans->change) & 1U << ROWS_MATCHED;
    if (rows != ROWS_MATCHED) {
        return joined(builder, JOIN_LEFT_ANTI, target, source);
    }
    return joined(builder, needs_pairs ? JOIN_INNER : JOIN_LEFT_SEMI, target, source);
}

typedef LIST_OF(Assignment) Assignments;

/* A field of `owner`, or a column of the target if that is NULL. */
static const Expr *part_of(const Builder *builder, const Expr *owner, Str name) {
    Arena *arena = builder->arena;
    return owner ? expr_make(arena, (Expr){.kind = EXPR_EXTRACT, .name = name, .children = EXPR_LIST(arena, owner)})
                 : named(arena, target_qualifier(builder), name);
}

static const Expr **assign_among(const Builder *builder, const Expr *owner, FieldList fields, Assignments assignments);

/* The struct `old` with some of its fields assigned. */
static const Expr *with_fields(const Builder *builder, const Expr *old, const Type *type, Assignments assignments) {
    Arena *arena = builder->arena;
    FieldList fields = type->id == TYPE_STRUCT ? type->fields : (FieldList){0};
    const Expr **values = assign_among(builder, old, fields, assignments);
    ExprList pairs = {0};
    for (size_t at = 0; values && at < fields.count; at++) {
        list_push(arena, &pairs, expr_literal(arena, value_str(arena, type_of(TYPE_STRING), fields.items[at].name)));
        list_push(arena, &pairs, values[at] ? values[at] : part_of(builder, old, fields.items[at].name));
    }
    return values ? node(arena, EXPR_FUNCTION, "named_struct", pairs) : NULL;
}

/* For each field of `owner`, or each column of the table if that is NULL, its new value or NULL. */
static const Expr **assign_among(const Builder *builder, const Expr *owner, FieldList fields, Assignments assignments) {
    const Expr **values = ARENA_ARRAY(builder->arena, const Expr *, fields.count);
    Assignments *within = ARENA_ARRAY(builder->arena, Assignments, fields.count);
    for (size_t at = 0, position; at < assignments.count; at++) {
        Assignment assignment = assignments.items[at];
        StrList name = assignment.column;
        if (!command_get_column(builder->plans->command, fields, name.items[0], &position, builder->err) ||
            ((values[position] || (name.count == 1 && within[position].count)) &&
             !error_set(builder->err, ERR_COLUMN_ASSIGNED_TWICE, param_id("columnName", name.items[0])))) {
            error_at(builder->err, assignment.origin);
            return NULL;
        }
        assignment.column = (StrList){.items = name.items + 1, .count = name.count - 1};
        if (name.count == 1) {
            values[position] = assignment.value;
        } else {
            list_push(builder->arena, &within[position], assignment);
        }
    }
    for (size_t at = 0; at < fields.count; at++) {
        Field field = fields.items[at];
        if (within[at].count &&
            !(values[at] = with_fields(builder, part_of(builder, owner, field.name), field.type, within[at]))) {
            return NULL;
        }
    }
    return values;
}

/* For each column of the table, what the action gives it, or NULL. */
static const Expr **assigned_values(const Builder *builder, const RowAction *action) {
    Assignments assignments = {0};
    for (size_t at = 0; at < action->assignments.count; at++) {
        Assignment assignment = action->assignments.items[at];
        StrList *name = &assignment.column;
        while (name->count > 1 &&
               command_find_column(builder->plans->command, builder->columns, name->items[0]) == SIZE_MAX) {
            *name = (StrList){.items = name->items + 1, .count = name->count - 1};
        }
        list_push(builder->arena, &assignments, assignment);
    }
    const Expr **values = assign_among(builder, NULL, builder->columns, assignments);
    for (size_t at = 0; values && action->takes_all && at < builder->columns.count; at++) {
        values[at] = named(builder->arena, builder->plans->change->source_alias, builder->columns.items[at].name);
    }
    return values;
}

/* A column of the wide projection that holds a new value. */
typedef struct NewValue {
    size_t action;
    size_t column; /* of the table */
} NewValue;

/* The table's columns as they were, the action's number, and then each new value in its column's type. */
typedef struct WideRows {
    const Plan *plan;
    LIST_OF(NewValue) values;
} WideRows;

static bool select_wide(Builder *builder, MergeRows rows, WideRows *wide) {
    Arena *arena = builder->arena;
    const RowChange *change = builder->plans->change;
    ExprList items = {0};
    FieldList fields = {0};
    for (size_t at = 0; at < builder->columns.count; at++) {
        Field column = builder->columns.items[at];
        column.type = type_as_read(arena, column.type);
        list_push(arena, &fields, column);
        list_push(arena, &items,
                  rows == ROWS_ONLY_IN_SOURCE ? expr_null(arena, column.type)
                                              : named(arena, target_qualifier(builder), column.name));
    }
    list_push(arena, &items,
              expr_make(arena, (Expr){.kind = EXPR_ALIAS,
                                      .name = STR(ACTION_NAME),
                                      .children = EXPR_LIST(arena, action_number(builder, rows))}));
    list_push(arena, &fields, (Field){.name = STR("action"), .type = type_of(TYPE_INT), .nullable = true});
    for (size_t at = 0; at < change->actions.count; at++) {
        const Expr **values = assigned_values(builder, &change->actions.items[at]);
        if (!values) {
            return false;
        }
        const Expr *taken = node(arena, EXPR_FUNCTION, "=",
                                 EXPR_LIST(arena, named(arena, (Str){0}, STR(ACTION_NAME)), number(arena, at + 1)));
        for (size_t column = 0; change->actions.items[at].rows == rows && column < builder->columns.count; column++) {
            if (values[column]) {
                list_push(arena, &items, node(arena, EXPR_CASE, NULL, EXPR_LIST(arena, taken, values[column])));
                list_push(arena, &fields, builder->columns.items[column]);
                list_push(arena, &wide->values, (NewValue){.action = at + 1, .column = column});
            }
        }
    }
    const Plan *plan = resolve_select(builder, rows_of(builder, rows), items);
    Str table = arena_str(arena, str_from(param_object("", table_name(builder->plans->table)).value));
    wide->plan = plan ? analyze_store(&builder->analysis, plan, type_struct(arena, fields), table, builder->err) : NULL;
    return wide->plan;
}

static const Plan *without_action(const Builder *builder, const Plan *wide, size_t action) {
    const Expr *other = call(builder, "!=", wide->output.items[builder->columns.count], number(builder->arena, action));
    return other ? plan_filter(builder->arena, wide, other) : NULL;
}

/* The rows of a set after their actions. */
static const Plan *apply_actions(Builder *builder, MergeRows rows) {
    Arena *arena = builder->arena;
    const RowChange *change = builder->plans->change;
    WideRows wide = {0};
    const Plan *plan = select_wide(builder, rows, &wide) ? wide.plan : NULL;
    for (size_t action = 0; plan && action <= change->actions.count; action++) {
        bool goes = action ? change->actions.items[action - 1].verb == ROW_DELETE : rows == ROWS_ONLY_IN_SOURCE;
        plan = goes ? without_action(builder, plan, action) : plan;
    }
    ExprList columns = {0};
    for (size_t column = 0, count = builder->columns.count; plan && column < count; column++) {
        ExprList branches = {0};
        for (size_t at = 0; at < wide.values.count; at++) {
            if (wide.values.items[at].column == column) {
                const Expr *taken =
                    call(builder, "=", plan->output.items[count], number(arena, wide.values.items[at].action));
                if (!taken) {
                    return NULL;
                }
                list_append(arena, &branches, EXPR_LIST(arena, taken, plan->output.items[count + 1 + at]));
            }
        }
        list_push(arena, &branches, plan->output.items[column]);
        list_push(arena, &columns,
                  expr_alias(arena, branches.count > 1 ? choice(arena, branches) : branches.items[0],
                             builder->columns.items[column].name));
    }
    return plan ? plan_project(arena, plan, columns) : NULL;
}

static const Plan *union_of(Arena *arena, PlanList branches) {
    return branches.count > 1 ? plan_union(arena, branches) : branches.items[0];
}

const Plan *row_plan_result(const RowPlans *plans, const RewriteScan *affected, Error *err) {
    Builder builder = builder_start(plans, err);
    PlanList branches = {0};
    for (MergeRows rows = ROWS_MATCHED; rows <= ROWS_ONLY_IN_TARGET; rows++) {
        bool is_needed = rows == ROWS_ONLY_IN_TARGET ||
                         (rows == ROWS_MATCHED ? plans->source != NULL : row_sets(plans->change) & 1U << rows);
        builder.scan = rows == ROWS_ONLY_IN_SOURCE ? &whole_table : affected;
        const Plan *branch = is_needed ? apply_actions(&builder, rows) : NULL;
        if (is_needed && !branch) {
            return NULL;
        }
        if (branch) {
            list_push(builder.arena, &branches, branch);
        }
    }
    return union_of(builder.arena, branches);
}

/* ---- The questions that come first. ---- */

/* The condition is spelled as a filter, so that it can prune partitions. */
static const Plan *select_acting(Builder *builder, MergeRows rows) {
    Arena *arena = builder->arena;
    const RowChange *change = builder->plans->change;
    ExprList conditions = {0};
    for (const RowAction *action = change->actions.items; action < change->actions.items + change->actions.count;
         action++) {
        if (action->rows == rows) {
            list_push(arena, &conditions, action->condition ? action->condition : expr_boolean(arena, true));
        }
    }
    const Expr *any = conditions.count ? conditions.items[0] : expr_boolean(arena, false);
    if (conditions.count > 1) {
        any = node(arena, EXPR_OR, NULL, conditions);
    }
    ExprList items = EXPR_LIST(arena, named(arena, target_qualifier(builder), STR(PARTITION_NAME)),
                               named(arena, target_qualifier(builder), STR(PATH_NAME)));
    return resolve_select(
        builder, over(arena, rows_of(builder, rows), (Plan){.kind = PLAN_FILTER, .filter.condition = any}), items);
}

const Plan *row_plan_affected(const RowPlans *plans, Error *err) {
    Builder builder = builder_start(plans, err);
    builder.scan = &whole_table_by_file;
    const Plan *rows = select_acting(&builder, ROWS_ONLY_IN_TARGET);
    if (rows && row_sets(plans->change) & 1U << ROWS_MATCHED) {
        const Plan *matched = select_acting(&builder, ROWS_MATCHED);
        rows = matched ? plan_union(builder.arena, PLAN_LIST(builder.arena, matched, rows)) : NULL;
    }
    return rows ? plan_aggregate(builder.arena, rows, rows->output, (ExprList){0}) : NULL;
}

static const Plan *count_joined(Builder *builder, JoinType type) {
    Arena *arena = builder->arena;
    return resolve_select(builder, joined(builder, type, target_relation(builder), source_relation(builder)),
                          EXPR_LIST(arena, node(arena, EXPR_FUNCTION, "count", EXPR_LIST(arena, number(arena, 1)))));
}

bool row_plan_ambiguous(const RowPlans *plans, const Plan **plan, Error *err) {
    const RowChange *change = plans->change;
    bool matters = false;
    for (const RowAction *action = change->actions.items; action < change->actions.items + change->actions.count;
         action++) {
        matters |= action->rows == ROWS_MATCHED && (action->verb != ROW_DELETE || action->condition);
    }
    *plan = NULL;
    if (!matters) {
        return true;
    }
    Builder builder = builder_start(plans, err);
    const Plan *pairs = count_joined(&builder, JOIN_INNER),
               *rows = pairs ? count_joined(&builder, JOIN_LEFT_SEMI) : NULL;
    const Expr *differ = rows ? call(&builder, "!=", pairs->output.items[0], rows->output.items[0]) : NULL;
    *plan = differ ? plan_join(builder.arena, JOIN_INNER, pairs, rows, differ) : NULL;
    return *plan;
}
