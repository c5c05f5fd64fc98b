/* recording.h: completing a record with the files that were written, and storing it. Private to this folder. */
#pragma once

#include "command/dml/rerun/rerun.h"
#include "command/dml/rerun/units.h"
#include "incremental/kept/kept.h"

/* Takes the place of all other notes where the rows read the clock, only to say why there is no record. */
#define CLOCK_NOTE "clock"

/* It copies or holds what it is given, until the commit. `kept` may be NULL. `clock_readings` are those from before the
 * query was planned. */
Rerun *recording_begin(Command *command, const CommitRequest *request, Str topic, const Units *units, const Kept *kept,
                       uint64_t clock_readings);
