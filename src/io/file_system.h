/* file_system.h: the one interface to files. A path is a NUL-terminated local path, a `file:` URI, or a URI whose
 * scheme has a file system in the registry (file_driver.h), such as `s3a://`. Any other path goes to the local file
 * system, which refuses it with an error that names the scheme. Every failure names the path and the cause.
 *
 * File systems differ. Code that depends on a difference asks for the capability that it needs, never for a scheme.
 *
 * An object store needs the thread to be in a scope (file_scope.h). There a file appears when it is synced, in place
 * of any other of its name. */
#pragma once

#include "base/memory/list.h"

typedef struct File File;
typedef struct FileSystem FileSystem;

typedef enum FileCapability {
    /* The operating system takes the path: it has links, locks and permissions, and can hold a SQLite database. Other
     * machines may not see it. Every other path is a URI of the form scheme://authority/path. */
    FILES_ARE_LOCAL = 1 << 0,
    /* Each read is a request over a network, so few large reads are far quicker than many small ones. */
    FILES_HAVE_HIGH_LATENCY = 1 << 1,
    /* A folder is made and removed, and can be empty. Without this it exists only while a file lies under it. */
    FILES_HAVE_FOLDERS = 1 << 2,
    /* A rename, of a folder too, is one quick step. Without this it is a copy and a deletion. */
    FILES_RENAME_ATOMICALLY = 1 << 3,
    /* FileStatus.inode changes whenever the contents do, so it alone tells versions apart. */
    FILES_HAVE_CONTENT_TAGS = 1 << 4,
    /* One listing gives a whole tree. The listing, copying and deleting calls of objects.h work. */
    FILES_LIST_BY_PREFIX = 1 << 5,
    /* A write can depend on a file's version, from which leases are built. The conditional calls of objects.h work. */
    FILES_WRITE_CONDITIONALLY = 1 << 6,
} FileCapability;

/* Never NULL. Two paths are in one file system if the pointers are equal. */
const FileSystem *path_file_system(Str path);
bool path_has(Str path, FileCapability capability);
/* Refuses a URI that is malformed for its file system, without quoting any password in it. */
MUST_USE bool path_check(Str path, Error *err);

typedef struct FileStatus {
    bool exists;
    bool is_folder;
    uint64_t size;
    int64_t modified; /* nanoseconds since the epoch */
    /* The same for the last change of any kind, a rename too. No program can set it back. 0 in an object store, and in
     * a status that has come from another process. */
    int64_t changed;
    uint64_t inode; /* stays with a file or folder through renames */
} FileStatus;

/* The part of a file that is being read. `path` is NULL where there is none. */
typedef struct FileRange {
    const char *path;
    uint64_t offset;
    uint64_t size;
} FileRange;

typedef struct FolderEntry {
    Str name;
    FileStatus status;
} FolderEntry;

typedef LIST_OF(FolderEntry) FolderEntries;

/* A missing path is no failure: `exists` is false. Links are followed. */
MUST_USE bool path_status(const char *path, FileStatus *status, Error *err);
/* Sorted by name. A missing folder has no entries. */
MUST_USE bool folder_list(Arena *arena, const char *path, FolderEntries *entries, Error *err);
/* Makes the parents too. A folder that exists is no failure. */
MUST_USE bool folder_create(const char *path, Error *err);
/* Removes a file or a whole tree, following no links. A missing path is no failure. */
MUST_USE bool path_remove(const char *path, Error *err);

/* Of a file, within one file system. */
MUST_USE bool path_rename(const char *from, const char *to, Error *err);

MUST_USE File *file_open(const char *path, Error *err);
/* Opens a file that a listing found with `status`, which saves a remote file system a request. */
MUST_USE File *file_open_listed(Str path, FileStatus status, Error *err);
/* Fails if the file exists. */
MUST_USE File *file_create(const char *path, Error *err);
/* NULL is ignored. Data that was not synced may be lost in a crash. */
void file_close(File *file);

const char *file_path(const File *file);
/* As it was when the file was opened. */
FileStatus file_status(const File *file);

/* Reads exactly `size` bytes. Several threads may read one file. */
MUST_USE bool file_read(File *file, uint64_t offset, void *into, size_t size, Error *err);
/* Hints, which let an object store be asked seldom and for much: a range that will be read in order, along with the
 * others that are expected; and that none of them is any longer. */
void file_expect(File *file, uint64_t offset, uint64_t size);
void file_forget(File *file);
/* Appends, unbuffered. Large writes start on their way to the disk at once, so that the sync has little left to do. */
MUST_USE bool file_write(File *file, const void *data, size_t size, Error *err);
MUST_USE bool file_sync(File *file, Error *err);
/* For many small files, syncing all at once is far quicker than each alone. The first call puts off the sync of a file
 * where it can; the second syncs every file on the same file system, closed ones too. */
MUST_USE bool file_sync_later(File *file, Error *err);
MUST_USE bool file_sync_all(File *file, Error *err);

/* The whole of a small file, followed by a NUL. */
MUST_USE bool file_read_all(Arena *arena, const char *path, Str *contents, Error *err);

Str path_join(Arena *arena, Str folder, Str name);

/* All before the last slash of an absolute path, or "/"; and all after it. */
Str path_parent(Arena *arena, Str path);
Str path_name(Str path);
/* Whether `path` is `folder` or lies under it. */
bool path_is_within(Str path, Str folder);

/* What comes before `:/`, or absent for a plain path. */
Str path_scheme(Str path);
/* Of `s3a://bucket/key`: `bucket/key`, which is the same under each scheme of one file system; `bucket`; and the size
 * of `s3a://bucket`. A local path is its own, has an empty authority, and gives 0. */
Str path_without_scheme(Str path);
Str path_authority(Str path);
size_t path_root_size(Str path);

/* The part of `path` that the operating system takes: all of a plain path, or what follows `file:`. */
MUST_USE const char *path_local(const char *path, Error *err);

/* "Cannot <operation> <path>: <what errno says>". Returns false. */
bool error_from_errno(Error *err, const char *operation, const char *path);
/* FAILED_READ_FILE, for contents that make no sense. The cause is a clause with no full stop. Returns false. */
PRINTF_LIKE(3) bool error_corrupt(Error *err, const File *file, const char *cause, ...);
