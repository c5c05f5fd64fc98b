/* scheduler.h: the one place where stages are run, for SQL and for RDDs in any language.
 *
 * A job's stages have an order (job.h), and the outcome is as if they ran one at a time in it. A thread that finds no
 * partition left in the earlier stages starts a later one whose inputs are complete. Whatever the timing:
 *
 *   1. A job never has more tasks than the executor's parallelism.
 *   2. Its error is that of the first stage in the order that fails, and of the first partition in it. Later stages are
 *      cancelled, and earlier ones run to their end.
 *   3. Company does not make a task run out of memory. If it is refused memory while other tasks run, of this job or
 *      of another, it runs again alone (block/admission.h), unless it has done what cannot be repeated (task.h).
 *
 * A job starts once it has a reservation in the budget. Jobs share the pool's threads evenly (base/os/thread.h): a task
 * whose thread is due to another job ends after the partition in hand. A job with work for only one thread wakes no
 * other. On a cluster, stages run one at a time. */
#pragma once

#include "rdd/job.h"

/* Completes `stage`, after each stage behind it that has not run. Their outputs are released as soon as the last
 * stage that reads them is done, unless they are to be kept. */
MUST_USE bool scheduler_run(const Run *run, Stage *stage, Error *err);
/* The same for a job that is planned already. */
MUST_USE bool scheduler_run_job(const Run *run, Job *job, Error *err);
