/* zone_index.c: lists a zone's changes, and notes where each stretch of time begins among them. */
#include "value/datetime/zone_index.h"

#include "value/datetime/calendar.h"

#include <stdlib.h>

static int64_t stretch_start(size_t stretch) {
    return ((int64_t)stretch + ZONE_FIRST_STRETCH) * ((int64_t)1 << ZONE_STRETCH_BITS);
}

ZoneIndex *zone_index_build(const ZoneRules *rules) {
    enum { YEARS = 290, CHANGES_A_YEAR = 3 };
    size_t most = rules->period_count + YEARS * CHANGES_A_YEAR;
    ZoneIndex *index = malloc(sizeof(ZoneIndex) + most * sizeof(ZoneSpan));
    if (!index) {
        return NULL;
    }

    /* The last span is cut short, two days after the last stretch. */
    int64_t seconds = floor_divide(stretch_start(0), MICROS_PER_SECOND);
    int64_t limit = stretch_start(ZONE_STRETCH_COUNT) / MICROS_PER_SECOND + 2 * SECONDS_PER_DAY;
    for (size_t count = 0; seconds < limit;) {
        int64_t offset = zone_rules_at(rules, seconds)->offset * MICROS_PER_SECOND;
        int64_t next = zone_rules_next_change(rules, seconds);
        seconds = MIN(next, limit);
        count += !count || index->spans[count - 1].offset != offset;
        ASSERT(count <= most && count <= UINT16_MAX);
        index->spans[count - 1] = (ZoneSpan){.end = seconds * MICROS_PER_SECOND, .offset = offset};
    }

    uint16_t span = 0;
    for (size_t stretch = 0; stretch < ZONE_STRETCH_COUNT; stretch++) {
        while (index->spans[span].end <= stretch_start(stretch)) {
            span++;
        }
        index->first_spans[stretch] = span;
    }
    return index;
}
