/* endpoint.h: where a server listens, and whom it admits. */
#pragma once

#include "server/client.h"

typedef struct Endpoint {
    Str socket_path; /* a Unix socket; if absent, `host` and `port` */
    Str host;
    uint16_t port;              /* 0: any that is free. endpoint_listen sets it */
    Str token;                  /* without one, only the server's own user can connect, on loopback or a Unix socket */
    const char *token_variable; /* of the environment, which an error names if a token is needed */
    Timeouts timeouts;
    bool is_private; /* to the process that started it, whose standard error it shares */
} Endpoint;

/* Returns the listening socket, or -1. */
MUST_USE int endpoint_listen(Arena *arena, Endpoint *endpoint, Error *err);
