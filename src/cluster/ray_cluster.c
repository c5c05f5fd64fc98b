/* ray_cluster.c: calls to the host, in the messages of worker/worker.h. Each call has a socket to itself:
 *
 *     engine   JOB (JSON)  ATTACHMENT...
 *     host                                BATCH...  END (a status, then text)
 *
 * Shutting the socket for writing cancels a call. The host still ends it, once its tasks have stopped. */
#include "cluster/ray_cluster.h"

#include "base/os/sockets.h"
#include "base/text/json_text.h"
#include "io/file_scope.h"
#include "io/file_system.h"
#include "worker/interpreter.h"
#include "worker/worker.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { CANCEL_CHECK_MILLISECONDS = 100 };

/* As in host.py. */
typedef enum Status { DONE, NOT_INSTALLED, UNAVAILABLE, TASK_LOST, ROWS_LOST, NOT_SHARED } Status;

typedef struct RayCluster {
    Cluster cluster;
    Budget *budget;
    WorkerPool *host;
    Worker releases; /* a call that never ends, and is sent bare ids */

    pthread_mutex_t lock; /* over the rest */
    time_t surveyed;
    Arena *survey_arena;
    Str lost_nodes; /* a byte for each node */
} RayCluster;

typedef struct RayCall {
    Str job;
    StrList attachments;
    const Cancel *cancel;
    Arena *arena; /* of what is received */
    void (*receive)(void *context, Str bytes);
    void *context;
} RayCall;

static bool take_outcome(Str outcome, Error *err) {
    Str text = str_slice(outcome, MIN(outcome.size, 1), outcome.size);
    Str fields[3] = {0}; /* between NULs */
    for (size_t at = 0; at < COUNT_OF(fields); at++) {
        fields[at] = (Str){.data = text.data, .size = strnlen(text.data, text.size)};
        text = str_slice(text, MIN(fields[at].size + 1, text.size), text.size);
    }
    switch (outcome.size ? (Status)outcome.data[0] : UNAVAILABLE) {
    case DONE: return true;
    case NOT_INSTALLED:
        return error_set(err, ERR_RAY_NOT_INSTALLED, param_str("python", fields[0]), param_str("reason", fields[1]));
    case TASK_LOST: return error_set(err, ERR_CLUSTER_TASK_LOST, param_str("reason", fields[0]));
    case ROWS_LOST: return error_set(err, ERR_LOST_ROWS_NOT_REBUILT, param_str("reason", fields[0]));
    case NOT_SHARED:
        return error_set(err, ERR_PATH_NOT_SHARED, param_str("node", fields[0]), param_str("path", fields[1]),
                         param_str("reason", fields[2]));
    default: return error_set(err, ERR_CLUSTER_UNAVAILABLE, param_str("reason", fields[0]));
    }
}

static bool begin_call(Worker *line, const RayCall *call, Error *err) {
    bool ok = worker_acquire(line, call->arena, err) && worker_send(line, WORKER_JOB, call->job, err);
    for (size_t at = 0; ok && at < call->attachments.count; at++) {
        ok = worker_send(line, WORKER_ATTACHMENT, call->attachments.items[at], err);
    }
    return ok;
}

/* False once it has cancelled the call. */
static bool await_message(const Worker *line, const Cancel *cancel, Error *err) {
    while (cancel_check(cancel, err)) {
        if (poll(&(struct pollfd){.fd = line->socket, .events = POLLIN}, 1, CANCEL_CHECK_MILLISECONDS) > 0) {
            return true;
        }
    }
    shutdown(line->socket, SHUT_WR);
    return false;
}

static bool call_host(RayCluster *ray, const RayCall *call, Error *err) {
    Worker line = {.socket = -1, .pool = ray->host};
    bool ok = begin_call(&line, call, err), cancelled = false;
    WorkerTag tag = WORKER_BATCH;
    Str bytes = {0};
    while (ok && tag == WORKER_BATCH) {
        cancelled = cancelled || !await_message(&line, call->cancel, err);
        ok = worker_receive(&line, call->arena, &tag, &bytes, err);
        if (ok && tag == WORKER_BATCH) {
            call->receive(call->context, bytes);
        }
    }
    (ok && !cancelled ? worker_release : worker_discard)(&line);
    if (!ok && err->condition == ERR_PYTHON_WORKER_EXITED) {
        error_set(
            err, ERR_CLUSTER_UNAVAILABLE,
            param_text("reason", "the process that was connected to it has ended, as it does when the head is lost"));
    }
    return ok && cancel_check(call->cancel, err) && take_outcome(bytes, err);
}

