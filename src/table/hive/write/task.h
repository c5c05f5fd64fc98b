/* task.h: what a write's tasks leave in the staging folder, and what they tell the driver. */
#pragma once

#include "table/hive/commit/commit.h"

/* A task that may run twice writes in a folder of its own under this one, from which the driver moves the files that it
 * was told of. */
#define ATTEMPTS_FOLDER ".attempts"

/* The file that a message is about. `*attempt` is its folder under ATTEMPTS_FOLDER, or absent. */
StagedFile staged_file_decode(Arena *arena, WriteMessage message, Str *attempt);
/* `folder` itself if `partition` is empty. */
Str staged_partition_folder(Arena *arena, Str folder, Str partition);
