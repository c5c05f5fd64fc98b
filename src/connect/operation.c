/* operation.c: the methods that start, reattach, release and interrupt operations, and that close a session. */
#include "connect/operation.h"

#include "base/os/uuid.h"
#include "connect/pipelines.h"
#include "connect/receipts.h"
#include "connect/warnings.h"

#include <inttypes.h>
#include <stdio.h>

/* ---- The operation's own thread. ---- */

bool operation_respond(ServerOperation *operation, Wire__ExecuteResponse *response, Error *err) {
    char number[24];
    snprintf(number, sizeof(number), "%" PRId64, operation_next_number(operation));
    RESPONSE_SIGN(response, operation->client);
    response->operation_id = (char *)operation->id.data;
    response->response_id = number;
    ResultChunk *chunk = operation_new_chunk(operation, wire__execute_response__get_packed_size(response), err);
    if (chunk) {
        wire__execute_response__pack(response, chunk->bytes);
        operation_emit(operation, chunk);
    }
    response->response_id = NULL;
    return chunk;
}

/* A client that can reattach cannot tell the end of the result from the end of a stream. */
static bool respond_complete(ServerOperation *operation, Error *err) {
    Wire__ExecuteResponse response = WIRE__EXECUTE_RESPONSE__INIT;
    response.complete = WIRE_NEW(operation->counted.arena, empty);
    return !operation->is_reattachable || operation_respond(operation, &response, err);
}

/* A failure is a GrpcStatus. */
static const void *run(ServerOperation *operation) {
    Execute *execute = operation->context;
    Error err;
    bool succeeded = session_run_work(operation->client->session, execute_plan, execute, &operation->cancel, &err);
    warnings_respond(operation);
    warnings_respond_with_reuse(execute);
    if (succeeded && respond_complete(operation, &err)) {
        return NULL;
    }
    GrpcStatus *status = ARENA_NEW(operation->counted.arena, GrpcStatus);
    *status = fault_status(operation->counted.arena, operation->client, &err, execute->phase);
    return status;
}

/* ---- The methods. ---- */

static bool send_to_call(void *call, Str chunk) { return grpc_send(call, chunk); }
static bool is_call_open(void *call) { return grpc_is_open(call); }

static ResultStream stream_to(const Request *request) {
    return (ResultStream){
        .arena = request->arena, .send = send_to_call, .is_open = is_call_open, .call = request->grpc->call};
}

static void pass_on_failure(Request *request, const ResultStream *stream) {
    if (stream->failure) {
        request->status = *(const GrpcStatus *)stream->failure;
    }
}

static bool asks_to_reattach(const Wire__ExecuteRequest *message) {
    for (size_t at = 0; at < message->n_options; at++) {
        if (message->options[at]->reattach && message->options[at]->reattach->value) {
            return true;
        }
    }
    return false;
}

/* The message is read into the operation's arena, because the operation may outlive the call. */
static bool read_operation(const Request *request, ServerOperation *operation, Error *err) {
    Arena *arena = operation->counted.arena;
    const Wire__ExecuteRequest *message =
        wire_read(arena, &wire__execute_request__descriptor, request->grpc->messages.items[0], err);
    if (!message) {
        return false;
    }
    Execute execute = {.operation = operation, .client = request->client, .plan = message->plan};
    if (!pipelines_find_caller(request->arena, request->user, &execute.caller, err)) {
        return false;
    }
    operation->run = run;
    operation->context = arena_copy(arena, &execute, sizeof(execute));
    operation->tags = wire_strs(arena, message->tags, message->n_tags);
    operation->is_reattachable = asks_to_reattach(message);
    operation->id = str_from(message->operation_id);
    operation->has_own_id = operation->id.size;
    if (operation->has_own_id) {
        operation->request_hash = request_hash(request);
        return true;
    }
    return uuid_random(arena, &operation->id, err) && receipts_admit(request, message->plan, err);
}

bool method_execute(Request *request, Error *err) {
    ServerOperation *operation = operation_new(request->arena, request->client, err);
    ResultStream stream = stream_to(request);
    if (!operation || !read_operation(request, operation, err) || !operation_submit(operation, &stream, err)) {
        return false;
    }
    pass_on_failure(request, &stream);
    return true;
}

bool method_reattach(Request *request, Error *err) {
    const Wire__ReattachRequest *message = request_read(request, &wire__reattach_request__descriptor, err);
    ResultStream stream = stream_to(request);
    if (!message || !operation_reattach(request->client, str_from(message->operation_id),
                                        str_from(message->last_response_id), &stream, err)) {
        return false;
    }
    pass_on_failure(request, &stream);
    return true;
}

bool method_release(Request *request, Error *err) {
    const Wire__ReleaseRequest *message = request_read(request, &wire__release_request__descriptor, err);
    if (!message) {
        return false;
    }
    int64_t last;
    if (message->all) {
        operation_release(request->client, str_from(message->operation_id));
    } else if (message->until && str_to_int64(str_from(message->until->value), &last)) {
        operation_release_chunks(request->client, str_from(message->operation_id), last);
    }
    Wire__ReleaseResponse response = WIRE__RELEASE_RESPONSE__INIT;
    response.operation_id = message->operation_id;
    return request_reply(request, &response);
}

bool method_interrupt(Request *request, Error *err) {
    enum { INTERRUPT_ALL = 1 };
    const Wire__InterruptRequest *message = request_read(request, &wire__interrupt_request__descriptor, err);
    if (!message) {
        return false;
    }
    OperationChoice choice = {
        .all = message->kind == INTERRUPT_ALL, .id = str_from(message->operation_id), .tag = str_from(message->tag)};
    StrList ids = operations_interrupt(request->arena, request->client, choice);
    Wire__InterruptResponse response = WIRE__INTERRUPT_RESPONSE__INIT;
    response.n_operation_ids = ids.count;
    response.operation_ids = ARENA_ARRAY(request->arena, char *, ids.count);
    for (size_t at = 0; at < ids.count; at++) {
        response.operation_ids[at] = (char *)ids.items[at].data;
    }
    return request_reply(request, &response);
}

bool method_close(Request *request, Error *err) {
    const Wire__CloseRequest *message = request_read(request, &wire__close_request__descriptor, err);
    if (!message) {
        return false;
    }
    Wire__CloseResponse response = WIRE__CLOSE_RESPONSE__INIT;
    client_close(request->client, message->allow_reconnect);
    return request_reply(request, &response);
}