static void keep_answer(void *answer, Str bytes) { *(Str *)answer = bytes; }

/* For a call with one answer at most. */
static bool ask_host(RayCluster *ray, Str job, Arena *arena, Str *answer, Error *err) {
    *answer = (Str){0};
    return call_host(ray,
                     &(RayCall){.job = job,
                                .attachments = {0},
                                .cancel = file_scope()->cancel,
                                .arena = arena,
                                .receive = keep_answer,
                                .context = answer},
                     err);
}

/* ---- What a cluster does. ---- */

static Str describe_stage(Arena *arena, const StageDescriptor *descriptor) {
    Buffer job = {.arena = arena};
    buffer_format(&job,
                  "{\"call\":\"run\",\"attachments\":%zu,\"first_object\":%" PRIu64 ",\"object_count\":%u,\"inputs\":[",
                  1 + descriptor->task_count, descriptor->first_object, descriptor->object_count);
    for (size_t task = 0; task < descriptor->task_count; task++) {
        buffer_append_text(&job, task ? ",[" : "[");
        for (size_t at = 0; at < descriptor->tasks[task].objects.count; at++) {
            const ShuffleObjectUse *use = &descriptor->tasks[task].objects.items[at];
            buffer_format(&job, "%s[%" PRIu64 ",%" PRIu64 ",%u,%d]", at ? "," : "", use->id, use->size, use->node,
                          use->is_broadcast);
        }
        buffer_append_char(&job, ']');
    }
    buffer_append_text(&job, "]}");
    return buffer_str(&job);
}

static void receive_report(void *context, Str bytes) {
    const StageDescriptor *descriptor = context;
    uint32_t task_and_node[2];
    memcpy(task_and_node, bytes.data, sizeof(task_and_node));
    descriptor->receive(descriptor->context, task_and_node[0], task_and_node[1],
                        str_slice(bytes, sizeof(task_and_node), bytes.size));
}

static bool run(Cluster *self, const StageDescriptor *descriptor, Arena *scratch, Error *err) {
    RayCall call = {.job = describe_stage(scratch, descriptor),
                    .attachments = {0},
                    .cancel = descriptor->cancel,
                    .arena = scratch,
                    .receive = receive_report,
                    .context = (void *)descriptor};
    list_push(scratch, &call.attachments, descriptor->bytes);
    for (size_t task = 0; task < descriptor->task_count; task++) {
        list_push(scratch, &call.attachments, descriptor->tasks[task].bytes);
    }
    return call_host((RayCluster *)self, &call, err);
}

static bool fetch(Cluster *self, ShuffleObjectId object, Arena *arena, Str *bytes, Error *err) {
    return ask_host((RayCluster *)self, arena_format(arena, "{\"call\":\"fetch\",\"object\":%" PRIu64 "}", object),
                    arena, bytes, err);
}

/* So short a message is never split. If it cannot be sent, there is no host to keep the object. */
static void release(Cluster *self, ShuffleObjectId object) {
    (void)TEMP_FAILURE_RETRY(os_send(((RayCluster *)self)->releases.socket, &object, sizeof(object), 0));
}

/* It is asked of each block of a cache, so an answer serves for the rest of its second. */
static bool node_is_lost(Cluster *self, uint32_t node) {
    RayCluster *ray = (RayCluster *)self;
    pthread_mutex_lock(&ray->lock);
    if (ray->surveyed != time(NULL)) {
        arena_reset(ray->survey_arena);
        UNUSED bool answered =
            ask_host(ray, STR("{\"call\":\"survey\"}"), ray->survey_arena, &ray->lost_nodes, &(Error){0});
        ray->surveyed = time(NULL);
    }
    bool is_lost = node < ray->lost_nodes.size && ray->lost_nodes.data[node];
    pthread_mutex_unlock(&ray->lock);
    return is_lost;
}

