/* details.h: what the source of a Hive table or a path has besides what every source has. */
#pragma once

#include "table/provider.h"

/* The files that a bare path had when its columns were discovered. */
typedef struct KnownFiles {
    const uint64_t *hashes; /* sorted */
    size_t count;
    uint64_t generation;
    int64_t time; /* by table_clock */
} KnownFiles;

typedef struct FileIndex FileIndex;

/* How one partition's files are written, if not as its table's are. */
typedef struct PartitionSource {
    Str partition;
    const Source *source;
} PartitionSource;

typedef LIST_OF(PartitionSource) PartitionSources;

typedef struct HiveDetails {
    StrList added_defaults; /* see added_defaults.h */

    /* Only in what the tasks of a write are given, and not compared. */
    PartitionSources partition_sources; /* sorted, and borrowed by a copy */
    const Type *declared_schema; /* the table's data columns, with the lengths of CHAR and VARCHAR; may be NULL */
    bool is_table;               /* as in WriteRequest */

    /* Only for listing, so they are neither compared nor encoded. */
    KnownFiles known; /* tells when files have vanished */
    FileIndex *index; /* in a pinned source, it stands for `known`. A copy shares it */
} HiveDetails;

static inline const HiveDetails *hive_details(const Source *source) { return source->details; }

/* Refuses the settings of an object store among the options, where they would have no effect. */
MUST_USE bool source_check_options(const Source *source, Error *err);
/* `source`, which is of `table`, for the files of a partition that is stored so: `source` itself if nothing differs. */
MUST_USE const Source *partition_source(Arena *arena, const Source *source, const Table *table,
                                        const PartitionStorage *storage, Error *err);
/* For the files that a write to `target` puts in the folder `partition`, which may end with a bucket's. */
const Source *source_of_partition(const Source *target, Str partition);
