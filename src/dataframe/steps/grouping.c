/* grouping.c: aggregations, and dropDuplicates, which is one too. */
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "dataframe/steps/steps.h"

static ExprList unaliased(Arena *arena, ExprList items) {
    ExprList values = {0};
    for (size_t at = 0; at < items.count; at++) {
        list_push(arena, &values, expr_unaliased(items.items[at]));
    }
    return values;
}

static const Expr *grouping_sets(FrameBuilder *builder, GroupingForm form, ExprList children) {
    return expr_make(builder->arena,
                     (Expr){.kind = EXPR_GROUPING_SETS, .grouping_sets.form = form, .children = children});
}

static ExprList group_by_clause(FrameBuilder *builder, const DataFrameGrouping *grouping) {
    Arena *arena = builder->arena;
    ExprList keys = unaliased(arena, grouping->keys), sets = {0};
    /* A number is a constant here, but GROUP BY reads it as a place in the select list. So it gives its own place. */
    for (size_t at = 0; at < keys.count; at++) {
        if (keys.items[at]->kind == EXPR_LITERAL && type_is_integral(keys.items[at]->type)) {
            keys.items[at] = make_integer(arena, TYPE_INT, (int64_t)at + 1);
        }
    }
    for (size_t at = 0; at < grouping->sets.count; at++) {
        list_push(arena, &sets, grouping_sets(builder, GROUPING_SET, unaliased(arena, grouping->sets.items[at])));
    }
    switch (grouping->kind) {
    case DATAFRAME_ROLLUP: return EXPR_LIST(arena, grouping_sets(builder, GROUPING_ROLLUP, keys));
    case DATAFRAME_CUBE: return EXPR_LIST(arena, grouping_sets(builder, GROUPING_CUBE, keys));
    case DATAFRAME_GROUPING_SETS:
        return EXPR_LIST(arena, grouping_sets(builder, GROUPING_MENTION, keys),
                         grouping_sets(builder, GROUPING_SETS, sets));
    default: return keys;
    }
}

bool dataframe_aggregate(FrameBuilder *builder, const DataFrameGrouping *grouping) {
    Arena *arena = builder->arena;
    ExprList keys = grouping->keys;
    Plan select = {.kind = PLAN_SELECT, .select.items = keys, .select.group_by = group_by_clause(builder, grouping)};
    list_append(arena, &select.select.items, grouping->aggregates);
    /* With no keys there is one row, even if nothing is aggregated. */
    select.select.having = select.select.group_by.count ? NULL : expr_boolean(arena, true);
    Relation rows = frame_reach(&builder->analyzer, frame_builder_input(builder, 0), select.select.items, false);
    if (!frame_builder_analyze_over(builder, rows, select)) {
        return false;
    }
    if (settings_is(builder->command.session->settings, "spark.sql.retainGroupColumns", "false")) {
        ExprList columns = relation_columns(arena, builder->frame->relation);
        ExprList results = {.items = columns.items + keys.count, .count = columns.count - keys.count};
        return frame_builder_analyze_select(builder, builder->frame->relation, results);
    }
    builder->frame->grouping = grouping->has_subqueries ? NULL : plan_make(arena, select);
    return true;
}

static bool is_listed(const FrameBuilder *builder, StrList names, Str name) {
    for (size_t at = 0; at < names.count; at++) {
        if (frame_builder_same_name(builder, name, names.items[at])) {
            return true;
        }
    }
    return false;
}

bool dataframe_drop_duplicates(FrameBuilder *builder, StrList names) {
    Arena *arena = builder->arena;
    const FrameInput *input = frame_builder_input(builder, 0);
    ExprList columns = frame_builder_input_columns(builder), keys = {0}, items = {0};
    for (size_t at = 0; at < names.count; at++) {
        Str name = names.items[at];
        if (!symbols_match(&builder->analyzer, input->relation.symbols, (StrList){.items = &name, .count = 1})) {
            return frame_builder_refuse(builder, ERR_UNRESOLVED_COLUMN_AMONG_FIELD_NAMES, param_id("colName", name),
                                        param_columns(&builder->analyzer, "fieldNames", columns));
        }
    }
    for (size_t at = 0; at < columns.count; at++) {
        const Expr *column = columns.items[at];
        bool is_key = !names.count || is_listed(builder, names, column->name);
        list_push(arena, &items,
                  is_key ? column : unresolved_alias(builder, CALL(builder, "first", column), column->name));
        if (is_key) {
            list_push(arena, &keys, column);
        }
    }
    Plan select = {.kind = PLAN_SELECT, .select.items = items, .select.is_distinct = keys.count == items.count};
    select.select.group_by = select.select.is_distinct ? (ExprList){0} : keys;
    if (!frame_builder_analyze_over(builder, input->relation, select)) {
        return false;
    }

    /* The rows are some of the input's, so each column keeps the qualifier and the nullability that first() lost. */
    SymbolList symbols = symbols_visible(arena, input->relation.symbols);
    for (size_t at = 0; at < symbols.count; at++) {
        Symbol *symbol = &builder->frame->relation.symbols.items[at];
        Expr column = *symbol->value;
        column.nullable = symbols.items[at].value->nullable;
        *symbol = symbol_of(expr_make(arena, column), symbols.items[at].qualifier);
    }
    frame_builder_keep_identities(builder);
    frame_builder_keep_lineage(builder);
    return true;
}
