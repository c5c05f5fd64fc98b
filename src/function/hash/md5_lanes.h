/* md5_lanes.h: the MD5 digests (RFC 1321) of many short messages, one in each SIMD lane. Each step of MD5 waits for the
 * one before it, so a library that takes one message at a time leaves the processor mostly idle. */
#pragma once

#include "type/string_view.h"

/* A longer message would keep the other lanes waiting. */
enum { MD5_SIZE = 16, MD5_LONGEST_IN_LANES = 2048 };

/* Writes MD5_SIZE bytes for each message, end to end. Those of a message over the limit mean nothing. */
void md5_in_lanes(const StringView *messages, size_t count, uint8_t *digests);
