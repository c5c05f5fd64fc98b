/* fault.h: errors as the status from which a client raises Spark's exception. */
#pragma once

#include "server/client.h"
#include "server/grpc.h"

typedef enum Phase { PHASE_ANALYSIS, PHASE_PARSING, PHASE_RUNNING } Phase;

/* A text too long for the trailers is cut, and kept whole by `client`, which may be NULL, for FetchErrorDetails. */
GrpcStatus fault_status(Arena *arena, Client *client, const Error *err, Phase phase);
