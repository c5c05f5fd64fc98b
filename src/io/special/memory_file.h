/* memory_file.h: bytes in memory, as a file that can only be read. */
#pragma once

#include "io/file_system.h"

/* It borrows `name` and `contents`, and lasts as long as `arena`. It is not to be closed. */
File *memory_file_open(Arena *arena, const char *name, Str contents);
