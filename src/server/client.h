/* client.h: what a server keeps for each session that a client has opened, and the list of them.
 *
 *   1. A client is counted: the list has a reference until it is closed, and so has each call and running operation.
 *   2. Its engine session and its warnings belong to the one thread that has its turn.
 *   3. The list's lock guards its other fields that change, and those of its operations. No thread waits for a turn or
 *      for a socket while it has the lock. */
#pragma once

#include "base/memory/counted.h"
#include "command/command.h"
#include "server/recent_ids.h"

#include <pthread.h>

typedef struct Client Client;
typedef struct Clients Clients;
typedef struct ServerOperation ServerOperation;
typedef struct ServerConnection ServerConnection;

/* Connections are numbered from 1, and a number is never used again. */
typedef uint64_t ConnectionId;

/* In milliseconds. INT64_MAX is no limit. */
typedef struct Timeouts {
    int64_t session;  /* how long a session outlives its connection, which a client may drop when it is only idle */
    int64_t detached; /* how long an operation waits for its client to reattach */
    int64_t silence;  /* how long a stream of a reattachable operation stays open with nothing to send */
} Timeouts;

/* A protocol, as the server calls it. */
typedef struct FrontEnd {
    /* Answers the calls of one connection, and returns when the peer has gone and all of them have ended. */
    void (*serve)(const ServerConnection *connection);
    /* Makes a new client's `state`, in the client's arena. The lock is held. */
    void *(*open_client)(Client *client);
    /* For a client that has been disconnected for some seconds: frees what it would send again if it came back. The
     * lock is held, and nobody has the turn. */
    void (*trim_client)(Client *client);
    /* Before the client's session is closed. Nothing else uses the client any more. */
    void (*free_client)(Client *client);
    /* When the server stops, after its last client has been freed. */
    void (*stop)(Clients *clients);
} FrontEnd;

struct Clients {
    Engine *engine;
    const FrontEnd *front_end;
    Timeouts timeouts;
    bool keeps_warnings; /* for the clients, who do not see the server's standard error */
    bool is_strict;      /* the server's own spark.firesteel.strict */
    pthread_mutex_t lock;
    Client *first;
    bool stopping;
    bool is_job_turn_taken; /* the sessions of an atomic job share one turn, as they do their transaction */
    pthread_cond_t job_turn_ended;
    RecentIds closed; /* so that a late call does not open them afresh */
    void *shared;     /* what the front end keeps for all clients; NULL at first */
};

struct Client {
    Counted counted;
    Clients *clients;
    Str user;
    Str session_id;
    Str instance_id; /* random. It lets the client notice that its session was lost */
    Str folder;      /* for the files that it uploads. Whoever stores the first makes it, and it goes with the client */
    void *state;     /* the front end's */

    Client *next;
    Cancel closed;
    ConnectionId connection; /* the one that it last called on; 0 once that has ended */
    int64_t disconnected_at;
    ServerOperation *operations;
    RecentIds released_operations;
    RecentIds abandoned_operations;
    bool is_turn_taken;
    pthread_cond_t turn_ended;

    Session *session;
    StrList warnings;      /* of its statements, as valid UTF-8, until the front end has sent them */
    Arena *warnings_arena; /* NULL while there are none */
};

/* What a call does about a session that the server does not have. */
typedef enum MissingSession {
    MISSING_OPENS,
    MISSING_FAILS,
    MISSING_IN_DOUBT, /* fails in a way that does not make the client send its statement again */
} MissingSession;

/* How a call names its session. */
typedef struct Caller {
    Str user;
    Str session_id;
    Str instance_id; /* the one that the client has seen in a response; empty if none */
    ConnectionId connection;
} Caller;

Clients clients_start(Engine *engine, const FrontEnd *front_end, Timeouts timeouts);
/* The caller's client, which `arena` keeps. A caller that has seen an instance never gets another. */
MUST_USE Client *clients_find(Clients *clients, Arena *arena, const Caller *caller, MissingSession missing, Error *err);
void clients_disconnect(Clients *clients, ConnectionId connection);
/* Drops the operations that nobody has come back for, and closes the sessions of clients that are long gone. */
void clients_sweep(Clients *clients);
void clients_close_all(Clients *clients);

/* Cancels its operations, and takes it off the list. Unless it `may_reopen`, later calls fail with SESSION_CLOSED. */
void client_close(Client *client, bool may_reopen);

/* Waits for the client's turn, and runs `work` as one statement of its session. */
MUST_USE bool client_run(Client *client, CommandWork *work, void *context, const Cancel *cancel, Error *err);
/* One thread may take the turn and another end it. */
void client_take_turn(Client *client);
void client_end_turn(Client *client);

/* Needs the turn. */
void client_clear_warnings(Client *client);
