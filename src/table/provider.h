/* provider.h: the interface between the engine and whatever keeps a table's rows.
 *
 * The optimizer, the scan, the cache and the commands see a table only through its provider, which is a constant
 * struct of functions. They call it through these modules, which add what is the same for all providers:
 *
 *     snapshot.h      from a definition to a Source, and from that to a Listing of its files at one version
 *     scan.h          from a listed file to splits, and from a split to columns
 *     transaction.h   a write on the driver: begin, prepare, and commit or abort
 *     task_writer.h   a write in a task
 *     ddl.h           creating, changing and dropping
 *     history.h       old versions: reading, restoring and deleting them
 *
 * A provider keeps these rules:
 *
 *   1. A listing is of one version, with no commit half done. Its files stay readable until its arena is freed.
 *   2. A file's rows never change while its DataFile stays equal. What changed between two versions is thus the
 *      difference of their listings (changes.h), and a task that runs again reads the same rows.
 *   3. Nothing that tasks write is seen before `commit`, and all of it is after.
 *   4. Tasks call their functions from many threads, and perhaps in other processes. There they have only the Source
 *      and the Listing, through their codecs.
 *
 * An optional function may be NULL. What a provider does not state in `capabilities`, or lacks the functions for, is
 * refused with UNSUPPORTED_FEATURE.TABLE_OPERATION before it is asked. tests/unit/memory_provider.h is a small example.
 */
#pragma once

#include "base/os/thread.h"
#include "catalog/edit.h"
#include "catalog/registry.h"
#include "table/source.h"

typedef struct ReadSet ReadSet;
typedef struct ScannedFile ScannedFile;
typedef struct SplitReader SplitReader;
typedef struct Transaction Transaction;
typedef struct CommitRequest CommitRequest;
typedef struct TableWrite TableWrite;
typedef struct FileRewrite FileRewrite;
typedef struct WriteTask WriteTask;
typedef struct FileWriter FileWriter;
typedef struct FolderOperations FolderOperations;
typedef struct HistoryOperations HistoryOperations;
typedef struct Retention Retention;
typedef struct PendingOperations PendingOperations;

/* The statement that a call on the driver is for. */
typedef struct TableContext {
    Arena *arena; /* the statement's */
    CatalogRegistry *catalogs;
    ReadSet *reads;       /* NULL unless the statement can write */
    int64_t refreshed_at; /* by table_clock: when the user last said that files have changed */
    Semantics semantics;
    ThreadPool *pool;
    const Cancel *cancel;
    const Warnings *warnings;
} TableContext;

/* Nanoseconds that never go back. */
int64_t table_clock(void);

typedef enum TableCapability {
    TABLE_APPENDS = 1 << 0,
    TABLE_OVERWRITES = 1 << 1,
    TABLE_CREATES_WITH_ROWS = 1 << 2, /* CommitRequest.creates_table */
    TABLE_REWRITES_FILES = 1 << 3,    /* COMMIT_REWRITE, and so UPDATE, DELETE and MERGE */
    TABLE_HAS_PARTITIONS = 1 << 4,
    TABLE_HAS_BUCKETS = 1 << 5,
    TABLE_TAKES_LOCATION = 1 << 6,   /* one that the user chooses */
    TABLE_ADDS_COLUMNS = 1 << 7,     /* it reads NULL for a column that a file lacks */
    TABLE_KEEPS_PARTITIONS = 1 << 8, /* TableWrite.kept and TableWrite.written */
} TableCapability;

/* For Source.details. */
typedef struct DetailsCodec {
    const void *(*copy)(Arena *arena, const void *details);
    bool (*equal)(const void *a, const void *b);
    void (*encode)(const void *details, Buffer *out);
    const void *(*decode)(ByteReader *in, Arena *arena, Error *err);
} DetailsCodec;

typedef struct ListRequest {
    const TableContext *context;
    Arena *arena; /* gets the listing */
    const Source *source;
    PartitionChooser chooser;
    /* The provider's own commit is listing again, with its locks held. Nothing need stay readable. */
    bool is_under_lock;
    const StrList *among; /* optional: the sorted names of the only partitions that matter. Others may be listed too */
    bool trusts_version;  /* a commit need list it again only if there has been another commit meanwhile */
} ListRequest;

/* For a provider that can be read and written at a path, with no entry in a catalog. */
typedef struct PathOperations {
    /* `partial` has all but its columns and details. `schema` is the user's, which may include partition columns, or
     * NULL to infer it. The result lives in the context's arena. */
    const Source *(*discover)(const TableContext *context, const Source *partial, const Type *schema, Error *err);
    /* As source_pin and source_refresh. The first gives the new details, so the provider needs their codec. */
    const void *(*pin)(Arena *arena, const Source *source, Error *err);
    void (*refresh)(const Source *source, Refresh when);
} PathOperations;

/* What a task says of one file that it has finished. */
typedef struct WriteMessage {
    Str partition; /* its name; empty if there are no partition columns */
    uint64_t rows;
    uint64_t checksum; /* batch_checksum of its rows, if the write asked for that */
    Str bytes;         /* the provider's own */
} WriteMessage;
typedef LIST_OF(WriteMessage) WriteMessages;

struct TableProvider {
    const char *name;                 /* after USING */
    unsigned capabilities;            /* of TableCapability */
    const DetailsCodec *details;      /* optional */
    const PathOperations *paths;      /* optional */
    const FolderOperations *folders;  /* optional; see ddl.h */
    const HistoryOperations *history; /* optional; see history.h */
    const PendingOperations *pending; /* optional, for a part in a session's transaction; see pending/pending.h */

