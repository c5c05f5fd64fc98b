/* arguments.h: keeping an argument that may fail from the rows that its aggregate skips. */
#pragma once

#include "plan/expr.h"

/* The same call, in which such an argument is computed only where none before it is NULL. */
const Expr *arguments_guard_later(Arena *arena, const Expr *call);
