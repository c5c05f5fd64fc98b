/* cast.h: converting a vector to another type, by Spark's rules. */
#pragma once

#include "function/function.h"

typedef enum CastMode {
    CAST_LEGACY, /* bad text gives NULL, and integers wrap */
    CAST_ANSI,   /* both raise */
    CAST_TRY,    /* both give NULL */
    CAST_STORE,  /* into a table's column: as ANSI, but only Spark's store assignments are allowed */
} CastMode;

/* The mode of a cast that is neither a try_cast nor a store. */
static inline CastMode cast_session_mode(Semantics semantics) { return semantics.ansi ? CAST_ANSI : CAST_LEGACY; }

bool cast_is_allowed(const Type *from, const Type *to, CastMode mode);
/* Whether a value that is not NULL can become NULL. */
bool cast_may_give_null(const Type *from, const Type *to, CastMode mode);
/* Whether some value raises an error. */
bool cast_may_fail(const Type *from, const Type *to, CastMode mode);

/* Sets call->kernel and call->state for a cast from call->types[0] to call->result. The kernel is then called as that
 * of a function that does not see NULLs. */
MUST_USE bool cast_prepare(Call *call, CastMode mode, Error *err);

/* The same in one step, for a vector of any form. The result is FLAT, lives in `arena` and borrows from `source`. */
MUST_USE const Vector *cast_vector(Arena *arena, const Vector *source, const Type *to, CastMode mode,
                                   Semantics semantics, Error *err);
