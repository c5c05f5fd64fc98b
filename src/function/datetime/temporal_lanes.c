/* temporal_lanes.c: vectors of timestamps to and from dates, and moved by amounts. */
#include "function/datetime/temporal_lanes.h"

const int64_t *temporal_locals(const Call *call, const Zone *zone, const Vector *instants) {
    if (zone_is_fixed(zone) && !zone_offset(zone, 0)) {
        return instants->values;
    }
    int64_t *locals = lanes_room(call, instants);
    zone_to_locals(zone, instants->values, locals, instants->count);
    return locals;
}

static ALWAYS_INLINE void midnights_body(const int32_t *days, Vector *out) {
    EACH_LANE(int64_t, out, temporal_join_lane(days[at], 0));
}
SIMD_WIDE_PROCEDURE(midnights, (const int32_t *days, Vector *out), (days, out))

void temporal_starts_of_days(const Zone *zone, const int32_t *days, Vector *out) {
    midnights(days, out);
    temporal_to_instants(zone, out);
}

static ALWAYS_INLINE int32_t day_lane(int64_t local) {
    int32_t days = calendar_split(local).days;
    return calendar_day_has_near_micros(days) ? days : DEFERRED_32;
}

static ALWAYS_INLINE void days_of_body(const int64_t *locals, Vector *out) {
    EACH_LANE(int32_t, out, day_lane(locals[at]));
}
SIMD_WIDE_PROCEDURE(days_of, (const int64_t *locals, Vector *out), (locals, out))

void temporal_days_of_locals(const int64_t *locals, Vector *out) { days_of(locals, out); }

static ALWAYS_INLINE int64_t add_months_lane(int64_t local, int64_t amount, int32_t unit) {
    LaneTime time = calendar_split(local);
    int32_t days = calendar_add_months_near(time.days, (int32_t)((uint32_t)amount * (uint32_t)unit));
    int64_t moved = temporal_join_lane(days, time.time_of_day);
    return lane_is_within(amount, 20) & calendar_micros_are_near(local) ? moved : DEFERRED_64;
}

static ALWAYS_INLINE void add_months_body(const int64_t *locals, const int64_t *amounts, int32_t unit, Vector *out) {
    EACH_LANE(int64_t, out, add_months_lane(locals[at], amounts[at], unit));
}
SIMD_WIDE_PROCEDURE(add_months, (const int64_t *locals, const int64_t *amounts, int32_t unit, Vector *out),
                    (locals, amounts, unit, out))

void temporal_add_months_in_lanes(const Call *call, const Zone *zone, const Vector *instants, const int64_t *amounts,
                                  int64_t unit, Vector *out) {
    add_months(temporal_locals(call, zone, instants), amounts, (int32_t)unit, out);
    temporal_to_instants(zone, out);
}

static ALWAYS_INLINE int64_t add_micros_lane(int64_t time, int64_t amount, int64_t unit, int amount_bits) {
    int64_t moved = (int64_t)((uint64_t)time + (uint64_t)amount * (uint64_t)unit);
    return lane_is_within(amount, amount_bits) & calendar_micros_are_near(time) ? moved : DEFERRED_64;
}

static ALWAYS_INLINE void add_micros_body(const int64_t *times, const int64_t *amounts, int64_t unit, Vector *out) {
    int amount_bits = 61 - lane_bit_length(lane_significant(unit));
    EACH_LANE(int64_t, out, add_micros_lane(times[at], amounts[at], unit, amount_bits));
}
SIMD_WIDE_PROCEDURE(add_micros, (const int64_t *times, const int64_t *amounts, int64_t unit, Vector *out),
                    (times, amounts, unit, out))

/* What is less than a day is elapsed time. Where no change of the clock is within a day of the result, the clock shows
 * that too. */
void temporal_add_micros_in_lanes(const Call *call, const Zone *zone, const Vector *instants, const int64_t *amounts,
                                  int64_t unit, Vector *out) {
    if (zone_is_fixed(zone)) {
        add_micros(instants->values, amounts, unit, out);
        return;
    }
    add_micros(temporal_locals(call, zone, instants), amounts, unit, out);
    temporal_to_instants(zone, out);
}
