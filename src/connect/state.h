/* state.h: what Spark Connect keeps for a client, beyond what every front end does. */
#pragma once

#include "connect/wire/wire.h"
#include "dataframe/frame_store.h"
#include "server/client.h"

/* See receipts.h. */
typedef struct UnconfirmedCommand {
    uint64_t request; /* the hash of its bytes */
    ConnectionId connection;
} UnconfirmedCommand;

enum { MAX_UNCONFIRMED_COMMANDS = 256 };

typedef struct ClientPipeline ClientPipeline;

typedef struct ConnectState {
    /* These belong to whoever has the client's turn. */
    FrameStore frames;
    ClientPipeline *pipelines; /* see pipelines.h */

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
