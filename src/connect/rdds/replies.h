/* replies.h: sending the RddReply messages of wire/rdd.proto. Each call may wait for a slow client. */
#pragma once

#include "connect/operation.h"
#include "rdd.pb-c.h"
#include "rdd/executor.h"

MUST_USE bool rdd_reply(Execute *execute, Arena *scratch, const Wire__RddReply *message, Error *err);

/* Sends the pickles that lineage_collect gave for `wanted`, in that order, in as many replies as they need. */
MUST_USE bool rdd_reply_pickles(Execute *execute, Arena *scratch, const Stage *stage, PartitionNumbers wanted,
                                Error *err);
/* Computes all partitions, and sends their pickles as they are made. */
MUST_USE bool rdd_stream_pickles(Execute *execute, Arena *scratch, const Run *run, const Rdd *rdd, Error *err);
