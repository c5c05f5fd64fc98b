/* subfolders.h: whether the subfolders of a table or a partition are read. Private to table/hive.
 *
 * Hive on Tez leaves the rows of a UNION ALL in subfolders. Spark reads them only where it reads through Hive's code
 * and is told to; otherwise it fails, or silently leaves them out. */
#pragma once

#include "catalog/catalog.h"
#include "table/source.h"

/* `source` is of `table`. */
bool subfolders_are_read(const Source *source, const Table *table);
/* Whether they could be, whichever table `source` is of. */
bool subfolders_may_be_read(const Source *source);
/* What would make `folder` be read, as the end of a sentence. */
const char *subfolders_advice(const Source *source, const Table *table, Str folder);
