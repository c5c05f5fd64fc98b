/* client.c: opening, finding and closing clients. */
#include "connect/client.h"

#include "base/hash.h"
#include "base/uuid.h"
#include "connect/artifacts.h"
#include "connect/checkpoints.h"
#include "connect/operation.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

enum { FRAMES_GRACE_SECONDS = 3, MAX_NAME_SIZE = 256 };

int64_t steady_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

Clients clients_start(Engine *engine, int64_t session_seconds) {
    return (Clients){engine, session_seconds, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void client_take_turn(Client *client) { TEMP_FAILURE_RETRY(sem_wait(&client->turn)); }
void client_end_turn(Client *client) { sem_post(&client->turn); }

bool client_run(Client *client, CommandWork *work, void *context, const Cancel *cancel, Error *err) {
    client_take_turn(client);
    bool succeeded = session_run_work(client->session, work, context, cancel, err);
    client_end_turn(client);
    return succeeded;
}

static void destroy(void *resource) {
    Client *client = resource;
    Error ignored;
    UNUSED bool released = !client->checkpoints.count ||
                           session_run_work(client->session, checkpoints_release_all, client, NULL, &ignored);
    frames_release_all(client);
    session_close(client->session);
    artifacts_remove(client);
    arena_free(client->last_fault);
    pthread_mutex_lock(&client->clients->lock);
    client->clients->alive--;
    pthread_cond_broadcast(&client->clients->changed);
    pthread_mutex_unlock(&client->clients->lock);
}

static Client *open_client(Clients *clients, Str user, Str session_id, Error *err) {
    Client *client = counted_new(clients->engine->budget, sizeof(Client), err);
    Str instance;
    if (!client || !uuid_random(client->counted.arena, &instance, err) ||
        !(client->session = session_open(clients->engine, err))) {
        counted_release(client);
        return NULL;
    }
    Arena *arena = client->counted.arena;
    client->clients = clients;
    client->next = clients->first;
    client->user = arena_str(arena, user);
    client->session_id = wire_text(arena, session_id);
    client->instance_id = wire_text(arena, instance);
    client->folder = artifacts_folder(arena, instance);
    sem_init(&client->turn, 0, 1);
    arena_defer(arena, destroy, client);
    clients->alive++;
    return clients->first = client;
}

static uint64_t name_hash(Str user, Str session_id) {
    return hash_combine(hash_bytes(user.data, user.size), hash_bytes(session_id.data, session_id.size));
}

static bool was_closed(const Clients *clients, uint64_t name) {
    bool closed = clients->stopping;
    for (size_t at = 0; at < MIN(clients->closed_count, REMEMBERED_CLOSED); at++) {
        closed |= clients->closed[at] == name;
    }
    return closed;
}

Client *clients_find(Clients *clients, Arena *arena, const Wire__Envelope *envelope, const void *connection, bool opens,
                     Error *err) {
    Str user = str_from(envelope->user ? envelope->user->id : ""), id = str_from(envelope->session_id);
    if (!id.size || id.size > MAX_NAME_SIZE) {
        wire_refuse(err, "it needs a session id of at most 256 bytes");
        return NULL;
    }
    pthread_mutex_lock(&clients->lock);
    Client *client = clients->first;
    while (client && !(str_equal(client->user, user) && str_is(id, client->session_id))) {
        client = client->next;
    }
    if (!client && was_closed(clients, name_hash(user, id))) {
        error_set(err, ERR_SESSION_CLOSED, param_str("handle", id));
    } else if (!client && !opens) {
        error_set(err, ERR_SESSION_NOT_FOUND, param_str("handle", id));
    } else if (!client) {
        client = open_client(clients, user, id, err);
    }
    if (client) {
        client->connection = connection;
        counted_keep(arena, client);
    }
    pthread_mutex_unlock(&clients->lock);
    return client;
}

void clients_disconnect(Clients *clients, const void *connection) {
    pthread_mutex_lock(&clients->lock);
    for (Client *client = clients->first; client; client = client->next) {
        if (client->connection == connection) {
            client->connection = NULL;
            client->disconnected_at = steady_seconds();
        }
    }
    pthread_mutex_unlock(&clients->lock);
}

void client_close(Client *client) {
    Clients *clients = client->clients;
    pthread_mutex_lock(&clients->lock);
    bool was_open = !atomic_exchange(&client->closed.requested, true);
    if (was_open) {
        Client **link = &clients->first;
        while (*link != client) {
            link = &(*link)->next;
        }
        *link = client->next;
        clients->closed[clients->closed_count++ % REMEMBERED_CLOSED] =
            name_hash(client->user, str_from(client->session_id));
        operations_drop_all(client);
    }
    pthread_mutex_unlock(&clients->lock);
    if (was_open) {
        counted_release(client);
    }
}

/* A client that comes back sends its DataFrames again, and with them any local rows. */
static void forget_frames_if_gone(Client *client) {
    if (!client->connection && steady_seconds() - client->disconnected_at > FRAMES_GRACE_SECONDS &&
        sem_trywait(&client->turn) == 0) {
        frames_forget(client);
        client_end_turn(client);
    }
}

/* One that is to be closed, with a reference for the caller; or NULL. */
static Client *find_expired(Clients *clients) {
    pthread_mutex_lock(&clients->lock);
    Client *client = clients->first;
    for (; client; client = client->next) {
        operations_drop_abandoned(client);
        forget_frames_if_gone(client);
        if (clients->stopping ||
            (!client->connection && steady_seconds() - client->disconnected_at > clients->session_seconds)) {
            client->counted.references++;
            break;
        }
    }
    pthread_mutex_unlock(&clients->lock);
    return client;
}

void clients_sweep(Clients *clients) {
    for (Client *client; (client = find_expired(clients));) {
        client_close(client);
        counted_release(client);
    }
}

void clients_close_all(Clients *clients) {
    pthread_mutex_lock(&clients->lock);
    clients->stopping = true;
    pthread_mutex_unlock(&clients->lock);
    clients_sweep(clients);
}

void clients_wait(Clients *clients) {
    pthread_mutex_lock(&clients->lock);
    while (clients->alive) {
        pthread_cond_wait(&clients->changed, &clients->lock);
    }
    pthread_mutex_unlock(&clients->lock);
}
