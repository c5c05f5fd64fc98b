/* task_report.h: what goes back to the driver besides a task's objects: its warnings, what it added to accumulators,
 * whether its rows read the clock, and its figures. */
#pragma once

#include "base/warning_log.h"
#include "rdd/profile/profile.h"

/* `profile` has run the task's stage, or is NULL. */
void task_report_write(const WarningLog *log, const Profile *profile, bool has_read_clock, Buffer *out);
/* Passes it all on to the run, and to the stage's `figures` if it has any. The task has just ended, and had
 * `partition_count` partitions. */
MUST_USE bool task_report_deliver(ByteReader *in, const Run *run, StageProfile *figures, size_t partition_count,
                                  Arena *scratch, Error *err);
