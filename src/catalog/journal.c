/* journal.c: planning, recording, running and undoing the renames of a commit. */
#include "catalog/journal.h"

#include "base/uuid.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* An intent is words that each end in a NUL: the header, its id, the witness that decides (or nothing), then
 * the kind, inode, source and target of each step, then the trailer. One with no trailer was never acted on. */
#define INTENT_HEADER "firesteel-intent-1"
#define INTENT_TRAILER "end"

enum { HEADER_WORDS = 3, STEP_WORDS = 4, MANY_FOLDERS = 64 };

typedef enum StepKind { STEP_MOVE = 'M', STEP_SWAP = 'S', STEP_MAKE_FOLDER = 'F', STEP_LINK = 'L' } StepKind;

typedef struct Step {
    StepKind kind;
    uint64_t inode; /* of what arrives at `to` */
    Str from;
    Str to;
} Step;

typedef LIST_OF(Step) Steps;

struct Journal {
    TableFolder *folder;
    Arena *arena;
    uint64_t generation; /* the one that this commit ends */
    Steps steps;
    Str newest_folder;
    enum { SWAP_UNTRIED, SWAP_WORKS, SWAP_MISSING } swap;
};

static Str intent_path(const TableFolder *folder) {
    return path_join(folder->arena, folder->control, STR(INTENT_NAME));
}

/* ---- Syncing. ---- */

static bool sync_path(const char *path, int (*flush)(int descriptor), Error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = descriptor >= 0 ? flush(descriptor) == 0 : errno == ENOENT;
    ok = ok || error_from_errno(err, "sync", path);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

static int compare_paths(const void *a, const void *b) { return str_compare(*(const Str *)a, *(const Str *)b); }

bool folders_sync(StrList folders, Error *err) {
    if (folders.count > MANY_FOLDERS) {
        return sync_path(folders.items[0].data, syncfs, err);
    }
    Str sorted[MANY_FOLDERS];
    for (size_t at = 0; at < folders.count; at++) {
        sorted[at] = folders.items[at];
    }
    qsort(sorted, folders.count, sizeof(Str), compare_paths);
    for (size_t at = 0; at < folders.count; at++) {
        if ((at == 0 || !str_equal(sorted[at], sorted[at - 1])) && !sync_path(sorted[at].data, fsync, err)) {
            return false;
        }
    }
    return true;
}

static bool sync_steps(const TableFolder *folder, Steps steps, Error *err) {
    StrList folders = {0};
    list_push(folder->arena, &folders, folder->control);
    for (size_t at = 0; at < steps.count; at++) {
        list_push(folder->arena, &folders, path_parent(folder->arena, steps.items[at].to));
        if (steps.items[at].from.size) {
            list_push(folder->arena, &folders, path_parent(folder->arena, steps.items[at].from));
        }
    }
    return folders_sync(folders, err);
}

/* ---- Running and undoing. ---- */

static bool exchange(Str a, Str b) { return renameat2(AT_FDCWD, a.data, AT_FDCWD, b.data, RENAME_EXCHANGE) == 0; }

static bool run_step(const Step *step, Error *err) {
    switch (step->kind) {
    case STEP_MAKE_FOLDER: return folder_create(step->to.data, err);
    case STEP_LINK: return symlink(step->from.data, step->to.data) == 0 || error_from_errno(err, "link", step->to.data);
    case STEP_SWAP: return exchange(step->from, step->to) || error_from_errno(err, "replace", step->to.data);
    default:
        return rename(step->from.data, step->to.data) == 0 || error_from_errno(err, "move files to", step->to.data);
    }
}

static bool undo_step(const Step *step, Error *err) {
    struct stat facts;
    if (lstat(step->to.data, &facts) != 0) {
        return errno == ENOENT || errno == ENOTDIR || error_from_errno(err, "examine", step->to.data);
    }
    if (step->kind == STEP_MAKE_FOLDER || step->kind == STEP_LINK) {
        (void)remove(step->to.data); /* unless something else has been put there */
        return true;
    }
    return facts.st_ino != step->inode ||
           (step->kind == STEP_SWAP ? exchange(step->from, step->to) : rename(step->to.data, step->from.data) == 0) ||
           error_from_errno(err, "restore", step->to.data);
}

static bool remove_intent(const TableFolder *folder, Error *err) {
    return path_remove(intent_path(folder).data, err) && sync_path(folder->control.data, fsync, err);
}

static bool undo(const TableFolder *folder, Steps steps, Error *err) {
    for (size_t left = steps.count; left > 0; left--) {
        if (!undo_step(&steps.items[left - 1], err)) {
            return false;
        }
    }
    return sync_steps(folder, steps, err) && remove_intent(folder, err);
}

/* ---- The intent. ---- */

static void append_word(Buffer *out, Str word) {
    buffer_append(out, word);
    buffer_append_char(out, '\0');
}

static bool write_intent(const Journal *journal, Str id, Str witness, Error *err) {
    Buffer out = {.arena = journal->arena};
    append_word(&out, STR(INTENT_HEADER));
    append_word(&out, id);
    append_word(&out, witness);
    for (const Step *step = journal->steps.items; step < journal->steps.items + journal->steps.count; step++) {
        buffer_format(&out, "%c%c%" PRIu64 "%c", step->kind, '\0', step->inode, '\0');
        append_word(&out, step->from);
        append_word(&out, step->to);
    }
    append_word(&out, STR(INTENT_TRAILER));
    File *file = arena_check(journal->arena, err) ? file_create(intent_path(journal->folder).data, err) : NULL;
    bool ok = file && file_write(file, out.data, out.size, err) && file_sync(file, err);
    file_close(file);
    return ok;
}

static bool recover(const TableFolder *folder, Error *err) {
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
        return remove_intent(folder, err);
    }
    if (!str_is(words.items[0], INTENT_HEADER)) {
        return error_set(err, ERR_STORED_BY_NEWER_RELEASE, param_str("path", path));
    }
    bool stands = false;
    if (words.items[2].size && !witness_has_commit(arena, words.items[2], words.items[1], &stands, err)) {
        return false;
    }
    Steps steps = {0};
    for (const Str *word = words.items + HEADER_WORDS; word + STEP_WORDS < words.items + words.count;
         word += STEP_WORDS) {
        list_push(arena, &steps, (Step){(StepKind)word[0].data[0], strtoull(word[1].data, NULL, 10), word[2], word[3]});
    }
    return stands ? remove_intent(folder, err) : undo(folder, steps, err);
}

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
        if (!table_folder_lock(folder, true, err) || !recover(folder, err)) {
            return error_in(err, "finishing an interrupted write to %s", folder->root.data);
        }
    }
}

