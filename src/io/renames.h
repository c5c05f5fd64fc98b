/* renames.h: renaming many files at once, which in an object store takes far less time than one by one. */
#pragma once

#include "io/file_system.h"

/* Both end in a NUL. */
typedef struct Rename {
    Str from;
    Str to;
} Rename;

typedef LIST_OF(Rename) Renames;

/* All within one file system. A failure may leave some done. */
MUST_USE bool files_rename(Renames renames, Error *err);
