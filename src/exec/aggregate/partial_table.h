/* partial_table.h: what the partial step reduces one stream's rows into. */
#pragma once

#include "base/memory/growable.h"
#include "exec/aggregate/sender.h"
#include "function/aggregate/table/group_table.h"

typedef struct PartialTable {
    Arena *arena;
    Arena *scratch;
    const StreamLayout *stream;
    TypeList types; /* of the columns that tell its groups apart */
    GroupTable *groups;
    Accumulator **accumulators; /* in a stream of states */
    Growable counts;            /* in a counted one */
    uint64_t rows;              /* since it was empty */
    double recent_novelty;      /* the share of the last few thousand rows that began a group */
} PartialTable;

/* It lives in an arena of its own, which the caller may free. The caller resets `scratch` between batches. */
PartialTable *partial_table_new(Arena *parent, Arena *scratch, const AggregateLayout *layout,
                                const StreamLayout *stream);
size_t partial_table_size(const PartialTable *table);

/* Takes a batch of the stream's columns. */
MUST_USE bool partial_table_take(PartialTable *table, const Batch *batch, Error *err);
/* Sends all the groups, and forgets them. It resets the scratch arena. */
MUST_USE bool partial_table_send(PartialTable *table, Sender *sender, uint32_t partition, Error *err);
