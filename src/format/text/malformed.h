/* malformed.h: what the option `mode` and the corrupt-record column make of the malformed rows of a batch. */
#pragma once

#include "format/text/lines.h"
#include "record/record_options.h"

typedef struct Malformed {
    ParseMode mode;
    LineReader *lines;
    size_t text_column; /* the corrupt-record column among those requested, or SIZE_MAX */
    /* For the reader to set, in each batch. */
    bool any;
    bool rows[BATCH_ROWS];
} Malformed;

/* Fails, as Spark does, if only the corrupt-record column is requested. */
MUST_USE bool malformed_start(Malformed *malformed, const RecordOptions *options, const ReadRequest *request,
                              LineReader *lines, Error *err);
/* Fills the corrupt-record column of `batch`, and drops its malformed rows or fails. `records` has each row's text. */
MUST_USE bool malformed_apply(const Malformed *malformed, const Line *records, Batch *batch, Error *err);
