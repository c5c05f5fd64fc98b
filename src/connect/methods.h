/* methods.h: one call of the service, and the function that answers each method. */
#pragma once

#include "base/hash.h"
#include "connect/fault.h"
#include "connect/state.h"

typedef struct Request {
    const GrpcRequest *grpc;
    Arena *arena;
    ConnectionId connection;
    const Wire__User *user; /* may be NULL */
    Client *client;
    GrpcStatus status; /* what the call ends with if its method succeeds */
} Request;

typedef bool Method(Request *request, Error *err);

Method method_execute, method_reattach, method_release, method_interrupt, method_close; /* operation.c */
Method method_analyze;                                                                  /* questions.c */
Method method_config;                                                                   /* config.c */
Method method_add_artifacts, method_artifact_status;                                    /* artifacts.c */
Method method_error_details;                                                            /* fault.c */

static inline MUST_USE void *request_read(const Request *request, const ProtobufCMessageDescriptor *descriptor,
                                          Error *err) {
    return wire_read(request->arena, descriptor, request->grpc->messages.items[0], err);
}

/* A client that retries sends the same bytes. */
static inline uint64_t request_hash(const Request *request) {
    Str bytes = request->grpc->messages.items[0];
    return hash_bytes(bytes.data, bytes.size);
}

/* Signs a response with the client's ids and sends it. True, whether or not the caller is still there. */
#define request_reply(request, response)                                                                               \
    (RESPONSE_SIGN(response, (request)->client),                                                                       \
     grpc_send((request)->grpc->call, wire_write((request)->arena, response)), true)
