/* task_writer.h: what a task of a write and its provider share.
 *
 * The task divides its rows by partition, decides when a file ends and how many are open, and sends the driver a
 * message for each. The provider stores the rows, where no reader sees them yet. */
#pragma once

#include "table/provider.h"

struct WriteTask {
    Arena *arena;          /* freed when the task ends */
    const Source *target;  /* TableWrite.staged */
    Str write_id;          /* unique to the write, and the same in all of its tasks */
    bool may_repeat;       /* the task may run twice, even at once. The driver gets the messages of one attempt */
    const bool *succeeded; /* is set before `arena` is freed, so that a deferred call can undo what a failure left */
    const Warnings *warnings;
    void *state; /* the provider's own */
};

/* One new file. */
struct FileWriter {
    WriteTask *task;
    Arena *arena; /* freed after the file is finished, or the task has failed */
    Str partition;
    /* With the write's id and the partition, these two tell it from every other file. */
    uint32_t task_number;
    uint32_t sequence;
    bool is_one_of_many; /* set before it is finished: it is quicker to sync such files together */

    /* The provider sets the rest. The functions have the contract of Format's, and batches hold the data columns. */
    Writer *writer;
    bool (*write)(Writer *writer, const Batch *batch, Error *err);
    size_t (*buffered_size)(const Writer *writer); /* optional, with `flush` */
    bool (*flush)(Writer *writer, Error *err);
    void *state;
};
