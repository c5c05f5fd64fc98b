/* emptied.h: the folders above partitions that a commit leaves with nothing in them. Private to table/hive. */
#pragma once

#include "catalog/catalog.h"
#include "table/hive/local/journal.h"

/* After the other steps: retires those between `location` and the usual folders of the `removed` partitions. */
MUST_USE bool emptied_parents_retire(Arena *arena, Journal *journal, Str location, PartitionList removed, Error *err);
