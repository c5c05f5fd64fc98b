/* observers.h: DataFrame.observe. Each action computes the metrics by a query of their own.
 *
 * Where the observed rows could differ from one query to the next, or come from Python, the action computes them once
 * and keeps them until it ends, and both queries read those. */
#pragma once

#include "connect/operation.h"
#include "connect/translate/translate.h"

/* `plan`, which is made of `frame` or its inputs, reading the kept rows. */
MUST_USE const Plan *observers_apply(Translation *translation, const Frame *frame, const Plan *plan);

MUST_USE bool observers_respond(ServerOperation *operation, Translation *request, const Frame *frame);
