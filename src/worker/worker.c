/* worker.c: the pool of idle workers, their parent, and the messages on a worker's socket. */
#include "worker/worker.h"

#include "base/os/sockets.h"
#include "worker/interpreter.h"
#include "worker/tracebacks.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_IDLE = 64, CANCEL_CHECK_MILLISECONDS = 100, HEADER_SIZE = 9, SOCKET_BUFFER_SIZE = 4 << 20 };

struct WorkerPool {
    const char *module;
    pthread_mutex_t lock;
    int control; /* the parent's standard input; -1 until it is started */
    pid_t parent;
    int idle[MAX_IDLE];
    size_t idle_count;
};

static WorkerPool *pool_of(const Worker *worker) {
    static WorkerPool own = {.module = "fork_server", .lock = PTHREAD_MUTEX_INITIALIZER, .control = -1};
    return worker->pool ? worker->pool : &own;
}

static void stop_parent(WorkerPool *pool) {
    if (pool->control >= 0) {
        close(pool->control);
        pool->control = -1;
        TEMP_FAILURE_RETRY(waitpid(pool->parent, NULL, 0));
    }
}

static void stop_pool(void *resource) {
    WorkerPool *pool = resource;
    while (pool->idle_count) {
        close(pool->idle[--pool->idle_count]);
    }
    stop_parent(pool);
}

WorkerPool *worker_pool_new(Arena *arena, const char *module) {
    WorkerPool *pool = ARENA_NEW(arena, WorkerPool);
    *pool = (WorkerPool){.module = module, .lock = PTHREAD_MUTEX_INITIALIZER, .control = -1};
    arena_defer(arena, stop_pool, pool);
    return pool;
}

static bool fail_to_start(const char *python, int failure, Error *err) {
    return error_set(err, ERR_PYTHON_WORKER_NOT_STARTED, param_text("python", python),
                     param_text("reason", strerror(failure)));
}

/* What a function prints goes to standard error. In a session of its own, the parent does not see Ctrl-C. */
static bool start_parent(WorkerPool *pool, Arena *scratch, Error *err) {
    char **arguments = interpreter_argument_vector(scratch, interpreter_command(scratch, pool->module));
    int ends[2];
    if (os_socket_pair(true, ends)) {
        return fail_to_start(arguments[0], errno, err);
    }
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int failure = posix_spawnp(&pool->parent, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return fail_to_start(arguments[0], failure, err);
    }
    pool->control = ends[0];
    return true;
}

/* Sends the descriptor with one byte of data, since a message of none would not be delivered. */
static bool hand_to_parent(const WorkerPool *pool, int socket) {
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &socket, sizeof(socket));
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = "w", .iov_len = 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};
    return pool->control >= 0 && TEMP_FAILURE_RETRY(os_send_message(pool->control, &message)) > 0;
}

/* A parent that has died is replaced. */
static bool fork_worker(Worker *worker, Arena *scratch, Error *err) {
    int ends[2];
    if (os_socket_pair(false, ends)) {
        return fail_to_start("Python", errno, err);
    }
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        setsockopt(ends[end], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_SIZE}, sizeof(int));
    }
    WorkerPool *pool = pool_of(worker);
    bool handed = hand_to_parent(pool, ends[1]);
    if (!handed) {
        stop_parent(pool);
        handed =
            start_parent(pool, scratch, err) && (hand_to_parent(pool, ends[1]) || fail_to_start("Python", errno, err));
    }
    close(ends[1]);
    worker->socket = ends[0];
    if (!handed) {
        worker_discard(worker);
    }
    return handed;
}

bool worker_acquire(Worker *worker, Arena *scratch, Error *err) {
    ASSERT(worker->socket < 0);
    WorkerPool *pool = pool_of(worker);
    pthread_mutex_lock(&pool->lock);
    while (worker->socket < 0 && pool->idle_count) {
        worker->socket = pool->idle[--pool->idle_count];
        /* An idle worker says nothing, unless it has died. */
        if (poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, 0)) {
            worker_discard(worker);
        }
    }
    bool acquired = worker->socket >= 0 || fork_worker(worker, scratch, err);
    pthread_mutex_unlock(&pool->lock);
    return acquired;
}

void worker_release(Worker *worker) {
    ASSERT(worker->socket >= 0);
    WorkerPool *pool = pool_of(worker);
    pthread_mutex_lock(&pool->lock);
    if (pool->idle_count < MAX_IDLE) {
        pool->idle[pool->idle_count++] = worker->socket;
        worker->socket = -1;
    }
    pthread_mutex_unlock(&pool->lock);
    worker_discard(worker);
}

void worker_discard(Worker *worker) {
    if (worker->socket >= 0) {
        close(worker->socket);
        worker->socket = -1;
    }
}

/* Moves all of the bytes, in the direction of POLLIN or POLLOUT. */
static bool transfer(const Worker *worker, short direction, char *bytes, size_t size, Error *err) {
    ASSERT(worker->socket >= 0);
    while (size) {
        ssize_t moved = direction == POLLIN ? recv(worker->socket, bytes, size, MSG_DONTWAIT)
                                            : os_send(worker->socket, bytes, size, MSG_DONTWAIT);
        if (moved > 0) {
            bytes += moved;
            size -= (size_t)moved;
        } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
            return error_set(err, ERR_PYTHON_WORKER_EXITED);
        } else if (!cancel_check(worker->cancel, err)) {
            return false;
        } else {
            poll(&(struct pollfd){.fd = worker->socket, .events = direction}, 1, CANCEL_CHECK_MILLISECONDS);
        }
    }
    return true;
}

bool worker_send(Worker *worker, WorkerTag tag, Str bytes, Error *err) {
    char header[HEADER_SIZE] = {(char)tag};
    memcpy(header + 1, &(uint64_t){bytes.size}, sizeof(uint64_t));
    return transfer(worker, POLLOUT, header, sizeof(header), err) &&
           transfer(worker, POLLOUT, (char *)bytes.data, bytes.size, err);
}

bool worker_receive(Worker *worker, Arena *arena, WorkerTag *tag, Str *bytes, Error *err) {
    char header[HEADER_SIZE];
    uint64_t size;
    if (!cancel_check(worker->cancel, err) || !transfer(worker, POLLIN, header, sizeof(header), err)) {
        return false;
    }
    memcpy(&size, header + 1, sizeof(size));
    char *data = arena_try(arena, size, 1, err);
    *tag = (WorkerTag)header[0];
    *bytes = (Str){.data = data, .size = size};
    return data && transfer(worker, POLLIN, data, size, err) && (*tag != WORKER_FAILURE || traceback_fail(*bytes, err));
}
