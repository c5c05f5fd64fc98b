/* service.c: the method that each call names, and what Spark Connect adds to a client. */
#include "connect/service.h"

#include "connect/methods.h"
#include "connect/pipelines.h"
#include "connect/rdds.h"
#include "server/server.h"

enum { MAX_SESSION_ID_SIZE = 256 };

typedef struct MethodEntry {
    const char *name;
    Method *run;
    MissingSession missing;
    uint32_t instance_field; /* the number of client_observed_server_side_session_id in its request; 0 if none */
} MethodEntry;

static const MethodEntry methods[] = {
    {.name = "ExecutePlan", .run = method_execute, .missing = MISSING_OPENS, .instance_field = 8},
    {.name = "AnalyzePlan", .run = method_analyze, .missing = MISSING_OPENS, .instance_field = 17},
    {.name = "Config", .run = method_config, .missing = MISSING_OPENS, .instance_field = 8},
    {.name = "AddArtifacts", .run = method_add_artifacts, .missing = MISSING_OPENS, .instance_field = 7},
    {.name = "ArtifactStatus", .run = method_artifact_status, .missing = MISSING_OPENS, .instance_field = 5},
    {.name = "Interrupt", .run = method_interrupt, .missing = MISSING_OPENS, .instance_field = 7},
    {.name = "ReattachExecute", .run = method_reattach, .missing = MISSING_IN_DOUBT, .instance_field = 6},
    {.name = "ReleaseExecute", .run = method_release, .missing = MISSING_FAILS, .instance_field = 7},
    {.name = "ReleaseSession", .run = method_close, .missing = MISSING_OPENS},
    {.name = "FetchErrorDetails", .run = method_error_details, .missing = MISSING_FAILS, .instance_field = 5},
};

/* The session has timed out, or this is a retry. Either way the client has what it asks for. */
static void confirm_closed(const GrpcRequest *grpc, const Wire__Envelope *envelope) {
    Wire__CloseResponse response = WIRE__CLOSE_RESPONSE__INIT;
    response.session_id = envelope->session_id;
    response.instance_id = "";
    grpc_send(grpc->call, wire_write(grpc->arena, &response));
}

static bool call_method(const ServerConnection *connection, const MethodEntry *method, Request *request, Error *err) {
    const Wire__Envelope *envelope = request_read(request, &wire__envelope__descriptor, err);
    if (!envelope) {
        return false;
    }
    Caller caller = {
        .user = str_from(envelope->user ? envelope->user->id : ""),
        .session_id = str_from(envelope->session_id),
        .instance_id = wire_undeclared_text(envelope, method->instance_field),
        .connection = connection->id,
    };
    if (!caller.session_id.size || caller.session_id.size > MAX_SESSION_ID_SIZE) {
        return wire_refuse(err, "it needs a session id of at most 256 bytes");
    }
    request->user = envelope->user;
    request->client = clients_find(connection->clients, request->arena, &caller, method->missing, err);
    if (!request->client && method->run == method_close && err->condition == ERR_SESSION_CLOSED) {
        confirm_closed(request->grpc, envelope);
        return true;
    }
    return request->client && method->run(request, err);
}

static const MethodEntry *find_method(Str path) {
    Str prefix = STR("/spark.connect.SparkConnectService/");
    for (size_t at = 0; str_starts_with(path, prefix) && at < COUNT_OF(methods); at++) {
        if (str_is(str_slice(path, prefix.size, path.size), methods[at].name)) {
            return &methods[at];
        }
    }
    return NULL;
}

static GrpcStatus handle(void *context, const GrpcRequest *grpc) {
    const ServerConnection *connection = context;
    const MethodEntry *method = find_method(grpc->path);
    if (!method) {
        Str message = arena_format(grpc->arena, "Firesteel does not support the method %.200s.", grpc->path.data);
        return (GrpcStatus){.code = GRPC_UNIMPLEMENTED, .message = message};
    }
    Error err;
    if (!server_check_peer(connection, &err)) {
        Str message = str_from(error_message(&err, arena_allocate(grpc->arena, ERROR_MESSAGE_SIZE)));
        return (GrpcStatus){.code = GRPC_PERMISSION_DENIED, .message = message};
    }
    Request request = {.grpc = grpc, .arena = grpc->arena, .connection = connection->id};
    if (!call_method(connection, method, &request, &err)) {
        return fault_status(grpc->arena, request.client, &err, PHASE_ANALYSIS);
    }
    return request.status;
}

static void serve(const ServerConnection *connection) {
    GrpcService service = {.budget = connection->clients->engine->budget,
                           .token = connection->token,
                           .refusal = connection->refusal,
                           .handle = handle,
                           .context = (void *)connection};
    grpc_serve(&service, connection->socket);
}

/* ---- Clients. ---- */

static void *open_client(Client *client) {
    ConnectState *state = ARENA_NEW(client->counted.arena, ConnectState);
    state->frames = (FrameStore){.arena = client->counted.arena,
                                 .session = client->session,
                                 .seed = hash_bytes(client->instance_id.data, client->instance_id.size)};
    return state;
}

/* A client that comes back sends its DataFrames again, and with them any local rows. */
static void trim_client(Client *client) { frame_store_trim(&connect_state(client)->frames); }

static void free_client(Client *client) {
    pipelines_free(connect_state(client));
    frame_store_close(&connect_state(client)->frames);
    arena_free(connect_state(client)->fault_arena);
}

const FrontEnd connect_front_end = {
    .serve = serve,
    .open_client = open_client,
    .trim_client = trim_client,
    .free_client = free_client,
    .stop = rdds_free,
};
