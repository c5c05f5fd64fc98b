/* parallel_listing.h: listing many local folders on all threads. Private to table/hive. */
#pragma once

#include "base/os/thread.h"
#include "io/file_system.h"

/* The entries of each folder, as a new FileView gives them. It only saves time: a folder has none if the folders are
 * too few to share out, if it is in an object store, or if listing it failed. So list again one that has none. */
const FolderEntries *parallel_listing(Arena *arena, ThreadPool *pool, StrList folders);
