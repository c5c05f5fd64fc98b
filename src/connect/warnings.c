/* warnings.c: warnings and reuse as observed metrics. */
#include "connect/warnings.h"

/* A kind of line, and how Python logs it. */
typedef struct LineKind {
    const char *metric;
    const char *logger;
    const char *method;
    const char *format;
} LineKind;

static const LineKind warning_lines = {
    .metric = "firesteel.warnings", .logger = "firesteel", .method = "warning", .format = "Warning: %s"};
static const LineKind reuse_lines = {
    .metric = "firesteel.reuse", .logger = "firesteel.reuse", .method = "info", .format = "%s"};

/* Pickle's BINUNICODE. Its length comes first, so the text is never read as instructions. */
static void pickle_text(Buffer *out, Str text) {
    uint32_t size = (uint32_t)text.size;
    buffer_append_char(out, 'X');
    buffer_append_bytes(out, &size, sizeof(size));
    buffer_append(out, text);
}

/* Loads as (None, logging.getLogger(logger).method(format, message)): an update to no accumulator.
 * Python's warnings module would hide a repeated warning, and under -W error fail a statement that succeeded. */
static Str pickle_of_line(Arena *arena, const LineKind *kind, Str message) {
    Buffer out = {.arena = arena};
    buffer_append_text(&out, "\x80\x04N");                       /* PROTO 4, NONE */
    buffer_format(&out, "clogging\nLogger.%s\n(", kind->method); /* GLOBAL, MARK */
    buffer_append_text(&out, "clogging\ngetLogger\n");           /* GLOBAL */
    pickle_text(&out, str_from(kind->logger));
    buffer_append_text(&out, "\x85R"); /* TUPLE1, REDUCE */
    pickle_text(&out, str_from(kind->format));
    pickle_text(&out, message);
    buffer_append_text(&out, "tR\x86."); /* TUPLE, REDUCE, TUPLE2, STOP */
    return buffer_str(&out);
}

static Wire__Observation *observation_of(Arena *arena, const LineKind *kind, StrList messages, bool is_pickled) {
    Wire__Observation *observation = WIRE_NEW(arena, observation);
    observation->name = is_pickled ? "__python_accumulator__" : (char *)kind->metric;
    observation->plan_id = -1;
    observation->n_keys = observation->n_values = messages.count;
    observation->keys = ARENA_ARRAY(arena, char *, messages.count);
    observation->values = ARENA_ARRAY(arena, Wire__Literal *, messages.count);
    for (size_t at = 0; at < messages.count; at++) {
        Wire__Literal *value = WIRE_NEW(arena, literal);
        if (is_pickled) {
            value->kind_case = WIRE__LITERAL__KIND_BINARY;
            value->binary = wire_binary(pickle_of_line(arena, kind, messages.items[at]));
        } else {
            value->kind_case = WIRE__LITERAL__KIND_STRING;
            value->string = wire_binary(messages.items[at]);
        }
        observation->keys[at] = wire_text(arena, arena_format(arena, "%zu", at + 1));
        observation->values[at] = value;
    }
    return observation;
}

static bool respond(ServerOperation *operation, Arena *arena, const LineKind *kind, StrList lines) {
    Wire__Observation *observations[] = {observation_of(arena, kind, lines, false),
                                         observation_of(arena, kind, lines, true)};
    Wire__ExecuteResponse *response = WIRE_NEW(arena, execute_response);
    response->observations = observations;
    /* The client of a private server is python/firesteel, which logs the plain metric itself. */
    response->n_observations = operation->client->clients->keeps_warnings ? COUNT_OF(observations) : 1;
    Error ignored;
    return operation_respond(operation, response, &ignored);
}

void warnings_respond(ServerOperation *operation) {
    Client *client = operation->client;
    if (client->warnings_arena && respond(operation, client->warnings_arena, &warning_lines, client->warnings)) {
        client_clear_warnings(client);
    }
}

void warnings_respond_with_reuse(const Execute *execute) {
    Client *client = execute->client;
    ReuseList reuse = session_reuse(client->session);
    /* A stock client's toPandas() leaves a query's metrics in the result's `attrs`, where they break to_parquet(). */
    if (!reuse.count || (execute->plan->root && client->clients->keeps_warnings)) {
        return;
    }
    Arena *arena = arena_child(client->session->arena);
    StrList lines = {0};
    for (size_t at = 0; at < reuse.count; at++) {
        list_push(arena, &lines, reuse_line(arena, reuse.items[at], REUSE_DONE));
    }
    respond(execute->operation, arena, &reuse_lines, lines);
    arena_free(arena);
}
