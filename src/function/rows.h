/* rows.h: every row of every family, indexed by name. An alias has a row of its own here: a copy of the row that
 * lists it, under that name. The index is built by the first call, on any thread, and never changes after that. */
#pragma once

#include "function/function.h"

/* Every row has a number below function_count(), which is the same in every process of one build. */
size_t function_count(void);
size_t function_number(const Function *function);
const Function *function_at(size_t number);

/* The rows of one name, in the order of families.def and of each family's table. */
typedef struct FunctionRows {
    size_t next; /* a row's number plus one; 0 after the last */
} FunctionRows;

/* The name may be in any case. */
FunctionRows function_rows(Str name);
/* NULL after the last. */
const Function *function_rows_next(FunctionRows *rows);
