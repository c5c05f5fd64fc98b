/* protocol.h: the place where a table's files are, and the protocol by which its readers and writers meet there.
 * Private to table/hive.
 *
 * Its users decide what to read and what to replace. The protocol makes it atomic: with locks and renames on
 * a local disk (journal.h), and with conditional writes in an object store (s3/state.h). A writer goes this way:
 *
 *     protocol_stage        if it has new files
 *     protocol_lock         and then the steps, which only plan
 *     protocols_commit      or not
 *     protocol_release */
#pragma once

#include "catalog/edit.h"
#include "catalog/location.h"
#include "io/retention.h"
#include "table/hive/listing/file_view.h"

typedef struct Protocol Protocol;

/* A protocol's own struct begins with this one. */
typedef struct CommitProtocol {
    const Protocol *protocol;
    Arena *arena;
    Str location;        /* the real path of what was asked for */
    Str root;            /* the table's folder, also for the path of a partition or a file */
    FileView *view;      /* through which to look at files, while reading or holding the lock */
    uint64_t generation; /* at those times */
    bool is_deferred;    /* see deferred.h */

    /* What the table's history is to say of the commit. Its user sets them; the texts are static, and may be NULL. */
    const char *operation;
    const char *write_mode;
    bool purges;                /* no earlier version is kept */
    const Retention *retention; /* NULL for that of the running statement */

    /* Once it is locked. */
    Str control;       /* the hidden folder of the protocol's own files */
    Str commit_key;    /* under which a catalog remembers its last commit */
    bool is_concluded; /* nothing there names the commit's authority any more */
} CommitProtocol;

typedef LIST_OF(CommitProtocol *) CommitProtocols;

/* Locks nothing. All that it comes to hold is released with `arena` at the latest. */
MUST_USE CommitProtocol *protocol_find(Arena *arena, Str location, Error *err);

/* Runs `work`, which may be NULL, on the files and the catalog of one moment; more than once if a commit came between.
 * With `pins`, that moment's files stay until the protocol's arena is freed. */
typedef bool ProtocolRead(CommitProtocol *protocol, void *context, Error *err);
MUST_USE bool protocol_read(CommitProtocol *protocol, bool pins, ProtocolRead *work, void *context, Error *err);

/* Gives an empty hidden folder, each time another, for new files that will go to the folder `place`. */
MUST_USE bool protocol_stage(CommitProtocol *protocol, Str place, Str *staging, Error *err);
/* Waits for other writers, and finishes or undoes what a dead one left. Tables are locked in the order of their roots.
 */
MUST_USE bool protocol_lock(CommitProtocol *protocol, Error *err);
/* Sorts them into that order, and locks each. */
MUST_USE bool protocols_lock(CommitProtocols protocols, Error *err);
/* Before steps that lead to another table's folder. */
MUST_USE bool protocol_lock_too(CommitProtocol *protocol, Str folder, Error *err);

/* The steps. Paths are real, and on the table's kind of file system. `from` exists; missing parents of `to` are made.
 */

/* Of a staged file. */
MUST_USE bool protocol_move(CommitProtocol *protocol, Str from, Str to, Error *err);
/* Whether the staged folder `from` can take the place of `to` at once, as other programs see it. */
bool protocol_can_replace(CommitProtocol *protocol, Str from, Str to);
/* Does so. `files` are the paths of all that `from` holds. */
MUST_USE bool protocol_replace(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err);
/* The same where there is nothing at `to`. What appears there meanwhile is not replaced. */
MUST_USE bool protocol_add_folder(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err);
/* A folder that may be missing, or may have readers, who can then follow it. */
MUST_USE bool protocol_move_followed(CommitProtocol *protocol, Str from, Str to, Error *err);
/* Takes away `path`, if it exists. It is deleted once no reader needs it. */
MUST_USE bool protocol_retire(CommitProtocol *protocol, Str path, Error *err);
/* The same for all that the folder holds. */
MUST_USE bool protocol_empty(CommitProtocol *protocol, Str path, Error *err);
/* On any file system. */
MUST_USE bool protocol_make_folder(CommitProtocol *protocol, Str path, Error *err);

/* After the steps: from now on, a file that another program adds or changes is not taken away. Either it stays, or the
 * commit fails with CONCURRENT_WRITE. */
MUST_USE bool protocol_watch(CommitProtocol *protocol, Error *err);

/* Runs the steps of all the protocols and makes the edits, which are of one catalog, with one commit point. On failure
 * all is as it was, or will be for whoever looks next, unless the error says otherwise or it was edit_finish that
 * failed.
 */
MUST_USE bool protocols_commit(Arena *arena, CommitProtocols protocols, CatalogEdits edits, Error *err);
/* Gives up the lock and the staging folders, and removes what nobody needs, dead writers' leftovers included. */
void protocol_release(CommitProtocol *protocol);

/* location_check_free, for a caller that is inside protocol_read or holds its lock. */
MUST_USE bool protocol_check_unused(CommitProtocol *protocol, Str location, const Table *table, Error *err);

/* ---- For the protocols. ---- */

struct Protocol {
    /* Around each run of a reader's work. The first sets `generation`; the second is called even if that failed. */
    bool (*begin_reading)(CommitProtocol *protocol, bool pins, Error *err);
    bool (*end_reading)(CommitProtocol *protocol, bool *was_disturbed, Error *err);

    bool (*stage)(CommitProtocol *protocol, Str place, Str *staging, Error *err);
    bool (*lock)(CommitProtocol *protocol, Error *err);
    bool (*lock_too)(CommitProtocol *protocol, Str folder, Error *err);
    bool (*move)(CommitProtocol *protocol, Str from, Str to, Error *err);
    bool (*can_replace)(CommitProtocol *protocol, Str from, Str to); /* optional, with the next two */
    bool (*replace)(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err);
    bool (*add_folder)(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err);
    bool (*move_followed)(CommitProtocol *protocol, Str from, Str to, Error *err);
    bool (*retire)(CommitProtocol *protocol, Str path, Error *err);
    bool (*empty)(CommitProtocol *protocol, Str path, Error *err);
    bool (*make_folder)(CommitProtocol *protocol, Str path, Error *err);
    bool (*watch)(CommitProtocol *protocol, Error *err); /* optional, if only the files that were listed ever go */

    /* The phases of a commit, in order. Each is over in every protocol before the next begins. */
    bool (*close_plan)(CommitProtocol *protocol, bool *is_empty, Error *err);
    /* Puts the new files in place, where no reader of ours sees them, such that anyone could undo that. */
    bool (*prepare)(CommitProtocol *protocol, Str id, Str authority, Error *err);
    /* Optional. Just before the authority is told: makes sure that the lock is still held. */
    bool (*confirm)(CommitProtocol *protocol, Str authority, Error *err);
    /* Optional. If `prepare` was called and the commit does not stand. */
    void (*undo)(CommitProtocol *protocol);
    /* With no authority, this is the commit point. With one, that has passed. */
    bool (*conclude)(CommitProtocol *protocol, bool has_authority, Error *err);
    /* Optional. Fails if other programs are left with wrong rows. */
    bool (*finish)(CommitProtocol *protocol, Error *err);

    void (*release)(CommitProtocol *protocol);
};

MUST_USE CommitProtocol *local_protocol_find(Arena *arena, Str location, Error *err);
MUST_USE CommitProtocol *object_protocol_find(Arena *arena, Str location, Error *err);
