/* grpc.c: a call is an HTTP/2 stream. Each message in it follows a flag byte and its size, and the status comes in the
 * trailers. */
#include "server/grpc.h"

#include "base/memory/growable.h"
#include "base/os/sockets.h"
#include "base/text/buffer.h"
#include "server/threads.h"
#include "value/base64.h"

#include <arpa/inet.h>
#include <errno.h>
#include <nghttp2/nghttp2.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PREFIX_SIZE = 5,
    PING_SIZE = 8,
    MAX_STREAMS = 256,
    WINDOW_SIZE = 16 << 20,
    FRAME_SIZE = 1 << 20,
    SOCKET_BUFFER_SIZE = 256 << 10
};

typedef struct GrpcConnection {
    const GrpcService *service;
    int socket;
    pthread_mutex_t lock; /* over everything here and in the calls */
    pthread_cond_t changed;
    nghttp2_session *session;
    GrpcCall *calls;
    bool broken;
    char *output;
    size_t output_size;
} GrpcConnection;

struct GrpcCall {
    GrpcRequest request;
    GrpcConnection *connection;
    GrpcCall *next;
    int32_t stream;
    bool authorized;
    bool closed;
    bool handling;
    bool answering;
    bool finished;
    Growable input;
    size_t checked; /* where the next message of `input` begins */
    Str unsent[2];  /* a prefix and its message */
    GrpcStatus status;
    void (*received)(void *context); /* NULL unless a receipt is wanted */
    void *receipt_context;
    bool awaits_receipt; /* a PING has followed the trailers */
};

/* ---- Writing. The lock is held. ---- */

static void write_all(GrpcConnection *connection, const char *data, size_t size) {
    while (size && !connection->broken) {
        ssize_t written = os_send(connection->socket, data, size, 0);
        connection->broken = written < 0 && errno != EINTR;
        data += MAX(written, 0);
        size -= (size_t)MAX(written, 0);
    }
}

static void flush(GrpcConnection *connection) {
    const uint8_t *data;
    for (ssize_t size; !connection->broken && (size = nghttp2_session_mem_send(connection->session, &data));) {
        connection->broken = size < 0;
        if (size > 0 && connection->output_size + (size_t)size > SOCKET_BUFFER_SIZE) {
            write_all(connection, connection->output, connection->output_size);
            write_all(connection, (const char *)data, (size_t)size);
            connection->output_size = 0;
        } else if (size > 0) {
            memcpy(connection->output + connection->output_size, data, (size_t)size);
            connection->output_size += (size_t)size;
        }
    }
    write_all(connection, connection->output, connection->output_size);
    connection->output_size = 0;
    pthread_cond_broadcast(&connection->changed);
}

static nghttp2_nv header(const char *name, Str value) {
    return (nghttp2_nv){.name = (uint8_t *)name,
                        .value = (uint8_t *)value.data,
                        .namelen = strlen(name),
                        .valuelen = value.size,
                        .flags = NGHTTP2_NV_FLAG_NONE};
}

static Str percent_encoded(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        bool inner_space = byte == ' ' && at > 0 && at + 1 < text.size;
        buffer_format(&out, inner_space || (byte > ' ' && byte <= '~' && byte != '%') ? "%c" : "%%%02X", byte);
    }
    return buffer_str(&out);
}

/* gRPC asks for binary headers without padding. */
static Str base64_encoded(Arena *arena, Str bytes) {
    Buffer out = {.arena = arena};
    base64_append(&out, bytes, false);
    while (out.size && out.data[out.size - 1] == '=') {
        out.size--;
    }
    return buffer_str(&out);
}

static void submit_trailers(GrpcCall *call) {
    Arena *arena = call->request.arena;
    nghttp2_nv trailers[] = {header("grpc-status", arena_format(arena, "%d", call->status.code)),
                             header("grpc-message", percent_encoded(arena, call->status.message)),
                             header("grpc-status-details-bin", base64_encoded(arena, call->status.details))};
    size_t count = COUNT_OF(trailers);
    while (!trailers[count - 1].valuelen) { /* the code is never empty */
        count--;
    }
    nghttp2_submit_trailer(call->connection->session, call->stream, trailers, count);
}

