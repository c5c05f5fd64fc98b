/* local_files.c: the operating system's own files. */
#include "base/os/files.h"
#include "io/file_driver.h"
#include "io/file_scope.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE_BEHIND_SIZE = 1 << 20, REMOVE_OPEN_FOLDERS = 16 };

enum { SMALL_FILE_SIZE = 120 << 10 };

typedef struct LocalFile {
    File base;
    int descriptor;
    char *contents; /* of a small file, or NULL */
    uint64_t written;
    uint64_t started; /* the bytes that are already on their way to the disk */
    char path[];
} LocalFile;

static const FileDriver local_file_driver;

static FileStatus status_from(const struct stat *facts) {
    uint64_t modified = os_modified_time(facts);
    return (FileStatus){.exists = true,
                        .is_folder = S_ISDIR(facts->st_mode),
                        .size = (uint64_t)facts->st_size,
                        .modified = (int64_t)modified,
                        .changed = (int64_t)os_changed_time(facts),
                        .inode = facts->st_ino};
}

static bool is_missing(void) { return errno == ENOENT || errno == ENOTDIR; }

static bool local_status(const char *path, FileStatus *status, Error *err) {
    struct stat facts;
    *status = (FileStatus){0};
    if (stat(path, &facts) != 0) {
        return is_missing() || error_from_errno(err, "examine", path);
    }
    *status = status_from(&facts);
    return true;
}

/* Leaves the cause of a failure in errno. An entry that vanishes meanwhile, or is a broken link, is left out. */
static bool read_entries(Arena *arena, DIR *folder, FolderEntries *entries) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry) {
            return errno == 0;
        }
        Str name = str_from(entry->d_name);
        struct stat facts;
        if (str_is(name, ".") || str_is(name, "..")) {
            continue;
        }
        if (fstatat(dirfd(folder), entry->d_name, &facts, 0) == 0) {
            list_push(arena, entries, (FolderEntry){.name = arena_str(arena, name), .status = status_from(&facts)});
        } else if (!is_missing()) {
            return false;
        }
    }
}

static bool local_list(Arena *arena, const char *path, FolderEntries *entries, Error *err) {
    DIR *folder = opendir(path);
    if (!folder) {
        return errno == ENOENT || error_from_errno(err, "list", path);
    }
    bool ok = read_entries(arena, folder, entries) || error_from_errno(err, "list", path);
    closedir(folder);
    return ok;
}

/* The permissions to create something with, of the `widest` that its kind may have. */
static mode_t creation_mode(mode_t widest) {
    int mask = file_access_umask(file_scope()->access);
    return mask == UMASK_OF_PROCESS ? widest : widest & ~(mode_t)mask;
}

/* Where the statement has a umask of its own, gives back what the process's took from something just created. */
static bool grant_mode(const char *path, mode_t mode) {
    if (file_access_umask(file_scope()->access) == UMASK_OF_PROCESS) {
        return true;
    }
    struct stat facts;
    return stat(path, &facts) == 0 &&
           ((facts.st_mode & mode) == mode || chmod(path, (facts.st_mode & ALLPERMS) | mode) == 0);
}

static bool make_one_folder(const char *path) {
    struct stat facts;
    mode_t mode = creation_mode(0777);
    do {
        if (mkdir(path, mode) == 0) {
            return grant_mode(path, mode);
        }
    } while (retention_make_room(path));
    int cause = errno;
    bool is_there = stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
    errno = cause;
    return is_there;
}

static bool local_create_folder(const char *path, Error *err) {
    if (make_one_folder(path)) {
        return true;
    }
    char parent[PATH_MAX];
    if (errno != ENOENT || !path[0] || snprintf(parent, sizeof(parent), "%s", path) >= PATH_MAX) {
        return error_from_errno(err, "create the folder", path);
    }
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!make_one_folder(parent)) {
            return error_from_errno(err, "create the folder", parent);
        }
        *slash = '/';
    }
    return make_one_folder(path) || error_from_errno(err, "create the folder", path);
}

