/* departures.c: fingerprints of trees, and the permissions of a generation. */
#include "table/hive/local/departures.h"

#include "base/hash.h"
#include "table/hive/listing/listing.h"
#include "table/hive/local/folders.h"

#include <sys/stat.h>

static bool add_fingerprint(Arena *scratch, Str path, FileStatus status, uint64_t *sum, Error *err) {
    FolderEntries entries = {0};
    if (!status.is_folder) {
        *sum += hash_combine(hash_combine(status.inode, status.size), (uint64_t)status.modified);
        return true;
    }
    bool ok = folder_list(scratch, path.data, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        ok = file_name_is_hidden(entry->name) ||
             add_fingerprint(scratch, path_join(scratch, path, entry->name), entry->status, sum, err);
    }
    return ok;
}

static bool take_fingerprint(Arena *arena, Str path, uint64_t *fingerprint, Error *err) {
    struct stat link;
    FileStatus status;
    *fingerprint = 0;
    if (lstat(path.data, &link) == 0 && S_ISLNK(link.st_mode)) { /* what it leads to stays where it is */
        return true;
    }
    Arena *scratch = arena_child(arena);
    bool ok = path_status(path.data, &status, err) && add_fingerprint(scratch, path, status, fingerprint, err);
    arena_free(scratch);
    return ok;
}

bool departures_watch(Arena *scratch, Departures departures, Error *err) {
    for (size_t at = 0; at < departures.count; at++) {
        Departure *departure = &departures.items[at];
        if (!departure->is_watched && !take_fingerprint(scratch, departure->path, &departure->fingerprint, err)) {
            return false;
        }
        departure->is_watched = true;
    }
    return true;
}

bool departures_check(Arena *scratch, Departures departures, Error *err) {
    for (size_t at = 0; at < departures.count; at++) {
        const Departure *departure = &departures.items[at];
        uint64_t now = departure->fingerprint;
        if (departure->is_watched && !take_fingerprint(scratch, departure->retired, &now, err)) {
            return false;
        }
        if (now != departure->fingerprint) {
            return error_set(err, ERR_CONCURRENT_WRITE, param_str("path", departure->path));
        }
    }
    return true;
}

/* A file that is moved aside leaves the folders that kept others from it, so its new one must do the same. */
void departures_protect(Arena *scratch, Departures departures, Str generation, Str root) {
    Str previous = {0};
    folder_copy_access(generation, root);
    for (size_t at = 0; at < departures.count; at++) {
        Str parent = path_parent(scratch, departures.items[at].path);
        for (Str barrier = parent; !path_is_within(generation, barrier) && !path_is_within(previous, barrier);) {
            folder_restrict(generation, barrier);
            barrier = path_parent(scratch, barrier);
        }
        previous = parent;
    }
}
