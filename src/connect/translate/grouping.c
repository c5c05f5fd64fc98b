/* grouping.c: aggregations, and the relations that turn rows into columns or back. */
#include "connect/translate/translate.h"

static DataFrameGroupingKind grouping_kind(Wire__Grouping written) {
    switch (written) {
    case WIRE__GROUPING__GROUP_ROLLUP: return DATAFRAME_ROLLUP;
    case WIRE__GROUPING__GROUP_CUBE: return DATAFRAME_CUBE;
    case WIRE__GROUPING__GROUP_SETS: return DATAFRAME_GROUPING_SETS;
    default: return DATAFRAME_GROUP_BY;
    }
}

static bool translate_pivot(FrameBuilder *builder, const DataFrameGrouping *grouping, const Wire__Pivot *pivot) {
    if (!pivot) {
        return frame_builder_invalid(builder, "a pivot needs a column");
    }
    const Expr *column = translate_expression(builder, pivot->column);
    return dataframe_pivot(builder, grouping, column, translate_literals(builder, pivot->values, pivot->n_values));
}

bool translate_aggregate(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Aggregate *aggregate = message->aggregate;
    if (!translate_input(builder, aggregate->input)) {
        return false;
    }
    DataFrameGrouping grouping = {.kind = grouping_kind(aggregate->grouping),
                                  .has_subqueries = translate_references(builder)};
    grouping.keys = translate_expressions(builder, aggregate->keys, aggregate->n_keys);
    grouping.aggregates = translate_expressions(builder, aggregate->aggregates, aggregate->n_aggregates);
    for (size_t at = 0; at < aggregate->n_sets; at++) {
        const Wire__Expressions *set = aggregate->sets[at];
        list_push(builder->arena, &grouping.sets, translate_expressions(builder, set->items, set->n_items));
    }
    if (aggregate->grouping == WIRE__GROUPING__GROUP_PIVOT) {
        return translate_pivot(builder, &grouping, aggregate->pivot);
    }
    return dataframe_aggregate(builder, &grouping);
}

bool translate_deduplicate(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Deduplicate *deduplicate = message->deduplicate;
    if (!translate_input(builder, deduplicate->input)) {
        return false;
    }
    if (deduplicate->within_watermark) {
        return frame_builder_unsupported(builder, "streaming");
    }
    size_t name_count = deduplicate->by_all ? 0 : deduplicate->n_columns;
    return dataframe_drop_duplicates(builder, wire_strs(builder->arena, deduplicate->columns, name_count));
}

bool translate_unpivot(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Unpivot *written = message->unpivot;
    if (!translate_input(builder, written->input)) {
        return false;
    }
    DataFrameUnpivot unpivot = {.ids = translate_expressions(builder, written->keys, written->n_keys),
                                .has_values = written->values,
                                .name_column = wire_str(builder->arena, written->name_column),
                                .value_column = wire_str(builder->arena, written->value_column)};
    if (written->values) {
        unpivot.values = translate_expressions(builder, written->values->items, written->values->n_items);
    }
    return dataframe_unpivot(builder, &unpivot);
}

bool translate_transpose(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Transpose *transpose = message->transpose;
    if (!translate_input(builder, transpose->input)) {
        return false;
    }
    ExprList index =
        transpose->n_index ? translate_expressions(builder, transpose->index, 1) : frame_builder_input_columns(builder);
    return dataframe_transpose(builder, index);
}