static ssize_t provide(UNUSED nghttp2_session *session, UNUSED int32_t stream, uint8_t *out, size_t room,
                       uint32_t *flags, nghttp2_data_source *source, UNUSED void *connection) {
    GrpcCall *call = source->ptr;
    size_t given = 0;
    for (Str *piece = call->unsent; piece < call->unsent + COUNT_OF(call->unsent); piece++) {
        size_t size = MIN(piece->size, room - given);
        if (size) {
            memcpy(out + given, piece->data, size);
            *piece = str_slice(*piece, size, piece->size);
            given += size;
        }
    }
    if (!call->finished) {
        return given ? (ssize_t)given : NGHTTP2_ERR_DEFERRED;
    }
    *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
    submit_trailers(call);
    return 0;
}

static void resume(GrpcCall *call) {
    nghttp2_session *session = call->connection->session;
    if (call->answering) {
        nghttp2_session_resume_data(session, call->stream);
        return;
    }
    nghttp2_nv headers[] = {header(":status", STR("200")), header("content-type", STR("application/grpc"))};
    nghttp2_submit_response(session, call->stream, headers, COUNT_OF(headers),
                            &(nghttp2_data_provider){.source = {.ptr = call}, .read_callback = provide});
    call->answering = true;
}

static bool is_open(const GrpcCall *call) { return !call->closed && !call->connection->broken; }

static void finish(GrpcCall *call, GrpcStatus status) {
    call->status = status;
    call->finished = true;
    growable_release(&call->input);
    if (is_open(call)) {
        resume(call);
    }
}

static void free_if_over(GrpcCall *call) {
    if (call->handling || is_open(call) || (call->awaits_receipt && !call->connection->broken)) {
        return;
    }
    GrpcCall **link = &call->connection->calls;
    while (*link != call) {
        link = &(*link)->next;
    }
    *link = call->next;
    arena_free(call->request.arena);
}

/* ---- A handler's thread. ---- */

bool grpc_is_open(GrpcCall *call) {
    pthread_mutex_lock(&call->connection->lock);
    bool open = is_open(call);
    pthread_mutex_unlock(&call->connection->lock);
    return open;
}

void grpc_on_receipt(GrpcCall *call, void (*received)(void *context), void *context) {
    pthread_mutex_lock(&call->connection->lock);
    call->received = received;
    call->receipt_context = context;
    pthread_mutex_unlock(&call->connection->lock);
}

bool grpc_send(GrpcCall *call, Str message) {
    GrpcConnection *connection = call->connection;
    char prefix[PREFIX_SIZE] = {0};
    memcpy(prefix + 1, &(uint32_t){htonl((uint32_t)message.size)}, sizeof(uint32_t));
    pthread_mutex_lock(&connection->lock);
    if (is_open(call)) {
        call->unsent[0] = (Str){.data = prefix, .size = sizeof(prefix)};
        call->unsent[1] = message;
        resume(call);
        flush(connection);
    }
    while (is_open(call) && call->unsent[0].size + call->unsent[1].size) {
        pthread_cond_wait(&connection->changed, &connection->lock);
    }
    call->unsent[0] = call->unsent[1] = (Str){0};
    bool open = is_open(call);
    pthread_mutex_unlock(&connection->lock);
    return open;
}

static void handle(void *context) {
    GrpcCall *call = context;
    GrpcConnection *connection = call->connection;
    GrpcStatus status = connection->service->handle(connection->service->context, &call->request);
    pthread_mutex_lock(&connection->lock);
    finish(call, status);
    flush(connection);
    call->handling = false;
    free_if_over(call);
    pthread_mutex_unlock(&connection->lock);
}

/* ---- Reading. ---- */

/* The call on a stream, while its request is still wanted. */
static GrpcCall *reading_call(nghttp2_session *session, int32_t stream) {
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    return call && !call->finished && !call->handling ? call : NULL;
}

