/* zone_columns.c: loops over a zone's index, or its one offset. */
#include "value/datetime/zone_columns.h"

#include "base/os/simd.h"
#include "value/datetime/calendar_lanes.h"
#include "value/datetime/zone_index.h"

void zone_to_locals(const Zone *zone, const int64_t *from, int64_t *to, size_t count) {
    const ZoneIndex *index = zone_index(zone);
    int64_t fixed = zone_offset(zone, 0) * MICROS_PER_SECOND;
    for (size_t at = 0; !index && at < count; at++) {
        to[at] = LIKELY(calendar_micros_are_near(from[at])) ? from[at] + fixed : zone_to_local(zone, from[at]);
    }
    for (size_t at = 0; index && at < count; at++) {
        const ZoneSpan *span = zone_index_find(index, from[at]);
        to[at] = LIKELY(span) ? from[at] + span->offset : zone_to_local(zone, from[at]);
    }
}

static ALWAYS_INLINE void subtract_if_near_body(int64_t *times, size_t count, int64_t offset) {
    for (size_t at = 0; at < count; at++) {
        int64_t instant = (int64_t)((uint64_t)times[at] - (uint64_t)offset);
        times[at] = calendar_micros_are_near(times[at]) ? instant : DEFERRED_64;
    }
}
SIMD_WIDE_PROCEDURE(subtract_if_near, (int64_t * times, size_t count, int64_t offset), (times, count, offset))

void zone_to_steady_instants(const Zone *zone, int64_t *times, size_t count) {
    const ZoneIndex *index = zone_index(zone);
    if (!index) {
        subtract_if_near(times, count, zone_offset(zone, 0) * MICROS_PER_SECOND);
        return;
    }
    for (size_t at = 0; at < count; at++) {
        const ZoneSpan *span = calendar_micros_are_near(times[at]) ? zone_index_find_steady(index, times[at]) : NULL;
        times[at] = LIKELY(span) ? times[at] - span->offset : DEFERRED_64;
    }
}
