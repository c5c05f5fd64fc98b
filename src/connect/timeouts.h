/* timeouts.h: the server's timeouts, from Spark Connect's settings. */
#pragma once

#include "server/client.h"

MUST_USE bool timeouts_read(Arena *arena, Options settings, Timeouts *timeouts, Error *err);
