/* lease.c: keeping a lease, and judging those of others. */
#include "table/hive/s3/lease.h"

#include "base/hash.h"
#include "base/os/system.h"
#include "base/os/uuid.h"
#include "io/file_scope.h"
#include "table/hive/s3/state.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITES_PER_TERM = 4 };

/* The hexadecimal numbers that begin a name. */
typedef enum NamePart { PART_TERM, PART_START, PART_MACHINE, PART_PROCESS } NamePart;

struct Lease {
    Lease *next; /* among those that are kept */
    Budget *budget;
    Str name;
    Str path;
    bool is_writers;
    FileScope scope;
    Cancel stop;
    pthread_cond_t stopping;
    pthread_t thread;
};

static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;
static Lease *kept; /* by this process */

Str lease_name(const Lease *lease) { return lease->name; }

static uint64_t part_of(Str name, NamePart wanted) {
    char *next = (char *)name.data;
    uint64_t value = 0;
    for (unsigned part = 0; part <= wanted; part++) {
        value = strtoull(next + (*next == '-'), &next, 16);
    }
    return value;
}

int64_t lease_term(Str name) { return (int64_t)(part_of(name, PART_TERM) & INT32_MAX); }
int64_t lease_start(Str name) { return (int64_t)(part_of(name, PART_START) & INT64_MAX); }

/* The same for all processes that mean the same by a process id. If that cannot be known, it is this process's own. */
static uint64_t this_machine(void) {
    uint64_t id;
    return os_process_namespace(&id) ? id : hash_combine((uintptr_t)&kept, (uint64_t)getpid());
}

static bool is_kept(Str name) {
    pthread_mutex_lock(&kept_lock);
    const Lease *lease = kept;
    while (lease && !str_equal(lease->name, name)) {
        lease = lease->next;
    }
    pthread_mutex_unlock(&kept_lock);
    return lease;
}

bool lease_is_alive(Str name, FileStatus status, int64_t now) {

    pid_t process = (pid_t)(part_of(name, PART_PROCESS) & INT32_MAX);
    bool is_here = this_machine() == part_of(name, PART_MACHINE);
    if (is_here && process == getpid()) {
        return status.exists && is_kept(name);
    }
    bool is_gone = is_here && kill(process, 0) != 0 && errno == ESRCH;
    return status.exists && !is_gone && now - status.modified / 1000000000 <= lease_term(name);
}

/* A failure is not the end, since the next write may be in time. */
static void renew(const Lease *lease) {
    Error ignored;
    ObjectVersion version;
    Arena *arena = arena_create(lease->budget, &ignored);
    bool done;
    if (arena && object_get(arena, lease->path, &version, &ignored) && version.tag.data &&
        object_put_if(arena, lease->path, &version, &done, &ignored) && !done && !lease->is_writers) {
        /* A reader has not yet found how the store spells a condition. Finding out writes the lease. */
        UNUSED bool renewed = object_check_conditions(arena, lease->path, lease->name, &ignored);
    }
    arena_free(arena);
}

/* Says whether it is time for another write. */
static bool rest(Lease *lease) {
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    int64_t milliseconds = due.tv_nsec / 1000000 + lease_term(lease->name) * 1000 / WRITES_PER_TERM;
    due = (struct timespec){.tv_sec = due.tv_sec + milliseconds / 1000, .tv_nsec = milliseconds % 1000 * 1000000};
    pthread_mutex_lock(&kept_lock);
    while (!lease->stop.requested && pthread_cond_clockwait(&lease->stopping, &kept_lock, CLOCK_MONOTONIC, &due) == 0) {
    }
    pthread_mutex_unlock(&kept_lock);
    return !lease->stop.requested;
}

static void *keep(void *argument) {
    Lease *lease = argument;
    file_scope_enter(&lease->scope);
    while (rest(lease)) {
        renew(lease);
    }
    return NULL;
}

void lease_stop(Lease *lease) {
    pthread_mutex_lock(&kept_lock);
    Lease **link = &kept;
    while (*link != lease) {
        link = &(*link)->next;
    }
    *link = lease->next;
    lease->stop.requested = true;
    pthread_cond_signal(&lease->stopping);
    pthread_mutex_unlock(&kept_lock);
    pthread_join(lease->thread, NULL);
    pthread_cond_destroy(&lease->stopping);
}

static bool start_keeping(Lease *lease, Error *err) {
    pthread_mutex_lock(&kept_lock);
    int failure = pthread_create(&lease->thread, NULL, keep, lease);
    if (!failure) {
        lease->next = kept;
        kept = lease;
    }
    pthread_mutex_unlock(&kept_lock);
    return !failure || error_set(err, ERR_CANNOT_START_THREAD, param_text("reason", strerror(failure)));
}

Lease *lease_take(Arena *arena, Str root, const char *prefix, int64_t now, Error *err) {
    int64_t term;
    Str id;
    if (!objects_lease_seconds(root, &term, err) || !uuid_random(arena, &id, err)) {
        return NULL;
    }
    Lease *lease = ARENA_NEW(arena, Lease);
    lease->budget = arena_budget(arena);
    lease->name = arena_format(arena, "%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%x-%s", (uint64_t)term, (uint64_t)now,
                               this_machine(), (unsigned)getpid(), id.data + strlen("00000000-0000-0000-0000-"));
    lease->path = object_of_control(arena, root, arena_format(arena, "%s%s", prefix, lease->name.data).data);
    lease->is_writers = strcmp(prefix, WRITER_PREFIX) == 0;
    lease->scope = (FileScope){.access = file_scope()->access, .cancel = &lease->stop};
    lease->stopping = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (!start_keeping(lease, err)) {
        return NULL;
    }
    /* With a store that ignores conditions, two writers would both get the lock. */
    if (object_put_if(arena, lease->path, &(ObjectVersion){.contents = lease->name}, &(bool){0}, err) &&
        (!lease->is_writers || object_check_conditions(arena, lease->path, lease->name, err))) {
        return lease;
    }
    lease_stop(lease);
    return NULL;
}
