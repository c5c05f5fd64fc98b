/* partition_columns.h: the partition columns of a bare path, from the names of its folders. Private to table/hive. */
#pragma once

#include "table/hive/listing/file_walk.h"

/* Of the folders that `walk` found, under the options and semantics of `source`. They live in the walk's arena. */
MUST_USE bool partition_columns_infer(const FileWalk *walk, const Source *source, FieldList *columns, Error *err);
