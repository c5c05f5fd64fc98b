/* part_files.h: saving an RDD as Hadoop's output formats do, with a file part-NNNNN for each partition, even an empty
 * one. Python has encoded the rows already, so each is just the next piece of its file. */
#pragma once

#include "io/compression/file_codec.h"
#include "rdd/executor.h"

/* Writes synced files to `folder`, on a file system that renames atomically. `contents` has one BINARY column, and
 * `codec` may be NULL. The names live in `arena`. Failed attempts leave other files there, for the caller to remove. */
MUST_USE bool part_files_write(Arena *arena, const Run *run, const Rdd *contents, Str folder, const FileCodec *codec,
                               StrList *names, Error *err);
