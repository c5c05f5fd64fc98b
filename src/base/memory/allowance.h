/* allowance.h: a limit on what one arena and its children hold, for work that can be done again in smaller pieces.
 *
 * Past the allowance an arena acts as if the budget were spent: arena_try fails with ERR_OUT_OF_MEMORY and takes
 * nothing, and arena_allocate makes arena_check fail. Unlike an overdraft, that is forgotten at the next reset. */
#pragma once

#include "base/memory/arena.h"

#define ALLOWANCE_UNLIMITED SIZE_MAX

/* The arena is new or has just been reset. It no longer counts against an allowance of its parents. */
void allowance_set(Arena *arena, size_t bytes);
/* About how much of it has been taken since the arena was reset. */
size_t allowance_used(const Arena *arena);

/* Counts `size` bytes that are about to be taken from the budget directly, and that the arena will release. */
MUST_USE bool allowance_take(Arena *arena, size_t size, Error *err);
