/* rows.c: the relations that drop, order, move, observe or show their input's rows. */
#include "connect/translate/translate.h"
#include "dataframe/observers.h"

bool translate_filter(FrameBuilder *builder, const Wire__Relation *message) {
    if (!translate_input(builder, message->filter->input)) {
        return false;
    }
    builder->sees_dropped_columns = true;
    return dataframe_filter(builder, translate_expression(builder, message->filter->condition));
}

bool translate_sort(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Sort *sort = message->sort;
    if (!translate_input(builder, sort->input)) {
        return false;
    }
    builder->sees_dropped_columns = true;
    return dataframe_sort(builder, translate_sort_keys(builder, sort->keys, sort->n_keys), !sort->is_global);
}

bool translate_limit(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_input(builder, message->limit->input) && dataframe_limit(builder, message->limit->count);
}

bool translate_offset(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_input(builder, message->offset->input) && dataframe_offset(builder, message->offset->count);
}

bool translate_tail(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_input(builder, message->tail->input) && dataframe_tail(builder, message->tail->count);
}

bool translate_sample(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Sample *sample = message->sample;
    Sampling sampling = {.lower = sample->lower,
                         .upper = sample->upper,
                         .with_replacement = sample->with_replacement,
                         .sorts_partitions = sample->deterministic_order,
                         .seed = {.is_given = sample->has_seed, .value = sample->seed}};
    return translate_input(builder, sample->input) && dataframe_sample(builder, sampling);
}

bool translate_sample_by(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__SampleBy *sample = message->sample_by;
    if (!translate_input(builder, sample->input)) {
        return false;
    }
    const Expr *column = translate_expression(builder, sample->column);
    Strata strata = {0};
    for (size_t at = 0; at < sample->n_strata; at++) {
        const Wire__Stratum *stratum = sample->strata[at];
        list_push(builder->arena, &strata,
                  (Stratum){.value = translate_literal(builder, stratum->value), .fraction = stratum->fraction});
    }
    return dataframe_sample_by(builder, column, strata,
                               (SampleSeed){.is_given = sample->has_seed, .value = sample->seed});
}

bool translate_repartition(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Repartition *repartition = message->repartition;
    if (!translate_input(builder, repartition->input)) {
        return false;
    }
    if (!repartition->shuffle) {
        return dataframe_coalesce(builder, repartition->partitions);
    }
    return dataframe_repartition(builder, (PartitionCount){.is_given = true, .value = repartition->partitions},
                                 (ExprList){0});
}

bool translate_repartition_by(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__RepartitionBy *repartition = message->repartition_by;
    if (!translate_input(builder, repartition->input)) {
        return false;
    }
    builder->sees_dropped_columns = true;
    PartitionCount count = {.is_given = repartition->has_partitions, .value = repartition->partitions};
    if (repartition->n_keys == 1 && repartition->keys[0]->kind_case == WIRE__EXPRESSION__KIND_PARTITION_NUMBER) {
        const Expr *id = translate_expression(builder, repartition->keys[0]->partition_number->value);
        return dataframe_repartition_by_id(builder, count, id);
    }
    return dataframe_repartition(builder, count,
                                 translate_expressions(builder, repartition->keys, repartition->n_keys));
}

bool translate_hint(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Hint *hint = message->hint;
    if (!translate_input(builder, hint->input)) {
        return false;
    }
    Str name = arena_lower(builder->arena, str_from(hint->name));
    if (!dataframe_hint_has_effect(name)) {
        return dataframe_unchanged(builder);
    }
    return dataframe_hint(builder, name, translate_expressions(builder, hint->parameters, hint->n_parameters));
}

/* A watermark means nothing in a batch. */
bool translate_watermark(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_input(builder, message->watermark->input) && dataframe_unchanged(builder);
}

bool translate_observe(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Observe *observe = message->observe;
    if (!translate_input(builder, observe->input)) {
        return false;
    }
    ExprList metrics = translate_expressions(builder, observe->metrics, observe->n_metrics);
    int64_t plan_id = message->common ? message->common->plan_id : NO_PLAN_ID;
    return observers_add(builder, wire_str(builder->arena, observe->name), plan_id, metrics);
}

bool translate_show(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Show *show = message->show;
    ShowOptions options = {
        .layout = show->vertical ? SHOW_VERTICAL : SHOW_TABLE, .rows = show->rows, .width = show->width};
    if (message->kind_case == WIRE__RELATION__KIND_HTML) {
        options.layout = SHOW_HTML;
    }
    return translate_input(builder, show->input) && dataframe_show(builder, options);
}
