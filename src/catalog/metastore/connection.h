/* connection.h: a TCP connection to one metastore, on which every wait ends at a deadline.
 *
 * Failures are METASTORE_UNAVAILABLE, with the address and the cause. */
#pragma once

#include "catalog/metastore/settings.h"

enum { CONNECTION_BUFFER = 16384 };

typedef struct Connection {
    const MetastoreAddress *address;
    int descriptor;   /* -1 if closed */
    int64_t allowed;  /* milliseconds, for the exchange in progress */
    int64_t deadline; /* when they end */
    bool timed_out;
    size_t next, end; /* what is unread in `buffer` */
    char buffer[CONNECTION_BUFFER];
} Connection;

MUST_USE bool connection_open(Connection *connection, const MetastoreAddress *address, int64_t milliseconds,
                              Error *err);
void connection_close(Connection *connection);
/* Whether it is open, and the server has neither hung up nor spoken out of turn. */
bool connection_is_idle(const Connection *connection);

/* Begins an exchange, all of which must be over in `milliseconds`. */
MUST_USE bool connection_send(Connection *connection, Str bytes, int64_t milliseconds, Error *err);
/* Waits for the next byte, and leaves it unread. */
MUST_USE bool connection_peek(Connection *connection, uint8_t *byte, Error *err);
/* A ThriftInput's `read`. */
MUST_USE bool connection_read(void *connection, void *into, size_t size, Error *err);

/* Returns false. */
bool connection_fail(const Connection *connection, const char *cause, Error *err);
