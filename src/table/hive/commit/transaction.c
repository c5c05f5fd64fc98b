/* transaction.c: gathering targets by their protocols, and locking, checking and committing those together. */

#include "catalog/store.h"
#include "table/hive/commit/commit.h"
#include "table/hive/provider.h"
#include "table/hive/write/staging.h"
#include "table/read_set.h"

/* Transaction.state. */
typedef struct HiveTransaction {
    Arena *arena;
    const TableContext *context; /* of the commit */
    bool is_sealed;
    CommitProtocols protocols;
    LIST_OF(Commit *) commits;
} HiveTransaction;

static HiveTransaction *state_of(Transaction *transaction) {
    if (!transaction->state) {
        HiveTransaction state = {.arena = transaction->context.arena};
        transaction->state = arena_copy(state.arena, &state, sizeof(state));
    }
    return transaction->state;
}

static bool is_same_target(const Commit *commit, const CommitRequest *request, Str location) {
    const Table *table = commit->table, *other = request->table;
    bool is_same_table = table && other ? table->id == other->id : table == other;
    return is_same_table && real_paths_equal(commit->location, location) &&
           commit->depth == request->target->partition_schema->fields.count;
}

/* Two partitions of one path have one lock. */
static CommitProtocol *share_protocol(HiveTransaction *transaction, CommitProtocol *protocol) {
    for (size_t at = 0; at < transaction->protocols.count; at++) {
        if (real_paths_equal(transaction->protocols.items[at]->root, protocol->root)) {
            return transaction->protocols.items[at];
        }
    }
    list_push(transaction->arena, &transaction->protocols, protocol);
    return protocol;
}

Commit *commit_join(Transaction *whole, const TableWrite *write, Error *err) {
    HiveTransaction *transaction = state_of(whole);
    const CommitRequest *request = write->request;
    CommitProtocol *protocol = protocol_find(transaction->arena, request->target->location, err);
    if (!protocol) {
        return NULL;
    }
    Str location = protocol->location;

    for (size_t at = 0; at < transaction->commits.count; at++) {
        Commit *other = transaction->commits.items[at];
        if (is_same_target(other, request, location)) {
            return other;
        }
        if (real_path_is_within(location, other->location) || real_path_is_within(other->location, location)) {
            error_set(err, ERR_TARGETS_OVERLAP, param_str("first", other->location), param_str("second", location));
            return NULL;
        }
    }
    Commit *commit = commit_begin(write->catalog, share_protocol(transaction, protocol), location, request, err);
    if (commit) {
        list_push(transaction->arena, &transaction->commits, commit);
    }
    return commit;
}

/* The protocol is told to watch first, so no change falls between its check and this one. */
static bool check_reads(const TableContext *context, const Commit *commit, Error *err) {
    CommitTarget target = {
        .location = commit->location, .root = commit->protocol->root, .version = commit->protocol->generation};
    if (!commit->catalog->is_lenient && commit_replaces_rows(commit) &&
        !read_set_check_inputs(context->reads, target, err)) {
        return false;
    }
    return !read_set_covers(context->reads, target) ||
           (protocol_watch(commit->protocol, err) && read_set_check_target(context, target, err));
}

static bool lock_and_commit(HiveTransaction *transaction, Error *err) {
    Commit **first = transaction->commits.items, **end = first + transaction->commits.count;
    CatalogEdits edits = {0};
    for (Commit **commit = first; !transaction->is_sealed && commit < end; commit++) {
        if (!commit_seal(*commit, err)) {
            return false;
        }
    }
    transaction->is_sealed = true;
    if (!protocols_lock(transaction->protocols, err)) {
        return false;
    }
    for (Commit **commit = first; commit < end; commit++) {
        (*commit)->arena = (*commit)->protocol->arena; /* a deferred protocol has another for each plan */
        if (!commit_plan(*commit, &edits, err)) {
            return false;
        }
    }
    for (Commit **commit = first; commit < end; commit++) {
        if (!check_reads(transaction->context, *commit, err)) {
            return false;
        }
    }
    return protocols_commit(transaction->arena, transaction->protocols, edits, err);
}

/* A session's transaction calls it again at its COMMIT, perhaps with another session's catalog. */
bool hive_commit(Transaction *whole, Error *err) {
    HiveTransaction *transaction = state_of(whole);
    transaction->context = &whole->context;
    for (size_t at = 0; at < whole->writes.count; at++) {
        ((HiveWrite *)whole->writes.items[at]->state)->commit->catalog = whole->writes.items[at]->catalog;
    }
    bool ok = lock_and_commit(transaction, err);
    /* Tidying a table takes its lock again, so no later one may still be held. */
    for (size_t left = transaction->protocols.count; left > 0; left--) {
        protocol_release(transaction->protocols.items[left - 1]);
    }
    return ok;
}
