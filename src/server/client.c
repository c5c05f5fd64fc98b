/* client.c: opening, finding and closing clients. */
#include "server/client.h"

#include "base/hash.h"
#include "base/os/uuid.h"
#include "server/operation.h"
#include "server/threads.h"
#include "value/utf8.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRIM_AFTER_MILLISECONDS = 3000,
    MAX_WAITING_WARNINGS = 1000, /* for a client that never runs an operation. The server's own log has them all */
};

Clients clients_start(Engine *engine, const FrontEnd *front_end, Timeouts timeouts) {
    return (Clients){
        .engine = engine,
        .front_end = front_end,
        .timeouts = timeouts,
        .is_strict = settings_are_strict(engine->settings),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .job_turn_ended = PTHREAD_COND_INITIALIZER,
    };
}

/* ---- Turns. ---- */

void client_take_turn(Client *client) {
    pthread_mutex_lock(&client->clients->lock);
    while (client->is_turn_taken) {
        pthread_cond_wait(&client->turn_ended, &client->clients->lock);
    }
    client->is_turn_taken = true;
    while (client->clients->is_job_turn_taken) {
        pthread_cond_wait(&client->clients->job_turn_ended, &client->clients->lock);
    }
    client->clients->is_job_turn_taken = client->clients->engine->job;
    pthread_mutex_unlock(&client->clients->lock);
}

void client_end_turn(Client *client) {
    pthread_mutex_lock(&client->clients->lock);
    ASSERT(client->is_turn_taken);
    client->is_turn_taken = false;
    pthread_cond_signal(&client->turn_ended);
    client->clients->is_job_turn_taken = false;
    pthread_cond_signal(&client->clients->job_turn_ended);
    pthread_mutex_unlock(&client->clients->lock);
}

bool client_run(Client *client, CommandWork *work, void *context, const Cancel *cancel, Error *err) {
    client_take_turn(client);
    bool succeeded = session_run_work(client->session, work, context, cancel, err);
    client_end_turn(client);
    return succeeded;
}

/* ---- Warnings. ---- */

static void keep_warning(void *context, const char *message) {
    Client *client = context;
    if (!client->clients->keeps_warnings || client->warnings.count == MAX_WAITING_WARNINGS) {
        return;
    }
    if (!client->warnings_arena) {
        client->warnings_arena = arena_child(client->session->arena);
    }
    Buffer text = {.arena = client->warnings_arena};
    utf8_append_valid(&text, str_from(message));
    list_push(client->warnings_arena, &client->warnings, buffer_str(&text));
}

void client_clear_warnings(Client *client) {
    arena_free(client->warnings_arena);
    client->warnings_arena = NULL;
    client->warnings = (StrList){0};
}

/* ---- Opening and finding. ---- */

