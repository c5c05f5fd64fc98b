/* row_stream.h: an RDD's rows, in order, while they are being computed.
 *
 * The job runs on a thread of its own, and the tasks of its last stage queue blocks for one reader.
 *
 *   1. The reader gets the partitions in order. It need not wait for a partition to end, nor long for a block to fill.
 *   2. A task pauses while too much is queued, and its thread is then free for other jobs. Tasks that are ahead of the
 *      reader's partition may queue more, and spill it, for as long as it is the reader that waits.
 *   3. A failure is raised after the rows that precede it. Later partitions stop.
 *
 * A task that may run twice cannot hand over rows, so with retries or on a cluster all rows are computed first. */
#pragma once

#include "rdd/executor.h"

typedef struct RowStream RowStream;

/* It stops when `arena` is freed, at the latest. Until then the job has the arenas of the graph and of the run's
 * profile to itself, so `arena` is neither of them. */
MUST_USE RowStream *row_stream_start(Arena *arena, const Run *run, const Rdd *rdd, Error *err);

/* Waits for more rows: about a megabyte, or what a short wait brings. There are no batches at the end. They live in
 * `arena`, which is freed before the stream's. */
MUST_USE bool row_stream_next(RowStream *stream, Arena *arena, BatchList *batches, Error *err);

/* Cancels what is left of the job, and waits for it. Batches that were read stay valid, and no more may be read. */
void row_stream_stop(RowStream *stream);
