/* source.h: what a query reads or writes (Source), and what that holds at one moment (Listing). Plain data, in an
 * arena.
 *
 * Both have the same form whichever provider (provider.h) keeps the rows, so plans can hold, compare and serialize
 * them. A table's rows are divided among *data files*. A provider that keeps no files calls any part that it can read
 * by itself a file, and gives it a path under the table's location. */
#pragma once

#include "catalog/partition_bound.h"
#include "format/format.h"

typedef struct TableProvider TableProvider;

/* Marks the scan of a table that is being rewritten, which no cache may stand in for. */
typedef struct RewriteScan {
    /* The last FILE_COLUMNS partition columns are not the table's. They give each row's partition, as the catalog names
     * it, and the path of its file. */
    bool names_files;
    bool is_limited; /* to these files, in these partitions. Both are sorted */
    StrList files;
    StrList partitions;
} RewriteScan;

enum { FILE_COLUMNS = 2 };
/* Their names begin with this, and `*` leaves them out. */
#define FILE_COLUMN_PREFIX "\1file."

/* A version in a table's history (history.h). */
typedef struct PastVersion {
    bool is_set;
    int64_t number;
    uint64_t id; /* tells it from the version of that number of an earlier table in the same place */
} PastVersion;

/* A table or a bare path, and how to read it. It names no file, so it stays true while the rows change. */
typedef struct Source {
    const TableProvider *provider;
    Str catalog; /* these three are absent for a bare path */
    Str database;
    Str table;
    /* Identifies the rows (catalog/location.h): a write can change a source only if their locations overlap. */
    Str location;
    StrList paths;        /* if several were given, which `location` then holds; else none. Each may be a glob */
    const Format *format; /* of its data files; NULL if the provider has none */
    Options options;
    Semantics semantics;
    const Type *data_schema;      /* a struct type */
    const Type *partition_schema; /* the columns that have one value in each file; it may have no fields */
    const void *details;          /* the provider's own; may be NULL */
    PastVersion past;             /* if it is set, the rows are always those of that version */

    /* Only for listing, so they are not encoded. */
    const RewriteScan *rewrite; /* borrowed, also by a copy. Mostly NULL */
    bool is_pinned;             /* see source_pin */
    bool ignores_path_refresh;  /* REFRESH of a path does not reach its caches, though REFRESH TABLE does */
} Source;

/* The table's name, or else the path. The second adds the version, if it is of a past one. */
Str source_table_name(Arena *arena, const Source *source);
Str source_name(Arena *arena, const Source *source);
/* As it is named after USING: that of its format, or else its provider's. */
const char *source_format_name(const Source *source);
/* Without those of a RewriteScan. */
FieldList source_partition_columns(const Source *source);
/* In which the names of its partitions spell timestamps. */
const Zone *source_partition_zone(const Source *source);

/* A bare path that goes on reading the files that it had when it was discovered, as a DataFrame does. Every copy of
 * the result shares that set of files. A past version is left as it is. */
MUST_USE const Source *source_pin(Arena *arena, const Source *source, Error *err);
typedef enum Refresh {
    REFRESH_ALWAYS,
    REFRESH_IF_WRITTEN, /* only if there has been a commit since it was listed */
} Refresh;
/* Has the next listing of a pinned source take the files as they then are. Safe from any thread. */
void source_refresh(const Source *source, Refresh when);

const Source *source_copy(Arena *arena, const Source *source);
bool source_equal(const Source *a, const Source *b);
/* Whether files are read alike through both, whichever version each is of. */
bool source_same_layout(const Source *a, const Source *b);
void source_encode(const Source *source, Buffer *out);
MUST_USE const Source *source_decode(ByteReader *in, Arena *arena, Error *err);
/* In a list of sources of which neighbours are often the same. Any may be NULL. When decoding, `*source` is the
 * previous one, and becomes the next. */
