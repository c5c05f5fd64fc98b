/* artifacts.h: the files that a client uploads, in its private folder:
 *
 *     cache/HASH      a piece of a large createDataFrame
 *     pyfiles/NAME    code for Python functions
 *     files/NAME      data for them, and archives/NAME */
#pragma once

#include "server/client.h"

/* The bytes of cache/`hash`. */
MUST_USE bool artifact_read_cached(const Client *client, Arena *arena, const char *hash, Str *bytes, Error *err);
