/* folders.c: subfolders, mounts, syncing and permissions. */
#include "table/hive/local/folders.h"

#include "base/hash.h"
#include "base/os/files.h"
#include "table/hive/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MANY_FOLDERS = 64, GROUP_SHIFT = 3 };

static bool is_subfolder(DIR *folder, const struct dirent *entry) {
    struct stat facts;
    if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) {
        return false;
    }
    return entry->d_type == DT_DIR ||
           (entry->d_type == DT_UNKNOWN && fstatat(dirfd(folder), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(facts.st_mode));
}

bool folder_list_subfolders(Arena *arena, Str path, size_t limit, FolderEntries *entries, Error *err) {
    *entries = (FolderEntries){0};
    DIR *folder = opendir(path.data);
    if (!folder) {
        return errno == ENOENT || errno == ENOTDIR || error_from_errno(err, "list", path.data);
    }
    for (const struct dirent *entry; entries->count < limit && (entry = readdir(folder));) {
        if (is_subfolder(folder, entry)) {
            FolderEntry found = {.name = arena_str(arena, str_from(entry->d_name))};
            found.status = (FileStatus){.exists = true, .is_folder = true};
            list_push(arena, entries, found);
        }
    }
    closedir(folder);
    return true;
}

bool folder_list_links(Arena *arena, Str path, StrList *names, Error *err) {
    *names = (StrList){0};
    DIR *folder = opendir(path.data);
    if (!folder) {
        return error_from_errno(err, "list", path.data);
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat facts;
        if (entry->d_type == DT_LNK ||
            (entry->d_type == DT_UNKNOWN && fstatat(dirfd(folder), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
             S_ISLNK(facts.st_mode))) {
            list_push(arena, names, arena_str(arena, str_from(entry->d_name)));
        }
    }
    closedir(folder);
    return true;
}

uint64_t folder_digest(Str path, size_t limit) {
    DIR *folder = opendir(path.data);
    uint64_t sum = 0;
    size_t count = 0;
    for (const struct dirent *entry; folder && count <= limit && (entry = readdir(folder)); count++) {
        sum += hash_combine(hash_bytes(entry->d_name, strlen(entry->d_name)), entry->d_ino);
    }
    if (folder) {
        closedir(folder);
    }
    return count <= limit ? sum : 0;
}

/* ---- Mounts. ---- */

static MountId nearest_mount(Arena *scratch, Str path) {
    MountId id = {0};
    while (!os_mount_of(path, &id) && path.size > 1) {
        path = path_parent(scratch, path);
    }
    return id;
}

bool paths_share_mount(Arena *scratch, Str a, Str b) {
    MountId first = nearest_mount(scratch, a);
    MountId second = nearest_mount(scratch, b);
    return first.mount == second.mount && first.device == second.device;
}

/* ---- Syncing. ---- */

static bool flush_folder(Str folder, int (*flush)(int descriptor), Error *err) {
    int descriptor = open(folder.data, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno == ENOENT || errno == ENOTDIR || error_from_errno(err, "sync", folder.data);
    }
    /* A file system that cannot sync a folder says so in one of these two ways. */
    bool ok = flush(descriptor) == 0 || errno == EINVAL || errno == EBADF || error_from_errno(err, "sync", folder.data);
    close(descriptor);
    return ok;
}

bool folder_sync(Str folder, Error *err) { return flush_folder(folder, fsync, err); }

/* Syncing a whole file system is quicker than syncing very many of its folders. */
static bool sync_file_systems(StrList folders, Error *err) {
    struct stat facts;
    dev_t synced = 0;
    for (size_t at = 0; at < folders.count; at++) {
        if (stat(folders.items[at].data, &facts) == 0 && facts.st_dev != synced) {
            synced = facts.st_dev;
            if (!flush_folder(folders.items[at], os_sync_file_system, err)) {
                return false;
            }
        }
    }
    return true;
}

bool folders_sync(StrList folders, Error *err) {
    paths_sort_distinct(&folders);
    if (folders.count > MANY_FOLDERS) {
        return sync_file_systems(folders, err);
    }
    for (size_t at = 0; at < folders.count; at++) {
        if (!folder_sync(folders.items[at], err)) {
            return false;
        }
    }
    return true;
}

/* ---- Permissions. ---- */

static mode_t without_group_privileges(mode_t mode) {
    return (mode & ~(mode_t)S_IRWXG) | (mode & (mode & S_IRWXO) << GROUP_SHIFT);
}

static void set_access(Str path, Str model, const struct stat *facts, mode_t mode) {
    bool has_group =
        chown(path.data, facts->st_uid, facts->st_gid) == 0 || chown(path.data, (uid_t)-1, facts->st_gid) == 0;
    mode_t owners = S_ISDIR(facts->st_mode) ? S_IRWXU : 0;
    os_copy_access_lists(path, model);
    (void)chmod(path.data, (has_group ? mode : without_group_privileges(mode)) | owners);
}

void folder_copy_access(Str folder, Str model) {
    struct stat facts;
    if (stat(model.data, &facts) == 0 && S_ISDIR(facts.st_mode)) {
        set_access(folder, model, &facts, facts.st_mode & ALLPERMS);
    }
}

void file_copy_access(Str file, Str model) {
    struct stat facts;
    if (stat(model.data, &facts) == 0) {
        set_access(file, model, &facts, facts.st_mode & ACCESSPERMS);
    }
}

bool folder_is_more_private(Str folder, Str other) {
    struct stat own, others;
    if (stat(folder.data, &own) != 0 || stat(other.data, &others) != 0) {
        return false;
    }
    mode_t admitted = own.st_gid == others.st_gid ? own.st_mode : without_group_privileges(own.st_mode);
    return others.st_mode & ~admitted & (S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
}

void folder_admit_writers(Str folder, Str model) {
    struct stat facts;
    if (stat(model.data, &facts) != 0) {
        return;
    }
    mode_t mode = facts.st_mode & ALLPERMS;
    if (!(mode & S_IWGRP)) {
        mode &= ~(mode_t)S_IRWXG;
    }
    if (!(mode & S_IWOTH)) {
        mode &= ~(mode_t)S_IRWXO;
    }
    set_access(folder, model, &facts, mode);
}

void folder_restrict(Str folder, Str barrier) {
    struct stat own, other;
    if (stat(folder.data, &own) != 0 || stat(barrier.data, &other) != 0) {
        return;
    }
    mode_t mode = own.st_mode & ALLPERMS;
    if (!(other.st_mode & S_IXOTH)) {
        mode &= ~(mode_t)S_IRWXO;
    }
    if (!(other.st_mode & (own.st_gid == other.st_gid ? S_IXGRP : S_IXOTH))) {
        mode &= ~(mode_t)S_IRWXG;
    }
    if (mode != (own.st_mode & ALLPERMS)) {
        (void)chmod(folder.data, mode);
    }
}

void file_copy_folder_access(int descriptor, Str folder) {
    struct stat facts;
    if (stat(folder.data, &facts) != 0) {
        return;
    }
    bool has_group =
        fchown(descriptor, facts.st_uid, facts.st_gid) == 0 || fchown(descriptor, (uid_t)-1, facts.st_gid) == 0;
    mode_t mode = facts.st_mode & DEFFILEMODE;
    (void)fchmod(descriptor, has_group ? mode : without_group_privileges(mode));
}

void file_inherit_group(Str file, Str folder) {
    struct stat facts;
    if (stat(folder.data, &facts) == 0 && facts.st_mode & S_ISGID) {
        (void)!chown(file.data, (uid_t)-1, facts.st_gid);
    }
}
