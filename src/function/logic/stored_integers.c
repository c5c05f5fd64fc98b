/* stored_integers.c: the integer that a value is stored as, so that a range join can do arithmetic on any such type. */
#include "function/function.h"
#include "vector/widen.h"

static bool stored_integer(UNUSED Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    ASSERT(args[0]->type->storage <= STORAGE_INT64);
    out->values = (void *)integers_widen(args[0], out->values);
    return true;
}

static const Function functions[] = {
    {.name = "stored_integer",
     .signature = "any -> bigint",
     .summary = "The days of a date, the microseconds of a timestamp, the length of an interval, or an integer itself.",
     .flags = FUNCTION_INTERNAL | FUNCTION_NEVER_FAILS,
     .kernel = stored_integer},
};
FUNCTION_FAMILY(stored_integers, functions);