/* ---- Planning. ---- */

Journal *journal_begin(TableFolder *folder, uint64_t *generation, Error *err) {
    if (!journal_lock(folder, true, err) || !table_folder_generation(folder, generation, err)) {
        return NULL;
    }
    Journal *journal = ARENA_NEW(folder->arena, Journal);
    *journal = (Journal){folder, folder->arena, *generation};
    return journal;
}

/* 0 if nothing is there. A link is moved, not followed. */
static bool inode_of(Str path, uint64_t *inode, Error *err) {
    struct stat facts;
    *inode = lstat(path.data, &facts) == 0 ? facts.st_ino : 0;
    return *inode || errno == ENOENT || error_from_errno(err, "examine", path.data);
}

static void add_step(Journal *journal, Step step) { list_push(journal->arena, &journal->steps, step); }

bool journal_make_folder(Journal *journal, Str path, Error *err) {
    uint64_t inode = 0;
    if (path_is_within(journal->newest_folder, path)) {
        return true;
    }
    if (!inode_of(path, &inode, err) ||
        (!inode && !journal_make_folder(journal, path_parent(journal->arena, path), err))) {
        return false;
    }
    if (!inode) {
        add_step(journal, (Step){STEP_MAKE_FOLDER, .to = path});
    }
    journal->newest_folder = path;
    return true;
}

bool journal_move(Journal *journal, Str from, Str to, Error *err) {
    Step step = {STEP_MOVE, 0, from, to};
    bool ok = inode_of(from, &step.inode, err) && journal_make_folder(journal, path_parent(journal->arena, to), err);
    add_step(journal, step);
    return ok;
}

static Str retired_path(const Journal *journal, Str path) {
    return table_folder_retired_path(journal->folder, journal->generation, path);
}

static bool is_fixed_root(const Journal *journal, Str path) {
    return str_equal(path, journal->folder->root) && table_folder_holds_control(journal->folder);
}

/* Moves the entries of `from` into `to`, or aside if `to` is absent. */
static bool move_entries(Journal *journal, Str from, Str to, Error *err) {
    FolderEntries entries;
    bool ok = folder_list(journal->arena, from.data, &entries, err);
    for (size_t at = 0; ok && at < entries.count; at++) {
        Str name = entries.items[at].name, path = path_join(journal->arena, from, name);
        ok = str_equal(path, journal->folder->control) ||
             (to.data ? journal_move(journal, path, path_join(journal->arena, to, name), err)
                      : journal_retire(journal, path, err));
    }
    return ok;
}

