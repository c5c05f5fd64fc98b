/* table_folder.c: finding, locking, pinning and tidying a table's control folder. */
#include "catalog/table_folder.h"

#include "base/hash.h"
#include "catalog/partition_path.h"
#include "catalog/site.h"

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
#define GENERATION_PREFIX "generation-"

int folder_flock(const char *path, int operation) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (descriptor >= 0 && flock(descriptor, operation) != 0) {
        int cause = errno;
        if (cause != EINTR) {
            close(descriptor);
            errno = cause;
            return -1;
        }
    }
    return descriptor;
}

static void close_descriptor(void *descriptor) { close(*(int *)descriptor); }

void descriptor_close_with(Arena *arena, int descriptor) {
    arena_defer(arena, close_descriptor, arena_copy(arena, &descriptor, sizeof(descriptor)));
}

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

/* A root that is a mount point, or lies in a folder that is not ours, cannot be renamed. */
static bool create_control(TableFolder *folder, Error *err) {
    Str parent = path_parent(folder->arena, folder->root);
    struct stat root_facts, parent_facts;
    if (!folder_create(parent.data, err)) {
        return false;
    }
    bool inside = stat(folder->root.data, &root_facts) == 0 && stat(parent.data, &parent_facts) == 0 &&
                  (root_facts.st_dev != parent_facts.st_dev || access(parent.data, W_OK) != 0 ||
                   ((parent_facts.st_mode & S_ISVTX) && root_facts.st_uid != geteuid()));
    folder->control = control_path(folder, inside);
    return folder_create(folder->control.data, err);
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
        folder->lock = folder_flock(folder->control.data, exclusive ? LOCK_EX : LOCK_SH);
        struct stat locked, named;
        if (folder->lock < 0 ? errno != ENOENT : fstat(folder->lock, &locked) != 0) {
            return error_from_errno(err, "lock", folder->control.data);
        }
        /* It may have been removed while this process waited. */
        if (folder->lock >= 0 && stat(folder->control.data, &named) == 0 && named.st_ino == locked.st_ino) {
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

static Str pin_path(const TableFolder *folder, uint64_t generation) {
    return generation ? table_folder_generation_path(folder, generation) : path_parent(folder->arena, folder->root);
}

typedef struct Pin {
    TableFolder *folder;
    uint64_t generation;
    int descriptor;
} Pin;

/* The last reader of a generation that has ended removes it. */
static void release_pin(void *resource) {
    Pin *pin = resource;
    close(pin->descriptor);
    Error ignored;
    TableFolder folder = *pin->folder;
    folder.arena = arena_create(arena_budget(folder.arena), &ignored);
    folder.lock = -1;
    uint64_t current;
    if (folder.arena && find_control(&folder, &ignored) && table_folder_generation(&folder, &current, &ignored) &&
        current != pin->generation) {
        table_folder_tidy(&folder);
    }
    arena_free(folder.arena);
}

bool table_folder_pin(TableFolder *folder, uint64_t generation, Error *err) {
    Str path = pin_path(folder, generation);
    Pin pin = {folder, generation, folder_flock(path.data, LOCK_SH)};
    if (pin.descriptor < 0) {
        return generation == 0 || error_from_errno(err, "lock", path.data);
    }
    arena_defer(folder->arena, release_pin, arena_copy(folder->arena, &pin, sizeof(pin)));
    return true;
}

/* ---- Tidying. ---- */

static bool is_unlocked(Str path) {
    int descriptor = folder_flock(path.data, LOCK_EX | LOCK_NB);
    return descriptor >= 0 ? close(descriptor) == 0 : errno != EWOULDBLOCK;
}

/* What nobody needs any more. While an intent remains, its commit may still be undone, so all is needed. */
static StrList find_leftovers(const TableFolder *folder, bool *is_all) {
    Error ignored;
    FolderEntries entries;
    Generations generations;
    StrList leftovers = {0};
    if (!folder_list(folder->arena, folder->control.data, &entries, &ignored) ||
        !table_folder_generations(folder, &generations, &ignored)) {
        return leftovers;
    }
    for (size_t at = 0; at < entries.count; at++) {
        Str name = entries.items[at].name, path = path_join(folder->arena, folder->control, name);
        if (str_is(name, INTENT_NAME)) {
            return (StrList){0};
        }
        if (str_starts_with(name, STR(STAGING_PREFIX)) && is_unlocked(path)) {
            list_push(folder->arena, &leftovers, path);
        }
    }
    bool table_exists = access(folder->root.data, F_OK) == 0 || errno != ENOENT;
    /* A reader needs what was retired at the end of its generation and of every later one. */
    for (size_t at = 0; at + table_exists < generations.count && is_unlocked(pin_path(folder, generations.items[at]));
         at++) {
        list_push(folder->arena, &leftovers, table_folder_generation_path(folder, generations.items[at]));
    }
    *is_all = !table_exists && leftovers.count == entries.count;
    return leftovers;
}

void table_folder_tidy(TableFolder *folder) {
    Error ignored;
    bool is_all = false;
    if (!table_folder_lock(folder, false, &ignored) || !folder->control.data ||
        !table_folder_lock(folder, true, &ignored)) {
        return;
    }
    StrList leftovers = find_leftovers(folder, &is_all);
    if (is_all) {
        leftovers = (StrList){&folder->control, 1};
    } else {
        /* Nobody can come to need them, so readers need not wait while they go. */
        table_folder_unlock(folder);
    }
    for (size_t at = 0; at < leftovers.count && path_remove(leftovers.items[at].data, &ignored); at++) {
    }
    table_folder_unlock(folder);
}
