/* foreign_tables.h: recognising the folders of Delta Lake, Iceberg, Hudi and Hive ACID tables. Private to table/hive.
 *
 * Such a table is its log, not its files: they include replaced and uncommitted rows. To read them as a plain folder
 * gives wrong rows, and to write there damages the table. Each check fails with NOT_IMPLEMENTED, naming the format. */
#pragma once

#include "table/hive/listing/file_view.h"

/* `entries` are those of `folder`, or at least its subfolders. */
MUST_USE bool foreign_check_entries(Arena *scratch, FileView *view, Str folder, FolderEntries entries, Error *err);
/* For any folder, which need not exist: looks at the root of the table that it is, or is a partition of. The root is
 * not listed, so this costs the same however many partitions there are, and it does not find Hive ACID. */
MUST_USE bool foreign_check_root(Arena *scratch, FileView *view, Str folder, Error *err);
/* The same for a reader. At no further cost, `*stream_root` becomes that root if it has a stream's log (stream_log.h),
 * or else absent. */
MUST_USE bool foreign_check_source(Arena *scratch, FileView *view, Str folder, Str *stream_root, Error *err);
/* All that can be told before a write to `folder`. One that `adds_files` to a stream's output is refused too, since
 * Spark would not read them. */
MUST_USE bool foreign_check_target(Arena *scratch, FileView *view, Str folder, bool adds_files, Error *err);
