/* sealed_file.h: a small file with a checksum, which is read as it was written or not at all. Private to table/hive.
 *
 * It is not synced. So a loss of power can damage it, which costs the old versions of a table and never its rows. */
#pragma once

#include "base/text/buffer.h"
#include "io/file_system.h"

/* `kind` names the format. The file must not exist, and gets the owner and permissions of its folder. */
MUST_USE bool sealed_file_write(Arena *scratch, Str path, const char *kind, Str contents, Error *err);
/* `*contents` is absent if the file is missing, damaged or of another kind. */
MUST_USE bool sealed_file_read(Arena *arena, Str path, const char *kind, Str *contents, Error *err);