static Str private_folder(Arena *arena, Str instance_id) {
    const char *parent = getenv("TMPDIR");
    return arena_format(arena, "%s/firesteel-%.*s", parent && *parent ? parent : "/tmp", STR_ARG(instance_id));
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind, UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

static void free_client(void *resource) {
    enum { OPEN_FOLDERS = 16 };
    Client *client = resource;
    ASSERT(!client->is_turn_taken && !client->operations);
    client->clients->front_end->free_client(client);
    session_close(client->session);
    nftw(client->folder.data, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    pthread_cond_destroy(&client->turn_ended);
}

static Client *open_client(Clients *clients, const Caller *caller, Error *err) {
    Client *client = counted_new(clients->engine->budget, sizeof(Client), err);
    if (!client || !uuid_random(client->counted.arena, &client->instance_id, err) ||
        !(client->session = session_open(clients->engine, err))) {
        counted_release(client);
        return NULL;
    }
    Arena *arena = client->counted.arena;
    client->clients = clients;
    client->user = arena_str(arena, caller->user);
    client->session_id = arena_str(arena, caller->session_id);
    client->folder = private_folder(arena, client->instance_id);
    client->state = clients->front_end->open_client(client);
    pthread_cond_init(&client->turn_ended, NULL);
    session_watch_warnings(client->session, (Warnings){.report = keep_warning, .context = client});
    arena_defer(arena, free_client, client);

    client->next = clients->first;
    clients->first = client;
    return client;
}

static uint64_t name_hash(Str user, Str session_id) {
    return hash_combine(hash_bytes(user.data, user.size), hash_bytes(session_id.data, session_id.size));
}

static Client *open_or_refuse(Clients *clients, const Caller *caller, MissingSession missing, Error *err) {
    ErrorCondition refusal = ERR_SESSION_NOT_FOUND;
    if (clients->stopping || recent_ids_contain(&clients->closed, name_hash(caller->user, caller->session_id))) {
        refusal = ERR_SESSION_CLOSED;
    } else if (caller->instance_id.size) {
        refusal = ERR_SESSION_CHANGED;
    } else if (missing == MISSING_IN_DOUBT && clients->is_strict) {
        /* A session's first request names no instance, so an earlier server may have run it. */
        refusal = ERR_SESSION_IN_DOUBT;
    } else if (missing == MISSING_OPENS) {
        return open_client(clients, caller, err);
    }
    error_set(err, refusal, param_str("handle", caller->session_id));
    return NULL;
}

Client *clients_find(Clients *clients, Arena *arena, const Caller *caller, MissingSession missing, Error *err) {
    pthread_mutex_lock(&clients->lock);
    Client *client = clients->first;
    while (client && !(str_equal(client->user, caller->user) && str_equal(client->session_id, caller->session_id))) {
        client = client->next;
    }
    if (!client) {
        client = open_or_refuse(clients, caller, missing, err);
    } else if (caller->instance_id.size && !str_equal(caller->instance_id, client->instance_id)) {
        error_set(err, ERR_SESSION_CHANGED, param_str("handle", caller->session_id));
        client = NULL;
    }
    if (client) {
        client->connection = caller->connection;
        counted_keep(arena, client);
    }
    pthread_mutex_unlock(&clients->lock);
    return client;
}

/* ---- Closing. ---- */

void clients_disconnect(Clients *clients, ConnectionId connection) {
    pthread_mutex_lock(&clients->lock);
    for (Client *client = clients->first; client; client = client->next) {
        if (client->connection == connection) {
            client->connection = 0;
            client->disconnected_at = server_milliseconds();
        }
    }
    pthread_mutex_unlock(&clients->lock);
}

void client_close(Client *client, bool may_reopen) {
    Clients *clients = client->clients;
    pthread_mutex_lock(&clients->lock);
    bool was_open = !atomic_exchange(&client->closed.requested, true);
    if (was_open) {
        Client **link = &clients->first;
        while (*link != client) {
            link = &(*link)->next;
        }
        *link = client->next;
        if (!may_reopen) {
            recent_ids_add(&clients->closed, name_hash(client->user, client->session_id));
        }
        operations_drop_all(client);
    }
    pthread_mutex_unlock(&clients->lock);
    if (was_open) {
        counted_release(client);
    }
}

static bool is_gone_for(const Client *client, int64_t milliseconds) {
    return !client->connection && server_milliseconds() - client->disconnected_at > milliseconds &&
           !operations_are_streaming(client);
}

/* One that is to be closed, with a reference for the caller; or NULL. */
static Client *find_expired(Clients *clients) {
    pthread_mutex_lock(&clients->lock);
    Client *client = clients->first;
    for (; client; client = client->next) {
        operations_drop_abandoned(client);
        if (!client->is_turn_taken && is_gone_for(client, TRIM_AFTER_MILLISECONDS)) {
            clients->front_end->trim_client(client);
        }
        if (clients->stopping || is_gone_for(client, clients->timeouts.session)) {
            client->counted.references++;
            break;
        }
    }
    pthread_mutex_unlock(&clients->lock);
    return client;
}

void clients_sweep(Clients *clients) {
    for (Client *client; (client = find_expired(clients));) {
        client_close(client, false);
        counted_release(client);
    }
}

void clients_close_all(Clients *clients) {
    pthread_mutex_lock(&clients->lock);
    clients->stopping = true;
    pthread_mutex_unlock(&clients->lock);
    clients_sweep(clients);
}
