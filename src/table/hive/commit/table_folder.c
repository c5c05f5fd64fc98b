/* table_folder.c: finding, locking, pinning and tidying a table's control folder. */
#include "table/hive/commit/table_folder.h"

#include "base/hash.h"
#include "base/os/files.h"
#include "base/os/uuid.h"
#include "catalog/partition_path.h"
#include "table/hive/commit/protocol.h"
#include "table/hive/commit/record.h"
#include "table/hive/history/version_log.h"
#include "table/hive/local/annex.h"
#include "table/hive/local/folders.h"
#include "table/hive/local/lock_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONTROL_NAME ".firesteel"
#define LOCK_NAME "lock"
#define GENERATION_PREFIX "generation-"
#define STAGING_PREFIX "staging-"

/* Whoever waits for the table's byte holds the turnstile, so that a stream of readers cannot starve a writer. */
enum { TURNSTILE_BYTE, TABLE_BYTE, FIRST_GENERATION_BYTE };

static uint64_t generation_byte(uint64_t generation) { return FIRST_GENERATION_BYTE + generation; }

/* Far above every generation's. */
static uint64_t staging_byte(Str name) { return (uint64_t)1 << 62 | hash_bytes(name.data, name.size) >> 3; }

static Str control_path(const TableFolder *folder, bool inside) {
    Arena *arena = folder->arena;
    Str name = path_name(folder->root);
    if (name.size + sizeof("." CONTROL_NAME) > NAME_MAX) {
        name = arena_format(arena, "%" PRIx64, hash_bytes(name.data, name.size));
    }
    return inside ? path_join(arena, folder->root, STR(CONTROL_NAME))
                  : path_join(arena, path_parent(arena, folder->root),
                              arena_format(arena, ".%.*s" CONTROL_NAME, STR_ARG(name)));
}

static bool find_control(TableFolder *folder, Error *err) {
    FileStatus status = {0};
    for (int inside = 0; inside <= 1 && !status.is_folder; inside++) {
        folder->control = control_path(folder, inside);
        if (!path_status(folder->control.data, &status, err)) {
            return false;
        }
    }
    folder->control = status.is_folder ? folder->control : (Str){0};
    return true;
}

bool table_folder_holds_control(const TableFolder *folder) { return path_is_within(folder->control, folder->root); }

static void release_lock(void *folder) { table_folder_unlock(folder); }

TableFolder *table_folder_find(Arena *arena, Str location, Error *err) {
    TableFolder *folder = ARENA_NEW(arena, TableFolder);
    *folder = (TableFolder){.arena = arena, .lock = -1};
    FileStatus status;
    if (!path_real(arena, location, &folder->location, err) || !path_status(folder->location.data, &status, err)) {
        return NULL;
    }
    folder->root = status.exists && !status.is_folder ? path_parent(arena, folder->location) : folder->location;
    while (partition_path_is_step(path_name(folder->root))) {
        folder->root = path_parent(arena, folder->root);
    }
    arena_defer(arena, release_lock, folder);
    return find_control(folder, err) ? folder : NULL;
}

bool table_folder_is_control_name(Str name) {
    return name.size > strlen("." CONTROL_NAME) && name.data[0] == '.' && str_ends_with(name, STR(CONTROL_NAME));
}

/* A hash stands for a very long name. Its table must not be taken for one that has gone. */
TableFolder *table_folder_of_control(Arena *arena, Str control) {
    enum { SHORTEST_HASH = 10 };
    Str name = path_name(control);
    name = arena_str(arena, str_slice(name, 1, name.size - strlen(CONTROL_NAME)));
    Str root = path_join(arena, path_parent(arena, control), name);
    if (name.size >= SHORTEST_HASH && strspn(name.data, "0123456789abcdef") == name.size && access(root.data, F_OK)) {
        return NULL;
    }
    TableFolder *folder = table_folder_find(arena, root, &(Error){0});
    return folder && str_equal(folder->control, control) ? folder : NULL;
}

