/* client.c: greeting a metastore, matching replies to calls, and trying again. */
#include "catalog/metastore/client.h"

#include "catalog/metastore/connection.h"
#include "catalog/metastore/records.h"

enum { CONNECT_MILLISECONDS = 10000, SASL_BAD = 3, SASL_ERROR = 4 };

struct Metastore {
    const MetastoreSettings *settings;
    size_t current; /* the address in use, or the one to try first */
    uint32_t sequence;
    Connection connection;
};

static void close_metastore(void *metastore) { connection_close(&((Metastore *)metastore)->connection); }

Metastore *metastore_open(Arena *arena, const MetastoreSettings *settings) {
    Metastore *metastore = ARENA_NEW(arena, Metastore);
    metastore->settings = settings;
    metastore->connection.descriptor = -1;
    arena_defer(arena, close_metastore, metastore);
    return metastore;
}

const MetastoreSettings *metastore_settings(const Metastore *metastore) { return metastore->settings; }

bool metastore_refusal(const Metastore *metastore, const char *method, Str cause, Error *err) {
    return error_set(err, ERR_METASTORE_REFUSED,
                     param_str("uri", metastore->settings->addresses.items[metastore->current].uri),
                     param_text("method", method), param_str("cause", cause.size ? cause : STR("it gives no reason")));
}

static bool exchange(Metastore *metastore, Arena *arena, MetastoreCall call, ThriftMessage *reply, Error *err) {
    Connection *connection = &metastore->connection;
    ThriftMessage request = {.kind = THRIFT_CALL,
                             .method = str_from(call.method),
                             .sequence = (int32_t)++metastore->sequence,
                             .body = call.arguments};
    Buffer bytes = {.arena = arena};
    uint8_t first;
    thrift_encode(&request, &bytes);
    if (!arena_check(arena, err) ||
        !connection_send(connection, buffer_str(&bytes), metastore->settings->timeout, err) ||
        !connection_peek(connection, &first, err)) {
        return false;
    }
    if (first == SASL_BAD || first == SASL_ERROR) {
        return error_unsupported(err, "Kerberos (SASL), which the Hive Metastore at %s asks for",
                                 connection->address->uri.data);
    }
    if (!thrift_decode(arena, (ThriftInput){.read = connection_read, .context = connection}, reply, err)) {
        return err->condition == ERR_MALFORMED_THRIFT &&
               connection_fail(
                   connection,
                   param_format("", "its answer is not a Thrift binary message: %s", err->params[0].value).value, err);
    }
    return ((reply->kind == THRIFT_REPLY || reply->kind == THRIFT_EXCEPTION) && reply->sequence == request.sequence &&
            str_equal(reply->method, request.method)) ||
           connection_fail(connection, "it answered another call", err);
}

/* The greeting says whom the metastore acts for. It also shows, before any change is sent, that the server is alive. */
static bool connect_to_current(Metastore *metastore, Arena *arena, Error *err) {
    const MetastoreSettings *settings = metastore->settings;
    Thrift user = THRIFT_FIELDS(arena, [1] = thrift_text(record_user(arena)), [2] = thrift_texts(arena, (StrList){0}));
    return connection_open(&metastore->connection, &settings->addresses.items[metastore->current],
                           MIN(settings->timeout, CONNECT_MILLISECONDS), err) &&
           exchange(metastore, arena, (MetastoreCall){.method = "set_ugi", .arguments = user}, &(ThriftMessage){0},
                    err);
}

static bool get_reply(Metastore *metastore, Arena *arena, MetastoreCall call, ThriftMessage *reply, Error *err) {
    Connection *connection = &metastore->connection;
    size_t count = metastore->settings->addresses.count;
    for (size_t tries = 1;; tries++) {
        bool is_sent = connection_is_idle(connection) || connect_to_current(metastore, arena, err);
        if (is_sent && exchange(metastore, arena, call, reply, err)) {
            return true;
        }
        connection_close(connection);
        metastore->current = (metastore->current + 1) % count;
        if (err->condition != ERR_METASTORE_UNAVAILABLE || (is_sent && call.once) ||
            tries >= (connection->timed_out ? count : MAX(count, 2))) {
            return false;
        }
    }
}

bool metastore_call(Metastore *metastore, Arena *arena, MetastoreCall call, Thrift *result, Error *err) {
    ThriftMessage reply;
    if (!get_reply(metastore, arena, call, &reply, err)) {
        return false;
    }
    if (reply.kind == THRIFT_EXCEPTION) {
        return metastore_refusal(metastore, call.method, thrift_get_text(reply.body, EXCEPTION_MESSAGE), err);
    }
    /* Field 0 is the result, and each other field a kind of exception. */
    Thrift answer = reply.body.items.count ? reply.body.items.items[0] : (Thrift){0};
    if (answer.id != 0 && answer.id != call.missing) {
        return metastore_refusal(metastore, call.method, thrift_get_text(answer, EXCEPTION_MESSAGE), err);
    }
    if (result) {
        *result = answer.id == 0 ? answer : (Thrift){0};
    }
    return !result || answer.type != THRIFT_ABSENT ||
           metastore_refusal(metastore, call.method, STR("its answer is empty"), err);
}
