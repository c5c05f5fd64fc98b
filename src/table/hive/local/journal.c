/* journal.c: from what a commit wants to steps that can be undone. */
#include "table/hive/local/journal.h"

#include "base/os/files.h"
#include "table/hive/history/new_version.h"
#include "table/hive/listing/listing.h"
#include "table/hive/local/annex.h"
#include "table/hive/local/departures.h"
#include "table/hive/local/folders.h"
#include "table/hive/local/intent.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct Journal {
    TableFolder *folder;
    Arena *arena;
    uint64_t generation; /* the one that this commit ends */
    Steps steps;
    NewVersion version;
    Departures departures;
    Str newest_folder; /* the last that was made or found */
    Str newest_emptied;
    StrList mount_points; /* read when first needed */
    enum { SWAP_UNTRIED, SWAP_WORKS, SWAP_MISSING } swap;
};

bool journal_lock(TableFolder *folder, bool exclusive, Error *err) {
    for (;;) {
        FileStatus intent = {0};
        if (!table_folder_lock(folder, exclusive, err) ||
            (folder->control.data && !path_status(intent_path(folder).data, &intent, err))) {
            return false;
        }
        if (!intent.exists) {
            return true;
        }
        if (!table_folder_lock(folder, true, err) || !intent_recover(folder, err)) {
            return error_in(err, "finishing an interrupted write to %s", folder->root.data);
        }
    }
}

Journal *journal_begin(TableFolder *folder, uint64_t *generation, Error *err) {
    if (!journal_lock(folder, true, err) || !table_folder_generation(folder, generation, err)) {
        return NULL;
    }
    Journal *journal = ARENA_NEW(folder->arena, Journal);
    *journal = (Journal){.folder = folder, .arena = folder->arena, .generation = *generation};
    journal->version.folder = folder;
    return journal;
}

/* ---- Planning. ---- */

/* 0 if nothing is there. A link is moved, not followed. */
static bool inode_of(Str path, uint64_t *inode, Error *err) {
    struct stat facts;
    *inode = lstat(path.data, &facts) == 0 ? facts.st_ino : 0;
    return *inode || errno == ENOENT || error_from_errno(err, "examine", path.data);
}

static void add_step(Journal *journal, Step step) { list_push(journal->arena, &journal->steps, step); }

NewVersion *journal_version(Journal *journal) { return &journal->version; }

static void note_move(Journal *journal, Str from, Str to) {
    list_push(journal->arena, &journal->version.record.moves, (Move){.from = from, .to = to});
}

static void note_departure(Journal *journal, Str path, Str retired) {
    list_push(journal->arena, &journal->departures, (Departure){.path = path, .retired = retired});
    note_move(journal, path, retired);
    journal->version.has_no_hiding_place |= !path_is_within(retired, journal->folder->control);
}

static bool has_departed(const Journal *journal, Str path) {
    Str emptied = journal->newest_emptied;
    return emptied.size && path.size > emptied.size && path_is_within(path, emptied);
}

bool journal_make_folder(Journal *journal, Str path, Error *err) {
    uint64_t inode = 0;
    if (path_is_within(journal->newest_folder, path)) {
        return true;
    }
    if (!has_departed(journal, path) && !inode_of(path, &inode, err)) {
        return false;
    }
    if (!inode) {
        if (!journal_make_folder(journal, path_parent(journal->arena, path), err)) {
            return false;
        }
        add_step(journal, (Step){.kind = STEP_MAKE_FOLDER, .to = path});
        note_move(journal, (Str){0}, path);
    }
    journal->newest_folder = path;
    return true;
}

static bool add_move(Journal *journal, Str from, Str to, Error *err) {
    Step step = {.kind = STEP_MOVE, .from = from, .to = to};
    bool ok = inode_of(from, &step.inode, err) && journal_make_folder(journal, path_parent(journal->arena, to), err);
    add_step(journal, step);
    return ok;
}

static bool add_new(Journal *journal, Str from, Str to, Error *err) {
    bool ok = add_move(journal, from, to, err);
    note_move(journal, (Str){0}, to);
    return ok;
}

static void count_new_file(Journal *journal, Str path) {
    journal->version.new_file_count += !file_name_is_hidden(path_name(path));
}

bool journal_move(Journal *journal, Str from, Str to, Error *err) {
    count_new_file(journal, to);
    return add_new(journal, from, to, err);
}

