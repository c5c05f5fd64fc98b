/* reclaim.h: deleting kept versions without being asked: when the disk is nearly full, and when they have expired in a
 * table that nobody writes any more. What dead writers have staged goes with them. Private to table/hive.
 *
 * Tables are found by their control folders: those in the folder that holds the table being written, in the warehouse,
 * and in its databases. None of these calls waits long for a lock, so the caller may hold any. None reports a failure.
 */
#pragma once

#include "io/retention.h"

/* If the disk of `control`, a table's control folder, is nearly full: deletes versions on it, oldest first, until it is
 * not. */
void reclaim_if_nearly_full(Str control);
/* As Retention.make_room. It deletes at least one version, if there is any. */
bool reclaim_for_failed_write(const Retention *retention, Str path);
/* Looks at a few tables for versions that have expired, and for dead writers' files. A process does that only now and
 * then. */
void reclaim_expired(Str control);
