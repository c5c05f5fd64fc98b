/* stream_log.h: the log that Structured Streaming keeps in the folder that it writes. Private to table/hive.
 *
 * A batch that failed or was run twice leaves files behind, so only those that the log lists hold the rows. It has a
 * file for each batch, named by its number; one named N.compact stands for all batches up to N. */
#pragma once

#include "table/hive/listing/file_view.h"
#include "table/source.h"

#define STREAM_LOG_FOLDER "_spark_metadata"

typedef struct StreamLog StreamLog;

/* Of the folder `root`, which has one. The log holds whole paths: if the folder has moved, they are taken to have moved
 * with it. It lives in `arena`. */
MUST_USE StreamLog *stream_log_read(Arena *arena, FileView *view, Str root, Error *err);

/* Removes the files under its root that it does not list, and gives the path of one of them, or absent. */
Str stream_log_filter(StreamLog *log, DataFileList *files);
/* Adds the files under `folder` that it lists, and that are gone, so that a scan that needs one fails. Those that
 * stream_log_filter has seen are known to exist. */
MUST_USE bool stream_log_add_missing(const StreamLog *log, Str folder, DataFileList *files, Error *err);
