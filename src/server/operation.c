/* operation.c: starting, streaming, releasing and interrupting operations. All share the lock of the clients. */
#include "server/operation.h"

#include "base/hash.h"
#include "server/threads.h"

#include <time.h>

enum {
    WATCH_NANOSECONDS = 100000000, /* how often a stream with nothing to send looks whether its caller has gone */
    NANOSECONDS = 1000000000,
    /* Unread chunks only have to keep the connection busy while the operation wakes up. */
    UNREAD_BUDGET_DIVISOR = 32,
    MAX_UNREAD_SIZE = 16 << 20,
    /* Chunks for replay must cover all that a broken connection can lose. Spark keeps 10 MiB. */
    REPLAY_BUDGET_DIVISOR = 8,
    MIN_REPLAY_SIZE = 10 << 20,
};

static pthread_mutex_t *lock_of(const Client *client) { return &client->clients->lock; }

static uint64_t id_hash(Str id) { return hash_bytes(id.data, id.size); }

static void free_operation(void *resource) {
    ServerOperation *operation = resource;
    ASSERT(!operation->is_listed && !operation->stream_count);
    cursor_release(&operation->result, INT64_MAX);
    pthread_cond_destroy(&operation->has_news);
    pthread_cond_destroy(&operation->has_room);
}

ServerOperation *operation_new(Arena *arena, Client *client, Error *err) {
    Budget *budget = client->clients->engine->budget;
    ServerOperation *operation = counted_new(budget, sizeof(ServerOperation), err);
    if (!operation) {
        return NULL;
    }
    operation->client = client;
    operation->result.budget = budget;
    pthread_cond_init(&operation->has_news, NULL);
    pthread_cond_init(&operation->has_room, NULL);
    arena_defer(operation->counted.arena, free_operation, operation);
    arena_defer(arena, counted_release, operation);
    return operation;
}

/* ---- The client's list. The lock is held. ---- */

static ServerOperation *find(const Client *client, Str id) {
    ServerOperation *operation = client->operations;
    while (operation && !str_equal(operation->id, id)) {
        operation = operation->next;
    }
    return operation;
}

/* False if it was cancelled already. */
static bool cancel(ServerOperation *operation) {
    pthread_cond_signal(&operation->has_room);
    return !atomic_exchange(&operation->cancel.requested, true);
}

static void drop(ServerOperation *operation) {
    if (!operation->is_listed) {
        return;
    }
    ServerOperation **link = &operation->client->operations;
    while (*link != operation) {
        link = &(*link)->next;
    }
    *link = operation->next;
    operation->is_listed = false;
    cancel(operation);
    counted_release(operation);
}

void operations_drop_all(Client *client) {
    while (client->operations) {
        drop(client->operations);
    }
}

/* A stream that ended in good order may still be in the hands of a slow reader, for as long as that is connected. */
static bool is_abandoned(const ServerOperation *operation) {
    const Client *client = operation->client;
    if (operation->stream_count || (!operation->is_broken && client->connection)) {
        return false;
    }
    int64_t since = operation->detached_at;
    if (!operation->is_broken) {
        since = MAX(since, client->disconnected_at);
    }
    return server_milliseconds() - since > client->clients->timeouts.detached;
}

void operations_drop_abandoned(Client *client) {
    for (ServerOperation *operation = client->operations, *next; operation; operation = next) {
        next = operation->next;
        if (is_abandoned(operation)) {
            recent_ids_add(&client->abandoned_operations, id_hash(operation->id));
            drop(operation);
        }
    }
}

bool operations_are_streaming(const Client *client) {
    const ServerOperation *operation = client->operations;
    while (operation && !operation->stream_count) {
        operation = operation->next;
    }
    return operation;
}

/* ---- The operation's own thread. ---- */

void operation_take_turn(ServerOperation *operation) {
    ASSERT(!operation->has_turn);
    client_take_turn(operation->client);
    operation->has_turn = true;
}

void operation_end_turn(ServerOperation *operation) {
    ASSERT(operation->has_turn);
    operation->has_turn = false;
    client_end_turn(operation->client);
}

static bool wait_for_room(ServerOperation *operation, Error *err) {
    pthread_mutex_lock(lock_of(operation->client));
    bool is_full = cursor_is_full(&operation->result);
    while (is_full && !cursor_wants_more(&operation->result) && !operation->cancel.requested) {
        pthread_cond_wait(&operation->has_room, lock_of(operation->client));
    }
    pthread_mutex_unlock(lock_of(operation->client));
    return !is_full || cancel_check(&operation->cancel, err);
}