    /* ---- Snapshots. ---- */

    /* Optional. Completes the source of `table`, which has what the definition says. */
    bool (*open)(Arena *arena, const Table *table, Source *source, Error *err);
    /* Sets the root, number and time that a listing at `location` would have now. */
    bool (*version)(Arena *arena, Str location, TableVersion *version, Error *err);
    /* Optional. Whether no commit came between two versions, although their numbers differ. */
    bool (*is_unwritten)(TableVersion then, TableVersion now);
    /* Fills the empty `listing` with the files of the chosen partitions. It may give more files than a RewriteScan asks
     * for, and leaves out its two columns. */
    bool (*list)(const ListRequest *request, Listing *listing, Error *err);
    /* Optional. Refuses, before any task runs, listed files that would be read wrongly. */
    bool (*check_files)(Arena *scratch, const Source *source, const Listing *listing, Error *err);

    /* Optional. The folder for the notes (notes.h) of `location`, which is `*real` as a real path. No reader of rows
     * looks there, and it goes when the table does. It need not exist, but its parent does. Absent if there is none. */
    Str (*notes_folder)(Arena *arena, Str location, Str *real);

    /* ---- Reading. Each result lives in `arena`. ---- */

    /* Optional. Sets `file->handle`, for the two that follow. */
    bool (*open_file)(Arena *arena, ScannedFile *file, Error *err);
    /* Its splits. The result does not keep the handle. */
    const FileSummary *(*summarize)(Arena *arena, const ScannedFile *file, Error *err);
    bool (*open_split)(Arena *arena, const ScannedFile *file, size_t split, SplitReader *reader, Error *err);
    /* Optional. Of a data column in one split, from the file's summary alone. */
    ColumnStatistics (*statistics)(Arena *arena, const ScannedFile *file, size_t split, size_t column);

    /* ---- Writing, on the driver. All are NULL in a provider that is only read. ---- */

    /* Optional. Refuses what can be told before anything runs, in a dry run too. */
    bool (*check_write)(const TableContext *context, const CommitRequest *request, Error *err);
    /* Optional. The first refuses a table whose rows cannot be changed. The second looks at the files that `source`
     * lists, which are about to be rewritten, and refuses if that would lose something. */
    bool (*check_row_changes)(const TableContext *context, const Source *source, Error *err);
    const FileRewrite *(*begin_rewrite)(const TableContext *context, const Table *table, const Source *source,
                                        Error *err);
    /* Optional. Gives `write` another root or staged source than its target's, or state of the provider's own. */
    bool (*begin_write)(Transaction *transaction, TableWrite *write, Error *err);
    /* Takes the messages of the tasks that succeeded, which last as long as the transaction. */
    bool (*prepare_write)(Transaction *transaction, TableWrite *write, WriteMessages messages, Error *err);
    /* Makes all writes of the transaction take effect, in their order, or none. Under its locks it calls
     * read_set_check_target for each, and it puts a table that is being created in the catalog. */
    bool (*commit)(Transaction *transaction, Error *err);
    /* Optional. The transaction is ending without a successful commit. */
    void (*abort)(Transaction *transaction);

    /* ---- Writing, in a task. ---- */

    /* Optional, before the task's first file and after its last. */
    bool (*open_task)(WriteTask *task, Error *err);
    bool (*finish_task)(WriteTask *task, Error *err);
    /* Completes `file`, in its own arena. */
    bool (*open_writer)(FileWriter *file, Error *err);
    /* Makes the file durable, by the end of the task, and gives WriteMessage.bytes. */
    bool (*finish_writer)(FileWriter *file, Str *message, Error *err);

    /* ---- Definitions. All are optional, and ddl.h says what is done without them. None is called for a view. ---- */

    /* Fails if rows are stored at `location`: with LOCATION_ALREADY_EXISTS if it is to be that of `table`, or if that
     * is NULL with PATH_ALREADY_EXISTS. */
    bool (*check_unused)(Arena *scratch, Str location, const Table *table, Error *err);
    /* Each makes `edit` (catalog/edit.h), together with what that means for the stored rows. */
    bool (*create)(Arena *scratch, const CatalogEdit *edit, Error *err);
    bool (*alter)(Arena *scratch, const CatalogEdit *edit, Error *err);
    bool (*rename)(Arena *scratch, const CatalogEdit *edit, Error *err);
    bool (*drop)(Arena *scratch, const CatalogEdit *edit, Error *err);
    /* Fails as `drop` would. */
    bool (*check_drop)(Arena *scratch, const CatalogEdit *edit, Error *err);
};

/* ---- The registry, which is the process's. ---- */

/* Adds a provider for good. Call it before any engine starts, in every process that runs tasks. */
void table_provider_register(const TableProvider *provider);
/* By its name, ignoring case, or by that of a file format, which is then `*format` (else NULL) and stands for the
 * provider of Hive tables. Fails with DATA_SOURCE_NOT_FOUND, or NOT_IMPLEMENTED for one that only Spark has. */
MUST_USE const TableProvider *table_provider_find(Str name, const Format **format, Error *err);
/* That of a table, which is no view. A name that is not registered is taken for a file format's. */
const TableProvider *table_provider_of(const Table *table);

/* Retention.make_room, which asks each provider in turn. */
bool table_providers_make_room(const Retention *retention, Str path);

/* Fails with UNSUPPORTED_FEATURE.TABLE_OPERATION, and returns false. */
bool table_provider_refuse(const TableProvider *provider, const char *operation, Error *err);
/* The same, unless it has the capability. */
MUST_USE bool table_provider_require(const TableProvider *provider, TableCapability capability, const char *operation,
                                     Error *err);
