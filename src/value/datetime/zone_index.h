/* zone_index.h: a zone's offsets from 1899 to 2184, found with no search. Times are in microseconds. */
#pragma once

#include "value/datetime/calendar.h"
#include "value/datetime/zone.h"
#include "value/datetime/zone_rules.h"

/* A stretch is about 51 days. */
enum { ZONE_STRETCH_BITS = 42, ZONE_STRETCH_COUNT = 2048, ZONE_FIRST_STRETCH = -508 };

typedef struct ZoneSpan {
    int64_t end;
    int64_t offset;
} ZoneSpan;

typedef struct ZoneIndex {
    uint16_t first_spans[ZONE_STRETCH_COUNT]; /* the span in which each stretch begins */
    ZoneSpan spans[];
} ZoneIndex;

/* From malloc. NULL if memory ran out. */
ZoneIndex *zone_index_build(const ZoneRules *rules);

/* NULL for a fixed zone. */
const ZoneIndex *zone_index(const Zone *zone);

/* NULL for an instant outside those years. */
static ALWAYS_INLINE const ZoneSpan *zone_index_find(const ZoneIndex *index, int64_t instant) {
    uint64_t stretch = (uint64_t)((instant >> ZONE_STRETCH_BITS) - ZONE_FIRST_STRETCH);
    if (UNLIKELY(stretch >= ZONE_STRETCH_COUNT)) {
        return NULL;
    }
    const ZoneSpan *span = &index->spans[index->first_spans[stretch]];
    span += instant >= span->end;
    while (UNLIKELY(instant >= span->end)) {
        span++;
    }
    return span;
}

/* A day, and what any offset is less than. */
#define ZONE_STEADY_MARGIN (2 * MICROS_PER_DAY)

/* The span that holds all instants within a day of that at which the clock shows `local`, or NULL. `local` must be
 * calendar_micros_are_near. */
static ALWAYS_INLINE const ZoneSpan *zone_index_find_steady(const ZoneIndex *index, int64_t local) {
    const ZoneSpan *span = zone_index_find(index, local - ZONE_STEADY_MARGIN);
    return span && span->end > local + ZONE_STEADY_MARGIN ? span : NULL;
}
