/* receipts.c: each client's commands whose answers are not known to have arrived. */
#include "connect/receipts.h"

typedef struct Receipt {
    Client *client;
    UnconfirmedCommand command;
} Receipt;

/* The other commands change only the session, and do no harm when they are repeated. */
static bool may_write(const Wire__Plan *plan) {
    switch (plan->command ? plan->command->kind_case : WIRE__COMMAND__KIND__NOT_SET) {
    case WIRE__COMMAND__KIND_SQL:
    case WIRE__COMMAND__KIND_WRITE:
    case WIRE__COMMAND__KIND_WRITE_TO:
    case WIRE__COMMAND__KIND_MERGE: return true;
    case WIRE__COMMAND__KIND_PIPELINE: return plan->command->pipeline->kind_case == WIRE__PIPELINE_COMMAND__KIND_START;
    default: return false;
    }
}

/* The entry of the same request, on the same connection or on another; or NULL. */
static UnconfirmedCommand *find_entry(ConnectState *state, UnconfirmedCommand command, bool on_same_connection) {
    for (size_t at = 0; at < state->unconfirmed_count; at++) {
        UnconfirmedCommand *entry = &state->unconfirmed[at];
        if (entry->request == command.request && (entry->connection == command.connection) == on_same_connection) {
            return entry;
        }
    }
    return NULL;
}

static void remove_entry(ConnectState *state, UnconfirmedCommand *entry) {
    const UnconfirmedCommand *last = &state->unconfirmed[--state->unconfirmed_count];
    memmove(entry, entry + 1, (size_t)(last - entry) * sizeof(*entry));
}

static void add_entry(ConnectState *state, UnconfirmedCommand command) {
    if (state->unconfirmed_count == COUNT_OF(state->unconfirmed)) {
        remove_entry(state, &state->unconfirmed[0]);
    }
    state->unconfirmed[state->unconfirmed_count++] = command;
}

static void confirm(void *context) {
    const Receipt *receipt = context;
    Client *client = receipt->client;
    pthread_mutex_lock(&client->clients->lock);
    UnconfirmedCommand *entry = find_entry(connect_state(client), receipt->command, true);
    if (entry) {
        remove_entry(connect_state(client), entry);
    }
    pthread_mutex_unlock(&client->clients->lock);
}

bool receipts_admit(const Request *request, const Wire__Plan *plan, Error *err) {
    Client *client = request->client;
    if (!client->clients->is_strict || !may_write(plan)) {
        return true;
    }
    Receipt *receipt = ARENA_NEW(request->arena, Receipt);
    receipt->client = client;
    receipt->command = (UnconfirmedCommand){.request = request_hash(request), .connection = request->connection};
    grpc_on_receipt(request->grpc->call, confirm, receipt);

    pthread_mutex_lock(&client->clients->lock);
    UnconfirmedCommand *earlier = find_entry(connect_state(client), receipt->command, false);
    if (earlier) {
        remove_entry(connect_state(client), earlier);
    }
    add_entry(connect_state(client), receipt->command); /* a refusal can be lost too */
    pthread_mutex_unlock(&client->clients->lock);
    return !earlier || error_set(err, ERR_COMMAND_IN_DOUBT);
}
