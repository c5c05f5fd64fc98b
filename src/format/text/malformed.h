/* malformed.h: rows that were parsed all at once, and what the option `mode` and the corrupt-record column make of the
 * malformed ones. They are handed out in batches:
 *
 *     while (malformed_next(malformed, &rows, err) && !rows) {
 *         parse more records, calling malformed_add for each bad row, and then malformed_hold;
 *     }
 *
 * All of this lies in the reporter's scratch, which must not be reset while rows are buffered. */
#pragma once

#include "format/text/reporter.h"
#include "record/record_options.h"

typedef struct MalformedRow {
    uint32_t row;
    Line record;
    const char *cause; /* for FAILFAST; NULL if nothing is known but that it does not fit */
} MalformedRow;

typedef LIST_OF(MalformedRow) MalformedRows;

typedef struct Malformed {
    ParseMode mode;
    const Reporter *reporter;
    size_t text_column; /* the corrupt-record column among those requested, or SIZE_MAX */
    /* For the reader to set. As in Spark's CSV and JSON, FAILFAST spares a row that a filter on other columns drops. */
    bool filters_first;

    MalformedRows added;
    Batch buffered;
    uint32_t given;
    MalformedRows waiting; /* among the rows that are buffered and not given */
    Batch batch;
    uint32_t batch_start;
    MalformedRows in_batch;
    size_t columns_given;
} Malformed;

/* Fails, as Spark does, if only the corrupt-record column is requested. */
MUST_USE bool malformed_start(Malformed *malformed, const RecordOptions *options, const ReadRequest *request,
                              const Reporter *reporter, Error *err);
/* Whether the user has asked for more than NULLs in the place of bad values, and so needs no warning of them. */
static inline bool malformed_are_handled(const Malformed *malformed) {
    return malformed->mode != MODE_PERMISSIVE || malformed->text_column != SIZE_MAX;
}

/* In rising order of rows. */
void malformed_add(Malformed *malformed, MalformedRow row);
/* The requested columns, of any number of rows. The corrupt-record column is filled in here. */
void malformed_hold(Malformed *malformed, Batch rows);
/* The same from a struct with all the columns of `request`. */
void malformed_hold_fields(Malformed *malformed, const ReadRequest *request, const Vector *records);

/* As a Format's `next` and `column`. There are no rows once those that were buffered are used up. */
MUST_USE bool malformed_next(Malformed *malformed, uint32_t *rows, Error *err);
MUST_USE const Vector *malformed_column(Malformed *malformed, size_t column, Selection selection, Error *err);
