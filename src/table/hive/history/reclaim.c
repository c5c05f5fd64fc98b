/* reclaim.c: finding the tables of a disk, and giving up their versions. */
#include "table/hive/history/reclaim.h"

#include "base/hash.h"
#include "io/file_scope.h"
#include "table/hive/history/version_log.h"
#include "table/hive/local/folders.h"
#include "table/hive/local/intent.h"
#include "table/hive/paths.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    LOW_SHARE = 20, /* a disk is nearly full with less than this fraction free, and less than LOW_BYTES */
    LOW_BYTES = 1 << 30,
    LOCK_ATTEMPTS = 10,
    PAUSE_MICROSECONDS = 2000,
    TABLES_PER_SWEEP = 16,
};
static const int64_t sweep_interval = 600000000000; /* in nanoseconds, as is the next */
static const int64_t room_lasts = 100000000;

/* The disk is the whole process's, so these are too. */
static pthread_mutex_t reclaim_lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t last_reclaimed; /* by table_clock; 0 for never */
static int64_t last_swept;

/* One call's work. */
typedef struct Sweep {
    Budget *budget; /* its own, since it must work when the engine's is spent */
    Arena *arena;
    Str warehouse;
    Cancel impatience; /* ends any wait for a lock at once */
    FileScope scope;   /* which has no retention, so that a failure here asks for no room */
    const FileScope *outer;
} Sweep;

static bool sweep_begin(Sweep *sweep, Str warehouse) {
    *sweep = (Sweep){.budget = budget_create(INT32_MAX), .warehouse = warehouse};
    atomic_store(&sweep->impatience.requested, true);
    sweep->arena = sweep->budget ? arena_create(sweep->budget, &(Error){0}) : NULL;
    sweep->scope = (FileScope){.access = file_scope()->access, .cancel = &sweep->impatience};
    sweep->outer = file_scope_enter(&sweep->scope);
    return sweep->arena;
}

static void sweep_end(Sweep *sweep) {
    arena_free(sweep->arena);
    budget_free(sweep->budget);
    file_scope_enter(sweep->outer);
}

/* ---- Finding tables. ---- */

static void add_controls(Arena *arena, Str folder, bool enters_databases, StrList *controls) {
    FolderEntries entries = {0};
    UNUSED bool is_listed = folder_list_subfolders(arena, folder, SIZE_MAX, &entries, &(Error){0});
    for (const FolderEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        if (table_folder_is_control_name(entry->name)) {
            list_push(arena, controls, path_join(arena, folder, entry->name));
        } else if (enters_databases && str_ends_with(entry->name, STR(".db"))) {
            add_controls(arena, path_join(arena, folder, entry->name), false, controls);
        }
    }
}

/* `path` may be in a control folder, or be one. */
static StrList find_controls(const Sweep *sweep, Str path) {
    Arena *arena = sweep->arena;
    StrList controls = {0};
    Str warehouse = {0};
    if (sweep->warehouse.size && path_has(sweep->warehouse, FILES_ARE_LOCAL) &&
        path_real(arena, sweep->warehouse, &warehouse, &(Error){0})) {
        add_controls(arena, warehouse, true, &controls);
    }
    while (path.size && !table_folder_is_control_name(path_name(path))) {
        path = path_above(path);
    }
    Str holder = path.size ? path_parent(arena, path) : (Str){0};
    bool is_in_database = str_ends_with(holder, STR(".db")) && str_equal(path_above(holder), warehouse);
    if (holder.data && !str_equal(holder, warehouse) && !is_in_database) {
        add_controls(arena, holder, false, &controls);
    }
    return controls;
}

static bool has_leftovers(const TableFolder *folder) {
    return version_log_has_expired(folder) || table_folder_has_abandoned_staging(folder);
}

/* ---- A full disk. ---- */

/* `path` or the nearest folder above it that exists. */
static Str nearest_existing(Arena *arena, Str path, struct stat *facts) {
    path = arena_str(arena, path);
    while (stat(path.data, facts) != 0 && path.size > 1) {
        path = path_parent(arena, path);
    }
    return path;
}

static bool is_nearly_full(Str path) {
    struct statvfs disk;
    if (statvfs(path.data, &disk) != 0) {
        return false;
    }
    uint64_t size = (uint64_t)disk.f_blocks * disk.f_frsize, available = (uint64_t)disk.f_bavail * disk.f_frsize;
    return available < MIN(size / LOW_SHARE, (uint64_t)LOW_BYTES);
}

typedef struct KeptVersion {
    TableFolder *folder;
    int64_t replaced; /* when */
} KeptVersion;

typedef LIST_OF(KeptVersion) KeptVersions;

static int compare_versions(const void *a, const void *b) {
    int64_t first = ((const KeptVersion *)a)->replaced, second = ((const KeptVersion *)b)->replaced;
    return (first > second) - (first < second);
}