static int on_begin(nghttp2_session *session, const nghttp2_frame *frame, void *context) {
    GrpcConnection *connection = context;
    Error ignored;
    Arena *arena =
        frame->headers.cat == NGHTTP2_HCAT_REQUEST ? arena_create(connection->service->budget, &ignored) : NULL;
    if (!arena) {
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    }
    GrpcCall *call = ARENA_NEW(arena, GrpcCall);
    *call = (GrpcCall){.request = {.call = call, .arena = arena},
                       .connection = connection,
                       .next = connection->calls,
                       .stream = frame->hd.stream_id,
                       .authorized = !connection->service->token.data};
    growable_init(&call->input, arena);
    connection->calls = call;
    return nghttp2_session_set_stream_user_data(session, call->stream, call);
}

/* In a time that does not tell how much of it was right. */
static bool is_token(Str given, Str token) {
    size_t start = strlen("Bearer ");
    unsigned difference = given.size != start + token.size || !str_starts_with(given, STR("Bearer "));
    for (size_t at = 0; at < token.size && start + at < given.size; at++) {
        difference |= (uint8_t)(given.data[start + at] ^ token.data[at]);
    }
    return !difference;
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name, size_t name_size,
                     const uint8_t *value, size_t value_size, UNUSED uint8_t flags, void *context) {
    GrpcCall *call = reading_call(session, frame->hd.stream_id);
    Str key = {.data = (const char *)name, .size = name_size}, text = {.data = (const char *)value, .size = value_size};
    if (call && str_is(key, ":path")) {
        call->request.path = arena_str(call->request.arena, text);
    } else if (call && str_is(key, "authorization")) {
        call->authorized |= is_token(text, ((GrpcConnection *)context)->service->token);
    }
    return 0;
}

static size_t message_size_at(const GrpcCall *call, size_t offset) {
    uint32_t size;
    memcpy(&size, (const char *)call->input.data + offset + 1, sizeof(size));
    return ntohl(size);
}

static int on_data(nghttp2_session *session, UNUSED uint8_t flags, int32_t stream, const uint8_t *data, size_t size,
                   UNUSED void *connection) {
    GrpcCall *call = reading_call(session, stream);
    Error err;
    if (call && !growable_append(&call->input, data, size, &err)) {
        finish(call, (GrpcStatus){.code = GRPC_RESOURCE_EXHAUSTED,
                                  .message = STR("The request does not fit in the memory budget.")});
    }
    while (call && !call->finished && call->checked + PREFIX_SIZE <= call->input.size) {
        size_t message_size = message_size_at(call, call->checked);
        if (((const char *)call->input.data)[call->checked]) {
            finish(call,
                   (GrpcStatus){.code = GRPC_UNIMPLEMENTED, .message = STR("Compressed messages are not supported.")});
        } else if (message_size > GRPC_MAX_MESSAGE_SIZE) {
            finish(call, (GrpcStatus){.code = GRPC_RESOURCE_EXHAUSTED,
                                      .message = STR("The message exceeds the limit of 128 MiB.")});
        }
        call->checked += PREFIX_SIZE + message_size;
    }
    return 0;
}

static void start_handler(GrpcCall *call) {
    if (!call->checked || call->checked != call->input.size) {
        finish(call, (GrpcStatus){.code = GRPC_INVALID_ARGUMENT,
                                  .message = STR("The request's message is missing or cut short.")});
        return;
    }
    for (size_t at = 0; at < call->input.size; at += PREFIX_SIZE + message_size_at(call, at)) {
        list_push(call->request.arena, &call->request.messages,
                  (Str){.data = (const char *)call->input.data + at + PREFIX_SIZE, .size = message_size_at(call, at)});
    }
    Error err;
    call->handling = server_start_thread(handle, call, &err);
    if (!call->handling) {
        finish(call, (GrpcStatus){.code = GRPC_RESOURCE_EXHAUSTED,
                                  .message = STR("The server cannot start another thread.")});
    }
}

/* A peer reads in order, so its answer to a PING shows that it has all that came before. The PING names the stream. */
static void ask_for_receipt(GrpcCall *call) {
    uint8_t payload[PING_SIZE] = {0};
    memcpy(payload, &call->stream, sizeof(call->stream));
    call->awaits_receipt = nghttp2_submit_ping(call->connection->session, NGHTTP2_FLAG_NONE, payload) == 0;
}