static Str retired_path(const Journal *journal, Str path) {
    return table_folder_retired_path(journal->folder, journal->generation, path);
}

static Str generation_path(const Journal *journal) {
    return table_folder_generation_path(journal->folder, journal->generation);
}

static bool is_on_control_mount(const Journal *journal, Str path) {
    return paths_share_mount(journal->arena, path, journal->folder->control);
}

/* A mount point cannot be renamed, and one inside a folder must not be carried off. Nor can a root be renamed that
 * holds the control folder. */
static bool is_fixed(Journal *journal, Str folder) {
    if (!journal->mount_points.count) {
        journal->mount_points = os_mount_points(journal->arena);
    }
    for (size_t at = 0; at < journal->mount_points.count; at++) {
        if (path_is_within(journal->mount_points.items[at], folder)) {
            return true;
        }
    }
    return (str_equal(folder, journal->folder->root) && table_folder_holds_control(journal->folder)) ||
           !paths_share_mount(journal->arena, folder, path_parent(journal->arena, folder));
}

Str journal_lasting_folder(const Journal *journal, Str folder) {
    Str parent = path_parent(journal->arena, folder);
    bool goes = has_departed(journal, folder) && paths_share_mount(journal->arena, folder, parent);
    return goes ? journal_lasting_folder(journal, parent) : folder;
}

bool journal_empty(Journal *journal, Str path, Error *err) {
    FolderEntries entries;
    bool ok = folder_list(journal->arena, path.data, &entries, err);
    for (size_t at = 0; ok && at < entries.count; at++) {
        Str name = entries.items[at].name, entry = path_join(journal->arena, path, name);
        ok = str_equal(entry, journal->folder->control) || annex_has_name(name) || journal_retire(journal, entry, err);
    }
    journal->newest_emptied = path;
    journal->newest_folder = (Str){0};
    return ok;
}

bool journal_retire(Journal *journal, Str path, Error *err) {
    struct stat facts;
    if (lstat(path.data, &facts) != 0) {
        return errno == ENOENT || error_from_errno(err, "examine", path.data);
    }
    if (S_ISDIR(facts.st_mode) && is_fixed(journal, path)) {
        return journal_empty(journal, path, err);
    }
    Str parent = path_parent(journal->arena, path), usual = retired_path(journal, path), retired = usual;
    bool needs_annex = !is_on_control_mount(journal, parent);
    if (needs_annex) {
        if (!annex_open(journal->arena, generation_path(journal), parent, &retired, err)) {
            return false;
        }
        retired = path_join(journal->arena, retired, path_name(path));
        add_step(journal, (Step){.kind = STEP_LINK, .from = retired, .to = usual});
    }
    add_step(journal, (Step){.kind = STEP_MOVE, .inode = facts.st_ino, .from = path, .to = retired});
    note_departure(journal, path, retired);
    journal->newest_folder = (Str){0};
    return true;
}

bool journal_retire_emptied(Journal *journal, Str path, Error *err) {
    if (is_fixed(journal, path)) {
        return true;
    }
    size_t first = journal->departures.count;
    bool ok = journal_retire(journal, path, err);
    if (ok && journal->departures.count > first) {
        journal->departures.items[first].is_watched = true;
    }
    return ok;
}

/* Its usual place is left for the link that readers follow. */
bool journal_set_aside(Journal *journal, Str path, Error *err) {
    Step step = {.kind = STEP_MOVE, .from = path};
    step.to = arena_format(journal->arena, "%s-returning", retired_path(journal, path).data);
    bool ok = inode_of(path, &step.inode, err);
    add_step(journal, step);
    note_move(journal, path, step.to);
    return ok;
}

bool journal_rename_kept(Journal *journal, Str from, Str to, Error *err) {
    Step step = {.kind = STEP_MOVE, .from = from, .to = to};
    bool ok = inode_of(from, &step.inode, err);
    add_step(journal, step);
    note_move(journal, from, to);
    return ok;
}

bool journal_bring_back(Journal *journal, Str original, Str from, Str to, Error *err) {
    Step step = {.kind = STEP_RETURN, .from = from, .to = to};
    bool ok = inode_of(original, &step.inode, err);
    add_step(journal, step);
    add_step(journal, (Step){.kind = STEP_LINK, .from = to, .to = retired_path(journal, original)});
    note_move(journal, from, to);
    list_push(journal->arena, &journal->version.other_folders, path_above(original));
    return ok;
}

