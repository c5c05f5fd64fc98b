/* code_filter.h: a test of one column, made once for each entry of the column's dictionary and then looked up by code.
 */
#pragma once

#include "base/memory/growable.h"
#include "vector/vector.h"

/* Gives the rows of `values`, at most BATCH_ROWS, that pass. It may use `room`, which holds that many. */
typedef bool ValueTest(void *context, const Vector *values, uint32_t *room, Selection *kept, Error *err);

/* It must not move once it is initialised. */
typedef struct CodeFilter {
    uint64_t dictionary_id;
    uint64_t rows_seen; /* under that id */
    uint64_t version;
    bool is_built;
    bool passes_null;
    Growable passes; /* a bit for each entry */
} CodeFilter;

void code_filter_init(CodeFilter *filter, Arena *arena);

/* Forgets the outcomes if they are of another version of the test. */
void code_filter_expire(CodeFilter *filter, uint64_t version);

/* Gives what `test` would, or did earlier in this version. It must raise no error for any value. */
MUST_USE bool code_filter_select(CodeFilter *filter, Arena *scratch, ValueTest *test, void *context,
                                 const Vector *values, uint32_t *room, Selection *kept, Error *err);
