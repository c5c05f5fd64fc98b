/* artifacts.h: the files that a client uploads, in a private folder that goes with its session:
 *
 *     cache/HASH      a piece of a large createDataFrame
 *     pyfiles/NAME    code for Python functions
 *     files/NAME      data for them, and archives/NAME */
#pragma once

#include "connect/client.h"

/* Names the folder, and does not make it. */
Str artifacts_folder(Arena *arena, Str instance_id);
void artifacts_remove(const Client *client);

/* The bytes of cache/`hash`. */
MUST_USE bool artifact_read_cached(const Client *client, Arena *arena, const char *hash, Str *bytes, Error *err);