static bool can_swap(Journal *journal, Str staged) {
    if (journal->swap == SWAP_UNTRIED) {
        Str a = path_join(journal->arena, staged, STR(".a")), b = path_join(journal->arena, staged, STR(".b"));
        bool works = mkdir(a.data, 0700) == 0 && mkdir(b.data, 0700) == 0 && os_exchange_paths(a, b);
        journal->swap = works ? SWAP_WORKS : SWAP_MISSING;
        rmdir(a.data);
        rmdir(b.data);
    }
    return journal->swap == SWAP_WORKS;
}

bool journal_can_replace(Journal *journal, Str from, Str to) {
    return is_on_control_mount(journal, from) && is_on_control_mount(journal, to) && !is_fixed(journal, to);
}

static void guard_folder(Journal *journal, Str from, StrList files, Str to) {
    for (size_t at = 0; at < files.count; at++) {
        add_step(journal, (Step){.kind = STEP_OWN, .from = files.items[at]});
        count_new_file(journal, files.items[at]);
    }
    add_step(journal, (Step){.kind = STEP_GUARD, .from = from, .to = to});
}

bool journal_add_folder(Journal *journal, Str from, StrList files, Str to, Error *err) {
    guard_folder(journal, from, files, to);
    return add_new(journal, from, to, err);
}

bool journal_replace(Journal *journal, Str from, StrList files, Str to, Error *err) {
    struct stat old;
    bool replaces_folder = lstat(to.data, &old) == 0 && S_ISDIR(old.st_mode);
    if (replaces_folder) {
        folder_copy_access(from, to);
        for (size_t at = 0; at < files.count; at++) {
            file_inherit_group(files.items[at], to);
        }
    }
    guard_folder(journal, from, files, to);
    if (!replaces_folder || !can_swap(journal, from)) {
        return journal_retire(journal, to, err) && add_new(journal, from, to, err);
    }
    Step step = {.kind = STEP_MOVE, .from = from, .to = retired_path(journal, to)};
    bool ok = inode_of(from, &step.inode, err);
    add_step(journal, step);
    add_step(journal, (Step){.kind = STEP_SWAP, .inode = step.inode, .from = step.to, .to = to});
    note_departure(journal, to, step.to);
    note_move(journal, (Str){0}, to);
    return ok;
}

bool journal_move_followed(Journal *journal, Str from, Str to, Error *err) {
    uint64_t inode;
    if (!inode_of(from, &inode, err) || (inode && !add_move(journal, from, to, err))) {
        return false;
    }
    if (inode) {
        note_move(journal, from, to);
    }
    add_step(journal, (Step){.kind = STEP_LINK, .from = to, .to = retired_path(journal, from)});
    return true;
}

bool journal_is_empty(const Journal *journal) { return !journal->steps.count && !journal->version.is_version_anyway; }

bool journal_watch(Journal *journal, Error *err) { return departures_watch(journal->arena, journal->departures, err); }

/* ---- Committing. ---- */

static bool raise_generation(const Journal *journal, uint64_t next, Error *err) {
    return folder_create(generation_path(journal).data, err) &&
           folder_create(table_folder_generation_path(journal->folder, next).data, err) &&
           folder_sync(journal->folder->control, err);
}

bool journal_prepare(Journal *journal, Str id, Str authority, Error *err) {
    /* Taken from the clock where that is later, so that a table which is dropped and made again repeats no number. */
    uint64_t next = MAX(journal->generation + 1, (uint64_t)history_clock());
    if (!new_version_begin(&journal->version, journal->generation, next, &journal->steps, err) ||
        !intent_write(journal->folder, id, authority, journal->steps, err) || !raise_generation(journal, next, err)) {
        return false;
    }
    if (journal->departures.count || journal->version.keeps_replaced) {
        departures_protect(journal->arena, journal->departures, generation_path(journal), journal->folder->root);
    }
    return intent_run(journal->folder, journal->steps, err) &&
           departures_check(journal->arena, journal->departures, err) && new_version_finish(&journal->version, err);
}

void journal_undo(Journal *journal) { UNUSED bool undone = intent_undo(journal->folder, journal->steps, &(Error){0}); }

bool journal_conclude(Journal *journal, bool *is_durable, Error *err) {
    bool removed = intent_remove(journal->folder, err);
    *is_durable = removed && folder_sync(journal->folder->control, &(Error){0});
    return removed;
}
