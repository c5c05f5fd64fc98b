/* task_descriptor.h: the bytes that task_server.h describes, for a stage whose inputs are complete. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/division.h"

/* Sets the descriptor's bytes and tasks, which live in `arena`. */
MUST_USE bool task_descriptors_write(Arena *arena, const Run *run, const Stage *stage, bool is_profiled,
                                     TaskPartitions tasks, ShuffleLayout layout, StageDescriptor *descriptor,
                                     Error *err);
