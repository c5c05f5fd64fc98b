/* protocol.c: the commit protocol of a local disk, made of a control folder and a journal. */
#include "table/hive/local/protocol.h"

#include "io/file_copy.h"
#include "table/hive/history/reclaim.h"
#include "table/hive/history/version_log.h"
#include "table/hive/local/annex.h"
#include "table/hive/local/folders.h"

#include <unistd.h>

typedef struct LocalProtocol {
    CommitProtocol protocol;
    TableFolder *folder;
    TableFolder *other_folder; /* the table's new one, in a rename */
    bool reads_unlocked;
    Str staging;      /* absent until it is needed */
    int staging_hold; /* a descriptor, or -1 */
    size_t staged_count;
    size_t copy_count;
    Journal *journal;
    bool needs_tidying;
} LocalProtocol;

static TableFolder *folder_of(CommitProtocol *protocol) { return ((LocalProtocol *)protocol)->folder; }
static Journal *journal_of(CommitProtocol *protocol) { return ((LocalProtocol *)protocol)->journal; }

static bool begin_reading(CommitProtocol *protocol, bool pins, Error *err) {
    TableFolder *folder = folder_of(protocol);
    bool ok = journal_lock(folder, false, err) && table_folder_generation(folder, &protocol->generation, err) &&
              (!pins || table_folder_pin(folder, protocol->generation, err));
    ((LocalProtocol *)protocol)->reads_unlocked = ok && folder->lock < 0;
    return ok;
}

/* A table that has never been written has no lock, so its first commit is noticed afterwards. */
static bool end_reading(CommitProtocol *protocol, bool *was_disturbed, Error *err) {
    TableFolder *folder = folder_of(protocol);
    bool was_unlocked = ((LocalProtocol *)protocol)->reads_unlocked;
    bool ok = !was_unlocked || table_folder_lock(folder, false, err);
    *was_disturbed = was_unlocked && folder->lock >= 0;
    table_folder_unlock(folder);
    return ok;
}

static void tidy(const TableFolder *locked) {
    TableFolder folder = *locked;
    folder.arena = arena_create(arena_budget(locked->arena), &(Error){0});
    if (folder.arena) {
        table_folder_tidy(&folder);
        reclaim_if_nearly_full(folder.control);
        reclaim_expired(folder.control);
    }
    arena_free(folder.arena);
}

static void release(CommitProtocol *protocol) {
    LocalProtocol *local = (LocalProtocol *)protocol;
    if (local->staging_hold >= 0) {
        close(local->staging_hold);
        local->staging_hold = -1;
    }
    table_folder_unlock(local->folder);
    if (local->other_folder) {
        table_folder_unlock(local->other_folder);
        tidy(local->other_folder);
        local->other_folder = NULL;
    }
    if (local->needs_tidying) {
        tidy(local->folder);
        local->needs_tidying = false;
    }
}

static void release_with_arena(void *protocol) { release(protocol); }

/* ---- Staging and locking. ---- */

/* The part of the staging folder from which a file can be renamed into `place`. */
static bool staging_room(LocalProtocol *local, Str place, Str *room, Error *err) {
    *room = local->staging;
    return paths_share_mount(local->protocol.arena, place, local->staging) ||
           annex_open(local->protocol.arena, local->staging, place, room, err);
}

static bool stage(CommitProtocol *protocol, Str place, Str *staging, Error *err) {
    LocalProtocol *local = (LocalProtocol *)protocol;
    Str room;
    if (!local->staging.data) {
        local->needs_tidying = true;
        reclaim_if_nearly_full(local->folder->control);
        bool ok = journal_lock(local->folder, true, err) &&
                  table_folder_stage(local->folder, &local->staging, &local->staging_hold, err);
        table_folder_unlock(local->folder);
        if (!ok) {
            return false;
        }
    }
    if (!staging_room(local, place, &room, err)) {
        return false;
    }
    size_t number = local->staged_count++;
    *staging = number ? arena_format(protocol->arena, "%s/rows-%zu", room.data, number)
                      : path_join(protocol->arena, room, STR("rows"));
    return folder_create(staging->data, err);
}

bool local_protocol_lock_for_restore(CommitProtocol *protocol, Error *err) {
    LocalProtocol *local = (LocalProtocol *)protocol;
    local->needs_tidying = true;
    local->journal = journal_begin(local->folder, &protocol->generation, err);
    protocol->control = local->folder->control;
    protocol->commit_key = protocol->root;
    return local->journal;
}

/* The table's own versions cannot be given up while its lock is held. */
static bool lock(CommitProtocol *protocol, Error *err) {
    reclaim_if_nearly_full(folder_of(protocol)->control);
    return local_protocol_lock_for_restore(protocol, err);
}

