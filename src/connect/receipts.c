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
    default: return false;
    }
}

/* The entry of the same request, on the same connection or on another; or NULL. */
static UnconfirmedCommand *find_entry(Client *client, UnconfirmedCommand command, bool on_same_connection) {
    for (size_t at = 0; at < client->unconfirmed_count; at++) {
        UnconfirmedCommand *entry = &client->unconfirmed[at];
        if (entry->request == command.request && (entry->connection == command.connection) == on_same_connection) {
            return entry;
        }
    }
    return NULL;
}

static void remove_entry(Client *client, UnconfirmedCommand *entry) {
    const UnconfirmedCommand *last = &client->unconfirmed[--client->unconfirmed_count];
    memmove(entry, entry + 1, (size_t)(last - entry) * sizeof(*entry));
}

static void add_entry(Client *client, UnconfirmedCommand command) {
    if (client->unconfirmed_count == COUNT_OF(client->unconfirmed)) {
        remove_entry(client, &client->unconfirmed[0]);
    }
    client->unconfirmed[client->unconfirmed_count++] = command;
}

static void confirm(void *context) {
    const Receipt *receipt = context;
    Client *client = receipt->client;
    pthread_mutex_lock(&client->clients->lock);
    UnconfirmedCommand *entry = find_entry(client, receipt->command, true);
    if (entry) {
        remove_entry(client, entry);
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
    UnconfirmedCommand *earlier = find_entry(client, receipt->command, false);
    if (earlier) {
        remove_entry(client, earlier);
    }
    add_entry(client, receipt->command); /* a refusal can be lost too */
    pthread_mutex_unlock(&client->clients->lock);
    return !earlier || error_set(err, ERR_COMMAND_IN_DOUBT);
}
