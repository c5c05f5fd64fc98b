/* protection.h: refusing what asks for encryption, authentication or another user, where the engine cannot give it.
 *
 * Each request is refused at the point where ignoring it would do harm: Parquet's encryption stops a write of Parquet,
 * and not a query. No error shows a value, which may be a key. */
#pragma once

#include "table/source.h"

/* Whether this Hadoop setting is one that protection_check_write looks for. */
bool protection_is_setting(Str name);

/* For any value that a setting is given: refuses encryption of what is spilled, and a malformed umask. */
MUST_USE bool protection_check_setting(Str key, Str value, Error *err);
/* Refuses to act as another user, and to use the network without the protection that the settings ask for. */
MUST_USE bool protection_check_start(Arena *arena, Options settings, Error *err);

/* Refuses to write `target` without the protection that `requests` ask for. They are settings, options or a table's
 * properties. */
MUST_USE bool protection_check_write(Arena *arena, const Source *target, Options requests, Error *err);
/* Refuses those of a writer's options that ask for protection, whatever the target. */
MUST_USE bool protection_check_options(Options options, Error *err);
