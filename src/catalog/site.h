/* site.h: the place where a table's files lie, and the protocol by which its readers and writers meet there. Private to
 * src/catalog.
 *
 * Those who use a site decide what to read and what to replace. The protocol makes it atomic: with locks and renames on
 * a local disk (journal.h), and with conditional writes in an object store (s3/state.h). A writer goes this way:
 *
 *     site_stage, site_seal      if it has new files
 *     site_lock                  and then the steps, which only plan
 *     site_commit                or not
 *     site_release */
#pragma once

#include "catalog/edit.h"
#include "catalog/file_view.h"

typedef struct Protocol Protocol;

/* A protocol's own struct begins with this one. */
typedef struct Site {
    const Protocol *protocol;
    Arena *arena;
    Str location;        /* the real path of what was asked for */
    Str root;            /* the table's folder, also for the path of a partition or a file */
    FileView *view;      /* through which to look at files, while reading or holding the lock */
    uint64_t generation; /* at those times */
} Site;

/* `path` with its links resolved, as far as it exists. */
MUST_USE bool path_real(Arena *arena, Str path, Str *real, Error *err);

/* Locks nothing. All that it comes to hold is released with `arena` at the latest. */
MUST_USE Site *site_find(Arena *arena, Str location, Error *err);

/* Runs `work`, which may be NULL, on the files and the catalog of one moment; more than once if a commit came between.
 * With `pins`, that moment's files stay until the site's arena is freed. */
typedef bool SiteReading(Site *site, void *context, Error *err);
MUST_USE bool site_read(Site *site, bool pins, SiteReading *work, void *context, Error *err);

/* Gives an empty hidden folder for new files. */
MUST_USE bool site_stage(Site *site, Str *staging, Error *err);
/* Makes the entries of staged folders durable. The first is the one that site_stage gave. */
MUST_USE bool site_seal(Site *site, StrList folders, Error *err);
/* Waits for other writers, and finishes or undoes what a dead one left. */
MUST_USE bool site_lock(Site *site, Error *err);
/* Before steps that lead to another table's folder. */
MUST_USE bool site_lock_too(Site *site, Str folder, Error *err);

/* The steps. Paths are real, and on the site's kind of file system. `from` exists; missing parents of `to` are made. */
MUST_USE bool site_move(Site *site, Str from, Str to, Error *err);
/* In the place of what is at `to`, if anything. */
MUST_USE bool site_replace(Site *site, Str from, Str to, Error *err);
/* A folder that may be missing, or may have readers, who can then follow it. */
MUST_USE bool site_move_followed(Site *site, Str from, Str to, Error *err);
/* Takes away `path`, if it exists. It is deleted once no reader needs it. */
MUST_USE bool site_retire(Site *site, Str path, Error *err);
/* The same for all that the folder holds. */
MUST_USE bool site_empty(Site *site, Str path, Error *err);
/* On any file system. */
MUST_USE bool site_make_folder(Site *site, Str path, Error *err);

/* Runs the steps, with `edit` unless it is NULL. On failure all is as it was, or will be for whoever looks next, unless
 * the error says otherwise or it was edit_finish that failed. */
MUST_USE bool site_commit(Site *site, const CatalogEdit *edit, Error *err);
/* Gives up the lock and the staging folder, and removes what nobody needs, dead writers' leftovers included. */
void site_release(Site *site);

/* The name that Hive gives to a file whose own is taken. */
Str path_of_copy(Arena *arena, Str path, unsigned number);

/* location_check_free, for a caller that is reading the site or holds its lock. */
MUST_USE bool site_check_unused(Site *site, Str location, const Table *table, Error *err);

/* ---- For the protocols. ---- */

struct Protocol {
    /* Around each run of a reader's work. The first sets `generation`; the second is called even if that failed. */
    bool (*begin_reading)(Site *site, bool pins, Error *err);
    bool (*end_reading)(Site *site, bool *was_disturbed, Error *err);

    bool (*stage)(Site *site, Str *staging, Error *err);
    bool (*seal)(Site *site, StrList folders, Error *err); /* optional */
    bool (*lock)(Site *site, Error *err);
    bool (*lock_too)(Site *site, Str folder, Error *err); /* optional */
    bool (*move)(Site *site, Str from, Str to, Error *err);
    bool (*replace)(Site *site, Str from, Str to, Error *err);
    bool (*move_followed)(Site *site, Str from, Str to, Error *err);
    bool (*retire)(Site *site, Str path, Error *err);
    bool (*empty)(Site *site, Str path, Error *err);
    bool (*make_folder)(Site *site, Str path, Error *err);
    bool (*commit)(Site *site, const CatalogEdit *edit, Error *err);
    void (*release)(Site *site);
};

MUST_USE Site *local_site_find(Arena *arena, Str location, Error *err);
MUST_USE Site *object_site_find(Arena *arena, Str location, Error *err);
