/* statistics.c: DataFrame.na, DataFrame.stat, describe and summary. */
#include "connect/translate/translate.h"

bool translate_fill_na(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__FillNa *fill = message->fill_na;
    if (!translate_input(builder, fill->input)) {
        return false;
    }
    ExprList values = translate_literals(builder, fill->values, fill->n_values);
    return dataframe_fill_na(builder, wire_strs(builder->arena, fill->columns, fill->n_columns), values);
}

bool translate_drop_na(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__DropNa *drop = message->drop_na;
    const int32_t *least_present = drop->has_least_present ? &drop->least_present : NULL;
    return translate_input(builder, drop->input) &&
           dataframe_drop_na(builder, wire_strs(builder->arena, drop->columns, drop->n_columns), least_present);
}

bool translate_replace(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Replace *replace = message->replace;
    if (!translate_input(builder, replace->input)) {
        return false;
    }
    ExprList old_values = {0}, new_values = {0};
    for (size_t at = 0; at < replace->n_replacements; at++) {
        list_push(builder->arena, &old_values, translate_literal(builder, replace->replacements[at]->old_value));
        list_push(builder->arena, &new_values, translate_literal(builder, replace->replacements[at]->new_value));
    }
    StrList columns = wire_strs(builder->arena, replace->columns, replace->n_columns);
    return dataframe_replace(builder, columns, old_values, new_values);
}

bool translate_describe(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Columns *describe = message->describe;
    return translate_input(builder, describe->input) &&
           dataframe_describe(builder, wire_strs(builder->arena, describe->names, describe->n_names));
}

bool translate_summary(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Columns *summary = message->summary;
    return translate_input(builder, summary->input) &&
           dataframe_summary(builder, wire_strs(builder->arena, summary->names, summary->n_names));
}

static bool translate_pair(FrameBuilder *builder, const Wire__ColumnPair *pair,
                           bool (*step)(FrameBuilder *builder, Str first, Str second)) {
    return translate_input(builder, pair->input) &&
           step(builder, wire_str(builder->arena, pair->first), wire_str(builder->arena, pair->second));
}

bool translate_crosstab(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_pair(builder, message->crosstab, dataframe_crosstab);
}

bool translate_covariance(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_pair(builder, message->covariance, dataframe_covariance);
}

bool translate_correlation(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_pair(builder, message->correlation, dataframe_correlation);
}

bool translate_quantiles(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Quantiles *quantiles = message->quantiles;
    ExprList probabilities = {0};
    for (size_t at = 0; at < quantiles->n_probabilities; at++) {
        list_push(builder->arena, &probabilities, unresolved_double(builder, quantiles->probabilities[at]));
    }
    StrList columns = wire_strs(builder->arena, quantiles->columns, quantiles->n_columns);
    return translate_input(builder, quantiles->input) &&
           dataframe_approx_quantile(builder, columns, probabilities, quantiles->relative_error);
}

bool translate_frequent_items(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__FrequentItems *items = message->frequent_items;
    double support = items->has_support ? items->support : 0.01;
    return translate_input(builder, items->input) &&
           dataframe_frequent_items(builder, wire_strs(builder->arena, items->columns, items->n_columns), support);
}