ResultChunk *operation_new_chunk(ServerOperation *operation, size_t size, Error *err) {
    if (!operation->has_turn && !wait_for_room(operation, err)) {
        return NULL;
    }
    return cursor_new_chunk(&operation->result, size, err);
}

void operation_emit(ServerOperation *operation, ResultChunk *chunk) {
    pthread_mutex_lock(lock_of(operation->client));
    cursor_append(&operation->result, chunk);
    pthread_cond_broadcast(&operation->has_news);
    pthread_mutex_unlock(lock_of(operation->client));
}

static void run(void *context) {
    ServerOperation *operation = context;
    Client *client = operation->client;
    operation_take_turn(operation);
    const void *failure = operation->run(operation);
    operation_end_turn(operation);

    pthread_mutex_lock(lock_of(client));
    operation->failure = failure;
    operation->is_done = true;
    pthread_cond_broadcast(&operation->has_news);
    pthread_mutex_unlock(lock_of(client));

    counted_release(operation);
    counted_release(client);
}

/* ---- Streaming. The lock is held, except around the stream's own functions. ---- */

static void wake_if_room(ServerOperation *operation) {
    if (cursor_wants_more(&operation->result)) {
        pthread_cond_signal(&operation->has_room);
    }
}

/* Both return false if the caller has gone. */
static bool send_chunk(ServerOperation *operation, const ResultStream *stream, ResultChunk *chunk) {
    pthread_mutex_unlock(lock_of(operation->client));
    bool is_open = stream->send(stream->call, (Str){.data = (const char *)chunk->bytes, .size = chunk->size});
    pthread_mutex_lock(lock_of(operation->client));
    cursor_end_read(&operation->result, chunk);
    return is_open;
}

static bool wait_for_news(ServerOperation *operation, const ResultStream *stream) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + WATCH_NANOSECONDS) / NANOSECONDS;
    until.tv_nsec = (until.tv_nsec + WATCH_NANOSECONDS) % NANOSECONDS;
    pthread_cond_timedwait(&operation->has_news, lock_of(operation->client), &until);
    pthread_mutex_unlock(lock_of(operation->client));
    bool is_open = stream->is_open(stream->call);
    pthread_mutex_lock(lock_of(operation->client));
    return is_open;
}

/* Returns whether the caller is still there. */
static bool send_chunks(ServerOperation *operation, ResultStream *stream, uint32_t stream_number) {
    int64_t max_silence = operation->is_reattachable ? operation->client->clients->timeouts.silence : INT64_MAX;
    int64_t silent_since = server_milliseconds();
    bool is_open = true;
    while (is_open && stream_number == operation->newest_stream) {
        ResultChunk *chunk = cursor_read(&operation->result);
        wake_if_room(operation);
        if (chunk) {
            is_open = send_chunk(operation, stream, chunk);
            silent_since = server_milliseconds();
        } else if (operation->is_done || server_milliseconds() - silent_since > max_silence) {
            break; /* after a silence the client reattaches, which shows a proxy that the connection is in use */
        } else {
            is_open = wait_for_news(operation, stream);
        }
    }
    return is_open;
}

static void stream_from(ServerOperation *operation, ResultStream *stream, int64_t position) {
    Client *client = operation->client;
    uint32_t number = ++operation->newest_stream;
    pthread_cond_broadcast(&operation->has_news);
    cursor_seek(&operation->result, position);

    operation->stream_count++;
    bool is_open = send_chunks(operation, stream, number);
    operation->stream_count--;

    stream->failure = operation->failure;
    if (number == operation->newest_stream) {
        operation->is_broken = !is_open;
        operation->detached_at = server_milliseconds();
    }
    if (!operation->is_reattachable) {
        if (operation->has_own_id) {
            recent_ids_add(is_open ? &client->released_operations : &client->abandoned_operations,
                           id_hash(operation->id));
        }
        drop(operation);
    }
}

static bool reattach(ServerOperation *operation, Str last_received, ResultStream *stream, Error *err) {
    if (!operation->is_reattachable) {
        return error_set(err, ERR_NOT_REATTACHABLE);
    }
    int64_t position = 0;
    if (last_received.data &&
        (!str_to_int64(last_received, &position) || position < 1 || position > operation->result.count)) {
        return error_set(err, ERR_POSITION_NOT_FOUND, param_str("responseId", last_received));
    }
    if (position < operation->result.released) {
        return error_set(err, ERR_POSITION_NOT_AVAILABLE, param_int("responseId", position + 1));
    }
    counted_keep(stream->arena, operation);
    stream_from(operation, stream, position);
    return true;
}