bool journal_retire(Journal *journal, Str path, Error *err) {
    if (is_fixed_root(journal, path)) {
        return journal_empty(journal, path, err);
    }
    Step step = {STEP_MOVE, 0, path, retired_path(journal, path)};
    bool ok = inode_of(path, &step.inode, err);
    if (step.inode) {
        add_step(journal, step);
    }
    return ok;
}

static bool can_swap(Journal *journal, Str staged) {
    if (journal->swap == SWAP_UNTRIED) {
        Str a = path_join(journal->arena, staged, STR(".a")), b = path_join(journal->arena, staged, STR(".b"));
        journal->swap =
            mkdir(a.data, 0700) == 0 && mkdir(b.data, 0700) == 0 && exchange(a, b) ? SWAP_WORKS : SWAP_MISSING;
        rmdir(a.data);
        rmdir(b.data);
    }
    return journal->swap == SWAP_WORKS;
}

bool journal_replace(Journal *journal, Str from, Str to, Error *err) {
    if (is_fixed_root(journal, to)) {
        return journal_retire(journal, to, err) && move_entries(journal, from, to, err);
    }
    struct stat old;
    bool replaces_folder = lstat(to.data, &old) == 0 && S_ISDIR(old.st_mode);
    if (replaces_folder) {
        /* The new folder takes the old one's group and permissions, as far as this user may give them. */
        (void)!chown(from.data, (uid_t)-1, old.st_gid);
        (void)chmod(from.data, (old.st_mode & ALLPERMS) | S_IRWXU);
    }
    if (!replaces_folder || !can_swap(journal, from)) {
        return journal_retire(journal, to, err) && journal_move(journal, from, to, err);
    }
    Step step = {STEP_MOVE, 0, from, retired_path(journal, to)};
    bool ok = inode_of(from, &step.inode, err);
    add_step(journal, step);
    add_step(journal, (Step){STEP_SWAP, step.inode, step.to, to});
    return ok;
}

bool journal_empty(Journal *journal, Str path, Error *err) { return move_entries(journal, path, (Str){0}, err); }

bool journal_move_followed(Journal *journal, Str from, Str to, Error *err) {
    uint64_t inode;
    if (!inode_of(from, &inode, err) || (inode && !journal_move(journal, from, to, err))) {
        return false;
    }
    add_step(journal, (Step){STEP_LINK, 0, to, retired_path(journal, from)});
    return true;
}

/* ---- Committing. ---- */

/* Taken from the clock where that is later, so that a table which is dropped and made again repeats no number. */
static bool raise_generation(const Journal *journal, Error *err) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t next = MAX(journal->generation + 1, (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000);
    return folder_create(table_folder_generation_path(journal->folder, journal->generation).data, err) &&
           folder_create(table_folder_generation_path(journal->folder, next).data, err) &&
           sync_path(journal->folder->control.data, fsync, err);
}

static bool run_steps(const Journal *journal, Error *err) {
    for (size_t at = 0; at < journal->steps.count; at++) {
        if (!run_step(&journal->steps.items[at], err)) {
            return false;
        }
    }
    return sync_steps(journal->folder, journal->steps, err);
}

static bool commit_steps(const Journal *journal, const CatalogEdit *edit, Error *err) {
    const TableFolder *folder = journal->folder;
    Str id, witness = edit ? edit_witness(journal->arena, edit) : STR("");
    Error ignored;
    if (!uuid_random(journal->arena, &id, err)) {
        return false;
    }
    bool moved = write_intent(journal, id, witness, err) && raise_generation(journal, err) && run_steps(journal, err);
    EditOutcome outcome = !moved ? EDIT_NOT_MADE
                          : edit ? edit_commit(journal->arena, edit, folder->root, id, err)
                                 : EDIT_MADE;
    if (outcome == EDIT_MADE && witness.size) {
        (void)remove_intent(folder, &ignored);
        return true;
    }
    if (outcome == EDIT_MADE && path_remove(intent_path(folder).data, err)) {
        (void)sync_path(folder->control.data, fsync, &ignored);
        return true;
    }
    if (outcome != EDIT_IN_DOUBT) {
        (void)undo(folder, journal->steps, &ignored);
    }
    return false;
}

bool journal_commit(Journal *journal, const CatalogEdit *edit, Error *err) {
    bool ok = (!journal->steps.count && !edit) ||
              (commit_steps(journal, edit, err) && (!edit || edit_finish(journal->arena, edit, err)));
    table_folder_unlock(journal->folder);
    return ok;
}
