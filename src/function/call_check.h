/* call_check.h: what a long kernel asks between two pieces of its work. */
#pragma once

#include "function/function.h"
#include "io/file_scope.h"

/* False, with `err` set, if the statement is cancelled or the call's scratch is past its allowance. The kernel then
 * returns false, and the evaluator may call it again with fewer rows. A loop that is worse than linear in its
 * arguments, or whose length a value chooses, asks about once a millisecond. */
static inline MUST_USE bool call_check(const Call *call, Error *err) {
    return arena_check(call->scratch, err) && cancel_check(file_scope()->cancel, err);
}
