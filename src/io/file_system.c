/* file_system.c: sends each call to the file system of its path, or to the driver of its open file. */
#include "io/file_system.h"

#include "base/os/system.h"
#include "io/file_driver.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Replaces `*path` with the part that the file system takes. */
static const FileSystem *find_system(const char **path, Error *err) {
    const FileSystem *system = path_file_system(str_from(*path));
    if (system != &local_file_system) {
        return path_check(str_from(*path), err) ? system : NULL;
    }
    *path = path_local(*path, err);
    return *path ? system : NULL;
}

bool error_from_errno(Error *err, const char *operation, const char *path) {
    char text[OS_ERROR_TEXT_SIZE];
    const char *cause = os_error_text(errno, text);
    return error_set(err, ERR_FILE_SYSTEM_FAILED, param_text("operation", operation), param_text("path", path),
                     param_text("cause", cause));
}

bool error_corrupt(Error *err, const File *file, const char *cause, ...) {
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(text, sizeof(text), cause, arguments);
    va_end(arguments);
    return error_set(err, ERR_FAILED_READ_FILE, param_text("path", file->path), param_text("cause", text));
}

bool path_status(const char *path, FileStatus *status, Error *err) {
    const FileSystem *system = find_system(&path, err);
    return system && system->status(path, status, err);
}

static int compare_entries(const void *a, const void *b) {
    return str_compare(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

bool folder_list(Arena *arena, const char *path, FolderEntries *entries, Error *err) {
    *entries = (FolderEntries){0};
    const FileSystem *system = find_system(&path, err);
    if (!system || !system->list(arena, path, entries, err)) {
        return false;
    }
    if (entries->count > 1) {
        qsort(entries->items, entries->count, sizeof(FolderEntry), compare_entries);
    }
    return true;
}

bool folder_create(const char *path, Error *err) {
    const FileSystem *system = find_system(&path, err);
    return system && system->create_folder(path, err);
}

bool path_remove(const char *path, Error *err) {
    const FileSystem *system = find_system(&path, err);
    return system && system->remove(path, err);
}

bool path_rename(const char *from, const char *to, Error *err) {
    const FileSystem *system = find_system(&from, err);
    const FileSystem *target = system ? find_system(&to, err) : NULL;
    if (!target) {
        return false;
    }
    if (target != system) {
        return error_unsupported(err, "renaming %s to %s, in another file system", from, to);
    }
    return system->rename(from, to, err);
}

bool files_rename(Renames renames, Error *err) {
    const FileSystem *system = renames.count ? path_file_system(renames.items[0].from) : NULL;
    if (system && system->rename_many) {
        return system->rename_many(renames, err);
    }
    bool ok = true;
    for (size_t at = 0; ok && at < renames.count; at++) {
        ok = path_rename(renames.items[at].from.data, renames.items[at].to.data, err);
    }
    return ok;
}

File *file_open(const char *path, Error *err) {
    const FileSystem *system = find_system(&path, err);
    return system ? system->open(path, err) : NULL;
}

File *file_open_listed(Str path, FileStatus status, Error *err) {
    const FileSystem *system = path_file_system(path);
    return system->open_listed ? system->open_listed(path, status, err) : file_open(path.data, err);
}

File *file_create(const char *path, Error *err) {
    const FileSystem *system = find_system(&path, err);
    return system ? system->create(path, err) : NULL;
}

void file_close(File *file) {
    if (file) {
        file->driver->close(file);
    }
}

const char *file_path(const File *file) { return file->path; }

FileStatus file_status(const File *file) { return file->status; }

bool file_read(File *file, uint64_t offset, void *into, size_t size, Error *err) {
    ASSERT(file->driver->read);
    return file->driver->read(file, offset, into, size, err);
}

void file_expect(File *file, uint64_t offset, uint64_t size) {
    if (file->driver->expect) {
        file->driver->expect(file, offset, size);
    }
}

void file_forget(File *file) {
    if (file->driver->forget) {
        file->driver->forget(file);
    }
}

bool file_write(File *file, const void *data, size_t size, Error *err) {
    ASSERT(file->driver->write);
    return file->driver->write(file, data, size, err);
}

bool file_sync(File *file, Error *err) { return file->driver->sync(file, err); }
/* A driver that cannot sync a whole file system syncs each file now. */
bool file_sync_later(File *file, Error *err) { return file->driver->sync_all || file_sync(file, err); }

bool file_sync_all(File *file, Error *err) {
    return file->driver->sync_all ? file->driver->sync_all(file, err) : file_sync(file, err);
}

bool file_read_all(Arena *arena, const char *path, Str *contents, Error *err) {
    File *file = file_open(path, err);
    if (!file) {
        return false;
    }
    size_t size = file->status.size;
    char *data = arena_try(arena, size + 1, 1, err);
    bool ok = data && file_read(file, 0, data, size, err);
    file_close(file);
    if (ok) {
        data[size] = '\0';
        *contents = (Str){.data = data, .size = size};
    }
    return ok;
}
