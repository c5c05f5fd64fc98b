/* intent.c: storing, running and undoing steps. */
#include "table/hive/local/intent.h"

#include "base/os/files.h"
#include "table/hive/commit/record.h"
#include "table/hive/listing/listing.h"
#include "table/hive/local/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* An intent is words that each end in a NUL: the header, its id, the authority that decides (or nothing), then the
 * kind, inode, source and target of each step, then the trailer. One with no trailer was never acted on. Version 1 is
 * the same without STEP_GUARD, STEP_OWN and commit records. A reader that does not know a kind of step undoes it as a
 * move, which is right for STEP_RETURN and STEP_DISGUISE, and does nothing for STEP_LOG and STEP_TIME. */
#define INTENT_HEADER "firesteel-intent-2"
#define FIRST_INTENT_HEADER "firesteel-intent-1"
#define INTENT_TRAILER "end"

enum { HEADER_WORDS = 3, STEP_WORDS = 4, MOST_DIGESTED_ENTRIES = 512 };

Str intent_path(const TableFolder *folder) { return path_join(folder->arena, folder->control, STR(INTENT_NAME)); }

bool intent_remove(const TableFolder *folder, Error *err) { return path_remove(intent_path(folder).data, err); }

/* Empty for a large folder, so that a commit's cost does not grow with the table. */
static Str digest_text(Arena *arena, Str folder) {
    uint64_t digest = folder_digest(folder, MOST_DIGESTED_ENTRIES);
    return digest ? arena_format(arena, "%" PRIx64, digest) : STR("");
}

Step intent_time_step(Arena *arena, Str folder, int64_t modified) {
    return (Step){.kind = STEP_TIME, .inode = (uint64_t)modified, .from = digest_text(arena, folder), .to = folder};
}

/* The folder in which a STEP_DISGUISE is undone has a STEP_TIME. */
static bool sync_steps(const TableFolder *folder, Steps steps, bool are_undone, Error *err) {
    StrList folders = {0};
    list_push(folder->arena, &folders, folder->control);
    for (const Step *step = steps.items; step < steps.items + steps.count; step++) {
        if (step->kind == STEP_TIME && are_undone) {
            list_push(folder->arena, &folders, step->to);
        }
        if (step->kind == STEP_OWN || step->kind == STEP_LOG || step->kind == STEP_TIME ||
            step->kind == STEP_DISGUISE) {
            continue;
        }
        list_push(folder->arena, &folders, path_parent(folder->arena, step->to));
        if (step->kind == STEP_MOVE || step->kind == STEP_RETURN || step->kind == STEP_SWAP) {
            list_push(folder->arena, &folders, path_parent(folder->arena, step->from));
        }
    }
    return folders_sync(folders, err);
}

/* ---- Running. ---- */

static bool name_is_taken(void) { return errno == ENOTEMPTY || errno == EEXIST; }

static bool run_step(const Step *step, Error *err) {
    switch (step->kind) {
    case STEP_MAKE_FOLDER: return folder_create(step->to.data, err);
    case STEP_LINK: return symlink(step->from.data, step->to.data) == 0 || error_from_errno(err, "link", step->to.data);
    case STEP_SWAP: return os_exchange_paths(step->from, step->to) || error_from_errno(err, "replace", step->to.data);
    case STEP_DISGUISE: /* Another program may have deleted the file, or own it in a sticky folder. */
        return rename(step->from.data, step->to.data) == 0 || errno == ENOENT || errno == EPERM ||
               error_from_errno(err, "rename", step->from.data);
    case STEP_MOVE:
    case STEP_RETURN:
        if (rename(step->from.data, step->to.data) == 0) {
            return true;
        }
        return name_is_taken() ? error_set(err, ERR_CONCURRENT_WRITE, param_str("path", step->to))
                               : error_from_errno(err, "move files to", step->to.data);
    default: return true;
    }
}

bool intent_run(const TableFolder *folder, Steps steps, Error *err) {
    for (size_t at = 0; at < steps.count; at++) {
        if (!run_step(&steps.items[at], err)) {
            return false;
        }
    }
    return sync_steps(folder, steps, false, err);
}

/* ---- Undoing. ---- */

typedef struct Undoing {
    Arena *arena;
    StrList own_files; /* sorted */
    bool is_late;      /* the writer has died, so other programs have had any time to change the folders */
} Undoing;

static bool move_to_free_name(Arena *arena, Str from, Str to, Error *err) {
    Str free_name = to;
    for (unsigned copy = 1; access(free_name.data, F_OK) == 0; copy++) {
        free_name = path_of_numbered_copy(arena, to, copy);
    }
    Str folder = path_parent(arena, to);
    return folder_create(folder.data, err) && path_rename(from.data, free_name.data, err) && folder_sync(folder, err);
}

/* Moves the files that are not this commit's from the tree `from` to the same places under `to`. */
static bool keep_others_files(const Undoing *undoing, Str from, Str to, Error *err) {
    FolderEntries entries;
    bool ok = folder_list(undoing->arena, from.data, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        Str source = path_join(undoing->arena, from, entry->name);
        Str target = path_join(undoing->arena, to, entry->name);
        if (entry->status.is_folder) {
            ok = keep_others_files(undoing, source, target, err);
        } else if (!names_contain(undoing->own_files, source)) {
            ok = move_to_free_name(undoing->arena, source, target, err);
        }
    }
    return ok;
}

/* Another program may have made a folder again where one was taken away. */
static bool move_back(const Undoing *undoing, const Step *step, Error *err) {
    if (rename(step->to.data, step->from.data) == 0) {
        return true;
    }
    if (!name_is_taken()) {
        return error_from_errno(err, "restore", step->from.data);
    }
    return keep_others_files(undoing, step->from, step->to, err) && path_remove(step->from.data, err) &&
           path_rename(step->to.data, step->from.data, err);
}

