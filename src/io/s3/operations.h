/* operations.h: what the file driver needs of operations.c, beyond objects.h. */
#pragma once

#include "io/objects.h"

/* Whether any object's path starts with `prefix`. */
MUST_USE bool objects_exist_under(Arena *scratch, Str prefix, bool *exist, Error *err);
