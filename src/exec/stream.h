/* stream.h: running an optimized plan for a reader who takes the rows as they are made. See rdd/row_stream.h. */
#pragma once

#include "exec/exec.h"

/* There is at least one batch. They are valid until the call returns, and so is `scratch`. */
typedef bool BatchesCallback(void *context, Arena *scratch, BatchList batches, Error *err);

/* Hands over the rows in order, on the calling thread. The query waits for a slow `receive`, and stops if that fails.
 * It may itself fail after some of its rows. */
MUST_USE bool exec_stream_batches(const Execution *execution, const Plan *plan, BatchesCallback *receive, void *context,
                                  Error *err);
/* The same, a batch at a time. */
MUST_USE bool exec_stream(const Execution *execution, const Plan *plan, ResultCallback *receive, void *context,
                          Error *err);
