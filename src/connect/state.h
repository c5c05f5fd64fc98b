/* state.h: what Spark Connect keeps for a client, beyond what every front end does. */
#pragma once

#include "connect/wire/wire.h"
#include "server/client.h"

/* See receipts.h. */
typedef struct UnconfirmedCommand {
    uint64_t request; /* the hash of its bytes */
    ConnectionId connection;
} UnconfirmedCommand;

enum { MAX_UNCONFIRMED_COMMANDS = 256 };

typedef struct Frame Frame;
typedef struct Rdds Rdds;

typedef struct Checkpoint {
    Frame *frame;
    bool is_snapshot;
    bool in_view;         /* or in a cache. Then it outlives the client's DataFrame */
    StrList lazy_readers; /* the names of checkpoints that must be filled before this one goes */
} Checkpoint;

typedef struct ConnectState {
    /* These belong to whoever has the client's turn. */
    LIST_OF(Frame *) frames; /* from the one used longest ago */
    size_t frames_size;
    LIST_OF(Frame *) held; /* those that the client will name by their ids alone, until it lets them go */
    size_t held_capacity;
    LIST_OF(Checkpoint) checkpoints;

    /* The lock of the clients guards the rest. */
    UnconfirmedCommand unconfirmed[MAX_UNCONFIRMED_COMMANDS]; /* from the oldest */
    size_t unconfirmed_count;
    Wire__ErrorDetails *fault; /* the latest error that was too long to send whole; may be NULL */
    Arena *fault_arena;
    uint64_t fault_count;
} ConnectState;

static inline ConnectState *connect_state(const Client *client) { return client->state; }

/* Every kind of response names the client's session in these two fields. */
#define RESPONSE_SIGN(response, client)                                                                                \
    ((response)->session_id = (char *)(client)->session_id.data,                                                       \
     (response)->instance_id = (char *)(client)->instance_id.data)
