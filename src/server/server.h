/* server.h: serving one engine to many clients, whatever the protocol.
 *
 * This folder has what protocols share: connections and who may make them, clients and their expiry (client.h),
 * operations and their cancellation (operation.h), and results in bounded memory (cursor.h). A protocol is a FrontEnd,
 * which reads and writes the bytes of a connection. */
#pragma once

#include "server/endpoint.h"

#include <sys/types.h>

struct ServerConnection {
    Clients *clients;
    ConnectionId id;
    int socket;  /* the server closes it */
    Str token;   /* if present, the front end must demand it */
    Str refusal; /* if present, the peer is not admitted, and the front end must answer each call with this sentence */
    pid_t process; /* see base/os/peer_user.h */
};

/* Serves until one of the descriptors `stops` can be read or is closed; a negative one is left out. Then it cancels
 * what is running, and closes every session. */
void server_run(Engine *engine, const FrontEnd *front_end, int listener, const Endpoint *endpoint, const int stops[2]);

/* Before each call: fails if the peer's process has become another user's since it was admitted. */
MUST_USE bool server_check_peer(const ServerConnection *connection, Error *err);
