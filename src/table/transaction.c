/* transaction.c: holding a write to what its provider states, and passing it on. */
#include "table/transaction.h"

#include "table/pending/pending.h"
#include "table/pending/writes.h"
#include "table/read_set.h"

static bool check_capabilities(const CommitRequest *request, Error *err) {
    const TableProvider *provider = request->target->provider;
    if (!request->table && !provider->paths) {
        return table_provider_refuse(provider, "writing to a path", err);
    }
    if (request->creates_table) {
        return table_provider_require(provider, TABLE_CREATES_WITH_ROWS, "CREATE TABLE AS", err) &&
               (!commit_request_overwrites(request) ||
                table_provider_require(provider, TABLE_OVERWRITES, "overwrites", err));
    }
    if (request->mode == COMMIT_REWRITE) {
        return table_provider_require(provider, TABLE_REWRITES_FILES, "UPDATE, DELETE or MERGE", err);
    }
    if (commit_request_overwrites(request)) {
        return table_provider_require(provider, TABLE_OVERWRITES, "overwrites", err);
    }
    return table_provider_require(provider, TABLE_APPENDS, "appends", err);
}

bool commit_request_check(const TableContext *context, const CommitRequest *request, Error *err) {
    const Source *target = request->target;
    if (target->paths.count) {
        return error_set(err, ERR_WRITE_TO_SEVERAL_PATHS, param_str("paths", target->location));
    }
    return check_capabilities(request, err) &&
           (!target->provider->check_write || target->provider->check_write(context, request, err));
}

static void end_transaction(void *resource) {
    Transaction *transaction = resource;
    if (!transaction->has_committed && transaction->provider && transaction->provider->abort) {
        transaction->provider->abort(transaction);
    }
    counted_release(transaction->lasting);
}

Transaction *transaction_begin(const TableContext *context) {
    Transaction *transaction = ARENA_NEW(context->arena, Transaction);
    transaction->context = *context;
    arena_defer(context->arena, end_transaction, transaction);
    return transaction;
}

static bool check_can_join(const Transaction *transaction, const TableWrite *write, Error *err) {
    for (size_t at = 0; at < transaction->writes.count; at++) {
        const TableWrite *other = transaction->writes.items[at];
        if (other->request->target->provider != write->request->target->provider) {
            return error_unsupported(err, "one statement that writes to tables of several providers");
        }
        if (other->request->table && write->request->table && other->catalog != write->catalog) {
            return error_unsupported(err, "one statement that writes to tables of several catalogs");
        }
    }
    return true;
}

TableWrite *transaction_join(Transaction *transaction, const CommitRequest *request, Error *err) {
    const TableContext *context = &transaction->context;
    Catalog *catalog = catalog_registry_get(context->catalogs, request->target->catalog, err);
    if (!catalog || !pending_admit(request->target->provider, request->table ? catalog : NULL, err) ||
        !pending_write_begin(transaction, err) ||
        (transaction->pending && !(request = pending_write_keep_request(transaction, request, err)))) {
        return NULL;
    }
    const Source *target = request->target;
    TableWrite *write = ARENA_NEW(context->arena, TableWrite);
    *write = (TableWrite){.request = request,
                          .catalog = catalog,
                          .staged = target,
                          .location = target->location,
                          .root = target->location};
    if (!check_can_join(transaction, write, err)) {
        return NULL;
    }
    transaction->provider = target->provider;
    if (target->provider->begin_write && !target->provider->begin_write(transaction, write, err)) {
        return NULL;
    }
    list_push(context->arena, &transaction->writes, write);
    if (transaction->pending) {
        pending_start_write(transaction->pending, write->location);
    }
    if (commit_request_overwrites(request)) {
        read_set_note_replaced(context->reads, write->location);
    }
    return write;
}

bool transaction_check_one_moment(const Transaction *transaction, Error *err) {
    StrList roots = {0};
    for (size_t at = 0; at < transaction->writes.count; at++) {
        list_push(transaction->context.arena, &roots, transaction->writes.items[at]->root);
    }
    return read_set_check_one_moment(transaction->context.reads, roots, err);
}

bool transaction_prepare(Transaction *transaction, TableWrite *write, WriteMessages messages, Error *err) {
    if (transaction->pending) {
        messages = pending_write_keep_messages(transaction, write, messages);
    }
    return transaction->provider->prepare_write(transaction, write, messages, err);
}

bool transaction_commit(Transaction *transaction, Error *err) {
    ASSERT(transaction->writes.count > 0 && !transaction->has_committed);
    transaction->has_committed =
        (transaction->pending ? pending_write_apply : transaction->provider->commit)(transaction, err);
    return transaction->has_committed;
}

bool overwrite_option_is_dynamic(Options options) {
    return str_is_fold(options_get(options, OPTION_OVERWRITE_MODE), "dynamic");
}
