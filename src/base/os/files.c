/* files.c: files and folders on Linux. */
#include "base/os/files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <linux/limits.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

bool os_exchange_paths(Str a, Str b) { return renameat2(AT_FDCWD, a.data, AT_FDCWD, b.data, RENAME_EXCHANGE) == 0; }

int os_sync_file_system(int descriptor) { return syncfs(descriptor); }

void os_start_writeback(int descriptor, uint64_t offset, uint64_t size) {
    (void)sync_file_range(descriptor, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t os_modified_time(const struct stat *facts) { return nanoseconds(facts->st_mtim); }
uint64_t os_changed_time(const struct stat *facts) { return nanoseconds(facts->st_ctim); }

bool os_mount_of(Str path, MountId *id) {
    struct statx facts;
    if (statx(AT_FDCWD, path.data, 0, STATX_MNT_ID, &facts) != 0) {
        return false;
    }
    *id = (MountId){.mount = facts.stx_mnt_id, .device = makedev(facts.stx_dev_major, facts.stx_dev_minor)};
    return true;
}

StrList os_mount_points(Arena *arena) {
    StrList points = {0};
    list_push(arena, &points, STR("/"));
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table) {
        return points;
    }
    struct mntent entry;
    char text[2 * PATH_MAX];
    while (getmntent_r(table, &entry, text, sizeof(text))) {
        list_push(arena, &points, arena_str(arena, str_from(entry.mnt_dir)));
    }
    endmntent(table);
    return points;
}

static void copy_attribute(Str folder, Str model, const char *name) {
    char value[XATTR_SIZE_MAX];
    ssize_t size = getxattr(model.data, name, NULL, 0);
    size = size > 0 ? getxattr(model.data, name, value, (size_t)size) : size;
    if (size > 0) {
        (void)setxattr(folder.data, name, value, (size_t)size, 0);
    }
}

void os_copy_access_lists(Str folder, Str model) {
    copy_attribute(folder, model, "system.posix_acl_access");
    copy_attribute(folder, model, "system.posix_acl_default");
}

static struct flock one_byte(uint64_t byte, short type) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)byte, .l_len = 1};
}

bool os_lock_byte(int descriptor, uint64_t byte, short type) {
    struct flock range = one_byte(byte, type);
    return fcntl(descriptor, F_OFD_SETLK, &range) == 0;
}

bool os_byte_is_unlocked(int descriptor, uint64_t byte) {
    struct flock range = one_byte(byte, F_WRLCK);
    return fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type == F_UNLCK;
}

bool os_name_matches(const char *pattern, const char *name) { return fnmatch(pattern, name, FNM_EXTMATCH) == 0; }