/* Oldest first. Leftovers count as the oldest of all. */
static KeptVersions find_versions(const Sweep *sweep, Str path, dev_t device) {
    Arena *arena = sweep->arena;
    StrList controls = find_controls(sweep, path);
    KeptVersions versions = {0};
    for (size_t at = 0; at < controls.count; at++) {
        struct stat facts;
        VersionLog log;
        bool is_on_disk = stat(controls.items[at].data, &facts) == 0 && facts.st_dev == device;
        TableFolder *folder = is_on_disk ? table_folder_of_control(arena, controls.items[at]) : NULL;
        if (!folder || !version_log_read(folder, &log, &(Error){0})) {
            continue;
        }
        if (has_leftovers(folder)) {
            list_push(arena, &versions, (KeptVersion){.folder = folder});
        }
        for (size_t kept = version_log_first_kept(&log); kept + 1 < log.versions.count; kept++) {
            list_push(arena, &versions,
                      (KeptVersion){.folder = folder, .replaced = log.versions.items[kept + 1].entry.time});
        }
    }
    if (versions.count) {
        qsort(versions.items, versions.count, sizeof(KeptVersion), compare_versions);
    }
    return versions;
}

/* A reader has the lock only for a moment. If this very process has it, the attempts are in vain. */
static bool lock_briefly(TableFolder *folder) {
    Error failure;
    for (int attempt = 1; !table_folder_lock(folder, true, &failure); attempt++) {
        if (failure.condition != ERR_CANCELLED || attempt == LOCK_ATTEMPTS) {
            return false;
        }
        usleep(PAUSE_MICROSECONDS);
    }
    return true;
}

/* Generations and staging folders. */
static size_t count_subfolders(const TableFolder *folder) {
    FolderEntries entries;
    return folder_list_subfolders(folder->arena, folder->control, SIZE_MAX, &entries, &(Error){0}) ? entries.count : 0;
}

/* Says whether any files went. A table with an intent is left to whoever will finish or undo that commit. */
static bool give_up(KeptVersion version) {
    TableFolder *folder = version.folder;
    VersionLog log;
    Error ignored;
    size_t before = count_subfolders(folder);
    bool has_ended = lock_briefly(folder) && access(intent_path(folder).data, F_OK) != 0 &&
                     version_log_read(folder, &log, &ignored) &&
                     version_log_give_up(folder, &log, version.replaced + 1, FATE_NO_ROOM, &ignored);
    if (has_ended) {
        table_folder_tidy_and_unlock(folder);
    }
    table_folder_unlock(folder);
    return has_ended && count_subfolders(folder) < before;
}

static bool reclaim(Str warehouse, Str path, bool needs_one) {
    Sweep sweep;
    bool has_freed = false;
    if (sweep_begin(&sweep, warehouse)) {
        struct stat facts = {0};
        Str place = nearest_existing(sweep.arena, path, &facts);
        KeptVersions versions = find_versions(&sweep, place, facts.st_dev);
        for (size_t at = 0; at < versions.count && ((needs_one && !has_freed) || is_nearly_full(place)); at++) {
            has_freed |= give_up(versions.items[at]);
        }
    }
    sweep_end(&sweep);
    last_reclaimed = has_freed ? table_clock() : last_reclaimed;
    return has_freed;
}

void reclaim_if_nearly_full(Str control) {
    if (control.data && is_nearly_full(control)) {
        pthread_mutex_lock(&reclaim_lock);
        reclaim(file_scope()->retention.warehouse, control, false);
        pthread_mutex_unlock(&reclaim_lock);
    }
}

/* Tasks meet a full disk together, and the room that one makes is for all. So one that finds nothing left to delete
 * still tries again, for a moment. */
bool reclaim_for_failed_write(const Retention *retention, Str path) {
    if (!path.size || path.data[0] != '/') {
        path = STR(".");
    }
    int64_t failed_at = table_clock();
    pthread_mutex_lock(&reclaim_lock);
    bool has_room = last_reclaimed >= failed_at || reclaim(retention->warehouse, path, true);
    bool was_just_made = last_reclaimed && failed_at - last_reclaimed < room_lasts;
    pthread_mutex_unlock(&reclaim_lock);
    if (!has_room && was_just_made) {
        usleep(PAUSE_MICROSECONDS);
    }
    return has_room || was_just_made;
}

/* ---- Expiry. ---- */

static bool is_time_to_sweep(int64_t now) {
    pthread_mutex_lock(&reclaim_lock);
    bool is_due = !last_swept || now - last_swept >= sweep_interval;
    last_swept = is_due ? now : last_swept;
    pthread_mutex_unlock(&reclaim_lock);
    return is_due;
}

/* It starts anywhere, so that short jobs between them reach every table of a large warehouse. */
void reclaim_expired(Str control) {
    int64_t now = table_clock();
    if (!control.data || !is_time_to_sweep(now)) {
        return;
    }
    Sweep sweep;
    StrList controls = {0};
    if (sweep_begin(&sweep, file_scope()->retention.warehouse)) {
        controls = find_controls(&sweep, control);
    }
    for (size_t step = 0; step < MIN(controls.count, (size_t)TABLES_PER_SWEEP); step++) {
        Str other = controls.items[(hash_integer((uint64_t)now) + step) % controls.count];
        TableFolder *folder = str_equal(other, control) ? NULL : table_folder_of_control(sweep.arena, other);
        if (folder && has_leftovers(folder)) {
            table_folder_tidy(folder);
        }
    }
    sweep_end(&sweep);
}
