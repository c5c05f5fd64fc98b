/* cgroup.c: /proc/self/cgroup names the group in each hierarchy, and /proc/self/mountinfo says where that is seen. */
#include "base/os/machine/cgroup.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* A version 1 hierarchy is known by a controller's name, and that of version 2 by the lack of one. */
typedef struct Hierarchy {
    const char *controller;
    void (*read_limits)(const char *folder, CgroupLimits *limits);
    char *group; /* the process's; from malloc, and NULL if it is in none */
} Hierarchy;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof(path), "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The first two numbers of a file. "max", -1 and whatever is missing are not above 0. */
static void read_numbers(const char *folder, const char *name, int64_t numbers[2]) {
    char line[64] = "", *rest;
    FILE *file = open_in(folder, name);
    if (file) {
        (void)!fgets(line, sizeof(line), file);
        fclose(file);
    }
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static void limit_memory(const char *folder, const char *name, CgroupLimits *limits) {
    int64_t bytes[2];
    read_numbers(folder, name, bytes);
    if (bytes[0] > 0) {
        limits->memory = MIN(limits->memory, (size_t)bytes[0]);
    }
}

static void limit_processors(int64_t quota, int64_t period, CgroupLimits *limits) {
    if (quota > 0 && period > 0) {
        limits->processors = MIN(limits->processors, (size_t)((quota - 1) / period + 1));
    }
}

static void read_version_2(const char *folder, CgroupLimits *limits) {
    int64_t quota_and_period[2];
    read_numbers(folder, "cpu.max", quota_and_period);
    limit_processors(quota_and_period[0], quota_and_period[1], limits);
    limit_memory(folder, "memory.max", limits);
    limit_memory(folder, "memory.high", limits); /* above which the group is all but stopped */
}

static void read_memory_of_version_1(const char *folder, CgroupLimits *limits) {
    limit_memory(folder, "memory.limit_in_bytes", limits);
}

static void read_cpu_of_version_1(const char *folder, CgroupLimits *limits) {
    int64_t quota[2], period[2] = {0};
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    if (quota[0] > 0) {
        read_numbers(folder, "cpu.cfs_period_us", period);
    }
    limit_processors(quota[0], period[0], limits);
}

/* Whether a list with commas has the word. */
static bool lists(const char *list, const char *word) {
    for (size_t size = strlen(word);; list++) {
        if (strncmp(list, word, size) == 0 && (list[size] == ',' || list[size] == '\0')) {
            return true;
        }
        if (!(list = strchr(list, ','))) {
            return false;
        }
    }
}

/* A line of /proc/self/cgroup is NUMBER:CONTROLLERS:GROUP. */
static void note_group(char *line, Hierarchy *hierarchies, size_t count) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    for (size_t at = 0; group && at < count; at++) {
        if (!hierarchies[at].group && lists(controllers, hierarchies[at].controller)) {
            hierarchies[at].group = strdup(group);
        }
    }
}

/* In place. The kernel writes a space in a path as \040. */
static char *unescape(char *path) {
    char *out = path;
    for (const char *in = path; *in; out++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out = (char)((in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0'));
            in += 4;
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
    return path;
}

typedef struct Mount {
    const char *group; /* the one that is seen at `folder` */
    const char *folder;
    const char *controllers;
} Mount;

/* A line of mountinfo is ID PARENT DEVICE ROOT FOLDER OPTIONS... - TYPE SOURCE OPTIONS. False if it is no cgroup's. */
static bool parse_mount(char *line, Mount *mount) {
    char *tail = strstr(line, " - "), *fields[5];
    if (!tail) {
        return false;
    }
    *tail = '\0';
    tail += strlen(" - ");
    for (size_t at = 0; at < COUNT_OF(fields); at++) {
        fields[at] = strsep(&line, " ");
    }
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    const char *options = strsep(&tail, "\n");
    if (!fields[4] || !options) {
        return false;
    }
    bool is_version_2 = strcmp(type, "cgroup2") == 0;
    *mount = (Mount){
        .group = unescape(fields[3]), .folder = unescape(fields[4]), .controllers = is_version_2 ? "" : options};
    return is_version_2 || strcmp(type, "cgroup") == 0;
}

/* From the process's group up to the one that is mounted, if that is an ancestor of it. */
static void read_groups(const char *root, const Mount *mount, const Hierarchy *hierarchy, CgroupLimits *limits) {
    size_t shared = strcmp(mount->group, "/") == 0 ? 0 : strlen(mount->group);
    if (strncmp(hierarchy->group, mount->group, shared) != 0) {
        return;
    }
    const char *below = strcmp(hierarchy->group + shared, "/") == 0 ? "" : hierarchy->group + shared;
    bool is_outside = (*below && *below != '/') || strncmp(below, "/../", strlen("/../")) == 0;
    char folder[PATH_MAX];
    if (is_outside || snprintf(folder, sizeof(folder), "%s%s%s", root, mount->folder, below) >= PATH_MAX) {
        return;
    }
    hierarchy->read_limits(folder, limits);
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(mount->folder), '/'));) {
        *slash = '\0';
        hierarchy->read_limits(folder, limits);
    }
}

CgroupLimits cgroup_read_limits(const char *root) {
    Hierarchy hierarchies[] = {{.controller = "", .read_limits = read_version_2},
                               {.controller = "memory", .read_limits = read_memory_of_version_1},
                               {.controller = "cpu", .read_limits = read_cpu_of_version_1}};
    CgroupLimits limits = {.memory = SIZE_MAX, .processors = SIZE_MAX};
    char *line = NULL;
    size_t room = 0;
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) {
        return limits;
    }
    while (getline(&line, &room, groups) > 0) {
        note_group(line, hierarchies, COUNT_OF(hierarchies));
    }
    fclose(groups);
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    while (mounts && getline(&line, &room, mounts) > 0) {
        Mount mount;
        bool is_cgroup = parse_mount(line, &mount);
        for (size_t at = 0; is_cgroup && at < COUNT_OF(hierarchies); at++) {
            if (hierarchies[at].group && lists(mount.controllers, hierarchies[at].controller)) {
                read_groups(root, &mount, &hierarchies[at], &limits);
            }
        }
    }
    if (mounts) {
        fclose(mounts);
    }
    for (size_t at = 0; at < COUNT_OF(hierarchies); at++) {
        free(hierarchies[at].group);
    }
    free(line);
    return limits;
}

static CgroupLimits own_limits;

static void read_own_limits(void) { own_limits = cgroup_read_limits(""); }

CgroupLimits cgroup_limits(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_own_limits);
    return own_limits;
}
