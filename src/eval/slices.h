/* slices.h: evaluating for a consumer whose results may be large, such as the arguments of an aggregate.
 *
 *     static bool consume(Consumer *self, const Batch *batch, Error *err) {
 *         Batch values;
 *         if (!evaluator_try(evaluator, batch, &values, err)) {
 *             return evaluator_recover(evaluator, task, batch, self, err);
 *         }
 *         ...
 */
#pragma once

#include "eval/eval.h"
#include "rdd/task.h"

/* As evaluator_run, but it refuses a batch that would have to be sliced. So the results are never much larger than
 * batch_byte_limit, unless they are one row's. */
MUST_USE bool evaluator_try(Evaluator *evaluator, const Batch *input, Batch *output, Error *err);

/* After a failure of evaluator_try, which left `err`. A batch that was refused is given to `consumer` again in slices.
 * Otherwise this is task_push_before_failure, with the rows before the one that failed. */
MUST_USE bool evaluator_recover(Evaluator *evaluator, Task *task, const Batch *input, Consumer *consumer, Error *err);
