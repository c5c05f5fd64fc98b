/* temporal.h: what the families of date, timestamp and interval functions share. */
#pragma once

#include "function/cast/cast.h"
#include "function/row_kernel.h"
#include "value/datetime/calendar.h"

/* In a row's `variant`: the function gives NULL where its twin without "try_" raises an error. */
enum { TEMPORAL_TRY = 1 << 8 };

static inline bool temporal_is_try(const Call *call) { return call->function->variant & TEMPORAL_TRY; }
static inline int temporal_variant(const Function *function) { return function->variant & ~TEMPORAL_TRY; }

/* The mode of a cast that is part of the function. */
static inline CastMode temporal_cast_mode(const Call *call) {
    return temporal_is_try(call) ? CAST_TRY : cast_session_mode(call->semantics);
}

/* The zone in which a value of `type` is read on a clock. */
static inline const Zone *temporal_zone(const Call *call, const Type *type) {
    return type->id == TYPE_TIMESTAMP ? call->semantics.zone : zone_utc();
}

static inline WallTime temporal_wall_time(const Zone *zone, int64_t instant) {
    return calendar_wall_time(instant, zone_offset(zone, instant));
}

static inline Int128 temporal_micros_between(WallTime start, WallTime end) {
    return (Int128)(end.days - start.days) * MICROS_PER_DAY + end.time_of_day - start.time_of_day;
}

/* The instant at `wall`. Where the clock shows that twice, the one with the offset of `instant`. */
MUST_USE bool temporal_move(const Zone *zone, int64_t instant, WallTime wall, int64_t *result);

/* Months and whole days move the calendar and keep the time on the clock; what is less than a day is elapsed time.
 * All three return false if the result is out of range. */
MUST_USE bool temporal_add_months(const Zone *zone, int64_t instant, Int128 months, int64_t *result);
MUST_USE bool temporal_add_micros(const Zone *zone, int64_t instant, Int128 micros, int64_t *result);

/* The result is out of range: an error, or NULL in a try_ function. */
bool temporal_overflowed(const Row *row);
/* Gives the row a date, or the same outcome with the condition that Spark has for dates. */
bool temporal_return_date(const Row *row, Int128 days);

/* For `bind`: argument `index` stays a TIMESTAMP_NTZ, or becomes a TIMESTAMP. Fails if it can be neither. */
MUST_USE bool temporal_want_timestamp(Binding *binding, size_t index, Error *err);
/* For `bind`: two timestamps meet as TIMESTAMP_NTZ if either is that. */
MUST_USE bool temporal_want_timestamps(Binding *binding, size_t first, Error *err);

/* For `bind`: argument `index`, if there is one, becomes a decimal whose unscaled value counts microseconds. */
MUST_USE bool temporal_want_seconds(Binding *binding, size_t index, int precision, Error *err);

/* A word that a function takes as an argument. A table of them ends at an entry with no name. */
typedef struct Keyword {
    const char *name;
    int meaning;
} Keyword;

/* The meaning of `word`, whatever its case, or -1. */
int temporal_find_keyword(const Keyword *keywords, Str word);