static bool start(ServerOperation *operation, Error *err) {
    Client *client = operation->client;
    size_t budget = budget_limit(operation->result.budget);
    operation->result.unread_limit = MIN(budget / UNREAD_BUDGET_DIVISOR, (size_t)MAX_UNREAD_SIZE);
    if (operation->is_reattachable) {
        operation->result.replay_limit = MAX(budget / REPLAY_BUDGET_DIVISOR, (size_t)MIN_REPLAY_SIZE);
    }
    if (!cancel_check(&client->closed, err) || !server_start_thread(run, operation, err)) {
        return false;
    }
    /* The thread's references are not late: it needs the lock before it can give them up. */
    client->counted.references++;
    operation->counted.references += 2; /* the thread's and the list's */
    operation->next = client->operations;
    operation->is_listed = true;
    client->operations = operation;
    return true;
}

static bool start_once(ServerOperation *operation, ResultStream *stream, Error *err) {
    Client *client = operation->client;
    ServerOperation *earlier = find(client, operation->id);
    /* A failure is not sent twice: a client retries on what an error's text holds, and so might never stop. */
    if (earlier && earlier->is_reattachable && earlier->request_hash == operation->request_hash && !earlier->failure) {
        return reattach(earlier, (Str){0}, stream, err);
    }
    if (recent_ids_contain(&client->abandoned_operations, id_hash(operation->id))) {
        return error_set(err, ERR_OPERATION_ABANDONED, param_str("handle", operation->id));
    }
    if (earlier || recent_ids_contain(&client->released_operations, id_hash(operation->id))) {
        return error_set(err, ERR_OPERATION_ALREADY_EXISTS, param_str("handle", operation->id));
    }
    if (!start(operation, err)) {
        return false;
    }
    counted_keep(stream->arena, operation);
    stream_from(operation, stream, 0);
    return true;
}

/* Once abandoned ids have been forgotten, any unknown id may be one of them. */
static bool refuse_unknown(const Client *client, Str id, Error *err) {
    const RecentIds *abandoned = &client->abandoned_operations;
    bool may_have_run = recent_ids_contain(abandoned, id_hash(id)) || !recent_ids_are_complete(abandoned);
    return error_set(err, may_have_run ? ERR_OPERATION_ABANDONED : ERR_OPERATION_NOT_FOUND, param_str("handle", id));
}

/* ---- The client's calls. ---- */

bool operation_submit(ServerOperation *operation, ResultStream *stream, Error *err) {
    ASSERT(operation->id.size && operation->run);
    pthread_mutex_lock(lock_of(operation->client));
    bool started = start_once(operation, stream, err);
    pthread_mutex_unlock(lock_of(operation->client));
    return started;
}

bool operation_reattach(Client *client, Str id, Str last_received, ResultStream *stream, Error *err) {
    pthread_mutex_lock(lock_of(client));
    ServerOperation *operation = find(client, id);
    bool attached = operation ? reattach(operation, last_received, stream, err) : refuse_unknown(client, id, err);
    pthread_mutex_unlock(lock_of(client));
    return attached;
}

void operation_release(Client *client, Str id) {
    pthread_mutex_lock(lock_of(client));
    recent_ids_add(&client->released_operations, id_hash(id));
    ServerOperation *operation = find(client, id);
    if (operation) {
        drop(operation);
    }
    pthread_mutex_unlock(lock_of(client));
}

void operation_release_chunks(Client *client, Str id, int64_t last) {
    pthread_mutex_lock(lock_of(client));
    ServerOperation *operation = find(client, id);
    if (operation) {
        cursor_release(&operation->result, last);
        wake_if_room(operation);
    }
    pthread_mutex_unlock(lock_of(client));
}

static bool is_chosen(const ServerOperation *operation, OperationChoice choice) {
    bool chosen = choice.all || str_equal(operation->id, choice.id);
    for (size_t at = 0; choice.tag.data && at < operation->tags.count; at++) {
        chosen |= str_equal(operation->tags.items[at], choice.tag);
    }
    return chosen;
}

StrList operations_interrupt(Arena *arena, Client *client, OperationChoice choice) {
    StrList ids = {0};
    pthread_mutex_lock(lock_of(client));
    for (ServerOperation *operation = client->operations; operation; operation = operation->next) {
        if (!operation->is_done && is_chosen(operation, choice) && cancel(operation)) {
            list_push(arena, &ids, arena_str(arena, operation->id));
        }
    }
    pthread_mutex_unlock(lock_of(client));
    return ids;
}