static bool lock_too(CommitProtocol *protocol, Str path, Error *err) {
    TableFolder *other = table_folder_find(protocol->arena, path, err);
    if (!other || str_equal(other->root, protocol->root)) {
        return other;
    }
    ((LocalProtocol *)protocol)->other_folder = other;
    return journal_lock(other, true, err);
}

/* ---- Planning. ---- */

/* For a partition on another disk that the rows alone chose, and so was not known when they were staged. */
static bool copy_near(LocalProtocol *local, Str *file, Str folder, Error *err) {
    Arena *arena = local->protocol.arena;
    Str original = *file, room;
    if (!staging_room(local, journal_lasting_folder(local->journal, folder), &room, err)) {
        return false;
    }
    *file = arena_format(arena, "%s/copy-%zu", room.data, local->copy_count++);
    return file_copy(arena, original, *file, err);
}

static bool move(CommitProtocol *protocol, Str from, Str to, Error *err) {
    Str folder = path_parent(protocol->arena, to);
    if (!paths_share_mount(protocol->arena, from, folder) &&
        !copy_near((LocalProtocol *)protocol, &from, folder, err)) {
        return false;
    }
    file_inherit_group(from, folder);
    return journal_move(journal_of(protocol), from, to, err);
}

static bool can_replace(CommitProtocol *protocol, Str from, Str to) {
    return journal_can_replace(journal_of(protocol), from, to);
}

static bool replace(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err) {
    return journal_replace(journal_of(protocol), from, files, to, err);
}

static bool add_folder(CommitProtocol *protocol, Str from, StrList files, Str to, Error *err) {
    return journal_add_folder(journal_of(protocol), from, files, to, err);
}

static bool move_followed(CommitProtocol *protocol, Str from, Str to, Error *err) {
    return journal_move_followed(journal_of(protocol), from, to, err);
}

static bool retire(CommitProtocol *protocol, Str path, Error *err) {
    return journal_retire(journal_of(protocol), path, err);
}
static bool empty(CommitProtocol *protocol, Str path, Error *err) {
    return journal_empty(journal_of(protocol), path, err);
}
static bool make_folder(CommitProtocol *protocol, Str path, Error *err) {
    return journal_make_folder(journal_of(protocol), path, err);
}
static bool watch(CommitProtocol *protocol, Error *err) { return journal_watch(journal_of(protocol), err); }

/* ---- Committing. ---- */

static bool close_plan(CommitProtocol *protocol, bool *is_empty, UNUSED Error *err) {
    *is_empty = journal_is_empty(journal_of(protocol));
    return true;
}

static bool prepare(CommitProtocol *protocol, Str id, Str authority, Error *err) {
    return journal_prepare(journal_of(protocol), id, authority, err);
}

static void undo(CommitProtocol *protocol) { journal_undo(journal_of(protocol)); }

/* An intent that stays behind an authority is removed by whoever comes next. */
static bool conclude(CommitProtocol *protocol, bool has_authority, Error *err) {
    Error ignored;
    if (((LocalProtocol *)protocol)->other_folder) {
        version_log_forget(((LocalProtocol *)protocol)->other_folder);
    }
    return journal_conclude(journal_of(protocol), &protocol->is_concluded, has_authority ? &ignored : err) ||
           has_authority;
}

static const Protocol local_protocol = {
    .begin_reading = begin_reading,
    .end_reading = end_reading,
    .stage = stage,
    .lock = lock,
    .lock_too = lock_too,
    .move = move,
    .can_replace = can_replace,
    .replace = replace,
    .add_folder = add_folder,
    .move_followed = move_followed,
    .retire = retire,
    .empty = empty,
    .make_folder = make_folder,
    .watch = watch,
    .close_plan = close_plan,
    .prepare = prepare,
    .undo = undo,
    .conclude = conclude,
    .release = release,
};

TableFolder *local_protocol_folder(CommitProtocol *protocol) {
    ASSERT(protocol->protocol == &local_protocol);
    return folder_of(protocol);
}

Journal *local_protocol_journal(CommitProtocol *protocol) {
    return protocol->protocol == &local_protocol ? journal_of(protocol) : NULL;
}

CommitProtocol *local_protocol_find(Arena *arena, Str location, Error *err) {
    TableFolder *folder = table_folder_find(arena, location, err);
    if (!folder) {
        return NULL;
    }
    LocalProtocol *local = ARENA_NEW(arena, LocalProtocol);
    *local = (LocalProtocol){.folder = folder, .staging_hold = -1};
    local->protocol = (CommitProtocol){.protocol = &local_protocol,
                                       .arena = arena,
                                       .location = folder->location,
                                       .root = folder->root,
                                       .view = file_view_new(arena)};
    arena_defer(arena, release_with_arena, local);
    return &local->protocol;
}
