/* pending.h: the changes of a session's transaction, from its statements to their one commit point.
 *
 * While a thread's file scope names a PendingChanges, each change to a table is *applied* only in memory: to an overlay
 * of the catalog, and to whatever its provider keeps in `state`. Listings in that scope show the result, and nobody
 * else sees it. Nothing is locked. Each change is also logged, with the reads that came before it.
 *
 * COMMIT takes the locks, forgets what was applied, and applies the log again over the tables as they are by then. So
 * the transaction takes effect as if all of it ran at that moment, under the checks of any single statement. If a read
 * of a table that it changes would give other files at its place in the log, it fails with CONCURRENT_WRITE.
 *
 * A transaction has one provider and the session's catalog. One thread uses it at a time. */
#pragma once

#include "catalog/overlay/overlay.h"
#include "table/provider.h"

typedef struct PendingChanges PendingChanges;

/* Applies one change, or none of it. `context` is NULL the first time. At COMMIT it is that statement's. */
typedef bool ChangeApplier(void *change, const TableContext *context, Error *err);

/* Does what cannot be done in memory. COMMIT calls it once, after all checks and before any file moves. */
typedef bool ChangePreparer(void *change, Error *err);

typedef struct LoggedChange {
    ChangeApplier *apply;
    ChangePreparer *prepare; /* may be NULL */
    void *change;
    ReadSet *reads; /* since the change before it */
    uint64_t stamp;
    bool is_lenient; /* as the catalog was */
} LoggedChange;

struct PendingChanges {
    Arena *arena; /* NULL once it has ended */
    CatalogOverlay *catalog;
    LIST_OF(LoggedChange) log;
    ReadSet *reads;     /* since the last change */
    StrList roots;      /* as in TableVersion, of all that has changed. They outlast `arena` */
    Arena *outer_arena; /* has this struct */
    Str failure;        /* why it has ended with no commit, if that was not asked for */

    StrList started_writes; /* the locations where the running statement's tasks have written, with no commit yet */
    StrList failed_writes;  /* those where the last write failed in that state */
    StrList made_folders;   /* for its sake, each after the one above it */

    bool is_hidden;     /* for the moment, tables are seen as everyone else sees them */
    bool ignores_reads; /* for the moment, listings decide nothing that is written */

    /* For the provider. */
    const TableProvider *provider; /* NULL until the first change */
    void *state;
    bool is_applying; /* outside this, a change must be refused, since COMMIT would not make it again */
    bool is_locked;   /* COMMIT holds the provider's locks */
    uint64_t stamp;   /* of the change being applied: microseconds since the epoch, and above all earlier ones */
};

/* A provider that has these applies its commits and definitions to `state` whenever pending_now gives one, and reads
 * through it. It calls pending_note_root for what it changes. That gets a version which differs from any committed one,
 * and is the same when the change is applied again over the same version. Its arenas end with PendingChanges.arena. */
struct PendingOperations {
    /* Locks all that has changed, until the arena is freed. */
    bool (*lock)(PendingChanges *pending, Error *err);
    /* Takes back what was applied, and keeps the staged files. */
    void (*forget)(PendingChanges *pending);
    /* Settles what the commit will do. From then on, a file that another program adds to one of `read_roots` is not
     * taken away. The changes may then be forgotten and applied once more. */
    bool (*plan)(PendingChanges *pending, StrList read_roots, Error *err);
    /* Does that and makes `edits`, with one commit point. */
    bool (*publish)(PendingChanges *pending, CatalogEdits edits, Error *err);
};

/* It lives in `arena`. Freeing that without a commit leaves every table as it was. */
PendingChanges *pending_new(Arena *arena);
/* Has the session's catalog show the changes, or with NULL stop showing any. Needed before each statement. */
void pending_show(PendingChanges *pending, const CatalogRegistry *catalogs);
/* Either way it has then ended. Fails as transaction_commit does. */
MUST_USE bool pending_commit(PendingChanges *pending, const TableContext *context, Error *err);
/* Drops what has not been committed, and gives up the locks. With a `failure`, later changes fail and quote that. */
void pending_end(PendingChanges *pending, Str failure);

/* Those of the thread's file scope; NULL if there are none, or they have ended or are hidden. */
PendingChanges *pending_now(void);
/* Between these two, the thread sees tables as everyone else does. The second takes what the first gave, or NULL. */
PendingChanges *pending_hide(const CatalogRegistry *catalogs);
void pending_reveal(PendingChanges *pending, const CatalogRegistry *catalogs);

/* ---- For whatever makes a change. ---- */

/* Fails if the scope's transaction has failed, or cannot include a change by `provider` or to `catalog`. Either may be
 * NULL. Outside a transaction it succeeds. */
MUST_USE bool pending_admit(const TableProvider *provider, const Catalog *catalog, Error *err);
/* Applies a change that was admitted, and logs it if that succeeds. It must last as long as PendingChanges.arena. */
MUST_USE bool pending_apply(PendingChanges *pending, const Catalog *catalog, ChangeApplier *apply, void *change,
                            Error *err);
/* For the change that was logged last. */
void pending_prepare_with(PendingChanges *pending, ChangePreparer *prepare);
void pending_note_root(PendingChanges *pending, Str root);
/* Before a folder is made at once. It and the missing ones above it go again unless there is a commit. */
void pending_will_make_folder(PendingChanges *pending, Str folder);
/* Where the thread's listings are to be noted, or NULL. */
ReadSet *pending_reads(void);

/* A write is starting at `location`; it has been applied; its statement has ended. */
void pending_start_write(PendingChanges *pending, Str location);
void pending_finish_write(PendingChanges *pending, Str location);
void pending_end_statement(PendingChanges *pending, bool succeeded);