void source_encode_next(const Source *previous, const Source *next, Buffer *out);
MUST_USE bool source_decode_next(ByteReader *in, Arena *arena, const Source **source, Error *err);

/* ---- Snapshots. ---- */

/* Stands for all commits to a table so far. Every commit through Firesteel changes `number`, in any process; another
 * program's writes need not. Compare numbers only for equality. */
typedef struct TableVersion {
    const TableProvider *provider;
    Str root; /* the real path of what has the version: the table's location, also for a path inside it */
    uint64_t number;
    int64_t time;     /* of the last commit, in microseconds since the epoch; 0 if it is not known */
    bool is_of_table; /* it was read through a table's name, and not a path */
} TableVersion;
typedef LIST_OF(TableVersion) TableVersions;

/* One file as a listing found it. Its rows never change unless `status` or `storage_hash` does. */
typedef struct DataFile {
    Str path;
    FileStatus status;
    uint32_t partition; /* its row in Listing.partition_values */
    /* Filled by whoever first opens the file, for those who come later in the same process. May be NULL. */
    const FileSummary *summary;
    const Source *own_source; /* if it has another format or other options than its table; else NULL */
    uint64_t storage_hash;    /* of those two, or 0. It is not encoded */
    Str staged_path;          /* where it is until the session's transaction commits; mostly absent */
    Str kept_path;            /* where a file of a past version is stored, if that is no longer `path` */
} DataFile;
typedef LIST_OF(DataFile) DataFileList;

/* What gives the format and options of a file that was listed for `source`. */
static inline const Source *data_file_source(const Source *source, const DataFile *file) {
    return file->own_source ? file->own_source : source;
}
/* A hash that differs whenever the file's rows may. */
uint64_t data_file_stamp(const DataFile *file);

/* What a bare path has lost to another program since it was first read. */
typedef enum PathLoss { PATH_LOST_NOTHING, PATH_LOST_FILES, PATH_LOST_ALL } PathLoss;

/* A snapshot: the chosen files of a source at one version, ordered by partition and name. */
typedef struct Listing {
    Str root; /* as in TableVersion */
    uint64_t version;
    DataFileList files;
    uint32_t partition_count;        /* those that were chosen; 1 in a source that has no partition columns */
    const Vector **partition_values; /* a FLAT vector of partition_count rows for each partition column */

    /* The rest is not encoded. */
    int64_t version_time;
    const Str *partition_names; /* as catalog/partition_path.h spells them; NULL if there are no partition columns */
    /* If present, a string partition value that was chosen as NULL is read as this text. */
    Str null_partition_text;
    bool reaches_below; /* it can have files of other tables, whose roots are under its own */
    Str vanished;       /* a path that has lost its files to another program, if any has */
    PathLoss loss;
} Listing;

TableVersion listing_version(const Source *source, const Listing *listing);
/* The name of a listed file's partition; empty if there are no partition columns. */
Str listing_partition_name(const Listing *listing, const DataFile *file);

/* Summaries are not carried. */
MUST_USE bool listing_encode(const Listing *listing, const Type *partition_schema, Buffer *out, Error *err);
MUST_USE const Listing *listing_decode(ByteReader *in, const Type *partition_schema, Arena *arena, Error *err);

/* Chooses partitions before their files are listed. `values` has a column for each partition column. `choose`
 * writes the rows to keep, rising, into `rows`, which has room for BATCH_ROWS. A NULL `choose` keeps all. */
typedef struct PartitionChooser PartitionChooser;
struct PartitionChooser {
    bool (*choose)(void *context, const Batch *values, uint32_t *rows, uint32_t *count, Error *err);
    void *context;
    PartitionBounds bounds; /* some of what holds for every partition that `choose` keeps */
    /* With `choose`: one that chooses the same, and borrows nothing. */
    PartitionChooser (*copy)(void *context, Arena *arena);
    bool only_compares; /* the rows come from a cache, so it is no loss to the statement if files have vanished */
};
