/* files.h: the calls on files and folders that only Linux has. Paths end in a NUL. What fails leaves errno set. */
#pragma once

#include "base/memory/list.h"

#include <sys/stat.h>

/* Swaps two paths in one step. Not every file system can. */
bool os_exchange_paths(Str a, Str b);

/* As fsync, for the whole file system on which the descriptor lies. */
int os_sync_file_system(int descriptor);
/* Starts to write these bytes to the disk, and does not wait. A later sync reports whatever goes wrong. */
void os_start_writeback(int descriptor, uint64_t offset, uint64_t size);

/* In nanoseconds since the epoch. A time past the year 2262 wraps, and still tells one version from the next. */
uint64_t os_modified_time(const struct stat *facts);
uint64_t os_changed_time(const struct stat *facts);

/* Two bind mounts have one device, and two subvolumes one mount. A rename crosses neither. */
typedef struct MountId {
    uint64_t mount;
    uint64_t device;
} MountId;

bool os_mount_of(Str path, MountId *id);
/* Those that the system tells of, and the root. */
StrList os_mount_points(Arena *arena);

/* Gives `folder` the access control lists of `model`, as far as this user may. */
void os_copy_access_lists(Str folder, Str model);

/* A lock on one byte that belongs to the descriptor, not to the process. `type` is F_RDLCK, F_WRLCK or F_UNLCK. It does
 * not wait. */
bool os_lock_byte(int descriptor, uint64_t byte, short type);
/* Whether it is certain that no other descriptor has a lock on the byte. */
bool os_byte_is_unlocked(int descriptor, uint64_t byte);

/* As fnmatch, with alternatives written @(a|b). */
bool os_name_matches(const char *pattern, const char *name);
