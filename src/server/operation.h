/* operation.h: one statement of a client while it runs, and until the client has taken its result.
 *
 * An operation runs on a thread of its own, and emits its result into a cursor. A call of the client streams the result
 * from there. A reattachable operation outlives a broken stream by the detached timeout, so that another call can go on
 * from where the client stopped. Any other is cancelled when its stream ends.
 *
 *   1. An id runs at most once in a session. OPERATION_NOT_FOUND makes a client send its statement again, so the ids of
 *      operations that were released or abandoned are remembered, and refused.
 *   2. An operation waits for a slow client only while it does not have the turn. Otherwise a client that stopped
 *      reading one result to run another statement would wait for itself.
 *   3. Only the newest stream of an operation moves its cursor. */
#pragma once

#include "server/client.h"
#include "server/cursor.h"

struct ServerOperation {
    Counted counted; /* by the client's list, its own thread and each stream. It has no reference to the client */
    Client *client;

    /* The front end sets these before it submits the operation. */
    Str id;
    bool has_own_id;       /* the client chose it */
    uint64_t request_hash; /* with such an id, tells a repeated request from another that uses the same id */
    StrList tags;
    bool is_reattachable;
    /* Runs on the operation's thread, and begins and ends with the client's turn. Returns NULL, or the front end's
     * account of a failure, in the operation's arena. */
    const void *(*run)(ServerOperation *operation);
    void *context;

    Cancel cancel;
    bool has_turn; /* only its own thread uses this */

    /* The lock of the clients guards the rest. */
    ServerOperation *next;
    bool is_listed;
    bool is_done;
    const void *failure;
    ResultCursor result;
    pthread_cond_t has_news; /* for streams: a chunk, the end, or a newer stream */
    pthread_cond_t has_room; /* for its own thread: room in the cursor, or cancellation */
    uint32_t stream_count;
    uint32_t newest_stream;
    bool is_broken; /* its newest stream was cut off */
    int64_t detached_at;
};

/* The call to which a result is streamed. Its functions are called without the lock. */
typedef struct ResultStream {
    Arena *arena;                        /* of the call. It keeps the operation, and so `failure` */
    bool (*send)(void *call, Str chunk); /* false if the caller has gone */
    bool (*is_open)(void *call);
    void *call;
    const void *failure; /* set if the operation had failed when the stream ended */
} ResultStream;

/* `arena` has the one reference to it. */
MUST_USE ServerOperation *operation_new(Arena *arena, Client *client, Error *err);

/* ---- For the client's calls. The first two return when the result has ended, the caller has gone, a newer stream has
 * taken over, or a reattachable operation has been silent for the timeout. ---- */

/* Starts it, and streams its result. A request that is repeated gets the first one's result instead. */
MUST_USE bool operation_submit(ServerOperation *operation, ResultStream *stream, Error *err);
/* Streams the chunks after the one whose number `last_received` spells; all of them if that is absent. */
MUST_USE bool operation_reattach(Client *client, Str id, Str last_received, ResultStream *stream, Error *err);

/* Cancels and forgets it. If it has not arrived yet, it will be refused. */
void operation_release(Client *client, Str id);
/* The client will not go back to the chunks up to number `last`. */
void operation_release_chunks(Client *client, Str id, int64_t last);

/* It chooses an operation by any of these. The last two may be absent. */
typedef struct OperationChoice {
    bool all;
    Str id;
    Str tag;
} OperationChoice;

/* Cancels the chosen operations that are running, and returns copies of their ids. */
StrList operations_interrupt(Arena *arena, Client *client, OperationChoice choice);

/* ---- For the operation's own thread. ---- */

/* The number that the next chunk will have. */
static inline int64_t operation_next_number(const ServerOperation *operation) { return operation->result.count + 1; }
/* Room for the next chunk. Unless the operation has the turn, this waits until the client has read enough of the
 * earlier ones, and fails if the operation is cancelled meanwhile. */
MUST_USE ResultChunk *operation_new_chunk(ServerOperation *operation, size_t size, Error *err);
void operation_emit(ServerOperation *operation, ResultChunk *chunk);

/* Around work that needs nothing of the session, so that the client's other statements can go on. */
void operation_end_turn(ServerOperation *operation);
void operation_take_turn(ServerOperation *operation);

/* ---- For client.c. The lock is held. ---- */

/* Each cancels and forgets some of a client's operations. */
void operations_drop_all(Client *client);
void operations_drop_abandoned(Client *client);
/* Whether a call is attached to any of them. */
bool operations_are_streaming(const Client *client);