/* Old versions are read only from folders that have the times which the commits left. */
static void restore_time(const Undoing *undoing, const Step *step) {
    enum { NANOSECONDS = 1000000000 };
    if (step->from.size ? str_equal(step->from, digest_text(undoing->arena, step->to)) : !undoing->is_late) {
        struct timespec modified = {.tv_sec = (time_t)(step->inode / NANOSECONDS),
                                    .tv_nsec = (long)(step->inode % NANOSECONDS)};
        (void)utimensat(AT_FDCWD, step->to.data, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, modified}, 0);
    }
}

/* The inode is also at `to` if not even the steps that take it away from there have run. */
static bool undo_return(const Undoing *undoing, const Step *step, Error *err) {
    bool has_origin = access(path_parent(undoing->arena, step->from).data, F_OK) == 0 || errno != ENOENT;
    return !has_origin || move_back(undoing, step, err);
}

static bool undo_step(const Undoing *undoing, const Step *step, Error *err) {
    struct stat facts;
    if (step->kind == STEP_GUARD) {
        return keep_others_files(undoing, step->from, step->to, err);
    }
    if (step->kind == STEP_OWN) {
        return true;
    }
    if (lstat(step->to.data, &facts) != 0) {
        return errno == ENOENT || errno == ENOTDIR || error_from_errno(err, "examine", step->to.data);
    }
    switch (step->kind) {
    case STEP_MAKE_FOLDER:
        (void)rmdir(step->to.data); /* unless something else has been put there */
        return true;
    case STEP_TIME: restore_time(undoing, step); return true;
    case STEP_LINK:
    case STEP_LOG: return path_remove(step->to.data, err);
    case STEP_RETURN: return facts.st_ino != step->inode || undo_return(undoing, step, err);
    case STEP_SWAP:
        return facts.st_ino != step->inode || os_exchange_paths(step->from, step->to) ||
               error_from_errno(err, "restore", step->to.data);
    default: return facts.st_ino != step->inode || move_back(undoing, step, err);
    }
}

static bool remove_durably(const TableFolder *folder, Error *err) {
    return intent_remove(folder, err) && folder_sync(folder->control, err);
}

static bool undo_steps(const TableFolder *folder, Steps steps, bool is_late, Error *err) {
    Undoing undoing = {.arena = folder->arena, .is_late = is_late};
    for (size_t at = 0; at < steps.count; at++) {
        if (steps.items[at].kind == STEP_OWN) {
            list_push(folder->arena, &undoing.own_files, steps.items[at].from);
        }
    }
    names_sort(undoing.own_files);
    for (size_t left = steps.count; left > 0; left--) {
        if (!undo_step(&undoing, &steps.items[left - 1], err)) {
            return false;
        }
    }
    table_folder_note_undo(folder);
    return sync_steps(folder, steps, true, err) && remove_durably(folder, err);
}

bool intent_undo(const TableFolder *folder, Steps steps, Error *err) { return undo_steps(folder, steps, false, err); }

/* ---- The file. ---- */

static void append_word(Buffer *out, Str word) {
    buffer_append(out, word);
    buffer_append_char(out, '\0');
}

bool intent_write(const TableFolder *folder, Str id, Str authority, Steps steps, Error *err) {
    Buffer out = {.arena = folder->arena};
    append_word(&out, STR(INTENT_HEADER));
    append_word(&out, id);
    append_word(&out, authority);
    for (const Step *step = steps.items; step < steps.items + steps.count; step++) {
        buffer_format(&out, "%c%c%" PRIu64 "%c", step->kind, '\0', step->inode, '\0');
        append_word(&out, step->from);
        append_word(&out, step->to);
    }
    append_word(&out, STR(INTENT_TRAILER));
    File *file = arena_check(folder->arena, err) ? file_create(intent_path(folder).data, err) : NULL;
    bool ok = file && file_write(file, out.data, out.size, err) && file_sync(file, err);
    file_close(file);
    return ok;
}

bool intent_recover(const TableFolder *folder, Error *err) {
    Arena *arena = folder->arena;
    Str path = intent_path(folder), text;
    if (!file_read_all(arena, path.data, &text, err)) {
        return err->condition == ERR_FILE_NOT_EXIST;
    }
    StrList words = {0};
    for (size_t at = 0; at < text.size; at += words.items[words.count - 1].size + 1) {
        list_push(arena, &words, str_from(text.data + at));
    }
    if (words.count % STEP_WORDS != 0 || !words.count || !str_is(words.items[words.count - 1], INTENT_TRAILER)) {
        return remove_durably(folder, err);
    }
    if (!str_is(words.items[0], INTENT_HEADER) && !str_is(words.items[0], FIRST_INTENT_HEADER)) {
        return error_set(err, ERR_STORED_BY_NEWER_RELEASE, param_str("path", path));
    }
    Str id = words.items[1], authority = words.items[2];
    bool stands = false;
    if (authority.size && !authority_has_commit(arena, authority, id, true, &stands, err)) {
        return false;
    }
    Steps steps = {0};
    for (const Str *word = words.items + HEADER_WORDS; word + STEP_WORDS < words.items + words.count;
         word += STEP_WORDS) {
        Step step = {.kind = (StepKind)word[0].data[0], .from = word[2], .to = word[3]};
        step.inode = strtoull(word[1].data, NULL, 10);
        list_push(arena, &steps, step);
    }
    return stands ? remove_durably(folder, err) : undo_steps(folder, steps, true, err);
}