static void put_text(Buffer *job, const char *key, Str value) {
    buffer_format(job, ",\"%s\":", key);
    json_append_string(job, value);
}

static bool carry(Cluster *self, Str folder, Error *err) {
    RayCluster *ray = (RayCluster *)self;
    Buffer job = {.arena = arena_create(ray->budget, err)};
    if (!job.arena) {
        return false;
    }
    buffer_append_text(&job, "{\"call\":\"carry\"");
    put_text(&job, "folder", folder);
    buffer_append_char(&job, '}');
    bool ok = ask_host(ray, buffer_str(&job), job.arena, &(Str){0}, err);
    arena_free(job.arena);
    return ok;
}

/* ---- Connecting. ---- */

/* What a node needs to look at a warehouse in an object store. There is nothing if the driver cannot either, as when a
 * script is yet to SET its credentials: the statement that needs the store will then say why. */
static StrList warehouse_access(Arena *arena, const RaySettings *settings) {
    StrList attachments = {0};
    if (path_has(settings->warehouse, FILES_ARE_LOCAL)) {
        return attachments;
    }
    Error ignored;
    FileScope scope = {.access = file_access_new(arena, settings->engine, &ignored)};
    const FileScope *outer = file_scope_enter(&scope);
    if (scope.access && path_status(settings->warehouse.data, &(FileStatus){0}, &ignored)) {
        Buffer access = {.arena = arena};
        file_access_encode(scope.access, &access);
        list_push(arena, &attachments, buffer_str(&access));
    }
    file_scope_enter(outer);
    return attachments;
}

static Str describe_start(Arena *arena, const RaySettings *settings, size_t attachment_count) {
    Buffer job = {.arena = arena};
    buffer_format(&job,
                  "{\"call\":\"start\",\"attachments\":%zu,\"version\":\"%s\",\"timeout\":%" PRId64
                  ",\"attempts\":%u,\"memory\":%zu,"
                  "\"always_spills\":%d,\"highest_simd\":%d",
                  attachment_count, FIRESTEEL_VERSION, settings->timeout, settings->attempts,
                  settings->spill.task_memory, settings->spill.always, settings->highest_simd);
    put_text(&job, "master", settings->master);
    put_text(&job, "name", settings->name);
    put_text(&job, "warehouse", settings->warehouse);
    put_text(&job, "program", settings->program.size ? settings->program : interpreter_own_program(arena));
    put_text(&job, "spill_folder", settings->spill.folder);
    buffer_append_char(&job, '}');
    return buffer_str(&job);
}

static void disconnect(void *resource) {
    RayCluster *ray = resource;
    worker_discard(&ray->releases);
    arena_free(ray->survey_arena);
}

Cluster *ray_connect(Arena *arena, const RaySettings *settings, const Warnings *warnings, Error *err) {
    RayCluster *ray = ARENA_NEW(arena, RayCluster);
    *ray = (RayCluster){
        .cluster = {.run = run, .fetch = fetch, .release = release, .node_is_lost = node_is_lost, .carry = carry},
        .budget = arena_budget(arena),
        .host = worker_pool_new(arena, "cluster.host"),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .survey_arena = arena_create(arena_budget(arena), err)};
    ray->releases = (Worker){.socket = -1, .pool = ray->host};
    arena_defer(arena, disconnect, ray);
    Str answer = {0};
    uint64_t found[3]; /* cores, each one's memory, and whether the host had to start Ray */
    StrList access = warehouse_access(arena, settings);
    RayCall start = {.job = describe_start(arena, settings, access.count),
                     .attachments = access,
                     .cancel = NULL,
                     .arena = arena,
                     .receive = keep_answer,
                     .context = &answer};
    if (!ray->survey_arena || !call_host(ray, &start, err) ||
        !begin_call(&ray->releases, &(RayCall){.job = STR("{\"call\":\"release\"}"), .arena = arena}, err)) {
        return NULL;
    }
    memcpy(found, answer.data, sizeof(found));
    ray->cluster.parallelism = found[0];
    ray->cluster.task_memory = found[1];
    if (found[2]) {
        warnings_report(warnings, "No Ray cluster is running, so one was started on this machine for this job. "
                                  "RAY_ADDRESS names a cluster.");
    }
    return &ray->cluster;
}
