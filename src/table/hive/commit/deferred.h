/* deferred.h: Hive tables in a session's transaction (table/pending/pending.h). Private to table/hive.
 *
 * There every location has the *deferred* protocol. It stages files as the location's own protocol does, but takes no
 * lock, and its commit only changes an overlay (listing/file_overlay.h). At COMMIT the tables' own protocols are given
 * the steps that the overlay has come to, so a file moves once however many statements changed its table. */
#pragma once

#include "table/hive/commit/protocol.h"
#include "table/hive/listing/file_overlay.h"
#include "table/pending/pending.h"

/* What a change has staged for a table or a partition that it renames. */
typedef struct StagedCopy {
    uint64_t stamp;       /* of the change */
    uint64_t fingerprint; /* of the original */
    Str folder;
} StagedCopy;

/* A root that the transaction has begun to change. It is the owner of its nodes in the overlay. */
typedef struct HeldTable {
    CommitProtocol *protocol; /* its own, which keeps the staging folders and sees no overlay */
    StrList staging;          /* the folders whose files the overlay may name */
    LIST_OF(StagedCopy) copies;
    Retention retention; /* the least that the statements which changed it have asked for */
    bool is_changed;
    uint64_t stamp; /* of the last change that is applied, or 0 */
} HeldTable;

/* PendingChanges.state. */
typedef struct DeferredTables {
    FileOverlay overlay;
    LIST_OF(HeldTable *) tables;
    CommitProtocols locked;
} DeferredTables;

extern const PendingOperations hive_pending_operations;

/* In the place of `stored`, which it uses for reading. */
CommitProtocol *deferred_protocol_new(CommitProtocol *stored, PendingChanges *pending);
/* protocols_commit, for deferred protocols. */
MUST_USE bool deferred_commit(Arena *arena, CommitProtocols protocols, CatalogEdits edits, Error *err);
/* The thread's, or NULL if it has none or nothing has changed. */
const FileOverlay *deferred_overlay(void);
