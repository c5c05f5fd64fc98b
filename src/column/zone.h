/* zone.h: time zones, from the system's tz database. A zone is immutable, shared by all threads, and lasts as long as
 * the process; equal names give the same pointer. */
#pragma once

#include "base/buffer.h"

typedef struct Zone Zone;

const Zone *zone_utc(void);
/* The zone of TZ or /etc/localtime. */
const Zone *zone_system(void);
/* A region ("Asia/Shanghai"), an offset ("+08:00", "GMT+8") or one of Java's short ids. */
MUST_USE const Zone *zone_find(Str name, Error *err);
Str zone_name(const Zone *zone);

/* Between an instant and the zone's wall clock, both in microseconds. A wall time in a gap moves forward, and one in
 * an overlap takes the earlier instant, as in java.time. */
int64_t zone_to_local(const Zone *zone, int64_t instant);
int64_t zone_to_instant(const Zone *zone, int64_t local);
