/* private_file.h: writing a file that appears whole, and that on a disk only its owner can read. */
#pragma once

#include "io/file_system.h"

/* Puts `pieces`, one after the other, in the place of any file at `path`, whose folder must exist. Nothing is synced,
 * so after a crash of the machine the file may hold anything. A killed writer can leave a file at `path` plus a suffix.
 */
MUST_USE bool private_file_put(Arena *scratch, Str path, StrList pieces, Error *err);
