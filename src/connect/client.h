/* client.h: what the server keeps for each Spark session, and the list of them.
 *
 * A client is counted: the list holds it until it is closed, and each call and operation while that lasts. Its engine
 * session, frames and checkpoints belong to whoever has its turn. The rest is guarded by the list's lock. */
#pragma once

#include "base/counted.h"
#include "connect/wire.h"
#include "session/command.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct Client Client;
typedef struct Frame Frame;
typedef struct Operation Operation;
typedef struct Rdds Rdds;

enum { REMEMBERED_CLOSED = 256 };

typedef struct Clients {
    Engine *engine;
    int64_t session_seconds; /* how long a session outlives its connection */
    pthread_mutex_t lock;
    pthread_cond_t changed; /* a client was freed, or an operation moved on */
    Client *first;
    size_t alive; /* closed ones too, until they are freed */
    bool stopping;
    uint64_t closed[REMEMBERED_CLOSED]; /* hashes of their names, so that a late call does not open them afresh */
    size_t closed_count;
    Rdds *rdds; /* NULL until there are any */
} Clients;

typedef struct Checkpoint {
    Frame *frame;
    bool is_snapshot;
    bool in_view;         /* or in a cache. Then it outlives the client's DataFrame */
    StrList lazy_readers; /* the names of checkpoints that must be filled before this one goes */
} Checkpoint;

struct Client {
    Counted counted;
    Clients *clients;
    Client *next;
    Str user;
    char *session_id;
    char *instance_id; /* lets the client notice that its session was lost */
    Cancel closed;
    const void *connection; /* the one that it last called on; NULL once that has ended */
    int64_t disconnected_at;
    Operation *operations;
    Arena *last_fault; /* holds `fault` */
    Wire__ErrorDetails *fault;
    uint64_t fault_count;

    sem_t turn;
    Session *session;
    Str folder;              /* of its artifacts; it exists once there are any */
    LIST_OF(Frame *) frames; /* from the one used longest ago */
    size_t frames_size;
    LIST_OF(Frame *) held; /* those that the client will name by their ids alone, until it lets them go */
    size_t held_capacity;
    LIST_OF(Checkpoint) checkpoints;
};

Clients clients_start(Engine *engine, int64_t session_seconds);
/* The client that a request names, which `arena` keeps. If `opens`, a new name gets a new session. */
MUST_USE Client *clients_find(Clients *clients, Arena *arena, const Wire__Envelope *envelope, const void *connection,
                              bool opens, Error *err);
void clients_disconnect(Clients *clients, const void *connection);
/* Drops the operations that nobody has come back for, and closes the sessions of clients that are long gone. */
void clients_sweep(Clients *clients);
void clients_close_all(Clients *clients);
/* Until every client has been freed. */
void clients_wait(Clients *clients);

/* Cancels its operations, and takes it off the list. */
void client_close(Client *client);

/* Waits for the client's turn, and runs `work` as one statement of its session. */
MUST_USE bool client_run(Client *client, CommandWork *work, void *context, const Cancel *cancel, Error *err);
void client_take_turn(Client *client);
void client_end_turn(Client *client);

/* Seconds on a clock that never goes back. */
int64_t steady_seconds(void);
