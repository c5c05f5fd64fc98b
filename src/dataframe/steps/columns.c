/* columns.c: the steps that choose, add and rename columns. */
#include "analyze/naming/names.h"
#include "dataframe/steps/conform.h"
#include "dataframe/steps/steps.h"

/* A column under another name keeps its metadata. */
static bool project(FrameBuilder *builder, ExprList items) {
    Frame *frame = builder->frame;
    const FrameInput *input = frame_builder_input(builder, 0);
    if (!frame_builder_analyze_select(builder, frame_reach(&builder->analyzer, input, items, false), items)) {
        return false;
    }
    const Plan *plan = frame->relation.plan;
    for (size_t note = 0, count = frame->notes.count; plan->kind == PLAN_PROJECT && note < count; note++) {
        for (size_t at = 0; at < plan->project.items.count; at++) {
            const Expr *item = plan->project.items.items[at];
            if (item->kind == EXPR_ALIAS && expr_unaliased(item)->id == frame->notes.items[note].column) {
                list_push(builder->arena, &frame->notes,
                          (ColumnNote){.column = item->id, .metadata = frame->notes.items[note].metadata});
            }
        }
    }
    return true;
}

bool dataframe_select(FrameBuilder *builder, ExprList items) {
    if (builder->frame->inputs.count) {
        return project(builder, items);
    }
    const Plan *row = plan_make(builder->arena, (Plan){.kind = PLAN_VALUES, .values.row_count = 1});
    return frame_builder_analyze_select(builder, (Relation){.plan = row}, items);
}

bool dataframe_with_columns(FrameBuilder *builder, ExprList aliases) {
    ExprList items = frame_builder_input_columns(builder);
    for (size_t alias = 0; alias < aliases.count; alias++) {
        const Expr *column = aliases.items[alias];
        ASSERT(column->kind == EXPR_ALIAS);
        bool replaces = false;
        for (size_t at = 0; at < items.count; at++) {
            if (!frame_builder_same_name(builder, items.items[at]->name, column->name)) {
                continue;
            }
            if (items.items[at]->kind == EXPR_ALIAS) { /* an earlier one of `aliases` */
                frame_builder_refuse(builder, ERR_COLUMN_ALREADY_EXISTS, param_id("columnName", column->name));
            }
            items.items[at] = column;
            replaces = true;
        }
        if (!replaces) {
            list_push(builder->arena, &items, column);
        }
    }
    return project(builder, items);
}

void dataframe_with_metadata(FrameBuilder *builder, Str name, const char *metadata) {
    ExprList columns = metadata ? relation_columns(builder->arena, builder->frame->relation) : (ExprList){0};
    for (size_t at = 0; at < columns.count; at++) {
        if (str_equal(columns.items[at]->name, name)) {
            frame_builder_note_metadata(builder, columns.items[at], metadata);
        }
    }
}

const Expr *dataframe_column_to_drop(FrameBuilder *builder, const Expr *expr) {
    const Expr *column = frame_builder_resolve(builder, expr);
    if (!column) {
        ErrorCondition condition = builder->err->condition;
        builder->failed = condition == ERR_AMBIGUOUS_REFERENCE || condition == ERR_AMBIGUOUS_COLUMN_REFERENCE;
        return NULL;
    }
    return column->kind == EXPR_COLUMN ? column : NULL;
}

bool dataframe_drop(FrameBuilder *builder, ExprList columns, StrList names) {
    const FrameInput *input = frame_builder_input(builder, 0);
    ColumnMap dropped = {.arena = builder->arena};
    for (size_t at = 0; at < columns.count; at++) {
        column_map_put(&dropped, frame_input_identity(input, columns.items[at]), columns.items[at]);
    }
    ExprList all = frame_builder_input_columns(builder), kept = {0};
    for (size_t at = 0; at < all.count; at++) {
        bool is_dropped = column_map_get(&dropped, frame_input_identity(input, all.items[at]));
        for (size_t name = 0; name < names.count; name++) {
            is_dropped |= frame_builder_same_name(builder, all.items[at]->name, names.items[name]);
        }
        if (!is_dropped) {
            list_push(builder->arena, &kept, all.items[at]);
        }
    }
    return project(builder, kept);
}

bool dataframe_to_df(FrameBuilder *builder, StrList names) {
    ExprList columns = frame_builder_input_columns(builder);
    if (columns.count != names.count) {
        return frame_builder_refuse(builder, ERR_TO_DF_COLUMN_COUNT, param_int("numExpr", (int64_t)names.count),
                                    param_int("numTarget", (int64_t)columns.count));
    }
    for (size_t at = 0; at < columns.count; at++) {
        columns.items[at] = unresolved_alias(builder, columns.items[at], names.items[at]);
    }
    return project(builder, columns);
}

bool dataframe_rename(FrameBuilder *builder, Options renamings) {
    ExprList columns = frame_builder_input_columns(builder);
    for (size_t at = 0; at < columns.count; at++) {
        for (size_t step = 0; step < renamings.count; step++) {
            Option renaming = renamings.items[step];
            if (frame_builder_same_name(builder, columns.items[at]->name, renaming.key)) {
                columns.items[at] = unresolved_alias(builder, expr_unaliased(columns.items[at]), renaming.value);
            }
        }
    }
    return project(builder, columns);
}

bool dataframe_alias(FrameBuilder *builder, Str name) {
    return frame_builder_analyze_over(builder, frame_builder_input(builder, 0)->relation,
                                      (Plan){.kind = PLAN_ALIAS, .alias.name = name});
}

static const Expr *column_for(FrameBuilder *builder, Field wanted) {
    const FrameInput *input = frame_builder_input(builder, 0);
    const Expr *name = unresolved_name(builder, wanted.name);
    if (wanted.nullable && !symbols_match(&builder->analyzer, input->relation.symbols, name->reference.parts)) {
        return expr_null(builder->arena, wanted.type);
    }
    const Expr *column = frame_builder_resolve(builder, name);
    if (column && column->nullable && !wanted.nullable) {
        frame_builder_refuse(builder, ERR_NULLABLE_COLUMN_OR_FIELD, param_id("name", wanted.name));
    }
    return column ? conform_value(builder, column, column->type, wanted.type, true) : name;
}

bool dataframe_to_schema(FrameBuilder *builder, const Type *schema) {
    FieldList fields = type_without_lengths(builder->arena, schema)->fields;
    ExprList items = {0};
    for (size_t at = 0; at < fields.count; at++) {
        const Expr *value = column_for(builder, fields.items[at]);
        list_push(builder->arena, &items, unresolved_alias(builder, value, fields.items[at].name));
    }
    return project(builder, items);
}
