/* bytes_cluster.c: each thread is a node. A task shares no pointer with the driver but those to its objects, which lie
 * in pages that cannot be written. */
#include "base/memory/growable.h"
#include "cluster/cluster.h"
#include "cluster/task_server.h"

#include <pthread.h>
#include <sys/mman.h>

typedef struct BytesCluster {
    Cluster cluster;
    ThreadPool *pool;
    Budget *budget;
    pthread_mutex_t lock; /* over the objects */
    Growable objects;     /* a Str for each id */
} BytesCluster;

typedef struct BytesStageRun {
    BytesCluster *cluster;
    const StageDescriptor *descriptor;
    pthread_mutex_t lock; /* over the calls of `receive`, and the rest */
    bool failed;
    Error failure;
} BytesStageRun;

/* Absent if there is none. With `takes`, it is the caller's to unmap. */
static Str find_object(BytesCluster *cluster, ShuffleObjectId id, bool takes) {
    pthread_mutex_lock(&cluster->lock);
    Str *slot = id < cluster->objects.size / sizeof(Str) ? (Str *)cluster->objects.data + id : &(Str){0};
    Str bytes = *slot;
    *slot = takes ? (Str){0} : bytes;
    pthread_mutex_unlock(&cluster->lock);
    return bytes;
}

static bool store_object(BytesCluster *cluster, ShuffleObjectId id, Str bytes, Error *err) {
    pthread_mutex_lock(&cluster->lock);
    bool ok = growable_zero_to(&cluster->objects, (id + 1) * sizeof(Str), err);
    void *pages = ok ? mmap(NULL, bytes.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : NULL;
    ok = ok && (pages != MAP_FAILED || budget_refuse(cluster->budget, bytes.size, err));
    if (ok) {
        mprotect(memcpy(pages, bytes.data, bytes.size), bytes.size, PROT_READ);
        ((Str *)cluster->objects.data)[id] = (Str){.data = pages, .size = bytes.size};
    }
    pthread_mutex_unlock(&cluster->lock);
    return ok;
}

static bool run_task(BytesStageRun *running, TaskServer *server, size_t task, uint32_t node, Arena *arena, Error *err) {
    const StageDescriptor *descriptor = running->descriptor;
    TaskRequest request = {.stage = descriptor->bytes,
                           .task = descriptor->tasks[task].bytes,
                           .objects = {0},
                           .object_count = descriptor->object_count,
                           .cancel = descriptor->cancel};
    for (size_t at = 0; at < descriptor->tasks[task].objects.count; at++) {
        list_push(arena, &request.objects,
                  find_object(running->cluster, descriptor->tasks[task].objects.items[at].id, false));
    }
    TaskAnswer answer = task_server_run(server, &request, arena);
    for (uint32_t at = 0; at < descriptor->object_count; at++) {
        ShuffleObjectId id = descriptor->first_object + task * descriptor->object_count + at;
        if (answer.objects[at].size && !store_object(running->cluster, id, answer.objects[at], err)) {
            return false;
        }
    }
    pthread_mutex_lock(&running->lock);
    descriptor->receive(descriptor->context, task, node, answer.report);
    pthread_mutex_unlock(&running->lock);
    return true;
}

static void run_node(void *context, size_t node) {
    BytesStageRun *running = context;
    Error err;
    Arena *arena = arena_create(running->cluster->budget, &err);
    TaskServer *server = arena ? task_server_new(arena) : NULL;
    bool ok = server;
    for (size_t task = node; ok && task < running->descriptor->task_count;
         task += running->cluster->cluster.parallelism) {
        Arena *own = arena_child(arena);
        ok = run_task(running, server, task, (uint32_t)node, own, &err);
        arena_free(own);
    }
    arena_free(arena);
    if (!ok) {
        pthread_mutex_lock(&running->lock);
        running->failed = true;
        running->failure = err;
        pthread_mutex_unlock(&running->lock);
    }
}

static bool run(Cluster *self, const StageDescriptor *descriptor, UNUSED Arena *scratch, Error *err) {
    BytesStageRun running = {
        .cluster = (BytesCluster *)self, .descriptor = descriptor, .lock = PTHREAD_MUTEX_INITIALIZER};
    thread_pool_run(running.cluster->pool, MIN(self->parallelism, descriptor->task_count), run_node, &running);
    if (running.failed) {
        *err = running.failure;
    }
    return !running.failed;
}

static bool fetch(Cluster *self, ShuffleObjectId object, Arena *arena, Str *bytes, Error *err) {
    Str stored = find_object((BytesCluster *)self, object, false);
    char *copy = arena_try(arena, stored.size, 1, err);
    *bytes = (Str){.data = copy ? memcpy(copy, stored.data, stored.size) : NULL, .size = stored.size};
    return copy;
}

static void release(Cluster *self, ShuffleObjectId object) {
    Str bytes = find_object((BytesCluster *)self, object, true);
    if (bytes.data) {
        munmap((void *)bytes.data, bytes.size);
    }
}

static bool node_is_lost(UNUSED Cluster *self, UNUSED uint32_t node) { return false; }

static void stop(void *resource) {
    BytesCluster *cluster = resource;
    for (ShuffleObjectId id = 0; id < cluster->objects.size / sizeof(Str); id++) {
        release(&cluster->cluster, id);
    }
    cluster->objects.size = 0;
}

Cluster *cluster_in_process(Arena *arena, ThreadPool *pool) {
    BytesCluster *cluster = ARENA_NEW(arena, BytesCluster);
    *cluster = (BytesCluster){.cluster = {.parallelism = thread_pool_size(pool),
                                          .run = run,
                                          .fetch = fetch,
                                          .release = release,
                                          .node_is_lost = node_is_lost},
                              .pool = pool,
                              .budget = arena_budget(arena),
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    growable_init(&cluster->objects, arena);
    arena_defer(arena, stop, cluster);
    return &cluster->cluster;
}
