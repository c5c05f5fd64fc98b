/* transaction.h: the one way in which rows reach tables and paths.
 *
 *     Transaction *transaction = transaction_begin(&context);
 *     TableWrite *write = transaction_join(transaction, &request, err);         for each write
 *     ... tasks write to write->staged (task_writer.h), and each sends messages ...
 *     transaction_prepare(transaction, write, messages, err);
 *     transaction_commit(transaction, err);
 *
 * Until transaction_commit nothing is locked and readers see the old rows, so a write may read its own target. Freeing
 * the context's arena aborts a transaction that has not committed.
 *
 * The commit is the provider's, and a catalog's edit can be its commit point. So the writes of one transaction must
 * have one provider, and its tables one catalog.
 *
 * This is one statement's transaction. Inside a session's (pending/pending.h), its commit is seen only by that. */
#pragma once

#include "base/memory/counted.h"
#include "table/provider.h"

typedef enum CommitMode {
    COMMIT_APPEND,
    /* Replaces everything under `static_prefix`; with no prefix, the whole table. */
    COMMIT_OVERWRITE,
    /* Replaces only the partitions that were written. With no dynamic partition column, it is COMMIT_OVERWRITE. */
    COMMIT_OVERWRITE_WRITTEN,
    /* As COMMIT_APPEND, but fails if the location holds rows: LOCATION_ALREADY_EXISTS, or PATH_ALREADY_EXISTS. */
    COMMIT_CREATE,
    /* As COMMIT_APPEND, and takes away the files `rewritten`. */
    COMMIT_REWRITE,
} CommitMode;

#define OPTION_OVERWRITE_MODE "partitionOverwriteMode"
/* Whether `options` themselves ask for COMMIT_OVERWRITE_WRITTEN. */
bool overwrite_option_is_dynamic(Options options);

typedef struct RewrittenFile {
    Str partition; /* as the catalog names it */
    Str path;      /* as a listing gave it */
} RewrittenFile;

typedef LIST_OF(RewrittenFile) RewrittenFiles;

/* What a provider has learned of the files that are being rewritten. Its own struct begins with this one. */
struct FileRewrite {
    uint64_t size; /* of the old files */
};

/* In a bucketed table, the written rows have the bucket's number last, as an INT of this name. */
#define BUCKET_COLUMN "bucket"

struct CommitRequest {
    const Source *target;
    CommitMode mode;
    /* The leading partition values that the statement fixes, as a partition path: `dt=2026-01-01`. May be empty. If it
     * names a whole partition, that partition exists afterwards even if no row was written. */
    Str static_prefix;
    RewrittenFiles rewritten;   /* sorted by partition */
    const FileRewrite *rewrite; /* from the provider's begin_rewrite, or NULL */

    const char *operation; /* a static name for the history, such as "UPDATE"; NULL for a plain write */

    /* NULL for a bare path. Written partitions are added to the catalog, and removed ones dropped from it. */
    const Table *table;
    /* `table` is not in the catalog yet, and enters it with its rows (CREATE TABLE AS). With COMMIT_OVERWRITE it takes
     * the place of a table of the same name. */
    bool creates_table;
    /* A COMMIT_OVERWRITE that stands for creating `table` again as it is, and so leaves the files that that would. */
    bool renews_table;

    /* Only for a bare path. */
    bool is_through_view; /* like a table, the view will read the rows with the options that write them */
    bool hive_serde;      /* as in Table */
};

static inline bool commit_request_overwrites(const CommitRequest *request) {
    return request->mode == COMMIT_OVERWRITE || request->mode == COMMIT_OVERWRITE_WRITTEN;
}
static inline bool commit_request_makes_whole_table(const CommitRequest *request) {
    return request->creates_table || request->renews_table;
}
static inline bool commit_request_has_buckets(const CommitRequest *request) {
    return request->table && request->table->buckets.count;
}

/* Refuses what the provider does not state, and whatever else can be told before anything runs. */
MUST_USE bool commit_request_check(const TableContext *context, const CommitRequest *request, Error *err);

typedef struct WrittenFile {
    Str partition; /* as the catalog names it; empty if there are no partition columns */
    Str name;
} WrittenFile;

/* One write of a transaction. The provider's begin_write may change all but the first two. */
struct TableWrite {
    const CommitRequest *request;
    Catalog *catalog;     /* the table's, or the session's for a bare path */
    const Source *staged; /* what the tasks write to; at first the target */
    Str location;         /* the target's, as a real path */
    Str root;             /* as in TableVersion */
    bool needs_checksums;
    /* For an overwrite, before transaction_prepare: the sorted names of partitions that stay as they are, as if the
     * write had given them their files again. The one empty name keeps a whole table that has no partition columns. */
    StrList kept;
    LIST_OF(WrittenFile) written; /* after transaction_prepare */
    void *state;
};

struct Transaction {
    TableContext context;
    const TableProvider *provider; /* NULL until the first write */
    LIST_OF(TableWrite *) writes;
    bool has_committed;
    void *state; /* the provider's own */

    /* Inside a session's transaction, from the first write on; else NULL. See pending/writes.h. */
    struct PendingChanges *pending;
    Counted *lasting;
};

/* It lives in the context's arena. */
Transaction *transaction_begin(const TableContext *context);
/* Borrows `request`, which the provider must be capable of (commit_request_check). */
MUST_USE TableWrite *transaction_join(Transaction *transaction, const CommitRequest *request, Error *err);
/* For a statement that runs several queries, once all are planned: fails with CONCURRENT_WRITE if they saw one table at
 * different versions. The targets are left out, since the commit checks those more finely. */
MUST_USE bool transaction_check_one_moment(const Transaction *transaction, Error *err);
/* Once for each write, in the order in which they joined. `messages` must last as long as the transaction. */
MUST_USE bool transaction_prepare(Transaction *transaction, TableWrite *write, WriteMessages messages, Error *err);
/* Fails with CONCURRENT_WRITE if the statement's read set (read_set.h) or a table's definition no longer holds. On
 * failure the tables are as they were, unless the error says otherwise. Either way the transaction is over. */
MUST_USE bool transaction_commit(Transaction *transaction, Error *err);
