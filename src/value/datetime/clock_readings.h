/* clock_readings.h: counting the values that depend on today's date, though no expression shows it.
 *
 * The text '10:00' is cast to a timestamp of today, and the legacy parser takes the century of a two-digit year from
 * this year. So the rows themselves can make a plan read the clock. If the count has risen while some rows were
 * computed, the same files may give other rows tomorrow. There is one count for the process, and any thread may call.
 */
#pragma once

#include <stdint.h>

/* Also for a reading by a cluster's task, or in rows that were computed earlier and are used again. */
void clock_readings_add(void);
uint64_t clock_readings_count(void);
