/* file_copy.h: copying a file between any two file systems. */
#pragma once

#include "io/file_system.h"

/* The copy is synced, and `to` must not exist. It stops when the thread's statement is cancelled (file_scope.h). */
MUST_USE bool file_copy(Arena *scratch, Str from, Str to, Error *err);
