/* observers.h: DataFrame.observe. Each action computes the metrics by a query of their own.
 *
 * Where the observed rows could differ from one query to the next, or come from Python, the action computes them once
 * and keeps them until it ends, and both queries read those. */
#pragma once

#include "dataframe/builder.h"

/* The step: the frame has the rows of its input, and one more observer. `metrics` are unresolved aggregates. */
MUST_USE bool observers_add(FrameBuilder *builder, Str name, int64_t plan_id, ExprList metrics);

/* `plan`, which is made of `frame` or its inputs, reading the kept rows. */
MUST_USE const Plan *observers_apply(FrameBuilder *builder, const Frame *frame, const Plan *plan);

/* `row` is one row, with a column for each output of the observer's `metrics`. */
typedef bool MetricsCallback(void *context, const Observer *observer, const Batch *row, Error *err);

/* Before an action on `frame`: computes and hands over the metrics of each observer whose rows the action computes. */
MUST_USE bool observers_report(FrameBuilder *request, const Frame *frame, MetricsCallback *receive, void *context);
