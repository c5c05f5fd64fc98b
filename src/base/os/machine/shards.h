/* shards.h: for state that is kept once for each processor, so that threads do not contend for it.
 *
 * A thread may move at any moment, and large machines have more processors than there are shards. So a shard still
 * needs its lock or its atomics; they are only seldom contended. */
#pragma once

#include <sched.h>
#include <stddef.h>

enum { SHARD_COUNT = 64, CACHE_LINE_SIZE = 64 };

static inline size_t os_current_shard(void) { return (unsigned)sched_getcpu() % SHARD_COUNT; }
