/* temporal_lanes.h: what the LANE_KERNELs of dates and timestamps share. They read instants on the zone's clock,
 * compute there, and take the results back to instants. Times near a change of the clock are deferred on
 * the way back. */
#pragma once

#include "function/datetime/temporal.h"
#include "function/lanes/lane_kernel.h"
#include "value/datetime/calendar_lanes.h"
#include "value/datetime/zone_columns.h"

/* What the clock of `zone` shows at each of `instants`. */
const int64_t *temporal_locals(const Call *call, const Zone *zone, const Vector *instants);

/* Replaces the times on that clock in `out` by their instants. It is true. */
static inline bool temporal_to_instants(const Zone *zone, Vector *out) {
    zone_to_steady_instants(zone, out->values, out->count);
    return true;
}

/* A time on a clock, or DEFERRED_64 if the date is deferred or too far. */
static ALWAYS_INLINE int64_t temporal_join_lane(int32_t days, double time_of_day) {
    int64_t local = calendar_join(days, time_of_day);
    return calendar_day_has_near_micros(days) ? local : DEFERRED_64;
}

/* Seconds since the epoch, less any fraction of a microsecond. */
static ALWAYS_INLINE int64_t temporal_of_seconds_lane(double seconds) {
    double micros = seconds * MICROS_PER_SECOND;
    int64_t whole = (int64_t)lane_choose(fabs(micros) < 0x1p62, micros, 0);
    return fabs(micros) < 0x1p62 ? whole : DEFERRED_64;
}

/* These fill `out` with timestamps in `zone`. */
void temporal_starts_of_days(const Zone *zone, const int32_t *days, Vector *out);
/* As temporal_add_months and temporal_add_micros, by `amounts` times `unit`. */
void temporal_add_months_in_lanes(const Call *call, const Zone *zone, const Vector *instants, const int64_t *amounts,
                                  int64_t unit, Vector *out);
void temporal_add_micros_in_lanes(const Call *call, const Zone *zone, const Vector *instants, const int64_t *amounts,
                                  int64_t unit, Vector *out);

/* Fills `out` with the dates of times on a clock. Those that are not near are deferred. */
void temporal_days_of_locals(const int64_t *locals, Vector *out);
