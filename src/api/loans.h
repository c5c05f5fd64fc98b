/* loans.h: Arrow structs that the caller keeps and releases, in any order and on any thread. */
#pragma once

#include "api/handles.h"
#include "arrow/arrow.h"
#include "rdd/row_stream.h"

/* An arena that lasts, with its session, until all that points into it has been released. */
typedef struct Loan Loan;
struct Loan {
    atomic_size_t references;
    Arena *arena;
    fst_session *session;
    Loan *lender; /* whose memory it borrows; may be NULL */
};

MUST_USE Loan *loan_new(fst_session *session, Error *err);
/* NULL is ignored. */
void loan_release(Loan *loan);

MUST_USE bool loan_schema(fst_session *session, const Type *type, Str zone, ArrowSchema *out, Error *err);

typedef struct LentRows {
    const Type *schema;
    Str zone;
    BlockList blocks;
    RowStream *source; /* in place of `blocks` */
    ApiJob *job;       /* of `source`. The stream ends it */
    uint64_t limit;    /* the most rows to give */
} LentRows;

/* The loan's arena keeps all of `rows`. */
void loan_stream(Loan *loan, LentRows rows, struct ArrowArrayStream *out);
