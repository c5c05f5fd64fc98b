/* hash.h: hashes for tables and shuffles. They are the same in every process, and are never stored.
 * Every bit of a result is well mixed, so one user may take the high bits and another the low ones. */
#pragma once

#include "base/common.h"

static ALWAYS_INLINE uint64_t hash_integer(uint64_t value) {
    UInt128 product = (UInt128)(value ^ 0x2d358dccaa6c78a5U) * 0x9e3779b97f4a7c15U;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0xd6e8feb86659fd93U;
}

/* The hash of a sequence, from the hash so far and the next item's hash or integer value. */
static ALWAYS_INLINE uint64_t hash_combine(uint64_t so_far, uint64_t next) {
    return hash_integer((so_far << 23 | so_far >> 41) + next);
}

uint64_t hash_bytes(const void *data, size_t size);
