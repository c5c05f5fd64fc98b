/* grpc.h: the server's side of gRPC over cleartext HTTP/2.
 *
 * A connection has a thread that reads. Once a call's request is whole, its handler runs on a thread of its own, with a
 * deep stack, and writes to the connection under its lock. */
#pragma once

#include "base/error.h"
#include "base/memory/list.h"

enum { GRPC_MAX_MESSAGE_SIZE = 128 << 20 };

typedef enum GrpcCode {
    GRPC_OK = 0,
    GRPC_INVALID_ARGUMENT = 3,
    GRPC_PERMISSION_DENIED = 7,
    GRPC_RESOURCE_EXHAUSTED = 8,
    GRPC_UNIMPLEMENTED = 12,
    GRPC_INTERNAL = 13,
    GRPC_UNAUTHENTICATED = 16,
} GrpcCode;

typedef struct GrpcStatus {
    GrpcCode code;
    Str message;
    Str details; /* a google.rpc.Status; may be absent */
} GrpcStatus;

typedef struct GrpcCall GrpcCall;

typedef struct GrpcRequest {
    GrpcCall *call;
    Arena *arena; /* lasts for the call */
    Str path;
    StrList messages; /* at least one */
} GrpcRequest;

typedef struct GrpcService {
    Budget *budget;
    Str token;   /* if present, the bearer token that every call must bring */
    Str refusal; /* if present, every call fails with this sentence before its request is read */
    GrpcStatus (*handle)(void *context, const GrpcRequest *request);
    void *context;
} GrpcService;

/* Returns when the peer has gone and every handler has returned. It does not close the socket. */
void grpc_serve(const GrpcService *service, int socket);

/* Returns once the message is on its way. False if the caller has gone. */
bool grpc_send(GrpcCall *call, Str message);
bool grpc_is_open(GrpcCall *call);
/* For a handler. Once the caller's transport has acknowledged the whole answer, the connection's thread calls
 * `received`, which must not use the connection. The call's arena lasts until then, or until the connection ends. */
void grpc_on_receipt(GrpcCall *call, void (*received)(void *context), void *context);
