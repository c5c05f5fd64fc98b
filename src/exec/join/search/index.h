/* index.h: what each method of search provides (plan/search/search.h).
 *
 * An index is built once over the right rows' operands, and is read-only from then on. Each task opens a cursor on it,
 * starts that on a batch of left rows, and asks for one row's candidates at a time.
 *
 * Invariants:
 *   1. A pair is left out only if one of the search's conditions is false or NULL for it, and would raise no error.
 *   2. The search's `decided` conditions are true of every candidate.
 *   3. A row for which the method cannot keep those promises, such as one whose arithmetic might overflow, is marked
 *      unsure. The join then pairs it with every row of the other side, and tests the whole condition.
 *   4. A row with a NULL operand has no candidates and is none.
 *   5. The same rows give the same candidates in the same order, whatever the cursor has seen before. */
#pragma once

#include "base/os/thread.h"
#include "plan/search/search.h"

/* The search and the operands outlive the index. */
typedef struct IndexRequest {
    const Search *search;
    Batch operands;  /* a FLAT column for each right operand. It has at least one row, and maybe over BATCH_ROWS */
    uint8_t *unsure; /* a flag for each row, which `build` may set. Such a row may be among the candidates or not */
    Arena *arena;    /* holds the index */
    ThreadPool *pool;
    const Cancel *cancel; /* these two last only for the call */
} IndexRequest;

/* It stays valid until the cursor is started again. */
typedef struct IndexProbe {
    Batch operands;  /* a FLAT column for each left operand, of 1 to BATCH_ROWS rows */
    uint8_t *unsure; /* a flag for each row, which `start` may set. No candidates are asked for such a row */
    /* `find` may stop once it has exactly this many candidates, as a semi join needs few. It may also ignore this. */
    uint32_t limit;
    uint64_t *rejected; /* `start` and `find` add the pairs that they tested one by one and left out */
    Arena *scratch;     /* lasts as long as the probe */
    const Cancel *cancel;
} IndexProbe;

typedef struct IndexKind {
    const void *(*build)(const IndexRequest *request, Error *err);
    /* About how many nanoseconds one left row's search takes. */
    double (*cost)(const void *index);
    /* The cursor lives in `arena`, and belongs to one thread. */
    void *(*open)(const void *index, Arena *arena, Error *err);
    bool (*start)(void *cursor, const IndexProbe *probe, Error *err);
    /* Writes the candidates of a left row, each once and in any order, and returns how many. Rows are asked for in
     * rising order, and some are skipped. `found` has room for every right row and INDEX_SPARE_ROOM more. Cancellation
     * is checked between calls, so none should take over a second or so. */
    uint32_t (*find)(void *cursor, uint32_t row, uint32_t *found);
} IndexKind;

/* So that a loop can write a candidate, or a vector of them, before it knows whether to count it. */
enum { INDEX_SPARE_ROOM = 64 };

#define METHOD(constant, name, label) extern const IndexKind name##_index;
#include "plan/search/methods.def"
#undef METHOD
extern const IndexKind union_index;

const IndexKind *index_kind_of(const Search *search);
