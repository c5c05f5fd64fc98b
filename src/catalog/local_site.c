/* local_site.c: a site on a local disk, made of a control folder and a journal. */
#include "base/uuid.h"
#include "catalog/journal.h"
#include "catalog/site.h"

#include <sys/file.h>
#include <unistd.h>

typedef struct LocalSite {
    Site site;
    TableFolder *folder;
    bool reads_unlocked;
    int staging_lock; /* a descriptor, or -1 */
    Journal *journal;
    bool needs_tidying;
} LocalSite;

static TableFolder *folder_of(Site *site) { return ((LocalSite *)site)->folder; }
static Journal *journal_of(Site *site) { return ((LocalSite *)site)->journal; }

static bool begin_reading(Site *site, bool pins, Error *err) {
    TableFolder *folder = folder_of(site);
    bool ok = journal_lock(folder, false, err) && table_folder_generation(folder, &site->generation, err) &&
              (!pins || table_folder_pin(folder, site->generation, err));
    ((LocalSite *)site)->reads_unlocked = ok && !folder->control.data;
    return ok;
}

/* A table that has never been written has no lock, so its first commit is noticed afterwards. */
static bool end_reading(Site *site, bool *was_disturbed, Error *err) {
    TableFolder *folder = folder_of(site);
    bool was_unlocked = ((LocalSite *)site)->reads_unlocked;
    bool ok = !was_unlocked || table_folder_lock(folder, false, err);
    table_folder_unlock(folder);
    *was_disturbed = was_unlocked && folder->control.data;
    return ok;
}

static void release(Site *site) {
    LocalSite *local = (LocalSite *)site;
    if (local->staging_lock >= 0) {
        close(local->staging_lock);
        local->staging_lock = -1;
    }
    table_folder_unlock(local->folder);
    if (local->needs_tidying) {
        TableFolder folder = *local->folder;
        folder.arena = arena_create(arena_budget(site->arena), &(Error){0});
        if (folder.arena) {
            table_folder_tidy(&folder);
        }
        arena_free(folder.arena);
        local->needs_tidying = false;
    }
}

static void release_with_arena(void *site) { release(site); }

/* The staging folder is locked before the table is unlocked, so nobody takes it for a dead writer's. */
static bool create_staging(LocalSite *local, Str *staging, Error *err) {
    Arena *arena = local->site.arena;
    Str id;
    if (!uuid_random(arena, &id, err)) {
        return false;
    }
    Str holder = arena_format(arena, "%s/" STAGING_PREFIX "%s", local->folder->control.data, id.data);
    *staging = path_join(arena, holder, STR("rows"));
    if (!folder_create(staging->data, err)) {
        return false;
    }
    local->staging_lock = folder_flock(holder.data, LOCK_SH);
    local->needs_tidying = true;
    return local->staging_lock >= 0 || error_from_errno(err, "lock", holder.data);
}

static bool stage(Site *site, Str *staging, Error *err) {
    bool ok = journal_lock(folder_of(site), true, err) && create_staging((LocalSite *)site, staging, err);
    table_folder_unlock(folder_of(site));
    return ok;
}

static bool seal(UNUSED Site *site, StrList folders, Error *err) { return folders_sync(folders, err); }

static bool lock(Site *site, Error *err) {
    LocalSite *local = (LocalSite *)site;
    local->needs_tidying = true;
    local->journal = journal_begin(local->folder, &site->generation, err);
    return local->journal;
}

static bool move(Site *site, Str from, Str to, Error *err) { return journal_move(journal_of(site), from, to, err); }

static bool replace(Site *site, Str from, Str to, Error *err) {
    return journal_replace(journal_of(site), from, to, err);
}

static bool move_followed(Site *site, Str from, Str to, Error *err) {
    return journal_move_followed(journal_of(site), from, to, err);
}

static bool retire(Site *site, Str path, Error *err) { return journal_retire(journal_of(site), path, err); }
static bool empty(Site *site, Str path, Error *err) { return journal_empty(journal_of(site), path, err); }
static bool make_folder(Site *site, Str path, Error *err) { return journal_make_folder(journal_of(site), path, err); }

static bool commit(Site *site, const CatalogEdit *edit, Error *err) {
    return journal_commit(journal_of(site), edit, err);
}

static const Protocol local_protocol = {
    .begin_reading = begin_reading,
    .end_reading = end_reading,
    .stage = stage,
    .seal = seal,
    .lock = lock,
    .move = move,
    .replace = replace,
    .move_followed = move_followed,
    .retire = retire,
    .empty = empty,
    .make_folder = make_folder,
    .commit = commit,
    .release = release,
};

Site *local_site_find(Arena *arena, Str location, Error *err) {
    TableFolder *folder = table_folder_find(arena, location, err);
    if (!folder) {
        return NULL;
    }
    LocalSite *local = ARENA_NEW(arena, LocalSite);
    *local = (LocalSite){
        {&local_protocol, arena, folder->location, folder->root, file_view_new(arena)}, folder, .staging_lock = -1};
    arena_defer(arena, release_with_arena, local);
    return &local->site;
}