static void take_receipt(GrpcConnection *connection, const nghttp2_ping *ping) {
    for (GrpcCall *call = connection->calls; call; call = call->next) {
        if (call->awaits_receipt && !memcmp(ping->opaque_data, &call->stream, sizeof(call->stream))) {
            call->awaits_receipt = false;
            call->received(call->receipt_context);
            free_if_over(call);
            return;
        }
    }
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context) {
    GrpcConnection *connection = context;
    bool carries_request = frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
    GrpcCall *call = carries_request ? reading_call(session, frame->hd.stream_id) : NULL;
    if (call && connection->service->refusal.data) {
        finish(call, (GrpcStatus){.code = GRPC_PERMISSION_DENIED, .message = connection->service->refusal});
    } else if (call && !call->authorized) {
        finish(call,
               (GrpcStatus){.code = GRPC_UNAUTHENTICATED, .message = STR("The server's token is missing or wrong.")});
    } else if (call && (frame->hd.flags & NGHTTP2_FLAG_END_STREAM)) {
        start_handler(call);
    } else if (frame->hd.type == NGHTTP2_PING && (frame->hd.flags & NGHTTP2_FLAG_ACK)) {
        take_receipt(connection, &frame->ping);
    }
    return 0;
}

static int on_sent(nghttp2_session *session, const nghttp2_frame *frame, UNUSED void *connection) {
    if (frame->hd.type != NGHTTP2_HEADERS || !(frame->hd.flags & NGHTTP2_FLAG_END_STREAM)) {
        return 0;
    }
    /* A caller that was refused before its request was whole need not send the rest. */
    if (nghttp2_session_get_stream_remote_close(session, frame->hd.stream_id) == 0) {
        nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, frame->hd.stream_id, NGHTTP2_NO_ERROR);
    }
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (call && call->received) {
        ask_for_receipt(call);
    }
    return 0;
}

static int on_close(nghttp2_session *session, int32_t stream, UNUSED uint32_t code, UNUSED void *connection) {
    GrpcCall *call = nghttp2_session_get_stream_user_data(session, stream);
    if (call) {
        call->closed = true;
        free_if_over(call);
    }
    return 0;
}

static bool open_session(GrpcConnection *connection) {
    nghttp2_session_callbacks *callbacks;
    if (nghttp2_session_callbacks_new(&callbacks)) {
        return false;
    }
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    bool opened = !nghttp2_session_server_new(&connection->session, callbacks, connection);
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_settings_entry settings[] = {{.settings_id = NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, .value = MAX_STREAMS},
                                         {.settings_id = NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, .value = WINDOW_SIZE},
                                         {.settings_id = NGHTTP2_SETTINGS_MAX_FRAME_SIZE, .value = FRAME_SIZE}};
    return opened && !nghttp2_submit_settings(connection->session, NGHTTP2_FLAG_NONE, settings, COUNT_OF(settings)) &&
           !nghttp2_session_set_local_window_size(connection->session, NGHTTP2_FLAG_NONE, 0, WINDOW_SIZE);
}

static void read_until_broken(GrpcConnection *connection, uint8_t *input) {
    for (flush(connection); !connection->broken && nghttp2_session_want_read(connection->session); flush(connection)) {
        pthread_mutex_unlock(&connection->lock);
        ssize_t size = TEMP_FAILURE_RETRY(recv(connection->socket, input, SOCKET_BUFFER_SIZE, 0));
        pthread_mutex_lock(&connection->lock);
        if (size <= 0 || connection->broken || nghttp2_session_mem_recv(connection->session, input, (size_t)size) < 0) {
            return;
        }
    }
}

void grpc_serve(const GrpcService *service, int socket) {
    uint8_t input[SOCKET_BUFFER_SIZE];
    char output[SOCKET_BUFFER_SIZE];
    GrpcConnection connection = {.service = service,
                                 .socket = socket,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .changed = PTHREAD_COND_INITIALIZER,
                                 .output = output};
    pthread_mutex_lock(&connection.lock);
    if (open_session(&connection)) {
        read_until_broken(&connection, input);
    }
    connection.broken = true;
    pthread_cond_broadcast(&connection.changed);
    while (connection.calls) {
        if (connection.calls->handling) {
            pthread_cond_wait(&connection.changed, &connection.lock);
        } else {
            free_if_over(connection.calls);
        }
    }
    pthread_mutex_unlock(&connection.lock);
    nghttp2_session_del(connection.session);
}