/* A root that is a mount point, or is in a folder that is not ours, cannot be renamed. */
static bool create_control(TableFolder *folder, Error *err) {
    Str parent = path_parent(folder->arena, folder->root);
    struct stat root_facts, parent_facts;
    if (!folder_create(parent.data, err)) {
        return false;
    }
    bool inside = stat(folder->root.data, &root_facts) == 0 && stat(parent.data, &parent_facts) == 0 &&
                  (!paths_share_mount(folder->arena, folder->root, parent) || access(parent.data, W_OK) != 0 ||
                   ((parent_facts.st_mode & S_ISVTX) && root_facts.st_uid != geteuid()));
    folder->control = control_path(folder, inside);
    return folder_create(folder->control.data, err);
}

static Str lock_path(const TableFolder *folder) { return path_join(folder->arena, folder->control, STR(LOCK_NAME)); }

/* Gives -1, with errno set, on failure. */
static int open_lock_file(const TableFolder *folder, bool exclusive) {
    Str path = lock_path(folder);
    int descriptor = open(path.data, (exclusive ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    if (descriptor >= 0 || errno != ENOENT) {
        return descriptor;
    }
    descriptor = open(path.data, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (descriptor >= 0) {
        file_copy_folder_access(descriptor, folder->control);
    }
    return descriptor;
}

static bool wait_for_table(const TableFolder *folder, LockMode mode, Error *err) {
    Str path = lock_path(folder);
    bool ok = lock_file_acquire(folder->lock, path, TURNSTILE_BYTE, mode, err) &&
              lock_file_acquire(folder->lock, path, TABLE_BYTE, mode, err);
    lock_file_release(folder->lock, TURNSTILE_BYTE);
    return ok;
}

/* The lock file goes with a dropped table, which may have happened while this process waited. Opening the folder also
 * makes an NFS client forget what it knew of its entries. */
static bool lock_is_current(const TableFolder *folder) {
    struct stat locked, named;
    int control = open(folder->control.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (control >= 0) {
        close(control);
    }
    return fstat(folder->lock, &locked) == 0 && stat(lock_path(folder).data, &named) == 0 &&
           named.st_ino == locked.st_ino;
}

bool table_folder_lock(TableFolder *folder, bool exclusive, Error *err) {
    for (;;) {
        table_folder_unlock(folder);
        if (!find_control(folder, err) || (exclusive && !folder->control.data && !create_control(folder, err))) {
            return false;
        }
        if (!folder->control.data) {
            return true;
        }
        folder->lock = open_lock_file(folder, exclusive);
        if (folder->lock < 0 && errno != ENOENT) {
            int cause = errno;
            bool is_missing = access(lock_path(folder).data, F_OK) != 0 && errno == ENOENT;
            errno = cause;
            return (is_missing && !exclusive) || error_from_errno(err, "lock", lock_path(folder).data);
        }
        if (folder->lock >= 0 && !wait_for_table(folder, exclusive ? LOCK_MODE_EXCLUSIVE : LOCK_MODE_SHARED, err)) {
            table_folder_unlock(folder);
            return false;
        }
        if (folder->lock >= 0 && lock_is_current(folder)) {
            return true;
        }
    }
}

void table_folder_unlock(TableFolder *folder) {
    if (folder->lock >= 0) {
        close(folder->lock);
        folder->lock = -1;
    }
}

void table_folder_note_undo(const TableFolder *folder) { (void)futimens(folder->lock, NULL); }

int64_t table_folder_last_undo(const TableFolder *folder) {
    FileStatus lock;
    return path_status(lock_path(folder).data, &lock, &(Error){0}) ? lock.modified : 0;
}

/* ---- Generations. ---- */

bool table_folder_generations(const TableFolder *folder, Generations *generations, Error *err) {
    FolderEntries entries = {0};
    *generations = (Generations){0};
    if (folder->control.data && !folder_list(folder->arena, folder->control.data, &entries, err)) {
        return false;
    }
    for (size_t at = 0; at < entries.count; at++) {
        Str name = entries.items[at].name;
        int64_t number;
        if (str_starts_with(name, STR(GENERATION_PREFIX)) &&
            str_to_int64(str_slice(name, strlen(GENERATION_PREFIX), name.size), &number)) {
            list_push(folder->arena, generations, (uint64_t)number);
        }
    }
    return true;
}

bool table_folder_generation(const TableFolder *folder, uint64_t *generation, Error *err) {
    Generations generations;
    bool ok = table_folder_generations(folder, &generations, err);
    *generation = generations.count ? generations.items[generations.count - 1] : 0;
    return ok;
}

/* The digits are padded, so that names sort as numbers do. */
Str table_folder_generation_path(const TableFolder *folder, uint64_t generation) {
    return arena_format(folder->arena, "%s/" GENERATION_PREFIX "%019" PRIu64, folder->control.data, generation);
}

Str table_folder_retired_path(const TableFolder *folder, uint64_t generation, Str path) {
    return arena_format(folder->arena, "%s/%016" PRIx64, table_folder_generation_path(folder, generation).data,
                        hash_bytes(path.data, path.size));
}

/* ---- Pins and staging folders. ---- */

/* Gives a descriptor of its own, so that the byte stays locked when the table is unlocked. -1 on failure. */
static int hold_byte(const TableFolder *folder, uint64_t byte, Error *err) {
    Str path = lock_path(folder);
    int descriptor = open(path.data, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_from_errno(err, "lock", path.data);
    } else if (!lock_file_acquire(descriptor, path, byte, LOCK_MODE_SHARED, err)) {
        close(descriptor);
        descriptor = -1;
    }
    return descriptor;
}

/* Gives a descriptor that holds the flock, or -1 with errno set. It never waits. */
static int flock_parent(const TableFolder *folder, int operation) {
    int descriptor = open(path_parent(folder->arena, folder->root).data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0 && flock(descriptor, operation | LOCK_NB) != 0) {
        int cause = errno;
        close(descriptor);
        errno = cause;
        return -1;
    }
    return descriptor;
}

/* The only one who excludes a reader is a writer that asks whether there are any, and it lets go at once. */
static int pin_parent(const TableFolder *folder) {
    enum { ATTEMPTS = 100, PAUSE_MICROSECONDS = 100 };
    int descriptor = flock_parent(folder, LOCK_SH);
    for (int attempt = 1; descriptor < 0 && errno == EWOULDBLOCK && attempt < ATTEMPTS; attempt++) {
        usleep(PAUSE_MICROSECONDS);
        descriptor = flock_parent(folder, LOCK_SH);
    }
    return descriptor;
}

typedef struct Pin {
    TableFolder *folder;
    uint64_t generation;
    int descriptor;
} Pin;

/* The last reader of a generation that has ended removes it. Any reader removes the versions that have expired. */
static void release_pin(void *resource) {
    Pin *pin = resource;
    close(pin->descriptor);
    Error ignored;
    TableFolder folder = *pin->folder;
    folder.arena = arena_create(arena_budget(folder.arena), &ignored);
    folder.lock = -1;
    Generations all;
    if (folder.arena && find_control(&folder, &ignored) && table_folder_generations(&folder, &all, &ignored) &&
        all.count &&
        (all.items[all.count - 1] != pin->generation || (all.count > 1 && version_log_has_expired(&folder)))) {
        table_folder_tidy(&folder);
    }
    arena_free(folder.arena);
}

bool table_folder_pin(TableFolder *folder, uint64_t generation, Error *err) {
    bool has_lock_file = folder->lock >= 0;
    Pin pin = {.folder = folder, .generation = generation};
    pin.descriptor = has_lock_file ? hold_byte(folder, generation_byte(generation), err) : pin_parent(folder);
    if (pin.descriptor < 0) {
        return !has_lock_file;
    }
    arena_defer(folder->arena, release_pin, arena_copy(folder->arena, &pin, sizeof(pin)));
    return true;
}

bool table_folder_stage(TableFolder *folder, Str *staging, int *hold, Error *err) {
    ASSERT(folder->lock >= 0);
    Str id;
    if (!uuid_random(folder->arena, &id, err)) {
        return false;
    }
    *staging = arena_format(folder->arena, "%s/" STAGING_PREFIX "%s", folder->control.data, id.data);
    *hold = hold_byte(folder, staging_byte(path_name(*staging)), err);
    if (*hold < 0 || !folder_create(staging->data, err)) {
        return false;
    }
    folder_admit_writers(*staging, folder->root);
    return true;
}

/* ---- Tidying. ---- */

bool table_folder_is_pinned(const TableFolder *folder, uint64_t generation) {
    if (!os_byte_is_unlocked(folder->lock, generation_byte(generation))) {
        return true;
    }
    if (generation > 0) {
        return false;
    }
    int descriptor = flock_parent(folder, LOCK_EX);
    return descriptor >= 0 ? close(descriptor) != 0 : errno == EWOULDBLOCK;
}

static bool is_abandoned_staging(int lock, Str name) {
    return str_starts_with(name, STR(STAGING_PREFIX)) && os_byte_is_unlocked(lock, staging_byte(name));
}

bool table_folder_has_abandoned_staging(const TableFolder *folder) {
    FolderEntries entries = {0};
    int lock = open(lock_path(folder).data, O_RDONLY | O_CLOEXEC);
    if (lock < 0) {
        return false;
    }
    UNUSED bool is_listed = folder_list_subfolders(folder->arena, folder->control, SIZE_MAX, &entries, &(Error){0});
    bool found = false;
    for (size_t at = 0; !found && at < entries.count; at++) {
        found = is_abandoned_staging(lock, entries.items[at].name);
    }
    close(lock);
    return found;
}

/* What nobody needs any more. While an intent remains, its commit may still be undone, so all is needed. */
static StrList find_leftovers(const TableFolder *folder, bool *is_all) {
    Error ignored;
    FolderEntries entries;
    Generations generations;
    VersionLog log;
    StrList leftovers = {0};
    if (!folder_list(folder->arena, folder->control.data, &entries, &ignored) ||
        !table_folder_generations(folder, &generations, &ignored) ||
        !version_log_read_among(folder, entries, &log, &ignored)) {
        return leftovers;
    }
    bool table_exists = access(folder->root.data, F_OK) == 0 || errno != ENOENT;
    for (size_t at = 0; at < entries.count; at++) {
        Str name = entries.items[at].name, path = path_join(folder->arena, folder->control, name);
        if (str_is(name, INTENT_NAME)) {
            return (StrList){0};
        }
        bool is_old_log = version_log_has_name(name) && (!table_exists || !str_equal(path, log.path));
        if (is_abandoned_staging(folder->lock, name) || is_old_log || (!table_exists && str_is(name, NOTES_NAME)) ||
            commit_record_is_spent(folder->arena, path)) {
            list_push(folder->arena, &leftovers, path);
        }
    }
    /* A reader needs what was retired at the end of its generation and of every later one. */
    for (size_t at = 0; at + table_exists < generations.count; at++) {
        uint64_t generation = generations.items[at];
        if (table_folder_is_pinned(folder, generation)) {
            break;
        }
        if (!table_exists || !version_log_keeps(&log, generation)) {
            list_push(folder->arena, &leftovers, table_folder_generation_path(folder, generation));
        }
    }
    *is_all = !table_exists && leftovers.count + 1 == entries.count; /* all but the lock file */
    return leftovers;
}

void table_folder_tidy(TableFolder *folder) {
    ASSERT(folder->lock < 0);
    Error ignored;
    if (find_control(folder, &ignored) && folder->control.data && table_folder_lock(folder, true, &ignored)) {
        table_folder_tidy_and_unlock(folder);
    }
}

void table_folder_tidy_and_unlock(TableFolder *folder) {
    Error ignored;
    bool is_all = false;
    StrList leftovers = find_leftovers(folder, &is_all);
    if (!is_all) {
        /* Nobody can come to need them, so readers need not wait while they go. */
        table_folder_unlock(folder);
    }
    bool removed = true;
    for (size_t at = 0; removed && at < leftovers.count; at++) {
        removed = annex_remove_with_owner(folder->arena, leftovers.items[at], &ignored);
    }
    /* The lock file goes last, since a newcomer then makes another, and may fill the folder. */
    is_all = is_all && removed && unlink(lock_path(folder).data) == 0;
    table_folder_unlock(folder);
    if (is_all) {
        (void)rmdir(folder->control.data);
    }
}
