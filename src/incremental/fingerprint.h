/* fingerprint.h: a digest of everything but its files that decides what a plan gives. It is the same in every process
 * of one build, and so can be stored. */
#pragma once

#include "plan/plan.h"

typedef struct Fingerprint {
    uint8_t bytes[16];
} Fingerprint;

/* What makes a resolved plan give other rows from the same files, as in "the random function rand" or "a Python
 * function": a random value, the clock, another program's code, stored rows, or a source that has no version. Absent if
 * nothing does. Its rows can still turn out to read the clock: see value/datetime/clock_readings.h. */
Str fingerprint_obstacle(Arena *arena, const Plan *plan);
/* The same for the options with which a source is read or written. */
Str fingerprint_source_obstacle(const Source *source);

/* Of a resolved plan that has no obstacle, of the settings that can bear on its rows or its files, of `extra`, and of
 * this build of the engine, the machine's time zone and the release of all zones. Column ids and positions in the text
 * do not count. */
MUST_USE bool fingerprint_plan(Arena *scratch, const Plan *plan, Options settings, Str extra, Fingerprint *fingerprint,
                               Error *err);
