/* system.c: /proc, /sys and glibc. */
#include "base/os/system.h"

#include "base/hash.h"
#include "base/os/machine/cgroup.h"

#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { LINE_SIZE = 64 };

static bool read_first_line(const char *path, char line[LINE_SIZE]) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    bool found = fgets(line, LINE_SIZE, file);
    fclose(file);
    return found;
}

size_t os_memory_limit(void) {
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t group = cgroup_limits().memory;
    return MIN(machine, group);
}

size_t os_resident_size(void) {
    char line[LINE_SIZE];
    if (!read_first_line("/proc/self/statm", line)) {
        return 0;
    }
    const char *resident_pages = line + strcspn(line, " ");
    return strtoull(resident_pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

void os_prefer_huge_pages(void *start, size_t size) { madvise(start, size, MADV_HUGEPAGE); }

void os_trim_malloc(void) { malloc_trim(0); }

Str os_program_path(Arena *arena) {
    char path[PATH_MAX];
    ssize_t size = readlink("/proc/self/exe", path, sizeof(path));
    return size > 0 ? arena_str(arena, (Str){.data = path, .size = (size_t)size}) : (Str){0};
}

bool os_process_namespace(uint64_t *id) {
    char boot[LINE_SIZE];
    struct stat processes;
    struct utsname system;
    if (!read_first_line("/proc/sys/kernel/random/boot_id", boot) || stat("/proc/self/ns/pid", &processes) != 0 ||
        uname(&system) != 0) {
        return false;
    }
    *id = hash_combine(hash_combine(hash_bytes(boot, strlen(boot)), processes.st_ino),
                       hash_bytes(system.nodename, strlen(system.nodename)));
    return true;
}

const char *os_error_text(int code, char room[OS_ERROR_TEXT_SIZE]) {
    return strerror_r(code, room, OS_ERROR_TEXT_SIZE);
}

void os_sort(void *items, size_t count, size_t size, int (*compare)(const void *a, const void *b, void *context),
             void *context) {
    qsort_r(items, count, size, compare, context);
}

void os_wait_for_file_time_after(int64_t time) {
    enum { LONGEST_TICK_NANOSECONDS = 10000000, PAUSE_MICROSECONDS = 200 };
    for (struct timespec clock; clock_gettime(CLOCK_REALTIME_COARSE, &clock) == 0; usleep(PAUSE_MICROSECONDS)) {
        int64_t ahead = time - ((int64_t)clock.tv_sec * 1000000000 + clock.tv_nsec);
        if (ahead < 0 || ahead > LONGEST_TICK_NANOSECONDS) {
            return;
        }
    }
}