static int remove_visited(const char *path, UNUSED const struct stat *facts, UNUSED int kind, UNUSED struct FTW *walk) {
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

static bool local_remove(const char *path, Error *err) {
    return nftw(path, remove_visited, REMOVE_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || is_missing() ||
           error_from_errno(err, "remove", path);
}

static bool local_rename(const char *from, const char *to, Error *err) {
    return rename(from, to) == 0 || error_from_errno(err, "rename", from);
}

/* A small file is read at once, because the calls for its many pieces would cost more than its bytes do. If that fails,
 * the reads that follow say why. */
static void keep_contents(LocalFile *file) {
    size_t size = file->base.status.size;
    file->contents = size > 0 && size <= SMALL_FILE_SIZE ? malloc(size) : NULL;
    if (file->contents && pread(file->descriptor, file->contents, size, 0) != (ssize_t)size) {
        free(file->contents);
        file->contents = NULL;
    }
}

/* Takes over `descriptor`. */
static File *wrap_descriptor(int descriptor, const char *path, Error *err) {
    struct stat facts;
    size_t path_size = strlen(path) + 1;
    LocalFile *file = fstat(descriptor, &facts) == 0 ? calloc(1, sizeof(LocalFile) + path_size) : NULL;
    if (!file) {
        error_from_errno(err, "open", path);
        close(descriptor);
        return NULL;
    }
    memcpy(file->path, path, path_size);
    file->base = (File){.driver = &local_file_driver, .path = file->path, .status = status_from(&facts)};
    file->descriptor = descriptor;
    keep_contents(file);
    return &file->base;
}

static void local_close(File *file) {
    close(((LocalFile *)file)->descriptor);
    free(((LocalFile *)file)->contents);
    free(file);
}

static File *local_open(const char *path, Error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        return wrap_descriptor(descriptor, path, err);
    }
    if (is_missing()) {
        error_set(err, ERR_FILE_NOT_EXIST, param_text("path", path));
    } else {
        error_from_errno(err, "open", path);
    }
    return NULL;
}

static File *local_create(const char *path, Error *err) {
    mode_t mode = creation_mode(0666);
    int descriptor;
    do {
        descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && retention_make_room(path));
    if (descriptor < 0) {
        error_from_errno(err, "create", path);
        return NULL;
    }
    if (!grant_mode(path, mode)) {
        error_from_errno(err, "set the permissions of", path);
        close(descriptor);
        return NULL;
    }
    return wrap_descriptor(descriptor, path, err);
}

static bool local_read(File *file, uint64_t offset, void *into, size_t size, Error *err) {
    const char *contents = ((LocalFile *)file)->contents;
    if (contents && size > 0 && offset <= file->status.size && size <= file->status.size - offset) {
        return memcpy(into, contents + offset, size);
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(((LocalFile *)file)->descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0) {
            return error_corrupt(err, file, "it was truncated to fewer than %llu bytes",
                                 (unsigned long long)offset + size);
        }
        if (got < 0 && errno != EINTR) {
            return error_from_errno(err, "read", file->path);
        }
        done += (size_t)MAX(got, 0);
    }
    return true;
}

static bool local_write(File *base, const void *data, size_t size, Error *err) {
    LocalFile *file = (LocalFile *)base;
    for (size_t done = 0; done < size;) {
        ssize_t put = write(file->descriptor, (const char *)data + done, size - done);
        if (put < 0 && errno != EINTR && !retention_make_room(file->path)) {
            return error_from_errno(err, "write", file->path);
        }
        done += (size_t)MAX(put, 0);
    }
    file->written += size;
    if (file->written - file->started >= WRITE_BEHIND_SIZE) {
        os_start_writeback(file->descriptor, file->started, file->written - file->started);
        file->started = file->written;
    }
    return true;
}

static bool local_sync_all(File *file, Error *err) {
    return os_sync_file_system(((LocalFile *)file)->descriptor) == 0 || error_from_errno(err, "sync", file->path);
}

static bool local_sync(File *file, Error *err) {
    return fsync(((LocalFile *)file)->descriptor) == 0 || error_from_errno(err, "sync", file->path);
}

static const FileDriver local_file_driver = {
    .close = local_close,
    .read = local_read,
    .write = local_write,
    .sync = local_sync,
    .sync_all = local_sync_all,
};

const FileSystem local_file_system = {
    .description = "the local file system",
    .capabilities = FILES_ARE_LOCAL | FILES_HAVE_FOLDERS | FILES_RENAME_ATOMICALLY,
    .status = local_status,
    .list = local_list,
    .create_folder = local_create_folder,
    .remove = local_remove,
    .rename = local_rename,
    .open = local_open,
    .create = local_create,
};
