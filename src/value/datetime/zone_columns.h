/* zone_columns.h: many times at once between instants and a zone's wall clock. */
#pragma once

#include "value/datetime/zone.h"

/* As zone_to_local. `from` and `to` may be the same array. */
void zone_to_locals(const Zone *zone, const int64_t *from, int64_t *to, size_t count);

/* As zone_to_instant, in place, but DEFERRED_64 for a time that may be within a day of a change of the zone's offset,
 * and for one that is not calendar_micros_are_near. So the clock shows each of the others exactly once. */
void zone_to_steady_instants(const Zone *zone, int64_t *times, size_t count);
