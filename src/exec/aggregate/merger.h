/* merger.h: the tables in which the final step merges the blocks of all streams into groups. */
#pragma once

#include "exec/aggregate/layout.h"
#include "function/aggregate/table/group_table.h"
#include "rdd/task.h"

typedef struct MergedStream {
    const StreamLayout *layout;
    Accumulator **accumulators;
    GroupTable *seen; /* in a distinct stream: the pairs of a group and arguments that it has taken */
} MergedStream;

typedef struct Merger {
    Consumer consumer;
    Task *task;
    Arena *arena;
    Arena *scratch;
    const AggregateLayout *layout;
    GroupTable *table;
    MergedStream *streams;
    size_t most_size; /* of all the tables and states */
    /* Since it was cleared. If they outgrow `most_size`, reading stops and `excess_size` is set. */
    uint64_t rows_read;
    size_t excess_size;
    /* If set, it takes the rows of a stream instead of the accumulators. */
    Consumer *diversion;
    /* Of the block being read. */
    MergedStream *reading;
    bool reading_saved;
    size_t size_of_others; /* streams */
} Merger;

/* It lives in an arena of its own, which the caller may free. For a large group, see accumulator_for_large_group. */
Merger *merger_new(Task *task, Arena *parent, const AggregateLayout *layout, bool is_for_large_group);
void merger_clear(Merger *merger);

/* The blocks of each stream. */
BlockList *merger_blocks_by_stream(const Merger *merger, Arena *arena, BlockList blocks);
/* Takes blocks of one stream. It is no failure if it stops early. */
MUST_USE bool merger_read(Merger *merger, size_t stream, BlockList blocks, Error *err);

/* Takes all the blocks of a single group, however large. The merger is for such a group, and has no limit. */
MUST_USE bool merger_read_large_group(Merger *merger, BlockList blocks, Error *err);
