/* warnings.c: warnings as observed metrics. */
#include "connect/warnings.h"

/* Pickle's BINUNICODE. Its length comes first, so the text is never read as instructions. */
static void pickle_text(Buffer *out, Str text) {
    uint32_t size = (uint32_t)text.size;
    buffer_append_char(out, 'X');
    buffer_append_bytes(out, &size, sizeof(size));
    buffer_append(out, text);
}

/* Loads as (None, logging.getLogger("firesteel").warning("Warning: %s", message)): an update to no accumulator.
 * Python's warnings module would hide a repeated warning, and under -W error fail a statement that succeeded. */
static Str pickle_of_warning(Arena *arena, Str message) {
    Buffer out = {.arena = arena};
    buffer_append_text(&out, "\x80\x04N");                   /* PROTO 4, NONE */
    buffer_append_text(&out, "clogging\nLogger.warning\n("); /* GLOBAL, MARK */
    buffer_append_text(&out, "clogging\ngetLogger\n");       /* GLOBAL */
    pickle_text(&out, STR("firesteel"));
    buffer_append_text(&out, "\x85R"); /* TUPLE1, REDUCE */
    pickle_text(&out, STR("Warning: %s"));
    pickle_text(&out, message);
    buffer_append_text(&out, "tR\x86."); /* TUPLE, REDUCE, TUPLE2, STOP */
    return buffer_str(&out);
}

static Wire__Observation *observation_of(Arena *arena, StrList messages, bool is_pickled) {
    Wire__Observation *observation = WIRE_NEW(arena, observation);
    observation->name = is_pickled ? "__python_accumulator__" : "firesteel.warnings";
    observation->plan_id = -1;
    observation->n_keys = observation->n_values = messages.count;
    observation->keys = ARENA_ARRAY(arena, char *, messages.count);
    observation->values = ARENA_ARRAY(arena, Wire__Literal *, messages.count);
    for (size_t at = 0; at < messages.count; at++) {
        Wire__Literal *value = WIRE_NEW(arena, literal);
        if (is_pickled) {
            value->kind_case = WIRE__LITERAL__KIND_BINARY;
            value->binary = wire_binary(pickle_of_warning(arena, messages.items[at]));
        } else {
            value->kind_case = WIRE__LITERAL__KIND_STRING;
            value->string = wire_binary(messages.items[at]);
        }
        observation->keys[at] = wire_text(arena, arena_format(arena, "%zu", at + 1));
        observation->values[at] = value;
    }
    return observation;
}

void warnings_respond(ServerOperation *operation) {
    Client *client = operation->client;
    Arena *arena = client->warnings_arena;
    if (!arena) {
        return;
    }
    Wire__Observation *observations[] = {observation_of(arena, client->warnings, false),
                                         observation_of(arena, client->warnings, true)};
    Wire__ExecuteResponse *response = WIRE_NEW(arena, execute_response);
    response->observations = observations;
    response->n_observations = COUNT_OF(observations);
    Error ignored;
    if (operation_respond(operation, response, &ignored)) {
        client_clear_warnings(client);
    }
}
